from datetime import date
from decimal import Decimal

import pytest

from hrassist.employees.models import Column, Employee, LeaveBalance
from hrassist.errors import Refusal

VENDORS = {
    "successfactors": (
        "STATUS,USERID,USERNAME,FIRSTNAME,LASTNAME,MANAGER,DEPARTMENT,TIMEZONE\n"
        "Status,User ID,Username,First Name,Last Name,Manager,Department,Time Zone\n"
        "Active,7,ang,Ana,Ng,8,Legal,Europe/Oslo\nActive,8,bek,Bo,Ek,NO_MGR,Legal,Europe/Oslo",
        {"unit": "Legal", "time_zone": "Europe/Oslo", "status": "Active", "manager__employee_id": "8"},
    ),
    "workday": (
        "Employee ID,Preferred Name - First Name,Preferred Name - Last Name,Email - Primary Work,Base Pay,Currency,"
        "Frequency\n7,Ana,Ng,ana@example.com,31.5,NOK,Hourly",
        {"email": "ana@example.com", "pay": Decimal("31.5"), "pay_currency": "NOK", "pay_period": "hour"},
    ),
    "bamboohr": (
        "ID,Employee #,Name,Status,Employment Status,Position Code,Job Title\n41,7,Ana Ng,Active,Probation,P-1,Clerk",
        {"status": "Probation", "position": "Clerk"},
    ),
    "personio": (
        "ID,First name,Last name,Office,Hire date,Weekly hours,Fix salary,Salary interval\n"
        "7,Ana,Ng,Bonn,2014-11-09T00:00:00+01:00,40,4000,monthly",
        {"location": "Bonn", "hire_date": date(2014, 11, 9), "pay_period": "month", "extra": {"weekly_hours": "40"}},
    ),
    "adp": (
        "File Number,Legal First Name,Legal Last Name,Job Title Description,Reports To Legal First Name,"
        "Reports to Legal Last Name,Work Contact: Work Email\n7,Ana,Ng,Clerk,Bo,Ek,ana@example.com\n8,Bo,Ek,Chief,,,",
        {"position": "Clerk", "manager__employee_id": "8", "email": "ana@example.com"},
    ),
    "frappe": (
        "Employee Number,Full Name,Date of Joining,Designation,Branch,Bank A/C No.,Passport Number,Health Details\n"
        "7,Ana Ng,31-Dec-19,Clerk,Pune,123,X1,asthma",
        {"hire_date": date(2019, 12, 31), "position": "Clerk", "location": "Pune", "extra": {}},
    ),
    "gusto": ("gusto_employee_id,first_name,last_name,title,ssn\n7,Ana,Ng,Clerk,1", {"position": "Clerk", "extra": {}}),
    "horilla": (
        "Badge id,Name,Job Position,Reporting Manager,Date joining\n7,Ana Ng,Clerk,Bo Ek (8),2020-01-02\n8,Bo Ek,,,",
        {"manager__employee_id": "8", "hire_date": date(2020, 1, 2)},
    ),
    "german": (
        "Personalnummer;Vorname;Name;Abteilung;Eintrittsdatum;Monatsgehalt\n7;Ana;Ng;Recht;24.03.2020;3.100,50 €",
        {"unit": "Recht", "pay": Decimal("3100.5"), "pay_currency": "EUR", "pay_period": "month"},
    ),
}


@pytest.mark.parametrize(("text", "expected"), VENDORS.values(), ids=VENDORS)
def test_the_headers_of_common_systems_are_recognised(load, text, expected):
    load(text)
    assert Employee.objects.values("name", *expected).get(employee_id="7") == {"name": "Ana Ng", **expected}
    assert not Employee.objects.exclude(unlinked_manager="")


def test_a_semicolon_file_behind_a_byte_order_mark(load):
    load("\ufeffid;name;salary\nE1;Zoë;4.250,75")
    assert Employee.objects.values_list("employee_id", "name", "pay").get() == ("E1", "Zoë", Decimal("4250.75"))


def test_one_clear_date_decides_its_column(load):
    load("id,name,hire date\n1,Ana,03/04/2021\n2,Bo,03/25/2021")
    assert [e.hire_date for e in Employee.objects.order_by("employee_id")] == [date(2021, 3, 4), date(2021, 3, 25)]


def test_dates_that_all_read_two_ways_are_asked_about(load):
    text = "id,name,hire date\n1,Ana,03/04/2021"
    with pytest.raises(Refusal, match=r'staff.csv, row 2, column "hire date": .*--date-order'):
        load(text)
    load(text, date_order="dmy")
    assert Employee.objects.get().hire_date == date(2021, 4, 3)


