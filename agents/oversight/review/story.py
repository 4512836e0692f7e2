"""A turn as the transcript tells it. Every text in it has passed the mask."""

import json
from collections import defaultdict
from copy import copy
from decimal import Decimal
from typing import Any

from django.utils.text import capfirst

from agents.core.steps import OwnStep
from agents.display.rendering import plain_observation, render_answer
from agents.models import Exchange, Proposal, Run, Step
from agents.oversight.review import flags
from agents.oversight.review.masking import Mask
from agents.tools import registry
from hrassist.system.admin.base import figure


def turn(run: Run, mask: Mask) -> dict[str, Any]:
    steps = list(run.steps.all())
    citations = [{key: mask.names(str(value)) for key, value in citation.items()} for citation in run.citations]
    return {
        "run": run,
        "question": mask.text(run.text),
        "answer": _answer(run, steps, citations, mask) if run.answer else "",
        "citations": citations,
        "proposals": [_proposal(proposal, mask) for proposal in run.proposals.all()],
        "seconds": (run.finished_at - run.created_at).total_seconds() if run.finished_at else None,
        "tokens": sum(step.input_tokens + step.output_tokens for step in steps),
        "model_calls": sum(step.model_calls for step in steps),
        "model_seconds": sum(step.model_ms for step in steps) / 1000,
        "is_estimated": any(step.is_estimated for step in steps),
        "cost": _cost(steps),
        "steps": [_step(step, mask) for step in steps],
    }


def exchange(stored: Exchange, mask: Mask) -> dict[str, Any]:
    """With the role and text of each message sent, to be read without JSON's escapes."""
    messages = []
    for message in json.loads(stored.sent).get("messages", []):
        calls = ["{name} {arguments}".format(**call["function"]) for call in message.get("tool_calls", [])]
        messages.append((message["role"], mask.text("\n".join([message.get("content") or "", *calls]).strip())))
    texts = {name: mask.text(getattr(stored, name)) for name in ("sent", "received", "error")}
    return {"ms": stored.ms, "messages": messages, **texts}


def _step(step: Step, mask: Mask) -> dict[str, Any]:
    result = {key: value for key, value in step.data.get("result", {}).items() if value and key != "citations"}
    if card := result.get("card"):
        # Its fields may list what the asker could have chosen, which no mask knows of.
        result["card"] = {key: card[key] for key in ("kind", "values", "details")}
    if choices := result.get("choices"):
        result["choices"] = [{key: choice[key] for key in ("label", "preview")} for choice in choices]
    raw = {"input": step.action_input, "result": result, **{key: step.data.get(key) for key in ("draft", "problems")}}
    raw = {key: mask.data(value) for key, value in raw.items() if value}
    return {
        "step": step,
        "cost": _cost([step]),
        "thought": mask.text(step.thought),
        "action": _label(step.action) or capfirst(mask.text(step.action.replace("_", " "))),
        "observation": mask.text(plain_observation(step)),
        "is_rejection": step.observation.startswith(flags.REJECTED),
        "raw": json.dumps(raw, indent=2, ensure_ascii=False) if raw else "",
    }


def _label(action: str) -> str:
    if action in OwnStep.values:
        return str(OwnStep(action).label)
    return str(tool.label) if (tool := registry.tools().get(action)) else ""


def _answer(run: Run, steps: list[Step], citations: list[dict[str, str]], mask: Mask) -> str:
    shown = copy(run)
    shown.answer, shown.citations = mask.text(run.answer), citations
    charts = [step.data.get("result", {}).get("chart") for step in steps]
    if mask.data(charts) != charts:
        shown.steps_done = 0  # Without steps no chart is drawn, and a bar's length would give its figure away.
    return render_answer(shown)


def _proposal(proposal: Proposal, mask: Mask) -> dict[str, Any]:
    return {
        "kind": proposal.kind_label,
        "status": proposal.get_status_display(),
        "is_confirmed": proposal.status == Proposal.Status.CONFIRMED,
        "options": [
            {"label": mask.text(option["label"]), "is_chosen": number == proposal.chosen}
            for number, option in enumerate(proposal.options, 1)
        ],
    }


def _cost(steps: list[Step]) -> str:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for step in steps:
        totals[step.currency] += step.cost
    return " + ".join(f"{figure(total, 2)} {currency}" for currency, total in totals.items() if total)
