"""What the importer makes of cut-off files, sensitive columns, pay periods, rehires and names."""

from contextlib import suppress
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command

from hrassist.access import lifecycle
from hrassist.employees.fields import fields
from hrassist.employees.models import Column, Employee
from hrassist.errors import Refusal
from hrassist.files.tables.questions import Unanswered
from hrassist.intake.employees.exporting import export_employees
from hrassist.system import generations
from policies.rules.values import CannotApply, Options, Values
from policies.rules.variables import Variable

WHOLE = "id,name,salary,annual leave,unit\nA1,Ines Roth,61000,12,Sales\nA2,Olu Bako,74500,9,Legal\n"


def stored(field):
    return dict(Employee.objects.values_list("employee_id", field))


@pytest.mark.parametrize("ending", ["74", "74\n", "74500,9"])
def test_a_cut_off_file_is_refused_and_changes_nothing(load, ending):
    load(WHOLE)
    with pytest.raises(Refusal, match="row 3: the file is cut off"):
        load(WHOLE.partition("74500")[0] + ending)
    assert stored("pay")["A2"] == 74500


def test_no_cut_through_a_last_row_changes_its_pay(load):
    whole = "id,name,unit,salary\n" + "".join(f"A{n},Name {'abcdef'[n]},Sales,5{n}120.50\n" for n in range(6))
    load(whole)
    for length in range(whole.rindex("A5") + 1, len(whole)):
        with suppress(Refusal):
            load(whole[:length])
        assert stored("pay")["A5"] == Decimal("55120.50"), whole[:length]


def test_rows_that_omit_their_empty_last_cells_are_not_cut_off(load):
    load("id,name,unit,locker\nA1,Ines Roth\nA2,Olu Bako,Legal,B7\nA3,Per Holm")
    assert stored("unit") == {"A1": "", "A2": "Legal", "A3": ""}


@pytest.mark.parametrize(
    ("header", "one", "other"),
    [
        ("EthnicGroup", "A", "B"),
        ("RaceDesc", "White", "Other"),
        ("Citizenship", "Irish", "Kenyan"),
        ("Visa type", "H-1B", "L-1"),
        ("MaritalStatusID", "1", "2"),
        ("DateofBirth", "1980-02-03", "1991-04-05"),
        ("Geburtsdatum", "13.02.1980", "14.05.1991"),
        ("Age", "46", "35"),
        ("Gender", "F", "M"),
        ("Religion", "None given", "Sikh"),
        ("Status", "Married", "Single"),
    ],
)
def test_a_protected_trait_is_left_out_unless_hr_opts_in(load, header, one, other):
    text = f"id,name,{header},Birthday leave balance\nA1,Ines Roth,{one},1\nA2,Olu Bako,{other},0\n"
    assert f'Sensitive columns that were left out: 1 ("{header}").' in load(text).notices
    ines = Employee.objects.get(employee_id="A1")
    assert (ines.extra, ines.status, ines.balances.count()) == ({}, "", 1)
    load(text, {header: "own"})
    assert len(stored("extra")["A1"]) == 1


def test_a_trait_that_was_stored_unasked_is_kept_but_cannot_be_asked_about(load):
    text = "id,name,Marital status,Code 4,Blood group,Locker\nA1,Ines Roth,Wed,Female,A,B7\nA2,Olu Bako,Wed,Male,B,B8\n"
    opted_in = dict.fromkeys(["Marital status", "Code 4", "Blood group"], "own")
    load(text, opted_in)
    import_module("hrassist.employees.migrations.0006_withheld_columns").withhold(apps, None)
    generations.advance(generations.EMPLOYEES)
    load(text)
    assert [key for key, field in fields().items() if field.is_company_column] == ["blood_group", "locker"]
    assert "Wed" in "".join(export_employees("csv", actor=None))
    load(text, opted_in)
    assert not Column.objects.filter(is_withheld=True).exists()
    assert "marital_status" in fields()


@pytest.mark.parametrize(
    ("headers", "cells", "period"),
    [
        ("Pay Rate,Pay Type", "19.50,Hourly", "hour"),
        ("Pay Rate,Pay Type", "64000,Salary", ""),
        ("Pay,Pay basis", "64000,Annual Salary", "year"),
        ("Pay,Pay basis", "19.50,Hourly Rate", "hour"),
        ("Pay,Pay basis", "19.50,Hourly (Non-Exempt)", "hour"),
        ("Pay,Pay basis", "4100,Monatsgehalt", "month"),
        ("Pay Rate,Pay Frequency,Pay Type", "19.50,Biweekly,Hourly", "hour"),
        ("Pay Rate,Pay Frequency,Pay Type", "2400,Biweekly,Salary", "fortnight"),
        ("Annual Salary,Pay Type", "19.50,Hourly", "hour"),
        ("Annual Salary,Pay Type", "40560,Hourly", "year"),
        ("Annual Salary", "19.50", ""),
        ("Salary,Pay Frequency", "64000,Biweekly", ""),
    ],
)
def test_pay_gets_the_period_that_the_file_gives_it(load, headers, cells, period):
    load(f"id,name,{headers}\nA1,Ines Roth,{cells}\n", currency="USD")
    assert stored("pay_period") == {"A1": period}


