from datetime import datetime
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import BadRequest
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from hrassist.access.company import profile
from hrassist.access.invitations import progress, services
from hrassist.access.invitations.models import Invitee
from hrassist.access.invitations.progress import Stage
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.admin.filters import choice_filter
from hrassist.system.admin.resending import shown_once
from hrassist.system.mail import outbox

TONES = {
    Stage.JOINED: "good",
    Stage.INVITED: "info",
    Stage.NEEDS_NEW: "warn",
    Stage.EXPIRED: "warn",
    Stage.SUSPENDED: "bad",
}


@admin.register(Invitee)
class InviteeAdmin(HrAdmin):
    heading = _("Invitations")
    introduction = _("Who has joined. Choose a unit or a location below to invite that group alone.")
    empty_text = _("There is nobody to invite yet. Import employees, or widen the pilot group.")

    change_list_template = "admin/hr/invitations.html"
    list_display = ["name", "employee_id", "unit", "location", "email", "state_of", "invited"]
    list_filter = [
        choice_filter("unit", _("Unit")),
        choice_filter("location", _("Location")),
        choice_filter("stage", _("Progress"), Stage.choices),
    ]
    search_fields = ["name", "employee_id", "email"]
    search_help_text = _("Name, id or email")
    ordering = ["name"]
    actions = ["email_chosen", "print_chosen"]

    def routes(self) -> list[tuple[str, View, str]]:
        return [("send/", require_POST(self.send), "send")]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        admitted = Invitee.objects.filter(pk__in=progress.group().values("pk"))
        return admitted.annotate(stage=progress.stage(), invited_at=F("invitation__issued_at"))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        group = {name: request.GET.get(name, "") for name in ("unit", "location")}
        context = {
            "group": group,
            "group_name": ", ".join(filter(None, group.values())),
            "counts": [(stage.label, count) for stage, count in progress.counts(progress.group(**group)).items()],
            "has_mail": outbox.is_configured(),
            "send_url": self.url("send"),
        }
        return super().changelist_view(request, context)

    @admin.display(description=_("Progress"))
    def state_of(self, person: Any) -> str:
        return badge(Stage(person.stage).label, TONES.get(person.stage, ""))

    @admin.display(description=_("Last invited"))
    def invited(self, person: Any) -> datetime | None:
        return person.invited_at

    def detail(self, request: HttpRequest, person: Invitee) -> HttpResponse:
        return redirect("admin:employees_employee_change", person.pk)

    def send(self, request: HttpRequest) -> HttpResponse:
        group = {name: request.POST[name] for name in ("unit", "location") if request.POST.get(name)}
        if "\0" in "".join(group.values()):
            raise BadRequest("PostgreSQL cannot compare text that holds a NUL character.")
        people, again = progress.group(**group), "again" in request.POST
        if request.POST.get("by") != "code":
            self.email_chosen(request, people, again)
        elif slips := self.print_chosen(request, people, again):
            return slips
        return redirect(f"{self.url('changelist')}?{urlencode(group)}")

    @admin.action(description=_("Email a new invitation"))
    def email_chosen(self, request: HttpRequest, people: QuerySet[Employee], again: bool = True) -> None:
        try:
            sent = services.invite(people, actor=actor(request), again=again)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return
        if sent:
            text = ngettext("%d invitation is on its way.", "%d invitations are on their way.", sent)
            messages.success(request, text % sent)
        else:
            messages.warning(request, _("Nobody here is waiting for an invitation by email."))

    @admin.action(description=_("Print a new code"))
    def print_chosen(self, request: HttpRequest, people: QuerySet[Employee], again: bool = True) -> HttpResponse | None:
        """Show printable codes for these people.

        A redirect would have to keep the codes somewhere, so there is none.
        """
        try:
            slips = services.print_codes(people, actor=actor(request), again=again)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return None
        if not slips:
            messages.warning(
                request, _("Nobody here is waiting for a code. Codes are for people whom email does not reach.")
            )
            return None
        context = {
            "slips": slips,
            "is_full": len(slips) == services.MAX_SLIPS,
            "company_name": profile.current().name,
            "address": outbox.absolute(reverse("sign-in-code")),
            "back": self.url("changelist"),
        }
        return shown_once(render(request, "accounts/slips.html", context))
