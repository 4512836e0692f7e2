from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from agents.display.rendering import render_answer
from agents.oversight.cases import confidential, owners, services
from agents.oversight.cases.models import Case
from agents.personal_data import decisions
from hrassist.accounts.models import Role, User
from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.admin.filters import BarFilter, choice_filter, date_filters
from hrassist.system.admin.resending import shown_once
from hrassist.system.audit import services as audit

TONES: dict[str, str] = {Case.Status.OPEN: "warn", Case.Status.ANSWERED: "good"}


def overdue(cases: QuerySet[Case]) -> QuerySet[Case]:
    return cases.filter(status=Case.Status.OPEN, due_on__lt=timezone.localdate())


class OnlyFilter(BarFilter):
    title = _("Only")
    parameter_name = "only"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        options = [("mine", _("Mine")), ("overdue", _("Overdue")), ("confidential", _("Confidential"))]
        return options if actor(request).is_confidential_hr else options[:-1]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Case]) -> QuerySet[Case]:
        return {
            "mine": queryset.filter(owner=actor(request)),
            "overdue": overdue(queryset),
            "confidential": queryset.filter(conversation__is_confidential=True),
        }.get(self.value() or "", queryset)


@admin.register(Case)
class CaseAdmin(HrAdmin):
    heading = _("Cases")
    introduction = _("Matters that employees handed to a person. Opening one is recorded in the audit trail.")
    empty_text = _("There are no cases for you to handle.")
    is_scoped = True
    list_button = (_("Confidential decisions"), "decisions")

    list_display = ["reference", "person", "state", "owner", "due_on", "created_at"]
    list_filter = [choice_filter("status", _("Status"), Case.Status.choices), OnlyFilter, *date_filters("created_at")]
    search_fields = ["reference", "owner__name", "conversation__user__name"]
    search_help_text = _("Reference, person or owner")
    ordering = ["-status", "due_on", "created_at"]
    sortable_by = ()

    def routes(self) -> list[tuple[str, View, str]]:
        return [("decisions/", self.decide, "decisions")]

    def may_open(self, request: HttpRequest, name: str) -> bool:
        return super().may_open(request, name) and (name != "decisions" or actor(request).is_confidential_hr)

    def decide(self, request: HttpRequest) -> HttpResponse:
        user = actor(request)
        erased, locked = decisions.after_erasure(user), decisions.locked(user)
        if request.method != "POST":
            lists = {
                "erased": erased.prefetch_related("cases", "runs"),
                "locked": locked.prefetch_related("cases", "runs"),
            }
            return self.page(request, "confidential_decisions", _("Confidential decisions"), **lists)
        for name, waiting, decide, done in (
            ("release", locked, decisions.release, _("The employee can open the conversation again.")),
            ("keep", erased, decisions.keep, _("The conversation is kept.")),
            ("delete", erased, decisions.delete, _("The conversation and its cases were deleted.")),
        ):
            for conversation in [each for each in waiting if str(each.pk) == request.POST.get(name)]:
                try:
                    decide(conversation, actor=user)
                    messages.success(request, done)
                except Refusal as refusal:
                    messages.error(request, str(refusal))
        return redirect(self.url("decisions"))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Case]:
        return confidential.readable_cases(actor(request))

    def stored_values(self, case: Case | None) -> Any:
        """With its messages, so that nobody answers or closes a case without having seen the latest."""
        return None if case is None else [super().stored_values(case), case.messages.count()]

    @admin.display(description=_("From"))
    def person(self, case: Case) -> str:
        return badge(_("Confidential"), "info") if case.is_confidential else str(case.reporter)

    @admin.display(description=_("Status"))
    def state(self, case: Case) -> str:
        if case.is_overdue:
            return badge(_("Overdue"), "bad")
        return badge(case.get_status_display(), TONES.get(case.status, ""))

    def detail(self, request: HttpRequest, case: Case) -> HttpResponse:
        if request.method == "POST":
            try:
                messages.success(request, self._act(request, case))
            except Refusal as refusal:
                messages.error(request, str(refusal))
            else:
                is_readable = self.get_queryset(request).filter(pk=case.pk).exists()
                has_unsent_reply = request.POST.get("do") in ("reassign", "reopen") and request.POST.get("text")
                if not (is_readable and has_unsent_reply):
                    return redirect(self.url("change", case.pk) if is_readable else self.url("changelist"))
                return shown_once(self._page(request, self.get_queryset(request).get(pk=case.pk)))
        return self._page(request, case)

    def _page(self, request: HttpRequest, case: Case) -> HttpResponse:
        audit.record("case.read", actor=actor(request), subject=case, asker=str(case.reporter))
        facts: list[tuple[Any, Any]] = [
            (_("From"), f"{case.reporter} ({case.reporter.username})"),
            (_("Status"), self.state(case)),
            (_("Owner"), case.owner),
            (_("Due"), date_format(case.due_on)),
            (_("Opened"), date_format(timezone.localtime(case.created_at), "DATETIME_FORMAT")),
        ]
        kept_from = Q(cases_closed_to__conversation=case.conversation)
        if case.is_confidential:
            kept_from |= Q(cases_kept_from__conversation__user=case.reporter)
        if people := User.objects.filter(kept_from).distinct().order_by("name"):
            facts.append((_("Kept from"), ", ".join(map(str, people))))
        if decisions.locked(actor(request)).contains(case.conversation):
            facts.append(
                (_("Locked"), _("The employee cannot see it until you release it under Confidential decisions."))
            )
        return self.page(
            request,
            "case",
            (_("Confidential case %s") if case.is_confidential else _("Case %s")) % case,
            case=case,
            facts=facts,
            notes=case.messages.select_related("author"),
            turns=[(run, render_answer(run)) for run in case.transcript().prefetch_related("steps")],
            handlers=owners.handlers(case),
            draft=request.POST.get("text", ""),
        )

    @transaction.atomic
    def _act(self, request: HttpRequest, case: Case) -> str:
        user, text = actor(request), request.POST.get("text", "")
        match request.POST.get("do"):
            case "answer":
                services.answer(case, text, actor=user)
                return str(_("Your answer is in the employee’s conversation."))
            case "close":
                if text.strip():
                    services.answer(case, text, actor=user)
                services.close(case, actor=user)
                return str(_("The case is closed."))
            case "reopen":
                services.reopen(case, actor=user)
                return str(_("The case is open again."))
            case "reassign":
                owner = next(
                    (each for each in owners.handlers(case) if str(each.pk) == request.POST.get("owner")), None
                )
                services.reassign(case, owner, actor=user)
                return _("The case now belongs to %s.") % owner
            case "confidential":
                confidential.mark(case.conversation, actor=user)
                return str(_("The case and its conversation were moved to confidential HR."))
        raise Refusal(_("There is no such action."))


