from datetime import timedelta
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from hrassist.system.audit import services
from hrassist.system.audit.models import AuditEntry

REFUSED = "page.refused"
# So that one account cannot fill a table from which nothing is ever deleted.
REFUSALS_PER_MINUTE = 60


class RefusalMiddleware(MiddlewareMixin):
    """Records each 403 given to someone signed in. It runs after the view's transaction, so no rollback undoes it."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code != HTTPStatus.FORBIDDEN or not request.user.is_authenticated:
            return response
        since = timezone.now() - timedelta(minutes=1)
        recent = AuditEntry.objects.filter(event=REFUSED, actor_id=request.user.pk, at__gt=since)
        if recent.count() < REFUSALS_PER_MINUTE:
            # The route and not the address, which may hold a one-time secret or a confidential case's reference.
            page = f"/{request.resolver_match.route}" if request.resolver_match else "/"
            services.record(REFUSED, actor=request.user, method=(request.method or "")[:10], page=page)
        return response
