"""Reads a PDF on standard input and writes its pages as a new one.

That leaves behind comments, attachments, metadata and earlier revisions. Like `extract`, it runs as a script in a
process of its own and imports nothing from the project.
"""

import io
import sys

import pypdfium2 as pdfium
import pypdfium2.raw as raw


def remove_comments(page: pdfium.PdfPage) -> None:
    for index in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        is_link = raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_LINK
        is_kept = is_link and not any(raw.FPDFAnnot_HasKey(annotation, key) for key in (b"Contents", b"Popup"))
        raw.FPDFPage_CloseAnnot(annotation)
        if not is_kept and not raw.FPDFPage_RemoveAnnot(page, index):
            sys.exit("An annotation could not be removed.")


def main() -> None:
    original, copy, output = pdfium.PdfDocument(sys.stdin.buffer.read()), pdfium.PdfDocument.new(), io.BytesIO()
    for page in original:
        remove_comments(page)
        page.close()
    copy.import_pages(original)
    copy.save(output)
    sys.stdout.buffer.write(output.getvalue())


if __name__ == "__main__":
    main()
