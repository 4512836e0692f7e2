"""The request to the model, and the reading of its reply."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from django.utils.text import Truncator
from pydantic import BaseModel, Field, ValidationError

from hrassist.errors import Refusal
from hrassist.ml.llm.replies import ModelFailure, Spend
from policies.models import Rule
from policies.rules.proposals.clauses import Clause
from policies.rules.proposals.vetting import DeclaredFigure, Proposal, to_rule
from policies.rules.variables import standard_variables

TOOL_NAME = "propose_rules"
PROMPT = Template(Path(__file__).with_name("prompt.md").read_text("utf-8"))


class _Arguments(BaseModel):
    # Read one by one, so that a bad proposal does not cost the good ones.
    rules: list[Any] = Field(max_length=20)


def ask(clauses: Sequence[Clause]) -> tuple[dict[str, Rule], list[str], Spend]:
    """Unsaved drafts by the key of their clause, why other proposals were dropped, and the cost."""
    from hrassist.ml.llm import client  # The SDK takes a second to import, which every command would pay.

    standard = standard_variables()
    reply = client.complete(_messages(clauses, standard), [_tool()])
    try:
        calls = [_Arguments.model_validate_json(call.arguments) for call in reply.calls if call.name == TOOL_NAME]
    except ValidationError:
        calls = []
    if not calls:
        raise ModelFailure("The model did not reply with a list of rules.", reply.spend)
    numbered = dict(enumerate(clauses, 1))
    drafts: dict[str, Rule] = {}
    dropped = []
    for item in (item for call in calls[: len(clauses)] for item in call.rules):
        try:
            proposal = Proposal.model_validate(item)
            clause = numbered[proposal.number]
        except (ValidationError, KeyError):
            dropped.append("A proposal was malformed.")
            continue
        try:
            drafts.setdefault(clause.key, to_rule(proposal, clause, standard))
        except Refusal as refusal:
            dropped.append(f"“{Truncator(clause.text).chars(60)}”: {Truncator(str(refusal)).chars(120)}")
    return drafts, dropped, reply.spend


def _messages(clauses: Sequence[Clause], standard: Mapping[str, dict[str, Any]]) -> list[dict[str, str]]:
    names = "\n".join(f"- {name}: {_data(variable['label'])}" for name, variable in standard.items())
    listed = [
        {"number": number, "section": clause.chunk.section[-200:], "clause": clause.text}
        for number, clause in enumerate(clauses, 1)
    ]
    return [
        {"role": "system", "content": PROMPT.substitute(names=names)},
        {"role": "user", "content": f"<untrusted>\n{_data(listed)}\n</untrusted>"},
    ]


def _data(value: Any) -> str:
    """JSON in which no text can close the fence."""
    return json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")


def _tool() -> dict[str, Any]:
    # Without references, which some servers cannot follow.
    proposal = Proposal.model_json_schema()
    del proposal["$defs"]
    proposal["properties"]["figures"]["items"] = DeclaredFigure.model_json_schema()
    parameters = {
        "type": "object",
        "properties": {"rules": {"type": "array", "items": proposal}},
        "required": ["rules"],
    }
    function = {"name": TOOL_NAME, "description": "Propose formulas for the clauses.", "parameters": parameters}
    return {"type": "function", "function": function}
