"""Word files. python-docx opens the package, but its paragraphs skip text boxes and insertions, so we walk the XML."""

from io import BytesIO

from lxml import etree

from hrassist.errors import Refusal
from hrassist.files.archives import as_transitional, check_archive
from policies.readers.blocks import Reading
from policies.readers.word.body import Body
from policies.readers.word.structure import to_blocks

_OTHER_PACKAGES = {
    "xl/workbook.xml": "an Excel workbook",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "content.xml": "an OpenDocument file",
}


def read(data: bytes, filename: str) -> Reading:
    from docx.package import Package

    names = check_archive(data, filename)
    kind = next((kind for name, kind in _OTHER_PACKAGES.items() if name in names), None)
    if kind or "[Content_Types].xml" not in names:
        raise Refusal(f"{filename} is {kind or 'a ZIP archive'}, not a Word document.")
    try:
        body = Body(Package.open(BytesIO(as_transitional(data))).main_document_part, filename)
    except (etree.LxmlError, LookupError, ValueError, AttributeError, TypeError, RecursionError):
        raise Refusal(f"{filename} is damaged or is not an ordinary Word document; save it again as .docx.") from None
    return Reading("", to_blocks(body.read()), body.warnings)
