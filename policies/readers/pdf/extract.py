"""Reads a PDF on standard input and writes its positioned text as JSON lines, one for each page.

This runs as a script in a process of its own, because PDFium is not thread-safe and can crash or hang.
It imports nothing from the project, so that it starts quickly.
"""

import json
import math
import re
import signal
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from ctypes import c_double, c_float, c_int, c_uint, c_void_p, cast, create_string_buffer
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

MAX_SHAPES = 3000
MAX_RULES = 1500
THICKEST_RULE = 3.5
MAX_BANDS = 100
MAX_PATCH_HEIGHT = 80
MAX_LINKS = 200
MAX_BOOKMARKS = 100_000

# PDFium marks a hyphen at the end of a line with U+FFFE or U+0002, and puts no line break after it.
_WORD = re.compile("[^\\s\ufffe\x02]+[\ufffe\x02]?")
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx", re.I)

_RAISE = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

Box = tuple[float, float, float, float]


class Word(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool
    # Its place among the page's characters.
    start: int
    end: int


class Unusable(Exception):
    """The argument names the cause for the parent process."""


def upright(box: Box, frame: Box, turns: int) -> Box:
    """Left, top, right and bottom, measured from the top left of a page turned so that its text is level."""
    left, bottom, right, top = box[0] - frame[0], box[1] - frame[1], box[2] - frame[0], box[3] - frame[1]
    width, height = frame[2] - frame[0], frame[3] - frame[1]
    for _ in range(turns):
        left, bottom, right, top = bottom, width - right, top, width - left
        width, height = height, width
    return left, height - top, right, height - bottom


class Page:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page = page
        self.text = page.get_textpage()
        self.frame = page.get_bbox()
        # Wide shaded areas, which `_shapes` fills in.
        self.bands: list[Box] = []
        self._matrix = raw.FS_MATRIX()
        self._fonts: dict[int | None, tuple[float, bool, float, bool]] = {}
        self._first, self._last, self._x, self._y = raw.FS_RECTF(), raw.FS_RECTF(), c_double(), c_double()
        count = self.text.count_chars()
        self.characters = self.text.get_text_range(errors="replace") if count > 0 else ""
        if len(self.characters) != count:
            codes = (raw.FPDFText_GetUnicode(self.text, index) for index in range(count))
            self.characters = "".join(chr(code) if 0 < code <= sys.maxunicode else "\ufffd" for code in codes)
        self.words = list(_WORD.finditer(self.characters))
        sample = self.words[:: len(self.words) // 20 + 1]
        turns = Counter(round(self._font(word.start())[2]) % 4 for word in sample)
        self._usual_size = sorted(self._font(word.start())[0] for word in sample)[len(sample) // 2] if sample else 0
        self.turns = max(turns, key=turns.__getitem__, default=0)

    def describe(self) -> dict[str, Any]:
        _, _, width, height = upright(self.frame, self.frame, self.turns)
        rules, posts, dots, pictured, drawn = self._shapes()
        spans = self._spans(rules, posts)
        letters = sum(character.isalnum() for span in spans for character in span[0][:200])
        # A scan may carry a stamp or a page number as real text.
        is_scan = (pictured > 0.5 * width * height and letters < 60) or (not letters and (pictured > 0 or drawn > 200))
        # Some printer drivers draw each letter as a small picture or an outline.
        is_scan = is_scan or (letters < 100 and drawn > 1000)
        spans = [] if is_scan else spans + dots
        return {"height": height, "spans": spans, "rules": rules, "posts": posts, "bands": self.bands, "scan": is_scan}

    def _font(self, index: int) -> tuple[float, bool, float, bool]:
        """Size, boldness, direction in quarter turns, and whether it is Wingdings."""
        handle = raw.FPDFText_GetTextObject(self.text.raw, index)
        key = cast(handle, c_void_p).value
        if key not in self._fonts:
            matrix, name = self._matrix, create_string_buffer(200)
            raw.FPDFText_GetMatrix(self.text.raw, index, matrix)
            raw.FPDFText_GetFontInfo(self.text.raw, index, name, len(name), None)
            size = abs(raw.FPDFText_GetFontSize(self.text.raw, index)) * math.hypot(matrix.c, matrix.d)
            direction = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
            is_symbol = b"wingdings" in name.value.lower()
            self._fonts[key] = max(round(size, 1), 1), bool(_BOLD.search(name.value)), direction, is_symbol
        return self._fonts[key]

    def _spans(self, rules: list[Box], posts: list[Box]) -> list[list[Any]]:
        """Runs of words that no wide gap or table border divides: text, left, right, baseline, size, bold, links."""
        spans: list[list[Any]] = []
        links, handle = self._links(), self.text.raw
        words = [self._word(word.start(), word.end()) for word in self.words if self._is_readable(word.start())]
        words = self._without_covered(words)
        words = self._with_raised_figures(self._without_struck(words, rules))
        crowded = self._crowded_cells(words)
        for text, left, right, base, size, bold, start, _ in words:
            span = spans[-1] if spans else None
            gap = (left - span[2]) / size if span and abs(base - span[3]) < 0.45 * size else math.inf
            # Justified text stretches the spaces that were typed; between cells there is seldom one.
            is_near = -1 < gap < 0.8 or (0 < gap < 1.6 and not raw.FPDFText_IsGenerated(handle, start - 1))
            if span and start in crowded:
                # Spans that are closer than this would be joined again.
                span[2], is_near = min(span[2], left - size / 2), False
            if span and is_near and not any(span[2] - 2 < p[0] < left + 1 and p[1] < base - 1 < p[3] for p in posts):
                if len(text) > len(span[0]):
                    span[4] = size
                span[0] += (" " if text and span[0] else "") + text
                span[2] = right
                span[5] = span[5] and (bold or not any(map(str.isalnum, text)))
            else:
                span = [text, left, right, base, size, bold, []]
                spans.append(span)
            for (link_left, top, link_right, bottom), url in links:
                if top < base - size / 3 < bottom and link_left < (left + right) / 2 < link_right:
                    span[6].append((text, url))
                    break
        return spans

    def _crowded_cells(self, words: list[Word]) -> set[int]:
        """The words that open a cell only a space's width from the one before, as the rows nearby show."""
        columns: dict[int, list[float]] = {}
        close, typed = [], set()
        for before, word in pairwise(words):
            if abs(word.base - before.base) > 0.45 * word.size:
                continue
            if word.left - before.right >= 0.8 * word.size:
                columns.setdefault(round(2 * word.left), []).append(word.base)
            elif raw.FPDFText_IsGenerated(self.text.raw, word.start - 1):
                close.append(word)
            else:
                typed.add(word.base)
        # In a line without any typed space, a missing one means nothing.
        return {
            word.start
            for word in close
            if word.base in typed
            and any(abs(base - word.base) < 4 * word.size for base in columns.get(round(2 * word.left), ()))
        }

    def _is_readable(self, index: int) -> bool:
        """A watermark is not level, nor is a label up the margin, and type can be too small for anyone to see."""
        size, _, direction, _ = self._font(index)
        return not (0.1 < (direction - self.turns) % 4 < 3.9 or size < self._usual_size / 5)

    def _word(self, start: int, end: int) -> Word:
        first, last, x, y = self._first, self._last, self._x, self._y
        raw.FPDFText_GetLooseCharBox(self.text.raw, start, first)
        raw.FPDFText_GetLooseCharBox(self.text.raw, end - 1, last)
        raw.FPDFText_GetCharOrigin(self.text.raw, start, x, y)
        box = (
            min(first.left, last.left),
            min(first.bottom, last.bottom),
            max(first.right, last.right),
            max(first.top, last.top),
        )
        left, _, right, _ = upright(box, self.frame, self.turns)
        base = upright((x.value, y.value, x.value, y.value), self.frame, self.turns)[1]
        size, bold, _, is_symbol = self._font(start)
        text = self.characters[start:end]
        if is_symbol and len(text) == 1 and text < "\u0100":
            text = chr(0xF000 + ord(text))
        return Word(text, left, right, base, size, bold, start, end)

    def _without_covered(self, words: list[Word]) -> list[Word]:
        """An edited PDF may keep its old words under a white patch, with the new ones on top."""
        order: dict[int | None, int] = {}
        patches: list[tuple[int, Box]] = []
        edges, colour = [c_float() for _ in range(4)], [c_uint() for _ in range(4)]
        for index in range(min(raw.FPDFPage_CountObjects(self.page), MAX_SHAPES)):
            shape, fill = raw.FPDFPage_GetObject(self.page.raw, index), c_int()
            order[cast(shape, c_void_p).value] = index
            if raw.FPDFPath_CountSegments(shape) not in (4, 5) or raw.FPDFPageObj_HasTransparency(shape):
                continue
            raw.FPDFPath_GetDrawMode(shape, fill, c_int())
            raw.FPDFPageObj_GetFillColor(shape, *colour)
            if fill.value and all(part.value == 255 for part in colour) and raw.FPDFPageObj_GetBounds(shape, *edges):
                box = upright((edges[0].value, edges[1].value, edges[2].value, edges[3].value), self.frame, self.turns)
                patches += [(index, box)] if box[3] - box[1] < MAX_PATCH_HEIGHT else []

        def is_covered(word: Word) -> bool:
            over = [
                index
                for index, (left, top, right, bottom) in patches[:MAX_BANDS]
                if left <= word.left
                and word.right <= right + 1
                and top < word.base - 0.6 * word.size < word.base < bottom
            ]
            if not over:
                return False
            drawn = order.get(cast(raw.FPDFText_GetTextObject(self.text.raw, word.start), c_void_p).value)
            return drawn is not None and drawn < over[-1]

        return [word for word in words if not is_covered(word)]

    def _without_struck(self, words: list[Word], rules: list[Box]) -> list[Word]:
        """A struck word leaves its place empty, so that the gap is not taken for one between columns."""
        strokes = []
        for left, top, right, bottom in [*rules, *self._strike_comments()]:
            height = (top + bottom) / 2
            level = [word for word in words if 0.12 < (word.base - height) / word.size < 0.5]
            # A table's rule may pass behind text, but it does not begin and end with the text.
            if all(any(w.left - w.size / 2 < x < w.right + w.size / 2 for w in level) for x in (left, right)):
                strokes.append((left, right, {word.start for word in level}))
        result = []
        for word in words:
            if over := [(a, b) for a, b, level in strokes if word.start in level and a < word.right and b > word.left]:
                letters = (self._word(index, index + 1) for index in range(word.start, word.end))
                kept = [c.text for c in letters if not any(a < (c.left + c.right) / 2 < b for a, b in over)]
                word = word._replace(text="".join(kept))
            result.append(word)
        return result

    def _strike_comments(self) -> Iterator[Box]:
        corners = raw.FS_QUADPOINTSF()
        for index in range(min(raw.FPDFPage_GetAnnotCount(self.page), MAX_RULES)):
            comment = raw.FPDFPage_GetAnnot(self.page, index)
            if raw.FPDFAnnot_GetSubtype(comment) == raw.FPDF_ANNOT_STRIKEOUT:
                for line in range(min(raw.FPDFAnnot_CountAttachmentPoints(comment), 100)):
                    raw.FPDFAnnot_GetAttachmentPoints(comment, line, corners)
                    xs, ys = (corners.x1, corners.x2, corners.x3), (corners.y1, corners.y2, corners.y3)
                    yield upright((min(xs), min(ys), max(xs), max(ys)), self.frame, self.turns)
            raw.FPDFPage_CloseAnnot(comment)

    def _with_raised_figures(self, words: list[Word]) -> list[Word]:
        """Superscript figures become superscript characters, so that "€500" and its note 1 are not "€5001"."""
        result: list[Word] = []
        for word, following in zip(words, [*words[1:], None], strict=False):
            before = result[-1] if result else None
            if len(word.text) == word.end - word.start and any(map(str.isdigit, word.text)):
                letters = [self._word(index, index + 1) for index in range(word.start, min(word.end, word.start + 40))]
                beside = [
                    w for w in (before, following) if w and max(w.left - word.right, word.left - w.right) < w.size
                ]
                main = max([*letters, *(w for w in beside if abs(w.base - word.base) < w.size)], key=lambda w: w.size)
                up = [c.size < 0.9 * main.size and 0.15 < (main.base - c.base) / main.size < 0.7 for c in letters]
                text = "".join(
                    c.text.translate(_RAISE) if is_up else c.text for c, is_up in zip(letters, up, strict=True)
                )
                if text != word.text[:40]:
                    word = word._replace(text=text + word.text[40:], base=main.base, size=main.size)
            result.append(word)
        return result

    def _links(self) -> list[tuple[Box, str]]:
        links: list[tuple[Box, str]] = []
        position, link, area = c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
        while len(links) < MAX_LINKS and raw.FPDFLink_Enumerate(self.page, position, link):
            url, action = create_string_buffer(2048), raw.FPDFLink_GetAction(link)
            if action and raw.FPDFLink_GetAnnotRect(link, area):
                raw.FPDFAction_GetURIPath(self.page.pdf, action, url, len(url))
                box = (area.left, min(area.bottom, area.top), area.right, max(area.bottom, area.top))
                if url.value:
                    links.append((upright(box, self.frame, self.turns), url.value.decode(errors="replace")))
        return links

    def _shapes(self) -> tuple[list[Box], list[Box], list[list[Any]], float, int]:
        """Level rules, upright rules, drawn bullets, the area that pictures cover, and the number of drawings."""
        rules: list[Box] = []
        posts: list[Box] = []
        dots: list[list[Any]] = []
        pictured, drawn = 0.0, 0
        edges = [c_float() for _ in range(4)]
        for shape, kind, matrix in islice(_objects(self.page.raw, pdfium.PdfMatrix()), MAX_SHAPES):
            if not raw.FPDFPageObj_GetBounds(shape, *edges):
                continue
            left, top, right, bottom = upright(matrix.on_rect(*(edge.value for edge in edges)), self.frame, self.turns)
            width, height = right - left, bottom - top
            drawn += 1
            if kind != raw.FPDF_PAGEOBJ_PATH:
                pictured += width * height if kind == raw.FPDF_PAGEOBJ_IMAGE else 0
            elif 2 < width < 8 and abs(width - height) < 0.5:
                dots.append(["•", left, right, bottom + 1, 0, False, []])
            else:
                for stroke in _strokes(shape, matrix):
                    left, top, right, bottom = box = upright(stroke, self.frame, self.turns)
                    if bottom - top < THICKEST_RULE and right - left > max(3, bottom - top):
                        rules.append(box)
                    elif right - left < THICKEST_RULE and bottom - top > 3:
                        posts.append(box)
                    elif right - left > 250 and 10 < bottom - top < 150 and len(self.bands) < MAX_BANDS:
                        self.bands.append(box)
        return rules[:MAX_RULES], posts[:MAX_RULES], dots, pictured, drawn


def _objects(parent: Any, matrix: pdfium.PdfMatrix, depth: int = 0) -> Iterator[tuple[Any, int, pdfium.PdfMatrix]]:
    """Everything but text, also within forms, each with the matrix that puts its bounds on the page."""
    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if depth
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    for index in range(count(parent)):
        kind = raw.FPDFPageObj_GetType(shape := get(parent, index))
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < 15:
            yield from _objects(shape, _matrix(shape).multiply(matrix), depth + 1)
        elif kind != raw.FPDF_PAGEOBJ_TEXT:
            yield shape, kind, matrix


def _matrix(shape: Any) -> pdfium.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(shape, matrix := raw.FS_MATRIX())
    return pdfium.PdfMatrix.from_raw(matrix)


def _strokes(path: Any, outer: pdfium.PdfMatrix) -> Iterator[Box]:
    """The bounds of each straight line of an outlined path, or of each piece of a filled one."""
    fill, stroke, x, y = c_int(), c_int(), c_float(), c_float()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    matrix = _matrix(path).multiply(outer)
    pieces: list[list[tuple[float, float]]] = []
    for index in range(min(raw.FPDFPath_CountSegments(path), 5 * MAX_RULES) if fill.value or stroke.value else 0):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO and not stroke.value:
            return  # A logo, or a letter drawn in outline.
        if kind != raw.FPDF_SEGMENT_LINETO or not pieces:
            pieces.append([])
        pieces[-1].append(matrix.on_point(x.value, y.value))
    for piece in pieces:
        for points in pairwise(piece) if stroke.value else [piece]:
            xs, ys = zip(*points, strict=True)
            yield min(xs), min(ys), max(xs), max(ys)


def check_streams(data: bytes, limits: dict[str, int]) -> None:
    """Pictures are never unpacked, so they do not count. Streams packed in other ways meet the memory limit."""
    total = 0
    for match in _STREAM.finditer(data):
        if re.search(rb"/Subtype\s*/Image", data[max(0, match.start() - 600) : match.start()].rpartition(b"obj")[2]):
            continue
        unpacker, size, position = zlib.decompressobj(), 0, match.end()
        with suppress(zlib.error):
            while not unpacker.eof and position < len(data) and size <= limits["stream_bytes"]:
                size += len(unpacker.decompress(data[position : position + 4096]))
                position += 4096
        total += size
        if size > limits["stream_bytes"] or total > limits["unpacked_bytes"]:
            raise Unusable("unpacked")


def _allow(seconds: int) -> None:
    """The alarm has no handler, so it ends the process even inside the library."""
    if sys.platform != "win32":
        signal.alarm(seconds)


def records(data: bytes, limits: dict[str, int]) -> Iterator[dict[str, Any]]:
    _allow(limits["page_seconds"])
    check_streams(data, limits)
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unusable("encrypted" if is_locked else "damaged") from error
    if len(document) > limits["pages"]:
        raise Unusable("pages")
    for bookmark in islice(document.get_toc(), MAX_BOOKMARKS):
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            yield {"bookmark": bookmark.get_title(), "page": index + 1, "level": bookmark.level + 1}
    characters = 0
    for index in range(len(document)):
        if index % 100 == 99:
            # PDFium keeps all it has parsed until the document is closed.
            document.close()
            document = pdfium.PdfDocument(data)
        _allow(limits["page_seconds"])
        page = Page(document[index])
        characters += len(page.characters)
        if characters > limits["characters"]:
            raise Unusable("characters")
        yield page.describe()
        page.page.close()


def main() -> None:
    limits = json.loads(sys.argv[1])
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # A lower limit is already in force.
            resource.setrlimit(resource.RLIMIT_DATA, (limits["memory_bytes"],) * 2)
    try:
        for record in records(sys.stdin.buffer.read(), limits):
            print(json.dumps(record))
    except Unusable as error:
        print(json.dumps({"refused": str(error)}))
    except pdfium.PdfiumError:
        print(json.dumps({"refused": "damaged"}))


if __name__ == "__main__":
    main()
