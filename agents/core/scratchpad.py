"""A run as the next step sees it, built from stored rows alone."""

import json
from typing import Any

from django.utils.functional import cached_property

from agents.core.plan import Plan, plan_in
from agents.core.steps import OwnStep, memory_of, result_of
from agents.models import Run, Step, is_locked_turn
from agents.tools.base import Citation, Result, ToolContext
from hrassist.employees.access import Viewer

REMEMBERED_TURNS = 6


class NeedsModel(Exception):
    """The step is about to call the model, on a thread that must not wait for it."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


class Scratchpad:
    def __init__(self, run: Run, *, may_wait: bool = True) -> None:
        self.run, self.may_wait = run, may_wait
        self.viewer = Viewer.of(run.conversation.user)
        self.steps: list[Step] = list(run.steps.all()) if run.steps_done else []
        # Whose daily token limit applies beside the company's.
        self.payer_id: int | None = run.conversation.user_id

    def add(self, step: Step) -> None:
        """Take in a step that was just stored, as the database would give it back."""
        step.data, step.action_input = json.loads(json.dumps([step.data, step.action_input]))
        self.steps.append(step)
        self.run.steps_done = step.number
        for derived in ("results", "plan"):
            vars(self).pop(derived, None)

    @cached_property
    def results(self) -> list[Result]:
        return [result for step in self.steps if (result := result_of(step))]

    @cached_property
    def plan(self) -> Plan | None:
        """None until the plan step has been taken. One from an earlier release has no tiers, and is made again."""
        plan = plan_in(reversed(self.steps))
        return plan if plan and all("tier" in part.model_fields_set for part in plan.parts) else None

    @property
    def sources(self) -> list[Citation]:
        """Every passage that a tool has shown, in order: [n] in an answer means `sources[n - 1]`."""
        return [citation for result in self.results for citation in result.citations]

    @property
    def context(self) -> ToolContext:
        shown = frozenset(source.chunk_id for source in self.sources)
        is_for_model = self.run.reasoner == Run.Reasoner.MODEL
        return ToolContext(
            self.viewer, len(self.sources) + 1, is_for_model, shown, self.run.text, self.run.conversation_id
        )

    @property
    def rejected_answers(self) -> int:
        """How many drafts of the reasoner now at work were rejected. One that stands in for another starts afresh."""
        since = max((step.number for step in self.steps if step.action == OwnStep.FALLBACK), default=0)
        return sum(step.action == OwnStep.ANSWER for step in self.steps[since:])

    @cached_property
    def earlier_runs(self) -> list[Run]:
        """The conversation's last finished turns, oldest first."""
        # Asked for the status "done", SQLite would walk that index through every run ever stored.
        runs = self.run.conversation.runs.exclude(status__in=(*Run.UNFINISHED, Run.Status.FAILED))
        runs = runs.filter(created_at__lt=self.run.created_at)
        if self.viewer.user.handed_over_at:
            runs = runs.exclude(is_locked_turn())
        return list(runs.order_by("-created_at")[:REMEMBERED_TURNS])[::-1]

    @property
    def earlier_memory(self) -> dict[str, Any]:
        """What the turn before this one left for a follow-up. Nothing if it is private: this would repeat its words."""
        if not self.earlier_runs or self.earlier_runs[-1].is_private:
            return {}
        return memory_of(Step.objects.filter(run=self.earlier_runs[-1]).last())
