"""Walks a Word document in reading order, keeping what a reader of the accepted text would see."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from policies.readers.blocks import Block, Link, one_line
from policies.readers.markup import reads_as_heading
from policies.readers.notes import raised
from policies.readers.numbering import split_number
from policies.readers.outline import BULLET
from policies.readers.symbols import is_picture_font, symbol
from policies.readers.tables import Budget, Cell, place, table_blocks
from policies.readers.word.diagrams import DIAGRAM, diagram_blocks
from policies.readers.word.numbers import Numbering
from policies.readers.word.structure import Paragraph
from policies.readers.word.styles import Properties, Styles, W, direct, integer, is_on, value
from policies.readers.word.tabs import with_tabbed_tables

if TYPE_CHECKING:
    from docx.opc.part import Part

_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_UNREAD = {
    "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart": "a chart",
    "{urn:schemas-microsoft-com:office:office}OLEObject": "an embedded file, such as a spreadsheet",
    W + "altChunk": "text imported from another file (saving it again in Word mends that)",
}
# "Stage 2:" says something, so it belongs in the text.
_WORDED_LABEL = re.compile(r"(?!article|chapter|clause|part|section|[ivx]+\b)[a-z]{3}", re.IGNORECASE)
_PRIVATE = re.compile("[\uf000-\uf0ff]")
_SKIPPED = {W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "tblPr", "trPr", "tcPr", "rt")}
_CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_NOTES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
_CONTENTS_STYLE = re.compile(r"(?:toc|contents)(?:\d|heading)|tableoffigures")
_LIST_STYLE = re.compile(r"list(?:bullet|number)(\d?)")
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+(\\l\s+)?"([^"]+)"')


class _Run(NamedTuple):
    text: str
    is_bold: bool
    size: int
    url: str


@dataclass
class _Content:
    """What one paragraph holds."""

    inherited: Properties
    runs: list[_Run] = field(default_factory=list)
    boxes: list[Element] = field(default_factory=list)
    diagrams: list[Block] = field(default_factory=list)
    notes: list[Paragraph] = field(default_factory=list)
    # The instruction of the field being read, such as HYPERLINK "https://…".
    instruction: str = ""


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, through any wrappers whose content shows."""
    for child in parent[:1] if parent.tag == _ALTERNATIVES else parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED and not _is_unwanted_control(child):
            yield from _find(child, *tags)


def _is_unwanted_control(element: Element) -> bool:
    settings = element.find(W + "sdtPr") if element.tag == W + "sdt" else None
    return settings is not None and (
        is_on(value(settings, "showingPlcHdr"))
        or value(settings.find(W + "docPartObj"), "docPartGallery") == "Table of Contents"
    )


def _xml(part: "Part") -> Element:
    element: Element | None = getattr(part, "element", None)
    return etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False)) if element is None else element


def _urls(part: "Part") -> dict[str, str]:
    return {key: rel.target_ref for key, rel in part.rels.items() if rel.is_external}


def _field_url(instruction: str) -> str:
    match = _HYPERLINK.match(instruction)
    return ("#" if match[1] else "") + match[2] if match else ""