def test_pay_that_could_be_thousands_or_decimals_is_asked_about(load):
    text = "id,name,salary,leave balance\n1,Ana,52.000,1.5"
    with pytest.raises(Refusal, match="--decimal-mark"):
        load(text)
    load('id,name,salary\n1,Ana,"52,000"')
    assert Employee.objects.get().pay == 52000


@pytest.mark.parametrize(
    ("headers", "cells", "currency", "period"),
    [
        ("Salary", "900", "GBP", ""),
        ("gross_pay_in_eur", "900", "EUR", ""),
        ("Monthly Salary (CHF)", "900", "CHF", "month"),
        ("Hourly rate", "₹900", "INR", "hour"),
        ("Salary p.a.,Pay frequency", "900,Weekly", "GBP", "year"),
    ],
)
def test_pay_takes_its_currency_and_period_from_the_file_and_never_guesses(load, headers, cells, currency, period):
    load(f"id,name,{headers}\n1,Ana,{cells}", currency="GBP")
    assert Employee.objects.values_list("pay", "pay_currency", "pay_period").get() == (900, currency, period)


@pytest.mark.parametrize(
    ("header", "label", "unit"),
    [
        ("Remaining PTO (h)", "PTO", "hours"),
        ("Annual_Leave_Balance (Days)", "annual leave", "days"),
        ("Sick days", "sick leave", "days"),
        ("Medical leave balance as of 1 May", "medical leave", "days"),
        ("Time off in lieu (hours)", "time off in lieu", "hours"),
    ],
)
def test_a_leave_column_gets_a_spoken_label_and_an_empty_cell_is_no_balance(load, header, label, unit):
    load(f"id,name,{header}\n1,Ana,0\n2,Bo,")
    balances = LeaveBalance.objects.values_list("employee__name", "leave_type__label", "leave_type__unit", "amount")
    assert list(balances) == [("Ana", label, unit, 0)]


@pytest.mark.parametrize("header", ["Leave taken", "Holiday pay", "Vacation entitlement", "PTO accrual rate"])
def test_other_figures_about_leave_are_not_balances(load, header):
    load(f"id,name,{header}\n1,Ana,12")
    assert not LeaveBalance.objects.exists()
    assert list(Employee.objects.get().extra.values()) == ["12"]


def test_a_balance_is_what_was_granted_less_what_was_taken(load):
    load("id,name,Leave granted,Leave taken\n1,Ana,12,4.5")
    assert LeaveBalance.objects.get().amount == Decimal("7.5")


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Position", "52000"),
        ("Position bonus", "High"),
        ("Salary band", "50000-60000"),
        ("Title", "Ms"),
        ("Personal email", "ana@example.net"),
        ("Home address", "1 Elm Row"),
        ("Manager salary", "90000"),
    ],
)
def test_a_doubtful_column_stays_private(load, header, cell):
    load(f"id,name,{header}\n1,Ana,{cell}")
    ana = Employee.objects.get()
    assert list(ana.extra.values()) == [cell]
    assert (ana.position, ana.grade, ana.email, ana.location, ana.pay) == ("", "", "", "", None)


def test_company_columns_are_typed_and_standard_ones_keep_the_company_word(load):
    load("id;name;Band;desk_code;Bike km;Badge expiry;Seat\n007;Ana;C;12;1.204,5;31.01.2030;012")
    assert Employee.objects.values_list("employee_id", "extra").get() == (
        "007",
        {"desk_code": "12", "bike_km": "1204.5", "badge_expiry": "2030-01-31", "seat": "012"},
    )
    assert set(Column.objects.values_list("key", "label", "kind")) >= {
        ("grade", "band", "standard"),
        ("desk_code", "Desk code", "text"),
        ("bike_km", "Bike km", "number"),
        ("badge_expiry", "Badge expiry", "date"),
    }


def test_bank_details_are_left_out_with_a_notice_whatever_the_header(load):
    plan = load("id,name,Payee\n1,Ana,DE89 3704 0044 0532 0130 00")
    assert Employee.objects.get().extra == {}
    assert 'left out: 1 ("Payee")' in plan.notices[0]


def test_a_correction_overrides_the_proposal(load):
    load("Crew,name,Office\n9,Ana,Oslo", {"crew": "employee_id", "Office": "skip"})
    assert Employee.objects.values_list("employee_id", "location", "extra").get() == ("9", "", {})
