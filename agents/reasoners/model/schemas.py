"""The tools as a model sees them. They are sent with every call, so they are kept short."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel

from agents.core.steps import OwnStep
from agents.models import Outcome
from agents.reasoners.model.choices import OfferChoices
from agents.reasoners.model.routing import OpenTools
from agents.tools.base import Agent

THOUGHT = "thought"
FINAL_ANSWER = "final_answer"
# Limits are still enforced when a tool is called, and Azure rejects some of them in a schema.
LIMITS = {"pattern", "maxLength", "minLength", "maxItems", "minItems"}
BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
OMITTED = {"title", "default", "$defs", *LIMITS, *BOUNDS}


class FinalAnswer(BaseModel):
    """Reply to the employee. Call it alone, and last."""

    text: str
    outcome: Outcome = Outcome.ANSWERED


def tool_schemas(agents: Sequence[Agent]) -> list[dict[str, Any]]:
    tools = [tool for agent in agents for tool in agent.tools if tool.is_for_model]
    schemas = [function(tool.name, tool.description, tool.arguments, tool.hidden) for tool in tools]
    own = {OwnStep.OPEN_TOOLS.value: OpenTools, OwnStep.OFFER.value: OfferChoices, FINAL_ANSWER: FinalAnswer}
    return [*schemas, *(function(name, kind.__doc__ or "", kind) for name, kind in own.items())]


@cache
def function(name: str, description: str, arguments: type[BaseModel], hidden: tuple[str, ...] = ()) -> dict[str, Any]:
    schema = arguments.model_json_schema()
    parameters = compact(schema, schema.get("$defs", {}))
    parameters.pop("description", None)
    # First, so that the model gives its reason before it chooses the arguments. An answer needs none.
    thought = {} if arguments is FinalAnswer else {THOUGHT: {"type": "string"}}
    parameters["properties"] = thought | {
        key: item for key, item in parameters["properties"].items() if key not in hidden
    }
    parameters["required"] = [*thought, *parameters.get("required", [])]
    described = {"name": name, "description": " ".join(description.split()), "parameters": parameters}
    return {"type": "function", "function": described}


def compact(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """The schema with references inlined, and "X or null" as X, since an optional argument can be left out."""
    schema = dict(schema)
    if reference := schema.pop("$ref", None):
        return compact(definitions[reference.rpartition("/")[2]] | schema, definitions)
    if options := [option for option in schema.pop("anyOf", []) if option != {"type": "null"}]:
        if len(options) == 1:
            return compact(options[0] | schema, definitions)
        schema["anyOf"] = [compact(option, definitions) for option in options]
    if schema.get("additionalProperties") is False:
        del schema["additionalProperties"]
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = compact(schema[key], definitions)
    if "properties" in schema:
        schema["properties"] = {name: compact(item, definitions) for name, item in schema["properties"].items()}
    return {key: value for key, value in schema.items() if key not in OMITTED}
