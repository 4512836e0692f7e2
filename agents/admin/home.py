"""The admin's first page: what needs doing, the dashboard, and the latest questions."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from agents.admin.transcripts import outcome_badge, preview
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.cases import confidential
from agents.oversight.cases.admin import home_tasks
from agents.oversight.dashboard import panels
from agents.oversight.review.queue import Queue
from hrassist.access.invitations import progress
from hrassist.access.invitations.progress import Stage
from hrassist.accounts.models import User
from hrassist.changes import services as changes
from hrassist.employees.access import Level, Viewer
from hrassist.employees.models import Employee
from hrassist.intake.sync import attention
from hrassist.intake.sync.admin import overview
from hrassist.language_model import services as connections
from hrassist.language_model.models import Connection
from hrassist.letters.models import Letter
from hrassist.ml.llm import breaker, servers
from hrassist.schedule.leave.models import LeaveKind, LeaveRequest
from hrassist.schedule.worktime.models import Location
from hrassist.system.admin.base import actor, viewer
from policies.admin.documents import with_status
from policies.models import Document, LeaveKindDraft, Rule, Version
from policies.passages import embeddings
from policies.service_links.models import Submission

RECENT_ROWS = 7
# Counting a long backlog to its end would slow the page and tell nobody more.
QUEUE_COUNTED = 100


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    user = actor(request)
    context = {**context, "tasks": home_tasks(user)}
    if user.is_reviewer or user.is_auditor:
        context |= panels.context(user, request.GET.get("days", ""))
        latest = confidential.listed_runs(user).order_by("-created_at")[:RECENT_ROWS]
        context["questions"] = [{"run": run, "text": preview(run), "outcome": outcome_badge(run)} for run in latest]
    if connections.may_manage(user):
        context["tasks"] += _model_tasks(user)
        context["invites_a_model"] = not (settings.MODEL or Connection.objects.exists())
    if user.is_reviewer:
        context["tasks"] += _review_tasks(user)
    if user.is_hr:
        context["tasks"] += [*attention.tasks(), *_tasks(viewer(request))]
        context["syncs"] = overview()
    return context


def _model_tasks(user: User) -> list[dict[str, str]]:
    found = []
    if (server := servers.current()) and (outage := breaker.outage(server)):
        # The provider's words may quote a question, and an administrator alone reads none.
        cause = outage.explained if user.is_hr else outage.cause
        text = _("%(cause)s The built-in reasoner answers meanwhile.") % {"cause": cause}
        found.append((_("The language model is not answering"), text))
    waiting = Connection.objects.filter(status=Connection.Status.WAITING).first()
    if waiting and not settings.MODEL and (user.is_hr or not connections.is_new_address(waiting)):
        text = _("%s passed its test. It answers nobody until you switch to it.") % waiting
        found.append((_("A language model waits for you"), text))
    url = reverse("admin:language_model_connection_changelist")
    return [{"title": title, "text": text, "button": _("See the model"), "url": url} for title, text in found]


def _review_tasks(user: User) -> list[dict[str, str]]:
    queue, waiting = Queue(user), 0
    for reason in queue.reasons:
        if waiting <= QUEUE_COUNTED:
            waiting += queue.waiting(reason).order_by().values("pk")[: QUEUE_COUNTED + 1].count()
    if not waiting:
        return []
    title = ngettext("%d answer waits for review", "%d answers wait for review", waiting) % waiting
    return [
        {
            "title": _("More than %d answers wait for review") % QUEUE_COUNTED if waiting > QUEUE_COUNTED else title,
            "text": _("Those marked not helpful come first."),
            "button": _("Open the queue"),
            "url": reverse("admin:review_review_changelist"),
        }
    ]


def _tasks(person: Viewer) -> list[dict[str, str]]:
    documents = with_status(Document.objects.visible_to(person))
    employees = Employee.objects.visible_to(person, Level.PRIVATE)
    tasks = []

    def add(title: str, text: str, button: str, route: str, query: str = "") -> None:
        tasks.append({"title": title, "text": text, "button": button, "url": reverse(f"admin:{route}") + query})

    if flagged := ApprovedAnswer.objects.flagged().count():
        add(
            ngettext("%d approved answer to check", "%d approved answers to check", flagged) % flagged,
            _("A source has changed, so the assistant does not give the answer until you approve it again."),
            _("See the answers"),
            "approved_approvedanswer_changelist",
        )
    if waiting := LeaveRequest.objects.waiting_for(person).filter(approver=None).count():
        add(
            ngettext("%d leave request waits for HR", "%d leave requests wait for HR", waiting) % waiting,
            _("The employee has no manager, or no manager answered."),
            _("See the requests"),
            "leave_leaverequest_changelist",
            "?status=pending",
        )
    if doubtful := LeaveRequest.objects.filter(needs_check=True).count():
        add(
            ngettext("%d leave request to check", "%d leave requests to check", doubtful) % doubtful,
            _("An import changed the balance, and it is not clear whether it took this leave off."),
            _("Check the leave"),
            "leave_leaverequest_changelist",
            "?balance=check",
        )
    if letters := Letter.objects.waiting_for(person).count():
        add(
            ngettext("%d letter waits for approval", "%d letters wait for approval", letters) % letters,
            _("The employee can download a letter once you approve it."),
            _("See the letters"),
            "letters_letter_changelist",
            "?status=pending",
        )
    if changed := len(list(changes.waiting(person))):
        add(
            ngettext("%d change of details waits for you", "%d changes of details wait for you", changed) % changed,
            _("Approve or decline each."),
            _("See the changes"),
            "changes_change_changelist",
            "?status=waiting",
        )
    if sent := Submission.objects.filter(status=Submission.Status.OPEN).count():
        add(
            ngettext("%d sent form waits for you", "%d sent forms wait for you", sent) % sent,
            _("Mark each as done when you have dealt with it."),
            _("See the forms"),
            "errands_submission_changelist",
            "?status=open",
        )
    if drafts := documents.filter(status=Version.Status.DRAFT).count():
        add(
            ngettext("%d document is still a draft", "%d documents are still drafts", drafts) % drafts,
            _("Employees get no answers from a draft until you publish it."),
            _("See the drafts"),
            "policies_document_changelist",
            "?status=draft",
        )
    versions = Version.objects.searchable().readable_by(person)
    if rules := Rule.objects.filter(status=Rule.Status.DRAFT, chunk__version__in=versions).count():
        add(
            ngettext("%d drafted rule to check", "%d drafted rules to check", rules) % rules,
            _("Compare each with its clause, then approve or reject it."),
            _("See the rules"),
            "policies_rule_changelist",
            "?status=draft",
        )
    if places := Location.objects.filter(is_checked=False).count():
        add(
            ngettext("%d location to check", "%d locations to check", places) % places,
            _("Leave is counted by a location’s week and holidays, and these were guessed or are missing."),
            _("See the locations"),
            "worktime_location_changelist",
        )
    if unchecked := LeaveKind.objects.filter(is_checked=False).count():
        add(
            ngettext("%d kind of leave to check", "%d kinds of leave to check", unchecked) % unchecked,
            _("Confirm the leave year, entitlement and carry-over, so that employees get forecasts."),
            _("See the kinds"),
            "leave_leavekind_changelist",
        )
    if drafted := LeaveKindDraft.objects.to_check().count():
        add(
            ngettext("%d drafted kind of leave to check", "%d drafted kinds of leave to check", drafted) % drafted,
            _("The language model drafted them. Compare each with its clauses, and save or discard it."),
            _("See the kinds"),
            "leave_leavekind_changelist",
        )
    if regionless := sum(place.lacks_region for place in Location.objects.filter(subdivision="")):
        add(
            ngettext("%d location needs its region", "%d locations need their region", regionless) % regionless,
            _("Until you choose it, regional public holidays are charged as leave."),
            _("See the locations"),
            "worktime_location_changelist",
        )
    if unreached := progress.counts(progress.group().filter(progress.with_useless_invitation()))[Stage.NEEDS_NEW]:
        add(
            ngettext("%d person needs a new invitation", "%d people need a new invitation", unreached) % unreached,
            _("The one that they were given never arrived, or no longer works."),
            _("See who"),
            "invitations_invitee_changelist",
            "?stage=needs_new",
        )
    if not documents.exists():
        add(
            _("Upload your policies"),
            _("The assistant answers policy questions only from documents that you give it."),
            _("Upload documents"),
            "policies_document_upload",
        )
    elif failed := documents.filter(status=Version.Status.FAILED).count():
        add(
            ngettext("%d document could not be read", "%d documents could not be read", failed) % failed,
            _("Each has a note that says what went wrong."),
            _("See the documents"),
            "policies_document_changelist",
            "?status=failed",
        )
    if documents.exists() and (notice := embeddings.notice()):
        add(_("Search is not at full strength"), notice, _("See the documents"), "policies_document_changelist")
    if not employees.exists():
        add(
            _("Import your employees"),
            _("A CSV file from your HR system is enough. Only an id and a name are required."),
            _("Import employees"),
            "employees_employee_import",
        )
    elif not employees.filter(user__last_login__isnull=False).exists():
        add(
            _("Invite the first employees"),
            _("Send invitations by email or print codes, for everyone or for one group."),
            _("Invite people"),
            "invitations_invitee_changelist",
        )
    return tasks
