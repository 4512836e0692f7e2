"""An answer lists its choices in words, for clients that know nothing of them. A page has buttons there instead."""

from itertools import groupby
from typing import Any, NamedTuple

from django.utils.safestring import SafeString

from agents.core.answer import CITATION_MARK
from agents.core.candidates import Choice
from agents.core.steps import choices_of
from agents.display.charts import render_charts
from agents.display.rendering import render_text
from agents.models import Run
from agents.tools.markup import escape


class Piece(NamedTuple):
    """Some of the answer as HTML, or else choices with their numbers."""

    html: SafeString | str = ""
    choices: tuple[tuple[int, Choice], ...] = ()


def answer_pieces(run: Run) -> list[Piece]:
    pieces = []
    for is_text, group in groupby(_lines(run), key=lambda item: item[1] is None):
        if is_text:
            pieces.append(Piece(render_text("\n".join(line for line, _choice in group), run)))
        else:
            pieces.append(Piece(choices=tuple(choice for _line, choice in group if choice)))
    return [*pieces, Piece(render_charts(run))]


def sources(run: Run) -> list[tuple[int, dict[str, Any]]]:
    """The numbered citations, less those of the choices: a button names its own source."""
    listed, said = set[int](), set[int]()
    for line, choice in _lines(run):
        (listed if choice else said).update(map(int, CITATION_MARK.findall(line)))
    return [(number, item) for number, item in enumerate(run.citations, 1) if number not in listed - said]


def _lines(run: Run) -> list[tuple[str, tuple[int, Choice] | None]]:
    """Each line of the answer, with the choice that it lists."""
    starts = {f"{at}. **{escape(choice.label)}**": (at, choice) for at, choice in enumerate(choices_of(run), 1)}
    return [
        (line, next((choice for start, choice in starts.items() if line.startswith(start)), None))
        for line in run.answer.split("\n")
    ]
