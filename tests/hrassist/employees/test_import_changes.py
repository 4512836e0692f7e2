import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hrassist.accounts.models import User
from hrassist.employees.models import Column, Employee, LeaveBalance
from hrassist.errors import Refusal
from hrassist.intake.employees.services import import_employees
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry


@pytest.mark.parametrize("reference", ["020", "20", "ZOE@example.com", "zoe  lund", '"Lund, Zoë"', "Zoë Lund (020)"])
def test_a_manager_listed_later_is_linked_by_id_email_or_name(load, reference):
    load(f"id,name,email,manager\n010,Ana Ng,,{reference}\n020,Zoë Lund,zoe@example.com,")
    assert Employee.objects.get(employee_id="010").manager.name == "Zoë Lund"


@pytest.mark.parametrize(
    ("reference", "cause"),
    [("Bo Ek", "fit several employees"), ("Bo", "are not employees"), ("Cy Oh (2)", "are not employees")],
)
def test_a_missing_or_ambiguous_manager_is_reported_and_replaces_the_old_link(load, reference, cause):
    load("id,name,manager\n1,Ana,4\n2,Bo Ek,\n3,Bo Ek,\n4,Cy Oh,")
    plan = load(f"id,manager\n1,{reference}")
    assert Employee.objects.values_list("manager", "unlinked_manager").get(employee_id="1") == (None, reference)
    assert f'{cause}, so nobody was linked: 1 ("{reference}" in row 2)' in plan.unlinked_managers[0]


def test_a_loop_through_stored_records_is_refused(load):
    load("id,name,manager\n1,Ana,2\n2,Bo,3\n3,Cy,3")
    with pytest.raises(Refusal, match=r'row 2, column "manager": the reporting line is a loop'):
        load("id,manager\n3,1")
    assert Employee.objects.get(employee_id="3").manager is None


def test_a_missing_column_keeps_stored_values_and_an_empty_cell_clears_them(load):
    load("id,name,position,manager,pay (EUR),sick days,PTO hours,Locker\n1,Ana,Clerk,2,900,3,8,K1\n2,Bo,,,,,,")
    load("id,pay,PTO\n1,950,16")
    ana = Employee.objects.get(employee_id="1")
    assert (ana.position, ana.manager.name, ana.pay, ana.pay_currency) == ("Clerk", "Bo", 950, "EUR")
    assert ana.extra == {"locker": "K1"}
    assert set(ana.balances.values_list("leave_type__unit", "amount")) == {("days", 3), ("hours", 16)}
    load("id,position,manager,sick days,Locker\n1,,,,")
    ana.refresh_from_db()
    assert (ana.position, ana.manager, ana.extra, ana.balances.count()) == ("", None, {}, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name,pay\n1,Ana,5\n2,Bo,lots", 'row 3, column "pay": "lots" is not a number'),
        ("id,name,pay,currency\n1,Ana,5,EUR\n2,Bo,5,XYZ", 'row 3, column "currency": "XYZ" is not a currency'),
        ("id,name\n1,Ana\n1,Bo", 'row 3, column "id": "1" is also in row 2'),
        ("id,name\n1,Ana\n,Bo", 'row 3, column "id": the employee id is empty'),
        ("id,name\n1,Ana\n2,", 'row 3, column "name": the name is empty'),
        ("id,name\n1.2E+11,Ana", "a spreadsheet has rounded"),
        ("id,name,hired\n1,Ana,25/03/2021\n2,Bo,03/25/2021", 'row 3, column "hired": .* different orders'),
        ("id,name,pay,pay\n1,Ana,5,6", "two columns have this header"),
        ("name,pay\nAna,5", "no column is an employee id"),
        ("id,name\n", "no employees"),
    ],
)
def test_a_bad_file_names_its_fault_and_stores_nothing(load, text, message):
    with pytest.raises(Refusal, match=rf"^staff\.csv.*{message}"):
        load(text)
    assert not any(model.objects.exists() for model in (Employee, Column, LeaveBalance, AuditEntry))


def test_an_id_that_lost_its_zeros_does_not_create_a_second_person(load):
    load("id,name\n0042,Ana Ng")
    with pytest.raises(Refusal, match='has the name of employee "0042"'):
        load("id,name\n42,Ana Ng")


def test_a_unit_cannot_change_under_balances_that_stay(load):
    load("id,name,PTO (days)\n1,Ana,5\n2,Bo,6")
    with pytest.raises(Refusal, match="stored in days"):
        load("id,PTO (hours)\n1,40")


def test_an_import_is_audited_and_drops_cached_data(cast):
    count = generations.Cached(Employee.objects.count, generations.EMPLOYEES)
    assert count() == 4
    import_employees(b"id,name\nE9,Ana\nE4,Corwin Day", "new.csv", actor=cast.hr.user)
    entry = AuditEntry.objects.get(event="employees.imported")
    assert (count(), entry.actor_id, entry.content.details["updated_ids"]) == (5, cast.hr.user.pk, ["E4"])


def test_only_hr_imports(cast):
    with pytest.raises(Refusal, match="Only HR"):
        import_employees(b"id,name\nE9,Ana", "new.csv", actor=cast.manager.user)


def test_a_dry_run_prints_the_changes_and_saves_nothing(cast, tmp_path, capsys):
    (path := tmp_path / "raise.csv").write_text("Staff No,Salary\nE2,4600")
    call_command("import_employees", path, "--dry-run")
    assert "Update Tariq Whitlock (E2): Pay 4400 → 4600" in capsys.readouterr().out
    assert Employee.objects.get(employee_id="E2").pay == 4400


def test_a_login_with_the_same_email_is_offered_and_linked_only_on_request(db, tmp_path, capsys):
    login = User.objects.create(username="ana@example.com")
    (path := tmp_path / "staff.csv").write_text("id,name,email\nE7,Ana,ana@example.com")
    call_command("import_employees", path)
    assert "--link-logins" in capsys.readouterr().err
    assert Employee.objects.get().user is None
    call_command("import_employees", path, "--link-logins")
    assert Employee.objects.get().user == login == User.objects.get()


def test_twenty_rows_take_as_many_queries_as_two(load):
    def queries(ids):
        with CaptureQueriesContext(connection) as captured:
            load("id,name,manager,sick days\n" + "".join(f"{n},Ana,1,2\n" for n in ids))
        return len(captured)

    queries([1])
    assert queries(range(2, 4)) == queries(range(4, 24))
