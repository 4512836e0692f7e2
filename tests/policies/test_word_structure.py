"""What Word files show without declaring it."""

from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from policies.readers import Kind, read
from tests.policies.test_word_reader import BOLD, RELATIONSHIP, p, passages, run, table, word, zipped

RAISED = '<w:vertAlign w:val="superscript"/>'


def numbered(*levels, restart=False):
    """A document whose list 90 has these (format, pattern) levels, and whose list 91 shares them."""
    document = docx.Document()
    scheme = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (kind, text) in enumerate(levels)
    )
    override = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>' * restart
    lists = "".join(
        f'<w:num w:numId="{key}"><w:abstractNumId w:val="90"/>{own}</w:num>' for key, own in ((90, ""), (91, override))
    )
    xml = f'<w:a {nsdecls("w")}><w:abstractNum w:abstractNumId="90">{scheme}</w:abstractNum>{lists}</w:a>'
    document.part.numbering_part.element.extend(list(parse_xml(xml)))
    return document


def clause(text, depth, style="", key=90):
    return p(text, style, settings=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr>')


def tabbed(line, look=""):
    return p("<w:r><w:tab/></w:r>".join(run(text, look) for text in line.split("\t")))


def blocks(*parts, document=None):
    return read(word(*parts, document=document), "guide.docx").blocks


LEGAL = (("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"))


@pytest.mark.parametrize("style", ["Heading1", ""], ids=["styled", "body type"])
def test_automatic_numbers_are_counted_as_word_shows_them(style):
    parts = [("Bikes", 0, style), ("Lock them.", 1), ("Bring:", 1), ("a lock;", 2), ("a light.", 2)]
    parts += [("Cars", 0, style), ("Park them.", 1), ("Nose first.", 2)]
    found = blocks(*(clause(*part) for part in parts), document=numbered(*LEGAL))
    assert [block.number for block in found] == ["1.", "1.1", "1.2", "(a)", "(b)", "2.", "2.1", "(a)"]
    assert [block.text for block in found if block.kind == Kind.HEADING] == ["Bikes", "Cars"]


@pytest.mark.parametrize(("restart", "last"), [(False, "III."), (True, "I.")])
def test_a_second_list_counts_on_unless_it_restarts(restart, last):
    parts = [clause("Lock it.", 0), clause("Light it.", 0), p("Then walk."), clause("Sign in.", 0, key=91)]
    assert blocks(*parts, document=numbered(("upperRoman", "%1."), restart=restart))[-1].number == last


def test_a_worded_label_stays_in_the_text():
    document = numbered(("decimal", "Warning %1:"))
    assert passages(clause("A talk.", 0), clause("A letter.", 0), document=document) == [
        ((), "- Warning 1: A talk.\n- Warning 2: A letter.")
    ]


def test_a_typed_superscript_is_a_note_and_no_digit():
    parts = [p(run("The grant is €700") + run("1", RAISED) + run(".")), p("Ask early.")]
    assert passages(*parts, p(run("1", RAISED) + run(" Before tax."))) == [
        ((), "The grant is €700. (Before tax.)\nAsk early.")
    ]


@pytest.mark.parametrize("head", [BOLD, ""], ids=["bold", "plain"])
def test_a_table_typed_with_tabs_has_rows(head):
    rows = [tabbed("Shift\t\tAllowance", head), tabbed("Late\t\t\t£12 a night"), tabbed("\tEarly \t£7 a day")]
    assert passages(p("Porters get:"), *rows) == [
        ((), "Porters get:\nShift: Late | Allowance: £12 a night\nShift: Early | Allowance: £7 a day")
    ]


def test_a_short_tabbed_row_gets_no_column_names_and_is_doubted():
    data = word(tabbed("Years\t\tGift\t\tDays", BOLD), tabbed("5\t\t£50\t\t1"), tabbed("10\t\t\t\t\t3"))
    reading = read(data, "a.docx")
    assert [block.text for block in reading.blocks] == ["Years: 5 | Gift: £50 | Days: 1", "10 | 3"]
    assert len(reading.doubtful_tables) == 1


def test_clauses_typed_with_a_tab_are_no_table():
    found = blocks(p("Bring:"), tabbed("(a)\ta lock;"), tabbed("(b)\ta light."))
    assert [(block.number, block.text) for block in found[1:]] == [("(a)", "a lock;"), ("(b)", "a light.")]


def test_short_lines_after_a_lead_in_are_a_list():
    parts = [p("We close on the days listed below. Pay is unchanged."), p("Harbour Day"), p("Audit Monday")]
    assert [block.kind for block in blocks(*parts, p("Ask first."))] == ["paragraph", "item", "item", "paragraph"]


@pytest.mark.parametrize(
    ("tick", "cross"),
    [
        [f'<w:r><w:sym w:font="Wingdings" w:char="{code}"/></w:r>' for code in ("F0FC", "F0FB")],
        [run(letter, '<w:rFonts w:ascii="Wingdings"/>') for letter in "üû"],
        [run(letter, '<w:rFonts w:ascii="Wingdings 2"/>') for letter in "\uf050O"],
    ],
)
def test_ticks_in_a_symbol_font_are_read(tick, cross):
    assert passages(table(["Cover", "Staff", "Interns"], ["Dental", p(tick), p(cross)])) == [
        ((), "Cover: Dental | Staff: ✓ | Interns: ✗")
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<w:sym w:font="Webdings" w:char="F021"/>', "symbols in the font Webdings"),
        ('<w:drawing><chart xmlns="http://schemas.openxmlformats.org/drawingml/2006/chart"/></w:drawing>', "a chart"),
    ],
)
def test_what_cannot_be_read_is_named(content, cause):
    reading = read(word(p(run("Lock it.") + f"<w:r>{content}</w:r>")), "a.docx")
    assert reading.warnings == (f"a.docx holds {cause}, which could not be read.",)


