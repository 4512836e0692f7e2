import io
import re
from datetime import date, timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from openpyxl import Workbook

from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.expenses.models import Expense
from hrassist.intake.employees.services import import_employees
from hrassist.intake.expenses.services import import_expenses
from hrassist.intake.imports import remembered
from hrassist.intake.imports.models import RememberedMapping, Upload
from hrassist.intake.previews import services
from hrassist.system.audit.models import AuditEntry

EMPLOYEES = "/admin/employees/employee/"
EXPENSES = "/admin/expenses/expense/"
PIA = b"id,name\nE7,Pia Lund\n"
IBAN = "DE89370400440532013000"


def upload(client, content, to=EMPLOYEES, name="staff.csv", **fields):
    return client.post(f"{to}import/", {"file": SimpleUploadedFile(name, content), **fields}, follow=True)


def choose(client, page, columns=None, **answers):
    """Send the columns page as a browser would, with some choices changed."""
    form = page.context["form"]
    values = {field.name: field.value() or "" for field in form} | answers
    for column, field, _ in form.rows():
        if column.header in (columns or {}):
            values[field.name] = columns[column.header]
    return client.post(page.context["action"], values, follow=True)


def confirm(client, page, **fields):
    values = {"confirm": "", "revision": page.context["upload"].revision, **fields}
    return client.post(page.wsgi_request.get_full_path(), values, follow=True)


def pia():
    return Employee.objects.filter(employee_id="E7").first()


def test_each_column_shows_samples_and_who_will_see_it(hr):
    page = upload(hr, b"id,name,Hire date,Salary (EUR),Shoe\nE7,<b>Pia</b>,2020-01-05,3100,39\n")
    assert [(column.target, audience) for column, _, audience in page.context["form"].rows()] == [
        ("employee_id", "Everyone"),
        ("name", "Everyone"),
        ("hire_date", "The employee, their managers and HR"),
        ("pay", "The employee and HR"),
        ("own", "The employee and HR"),
    ]
    assert "&lt;b&gt;Pia" in page.text


def test_an_unfamiliar_value_is_asked_about_once_and_the_answer_can_be_taken_back(hr):
    content = b"id,name,pay,pay basis\nE7,Pia Lund,310,Shift\nE8,Bo Ek,19,Hourly\n"
    page = choose(hr, upload(hr, content))
    assert "What does &quot;Shift&quot; in &quot;pay basis&quot; mean?" in page.text
    page = choose(hr, page, **{"value:pay basis: Shift": "day"})
    page = hr.post(page.wsgi_request.get_full_path(), {"answer": "", "currency": "EUR"}, follow=True)
    confirm(hr, page)
    assert (pia().pay_period, pia().pay_currency) == ("day", "EUR")
    assert "asked" not in choose(hr, upload(hr, content)).context
    assert choose(hr, upload(hr, content), **{"value:pay basis: Shift": ""}).context["asked"]


def test_an_implausible_expense_file_is_imported_only_once_its_reason_is_accepted(hr):
    content = b"employee id,date,category,amount,currency\nE2,2025-03-31,Overtime,310,EUR\n"
    page = choose(hr, upload(hr, content, EXPENSES))
    assert "looks like a payroll" in page.text
    page = confirm(hr, page)
    assert not Expense.objects.exists()
    confirm(hr, page, accept=re.search(r'name="accept" value="([^"]+)"', page.text)[1])
    assert Expense.objects.get().amount == 310


def test_the_preview_shows_old_and_new_values_and_changes_nothing(hr):
    page = choose(hr, upload(hr, b"id,name,position,manager\nE2,Tariq Whitlock,Artist,E1\nE7,Pia Lund,Cook,Zed Orr\n"))
    assert "<del>Designer</del> → <strong>Artist</strong>" in page.text
    assert "Zed Orr" in page.context["unlinked"][0]
    assert pia() is None


def test_confirming_twice_imports_once_and_deletes_the_file(hr, cast):
    page = choose(hr, upload(hr, PIA))
    waiting = Upload.objects.get()
    sheet = services.sheet_of(waiting)
    assert "staff.csv was imported" in confirm(hr, page).text
    assert "no longer waiting" in confirm(hr, page).text
    with pytest.raises(Refusal, match="no longer waiting"):
        services.confirm(waiting, sheet, revision="1", link_logins=False, actor=cast.hr.user)
    assert AuditEntry.objects.get(event="employees.imported").actor_id == cast.hr.user.pk
    assert pia().name == "Pia Lund"
    assert not default_storage.exists(waiting.path)


