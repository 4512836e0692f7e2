"""The sum card: each input of a formula with where it came from. What the employee supplies can be edited."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Annotated, Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from pydantic import Field, TypeAdapter, ValidationError

from agents.core.cards import Card, CardField, FieldError, Values
from hrassist.employees.access import Viewer
from hrassist.text.arithmetic import Expression
from policies.models import Rule
from policies.rules import engine
from policies.rules.variables import Variable, variables_of

Figure = Annotated[Decimal, Field(ge=0, lt=10**12, decimal_places=6)]


def of(
    rule: Rule,
    figures: Mapping[str, Any],
    calculation: engine.Calculation | None = None,
    missing: Variable | None = None,
) -> Card:
    """A figure that is None is one that the reasoner could not place, so the card asks for it."""
    variables, fields, values = variables_of(rule), [], {}
    for name, label, when_empty in _suppliable(rule, figures):
        value = figures.get(name)
        is_needed = value is None and (name in figures or (missing is not None and variables.get(name) == missing))
        note = _("From you") if value is not None else "" if is_needed else when_empty
        fields.append(CardField(name=name, label=capfirst(label), type="number", required=is_needed, help=note))
        values[name] = None if value is None else f"{Decimal(value):f}"
    for name, shown in calculation.inputs.items() if calculation else ():
        variable = variables[name]
        if variable.source != "figure" and not any(key.partition("_")[0] == name for key in figures):
            # The dot keeps it apart from the figure that can replace it.
            key = f"used.{name}"
            fields.append(CardField(name=key, label=capfirst(variable.label), editable=False, help=_origin(variable)))
            values[key] = shown.removesuffix(f" {variable.label}")
    return Card(fields=fields, values=values)


def amend(viewer: Viewer, old: Card, changed: Values) -> Values:
    figures = dict(old.arguments.get("figures") or {})
    for name, value in changed.items():
        try:
            TypeAdapter(Figure | None).validate_python(value)
        except ValidationError:
            cause = _("It cannot be below 0.") if value.startswith("-") else _("Use at most 12 digits and 6 decimals.")
            raise FieldError(name, cause) from None
        figures[name] = value
    figures = {name: value for name, value in figures.items() if value is not None or name not in changed}
    # With a count of its own, the sum is no longer the rate for one.
    each = old.arguments.get("each", "") if all(value is None for value in changed.values()) else ""
    return old.arguments | {"figures": figures, "each": each}


def _suppliable(rule: Rule, figures: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    """The name and label of each figure, and what applies while it is empty. Each is shown in the form it was given."""
    taken, used = engine.figures_taken(rule), Expression(rule.expression).names
    for name, variable in variables_of(rule).items():
        if name not in taken or (name not in used and name not in figures):
            continue
        unit = variable.unit or "days"
        if variable.source == "leave":
            forms = {name: _("%s of leave") % (variable.unit or _("amount"))}
            forms |= {f"{name}_days": _("days of leave"), f"{name}_hours": _("hours of leave")}
            forms |= {f"{name}_share": _("percent of the balance"), f"{name}_kept": _("leave to keep")}
            when_empty = _("If empty, the whole balance")
        elif variable.source == "service":
            forms, when_empty = {name: variable.label}, _("If empty, from the record")
        else:
            is_plain = unit == "money" or unit.removesuffix("s") in variable.label
            forms = {name: variable.label if is_plain else f"{variable.label} ({unit})"}
            forms |= {f"{name}_total": _("all hours worked")}
            when_empty = _("If empty, %s") % variable.value if variable.value else ""
        yield from ((key, forms[key], when_empty) for key in [key for key in forms if key in figures] or [name])
    if "periods" in figures:
        yield "periods", f"{rule.period}s", ""


def _origin(variable: Variable) -> str:
    both = _("From the record and the policy")
    return {"constant": _("From the policy"), "table": both, "term": both}.get(variable.source, _("From the record"))