def test_smartart_is_read_as_a_list_in_its_own_order():
    spaces = 'xmlns:d="http://schemas.openxmlformats.org/drawingml/2006/diagram" ' + nsdecls("a")
    names = {"2": "Appeal", "1": "Talk", "3": "Within 5 days"}
    points = "".join(
        f'<d:pt modelId="{k}"><d:t><a:p><a:r><a:t>{t}</a:t></a:r></a:p></d:t></d:pt>' for k, t in names.items()
    )
    joins = "".join(f'<d:cxn srcId="{a}" destId="{b}" srcOrd="{n}"/>' for a, b, n in ("021", "010", "130"))
    xml = f'<d:dataModel {spaces}><d:pt modelId="0" type="doc"/>{points}{joins}</d:dataModel>'
    document = docx.Document()
    part = Part(PackURI("/word/diagrams/data1.xml"), "application/xml", xml.encode(), document.part.package)
    key = document.part.relate_to(part, RELATIONSHIP + "diagramData")
    found = blocks(
        p("Steps:"), p(f'<w:r><w:drawing><d:relIds {spaces} r:dm="{key}"/></w:drawing></w:r>'), document=document
    )
    assert [(block.level, block.text) for block in found[1:]] == [(1, "Talk"), (2, "Within 5 days"), (1, "Appeal")]


def strict(data):
    with ZipFile(BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for kind in (b"officeDocument", b"wordprocessingml", b"spreadsheetml", b"drawingml"):
        usual, other = b"schemas.openxmlformats.org/%s/2006" % kind, b"purl.oclc.org/ooxml/%s" % kind
        parts = {name: part.replace(usual, other) for name, part in parts.items()}
    return zipped(parts)


def test_strict_open_xml_is_read_like_the_usual_kind():
    data = word(p("Bikes", "Heading1"), p("Lock it."), table(["Site", "Rate"], ["Dock", "4"]))
    assert read(strict(data), "a.docx") == read(data, "a.docx")
