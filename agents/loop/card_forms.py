"""A card's fields as a Django form, which checks an edit from any channel and draws the web page's controls."""

from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from agents.core.cards import Card, CardField, Values, is_empty
from hrassist.employees.access import Level, Viewer
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.employees.query import MAX_ROWS, ME
from hrassist.errors import Refusal

MAX_TEXT_CHARACTERS = 500
SHOWN_NAMESAKES = 5


class InvalidEdit(Refusal):
    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__(" ".join(f"{name}: {message}" for name, message in errors.items()))
        self.errors = errors


class CardForm(forms.Form):
    """No field is required here: a card that lacks a value comes back and asks for it."""

    def __init__(self, card: Card, viewer: Viewer, data: Mapping[str, Any] | None = None, **options: Any) -> None:
        super().__init__(data, initial=card.values, label_suffix="", **options)
        for field in card.fields:
            control = self.fields[field.name] = _control(field, viewer)
            control.label, control.help_text = field.label, field.help
            control.required, control.disabled = False, not field.editable
            if field.required and field.type not in ("people", "choices"):
                control.widget.attrs["aria-required"] = "true"


def changes(card: Card, viewer: Viewer, values: Mapping[str, Any]) -> Values:
    """Those of `values` that differ from the card's, as JSON. Raises `InvalidEdit`."""
    described, controls = {field.name: field for field in card.fields}, CardForm(card, viewer).fields
    changed: Values = {}
    errors = {}
    for name, value in values.items():
        if name not in described:
            shown = name[:40].encode(errors="replace").decode()
            errors[shown] = _("The card has no such field. Its fields are: %s.") % ", ".join(described)
        elif value == card.values[name] or (is_empty(value) and is_empty(card.values[name])):
            continue
        elif not described[name].editable:
            errors[name] = _("This value cannot be changed here.")
        else:
            try:
                cleaned = _as_json(controls[name].clean(_as_text(value, described[name])))
            except forms.ValidationError as error:
                errors[name] = error.messages[0]
            else:
                changed |= {name: cleaned} if cleaned != card.values[name] else {}
    if errors:
        raise InvalidEdit(errors)
    return changed


def _as_text(value: Any, field: CardField) -> Any:
    """JSON as a browser would send it, since Django's fields would turn any list or object into text."""
    is_many = field.type in ("choices", "people")
    items = [] if is_empty(value) else value if is_many and isinstance(value, list) else [value]
    if len(items) > MAX_ROWS:
        raise forms.ValidationError(_("Give at most %d.") % MAX_ROWS)
    if not all(isinstance(item, str | int | float) for item in items):
        raise forms.ValidationError(_("This must be a list of values.") if is_many else _("This must be one value."))
    texts = [str(item).encode(errors="replace").decode() for item in items]
    if any(len(text) > MAX_TEXT_CHARACTERS for text in texts):
        raise forms.ValidationError(_("Use at most %d characters.") % MAX_TEXT_CHARACTERS)
    if field.type == "boolean" and "".join(texts) not in ("True", "False", ""):
        raise forms.ValidationError(_("This must be true or false."))
    return texts if is_many else "".join(texts)


def _as_json(value: Any) -> Any:
    if isinstance(value, date | time):
        return value.isoformat()
    return f"{value:f}" if isinstance(value, Decimal) else None if value == "" else value


def _control(field: CardField, viewer: Viewer) -> forms.Field:
    pairs = [(str(option.value), option.label) for option in field.options]
    typed = {str(option.value): option.value for option in field.options}
    unlisted = {"invalid_choice": _("Choose one of: %s.") % ", ".join(filter(None, typed)).replace("%", "%%")}
    match field.type:
        case "date":
            invalid = {"invalid": _("There is no such date. Write it as YYYY-MM-DD.")}
            picker = forms.DateInput({"type": "date"})
            return forms.DateField(input_formats=["%Y-%m-%d"], widget=picker, error_messages=invalid)
        case "time":
            return forms.TimeField(input_formats=["%H:%M", "%H:%M:%S"], widget=forms.TimeInput({"type": "time"}))
        case "integer":
            return forms.IntegerField(min_value=-(10**9), max_value=10**9)
        case "number":
            return forms.DecimalField(max_digits=24, widget=forms.NumberInput({"step": "any"}))
        case "boolean":
            return forms.BooleanField()
        case "choice":
            pairs = pairs if "" in typed else [("", "—"), *pairs]
            return forms.TypedChoiceField(choices=pairs, coerce=typed.get, error_messages=unlisted)
        case "choices":
            boxes = forms.CheckboxSelectMultiple
            return forms.TypedMultipleChoiceField(
                choices=pairs, coerce=typed.get, widget=boxes, error_messages=unlisted
            )
        case "person" | "people":
            return PeopleField(viewer, pairs, is_many=field.type == "people")
    return forms.CharField(max_length=MAX_TEXT_CHARACTERS)


class PeopleInput(forms.CheckboxSelectMultiple):
    """A ticked box for each person who is chosen, and a text box for more."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        listed = [key for key, _label in self.choices]
        more = ", ".join(item for item in value or () if item not in listed)
        box = {**(attrs or {}), "aria-label": _("Add people by name"), "placeholder": _("Add by name")}
        return super().render(name, value, {"id": box.get("id")}, renderer) + forms.TextInput().render(name, more, box)


class PersonInput(forms.TextInput):
    """Shows the chosen person by name, and reads that name back as their id."""

    def __init__(self, names: dict[str, str]) -> None:
        super().__init__()
        self.names = names

    def format_value(self, value: Any) -> Any:
        return self.names.get(value, value)

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return next((key for key, label in self.names.items() if label == data.get(name)), data.get(name))


class PeopleField(forms.Field):
    """Takes ids, names and addresses, and gives ids."""

    def __init__(self, viewer: Viewer, chosen: list[tuple[str, str]], *, is_many: bool) -> None:
        super().__init__(widget=PeopleInput(choices=chosen) if is_many else PersonInput(dict(chosen)))
        self.viewer, self.is_many = viewer, is_many

    def to_python(self, value: Any) -> Any:
        if not self.is_many:
            return self._id_of(value) if value else None
        # "Santos, Maria" is one person, and "Maria, Ben" two.
        names = [part for text in value or () for part in ([text] if self._find(text) else text.split(","))]
        return list(dict.fromkeys(self._id_of(name) for name in names if name.strip()))

    def _find(self, name: str) -> list[Employee]:
        if name.strip().lower() == ME and self.viewer.employee:
            return [self.viewer.employee]
        pks = directory().find(name.strip())[:MAX_ROWS]
        return list(Employee.objects.visible_to(self.viewer, Level.DIRECTORY).filter(pk__in=pks).order_by("name"))

    def _id_of(self, name: str) -> str:
        if not (found := self._find(name)):
            raise forms.ValidationError(_("Nobody in the directory is called “%s”.") % name.strip())
        if len(found) > 1:
            listed = "; ".join(f"{item.name} ({item.employee_id})" for item in found[:SHOWN_NAMESAKES])
            raise forms.ValidationError(_("Several people fit. Give the full name or the id: %s.") % listed)
        return found[0].employee_id
