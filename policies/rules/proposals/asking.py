"""The request to the model, and the reading of its reply."""

import json
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Annotated, Any

from django.utils.text import Truncator
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from hrassist.errors import Refusal
from hrassist.ml.llm.replies import ModelFailure, Spend
from policies.models import Rule
from policies.rules.proposals.clauses import Clause
from policies.rules.proposals.vetting import Proposal, to_rule
from policies.rules.variables import standard_variables

TOOL_NAME = "propose_rules"
PROMPT = Template(Path(__file__).with_name("prompt.md").read_text("utf-8"))


# Read one by one, so that a bad proposal does not cost the good ones.
_Items = TypeAdapter(Annotated[list[Any], Field(max_length=20)])
_Arguments = TypeAdapter(dict[str, Any])
MAX_CALLS_IN_A_REPLY = 6


def ask(clauses: Sequence[Clause]) -> tuple[dict[str, Rule], list[str], Spend]:
    """Unsaved drafts by the key of their clause, why other proposals were dropped, and the cost."""
    standard = standard_variables()
    names = "\n".join(f"- {name}: {as_data(variable['label'])}" for name, variable in standard.items())
    listed = [
        {"number": number, "section": clause.chunk.section[-200:], "clause": clause.text}
        for number, clause in enumerate(clauses, 1)
    ]
    tool = list_tool(TOOL_NAME, "Propose formulas for the clauses.", "rules", Proposal)
    items, spend = ask_for_list(PROMPT.substitute(names=names), listed, tool)
    numbered = dict(enumerate(clauses, 1))
    drafts: dict[str, Rule] = {}
    dropped = []
    for item in items:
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
    return drafts, dropped, spend


def ask_for_list(instructions: str, untrusted: Any, tool: dict[str, Any]) -> tuple[list[Any], Spend]:
    """The unchecked items with which the model calls a `list_tool`."""
    from hrassist.ml.llm import client  # The SDK takes a second to import, which every command would pay.

    data = f"<untrusted>\n{as_data(untrusted)}\n</untrusted>"
    reply = client.complete([{"role": "system", "content": instructions}, {"role": "user", "content": data}], [tool])
    name, [argument] = tool["function"]["name"], tool["function"]["parameters"]["required"]
    try:
        calls = [_Arguments.validate_json(call.arguments) for call in reply.calls if call.name == name]
        lists = [_Items.validate_python(call.get(argument)) for call in calls[:MAX_CALLS_IN_A_REPLY]]
    except ValidationError:
        lists = []
    if not lists:
        raise ModelFailure(f"The model did not reply with a list of {argument}.", reply.spend)
    return [item for items in lists for item in items], reply.spend


def as_data(value: Any) -> str:
    """JSON in which no text can close the fence."""
    return json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")


def list_tool(name: str, description: str, argument: str, item: type[BaseModel]) -> dict[str, Any]:
    schema = item.model_json_schema()
    items = _inlined(schema, schema.pop("$defs", {}))
    parameters = {"type": "object", "properties": {argument: {"type": "array", "items": items}}, "required": [argument]}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Without references, which some servers cannot follow, and with "X or null" as X, which can be left out."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if schema.get("anyOf", [])[1:] == [{"type": "null"}]:
        schema = schema["anyOf"][0] | {key: schema[key] for key in schema.keys() - {"anyOf", "default"}}
    return {key: _inlined(value, definitions) for key, value in schema.items()}
