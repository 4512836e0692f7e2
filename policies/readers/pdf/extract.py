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
from ctypes import c_double, c_float, c_int, c_void_p, cast, create_string_buffer
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

MAX_SHAPES = 3000
MAX_RULES = 400
MAX_LINKS = 200
MAX_BOOKMARKS = 100_000

# PDFium marks a hyphen at the end of a line with U+FFFE or U+0002, and puts no line break after it.
_WORD = re.compile("[^\\s\ufffe\x02]+[\ufffe\x02]?")
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx", re.I)

Box = tuple[float, float, float, float]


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
        self._matrix = raw.FS_MATRIX()
        self._fonts: dict[int | None, tuple[float, bool, float]] = {}
        count = self.text.count_chars()
        self.characters = self.text.get_text_range(errors="replace") if count > 0 else ""
        if len(self.characters) != count:
            codes = (raw.FPDFText_GetUnicode(self.text, index) for index in range(count))
            self.characters = "".join(chr(code) if 0 < code <= sys.maxunicode else "\ufffd" for code in codes)
        self.words = list(_WORD.finditer(self.characters))
        sample = self.words[:: len(self.words) // 20 + 1]
        turns = Counter(round(self._font(word.start())[2]) % 4 for word in sample)
        self.turns = max(turns, key=turns.__getitem__, default=0)

    def describe(self) -> dict[str, Any]:
        _, _, width, height = upright(self.frame, self.frame, self.turns)
        rules, posts, dots, pictured, drawn = self._shapes()
        spans = self._spans(posts)
        letters = sum(character.isalnum() for span in spans for character in span[0][:200])
        # A scan may carry a stamp or a page number as real text.
        is_scan = (pictured > 0.5 * width * height and letters < 60) or (not letters and (pictured > 0 or drawn > 200))
        return {"height": height, "spans": [] if is_scan else spans + dots, "rules": rules, "scan": is_scan}

    def _font(self, index: int) -> tuple[float, bool, float]:
        """Size, boldness, and direction in quarter turns."""
        handle = raw.FPDFText_GetTextObject(self.text.raw, index)
        key = cast(handle, c_void_p).value
        if key not in self._fonts:
            matrix, name = self._matrix, create_string_buffer(200)
            raw.FPDFText_GetMatrix(self.text.raw, index, matrix)
            raw.FPDFText_GetFontInfo(self.text.raw, index, name, len(name), None)
            size = abs(raw.FPDFText_GetFontSize(self.text.raw, index)) * math.hypot(matrix.c, matrix.d)
            direction = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
            self._fonts[key] = max(round(size, 1), 1), bool(_BOLD.search(name.value)), direction
        return self._fonts[key]

    def _spans(self, posts: list[Box]) -> list[list[Any]]:
        """Runs of words that no wide gap or table border divides: text, left, right, baseline, size, bold, links."""
        spans: list[list[Any]] = []
        links, handle = self._links(), self.text.raw
        first, last, x, y = raw.FS_RECTF(), raw.FS_RECTF(), c_double(), c_double()
        for word in self.words:
            start, text = word.start(), word[0]
            size, bold, direction = self._font(start)
            if 0.1 < (direction - self.turns) % 4 < 3.9:
                continue  # A watermark, or a label up the margin.
            raw.FPDFText_GetLooseCharBox(handle, start, first)
            raw.FPDFText_GetLooseCharBox(handle, word.end() - 1, last)
            raw.FPDFText_GetCharOrigin(handle, start, x, y)
            box = (
                min(first.left, last.left),
                min(first.bottom, last.bottom),
                max(first.right, last.right),
                max(first.top, last.top),
            )
            left, _, right, _ = upright(box, self.frame, self.turns)
            base = upright((x.value, y.value, x.value, y.value), self.frame, self.turns)[1]
            span = spans[-1] if spans else None
            gap = (left - span[2]) / size if span and abs(base - span[3]) < 0.45 * size else math.inf
            # Justified text stretches the spaces that were typed; between cells there is seldom one.
            is_near = -1 < gap < 0.8 or (0 < gap < 1.6 and not raw.FPDFText_IsGenerated(handle, start - 1))
            if span and is_near and not any(span[2] - 1 < p[0] < left and p[1] < base < p[3] for p in posts):
                if len(text) > len(span[0]):
                    span[4] = size
                span[0] += " " + text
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
        fill, stroke = c_int(), c_int()
        for index in range(raw.FPDFPage_CountObjects(self.page)):
            shape = raw.FPDFPage_GetObject(self.page.raw, index)
            kind = raw.FPDFPageObj_GetType(shape)
            if kind == raw.FPDF_PAGEOBJ_TEXT or drawn > MAX_SHAPES or not raw.FPDFPageObj_GetBounds(shape, *edges):
                continue
            box = (edges[0].value, edges[1].value, edges[2].value, edges[3].value)
            left, top, right, bottom = box = upright(box, self.frame, self.turns)
            width, height = right - left, bottom - top
            if kind != raw.FPDF_PAGEOBJ_PATH:
                pictured += width * height if _has_picture(shape) else 0
                continue
            drawn += 1
            if 2 < width < 8 and abs(width - height) < 0.5:
                dots.append(["•", left, right, bottom + 1, 0, False, []])
            elif height < 3.5 and width > 10:
                rules.append(box)
            elif width < 3.5 and height > 8:
                posts.append(box)
            elif raw.FPDFPath_GetDrawMode(shape, fill, stroke) and stroke.value:
                rules += [(left, top, right, top), (left, bottom, right, bottom)]
        return rules[:MAX_RULES], posts[:MAX_RULES], dots, pictured, drawn


def _has_picture(shape: Any) -> bool:
    if raw.FPDFPageObj_GetType(shape) == raw.FPDF_PAGEOBJ_FORM:
        return any(
            _has_picture(raw.FPDFFormObj_GetObject(shape, i)) for i in range(raw.FPDFFormObj_CountObjects(shape))
        )
    return bool(raw.FPDFPageObj_GetType(shape) == raw.FPDF_PAGEOBJ_IMAGE)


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
