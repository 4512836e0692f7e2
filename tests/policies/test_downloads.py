import io
import re
import zlib
from contextlib import suppress

import docx
import pypdfium2
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfgen.canvas import Canvas

from policies import services
from policies.readers import pdf
from tests.policies.library import library_fixture  # noqa: F401
from tests.publishing import import_files

RULE, NOTE = "Lockers are emptied in June.", "Quokka"


def word_file():
    document = docx.Document()
    paragraph = document.add_paragraph(RULE)
    document.add_comment(paragraph.runs, text=NOTE)
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>{NOTE}</w:delText></w:r></w:del>"))
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf_file():
    canvas = Canvas(None)
    canvas.setSubject(NOTE)
    canvas.drawString(72, 720, RULE)
    canvas.textAnnotation(NOTE, Rect=(72, 700, 200, 730))
    canvas.linkURL("https://example.com/lockers", (72, 700, 200, 730))
    return canvas.getpdfdata()


def publish(name, data):
    [version] = import_files([services.PolicyFile(name, name, data)], actor=None)
    return f"/policies/files/{version.pk}/"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("lockers.docx", word_file()),
        ("lockers.md", f"{RULE} ~~{NOTE}~~\n\n<!-- {NOTE} -->".encode()),
        ("lockers.html", f"<p>{RULE}<del>{NOTE}</del></p><!-- {NOTE} --><p hidden>{NOTE}</p>".encode()),
    ],
    ids=["Word", "Markdown", "HTML"],
)
def test_an_employee_downloads_the_viewers_text_and_hr_the_original(library, client, name, data):
    url = publish(name, data)
    client.force_login(library.viewer.user)
    for response in (client.get(url), client.get(f"{url}view/")):
        assert RULE in response.text and NOTE not in response.text
        assert response["Content-Disposition"] == 'attachment; filename="lockers.html"'
    client.force_login(library.hr)
    assert client.get(url).content == data


def test_an_employees_pdf_has_its_pages_and_links_but_no_comments(library, client):
    data = pdf_file()
    assert NOTE.encode() in data
    client.force_login(library.viewer.user)
    copy = unpacked = client.get(f"{publish('lockers.pdf', data)}view/").content
    for stream in re.findall(rb"stream\r?\n(.*?)endstream", copy, re.DOTALL):
        with suppress(zlib.error):
            unpacked += zlib.decompressobj().decompress(stream)
    assert NOTE.encode() not in unpacked and b"example.com/lockers" in unpacked
    assert pypdfium2.PdfDocument(copy)[0].get_textpage().get_text_range() == RULE


def test_a_pdf_that_cannot_be_copied_in_time_is_never_served_as_it_is(library, client, monkeypatch):
    monkeypatch.setattr(pdf, "COPY_SECONDS", 0)
    client.force_login(library.viewer.user)
    page = client.get(publish("lockers.pdf", pdf_file())).text
    assert RULE in page and NOTE not in page
