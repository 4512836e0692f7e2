from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from hrassist.schedule.worktime.schedules import zone_of

NOT_PAGES = ("/api/", "/healthz")


class PersonalZoneMiddleware(MiddlewareMixin):
    """Pages show times in the reader's zone.

    Requests that change something keep the company's, so that nobody moves a leaving date by naming another zone.
    """

    def process_request(self, request: HttpRequest) -> None:
        is_page = request.method in ("GET", "HEAD") and not request.path.startswith(NOT_PAGES)
        if is_page and (employee := getattr(request.user, "employee", None)):
            timezone.activate(zone_of(employee))

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        timezone.deactivate()
        return response
