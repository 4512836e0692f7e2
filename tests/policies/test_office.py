from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Font

from hrassist.errors import Refusal
from policies import readers
from policies.readers.blocks import NotAPolicy
from tests.office_files import opendocument, presentation, zipped

HIDDEN = '<style:style style:name="H" style:family="text"><style:text-properties text:display="none"/></style:style>'
STRUCK = (
    '<style:style style:name="S" style:family="text">'
    '<style:text-properties style:text-line-through-style="solid"/></style:style>'
)


def texts(data, name):
    return [block.text for block in readers.read(data, name).blocks]


def row(*cells, attributes=""):
    inside = "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)
    return f"<table:table-row {attributes}>{inside}</table:table-row>"


def workbook(*rows, change=lambda sheet: None):
    book = Workbook()
    for cells in rows:
        book.active.append(cells)
    change(book.active)
    book.save(file := BytesIO())
    return file.getvalue()


def test_an_odt_gives_its_headings_and_table_without_comments_hidden_or_struck_words():
    body = (
        '<text:h text:outline-level="1">Depot guide</text:h><text:h text:outline-level="2">Boots</text:h>'
        "<text:p>We pay <office:annotation><text:p>Ask Ana</text:p></office:annotation>"
        '<text:span text:style-name="S">£40 </text:span>£60<text:span text:style-name="H"> or £90</text:span>.</text:p>'
        f"<table:table>{row('Grade', 'Notice')}{row('A', '4 weeks')}{row('B', '6 weeks')}</table:table>"
    )
    reading = readers.read(opendocument("text", body, HIDDEN + STRUCK), "guide.odt")
    assert reading.title == "Depot guide"
    assert [block.text for block in reading.blocks] == [
        *("Boots", "We pay £60."),
        *("Grade: A | Notice: 4 weeks", "Grade: B | Notice: 6 weeks"),
    ]


def test_rtf_gives_its_styled_headings_without_hidden_or_deleted_words():
    data = (
        rb"{\rtf1\ansi{\stylesheet{\s0 Normal;}{\s1\b heading 1;}}\pard\s1 Boots\par"
        rb"\pard\plain We pay {\deleted \'a340 }\'a360{\v  or \u163\'a390}.\par\pard\s1 Gloves\par"
        rb"\pard\plain Two pairs.\par}"
    )
    blocks = readers.read(data, "guide.rtf").blocks
    assert [(block.text, block.level) for block in blocks] == [
        *(("Boots", 1), ("We pay £60.", 0)),
        *(("Gloves", 1), ("Two pairs.", 0)),
    ]


TABBED = {
    "a.rtf": rb"{\rtf1 {\b Grade\tab Limit}\par A\tab $500{\super 1}\par B\tab $700\par}",
    "a.odt": opendocument(
        "text",
        '<text:p>Grade<text:tab/>Limit</text:p><text:p>A<text:tab/>$500<text:span text:style-name="U">1</text:span>'
        "</text:p><text:p>B<text:tab/>$700</text:p>",
        '<style:style style:name="U"><style:text-properties style:text-position="super 58%"/></style:style>',
    ),
}


@pytest.mark.parametrize("name", TABBED)
def test_a_table_typed_with_tabs_is_a_table_and_a_note_mark_is_no_digit(name):
    assert texts(TABBED[name], name) == ["Grade: A | Limit: $500 ¹", "Grade: B | Limit: $700"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*"{}\\", "\\v ", "\\super ", "\\bin9 ", "\\u-1", "\\par ", "\\'e", "\\cell ", "ab "])))
def test_any_rtf_is_read_or_refused_by_name(parts):
    try:
        assert texts(("{\\rtf1 " + "".join(parts) + "}").encode(), "a.rtf")
    except Refusal as refusal:
        assert "a.rtf" in str(refusal)


def test_slides_are_sections_without_speaker_notes_or_hidden_slides():
    data = presentation(("Boots", "We pay £60.", True), ("Cuts", "Not yet.", False), ("Gloves", "Two pairs.", True))
    assert texts(data, "kit.pptx") == ["Boots", "We pay £60.", "Gloves", "Two pairs."]


def test_a_sheet_gives_each_of_its_tables_as_shown():
    def change(sheet):
        sheet["B4"].number_format, sheet["C4"].number_format = '"£"0.00', "0%"
        sheet.row_dimensions[5].hidden = True
        sheet["A6"].font = sheet["B6"].font = Font(strike=True)

    rates = [["City", "Rate", "Advance"], ["Leeds", 52.5, 0.8], ["Hull", 1], ["York", 2]]
    data = workbook(["Daily rates"], [], *rates, [], ["Vehicle", "Rate"], ["Van", 3], change=change)
    assert texts(data, "rates.xlsx") == ["City: Leeds | Rate: £52.50 | Advance: 80%", "Vehicle: Van | Rate: 3"]


def test_an_ods_leaves_out_hidden_sheets_rows_and_columns():
    hide, off = 'table:visibility="collapse"', '<style:table-properties table:display="false"/>'
    columns = f'<table:table-column table:number-columns-repeated="2"/><table:table-column {hide}/>'
    rows = row("City", "Rate", "Cost") + row("Leeds", "£52", "£9") + row("Hull", "£1", attributes=hide)
    old = f'<table:table table:name="Old" table:style-name="Off">{row("York", "£2")}</table:table>'
    body = f'<table:table table:name="Rates">{columns}{rows}</table:table>{old}'
    data = opendocument("spreadsheet", body, f'<style:style style:name="Off" style:family="table">{off}</style:style>')
    assert texts(data, "rates.ods") == ["City: Leeds | Rate: £52"]


def test_a_list_of_staff_is_no_policy_but_a_list_of_contacts_is():
    with pytest.raises(NotAPolicy, match=r"staff\.xlsx looks like records of people"):
        texts(workbook(["Staff"], ["Name", "Salary"], ["Ana", 52000]), "staff.xlsx")
    assert texts(workbook(["Name", "Role", "Phone"], ["Ana", "First aid", "x12"]), "help.xlsx")


ODT = opendocument("text", "<text:p>Two locks.</text:p>")
with ZipFile(BytesIO(ODT)) as package:
    PARTS = {name: package.read(name) for name in package.namelist()}
BAD = [
    ("a.odt", ODT[:-40], "is damaged"),
    ("a.odt", zipped(PARTS | {"content.xml": "<a"}), "is damaged"),
    ("a.odt", zipped(PARTS | {"content.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}), "declares XML entities"),
    ("a.odt", zipped(PARTS | {"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "password"),
    ("a.odt", b"Plain words.", "is not a .odt file"),
    ("a.pptx", ODT, "holds a .odt file"),
    ("a.pptx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
    ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "is damaged"),
    ("a.rtf", rb"{\rtf1 Two {\b locks", "cut short"),
    ("a.rtf", rb"{\rtf1" + b"{" * 200, "nests"),
    ("a.xlsx", workbook(), "has no text"),
]


@pytest.mark.parametrize(("name", "data", "cause"), BAD, ids=[f"{name} {cause}" for name, _, cause in BAD])
def test_a_bad_file_is_refused_by_name(name, data, cause):
    with pytest.raises(Refusal, match=f"{name} .*{cause}"):
        readers.read(data, name)
