"""Notes the reasons for review that only steps show."""

from itertools import islice
from typing import Any

from django.db.models import Q

from agents.models import Step
from agents.oversight.review.models import Flag, Reason

# As the validator and the calculator have always worded them, so that old runs are flagged like new ones.
REJECTED = "Rejected: "
UNAPPROVED = "This is an estimate: HR has not yet approved"
BATCH = 2000


def note(step: Step) -> None:
    """Call it in the transaction that stores the step."""
    if step.agent == "validator" and step.observation.startswith(REJECTED):
        reason = Reason.RETRIED
    elif UNAPPROVED in step.observation:
        reason = Reason.UNAPPROVED_RULE
    else:
        return
    Flag.objects.bulk_create([Flag(run=step.run, reason=reason, asked_at=step.run.created_at)], ignore_conflicts=True)


def note_all(step_model: Any = Step, flag_model: Any = Flag) -> None:
    """For steps that were stored without `note`. A migration passes its own models."""
    for reason, condition in (
        (Reason.RETRIED, Q(agent="validator", observation__startswith=REJECTED)),
        (Reason.UNAPPROVED_RULE, Q(observation__contains=UNAPPROVED)),
    ):
        rows = step_model.objects.filter(condition).order_by().values_list("run", "run__created_at").iterator(BATCH)
        while batch := list(islice(rows, BATCH)):
            flags = [flag_model(run_id=run, reason=reason, asked_at=asked_at) for run, asked_at in batch]
            flag_model.objects.bulk_create(flags, ignore_conflicts=True)
