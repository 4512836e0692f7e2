"""Drops what belongs to the printed page and not to the policy."""

import re
from collections import defaultdict
from itertools import groupby

from policies.readers.pdf.lines import Line, Page, comparable

# Shares of the page's height.
MARGIN = 0.06
RUNNING_ZONE = 0.13
MAX_RUNNING_LINES = 3
MAX_COVER_WORDS = 80

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?:page|p\.|seite|p[áa]gina|pahina) ?)?(?:\d{1,5}|[ivx]{1,5})(?: ?(?:/|of|von|de|sur|ng) ?\d+)?[-–— ]*",
    re.I,
)
_CONTENTS = re.compile(r"(?:table of )?contents|inhalt(?:sverzeichnis)?|[íi]ndice|contenidos?|sommaire|nilalaman", re.I)
_BOILERPLATE = re.compile(
    r"©|copyright|all rights reserved|^(?:strictly |private and )?confidential\W*$|internal use"
    r"|^(?:prepared|published|issued) by|^(?:version|revision|rev\.) ?\d|^www\.",
    re.I,
)


def drop_running_lines(pages: list[Page], size: float) -> None:
    outer = [_outer_lines(page) for page in pages]
    seen: dict[tuple[str, bool], set[int]] = defaultdict(set)
    for page, lines in zip(pages, outer, strict=True):
        for line in lines:
            seen[_key(line, page)].add(line.page)
    for page, lines in zip(pages, outer, strict=True):
        dropped = set()
        for line in lines:
            repeats = len(seen[_key(line, page)])
            in_margin = not MARGIN < line.base / page.height < 1 - MARGIN
            is_small = line.size <= size * 1.05
            is_sentence = line.text.endswith(".")
            if (
                _PAGE_NUMBER.fullmatch(line.text)
                or (in_margin and (repeats > 1 or (line.size < size * 0.95 and not is_sentence)))
                or (is_small and repeats >= max(2, len(pages) / 2 if is_sentence else min(3, len(pages) / 2)))
            ):
                dropped.add(id(line))
        page.lines = [line for line in page.lines if id(line) not in dropped]


def _key(line: Line, page: Page) -> tuple[str, bool]:
    """Only a page number may differ between the repeats of a running line."""
    text = re.sub(r"\d+", lambda figure: "#" if -2 <= line.page - int(figure[0][:9]) <= 20 else figure[0], line.text)
    return text, line.base < page.height / 2


def _outer_lines(page: Page) -> list[Line]:
    """The lines at the top and the bottom that white space sets apart from the rest."""
    outer: list[Line] = []
    for lines in (page.lines, page.lines[::-1]):
        count = 0
        for index, line in enumerate(lines[:MAX_RUNNING_LINES]):
            if RUNNING_ZONE < line.base / page.height < 1 - RUNNING_ZONE:
                break
            if index + 1 == len(lines) or abs(lines[index + 1].base - line.base) > 2.1 * line.size:
                count = index + 1
                break
        outer += lines[:count]
    return outer


def without_cover_boilerplate(lines: list[Line], size: float) -> list[Line]:
    """Whatever else a cover says, such as the date it takes effect, may answer a question."""
    cover = [line for line in lines if line.page == 1]
    if not cover or len(cover) == len(lines) or sum(len(line.text.split()) for line in cover) > MAX_COVER_WORDS:
        return lines
    largest = max(line.size for line in cover)
    if largest < 1.3 * size:
        return lines
    title = [line for line in cover if line.size == largest]
    rest = [line for line in cover if line.size < largest and not _BOILERPLATE.search(line.text)]
    return title + rest + lines[len(cover) :]


def without_contents(lines: list[Line]) -> list[Line]:
    """Contents are known by naming later lines, which a list of prices with dotted leaders does not."""
    last = {comparable(line.text): index for index, line in enumerate(lines)}
    dropped: set[int] = set()
    entries = [_entry(line) for line in lines]
    for is_entry, group in groupby(range(len(lines)), key=lambda index: bool(entries[index])):
        run = list(group)
        if is_entry:
            named = sum(last.get(entries[index], 0) > run[-1] for index in run)
            is_labelled = run[0] > 0 and _CONTENTS.fullmatch(lines[run[0] - 1].text.rstrip(":"))
            if named >= max(1 if is_labelled else 3, len(run) / 2):
                dropped.update(run)
    for index, line in enumerate(lines):
        if _CONTENTS.fullmatch(line.text.rstrip(":")):
            end = index + 1
            while end < len(lines) and (end in dropped or last[comparable(lines[end].text)] > end):
                end += 1
            if end > index + 1:
                dropped.update(range(index, end))
    return [line for index, line in enumerate(lines) if index not in dropped]


def _entry(line: Line) -> str:
    name = line.text.rstrip("0123456789")
    is_set_apart = len(line.spans) > 1 or name.replace(" ", "").endswith(("..", "…", "__"))
    return comparable(name.rstrip(" ._…")) if name != line.text and is_set_apart else ""
