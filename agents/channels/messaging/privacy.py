"""Which answers stay behind the sign-in, because a platform's administrators can export its messages."""

from django.db.models import Q

from agents.channels.messaging.models import Options
from agents.core.steps import OwnStep, result_of
from agents.models import Outcome, Run, Step
from agents.oversight.review import private
from agents.tools import registry
from agents.tools.base import Privacy
from agents.tools.calculator.rules import fields_read
from hrassist.employees.access import Level
from hrassist.employees.fields import Field, fields
from hrassist.employees.pay import is_pay
from policies.models import Chunk, Rule
from policies.rules import eligibility

# Review hides their figures, but they read no private field.
READ_NOTHING_PRIVATE = ("find_rule", "forecast_leave", "calculate")


def is_disclosure(run: Run) -> bool:
    screened = (result_of(step) for step in run.steps.all() if step.action == OwnStep.SCREEN)
    return any(result and result.outcome == Outcome.ESCALATED for result in screened)


def is_withheld(run: Run) -> bool:
    if run.needs_confidential_case or _cites_restricted(run):
        return True
    steps = list(run.steps.all())
    # A language model can repeat what an earlier turn showed, and a sum can build on it.
    if any(step.model_calls or step.action == "calculate" for step in steps):
        steps += Step.objects.filter(run__conversation=run.conversation_id, run__created_at__lt=run.created_at)
    read = [field for step in steps for field in _read_by(step) if field is None or field.level == Level.PRIVATE]
    return bool(read) and not (all(field and is_pay(field) for field in read) and Options.current().allows_pay)


def _cites_restricted(run: Run) -> bool:
    """A document for one office or unit is no secret, but one for HR or managers may be."""
    cited = Chunk.objects.filter(pk__in=[citation.get("chunk_id") for citation in run.citations])
    restricted = Q(version__document__hr_only=True) | Q(version__document__managers_only=True)
    return bool(run.citations) and cited.filter(restricted).exists()


def _read_by(step: Step) -> list[Field | None]:
    """The fields of a record that the step may show. None stands for anything else that is private."""
    privacy, result = private.privacy_of(step), result_of(step)
    if step.action == OwnStep.CONFIRM:
        privacy = agent.privacy if (agent := registry.agents().get(step.agent)) else Privacy.PRIVATE
    if privacy == Privacy.OPEN or step.action in READ_NOTHING_PRIVATE or not result or result.outcome == Outcome.DENIED:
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
