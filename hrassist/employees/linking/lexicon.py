"""Every phrase that means something here: the general vocabulary plus the company's own headers and values."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import resources

from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.models import Employee
from hrassist.system import generations
from hrassist.text import words

Phrase = tuple[str, ...]
LONGEST_PHRASE = 7


@dataclass(frozen=True)
class Meaning:
    """`kind` is "field", "value" (of the field `name`) or "person"."""

    kind: str
    name: str = ""
    values: tuple[str, ...] = ()


@cache
def vocabulary() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(resources.files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


def singular(key: str) -> str:
    if len(key) < 3 or key in words.FUNCTION_WORDS or key.endswith(("ss", "us", "is")) or key == "hrs":
        return key
    return key[:-3] + "y" if key.endswith("ies") and len(key) > 4 else key.removesuffix("s")


def phrase(text: str) -> Phrase:
    return tuple(singular(key) for key in words.keys(text))


def runs(whole: Phrase) -> Iterator[Phrase]:
    """Every stretch of consecutive words, longest first."""
    for length in range(min(len(whole), LONGEST_PHRASE), 0, -1):
        for start in range(len(whole) - length + 1):
            yield whole[start : start + length]


def groups_in(text: str, section: str) -> list[str]:
    """The groups of a vocabulary section of which the text has a name."""
    stretches = set(runs(phrase(text)))
    return [group for group, names in _phrases(section).items() if not stretches.isdisjoint(names)]


def leave_fields_in(text: str) -> list[Field]:
    """The company's leave balances that a title or a clause names, by their own labels or by a synonym."""
    stretches = set(runs(phrase(text)))
    balances = [field for field in fields().values() if field.kind == Kind.LEAVE]
    if exact := [field for field in balances if phrase(field.header) in stretches]:
        return exact
    named = groups_in(text, "leave")
    return [field for field in balances if set(groups_in(field.header, "leave")[:1]) & set(named)]


def statuses_in(text: str) -> set[str]:
    """The kinds of employment status, such as "probation", that a text or a record's status names."""
    return set(groups_in(text, "status"))


@cache
def _phrases(section: str) -> dict[str, set[Phrase]]:
    return {group: set(map(phrase, names)) for group, names in vocabulary()[section].items()}


class Lexicon:
    """Phrases and their meanings. Where two sources claim a phrase, the one that is added first keeps it."""

    def __init__(self) -> None:
        self.meanings: dict[Phrase, Meaning] = {}
        known = list(fields().values())
        own = [field for field in known if field.is_company_column or field.kind == Kind.LEAVE]

        for field in own:
            self._add([phrase(field.header)], Meaning("field", field.key))
        for key, names in _phrases("field").items():
            self._add(names, Meaning("field", key))
        statuses = {name for value in _values_of("status") for name in (phrase(value), *_status_names(value))}
        for field in own:
            if field.kind == Kind.LEAVE:  # Where staff can be "casual", only "casual leave" is the balance.
                self._add(
                    (name for name in self._leave_names(field) if name not in statuses), Meaning("field", field.key)
                )
        for field in known:
            self._add([phrase(field.header)], Meaning("field", field.key))

        self.values = values = {key: _values_of(key) for key in ("unit", "location", "status", "grade", "position")}
        for key, names_of in (
            *((key, _whole) for key in values),
            ("status", _status_names),
            ("unit", _parts),
            ("location", _parts),
            *((key, _initials) for key in ("unit", "position")),
            ("position", _parts),
            ("position", _title_names),
        ):
            claims = defaultdict(list)
            for value in values[key]:
                for name in dict.fromkeys(names_of(value)):
                    claims[name].append(value)
            for name, matches in claims.items():
                self._add([name], Meaning("value", key, tuple(matches)))
            if key == "position" and names_of is _whole:
                self._widen_positions(values[key])

    def _add(self, names: Iterable[Phrase], meaning: Meaning) -> None:
        for name in names:
            if name and not (meaning.kind == "value" and set(name) <= words.FUNCTION_WORDS):
                self.meanings.setdefault(name, meaning)

    def _leave_names(self, field: Field) -> Iterator[Phrase]:
        yield from _initials(field.header)
        yield tuple(word for word in phrase(field.header) if word not in ("leave", "time", "day", "hour", "annual"))
        for group in groups_in(field.header, "leave")[:1]:
            # Alone, these two more often qualify something else: "annual salary", "personal email".
            yield from _phrases("leave")[group] - {("annual",), ("personal",)}

    def _widen_positions(self, positions: list[str]) -> None:
        """ "Engineers" covers the Senior Engineers too, even where Engineer is a title of its own."""
        for position in positions:
            for name in _parts(position):
                meaning = self.meanings.get(name)
                if meaning and meaning.name == "position" and meaning.values and position not in meaning.values:
                    self.meanings[name] = Meaning("value", "position", (*meaning.values, position))


def _values_of(key: str) -> list[str]:
    return sorted(filter(None, Employee.objects.values_list(key, flat=True).distinct()))


def _whole(value: str) -> list[Phrase]:
    # A bare "B" or "3" is a grade only beside the word.
    return [phrase(value)] if len(value) > 1 and not value.isdigit() else []


def _parts(value: str) -> list[Phrase]:
    edges = words.FUNCTION_WORDS
    return [
        run for run in runs(phrase(value)) if run[0] not in edges and run[-1] not in edges and len("".join(run)) > 1
    ]


def _initials(value: str) -> list[Phrase]:
    letters = "".join(key[0] for key in words.keys(value) if key not in ("of", "and"))
    return [(letters,)] if len(letters) > 1 and letters not in words.FUNCTION_WORDS else []


def _title_names(value: str) -> list[Phrase]:
    return [name for group in groups_in(value, "title") for name in _phrases("title")[group]]


def _status_names(value: str) -> list[Phrase]:
    return [name for group in statuses_in(value) for name in _phrases("status")[group]]


lexicon = generations.Cached(Lexicon, generations.EMPLOYEES)
