"""Compare headers by their words, whatever their case, accents, punctuation, abbreviations and order."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import combinations

_ABBREVIATIONS = {
    "number": "no nr num nbr nummer numero",
    "id": "identifier ident",
    "employee": "emp empl ee employees",
    "personnel": "pers",
    "manager": "mgr managers",
    "supervisor": "supv supervisors",
    "department": "dept dep",
    "organization": "org organisation organizational organisational",
    "description": "desc descr",
    "date": "dt",
    "hours": "hrs hr hour h stunden heures horas",
    "days": "day tage jours dias dagen",
    "weeks": "week wks",
    "balance": "bal balances",
    "amount": "amt",
    "currency": "ccy curr cur",
    "transaction": "txn trans",
    "center": "centre",
    "regularization": "regularisation",
    "regularized": "regularised",
}
_EXPANDED = {short: word for word, shorts in _ABBREVIATIONS.items() for short in shorts.split()}
_FILLERS = {"of", "the", "in", "s", "de", "d", "du", "del"}
_FORMAT_HINT = re.compile(r"[(\[]\s*(?:[dmy]{1,4}[-/. ]?){3}\s*[)\]]|\((?:required|optional)\)|\*", re.IGNORECASE)
_CAMEL_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_MAX_QUALIFIERS = 3
_ACRONYMS = {"pto", "toil", "rtt", "ctc", "fte", "id", "hr", "fmla", "rdo"}


def fold(text: str) -> str:
    """Without case, accents and repeated spaces."""
    if not text.isascii():
        text = "".join(part for part in unicodedata.normalize("NFKD", text) if not unicodedata.combining(part))
    return " ".join(text.casefold().split())


def spelled(header: str) -> list[str]:
    """The header's words as written."""
    return re.findall(r"[^\W_]+", _CAMEL_JOINT.sub(" ", _FORMAT_HINT.sub(" ", header)))


def words(header: str) -> list[str]:
    header = re.sub(r"(?i)(?<![a-z])e[-_ ]mail", "email", header).replace("#", " number ")
    header = re.sub(r"(?<=[a-z]{3})of(?=[A-Z])", " ", header)  # as in "DateofHire"
    return [_EXPANDED.get(word, word) for word in map(fold, spelled(header)) if word not in _FILLERS]


def spoken(parts: Iterable[str]) -> str:
    """Words as they are written inside a sentence: in lower case, except acronyms."""
    return " ".join(part.upper() if part.lower() in _ACRONYMS else part.lower() for part in parts)


def humanised(header: str) -> str:
    """A header as a label: "shirt_size" and "ShirtSize" become "Shirt size"; a header with spaces keeps its form."""
    label = " ".join(header.replace("_", " ").split())
    if " " not in label and label.isalpha() and len(spelled(label)) > 1:
        label = spoken(spelled(label))
    return label[:1].upper() + label[1:]


def slug(label: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", fold(label.replace("%", " percent ").replace("#", " number "))))[:90]


class Vocabulary:
    """The usual names of each field, comma-separated, best first.

    A header matches only when every one of its words is accounted for, so "Position bonus" is never a position.
    """

    def __init__(self, names: Mapping[str, str], qualifiers: str = "") -> None:
        self._qualifiers = set(qualifiers.split())
        self._entries: dict[str, tuple[str, int]] = {}
        for field, phrases in names.items():
            for rank, phrase in enumerate(phrases.split(",")):
                for form in ("".join(words(phrase)), " ".join(sorted(words(phrase))), fold(phrase).replace(" ", "")):
                    self._entries.setdefault(form, (field, rank))

    def match(self, parts: list[str]) -> tuple[str, int] | None:
        """The field that the words name and their rank, where lower is better."""
        optional = sorted(self._qualifiers.intersection(parts))
        for count in range(min(len(optional), _MAX_QUALIFIERS) + 1):
            for dropped in combinations(optional, count):
                kept = [part for part in parts if part not in dropped]
                for form in ("".join(kept), " ".join(sorted(set(kept)))):
                    if entry := self._entries.get(form):
                        return entry[0], 2 * entry[1] + bool(dropped)
        return None