def home_tasks(user: User) -> list[dict[str, str]]:
    """For the admin's home. Nothing here tells someone that a case exists which is closed to them."""
    tasks = []

    def add(title: str, text: Any, button: Any, url: str) -> None:
        tasks.append({"title": title, "text": str(text), "button": str(button), "url": url})

    is_administrator = Role.ADMINISTRATOR in user.roles
    accounts = reverse("admin:accounts_user_changelist") if is_administrator else ""
    unowned = Case.objects.filter(owner=None, conversation__is_confidential=True).exclude(status=Case.Status.CLOSED)
    handlers = owners.holders(Role.CONFIDENTIAL_HR).count()
    if not handlers:
        add(
            str(_("Nobody handles confidential matters")),
            _("Reported concerns are kept unread until an administrator gives someone the Confidential HR role."),
            _("Choose two people"),
            # Employees who have not been invited yet are missing from the accounts.
            reverse("admin:employees_employee_changelist") if is_administrator and user.is_hr else accounts,
        )
    elif is_administrator and unowned.exclude(owners.barred(user, "conversation__")).exists():
        add(
            str(_("Confidential HR needs another person")),
            _("A case is waiting that none of the present handlers may read."),
            _("Give the role"),
            accounts,
        )
    elif is_administrator and handlers == 1 and User.objects.exclude(pk=user.pk).exists():
        # With or without a sealed report, since the only administrator may be the person whom it is about.
        add(
            str(_("Confidential HR needs a second person")),
            _("A report about the only handler stays sealed until someone else has the role."),
            _("Give the role"),
            accounts,
        )
    if user.is_confidential_hr:
        live = Case.objects.exclude(status=Case.Status.CLOSED).values("conversation")
        if count := decisions.after_erasure(user).count() + decisions.locked(user).filter(pk__in=live).count():
            add(
                ngettext("%d confidential matter to decide", "%d confidential matters to decide", count) % count,
                _("Someone in it was erased, or it is locked after a change of sign-in."),
                _("Decide"),
                reverse("admin:cases_case_decisions"),
            )
    ordinary = Case.objects.filter(owner=None, conversation__is_confidential=False).exclude(status=Case.Status.CLOSED)
    if is_administrator and ordinary.exists():
        add(
            str(_("HR needs another person")),
            _("A case is waiting that nobody in HR may handle."),
            _("Give the role"),
            accounts,
        )
    cases, url = confidential.readable_cases(user), reverse("admin:cases_case_changelist")
    if waiting := cases.filter(status=Case.Status.OPEN).count():
        late = overdue(cases).count()
        add(
            ngettext("%d case waits for an answer", "%d cases wait for an answer", waiting) % waiting,
            ngettext("%d is overdue.", "%d are overdue.", late) % late if late else _("None is overdue."),
            _("See the cases"),
            f"{url}?status=open",
        )
    return tasks