def test_a_preview_confirms_only_the_choices_that_it_showed(hr):
    columns = upload(hr, b"id,name,Note\nE7,Pia Lund,Cook\n")
    earlier = choose(hr, columns)
    choose(hr, columns, {"Note": "position"})
    assert "The choices changed" in confirm(hr, earlier).text
    assert pia() is None


def test_an_upload_belongs_to_its_uploader(hr, administrator, signed_in):
    page = choose(hr, upload(hr, PIA))
    other = signed_in(administrator)
    assert "Pia" not in other.get(page.context["columns_url"], follow=True).text
    confirm(other, page)
    other.post(page.context["columns_url"], {"cancel": ""})
    assert (pia(), Upload.objects.count()) == (None, 1)


def test_a_cancelled_or_day_old_file_is_deleted(hr):
    pages = [upload(hr, PIA) for _ in range(3)]
    cancelled, old, fresh = (page.context["upload"] for page in pages)
    hr.post(pages[0].context["action"], {"cancel": ""})
    Upload.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(hours=25))
    services.delete_expired()
    assert [default_storage.exists(each.path) for each in (cancelled, old, fresh)] == [False, False, True]
    assert Upload.objects.get() == fresh


@pytest.mark.parametrize(
    ("to", "content", "answer"),
    [
        (EMPLOYEES, b"id,name,hire date\nE7,Pia Lund,03/04/2021\n", {"date_order": "dmy"}),
        (EMPLOYEES, b"id\tname\tSalary (EUR)\nE7\tPia Lund\t52.000\n", {"decimal_mark": ","}),
        (EXPENSES, b"employee id,date,amount\nE2,2026-01-05,12.50\n", {"currency": "eur"}),
    ],
)
def test_what_the_file_leaves_open_is_asked_on_the_page(hr, to, content, answer):
    page = choose(hr, upload(hr, content, to))
    assert [field.name for field in page.context["asked"]] == list(answer)
    assert "--" not in page.context["problem"]
    assert "was imported" in confirm(hr, choose(hr, page, **answer)).text


def test_the_currency_of_pay_is_asked_in_the_preview(hr):
    page = choose(hr, upload(hr, b"id,name,Salary\nE7,Pia Lund,3100\n"))
    assert page.context["asks_currency"]
    url = page.wsgi_request.get_full_path()
    assert "is not a currency code" in hr.post(url, {"answer": "", "currency": "beans"}).text
    confirm(hr, hr.post(url, {"answer": "", "currency": "chf"}, follow=True))
    assert pia().pay_currency == "CHF"


def test_a_bad_cell_or_file_names_the_cause(hr):
    page = choose(hr, upload(hr, b"id,name,hire date\nE7,Pia Lund,2020-01-05\nE8,Bo Ek,2020-13-45\n"))
    assert "staff.csv, row 3" in page.context["problem"]
    assert "is empty" in upload(hr, b"\n\n").text
    assert Upload.objects.count() == 1


def test_two_columns_cannot_hold_one_field(hr):
    assert "cannot both hold" in choose(hr, upload(hr, b"id,name,Note\nE7,Pia Lund,x\n"), {"Note": "name"}).text


def test_correcting_one_column_does_not_publish_another(hr):
    page = upload(hr, b"id,name,Position,Title\nE7,Pia Lund,Cook,Baker\n")
    [header] = [column.header for column, *_ in page.context["form"].rows() if column.target == "position"]
    confirm(hr, choose(hr, page, {header: "skip"}))
    assert pia().position == ""


def test_a_sensitive_column_needs_an_audited_opt_in_and_is_never_shown(hr):
    content = f"id,name,IBAN,Shoe\nE7,Pia Lund,{IBAN},39\n".encode()
    confirm(hr, choose(hr, upload(hr, content)))
    assert pia().extra == {"shoe": "39"}
    columns = upload(hr, content)
    assert choose(hr, columns, {"IBAN": "position"}).context["form"].errors
    preview = choose(hr, columns, {"IBAN": "own"})
    assert IBAN not in columns.text + preview.text
    confirm(hr, preview)
    assert pia().extra["iban"] == IBAN
    assert AuditEntry.objects.get(event="imports.sensitive_included").content.details["columns"] == "IBAN"


