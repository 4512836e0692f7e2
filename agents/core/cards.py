"""A card shows a tool's arguments beside its result, as fields that the employee can edit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from django_stubs_ext import StrOrPromise
from pydantic import BaseModel

from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.files.tables.writing import Value

# `choices` and `people` hold lists. A person is an employee id, a date or time is ISO 8601, a number is decimal text.
FieldType = Literal["text", "integer", "number", "date", "time", "boolean", "choice", "choices", "person", "people"]
Options = Iterable[tuple[Any, StrOrPromise]]
Values = dict[str, Any]


def is_empty(value: Any) -> bool:
    return value in (None, "", [])


class FieldOption(BaseModel):
    value: Any
    label: str


class CardField(BaseModel):
    """Enough to draw one control, in any channel."""

    name: str
    label: str
    type: FieldType = "text"
    required: bool = False
    editable: bool = True
    # What can be chosen. For `person` and `people`, the names of those who are chosen now.
    options: list[FieldOption] = []
    # Such as a unit, or where the value came from.
    help: str = ""
    error: str = ""


class Card(BaseModel):
    """As stored with a step. A tool need not return one, and sets at most `values`, `details` and `fields`."""

    # From a tool: the values that it settled itself, such as a default. They replace the arguments of those names.
    values: Values = {}
    # JSON for the kind's own template, such as a balance. The reply must say whatever matters in it.
    details: dict[str, Any] = {}
    # From a tool: fields beyond its `OnCard` arguments.
    fields: list[CardField] = []

    kind: str = ""
    title: str = ""
    # The call that an edit amends.
    tool: str = ""
    arguments: Values = {}

    @property
    def missing(self) -> list[CardField]:
        return [field for field in self.fields if field.required and is_empty(self.values.get(field.name))]


@dataclass(frozen=True, eq=False)
class OnCard:
    """Puts an argument on its tool's card: `start: Annotated[date, OnCard(_("First day"))]`.

    An argument without a default is required. A reasoner may still leave it out, and the card then asks for it.
    The tool is called meanwhile only if the argument's type allows None.
    Arguments that are not on the card cannot be edited, and keep their values through an edit.
    """

    label: StrOrPromise
    # By default it follows from the argument's type. People must be named here, since an id is only text.
    type: FieldType | None = None
    # Pairs of a value and its label. An enum or a Literal has them already.
    options: Options | Callable[[Viewer], Options] = ()
    help: StrOrPromise = ""
    # For an argument that has a default, but that a reasoner in doubt may set to None.
    required: bool = False


@dataclass(frozen=True)
class Download:
    # The header first.
    rows: list[list[Value]]
    # Audit entries, as in a tool's result.
    events: list[tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class CardKind:
    """Gives a tool a card: `Tool(request_leave, card=CardKind("leave", _("Leave request"), "leave_request"))`."""

    # A new card closes the conversation's open proposals of the same kind.
    kind: str
    title: StrOrPromise
    # The intent that takes a follow-up to an edit.
    intent: str
    # It extends chat/card.html.
    template: str = "chat/card.html"
    # For arguments that are not flat, such as a query. The tool then returns the fields itself, and this gives
    # its new arguments from the old card and the values that changed. It may raise `FieldError`.
    amend: Callable[[Viewer, Card, Values], Values] | None = None
    # Its controls stand above the answer, as a report's do. It starts folded unless `details["is_long"]`.
    is_above: bool = False
    # Reads all the rows afresh, given the arguments, checking permissions as the tool does.
    download: Callable[[Viewer, Values], Download] | None = None


class FieldError(Refusal):
    """A value cannot be used. From a tool, it brings the card back with the message at that field."""

    def __init__(self, name: str, message: StrOrPromise) -> None:
        super().__init__(str(message))
        self.name = name
