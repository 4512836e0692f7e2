"""A card's fields as the few inputs that every platform has, and their values back again."""

from typing import Any

from django.utils.translation import gettext as _

from agents.channels.messaging.reply import Input
from agents.core.cards import Card, CardField, FieldOption, Values, is_empty


def inputs(card: Card) -> list[Input]:
    return [_input(field, card) for field in card.fields if field.editable]


def changed_values(card: Card, sent: dict[str, list[str]]) -> Values:
    """As `services.edit_card` takes them, which checks them."""
    values: Values = {}
    for field in card.fields:
        shown = _input(field, card).values
        if (given := [text for text in sent.get(field.name, shown) if text]) == shown:
            continue
        options = {str(key): option.value for key, option in enumerate(_options(field))}
        items = [options.get(text, text) for text in given]
        values[field.name] = items if field.type in ("choices", "people") else next(iter(items), None)
    return values


def _options(field: CardField) -> list[FieldOption]:
    if field.type == "boolean":
        return [FieldOption(value=True, label=_("Yes")), FieldOption(value=False, label=_("No"))]
    return field.options if field.type in ("choice", "choices") else []


def _input(field: CardField, card: Card) -> Input:
    value = card.values.get(field.name)
    held: list[Any] = [] if is_empty(value) else value if isinstance(value, list) else [value]
    note = field.error or (_("Needed") if field in card.missing else field.help)
    if options := _options(field):
        keys = [str(key) for key, option in enumerate(options) if option.value in held]
        labels = {str(key): option.label or "—" for key, option in enumerate(options)}
        return Input(field.name, field.label, "choices" if field.type == "choices" else "choice", keys, labels, note)
    if field.type == "date":
        return Input(field.name, field.label, "date", held, help=note)
    if field.type == "time":
        return Input(field.name, field.label, "time", [time[:5] for time in held], help=note)
    names = {option.value: option.label for option in field.options}
    text = ", ".join(names.get(item, str(item)) for item in held)
    return Input(field.name, field.label, "text", [text] if text else [], help=note)
