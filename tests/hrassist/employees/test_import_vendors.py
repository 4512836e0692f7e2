"""The traps in each HR system's export. Their plain headers are in test_import_columns.py."""

from decimal import Decimal

import pytest
from django.db import connection

from hrassist.employees.models import Employee, LeaveBalance
from hrassist.errors import Refusal
from hrassist.intake.employees import services

SAP = "PERNR;KTART;BEGDA;ENDDA;ANZHL;KVERB;KREST;BET01\n"
TWO = "ID,Name\n00000017,Ana Ng\n00000018,Bo Ek"


def balances():
    rows = LeaveBalance.objects.values_list("employee__name", "leave_type__label", "amount", "leave_type__unit")
    return {(name, label): (float(amount), unit) for name, label, amount, unit in rows}


def managers():
    return dict(Employee.objects.values_list("name", "manager__name"))


def test_successfactors_labels_are_no_employee_and_inactive_people_stay(load):
    plan = load(
        "STATUS,USERID,FIRSTNAME,LASTNAME,MANAGER\nStatus,User ID,First Name,Last Name,Manager\n"
        "Inactive,ang,Ana,Ng,bek\nActive,bek,Bo,Ek,NO_MGR"
    )
    assert (managers(), plan.unlinked_managers) == ({"Ana Ng": "Bo Ek", "Bo Ek": None}, [])


def test_sap_has_one_row_per_quota_and_only_those_valid_today_count(load):
    load(TWO)
    text = (
        f"{SAP}00000017;10;20200101;99991231;30,00000;4,50000;25,50000;4100,50\n"
        "00000017;10;20190101;20191231;30,00000;21,00000;9,00000;4100,50\n"
        "00000017;10;20210101;99991231;2,00000;0,00000;2,00000;4100,50\n"
        "00000017;20;20200101;99991231;5,00000;6,12500;1,12500-;4100,50\n"
        "00000018;10;20190101;20191231;30,00000;0,00000;30,00000;3900,00"
    )
    load(text)
    assert balances() == {("Ana Ng", "quota 10"): (27.5, "days"), ("Ana Ng", "quota 20"): (-1.125, "days")}
    assert Employee.objects.values_list("pay", "extra").get(employee_id="00000017") == (Decimal("4100.5"), {})
    assert len(load(text).unchanged) == 2


def test_sap_quotas_take_their_name_and_unit_from_the_file(load):
    load("PERNR,ENAME,KTART,KTEXT,ANZHL,KVERB,ZEINH\n00000017,Ana Ng,10,Flexitime,40.00000,2.50000,Hours")
    assert balances() == {("Ana Ng", "flexitime"): (37.5, "hours")}


def test_gusto_balances_come_in_a_report_of_their_own_in_hours(load):
    load("gusto_employee_id,first_name,last_name,title,ssn\na1,Ana,Ng,Clerk,123-45-6789")
    load("gusto_employee_id,policy_name,accrued,used,balance\na1,Vacation Policy,80,8,72\na1,Sick Policy,24,0,24")
    assert balances() == {("Ana Ng", "vacation"): (72, "hours"), ("Ana Ng", "sick leave"): (24, "hours")}
    assert Employee.objects.values_list("position", "extra").get() == ("Clerk", {})


def test_a_balance_report_without_ids_finds_people_by_a_unique_name(load):
    load(f"{TWO}\n19,Bo Ek")
    load('Employee,Time off type,Balance (hrs)\n"Ng, Ana",PTO,12.5')
    assert balances() == {("Ana Ng", "PTO"): (12.5, "hours")}
    with pytest.raises(Refusal, match='row 2, column "Employee": "Bo Ek" fits 2 employees'):
        load("Employee,Time off type,Balance (hrs)\nBo Ek,PTO,3")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,Ana,Annual,4,days", 'column "Balance": "1" has another balance of this kind in row 2'),
        ("2,Bo,Annual,4,hours", 'column "Balance": "Annual" is in hours here'),
        ("1,Bo,Sick,4,days", 'column "Name": "1" has another name in row 2'),
        ("2,Bo,,4,days", 'column "Leave type": the kind of leave is empty'),
        ("2,Bo,Sick,x,days", 'column "Balance": "x" is not a number'),
    ],
)
def test_a_balance_report_that_contradicts_itself_stores_nothing(load, row, message):
    with pytest.raises(Refusal, match=f"row 3, {message}"):
        load(f"ID,Name,Leave type,Balance,Unit\n1,Ana,Annual,3,days\n{row}")
    assert not Employee.objects.exists()