@pytest.mark.parametrize(
    ("pay", "currency", "period", "is_assumed"),
    [
        (19, "USD", "year", False),
        (19, "", "month", False),
        (1400, "JPY", "month", False),
        (64000, "USD", "month", False),
        (3900, "EUR", "year", False),
        (64000, "USD", "year", True),
        (18000, "PHP", "month", True),
    ],
)
def test_a_sum_assumes_no_period_that_the_figure_makes_absurd(db, pay, currency, period, is_assumed):
    values = Values(Employee(pay=Decimal(pay), pay_currency=currency), Options(), lambda key, label: None)
    variable = Variable(source="pay", label="pay", unit=period)
    if is_assumed:
        assert values.of(None, "pay", variable, {}).amount == pay
    else:
        with pytest.raises(CannotApply, match="gives no pay period"):
            values.of(None, "pay", variable, {})


def test_an_unfamiliar_value_gets_one_question_and_the_answer_is_remembered(load, tmp_path):
    text = "id,name,pay,pay basis\nA1,Ines Roth,19,Hourly\nA2,Olu Bako,310,Shift\nA3,Per Holm,290,SHIFT\n"
    with pytest.raises(Unanswered, match='row 3, column "pay basis": "Shift" is unfamiliar; add --value') as asked:
        load(text)
    assert [question.key for question in asked.value.questions] == ["pay basis: Shift"]
    (path := tmp_path / "staff.csv").write_text(text)
    for options in (["--value", "pay basis: Shift=sometimes"], []):
        with pytest.raises(Unanswered):
            call_command("import_employees", path, *options)
        call_command("import_employees", path, "--dry-run", "--value", "pay basis: Shift=day")
    call_command("import_employees", path, "--value", "Pay basis: shift=day")
    load(text + "A4,Uma Rao,300,Shift\n")
    assert stored("pay_period") == {"A1": "hour", "A2": "day", "A3": "day", "A4": "day"}


def test_someone_who_was_rehired_after_leaving_is_active(load):
    plan = load(
        "id,name,Status,Hire Date,Termination Date,Rehire Date,Eligible for rehire\n"
        "A1,Ines Roth,Active,2012-01-09,2018-06-29,2022-02-14,Yes\n"
        "A2,Olu Bako,Terminated,2012-01-09,2023-06-30,2020-02-17,Yes\n"
        "A3,Per Holm,Active,2012-01-09,2018-06-29,,Yes\n"
        "A4,Uma Rao,,2012-01-09,2018-06-29,2099-01-05,Yes\n"
    )
    lifecycle.apply_leaving_dates()
    assert stored("state") == {"A1": "active", "A2": "left", "A3": "left", "A4": "left"}
    assert any(notice.endswith('leaving date has passed: 1 ("A3").') for notice in plan.notices)


def test_an_export_with_surnames_first_and_its_own_manager_numbers(load):
    plan = load(
        "Employee_Name,EmpID,DateofHire,DateofTermination,EmploymentStatus,ManagerName,ManagerID\n"
        '"Roth,Ines  K",1,1/15/2015,,Active,The Board,9\n'
        '"Bako, Olu ",2,3/2/2016,,Active,Ines K. Roth,3\n'
        '"van Holm Jr., Per",3,3/2/2016,6/16/2019,Voluntarily Terminated,Olu Bako,1\n'
        '"Rao, Uma",4,3/2/2016,,Terminated for Cause,Olu Bako,1\n'
    )
    assert stored("name") == {"1": "Ines K Roth", "2": "Olu Bako", "3": "Per van Holm Jr.", "4": "Uma Rao"}
    assert stored("manager__employee_id") == {"1": None, "2": "1", "3": "2", "4": "2"}
    assert stored("state") == {"1": "active", "2": "active", "3": "left", "4": "left"}
    assert str(stored("leaving_date")["3"]) == "2019-06-16"
    assert plan.unlinked_managers == ['Managers who are not employees, so nobody was linked: 1 ("The Board" in row 2).']


def test_letters_after_a_name_are_not_a_first_name(load):
    load('id,name\nA1,"Ines Roth, PhD"\nA2,"Olu Bako, Jr."\n')
    assert stored("name") == {"A1": "Ines Roth, PhD", "A2": "Olu Bako, Jr."}


def test_many_faults_of_one_kind_get_one_notice_with_a_count_and_examples(load):
    rows = "".join(f"A{n},Name {n},Z{n}\n" for n in range(300))
    with pytest.raises(Refusal, match=r'repeated like this: 300 \("A0" in rows 2 and 302, .* and 290 more\)'):
        load("id,name,manager id\n" + rows + rows.replace("Name", "Other"))
    plan = load("id,name,manager id\n" + rows * 2)
    (repeats,), (managers,) = plan.notices, plan.unlinked_managers
    assert "were skipped: 300 (row 302, row 303, " in repeats
    assert 'nobody was linked: 300 ("Z0" in row 2, ' in managers
