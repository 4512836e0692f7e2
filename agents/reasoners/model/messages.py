"""The messages for a model call, rebuilt from stored runs and steps."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import resources
from itertools import groupby
from string import Template
from typing import Any

from django.utils import timezone

from agents.core.answer import CITATION_MARK
from agents.core.model_turn import ModelTurn
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep, RejectedDraft
from agents.models import Outcome, Step
from agents.reasoners.model.schemas import FINAL_ANSWER, THOUGHT
from agents.tools.base import Agent
from hrassist.employees.access import Viewer
from hrassist.employees.fields import Field, fields
from hrassist.schedule.worktime.preferences import language_of

Message = dict[str, Any]
TAG = re.compile(r"<(?=\s*/?\s*(?:message|data)\b|\|)", re.IGNORECASE)


def build(pad: Scratchpad, agents: Sequence[Agent]) -> list[Message]:
    return [
        {"role": "system", "content": _system(pad.viewer, agents)},
        *_history(pad),
        {"role": "user", "content": fenced("message", pad.run.text)},
        *_work(pad),
    ]


def fenced(tag: str, text: str) -> str:
    """Untrusted text between tags that it cannot close or imitate."""
    return f"<{tag}>{TAG.sub('‹', text)}</{tag}>"


def own_steps(pad: Scratchpad) -> list[Step]:
    """The steps that this reasoner decided. Those that came from one reply share a `turn`."""
    return [step for step in pad.steps if ModelTurn.of(step)]


def turn_of(step: Step) -> int | None:
    return state.turn if (state := ModelTurn.of(step)) else None


@cache
def prompt(name: str) -> Template:
    return Template(resources.files("agents.reasoners.model").joinpath("prompts", f"{name}.md").read_text("utf-8"))


def _system(viewer: Viewer, agents: Sequence[Agent]) -> str:
    """The system prompt. What changes least comes first, for providers that cache a prompt's beginning."""
    personas = "\n".join(f"- {agent.name}: {agent.persona}" for agent in agents if agent.tools)
    context = prompt("context").substitute(
        fields=", ".join(map(_field, fields().values())),
        today=f"{timezone.localdate():%A %Y-%m-%d}",
        asker=_asker(viewer),
        language=_language(viewer),
    )
    return f"{prompt('system').substitute(personas=personas)}\n{context}"


def _field(field: Field) -> str:
    says_more = field.header and field.header.lower().replace(" ", "_") != field.key
    notes = [_json(field.header)] * bool(says_more) + [field.unit] * bool(field.unit)
    return f"{field.key} ({', '.join(notes)})" if notes else field.key


def _asker(viewer: Viewer) -> str:
    role = {"is_hr": viewer.is_reviewer, **({"hr_only_for": str(viewer.limit)} if viewer.limit else {})}
    if (employee := viewer.employee) is None:
        return _json({"has_record": False, **role})
    is_manager = employee.has_reports
    return _json({"name": employee.name, "id": employee.employee_id, **role, "is_manager": is_manager})


def _language(viewer: Viewer) -> str:
    language = viewer.employee and language_of(viewer.employee)
    return f"\nThey asked to be answered in {language}, whatever language they write in." if language else ""


def _history(pad: Scratchpad) -> Iterator[Message]:
    for run in pad.earlier_runs:
        # What the screen kept from the model must not reach it a turn later.
        if run.outcome != Outcome.ESCALATED and not run.is_private:
            yield {"role": "user", "content": fenced("message", run.text)}
            # Its source numbers would point at this run's sources.
            yield {"role": "assistant", "content": CITATION_MARK.sub("", run.answer)}


def _work(pad: Scratchpad) -> Iterator[Message]:
    for _, turn in groupby(own_steps(pad), key=turn_of):
        steps = list(turn)
        carried = state.carried if (state := ModelTurn.of(steps[0])) else {}
        yield {"role": "assistant", "content": "", "tool_calls": [_call(step) for step in steps], "carried": carried}
        for step in steps:
            yield {"role": "tool", "tool_call_id": _call_id(step), "content": _observation(step)}


def _call(step: Step) -> dict[str, Any]:
    name, arguments = step.action, step.action_input
    if step.action == OwnStep.ANSWER:
        name, arguments = FINAL_ANSWER, {"text": RejectedDraft.model_validate(step.data).draft, **arguments}
    function = {"name": name, "arguments": _json({THOUGHT: step.thought, **arguments})}
    return {"id": _call_id(step), "type": "function", "function": function}


def _call_id(step: Step) -> str:
    """Made up here, because some servers send none or repeat one. Nine letters and digits suit the strictest."""
    return f"call{step.number:05}"


def _observation(step: Step) -> str:
    if step.action != OwnStep.ANSWER:
        return fenced("data", step.observation)
    problems = RejectedDraft.model_validate(step.data).problems
    return prompt("rejected").substitute(problems="\n".join(f"- {problem}" for problem in problems))


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