def test_a_list_of_absences_is_not_a_balance_report(load):
    load("ID,Name,Leave type,Days\n1,Ana,Annual,3")
    assert balances() == {}


def test_workday_pay_shares_a_column_with_its_frequency_and_currency_beside_it(load):
    load(
        "Employee_ID,First_Name,Last_Name,Work_Email,Base_Pay,Frequency,Currency\n"
        "1,Ana,Ng,a@example.com,31.50,Hourly,USD\n2,Bo,Ek,b@example.com,4000,Monthly,EUR\n3,Cy,Oh,,61000,Annual,GBP"
    )
    stored = Employee.objects.order_by("employee_id").values_list("pay", "pay_period", "pay_currency")
    assert list(stored) == [(31.5, "hour", "USD"), (4000, "month", "EUR"), (61000, "year", "GBP")]


@pytest.mark.parametrize("rows", ["40,1,Ana,41\n41,2,Bo,\n42,3,Cy,41", "1,2,Ana,2\n2,3,Bo,\n3,1,Cy,2"])
def test_bamboohr_supervisor_ids_are_internal_ids_not_employee_numbers(load, rows):
    load(f"PersonID,Employee #,Name,SupervisorID\n{rows}")
    assert managers() == {"Ana": "Bo", "Bo": None, "Cy": "Bo"}


def test_a_bamboohr_org_chart_neither_doubles_nor_renames_people(load):
    load("Employee #,Name\n1,Ana\n2,Bo\n3,Cy")
    with pytest.raises(Refusal, match="internal id"):
        load("PersonID,Name,SupervisorID\n2,Ana,3\n3,Bo,\n4,Cy,3")


def test_frappe_reports_to_its_own_record_id_and_private_columns_are_left_out(load):
    load(
        "ID,Employee Number,Full Name,Reports to,Company Email,Status,Relieving Date,ctc,IBAN,Blood Group\n"
        "HR-EMP-1,7,Ana,HR-EMP-2,a@example.com,Left,31-Dec-19,900000,x,A+\nHR-EMP-2,8,Bo,,b@example.com,Active,,1,y,B+"
    )
    ana = Employee.objects.get(employee_id="7")
    assert (ana.manager.name, ana.pay, ana.email) == ("Bo", 900000, "a@example.com")
    assert not {"iban", "blood_group"} & ana.extra.keys()


@pytest.mark.parametrize(
    "headers",
    [
        "Personalnummer;Vorname;Nachname;Position;Vorgesetzte(r);Eintrittsdatum;Monatsgehalt;Urlaubsanspruch;Urlaub genommen;Steuer-ID",  # noqa: E501
        "Nº de empleado;Nombre;Apellidos;Puesto;Jefe directo;Fecha de alta;Salario mensual;Vacaciones devengadas;Vacaciones disfrutadas;Cuenta bancaria",  # noqa: E501
        "Matricule;Prénom;Nom;Intitulé du poste;Responsable hiérarchique;Date d'embauche;Salaire mensuel;Congés acquis;Congés pris;RIB",  # noqa: E501
    ],
)
def test_headers_follow_the_company_language(load, headers):
    load(f"{headers}\n7;Ana;Ng;Analista;Bo Ek;24.03.2020;3.100,50;30;4,5;123\n8;Bo;Ek;Chef;;01.02.2019;1;1;1;4")
    ana = Employee.objects.get(employee_id="7")
    assert (ana.name, ana.position, ana.manager.name, str(ana.hire_date)) == (
        "Ana Ng",
        "Analista",
        "Bo Ek",
        "2020-03-24",
    )
    assert (ana.pay, ana.pay_period, ana.balances.get().amount) == (3100.5, "month", 25.5)
    assert "123" not in ana.extra.values()


def test_an_import_plans_outside_its_transaction_and_again_if_another_came_between(load, monkeypatch):
    make_plan, depths = services.make_plan, []

    def interrupted(*arguments):
        depths.append(len(connection.atomic_blocks))
        plan = make_plan(*arguments)
        if len(depths) == 1:
            load("ID,Name,Office\n1,Ana,Bonn")
        return plan

    outside = len(connection.atomic_blocks)
    monkeypatch.setattr(services, "make_plan", interrupted)
    load("ID,Name\n1,Ana Ng")
    assert depths == [outside, outside, outside + 1]
    assert Employee.objects.values_list("name", "location").get() == ("Ana Ng", "Bonn")
