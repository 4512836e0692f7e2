"""Reduces a PowerPoint or Excel file to what its reader sees. anydoc itself skips hidden sheets, rows and columns."""

from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from hrassist.files.archives import rewritten
from policies.readers.office.packages import attribute, mark_raised, parse, remove


def visible(data: bytes) -> bytes:
    with ZipFile(BytesIO(data)) as package:
        names = [name for name in package.namelist() if name.endswith(".xml")]
        edited = ("ppt/slides/", "xl/worksheets/", "xl/sharedStrings")
        parts = {name: parse(package.read(name)) for name in names if name.startswith(edited)}
        struck = _struck_styles(parse(package.read("xl/styles.xml"))) if "xl/styles.xml" in names else set()
    for name, root in parts.items():
        if name.startswith("ppt/"):
            _reduce_slide(root)
        else:
            _reduce_cells(root, struck)
    return rewritten(data, {name: etree.tostring(root) for name, root in parts.items()})


def _reduce_slide(slide: etree._Element) -> None:
    for shape in slide.findall(".//{*}spTree//*"):
        properties = shape.find("*/{*}cNvPr")
        if slide.get("show") in ("0", "false") or (properties is not None and _is_on(properties.get("hidden", "0"))):
            remove(shape)
    for run in slide.iter("{*}r"):
        properties, text = run.find("{*}rPr"), run.find("{*}t")
        if properties is not None and text is not None and properties.get("baseline", "0")[:1] not in "-0":
            mark_raised(text)


def _is_on(value: str) -> bool:
    return value not in ("0", "false")


def _is_struck(font: etree._Element) -> bool:
    return any(_is_on(strike.get("val", "1")) for strike in font.iter("{*}strike"))


def _struck_styles(styles: etree._Element) -> set[str]:
    fonts = {str(number) for number, font in enumerate(styles.findall("{*}fonts/{*}font")) if _is_struck(font)}
    return {str(number) for number, xf in enumerate(styles.findall("{*}cellXfs/{*}xf")) if xf.get("fontId") in fonts}


def _reduce_cells(root: etree._Element, struck: set[str]) -> None:
    for cell in root.findall("{*}sheetData/*/{*}c"):
        if cell.get("s") in struck:
            cell[:] = []
            cell.attrib.pop("t", "")
    for run in list(root.iter("{*}r")):
        if _is_struck(run):
            remove(run)
        elif any(attribute(position, "val") == "superscript" for position in run.iter("{*}vertAlign")):
            for text in run.iter("{*}t"):
                mark_raised(text)
