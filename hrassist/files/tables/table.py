"""Find the table among a file's rows: below any titles, and without empty rows, totals and footers."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest

from hrassist.errors import Refusal
from hrassist.files.tables.cells import has_value, quoted
from hrassist.files.tables.notices import counted

MAX_COLUMNS = 500
MAX_TITLE_ROWS = 50
MAX_HEADER_CHARACTERS = 180
SAMPLE_ROWS = 1000
# How many rows before the last must share a form for the last to be judged by it.
_ROWS_ALIKE = 5

Row = tuple[int, list[str]]  # the row's number as a spreadsheet shows it, and its cells
Recogniser = Callable[[str], str | None]  # the field that a header names, if any

_TOTAL = re.compile(
    r"(?:(?:grand|sub|report|overall)[ -]?)?(?:totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|count|average)"
    r"(?:\s*[:(].*|\s+(?:of|for|employees|records|rows|amount|\d).*)?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"(?:[A-Z]{3})?[^\w/]*[\d.,'’\s]*[^\w/]*(?:[A-Z]{3}|employees|rows|records)?")
_FOOTER = re.compile(
    r"#\s|[-=*_`]{3}|\W*(?:generated|exported|printed|created|report|end of|page|source|notes?|confidential)\b"
    r"|\W*\d+ (?:rows?|records?|employees?)\b",
    re.IGNORECASE,
)


def find_header(rows: list[Row], recognise: Recogniser) -> tuple[int, int]:
    """The index of the row that names most fields, and how many it names."""
    scores = [len(set(_fields(cells, recognise)) - {None}) for _, cells in rows]
    best = scores.index(max(scores))
    if best and _same_fields(rows[best - 1][1], rows[best][1], recognise):
        return best - 1, scores[best]
    return best, scores[best]


def _fields(cells: list[str], recognise: Recogniser) -> list[str | None]:
    return [recognise(cell) if 0 < len(cell) <= MAX_HEADER_CHARACTERS else None for cell in cells[:MAX_COLUMNS]]


def _same_fields(upper: list[str], lower: list[str], recognise: Recogniser) -> bool:
    """Whether both rows are headers, as when keys stand above labels."""
    pairs = [pair for pair in zip(_fields(upper, recognise), _fields(lower, recognise), strict=False) if pair[0]]
    return sum(above == below for above, below in pairs) >= max(2, len(pairs) / 2 + 0.5)


class Table:
    """Headers and rows of text. `source` yields the file's rows that are not empty, afresh on each call."""

    def __init__(
        self,
        name: str,
        source: Callable[[], Iterator[Row]],
        recognise: Recogniser,
        separator: str = "",
        ends_in_line_break: bool = True,
    ) -> None:
        self.name, self.separator, self._source = name, separator, source
        self._ends_in_line_break = ends_in_line_break
        self._samples: list[list[str]] | None = None
        self._notices: dict[str, dict[str, None]] = {}
        top = list(islice(source(), MAX_TITLE_ROWS + 2))
        if not top:
            raise Refusal(f"{name} is empty.")
        index, _ = find_header(top, recognise)
        self.header_row, self._header_cells = top[index]
        labelled = index + 1 < len(top) and _same_fields(top[index][1], top[index + 1][1], recognise)
        self._skip = index + 1 + labelled
        headers = self._header_cells
        if labelled:
            # Below a group's name or a technical key, the label may be the one that says what the column holds.
            headers = [
                lower
                if not upper or _fields([lower], recognise) not in ([None], _fields([upper], recognise))
                else upper
                for upper, lower in zip_longest(headers, top[index + 1][1], fillvalue="")
            ]
        self.headers = [" ".join(cell.split()) for cell in headers]
        if len(self.headers) > MAX_COLUMNS:
            raise self.refusal(self.header_row, None, f"there are more than {MAX_COLUMNS} columns")
        if any(len(header) > MAX_HEADER_CHARACTERS for header in self.headers):
            raise self.refusal(self.header_row, None, f"a header is longer than {MAX_HEADER_CHARACTERS} characters")

    @property
    def notices(self) -> list[str]:
        """What reading has skipped or assumed so far."""
        return [f"{counted(text, examples)}." if examples else text for text, examples in self._notices.items()]

    def note(self, notice: str) -> None:
        self._notices[notice] = {}

    def tally(self, kind: str, example: str) -> None:
        """Add to the one notice about this kind of thing."""
        self._notices.setdefault(kind, {})[example] = None

    def rows(self) -> Iterator[Row]:
        """The data rows, each as wide as the header."""
        width = len(self.headers)
        recent: deque[list[str]] = deque(maxlen=4 * _ROWS_ALIKE)
        source = islice(self._source(), self._skip, None)
        following = next(source, None)
        while following:
            (number, cells), following = following, next(source, None)
            first = cells[0] or next(cell for cell in cells if cell)
            if cells == self._header_cells:
                continue
            if _is_total(first, cells) or (_FOOTER.match(first) and sum(map(bool, cells)) == 1):
                self.tally("Totals and notes that were skipped", f"{quoted(first)} in row {number}")
                continue
            if not following and self.separator:
                self._check_ending(number, cells, recent)
            recent.append(cells)
            if len(cells) != width:
                if any(cells[width:]):
                    advice = "is a separator missing its quotes?" if self.separator else "is a header missing?"
                    cause = f"there are {len(cells)} cells under {width} headers; {advice}"
                    raise self.refusal(number, None, cause)
                cells = cells[:width] + [""] * (width - len(cells))
            yield number, cells

    def _check_ending(self, number: int, last: list[str], before: deque[list[str]]) -> None:
        """Refuse a last row that was cut off, which would shorten one value and clear the rest."""
        width = len(self.headers)
        while width and not self.headers[width - 1]:
            width -= 1
        # Some programs leave out a row's empty last cells, so only a row that is shorter than the others counts.
        lacking = min([width, *map(len, before)]) - len(last)
        if self._ends_in_line_break:
            is_cut = lacking > 1 and bool(before) and all(len(cells) >= width for cells in before)
        else:
            is_cut = lacking > 0
        if is_cut:
            cause = f"the file is cut off, since its last row has {len(last)} of {width} cells; export it again"
            raise self.refusal(number, None, cause)
        if not self._ends_in_line_break and len(before) >= _ROWS_ALIKE and len(last) == len(before[-1]) == width:
            forms, form = {_form(cells[-1]) for cells in before}, _form(last[-1])
            if len(forms) == 1 and (usual := forms.pop()) != form and usual.startswith(form or "9") and "9" in usual:
                cause = f"the file looks cut off at {quoted(last[-1])}; export it again, or end it with a line break"
                raise self.refusal(number, width - 1, cause)

    def samples(self) -> list[list[str]]:
        """Each column's values in the first rows."""
        if self._samples is None:
            rows = [cells for _, cells in islice(self.rows(), SAMPLE_ROWS)]
            self._samples = [[row[n] for row in rows if has_value(row[n])] for n in range(len(self.headers))]
        return self._samples

    def place(self, row: int, column: int | None) -> str:
        if column is None:
            return f"{self.name}, row {row}"
        return f"{self.name}, row {row}, column {quoted(self.headers[column]) if self.headers[column] else column + 1}"

    def refusal(self, row: int, column: int | None, cause: str) -> Refusal:
        return Refusal(f"{self.place(row, column)}: {cause}{'' if cause.endswith('?') else '.'}")


def _form(cell: str) -> str:
    """ "2024-05-16" has the form "9-99-99", and "82992.00" has "9.99"."""
    return re.sub(r"\d", "9", re.sub(r"^\d+", "9", cell))


def _is_total(first: str, cells: list[str]) -> bool:
    """A label followed only by figures. A purchase from a merchant called Total has a date, so it stays."""
    return bool(_TOTAL.fullmatch(first)) and all(
        cell == first or (len(cell) < 40 and _FIGURE.fullmatch(cell) and not re.fullmatch(r"\d\d?\.\d\d?\.\d+", cell))
        for cell in cells
    )
