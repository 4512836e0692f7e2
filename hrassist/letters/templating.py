"""A template is plain text with {fields}. They are looked up in a table, so nothing in it is ever evaluated."""

import re
import unicodedata
from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from hrassist.employees import fields as record_fields
from hrassist.employees.fields import Field, Kind
from hrassist.errors import Refusal
from hrassist.letters.models import LetterKind, Template

FIELD = re.compile(r"\{([^{}]*)\}")
FROM_RECORD = {
    "name": _("name"),
    "employee_id": _("employee id"),
    "position": _("position"),
    "unit": _("unit"),
    "location": _("location"),
    "status": _("employment status"),
    "grade": _("grade"),
    "manager": _("manager"),
    "hire_date": _("hire date"),
    "pay": _("pay, with its currency and period"),
}
# The employee is asked for those that the template uses.
TRIP = {"destination": _("Destination"), "first_day": _("First day of the trip"), "last_day": _("Last day of the trip")}

_EMPLOYED = (
    "We confirm that {name} (employee id {employee_id}) has been employed by {company} since {hire_date}, "
    "and currently holds the position of {position}."
)
_CLOSING = "This letter is issued at the employee's request, and reflects our records on its date."
DEFAULTS: dict[str, tuple[str, list[str]]] = {
    LetterKind.EMPLOYMENT: ("Confirmation of employment", [_EMPLOYED, _CLOSING]),
    LetterKind.PAY: ("Confirmation of employment and pay", [_EMPLOYED, "Their pay is {pay}.", _CLOSING]),
    LetterKind.TRAVEL: (
        "Confirmation of employment for travel",
        [
            _EMPLOYED,
            "They have told us that they plan to visit {destination} from {first_day} to {last_day}.",
            _CLOSING,
        ],
    ),
}
# Persian and Indic names need these two invisible characters.
_JOINERS = "\u200c\u200d"
_UNSEEN = ("Cc", "Cf", "Cs")


def template_for(kind: str) -> Template:
    title, paragraphs = DEFAULTS[kind]
    return Template.objects.filter(pk=kind).first() or Template(kind=kind, title=title, body="\n\n".join(paragraphs))


def own_columns() -> dict[str, Field]:
    fields = record_fields.fields().items()
    return {key: field for key, field in fields if field.is_company_column and field.kind != Kind.LEAVE}


def labels() -> dict[str, StrOrPromise]:
    """Every field that a template may use."""
    built_in = {**FROM_RECORD, "company": _("company name"), **TRIP}
    return built_in | {key: field.label for key, field in own_columns().items() if key not in built_in}


def used_in(template: Template) -> list[str]:
    return list(dict.fromkeys([*FIELD.findall(template.title), *FIELD.findall(template.body)]))


def check(text: str) -> None:
    known = labels()
    if unknown := [name for name in FIELD.findall(text) if name not in known]:
        raise Refusal(_("There is no field called {%s}.") % unknown[0][:60])
    if {"{", "}"} & set(FIELD.sub("", text)):
        raise Refusal(_("A brace stands alone. Write a field as {name}."))


def fill(text: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces in a value stay text."""
    return FIELD.sub(lambda found: isolated(values[found[1]]), lines(text))


def one_line(text: str) -> str:
    """Without control characters, or the invisible ones that could reverse the words around them."""
    kept = (char for char in text if char.isspace() or char in _JOINERS or unicodedata.category(char) not in _UNSEEN)
    return " ".join("".join(kept).split())


def lines(text: str) -> str:
    return "\n".join(map(one_line, text.strip().splitlines()))


def isolated(value: str) -> str:
    """A right-to-left value is fenced off, or it would pull the figures and brackets beside it out of order."""
    value = one_line(value)
    is_right_to_left = any(unicodedata.bidirectional(char) in ("R", "AL") for char in value)
    return f"\u2068{value}\u2069" if is_right_to_left else value
