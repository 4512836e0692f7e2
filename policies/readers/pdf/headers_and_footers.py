"""Drops what belongs to the printed page and not to the policy, such as headers, footers and page numbers."""

import re
from collections import Counter, defaultdict

from policies.readers import contents
from policies.readers.pdf.lines import Line, Page

# Shares of the page's height.
MARGIN = 0.06
RUNNING_ZONE = 0.13
FIXED_ZONE = 0.18
MAX_RUNNING_LINES = 3
MAX_COVER_WORDS = 80

# A line's words, and whether it is at the top of its page.
Key = tuple[str, bool]

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?:page|p\.|seite|p[áa]gina|pahina)[ |]*)?(?:\d{1,5}|[ivx]{1,5})"
    r"(?: ?(?:/|of|von|de|sur|ng) ?\d+)?[-–— ]*",
    re.I,
)
_ROMAN = re.compile(r"(?<= )[ivx]{1,5}$|^[ivx]{1,5}(?= )")
_CONTINUED = re.compile(r" ?(?:\((?:continued|cont[’']?d?\.?)\)|[-–—,] continued)$", re.I)
_BOILERPLATE = re.compile(
    r"©|copyright|all rights reserved|^(?:strictly |private and )?confidential\W*$|internal use"
    r"|^(?:prepared|published|issued) by|^(?:version|revision|rev\.) ?\d|^www\.",
    re.I,
)


def drop_running_lines(pages: list[Page], size: float) -> None:
    candidates = [[line for line in _ends(page) if _is_near_edge(line, page, FIXED_ZONE)] for page in pages]
    seen: dict[Key, set[int]] = defaultdict(set)
    heights: Counter[tuple[Key, int]] = Counter()
    for page, lines in zip(pages, candidates, strict=True):
        for line in lines:
            for key in _keys(line, page):
                seen[key].add(line.page)
                heights.update((key, round(line.base) + near) for near in (-1, 0, 1))
    earlier: set[str] = set()
    for page, lines in zip(pages, candidates, strict=True):
        dropped, outer = set(), set(map(id, _outer_lines(page)))
        for line in lines:
            keys, is_top = _keys(line, page), line.base < page.height / 2
            repeats = max(len(seen[key]) for key in keys)
            in_margin = _is_near_edge(line, page, MARGIN)
            is_small = line.size <= size * 1.05
            is_sentence = line.text.endswith(".")
            is_running = id(line) in outer and (
                (in_margin and (repeats > 1 or (line.size < size * 0.95 and not is_sentence and not line.grid)))
                or (is_small and repeats >= max(2, len(pages) / 2 if is_sentence else min(3, len(pages) / 2)))
                or (is_top and line.bold and not line.spans[1:] and line.page - 1 in seen[keys[0]])
            )
            # Text may crowd a footer, which then shows only by keeping its place. A table's header does that too.
            is_fixed = max(heights[key, round(line.base)] for key in keys) >= (
                3 if id(line) in outer else max(4, len(pages) / 5)
            )
            is_fixed = is_fixed and not (is_top and (line.spans[1:] or line.grid))
            is_number = _PAGE_NUMBER.fullmatch(line.text) and (id(line) in outer or in_margin or line.text[0] in "Pp")
            # A chapter's name at the top of its pages is a heading the first time.
            is_chapter = is_top and line.bold and not line.spans[1:] and line.text not in earlier
            is_chapter = is_chapter and repeats < len(pages) / 3 and line.page - 2 not in seen[keys[0]]
            if is_number or ((is_running or is_fixed) and not is_chapter):
                dropped.add(id(line))
            elif line.spans[1:] and _PAGE_NUMBER.fullmatch(last := line.spans[-1].text) and last[0] in "Pp":
                line.spans, line.text = line.spans[:-1], line.text.removesuffix(last).rstrip()
        earlier = {line.text for line in page.lines}
        page.lines = [line for line in page.lines if id(line) not in dropped]


def _ends(page: Page) -> list[Line]:
    return page.lines[:MAX_RUNNING_LINES] + page.lines[MAX_RUNNING_LINES:][-MAX_RUNNING_LINES:]


def _is_near_edge(line: Line, page: Page, share: float) -> bool:
    return not share < line.base / page.height < 1 - share


def _keys(line: Line, page: Page) -> list[Key]:
    """Only a page number may differ between the repeats of a running line. It keeps its distance from the true one."""
    text = _ROMAN.sub(str(line.page), line.text)
    near = re.sub(r"\d+", lambda figure: "#" if -2 <= line.page - int(figure[0][:9]) <= 20 else figure[0], text)
    texts = [near.strip("# ")]
    for figure in list(re.finditer(r"\d{1,5}", text))[:6]:
        rest = (text[: figure.start()] + text[figure.end() :]).strip()
        texts.append(f"{rest} #{int(figure[0]) - line.page}")
    return [(text, line.base < page.height / 2) for text in texts]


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
    if cover.index(title[-1]) - cover.index(title[0]) >= len(title):
        return lines  # Headings with text between them: a short first page, not a cover.
    rest = [line for line in cover if line.size < largest and not _BOILERPLATE.search(line.text)]
    return title + rest + lines[len(cover) :]


def without_contents(lines: list[Line]) -> tuple[list[Line], set[str]]:
    """The other lines, and the keys of the headings that the contents named."""
    found = contents.find([[span.text for span in line.spans] for line in lines])
    return [line for index, line in enumerate(lines) if index not in found.places], found.names


def without_continued_headings(lines: list[Line]) -> list[Line]:
    """ "Leave (continued)" at the top of a page opens no new section."""
    seen: set[str] = set()
    kept = []
    for line in lines:
        name, is_continued = _CONTINUED.subn("", line.text)
        if not (is_continued and (not name or contents.key(name) in seen)):
            kept.append(line)
        seen.add(contents.key(line.text))
    return kept
