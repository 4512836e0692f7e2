"""Which answers stay behind the sign-in, because a platform's administrators can export its messages."""

from django.db.models import Q

from agents.channels.messaging.models import Options
from agents.core.plan import PartState
from agents.core.steps import OwnStep, choices_of, result_of
from agents.models import Outcome, Run, Step
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.review import private
from agents.tools import registry
from agents.tools.base import Privacy, Result
from agents.tools.calculator.rules import fields_read
from agents.tools.markup import escape
from hrassist.employees.access import Level
from hrassist.employees.fields import Field, fields
from hrassist.employees.pay import is_pay
from hrassist.schedule.leave.models import LeaveKind
from policies.models import Chunk, Rule
from policies.rules import eligibility
from policies.service_links.models import Service

# Review hides their figures, but they read no private field.
READ_NOTHING_PRIVATE = ("find_rule", "forecast_leave", "calculate")
# What is meant for one office or unit is no secret, but what is for HR or managers may be.
RESTRICTED = Q(hr_only=True) | Q(managers_only=True)


def is_disclosure(run: Run) -> bool:
    screened = (result_of(step) for step in run.steps.all() if step.action == OwnStep.SCREEN)
    return any(result and result.outcome == Outcome.ESCALATED for result in screened)


def is_withheld(run: Run) -> bool:
    if run.needs_confidential_case or _quotes_restricted(run):
        return True
    steps = list(run.steps.all())
    # A language model can repeat what an earlier turn showed, and a sum can build on it.
    if any(step.model_calls or step.action == "calculate" for step in steps):
        steps += Step.objects.filter(run__conversation=run.conversation_id, run__created_at__lt=run.created_at)
    read = [field for step in steps for field in _read_by(step) if field is None or field.level == Level.PRIVATE]
    return bool(read) and not (all(field and is_pay(field) for field in read) and Options.current().allows_pay)


def _quotes_restricted(run: Run) -> bool:
    """In the answer or in a choice's preview. A passage that is gone by now counts as restricted."""
    quoted = {citation.get("chunk_id") for citation in run.citations}
    for step in run.steps.all():
        if (part := PartState.of(step)) and part.is_trial and (result := result_of(step)):
            quoted |= {citation.chunk_id for citation in result.citations}
    # A sum's clause is offered without being tried.
    sums = (choice.candidate.values.get("chosen") for choice in choices_of(run))
    quoted |= {chosen["passage"] for chosen in sums if isinstance(chosen, dict) and chosen.get("passage")}
    unrestricted = Chunk.objects.filter(version__document__hr_only=False, version__document__managers_only=False)
    return unrestricted.filter(pk__in=quoted).count() < len(quoted)


def _read_by(step: Step) -> list[Field | None]:
    """The fields of a record that the step may show. None stands for anything else that is private."""
    privacy, result = private.privacy_of(step), result_of(step)
    if step.action == OwnStep.CONFIRM:
        privacy = agent.privacy if (agent := registry.agents().get(step.agent)) else Privacy.PRIVATE
    if not result or result.outcome == Outcome.DENIED:
        return []
    if _is_private_outside_hr(step, result):
        return [None]
    if privacy == Privacy.OPEN or step.action in READ_NOTHING_PRIVATE:
        return []
    given = step.action_input
    if privacy == Privacy.BY_FIELD:
        return [fields().get(key) for key in private.queried_keys(given.get("query")) if key]
    if step.action == "apply_rule" and (rule := Rule.objects.filter(pk=result.memory.get("rule", 0)).first()):
        return [*fields_read(rule, given.get("leave") or "")]
    if step.action == "check_eligibility":
        rules = Rule.objects.filter(chunk=result.memory.get("chunk", 0))
        named = eligibility.fields_named(" ".join(citation.passage for citation in result.citations))
        return [*named, *(field for rule in rules for field in eligibility.fields_read(rule))]
    return [None]


def _is_private_outside_hr(step: Step, result: Result) -> bool:
    """Review hides none of this, since HR may know it. A chat administrator may not."""
    match step.action:
        case "approved_answer":
            return not ApprovedAnswer.objects.exclude(RESTRICTED).filter(pk=step.action_input["answer"]).exists()
        case "find_service":
            return any(service.url in result.links for service in Service.objects.filter(RESTRICTED))
        case "who_is_away":
            # Any kind of leave, or else the link itself would say that it is sickness.
            return any(f" {escape(kind.label)}, " in result.reply for kind in LeaveKind.objects.all())
        case "query_records":
            keys = private.queried_keys(step.action_input.get("query"))
            if LeaveKind.objects.filter(is_sickness=True, balance__key__in=list(keys)).exists():
                own = step.run.conversation.user.employee.employee_id
                return any(person != own for person in result.memory.get("people", ()))
    return False