class Body:
    def __init__(self, document: "Part", filename: str) -> None:
        related = {
            rel.reltype.rsplit("/")[-1]: rel.target_part for rel in document.rels.values() if not rel.is_external
        }
        self._body = _xml(document).findall(W + "body")[0]
        self._urls, self._budget = _urls(document), Budget(filename)
        styles, numbering = (_xml(related[n]) if n in related else etree.Element(n) for n in ("styles", "numbering"))
        self._styles = Styles(styles)
        self._numbering = Numbering(numbering, self._styles)
        self._diagrams = {
            key: diagram_blocks(_xml(rel.target_part))
            for key, rel in document.rels.items()
            if rel.reltype.endswith("/diagramData") and not rel.is_external
        }
        self._unread: dict[str, None] = {}
        self._notes: dict[tuple[str, str | None], Paragraph] = {}
        notes = {}
        for kind in _NOTES.values():
            if part := related.get(kind + "s"):
                self._urls = _urls(part)
                for note in _xml(part):
                    inside = self._read(note)
                    links = tuple(link for piece in inside for link in piece.links)
                    notes[kind, note.get(W + "id")] = Paragraph(" ".join(piece.text for piece in inside), links)
        self._notes, self._urls = notes, _urls(document)

    def read(self) -> list[Paragraph | Block]:
        self._unread.update((name, None) for tag, name in _UNREAD.items() if any(True for _ in _find(self._body, tag)))
        return with_tabbed_tables(self._read(self._body), self._budget)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(f"{self._budget.filename} holds {name}, which could not be read." for name in self._unread)

    def _read(self, container: Element) -> list[Paragraph | Block]:
        parts: list[Paragraph | Block] = []
        for element in _find(container, W + "p", W + "tbl"):
            parts += self._paragraphs(element) if element.tag == W + "p" else self._table(element)
        return parts

    def _table(self, table: Element) -> list[Paragraph | Block]:
        grid: list[list[Cell]] = []
        # A layout table gives its blocks back, and their formatting is still needed to find headings.
        sources: dict[int, Paragraph | Block] = {}
        for element in _find(table, W + "tr"):
            settings = element.find(W + "trPr")
            if value(settings, "del") or is_on(value(settings, "hidden")):
                continue
            row: list[Cell] = []
            place(row, Cell(), integer(value(settings, "gridBefore")), self._budget)
            for source in _find(element, W + "tc"):
                layout = source.find(W + "tcPr")
                if value(layout, "vMerge") not in ("", "restart") and grid and len(row) < len(grid[-1]):
                    cell = grid[-1][len(row)]
                elif value(layout, "hMerge") not in ("", "restart") and row:
                    cell = row[-1]
                else:
                    parts = self._read(source)
                    is_bold = all(isinstance(p, Paragraph) and (p.is_bold or p.heading is not None) for p in parts)
                    blocks = [part.block() if isinstance(part, Paragraph) else part for part in parts]
                    sources.update(zip(map(id, blocks), parts, strict=True))
                    cell = Cell(blocks, is_on(value(settings, "tblHeader")), is_bold and bool(parts))
                place(row, cell, integer(value(layout, "gridSpan")) or 1, self._budget)
            grid.append(row)
        return [sources.get(id(block), block) for block in table_blocks(grid, self._budget)]

    def _paragraphs(self, element: Element) -> list[Paragraph | Block]:
        settings = element.find(W + "pPr")
        style = self._styles.resolve(value(settings, "pStyle") or self._styles.normal)
        properties = self._styles.defaults | style | direct(settings)
        name = properties.get("name", "")
        if _CONTENTS_STYLE.fullmatch(name):
            return []
        content = _Content(properties)
        self._collect(element, content, "")
        outline = integer(properties.get("outlineLvl"), 9)
        heading = 0 if name == "title" else outline + 1 if outline < 9 else None
        depth, list_id = self._numbering.depth(properties, value(settings, "pStyle")), properties.get("numId", "")
        # A paragraph that is deleted or hidden with its mark takes no number.
        mark = None if settings is None else settings.find(W + "rPr")
        is_gone = not content.runs and any(map(is_on, (value(mark, name) for name in ("del", "moveFrom", "vanish"))))
        number = self._numbering.count(list_id, depth) if depth and not is_gone else ""
        if list_style := _LIST_STYLE.fullmatch(name):
            depth = max(depth, integer(list_style[1], 1))
        is_bulleted = bool(depth) and self._numbering.is_bulleted(list_id, depth)
        lines = _lines(content.runs, keep_together=heading is not None or bool(depth), is_code=name == "sourcecode")
        # Numbered clauses often borrow a heading style for its numbering.
        if heading and lines and not reads_as_heading(lines[0].text) and len(lines[0].text.split()) > 25:
            heading = None
        paragraphs = [
            replace(line, heading=heading, depth=depth, is_bulleted=is_bulleted, number=number) for line in lines
        ]
        if paragraphs and _WORDED_LABEL.match(number):
            paragraphs[0] = replace(paragraphs[0], text=f"{number} {paragraphs[0].text}", number="")
        if content.notes:
            note = " ".join(f"({note.text})" for note in content.notes)
            links = tuple(link for note in content.notes for link in note.links)
            if paragraphs and heading is None and not paragraphs[-1].is_bold:
                paragraphs[-1].text += " " + note
                paragraphs[-1].links += links
            else:
                paragraphs.append(Paragraph(note, links))
        return [*paragraphs, *content.diagrams, *(part for box in content.boxes for part in self._read(box))]

    def _collect(self, parent: Element, content: _Content, url: str) -> None:
        for child in _find(parent, W + "r", W + "hyperlink", W + "fldSimple", _MATH_TEXT):
            if child.tag == W + "r":
                self._run(child, content, url)
            elif child.tag == _MATH_TEXT:
                content.runs.append(_Run(child.text or "", False, 0, ""))
            elif child.tag == W + "fldSimple":
                self._collect(child, content, _field_url(child.get(W + "instr", "")))
            else:
                target, anchor = self._urls.get(child.get(f"{{{_RELATIONSHIPS}}}id", ""), ""), child.get(W + "anchor")
                self._collect(child, content, f"{target}#{anchor}" if anchor else target)

    def _run(self, run: Element, content: _Content, url: str) -> None:
        settings = run.find(W + "rPr")
        look = content.inherited
        if settings is not None:
            look = look | self._styles.resolve(value(settings, "rStyle")) | direct(settings)
        if is_on(look.get("vanish")) or is_on(look.get("strike")) or is_on(look.get("dstrike")):
            return
        for child in run:
            tag = str(child.tag)
            if tag in (W + "t", W + "sym") or tag in _CHARACTERS:
                text = _CHARACTERS.get(tag) or self._text(child, look)
                target = url or _field_url(content.instruction)
                self._budget.spend(len(target))
                content.runs.append(_Run(text, is_on(look.get("b")), integer(look.get("sz"), 20), target))
            elif tag == W + "instrText":
                content.instruction = (content.instruction + (child.text or ""))[:2000]
            elif tag == W + "fldChar":
                if child.get(W + "fldCharType") != "separate":
                    content.instruction = ""
            elif tag in _NOTES:
                if (note := self._notes.get((_NOTES[tag], child.get(W + "id")))) and note.text:
                    self._budget.spend(len(note.text))
                    content.notes.append(note)
            elif child is not settings:
                content.boxes += _find(child, W + "txbxContent")
                for diagram in _find(child, DIAGRAM + "relIds"):
                    content.diagrams += self._diagrams.pop(diagram.get(f"{{{_RELATIONSHIPS}}}dm", ""), [])

    def _text(self, element: Element, look: Properties) -> str:
        text, font = (element.text or "").replace("\n", " "), look.get("font", "")
        if element.tag == W + "sym":
            code, font = element.get(W + "char", ""), element.get(W + "font", "")
            text = chr(int(code, 16)) if re.fullmatch("[0-9A-Fa-f]{2,4}", code) else ""
        shown = ""
        for character in text if is_picture_font(font) or _PRIVATE.search(text) or element.tag == W + "sym" else ():
            if not (is_picture_font(font) or _PRIVATE.match(character) or (font == "Symbol" and element.text is None)):
                shown += character
            elif known := symbol(font, ord(character)):
                shown += known
            else:
                shown += "•"
                self._unread[f"symbols in the font {font[:40] or 'of its text'}"] = None
        return raised(shown or text) if look.get("vertAlign") == "superscript" else shown or text


