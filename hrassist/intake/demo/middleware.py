from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from hrassist.access.logins import demo
from hrassist.intake.demo import loading


class DemoMiddleware(MiddlewareMixin):
    """Lets the demo start again after a visitor has changed it in the admin, however the server was stopped."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        is_form = request.method == "POST" and not request.path.startswith("/api/")
        if demo.is_serving() and is_form and request.user.is_staff:
            loading.adopt_changes()
        return response
