from django.contrib import admin
from django.urls import include, path
from django.views.generic import TemplateView

from hrassist.system.running.views import health, prometheus, readiness

urlpatterns = [
    path("healthz", health, name="health"),
    path("readyz", readiness, name="readiness"),
    path("metrics", prometheus, name="metrics"),
    path("privacy/", TemplateView.as_view(template_name="privacy_notice.html"), name="privacy-notice"),
    path("", include("hrassist.access.logins.urls")),
    path("", include("hrassist.access.invitations.urls")),
    path("sign-in/sso/", include("hrassist.access.sso.urls")),
    path("", include("agents.channels.chat.urls")),
    path("", include("agents.oversight.cases.urls")),
    path("inbox/", include("agents.inbox.urls")),
    path("checklists/", include("agents.life.urls")),
    path("policies/", include("policies.urls")),
    path("calendar/", include("hrassist.schedule.calendars.urls")),
    path("services/", include("policies.service_links.urls")),
    path("profile/", include("hrassist.schedule.worktime.urls")),
    path("changes/", include("hrassist.changes.urls")),
    path("leave/", include("hrassist.schedule.leave.urls")),
    path("letters/", include("hrassist.letters.urls")),
    path("meetings/", include("hrassist.schedule.meetings.urls")),
    path("channels/", include("agents.channels.messaging.urls")),
    path("api/v1/", include("agents.channels.api.urls")),
    path("admin/", admin.site.urls),
]