def _lines(runs: list[_Run], *, keep_together: bool, is_code: bool) -> list[Paragraph]:
    """A line break starts a new paragraph only after a bold heading, or before a typed bullet, number or row."""
    lines: list[list[_Run]] = [[]]
    for run in runs:
        if run.text == "\n":
            lines.append([])
        else:
            lines[-1].append(run)
    groups: list[list[_Run]] = []
    follows_heading = False
    for line in lines:
        paragraph = _paragraph(line)
        if not (text := paragraph.text):
            continue
        is_heading = paragraph.is_bold and reads_as_heading(text) and not groups
        starts = (
            is_code
            or "\t" in paragraph.typed.strip()
            or BULLET.match(text)
            or split_number(text)[0]
            or (follows_heading and not text[0].islower())
        )
        if not groups or (starts and not keep_together):
            groups.append(line)
        else:
            groups[-1] += [line[0]._replace(text=" "), *line]
        follows_heading = is_heading
    return [_paragraph(group) for group in groups]


def _paragraph(runs: list[_Run]) -> Paragraph:
    visible = [run for run in runs if run.text.strip(": \xa0")]
    # A typed number is often left plain before a bold heading.
    worded = [run for run in visible if any(map(str.isalpha, run.text))] or visible
    links = (
        Link(one_line("".join(run.text for run in group)), url) for url, group in groupby(runs, lambda r: r.url) if url
    )
    typed = "".join(run.text for run in runs)
    return Paragraph(
        one_line(typed),
        tuple(links),
        typed=typed,
        is_bold=bool(worded) and all(run.is_bold for run in worded),
        size=min((run.size for run in worded), default=0),
    )
