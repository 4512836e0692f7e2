"""Find one employee's marks in stored text. A mark is a name, an id or an email that identifies them."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from hrassist.employees.models import Employee

ERASED = "[erased]"
# Keys of stored JSON whose values are employee ids.
_ID_KEY = re.compile(r"people|person|employee|attendees|(\w+_)?ids|employee_id")


class Marks:
    """What tells this employee from everyone else. A mark that fits someone else too is left out."""

    def __init__(self, employee: Employee) -> None:
        self.employee_id = employee.employee_id
        user = employee.user
        others = list(Employee.objects.exclude(pk=employee.pk).values_list("name", "email"))
        taken = {_plain(text) for pair in others for text in pair}
        names = {_plain(name) for name in (employee.name, user.name if user else "") if name}
        usable = {name for name in names if " " in name} - taken
        self.is_name_searched = usable == names
        self.emails = {_plain(email) for email in (employee.email, user.email if user else "") if email} - taken
        terms = usable | self.emails | {order for name in usable for order in _other_orders(name)} - taken
        # An id of digits alone would be found in amounts and dates, and one of letters alone in words.
        logins = (self.employee_id, user.username if user else "")
        terms |= {_plain(key) for key in logins if re.search(r"\d", key) and re.search(r"[^\W\d]", key)} - taken
        longer = {text for text in taken if any(term in text for term in terms)}
        self._pattern = re.compile(rf"(?<!\w)(?:{_any_of(longer)}|(?P<mark>{_any_of(terms)}))(?!\w)", re.IGNORECASE)
        self._needles = {needle for term in terms for needle in _needles(term)}
        if _plain(self.employee_id) not in terms:
            self._needles |= {f'"{self.employee_id}"', f'\\"{self.employee_id}\\"', json.dumps(self.employee_id)}

    def are_in(self, value: Any) -> bool:
        return bool(self.without(value) != value)

    def without(self, value: Any, key: str = "") -> Any:
        """Text, or anything that JSON can hold, with each mark replaced."""
        if isinstance(value, dict):
            return {self.without(name): self.without(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.without(item, key) for item in value]
        if not isinstance(value, str):
            return value
        if value == self.employee_id and _ID_KEY.fullmatch(key):
            return ERASED
        if value.startswith(("{", "[")) and (inner := _parsed(value)) is not None:
            cleaned = self.without(inner)
            return value if cleaned == inner else json.dumps(cleaned)
        return self._pattern.sub(lambda found: ERASED if found["mark"] else found[0], value)

    def search(self, rows: QuerySet[Any], fields: Sequence[str]) -> Iterator[Any]:
        """The primary keys of the rows with a mark in one of the fields. The database narrows; Python decides."""
        texts = {f"text_{number}": Cast(field, TextField()) for number, field in enumerate(fields)}
        likely = Q(pk__in=[])
        for text in texts:
            for needle in self._needles:
                likely |= Q(**{f"{text}__icontains": needle})
        for pk, *values in rows.alias(**texts).filter(likely).order_by().values_list("pk", *fields).iterator(200):
            if self.are_in(dict(zip(fields, values, strict=True))):
                yield pk


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("i̇", "i").split())


def _other_orders(name: str) -> list[str]:
    if ", " in name:
        return [" ".join(reversed(name.split(", ", 1)))]
    *given, family = name.split()
    return [f"{family}, {' '.join(given)}"]


def _any_of(terms: set[str]) -> str:
    """Answers are Markdown, so punctuation may have a backslash before it."""

    def piece(char: str) -> str:
        if char == " ":
            return r"\s+"
        return char if char.isalnum() else r"\\?" + ("['’]" if char in "'’" else re.escape(char))

    return "|".join("".join(map(piece, term)) for term in sorted(terms, key=len, reverse=True)) or "(?!)"


def _needles(term: str) -> set[str]:
    """SQLite folds only the case of ASCII, and its JSON holds other letters as escapes."""
    own = term.partition("@")[0]
    if len(run := max(re.findall(r"[a-z0-9]*", own), key=len)) >= 3:
        return {run}
    word = max(re.findall(r"[^\W_]*", own), key=len)
    cases = {word, word.upper(), word.title()}
    return cases | {json.dumps(case)[1:-1] for case in cases}


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return None
