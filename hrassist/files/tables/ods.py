"""OpenDocument spreadsheets. Each cell states its own type, value and currency."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from hrassist.errors import Refusal
from hrassist.files.tables import currencies
from hrassist.files.tables.sheets import Line, Sheet, check_size
from hrassist.files.tables.table import MAX_COLUMNS
from hrassist.files.tables.workbook_cells import text_of

_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text", "style")
)
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M")
# Such as 00042 or E-0042.
_PADDED = re.compile(r"(?:[^\W\d_]+-?)?0[\d-]*\d")


def sheets(data: bytes, name: str) -> list[Sheet]:
    with ZipFile(BytesIO(data)) as package:
        manifest = "META-INF/manifest.xml"
        if manifest in package.namelist() and b"encryption-data" in package.read(manifest):
            raise Refusal(f"{name} is protected by a password; save a copy without one.")
        root = etree.fromstring(package.read("content.xml"), etree.XMLParser(resolve_entities=False))
    hidden = {
        style.get(f"{_STYLE}name")
        for style in root.iter(f"{_STYLE}style")
        if any(part.get(f"{_TABLE}display") == "false" for part in style)
    }
    found = []
    for table in root.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        uncalculated: list[tuple[int, int]] = []
        lines = partial(_lines, table, name, uncalculated)
        is_visible = table.get(f"{_TABLE}style-name") not in hidden
        found.append(Sheet(table.get(f"{_TABLE}name", ""), is_visible, lines, uncalculated.copy))
    return found


def _count(element: etree._Element, attribute: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{attribute}", "1")), 1)


def _lines(table: etree._Element, name: str, uncalculated: list[tuple[int, int]]) -> Iterator[Line]:
    number, cells = 1, 0
    for row in table.iter(f"{_TABLE}table-row"):
        texts: list[str] = []
        merged_down = {}
        for cell in row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
            if len(texts) > MAX_COLUMNS:
                break
            kind = cell.get(f"{_OFFICE}value-type")
            text = _text(cell, kind) if cell.tag == f"{_TABLE}table-cell" else ""
            if cell.get(f"{_TABLE}formula") and kind is None and not len(cell):
                uncalculated.append((number, len(texts)))
            if (spanned := _count(cell, "rows-spanned")) > 1 and cell.get(f"{_OFFICE}value") is None:
                merged_down[len(texts)] = number + spanned - 1
            texts += [text] * min(_count(cell, "columns-repeated"), MAX_COLUMNS + 1 - len(texts))
        while texts and not texts[-1] and len(texts) - 1 not in merged_down:
            texts.pop()
        repeats = _count(row, "rows-repeated")
        if any(texts):
            cells += len(texts) * repeats
            check_size(name, cells, number + repeats - 1)
            yield from (Line(number + offset, list(texts), merged_down) for offset in range(repeats))
        number += repeats


def _shown(element: etree._Element) -> str:
    if element.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        return " "
    return (element.text or "") + "".join(_shown(part) + (part.tail or "") for part in element)


def _text(cell: etree._Element, kind: str | None) -> str:
    shown = "\n".join(map(_shown, cell.iterchildren(f"{_TEXT}p")))
    if kind == "date":
        return cell.get(f"{_OFFICE}date-value", "").partition("T")[0]
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", "").upper()
    if kind == "time" and (time := _DURATION.match(cell.get(f"{_OFFICE}time-value", ""))):
        return text_of(timedelta(hours=int(time[2]), minutes=int(time[3])) * (-1 if time[1] else 1), "")
    if kind not in ("float", "percentage", "currency") or shown.startswith(("#", "Err:")):
        return text_of(shown, "")
    value = float(cell.get(f"{_OFFICE}value", ""))
    if kind == "percentage":
        return text_of(value, "0%")
    sign = cell.get(f"{_OFFICE}currency") or re.sub(r"[\d\s.,'’()+−-]", "", shown)
    if currencies.is_currency(sign):
        return text_of(value, f'"{sign}"#')
    is_padded = _PADDED.fullmatch(shown) and int(re.sub(r"\D", "", shown)) == value
    return shown if is_padded else text_of(value, "General")
