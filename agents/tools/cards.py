"""Calls a tool that has a card, and describes its arguments as the card's fields."""

from datetime import date, time
from decimal import Decimal
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from django.utils.text import capfirst

from agents.core.cards import Card, CardField, FieldError, FieldOption, FieldType, OnCard, Options, Values, is_empty
from agents.models import Outcome
from agents.tools.base import OPEN_CARD, Result, Tool, ToolContext
from agents.tools.markup import escape, join
from hrassist.employees.access import Level, Viewer
from hrassist.employees.models import Employee

TYPES: dict[Any, FieldType] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    Decimal: "number",
    date: "date",
    time: "time",
}


def call(tool: Tool, arguments: Values, context: ToolContext) -> Result:
    """The tool's result with its card. While a required value is empty, it is a question back that offers nothing."""
    parsed = tool.arguments.model_validate(arguments)
    if tool.card is None:
        return tool.function(context, **dict(parsed))
    given = parsed.model_dump(mode="json")
    error, result = None, Result(observation="")
    if not any(is_empty(given[name]) and NoneType not in _members(tool.hints[name]) for name in tool.required):
        try:
            result = tool.function(context, **dict(parsed))
        except FieldError as fault:
            error, result = fault, Result.say(Outcome.CLARIFY, escape(str(fault)))
    return attach(tool, given, result, context.viewer, error)


def attach(tool: Tool, arguments: Values, result: Result, viewer: Viewer, error: FieldError | None = None) -> Result:
    """Complete the result's card. Without any field it has none."""
    assert tool.card
    own = result.card or Card()
    settled = (own.values.keys() & tool.defaults.keys()) - {field.name for field in own.fields}
    arguments = arguments | {name: own.values[name] for name in settled}
    fields = [*(_field(tool, name, declared, viewer) for name, declared in tool.on_card.items()), *own.fields]
    if not fields:
        return result.model_copy(update={"card": None})
    values = {field.name: (arguments | own.values).get(field.name) for field in fields}
    for field in fields:
        if error and error.name == field.name:
            field.error = str(error)
        if field.type in ("person", "people") and (chosen := values[field.name]):
            field.options = _names(chosen if isinstance(chosen, list) else [chosen], viewer)
    about = {"kind": tool.card.kind, "title": str(tool.card.title), "tool": tool.name, "arguments": arguments}
    card = own.model_copy(update={**about, "fields": fields, "values": values})
    if card.missing and result.outcome == Outcome.ANSWERED:
        question = f"Please fill in: {escape(join([field.label for field in card.missing]))}."
        result = Result.say(Outcome.CLARIFY, question, memory=result.memory, events=result.events)
    return result.model_copy(update={"card": card, "memory": {**result.memory, OPEN_CARD: {tool.name: arguments}}})


def options(pairs: Options) -> list[FieldOption]:
    return [FieldOption(value=getattr(value, "value", value), label=str(label)) for value, label in pairs]


def is_list(hint: Any) -> bool:
    return get_origin(_members(hint)[0]) is list


def _field(tool: Tool, name: str, declared: OnCard, viewer: Viewer) -> CardField:
    hint, is_many = _members(tool.hints[name])[0], is_list(tool.hints[name])
    if is_many:
        hint = _members(get_args(hint)[0])[0]
    pairs = declared.options(viewer) if callable(declared.options) else declared.options or _values_of(hint)
    inferred = TYPES.get(hint, "text")
    if pairs or declared.options:
        inferred = "choices" if is_many else "choice"
    return CardField(
        name=name,
        label=str(declared.label),
        type=declared.type or inferred,
        required=name in tool.required,
        options=options(pairs),
        help=str(declared.help),
    )


def _members(hint: Any) -> list[Any]:
    """The types that a hint allows, without their annotations."""
    if get_origin(hint) is Annotated:
        return _members(get_args(hint)[0])
    if get_origin(hint) in (Union, UnionType):
        return [member for part in get_args(hint) for member in _members(part)]
    return [hint]


def _values_of(hint: Any) -> Options:
    if isinstance(hint, type) and issubclass(hint, Enum):
        return [(item.value, getattr(item, "label", capfirst(item.name.lower().replace("_", " ")))) for item in hint]
    values = get_args(hint) if get_origin(hint) is Literal else ()
    return [(value, capfirst(str(value).replace("_", " "))) for value in values]


def _names(ids: list[str], viewer: Viewer) -> list[FieldOption]:
    known = Employee.objects.visible_to(viewer, Level.DIRECTORY).filter(employee_id__in=ids)
    names = dict(known.values_list("employee_id", "name"))
    return options((reference, names.get(reference, reference)) for reference in ids)
