"""Reduces an OpenDocument file to what its reader sees."""

from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from hrassist.errors import Refusal
from hrassist.files.archives import rewritten
from policies.readers.office.packages import attribute, mark_raised, parse, remove
from policies.readers.office.rendering import TAB

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_NEVER_SHOWN = ("annotation", "tracked-changes", "notes", "hidden-text", "table-of-content")
_MAX_INHERITANCE = 20

Styles = dict[str, dict[str, str]]


def visible(data: bytes, filename: str) -> bytes:
    with ZipFile(BytesIO(data)) as package:
        parts = {name: package.read(name) for name in package.namelist() if name.endswith(".xml")}
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise Refusal(f"{filename} is protected by a password; save a copy without one.")
    content = parse(parts["content.xml"])
    styles = _styles(parse(parts.get("styles.xml", b"<none/>"))) | _styles(content)
    for element in list(content.iter(*(f"{{*}}{name}" for name in _NEVER_SHOWN))):
        remove(element)
    for element in content.findall("{*}body//*"):
        style = _inherited(styles, attribute(element, "style-name"))
        if _is_hidden(element, style):
            remove(element)
        elif style.get("text-position", "0").startswith(("super", *"123456789")):
            mark_raised(element)
        elif element.tag == f"{_TEXT}p" and "Title" in style:
            element.tag = f"{_TEXT}h"
    for tab in content.findall(f"{{*}}body/{{*}}text/{_TEXT}p//{_TEXT}tab"):
        tab.tail = TAB + (tab.tail or "")
        remove(tab)
    for table in content.findall("{*}body/{*}spreadsheet/{*}table"):
        _empty_hidden_cells(table, styles)
    return rewritten(data, {"content.xml": etree.tostring(content)})


def _styles(root: etree._Element) -> Styles:
    """Each style's properties by their local names. Its own name is among them, so that its heirs have that too."""
    return {
        attribute(style, "name"): {
            attribute(style, "name"): "",
            **{str(key).rpartition("}")[2]: str(value) for part in (style, *style) for key, value in part.items()},
        }
        for style in root.iter("{*}style")
    }


def _inherited(styles: Styles, name: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for _ in range(_MAX_INHERITANCE):
        if not name or name not in styles:
            break
        found, name = styles[name] | found, styles[name].get("parent-style-name", "")
    return found


def _is_hidden(element: etree._Element, style: dict[str, str]) -> bool:
    name = etree.QName(element).localname
    if name == "section":
        return attribute(element, "display") in ("none", "condition") and attribute(element, "is-hidden") != "false"
    if name in ("p", "h") and any(attribute(field, "is-hidden") == "true" for field in element):
        return True
    is_hidden = style.get("display") in ("none", "false") or style.get("visibility") == "hidden"
    return is_hidden and name in ("p", "h", "span", "table", "page")


def _repeats(element: etree._Element) -> int:
    count = attribute(element, "number-columns-repeated")
    return int(count) if count.isdecimal() and len(count) < 9 else 1


def _empty_hidden_cells(table: etree._Element, styles: Styles) -> None:
    hidden, start = [], 0
    for column in table.iter("{*}table-column"):
        if attribute(column, "visibility") in ("collapse", "filter"):
            hidden.append(range(start, start + _repeats(column)))
        start += _repeats(column)
    for row in list(table.iter("{*}table-row")):
        if attribute(row, "visibility") in ("collapse", "filter"):
            remove(row)
        start = 0
        for cell in row:
            end = start + _repeats(cell)
            is_struck = _inherited(styles, attribute(cell, "style-name")).get("text-line-through-style", "none")
            if is_struck != "none" or any(start in columns and end <= columns.stop for columns in hidden):
                kept = {key: value for key, value in cell.items() if "}number-" in str(key)}
                cell.clear()
                cell.attrib.update(kept)
            start = end
