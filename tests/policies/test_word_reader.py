from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from hrassist.errors import Refusal
from hrassist.files import archives
from policies.passages.chunking import split
from policies.readers import Link, read
from tests.policies.library import library_fixture  # noqa: F401

RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(text, style="", look="", settings=""):
    style = style and f'<w:pStyle w:val="{style}"/>'
    return f"<w:p><w:pPr>{style}{settings}</w:pPr>{text if text.startswith('<') else run(text, look)}</w:p>"


def cell(content, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{content if content.startswith('<') else p(content)}</w:tc>"


def table(*rows):
    cells = ("".join(c if c.startswith("<w:tc>") else cell(c) for c in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def word(*parts, document=None):
    document = document or docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w', 'r')}>{''.join(parts)}</w:body>"))
    document.save(saved := BytesIO())
    return saved.getvalue()


def passages(*parts, document=None):
    return [(part.headings, part.text) for part in split(read(word(*parts, document=document), "guide.docx"))]


def zipped(entries):
    with ZipFile(saved := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return saved.getvalue()


BOLD, LARGE = "<w:b/>", '<w:sz w:val="32"/>'
HEADINGS = {
    "styles": lambda text, n: p(text, f"Heading{n.count('.') + 1}"),
    "outline levels": lambda text, n: p(text, settings=f'<w:outlineLvl w:val="{n.count(".")}"/>'),
    "larger and bold": lambda text, n: p(text, look=BOLD if "." in n else LARGE),
    "bold numbers": lambda text, n: p(f"{n}. {text}", look=BOLD),
    "typed numbers": lambda text, n: p(f"{n}. {text}"),
}


@pytest.mark.parametrize("heading", HEADINGS.values(), ids=HEADINGS)
def test_headings_are_found_however_they_are_marked(heading):
    lock, pay = "Lock your bike to the rack.", "Parking is free for staff."
    parts = [heading("Bikes", "1"), heading("Locks", "1.1"), p(lock), heading("Cars", "2"), p(pay)]
    assert passages(*parts) == [(("Bikes", "Locks"), lock), (("Cars",), pay)]


def test_lists_keep_their_depth():
    nested = '<w:numPr><w:ilvl w:val="2"/><w:numId w:val="1"/></w:numPr>'
    data = word(p("Bring:"), p("Tools", "ListBullet"), p("Pump", "ListBullet2"), p("Valve", settings=nested))
    assert [block.level for block in read(data, "a.docx").blocks] == [0, 1, 2, 3]


def test_a_rule_held_only_in_a_table_row_is_found(library):
    from policies import services

    data = word(p("Leaving", "Heading1"), table(["Grade", "Notice"], ["A", "4 weeks"], ["B", "6 weeks"]))
    library.publish("# Bikes\n\nLock your bike.")
    services.index_version(services.add_version("leaving.docx", "leaving.docx", data, actor=library.hr).pk)
    assert "Grade: B | Notice: 6 weeks" in library.found("Notice for grade B?")[0].split("\n")


@pytest.mark.parametrize(
    "rows, text",
    [
        ([["Grade", "Notice"], ["B", "6 weeks"]], "Grade: B | Notice: 6 weeks"),
        ([["Racks", "40"], ["Pumps", "2"]], "Racks: 40\nPumps: 2"),
        ([["Site", "Dock"], ["Warden", "Ana"]], "Site: Dock\nWarden: Ana"),
        (
            [
                ["Site", "Day", "Opens"],
                [cell("Dock", '<w:vMerge w:val="restart"/>'), "Mon", "7"],
                [cell("", "<w:vMerge/>"), cell("Shut", '<w:gridSpan w:val="2"/>')],
            ],
            "Site: Dock | Day: Mon | Opens: 7\nSite: Dock | Day / Opens: Shut",
        ),
        (
            [["Site", "Details"], ["Dock", table(["Racks", "4"], ["Pumps", "2"])]],
            "Site: Dock | Details: Racks: 4; Pumps: 2",
        ),
        ([[p("Lock it.") + p("Light it.")]], "Lock it.\nLight it."),
    ],
)
def test_tables_are_read_row_by_row(rows, text):
    assert passages(table(*rows)) == [((), text)]


def test_only_the_accepted_visible_text_is_read():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running header"
    changed = f"{run('Ride ')}<w:del>{run('fast')}</w:del><w:ins>{run('slowly')}</w:ins>{run('secret', '<w:vanish/>')}"
    document.add_comment(document.add_paragraph("End.").runs, text="Too strict?")
    box = f"<w:r><w:pict><w:txbxContent>{p('Boxed.')}</w:txbxContent></w:pict></w:r>"
    control = f"<w:sdt><w:sdtContent>{p('Controlled.')}</w:sdtContent></w:sdt>"
    parts = [p("Riding 3", "TOC1"), p(changed + run(".") + box), control]
    assert passages(*parts, document=document) == [((), "Ride slowly.\nBoxed.\nControlled.\nEnd.")]


def test_links_and_footnotes_stay_with_their_paragraph():
    document = docx.Document()
    key = document.part.relate_to("https://example.org/map", RELATIONSHIP + "hyperlink", is_external=True)
    notes = f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2">{p("Not in winter.")}</w:footnote></w:footnotes>'
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP + "footnotes")
    text = f'<w:hyperlink r:id="{key}">{run("The path")}</w:hyperlink>{run(" is open.")}'
    [passage] = split(read(word(p(text + '<w:r><w:footnoteReference w:id="2"/></w:r>'), document=document), "a.docx"))
    assert passage.text == "The path is open. (Not in winter.)"
    assert passage.links == (Link("The path", "https://example.org/map"),)


BAD = {
    "password": lambda: archives.OLE_SIGNATURE + "EncryptedPackage".encode("utf-16-le"),
    "old Office format": lambda: archives.OLE_SIGNATURE + bytes(600),
    "is a PDF": lambda: b"%PDF-1.7",
    "plain text": lambda: b"Lock your bike.",
    "damaged": lambda: word(p("Lock it."))[:-300],
    "no text": word,
    "Excel": lambda: zipped({"xl/workbook.xml": "<a/>"}),
    "5,000 entries": lambda: zipped({str(n): "" for n in range(5001)}),
    "entities": lambda: zipped({"a.bin": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'.encode("utf-16")}),
    "100 deep": lambda: zipped({"a.xml": "<a>" * 5000}),
    "100 columns": lambda: word(table([cell("Wide", '<w:gridSpan w:val="99999999"/>')])),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_files_are_refused_by_name(cause):
    with pytest.raises(Refusal, match=f"^guide.docx .*{cause}"):
        read(BAD[cause](), "guide.docx")


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_XML_BYTES"])
def test_an_archive_that_unpacks_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 1024**2)
    with pytest.raises(Refusal, match="unpacks to more than the limit of 1 MB"):
        archives.check_archive(zipped({"a.xml": "<a>" + " " * 1024**2}), "a.xlsx")


SOUND = word(p("Lock it."))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 1500), st.integers(0, 255))
def test_a_damaged_archive_is_refused_or_read_correctly(from_end, byte):
    data = bytearray(SOUND)
    data[-from_end] = byte
    try:
        assert [block.text for block in read(bytes(data), "a.docx").blocks] == ["Lock it."]
    except Refusal as refusal:
        assert str(refusal).startswith("a.docx ")
