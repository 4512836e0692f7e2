"""OpenDocument, RTF, PowerPoint and spreadsheets. anydoc parses them, locally, and they are then read as HTML.

anydoc keeps comments and hidden or deleted text, so each format is first reduced to what its reader would see.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath

import anydoc
from lxml import etree

from hrassist.errors import Refusal
from hrassist.files.archives import check_archive
from policies.readers import outline
from policies.readers.blocks import Block, Kind, one_line
from policies.readers.markup import blocks_from_html
from policies.readers.notes import raised
from policies.readers.office import opendocument, openxml, rtf, sheets
from policies.readers.office.rendering import LOWERED_AGAIN, RAISED, TAB, Renderer
from policies.readers.tables import Budget
from policies.readers.word.structure import Paragraph
from policies.readers.word.tabs import with_tabbed_tables

# The format that anydoc knows each ending by.
FORMATS: dict[str, anydoc.Format] = {
    ".odt": "odt",
    ".rtf": "rtf",
    ".pptx": "pptx",
    ".odp": "odp",
    ".xlsx": "xlsx",
    ".xls": "xlsx",
    ".ods": "ods",
}
_RAISED = re.compile(f"{RAISED}([^{RAISED}{LOWERED_AGAIN}]*){LOWERED_AGAIN}")


def read(data: bytes, filename: str) -> list[Block]:
    suffix = PurePath(filename).suffix.lower()
    kind = FORMATS[suffix]
    document = _parse(data, filename, suffix)
    renderer = Renderer(document, filename, has_speaker_notes=kind in ("pptx", "odp"))
    if kind in ("xlsx", "ods"):
        return blocks_from_html(sheets.as_html(document, renderer, filename), filename)
    blocks = list(_blocks(document, renderer, filename))
    return blocks if any(block.kind == Kind.HEADING for block in blocks[1:]) else _with_inferred_outline(blocks)


def _parse(data: bytes, filename: str, suffix: str) -> anydoc.Document:
    kind, is_package = FORMATS[suffix], data.startswith(b"PK")
    if is_package:
        check_archive(data, filename)
    if (found := anydoc.format_from_bytes(data)) not in (kind, None):
        raise Refusal(f"{filename} holds a .{found} file, not a {suffix} file.")
    damaged = Refusal(f"{filename} is damaged or is not a {suffix} file; save it again.")
    if found is None:
        raise damaged
    try:
        if kind == "rtf":
            data = rtf.visible(data, filename)
        elif is_package:
            data = opendocument.visible(data, filename) if kind.startswith("od") else openxml.visible(data)
        return anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise Refusal(f"{filename} is protected by a password; save a copy without one.") from None
    except anydoc.ResourceLimitError as error:
        raise Refusal(f"{filename} grows past a limit when it is read ({error.limit}).") from None
    except (anydoc.ConvertError, etree.LxmlError, KeyError):
        raise damaged from None


def _blocks(document: anydoc.Document, renderer: Renderer, filename: str) -> Iterator[Block]:
    """Tables that were typed with tabs are found as they are in a Word file."""
    parts = [(_as_typed(block), block) for block in document.blocks]
    parts = [(typed, block) for typed, block in parts if typed.text or block.kind != "paragraph"]
    originals = {id(typed): block for typed, block in parts}
    found = with_tabbed_tables([typed for typed, _ in parts], Budget(filename))
    for is_table, run in groupby(found, lambda part: isinstance(part, Block)):
        if is_table:
            yield from (part for part in run if isinstance(part, Block))
        else:
            yield from blocks_from_html(renderer.blocks([originals[id(part)] for part in run]), filename)


def _as_typed(block: anydoc.Block) -> Paragraph:
    """Empty for anything but a paragraph."""
    inlines = (block.content or []) if block.kind == "paragraph" else []
    runs = [run for inline in inlines for run in inline.content or [inline] if not (run.style and run.style.strike)]
    typed = "".join(" " if run.kind == "line_break" else run.text or "" for run in runs).replace(TAB, "\t")
    typed = _RAISED.sub(lambda found: raised(found[1]), typed)
    is_bold = all(run.style and run.style.bold for run in runs if (run.text or "").strip(f" {TAB}"))
    return Paragraph(one_line(typed), typed=typed, is_bold=is_bold)


def _with_inferred_outline(blocks: list[Block]) -> list[Block]:
    lines = [outline.Line(b.text, after_gap=True, row=None if b.kind == Kind.PARAGRAPH else b) for b in blocks]
    return [replace(found, links=b.links) for b, found in zip(blocks, outline.infer_outline(lines), strict=True)]
