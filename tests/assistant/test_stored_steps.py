"""Steps are sealed, so what a release stored in them must always be read, and is written under the same keys."""

import pytest

from agents.core.model_turn import ModelTurn
from agents.core.plan import PartState, Plan
from agents.core.steps import ProposalState, memory_of, result_of
from agents.models import Step
from agents.oversight.review.approved_steps import ApprovedState
from agents.tools.base import Standing
from agents.tools.meetings.thread import Thread

PART = {"text": "Payslip?", "question": "Payslip?", "leans": False, "is_elliptical": False, "intents": ["policy"]}
SERVICE = {"request": "Payslip?", "is_clear": True, "is_aside": False}
STORED = [
    (PartState, {"part": 0, "intent": "policy"}),
    (ApprovedState, {"part": 1, "answer": 7, "on": "2026-03-02"}),
    (ModelTurn, {"turn": 3, "is_opening": True, "waiting": [{"name": "calculate", "arguments": "{}"}]}),
    (ModelTurn, {"turn": 5, "is_last_draft": True, "memory": {"intent": "policy"}}),
    (ProposalState, {"proposals": ["a1"], "memory": {}}),
]


@pytest.mark.parametrize(("kind", "memo"), STORED)
def test_state_is_read_as_its_own_kind_alone_and_stored_unchanged(kind, memo):
    step = Step(data={"memo": memo})
    assert kind.of(step).as_stored() == memo
    assert memory_of(step) == memo.get("memory", {})
    assert [other for other, _ in STORED if not issubclass(kind, other) and other.of(step)] == []


@pytest.mark.parametrize(
    ("flag", "standing"),
    [
        (None, Standing.ORDINARY),
        ("is_conclusive", Standing.CONCLUSIVE),
        ("is_tentative", Standing.ORDINARY),
        ("is_error", Standing.BAD_CALL),
    ],
)
def test_a_results_flags_are_read_as_its_standing(flag, standing):
    stored = {name: name == flag for name in ("is_conclusive", "is_tentative", "is_error")}
    step = Step(observation="Nothing.", data={"result": {"outcome": "not_found", **stored}})
    assert result_of(step).standing == standing
    assert stored.items() <= step.data["result"].items()


def test_the_meetings_last_spoken_of_are_still_known():
    memory = {"meeting": {"stage": "move", "meetings": [4, 9], "to": "Friday", "wish": {"minutes": 45}}}
    assert Thread.of(memory) == Thread(meetings=[4, 9])


def test_a_plan_without_candidates_still_opens():
    memo = {"parts": [PART | {"odds": None}], "earlier": {"intent": "people"}, "errands": [SERVICE]}
    plan = Plan.of(Step(data={"memo": memo}))
    assert [(part.text, part.leans, part.candidates) for part in plan.parts] == [("Payslip?", False, [])]
    assert (plan.earlier, plan.chosen_from) == ({"intent": "people"}, "")
