"""A model's draft as claims and references, and what plain code can check of it in any language.

`{R4}` refers to the result of step 4, which code then writes in the tool's own words. `[2]` cites a passage.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import NamedTuple

from django.utils import timezone

from agents.core.answer import CITATION_MARK
from agents.core.decision import Problem
from agents.core.scratchpad import Scratchpad
from agents.reasoners.model import steps
from agents.tools.base import Citation, Result
from hrassist.text import numbers, words

REFERENCE = re.compile(r"[{\[]{1,2}R(\d{1,4})[}\]]{1,2}")
CITATION_LIST = re.compile(r"[\[【](\d{1,4}(?:, ?\d{1,4})*)[\]】](?!\()")
SPACED_MARK = re.compile(rf" ?{CITATION_MARK.pattern}")
# A claim ends with its marks, or with its paragraph.
CLAIM = re.compile(rf".+?(?:(?:{CITATION_MARK.pattern} ?)+[.,;:!?]?|\n\s*\n|\Z)", re.DOTALL)
LIST_NUMBER = re.compile(r"^ *[1-9][.)] ", re.MULTILINE)
QUOTATION = re.compile(
    r'"[^"\n]*"|“[^“”\n]*”|„[^„“”"\n]*[“”"]|«[^«»\n]*»|»[^«»\n]*«|「[^「」\n]*」|^ *>.+', re.MULTILINE
)
# Anything shorter in quotation marks is a term.
LEAST_QUOTED_WORDS = 4
ADDRESS = re.compile(
    r"(?:\b[a-z][a-z0-9+.-]{1,20}://|\bwww\.)[^\s<>()\]*\"]+|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|\b[a-z0-9-]{2,63}\.(?:com|net|org|io|info|example|co\.uk)\b",
    re.IGNORECASE,
)
LINK = re.compile(r"(?<!\\)\]\(\s*<?((?:\\.|[^\s)>\\])+)")
EMBED = re.compile(r"(?<!\\)!\[|(?<!\\)</?[a-z]+[\s>/]", re.IGNORECASE)


class Claim(NamedTuple):
    """Words of the model's own, without their marks."""

    text: str
    # By number. With no mark of its own, it may rest on any passage that the draft cites.
    passages: dict[int, Citation]


class Draft:
    def __init__(self, text: str, pad: Scratchpad) -> None:
        self.text = CITATION_LIST.sub(lambda found: "".join(f"[{n.strip()}]" for n in found[1].split(",")), text)
        self._sources, worded = dict(enumerate(pad.sources, 1)), steps.worded(pad)
        self._links = {link for result in pad.results for link in result.links}
        # In order: the model's own words, and the numbers of the steps that it refers to.
        pieces = (int(piece) if at % 2 else piece for at, piece in enumerate(REFERENCE.split(self.text)))
        self.pieces = [piece for piece in pieces if isinstance(piece, int) or _says_something(piece)]
        self.referred = [piece for piece in self.pieces if isinstance(piece, int)]
        self.prose = [piece for piece in self.pieces if isinstance(piece, str)]
        self.results: dict[int, Result] = {number: worded[number] for number in self.referred if number in worded}
        self.results |= steps.always_shown(pad)
        self.passages = self._cited("\n".join(self.prose))

    @property
    def claims(self) -> list[Claim]:
        found = [match[0] for piece in self.prose for match in CLAIM.finditer(piece) if _says_something(match[0])]
        return [Claim(SPACED_MARK.sub("", text).strip(), self._cited(text) or self.passages) for text in found]

    def written(self) -> str:
        """Each result stands as paragraphs of its own, so that no sentence of the model's can change what it says."""
        pieces = [*self.pieces, *self.results]
        texts = (self.results[piece].reply if isinstance(piece, int) else _tidied(piece) for piece in pieces)
        return "\n\n".join(dict.fromkeys(texts))

    def problems(self) -> Iterator[Problem]:
        if not self.pieces and not self.results:
            yield Problem("the answer is empty", "write the answer")
        for number in set(self.referred) - self.results.keys():
            yield Problem("it refers to a result that no tool gave", f"{{R{number}}}")
        for number in set(map(int, CITATION_MARK.findall(self.text))) - self._sources.keys():
            yield Problem("it cites a source that was not retrieved", f"[{number}]")
        for claim in self.claims:
            cited = "\n".join(map(as_source, claim.passages.values()))
            yield from forgeries(claim.text, cited, self._links)
            known = figures_in(cited) | {Fraction(timezone.localdate().year)}
            for figure in figures_not_among(known, LIST_NUMBER.sub("", LINK.sub("]", claim.text))):
                advice = "cite its passage, or leave it to a result's reference, or leave it out"
                yield Problem("a figure is not in the passage that is cited", f"{figure} ({advice})")
        passages = [f" {words.fold(as_source(item))} " for item in self.passages.values()]
        for quoted in (text for piece in self.prose for text in QUOTATION.findall(CITATION_MARK.sub("", piece))):
            is_whole = any(f" {words.fold(quoted)} " in passage for passage in passages)
            is_term = len(words.keys(quoted)) < LEAST_QUOTED_WORDS and not re.search(r"^ *>|…|\.\.", quoted)
            if not is_term and not is_whole:
                yield Problem("a quotation is not, unbroken, in a passage that is cited", quoted)

    def _cited(self, text: str) -> dict[int, Citation]:
        marks = map(int, CITATION_MARK.findall(text))
        return {number: self._sources[number] for number in marks if number in self._sources}


def as_source(item: Citation) -> str:
    return f"{' › '.join(filter(None, (item.document, item.section, item.note)))}\n{item.passage}"


def forgeries(text: str, source: str, links: Collection[str] = ()) -> Iterator[Problem]:
    """Images, HTML, links that no tool gave, and addresses that are not in the source."""
    for target in LINK.findall(text):
        if re.sub(r"\\(.)", r"\1", target) not in links:
            yield Problem("it has a link that no tool gave", target)
    if EMBED.search(text):
        yield Problem("it has an image or HTML", "use plain Markdown")
    for address in ADDRESS.findall(LINK.sub("]", text).replace("\\", "")):
        if address.rstrip(".,;:!?").lower() not in source.lower():
            yield Problem("an address has no source", address)


def figures_in(text: str) -> set[Fraction]:
    return {value for figure in numbers.find(text) for value in figure.readings} | numbers.implied(text)


def figures_not_among(known: Collection[Fraction], text: str) -> list[str]:
    """Only figures in digits, which read the same in every language. The minutes of "9:00" are none."""
    found = [(text[figure.start : figure.end], figure.readings) for figure in numbers.find(text)]
    unknown = [written for written, readings in found if not any(value in known for value in readings)]
    return [written for written in unknown if written[0].isdigit() and written != "00"]


def _says_something(text: str) -> bool:
    return any(unicodedata.category(character)[0] in "LNS" for character in CITATION_MARK.sub("", text))


def _tidied(prose: str) -> str:
    """Without the full stop that followed a reference."""
    return prose.lstrip(".,; \n").rstrip()
