import re
from datetime import datetime
from decimal import Decimal
from io import BytesIO
from zipfile import ZipFile

import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.files.tables import numbers
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.delimited import read_table
from hrassist.files.tables.workbook_cells import text_of
from hrassist.intake.employees.mapping import recognise
from hrassist.intake.employees.services import import_employees
from hrassist.intake.expenses.services import import_expenses
from tests.office_files import opendocument, zipped

SHEET = "xl/worksheets/sheet1.xml"


def workbook(formats=None, merged=(), hidden=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cell, number_format in (formats or {}).items():
        sheet[cell].number_format = number_format
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(file := BytesIO())
    return file.getvalue()


def edited(data, pattern, replacement, part=SHEET):
    with ZipFile(BytesIO(data)) as source, ZipFile(file := BytesIO(), "w") as target:
        for name in source.namelist():
            content, count = (
                re.subn(pattern, replacement, source.read(name)) if name == part else (source.read(name), 1)
            )
            assert count
            target.writestr(name, content)
    return file.getvalue()


def rows(data, sheet=""):
    return list(read_table(data, "staff.xlsx", recognise, sheet).rows())


def test_typed_cells_need_no_question_about_order_or_decimals(db):
    staff = [["ID", "Name", "Hire date", "Salary", "PTO (h)"], [42, "Ana", datetime(2021, 3, 4, 9), 52.125, 0.1 + 0.2]]
    import_employees(workbook({"A2": "00000", "D2": "#,##0.00\\ [$€-407]"}, Staff=staff), "staff.xlsx", actor=None)
    ana = Employee.objects.get(employee_id="00042")
    assert (ana.hire_date.isoformat(), ana.pay, ana.pay_currency) == ("2021-03-04", Decimal("52.125"), "EUR")
    assert ana.balances.get().amount == Decimal("0.3")


def test_a_strict_open_xml_workbook_is_read_like_the_usual_kind():
    data = strict = workbook(Staff=[["ID", "Name"], ["E1", "Ana"]])
    for part in ("_rels/.rels", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", SHEET):
        usual = rb"schemas\.openxmlformats\.org/(officeDocument|spreadsheetml)/2006"
        strict = edited(strict, usual, rb"purl.oclc.org/ooxml/\1", part)
    assert rows(strict) == rows(data) != []


def test_expenses_come_from_a_workbook_too(cast):
    data = workbook({"C2": '"£"#,##0.00'}, Cards=[["Staff No", "Date", "Amount"], ["E2", datetime(2026, 1, 2), 7.5]])
    assert import_expenses(data, "cards.xlsx", actor=None).totals == {"GBP": Decimal("7.5")}


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (42, '"E-"0000', "E-0042"),
        (42, "000\\-000", "000-042"),
        (123456, "0000", "123456"),
        (1042.0, "General", "1042"),
        (1042, "#,##0.00", "1042"),
        (12.5, "00", "12.5"),
        (0.8, "0%", "80%"),
        (123456789012345678, "0", "1.23456789012346E+17"),
        (" Ana\xa0Ng_x000D_", "@", "Ana Ng"),
    ],
)
def test_a_cell_keeps_what_its_format_adds_to_its_meaning(value, number_format, text):
    assert text_of(value, number_format) == text


@given(st.decimals(-(10**9), 10**9, places=3))
def test_a_typed_number_reads_back_and_never_reads_two_ways(value):
    text = text_of(float(value), "General")
    assert numbers.parse(text, ".").value == value
    assert numbers.mark_clue(text) in ("", ".")


def test_merged_titles_are_skipped_and_a_merged_department_fills_its_rows():
    staff = [["Staff list"], [], ["ID", "Name", "Department"], [1, "Ana", "Legal"], [2, "Bo"], [3, "Cy"]]
    found = rows(workbook(merged=["A1:C2", "C4:C5"], Staff=staff))
    assert found == [(4, ["1", "Ana", "Legal"]), (5, ["2", "Bo", "Legal"]), (6, ["3", "Cy", ""])]


def test_a_header_of_two_merged_rows_keeps_every_label():
    staff = [["ID", "Office", "Name", None], [None, None, "First name", "Last name"], [1, "Bonn", "Ana", "Ng"]]
    table = read_table(workbook(merged=["A1:A2", "B1:B2", "C1:D1"], Staff=staff), "staff.xlsx", recognise)
    assert table.headers == ["ID", "Office", "First name", "Last name"]


def test_the_visible_sheet_with_the_table_is_read_and_the_others_are_named():
    old, staff = [["ID", "Name", "Office"], [9, "Old", "X"]], [["ID", "Name"], [1, "Ana"]]
    table = read_table(workbook(hidden=["Old"], Cover=[["Read me"]], Old=old, Staff=staff), "staff.xlsx", recognise)
    assert list(table.rows()) == [(2, ["1", "Ana"])]
    assert '"Cover", "Old"' in table.notices[0]


