"""What HR should look at in a document before employees do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from hrassist.employees.access import Viewer
from hrassist.system import generations
from hrassist.text import numbers, sentences, words, written_dates
from policies import scope
from policies.models import Chunk, Doubt, Version

# One section is too large if it has this share of a document of at least this size.
SWALLOWED_SHARE, SWALLOWED_CHARACTERS = 0.6, 8000
# Two sentences say the same thing if this share of their words, and at least so many, are in both.
SAME_WORDING, MIN_SHARED_WORDS = 0.7, 3
MAX_QUOTE_CHARACTERS = 200

_UNIT = re.compile(r"\)?\s?(%|[^\W\d_]+)")
_CURRENCY = re.compile(r"(?:[$€£¥₹₱]|\b[A-Z]{3}) ?$")
# A day on which something began or was written is meant to be in the past.
_BEGINNING = re.compile(
    r"\b(?:from|since|after|effective|as of|dated?|adopted|approved|issued|published|revised|reviewed|updated|amended"
    r"|version|founded|established|joined|hired|born)\b(?:(?!\b(?:to|until|till|through|by)\b)[^\d.;]){0,20}$",
    re.IGNORECASE,
)


class Finding(NamedTuple):
    text: str
    page: int | None = None
    url: str = ""


class _Statement(NamedTuple):
    """A sentence with figures in it."""

    version_id: int
    text: str
    terms: frozenset[str]
    # By the unit or currency beside them.
    figures: dict[str, set[Fraction]]


def check_up(version: Version, viewer: Viewer) -> list[tuple[str, list[Finding]]]:
    """Each kind of thing that was found, under its heading."""
    chunks = list(version.chunks.order_by("position"))

    def stored(kind: Doubt) -> list[Finding]:
        return [Finding(each["text"], each["page"]) for each in version.doubts if each["kind"] == kind]

    groups = [
        (_("Pages without text"), stored(Doubt.NO_TEXT)),
        (_("Text recognition was unsure"), stored(Doubt.RECOGNITION)),
        (_("Tables read with doubt"), stored(Doubt.TABLE)),
        (_("One section holds most of the text"), list(_swallowing(version, chunks))),
        (_("Figures that disagree with another document"), list(_disagreements(version, chunks, viewer))),
        (_("Dates that have passed"), list(_passed_dates(version, chunks))),
    ]
    return [(heading, list(dict.fromkeys(findings))) for heading, findings in groups if findings]


def _at(version: Version, chunk: Chunk, start: int, end: int, text: str) -> Finding:
    return Finding(text, chunk.page_at(start), scope.citation_url(version.document_id, chunk.pk, start, end))


def _quoted(text: str) -> str:
    return f"“{Truncator(text).chars(MAX_QUOTE_CHARACTERS)}”"


def _swallowing(version: Version, chunks: Sequence[Chunk]) -> Iterator[Finding]:
    sizes: Counter[str] = Counter()
    for chunk in chunks:
        sizes[chunk.section] += len(chunk.text)
    for section, size in sizes.most_common(1):
        if size >= max(SWALLOWED_CHARACTERS, SWALLOWED_SHARE * sizes.total()):
            text = _("%(share)d%% of the text is under %(section)s. Headings in it may have been missed.") % {
                "share": 100 * size // sizes.total(),
                "section": _quoted(section) if section else _("no heading"),
            }
            yield _at(version, next(chunk for chunk in chunks if chunk.section == section), 0, 0, text)


def _passed_dates(version: Version, chunks: Sequence[Chunk]) -> Iterator[Finding]:
    today = timezone.localdate()
    for chunk in chunks:
        for sentence in sentences.split(chunk.text):
            for found in written_dates.find(sentence.text):
                days = [date(found.year, month, day) for month, day in found.readings()] if found.year else []
                # A clause number such as 3.2.10 also reads as a date.
                has_whole_year = str(found.year) in sentence.text[found.start : found.end]
                if (
                    days
                    and has_whole_year
                    and max(days) < today
                    and not _BEGINNING.search(sentence.text[: found.start])
                ):
                    yield _at(version, chunk, sentence.start, sentence.end, _quoted(sentence.text))


def _statement(version_id: int, text: str) -> _Statement:
    figures: dict[str, set[Fraction]] = defaultdict(set)
    rest, position = [], 0
    for figure in numbers.find(text):
        rest.append(text[position : figure.start])
        position = figure.end
        if currency := _CURRENCY.search(text[max(figure.start - 5, 0) : figure.start]):
            figures[currency[0].strip()].add(figure.value)
        elif unit := _UNIT.match(text, figure.end):
            if unit[1].lower() not in words.FUNCTION_WORDS:
                figures[words.stem(unit[1].lower())].add(figure.value)
        elif sentences.is_table_row(text):
            figures[""].add(figure.value)
    terms = words.content(" ".join([*rest, text[position:]])) if figures else ()
    return _Statement(version_id, text, frozenset(terms), dict(figures))


def _index_statements() -> dict[str, list[_Statement]]:
    by_term = defaultdict(list)
    for version_id, text in Chunk.objects.filter(version__in=Version.objects.in_force()).values_list("version", "text"):
        for sentence in sentences.split(text):
            statement = _statement(version_id, sentence.text)
            for term in statement.terms:
                by_term[term].append(statement)
    return dict(by_term)


_statements = generations.Cached(_index_statements, generations.POLICIES)


def _is_about_the_same(one: _Statement, other: _Statement) -> bool:
    if sentences.is_table_row(one.text) or sentences.is_table_row(other.text):
        # The rows of one table differ in a single cell.
        return one.terms == other.terms and one.text.split(" | ")[0] == other.text.split(" | ")[0]
    shared = len(one.terms & other.terms)
    return shared >= max(MIN_SHARED_WORDS, SAME_WORDING * max(len(one.terms), len(other.terms)))


def _differs(one: _Statement, other: _Statement) -> bool:
    pairs = [(values, other.figures[unit]) for unit, values in one.figures.items() if unit in other.figures]
    return any(own - others and others - own for own, others in pairs)


def _disagreements(version: Version, chunks: Sequence[Chunk], viewer: Viewer) -> Iterator[Finding]:
    """Documents for different people, such as each office's edition, may well differ."""
    in_force = Version.objects.readable_by(viewer).in_force().exclude(document=version.document_id)
    titles = {
        other.pk: other.shown_title
        for other in in_force.select_related("document")
        if not other.document.audience.excludes(version.document.audience)
    }
    by_term = _statements() if titles else {}
    for chunk in chunks if titles else ():
        for sentence in sentences.split(chunk.text):
            own = _statement(version.pk, sentence.text)
            # A sentence that shares most of these words has one of the rarest.
            rarest = sorted(own.terms, key=lambda term: (len(by_term.get(term, ())), term))[: len(own.terms) // 3 + 1]
            others = (other for term in rarest for other in by_term.get(term, ()) if other.version_id in titles)
            alike = [other for other in others if _is_about_the_same(own, other)]
            agreeing = {other.version_id for other in alike if not _differs(own, other)}
            if rival := next((other for other in alike if other.version_id not in agreeing), None):
                text = _("%(own)s But %(title)s says: %(other)s") % {
                    "own": _quoted(own.text),
                    "title": _quoted(titles[rival.version_id]),
                    "other": _quoted(rival.text),
                }
                yield _at(version, chunk, sentence.start, sentence.end, text)