@pytest.mark.parametrize("tick", [{}, {"link_logins": "on"}])
def test_an_existing_login_is_linked_only_on_request(hr, tick):
    user = User.objects.create(username="pia", email="pia@example.com")
    page = choose(hr, upload(hr, b"id,name,email\nE7,Pia Lund,pia@example.com\n"))
    assert "The account pia has the email" in page.text
    confirm(hr, page, **tick)
    assert pia().user == (user if tick else None)


def test_choices_serve_the_next_file_everywhere_until_forgotten(hr):
    first = upload(hr, b"Zork,name,hire date\nE7,Pia Lund,03/04/2021\n")
    confirm(hr, choose(hr, first, {"Zork": "employee_id"}, date_order="mdy"))
    later = b"name,ZORK,hire date\nBo Ek,E8,05/06/2021\n"
    assert choose(hr, upload(hr, later)).context["step"] == "preview"
    import_employees(later, "later.csv", actor=None)
    assert Employee.objects.get(employee_id="E8").hire_date == date(2021, 5, 6)
    url = f"/admin/imports/rememberedmapping/{RememberedMapping.objects.get().pk}/"
    assert "month first" in hr.get(url).text
    hr.post(url, {"forget": ""})
    with pytest.raises(Refusal):
        import_employees(later, "later.csv", actor=None)


def test_a_remembered_choice_can_be_overruled(hr):
    content = b"id,name,Note\nE7,Pia Lund,Cook\n"
    confirm(hr, choose(hr, upload(hr, content), {"Note": "skip"}))
    assert remembered.corrections_for("employees", ["id", "name", "Note"]) == {"Note": "skip"}
    assert import_employees(content, "a.csv", actor=None, corrections={"note": "unit"}, dry_run=True).updated
    confirm(hr, choose(hr, upload(hr, content), {"Note": "own"}))
    assert pia().extra == {"note": "Cook"}
    assert not RememberedMapping.objects.exists()


def test_hr_names_the_expense_column_that_was_not_recognised(hr):
    page = choose(hr, upload(hr, b"employee id,date,Zork\nE2,2026-01-05,12 EUR\n", EXPENSES))
    assert "under “Holds”" in page.context["problem"]
    preview = choose(hr, page, {"Zork": "amount"})
    assert preview.context["totals"] == [("EUR", "12.00")]
    confirm(hr, preview)
    import_expenses(b"employee id,date,Zork\nE2,2026-01-06,3 EUR\n", "next.csv", actor=None)
    assert Expense.objects.count() == 2


def test_balances_come_from_a_workbook_of_their_own(hr, cast):
    book, file = Workbook(), io.BytesIO()
    for sheet, days in ((book.active, 9), (book.create_sheet("June"), 3.5)):
        sheet.append(["Employee id", "Annual leave balance"])
        sheet.append(["E2", days])
    book.save(file)
    confirm(hr, choose(hr, upload(hr, file.getvalue(), name="leave.xlsx", worksheet="June")))
    assert cast.employee.balances.get(leave_type__key="annual_leave").amount == 3.5


def test_the_export_is_audited_and_safe_in_a_spreadsheet(hr):
    Employee.objects.filter(employee_id="E2").update(position="=1+1")
    response = hr.post(f"{EMPLOYEES}export/")
    assert ",'=1+1," in response.text
    assert "attachment" in response["Content-Disposition"]
    assert AuditEntry.objects.filter(event="employees.exported").count() == 1


def test_a_manager_can_neither_import_nor_export(cast, signed_in):
    manager = signed_in(cast.manager.user)
    steps = [f"{to}import/{step}" for to in (EMPLOYEES, EXPENSES) for step in ("", "columns/", "preview/")]
    for url in [*steps, f"{EMPLOYEES}export/", "/admin/imports/rememberedmapping/"]:
        assert (manager.get(url).status_code, manager.post(url).status_code) == (403, 403), url
