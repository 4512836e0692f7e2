"""Answers a stored question again, as its asker, in memory.

A move changes the world only when it is stored, and none is stored here. Only the model's tokens are counted.
"""

import json
from dataclasses import dataclass
from typing import Any

from agents.core import metering
from agents.core.plan import is_chosen, plan_in
from agents.core.scratchpad import REMEMBERED_TURNS, Scratchpad
from agents.core.steps import EditState, ProposalState, memory_of
from agents.loop import director
from agents.models import Run, Step
from hrassist.ml.llm import servers


class Confirmation(Exception):
    """The message says yes or no to a proposal, or came from a card or a choice, so there is nothing to ask again."""


@dataclass
class Turn:
    run: Run
    steps: list[Step]


class _Pad(Scratchpad):
    def __init__(self, turn: Turn, earlier: list[Turn]) -> None:
        super().__init__(turn.run)
        self.steps, self.earlier_runs, self._earlier = list(turn.steps), [each.run for each in earlier], earlier
        self.payer_id = None

    @property
    def earlier_memory(self) -> dict[str, Any]:
        steps = self._earlier[-1].steps if self._earlier and not self._earlier[-1].run.is_private else []
        return memory_of(steps[-1] if steps else None)


class Rehearsal:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.tokens = 0

    def answer(self) -> Turn:
        """An unsaved run and its steps. Raises `Confirmation`."""
        turns = [Turn(run, list(run.steps.all())) for run in (*Scratchpad(self._run).earlier_runs, self._run)]
        if _is_confirmation(turns[-1]):
            raise Confirmation
        # The turns that it leans on are answered again too: what they left names rules and passages that may be gone.
        first = len(turns) - 1
        while first and _leans(turns[first]):
            if _is_confirmation(turns[first - 1]) or turns[first - 1].run.is_private:
                break
            first -= 1
        for index in range(first, len(turns)):
            turns[index] = self._again(turns[index].run, turns[:index][-REMEMBERED_TURNS:])
        return turns[-1]

    def _again(self, stored: Run, earlier: list[Turn]) -> Turn:
        reasoner = Run.Reasoner.MODEL if servers.is_connected() else Run.Reasoner.BUILTIN
        run = Run(conversation=stored.conversation, text=stored.text, created_at=stored.created_at, reasoner=reasoner)
        turn = Turn(run, [])
        while True:
            move = director.next_move(_Pad(turn, earlier))
            if callable(move):
                raise Confirmation
            step = move.step
            # As the database would give them back.
            step.data, step.action_input = json.loads(json.dumps([step.data, step.action_input]))
            turn.steps.append(step)
            self.tokens += step.input_tokens + step.output_tokens
            metering.count(step.input_tokens + step.output_tokens, None)
            if move.ending:
                for name, value in move.ending.model_dump(mode="json").items():
                    setattr(run, name, value)
                return turn


def _is_confirmation(turn: Turn) -> bool:
    return is_chosen(turn.steps) or any(ProposalState.of(step) or EditState.of(step) for step in turn.steps)


def _leans(turn: Turn) -> bool:
    return bool((plan := plan_in(turn.steps)) and plan.parts and plan.parts[0].leans)