def test_two_sheets_with_the_same_columns_are_asked_about(db):
    data = workbook(May=[["ID", "Name"], [1, "Ana"]], June=[["ID", "Name"], [2, "Bo"]])
    with pytest.raises(Refusal, match='same columns on "May" and "June"'):
        rows(data)
    with pytest.raises(Refusal, match='no sheet "July"'):
        rows(data, "July")
    import_employees(data, "staff.xlsx", actor=None, hints=Hints(sheet="june"))
    assert Employee.objects.get().name == "Bo"


def test_a_formula_gives_its_saved_result_and_is_refused_without_one():
    data = workbook(Staff=[["ID", "Name", "Salary"], [1, "Ana", "=2*21"], ["Total", None, "=SUM(C2)"]])
    with pytest.raises(Refusal, match='row 2, column "Salary": the formula has no saved result'):
        rows(data)
    assert rows(edited(data, rb"21</f><v ?(/>|></v>)", b"21</f><v>42</v>")) == [(2, ["1", "Ana", "42"])]


def test_rows_beyond_the_declared_range_are_read():
    data = edited(workbook(Staff=[["ID", "Name"], [1, "Ana"]]), b'ref="A1:B2"', b'ref="A1"')
    assert rows(data) == [(2, ["1", "Ana"])]


HEADER = ["ID", "Name", "Department", "Hire date", "Salary", "FTE"]
TYPED = [
    (2, ["00042", "Ana Ng", "Legal", "2021-03-04", "52.5 EUR", "80%"]),
    (3, ["7", "Bo", "Legal", "", "", ""]),
]


def test_an_xls_keeps_what_its_formats_say():
    book = xlwt.Workbook()
    book.add_sheet("Old").visibility = 1
    book.get_sheet(0).write(0, 0, "ID")
    sheet = book.add_sheet("Staff")
    ana = [(42, "00000"), ("Ana Ng", "@"), None, (datetime(2021, 3, 4), "D/M/YY"), (52.5, "0.00 [$EUR]"), (0.8, "0%")]
    for column, (header, cell) in enumerate(zip(HEADER, ana, strict=True)):
        sheet.write(0, column, header)
        if cell:
            sheet.write(1, column, cell[0], xlwt.easyxf(num_format_str=cell[1]))
    sheet.write_merge(1, 2, 2, 2, "Legal")
    sheet.write(2, 0, 7)
    sheet.write(2, 1, "Bo")
    book.save(file := BytesIO())
    assert rows(file.getvalue()) == TYPED


def ods(*lines):
    def cell(shown, attributes=""):
        return f"<table:table-cell {attributes}>{shown and f'<text:p>{shown}</text:p>'}</table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(cell(*each) for each in line)}</table:table-row>" for line in lines)
    rest = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    return opendocument("spreadsheet", f'<table:table table:name="Staff">{body}{rest}</table:table>')


def test_an_ods_keeps_what_its_types_say():
    ana = [
        ("00042", 'office:value-type="float" office:value="42"'),
        ("Ana<text:s/>Ng",),
        ("Legal", 'table:number-rows-spanned="2"'),
        ("04.03.21", 'office:value-type="date" office:date-value="2021-03-04"'),
        ("52,50 €", 'office:value-type="currency" office:currency="EUR" office:value="52.5"'),
        ("80 %", 'office:value-type="percentage" office:value="0.8"'),
    ]
    bo = [("7,00", 'office:value-type="float" office:value="7"'), ("Bo",), ("", 'table:number-columns-repeated="9999"')]
    assert rows(ods(zip(HEADER), ana, bo)) == TYPED
    with pytest.raises(Refusal, match='row 2, column "Name": the formula has no saved result'):
        rows(ods(zip(HEADER), [("1",), ("", 'table:formula="of:=1"')]))


def test_strict_open_xml_is_read():
    with ZipFile(BytesIO(workbook(Staff=[["ID", "Name"], [1, "Ana"]]))) as package:
        usual = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
        parts = {n: re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", package.read(n)) for n in package.namelist()}
    assert rows(zipped(parts)) == [(2, ["1", "Ana"])]


SMALL = workbook(Staff=[["ID", "Name"], [1, "Ana"]])
BROKEN = {
    "password": b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
    "not a workbook": b"\xd0\xcf\x11\xe0" + bytes(600),
    "damaged": SMALL[:-200],
    "cannot be opened": edited(SMALL, b"<v>1</v>", b"<v>one</v>"),
    "spans more than": edited(SMALL, b'<row r="2"', b'<row r="2000000000"'),
    "is empty": workbook(Staff=[]),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_workbook_that_cannot_be_read_is_refused_by_name(cause):
    with pytest.raises(Refusal, match=rf"staff\.xlsx.*{cause}"):
        rows(BROKEN[cause])
