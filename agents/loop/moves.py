"""A `Move` is a step that is worked out and not yet stored, with all that must be stored in the same transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from agents.core import hooks, metering
from agents.core.answer import Ending
from agents.core.cards import Card
from agents.models import Exchange, Outcome, Proposal, Run, Step
from agents.tools import registry
from agents.tools.base import ActionContext, Event, Offer, Result
from hrassist.employees.access import Viewer
from hrassist.system.audit import kinds
from hrassist.system.audit import services as audit
from hrassist.system.audit.models import AuditEntry

REFUSED = "request.refused"


@dataclass
class Move:
    step: Step
    events: list[Event] = field(default_factory=list)
    effects: list[Event] = field(default_factory=list)
    ending: Ending | None = None
    offers: Sequence[Offer] = ()
    card: Card | None = None
    exchanges: list[Exchange] = field(default_factory=list)

    @classmethod
    def observing(cls, step: Step, result: Result) -> "Move":
        step.observation = storable(result.observation)
        step.data["result"] = storable(result.model_dump(mode="json", exclude={"observation", "events"}))
        events = list(result.events)
        is_recorded = any(event.endswith(".refused") for event, _details in events)
        if result.outcome == Outcome.DENIED and not is_recorded:
            events.append((REFUSED, {"tool": step.action}))
        return cls(step, events, result.effects)

    @classmethod
    def trying(cls, step: Step, result: Result) -> "Move":
        """For a choice's preview. Nobody has asked for it yet, so it does, proposes and is refused nothing."""
        if result.effects:
            result = Result(outcome=Outcome.DECLINED, observation="It would change something, so it has no preview.")
        move = cls.observing(step, result.model_copy(update={"offer": None, "card": None, "chart": None}))
        move.events = [(event, details) for event, details in move.events if not event.endswith(".refused")]
        return move

    @classmethod
    def fetching(cls, step: Step, result: Result) -> "Move":
        """For a language model, on a guess. Only its own call may do, propose or be refused anything."""
        if result.effects or result.offer or result.outcome == Outcome.DENIED:
            result = Result(outcome=Outcome.NOT_FOUND, observation="Not fetched ahead. Call its tool if needed.")
        return cls.observing(step, result)

    @property
    def changes(self) -> dict[str, object]:
        """The fields of the run that this step changes."""
        changes: dict[str, object] = {"steps_done": self.step.number, "reasoner": self.step.run.reasoner, "attempts": 0}
        if self.step.run.is_private:
            changes["is_private"] = True
        if self.ending:
            changes |= {"status": Run.Status.DONE, "finished_at": timezone.now(), **self.ending.model_dump(mode="json")}
        return changes

    def store_as_first(self) -> None:
        """For a step that is given with its run. No worker has that yet, so there is no lease to check."""
        Run.objects.filter(pk=self.step.run.pk).update(**self.changes)
        self.store()
        self.step.run.steps_done = 1

    def store(self) -> None:
        """Store the step with its entries, effects and offers. Call it in the transaction that applies `changes`."""
        run = self.step.run
        self.step.save()
        for hook in hooks.after_step:
            hook(self.step)
        metering.record(self.step, self.exchanges)
        kinds.stamp(*self.exchanges)
        if self.ending:
            Run.seal_answer(run.pk)
        for event, details in self.events:
            audit.record(event, actor=run.conversation.user, run_id=run.pk, **details)
        if self.ending and self.ending.outcome == Outcome.DENIED:
            _record_refusal_once(run)
        for name, details in self.effects:
            registry.actions()[name](action_context(run, f"{run.pk}:{self.step.number}"), details)
        if self.card:
            withdraw(run, self.card.kind)
        for offer in self.offers:
            propose(run, offer)


# A step that changes the world. It is worked out only inside the transaction that stores it.
ConfirmedAction = Callable[[], Move]


def _record_refusal_once(run: Run) -> None:
    """Audit a refusal that has no entry yet, such as one that a model made without a tool."""
    if not AuditEntry.objects.filter(run_id=run.pk, event__endswith=".refused").exists():
        audit.record(REFUSED, actor=run.conversation.user, run_id=run.pk)


def action_context(run: Run, key: str) -> ActionContext:
    return ActionContext(Viewer.of(run.conversation.user), key, run.pk, run.conversation_id)


def propose(run: Run, offer: Offer) -> Proposal:
    withdraw(run, offer.kind)
    options = storable([option.model_dump(mode="json") for option in offer.options])
    return Proposal.objects.create(run=run, kind=offer.kind, action=offer.action, options=options)


def withdraw(run: Run, kind: str) -> None:
    """Close what the conversation's other turns still offer of this kind, so that old buttons do nothing."""
    earlier = Proposal.objects.filter(run__conversation=run.conversation_id, kind=kind, status=Proposal.Status.OPEN)
    if run.is_private:  # A change to another turn would show HR that this one exists.
        earlier = earlier.filter(run__is_private=True)
    earlier.exclude(run=run).update(status=Proposal.Status.REPLACED)


def storable(value: Any) -> Any:
    """The value without the characters that PostgreSQL refuses, which a model or a file may produce."""
    if isinstance(value, str):
        return value.replace("\0", "").encode(errors="replace").decode()
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    return [storable(item) for item in value] if isinstance(value, list) else value
