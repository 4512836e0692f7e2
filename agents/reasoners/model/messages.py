"""The messages for a model call, rebuilt from stored runs and steps.

Two keys are for `window` alone: `is_history` on earlier turns, and `is_search` on a search's passages.
"""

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
from agents.core.plan import Plan
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep, RejectedDraft
from agents.models import Outcome, Step
from agents.reasoners.model import prefetch, steps
from agents.reasoners.model.schemas import THOUGHT
from agents.tools import registry
from agents.tools.base import OPEN_CARD, Agent
from hrassist.employees.access import Viewer
from hrassist.employees.fields import Field, fields
from hrassist.schedule.leave import kinds
from hrassist.schedule.worktime.preferences import language_of

Message = dict[str, Any]
TAG = re.compile(r"<(?=\s*/?\s*(?:message|data)\b|\|)", re.IGNORECASE)


def build(pad: Scratchpad, plan: Plan, agents: Sequence[Agent]) -> list[Message]:
    return [
        {"role": "system", "content": _system(pad.viewer, agents)},
        *_history(pad),
        {"role": "user", "content": fenced("message", pad.run.text)},
        *_fetched(pad, plan),
        *_work(pad),
    ]


def fenced(tag: str, text: str) -> str:
    """Untrusted text between tags that it cannot close or imitate."""
    return f"<{tag}>{TAG.sub('‹', text)}</{tag}>"


@cache
def prompt(name: str) -> Template:
    return Template(resources.files("agents.reasoners.model").joinpath("prompts", f"{name}.md").read_text("utf-8"))


def _system(viewer: Viewer, agents: Sequence[Agent]) -> str:
    """The system prompt. What changes least comes first, for providers that cache a prompt's beginning."""
    personas = "\n".join(f"- {agent.name} ({', '.join(_tool_names(agent))}): {agent.persona}" for agent in agents)
    context = prompt("context").substitute(
        fields=", ".join(map(_field, fields().values())),
        today=f"{timezone.localdate():%A %Y-%m-%d}",
        asker=_asker(viewer),
        language=_language(viewer),
    )
    return f"{prompt('system').substitute(personas=personas)}\n{context}"


def _tool_names(agent: Agent) -> list[str]:
    return [tool.name for tool in agent.tools if tool.is_for_model]


def _field(field: Field) -> str:
    says_more = field.header and field.header.lower().replace(" ", "_") != field.key
    notes = [_json(field.header)] * bool(says_more) + [field.unit] * bool(field.unit)
    return f"{field.key} ({', '.join(notes)})" if notes else field.key


def _asker(viewer: Viewer) -> str:
    role: dict[str, Any] = {"is_hr": viewer.is_reviewer} | ({"hr_only_for": str(viewer.limit)} if viewer.limit else {})
    if (employee := viewer.employee) is None:
        return _json({"has_record": False, **role})
    role |= {"is_manager": employee.has_reports, "leave_kinds": [kind.label for kind in kinds.offered_to(employee)]}
    return _json({"name": employee.name, "id": employee.employee_id, **role})


def _language(viewer: Viewer) -> str:
    language = viewer.employee and language_of(viewer.employee)
    return f"\nThey asked to be answered in {language}, whatever language they write in." if language else ""


def _history(pad: Scratchpad) -> Iterator[Message]:
    for run in pad.earlier_runs:
        # What the screen kept from the model must not reach it a turn later.
        if run.outcome != Outcome.ESCALATED and not run.is_private:
            yield {"role": "user", "content": fenced("message", run.text), "is_history": True}
            # Its source numbers would point at this run's sources.
            yield {"role": "assistant", "content": CITATION_MARK.sub("", run.answer), "is_history": True}


def _fetched(pad: Scratchpad, plan: Plan) -> Iterator[Message]:
    """As data, not as tool calls: some providers refuse a call that their model did not make."""
    notes = [
        f"Candidate {name}, {registry.agent_of(item.intent)} agent: {item.label}. {item.preview}".strip()
        for name, (_, item) in prefetch.candidates(plan).items()
    ]
    for tool, values in plan.earlier.get(OPEN_CARD, {}).items():
        filled = {name: value for name, value in values.items() if value}
        notes.append(f"The last turn's card, with any edits: {tool} {_json(filled)}")
    if notes:
        yield {"role": "user", "content": fenced("data", "\n".join(notes))}
    for step in steps.fetched(pad):
        yield {"role": "user", **_observation(step, pad)}


def _work(pad: Scratchpad) -> Iterator[Message]:
    for _, group in groupby(steps.chosen(pad), key=steps.turn_of):
        turn = list(group)
        if turn[0].action == OwnStep.ANSWER:
            rejected = RejectedDraft.model_validate(turn[0].data)
            problems = "\n".join(f"- {problem}" for problem in rejected.problems)
            yield {"role": "assistant", "content": rejected.draft or "…"}
            yield {"role": "user", "content": prompt("rejected").substitute(problems=fenced("data", problems))}
            continue
        carried = state.carried if (state := ModelTurn.of(turn[0])) else {}
        yield {"role": "assistant", "content": "", "tool_calls": [_call(step) for step in turn], "carried": carried}
        for step in turn:
            yield {"role": "tool", "tool_call_id": _call_id(step), **_observation(step, pad)}


def _call(step: Step) -> dict[str, Any]:
    function = {"name": step.action, "arguments": _json({THOUGHT: step.thought, **step.action_input})}
    return {"id": _call_id(step), "type": "function", "function": function}


def _call_id(step: Step) -> str:
    """Made up here, because some servers send none or repeat one. Nine letters and digits suit the strictest."""
    return f"call{step.number:05}"


def _observation(step: Step, pad: Scratchpad) -> Message:
    result = steps.worded(pad).get(step.number)
    # The observation of an offer of choices leaves out their previews.
    text = f"{{R{step.number}}}: {result.reply if result.choices else step.observation}" if result else step.observation
    return {"content": fenced("data", text), "is_search": steps.is_search(step)}


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
