"""Headers in the style of other HR systems and countries, and those that only look like a field."""

import pytest
from django.conf import settings

from hrassist.files.tables.delimited import read_table
from hrassist.intake.employees import mapping
from hrassist.ml import encoders

PEOPLE, JOBS, UNITS = "Bo Ek|Ana Ng", "Sales Manager|Data Analyst", "Finance|Marketing"
CITIES, DATES, PAY, DAYS, CODES = "London|Sydney", "2020-03-24|2021-07-01", "52000|61000", "4|7.5", "K101|K102"

KNOWN = [
    ("Emp Code", CODES, "employee_id"),
    ("Zoho ID", CODES, "own"),
    ("Person Number", CODES, "employee_id"),
    ("Works No.", CODES, "employee_id"),
    ("Payroll Ref", CODES, "employee_id"),
    ("Display Name", PEOPLE, "name"),
    ("Reporting To", PEOPLE, "manager"),
    ("L1 Manager", PEOPLE, "manager"),
    ("Supervisor Name (Last, First)", PEOPLE, "manager"),
    ("DOJ", DATES, "hire_date"),
    ("Date of Confirmation", DATES, "confirmation_date"),
    ("Enterprise Hire Date", DATES, "hire_date"),
    ("Employment Commenced", DATES, "hire_date"),
    ("Band", "B2|B3", "grade"),
    ("Classification", "L2|L3", "grade"),
    ("FTE", "1|0.8", "own"),
    ("CL Balance", DAYS, "leave"),
    ("EL Bal", DAYS, "leave"),
    ("SL Available", DAYS, "leave"),
    ("Comp Off Balance", DAYS, "leave"),
    ("Personal/Carer's Leave (Hours)", DAYS, "leave"),
    ("Long Service Leave Balance", DAYS, "leave"),
    ("Holiday Remaining", DAYS, "leave"),
    ("Annual CTC", PAY, "pay"),
    ("Annual Base Compensation", PAY, "pay"),
    ("Ordinary Earnings Rate", "31.5|40", "pay"),
    ("Assignment Name", JOBS, "position"),
    ("Assignment Category", "Permanent|Temporary", "status"),
    ("Org Level 1", UNITS, "unit"),
    ("Base Location", CITIES, "location"),
    ("Based At", CITIES, "location"),
    ("Place of Posting", CITIES, "location"),
    ("Work Base", CITIES, "location"),
    ("Functional Area", UNITS, "unit"),
    ("Service Start", DATES, "hire_date"),
    ("Works Under", PEOPLE, "manager"),
    ("Site", CITIES, "location"),
    ("Official Email ID", "a@example.com|b@example.com", "email"),
    ("UAN", "100200300400|100200300401", "skip"),
    ("IRD Number", "49091850|49091851", "skip"),
    ("Tax File Number", "123456782|123456783", "skip"),
]
BY_MEANING = [
    ("Workforce Reference", CODES, "employee_id"),
    ("Role Held", JOBS, "position"),
    ("Business Area", UNITS, "unit"),
    ("Working From", CITIES, "location"),
    ("First Day", DATES, "hire_date"),
    ("With Company Since", DATES, "hire_date"),
    ("Trial Period Ends", DATES, "confirmation_date"),
    ("Team Leader", PEOPLE, "manager"),
    ("Engagement Type", "Permanent|Fixed term", "status"),
    ("Career Tier", "T2|T3", "grade"),
    ("Corporate Mailbox", "a@example.com|b@example.com", "email"),
]
LOOKALIKES = [
    ("Role Held", PAY),
    ("Business Area", "Under review|Final warning"),
    ("Team Leader", "Zed Ott|Yu Lam"),
    ("Corporate Mailbox", "a@gmail.com|b@gmail.com"),
    *((header, PEOPLE) for header in ("Mentor", "Buddy", "Dotted Line Manager", "Referred By", "Leave Approver")),
    *((header, PEOPLE) for header in ("Manager's Manager", "Manager Of", "Supervises", "Direct Reports", "Reviewer")),
    *((header, PEOPLE) for header in ("Hired By", "Approved By", "Modified By", "Assistant To", "Delegates To")),
    *((header, CITIES) for header in ("Home Town", "Place of Birth", "Citizenship", "Relocating To", "Lives In")),
    *((header, DATES) for header in ("DOB", "Notice Date", "Job Start Date", "Contract Expiry", "Leave Start Date")),
    *((header, PAY) for header in ("Variable Pay", "Take Home", "Severance Pay", "Market Salary", "YTD Earnings")),
    *((header, JOBS) for header in ("Successor For", "Career Goal", "Manager Job Title", "Applied Position")),
    ("Transfer To Department", UNITS),
    ("Base", CITIES),
    ("Appraisal Score", "3|4"),
    ("Sl No", "1|2"),
    ("SL", "1|2"),
]


@pytest.fixture
def model():
    try:
        encoders.embedder(settings.BASE_ENCODER)
    except encoders.ModelUnavailable:
        pytest.skip("The base encoder is not available.")


def target(header, values, expected=""):
    columns = {"employee_id": ("Employee ID", "1|2"), "name": ("Name", "Ana Ng|Bo Ek")}
    columns = [column for field, column in columns.items() if field != expected] + [(header, values)]
    rows = zip(*([name, *cells.split("|")] for name, cells in columns), strict=True)
    table = read_table("\n".join(map("\t".join, rows)).encode(), "staff.tsv", mapping.recognise)
    return mapping.propose(table)[-1].target


@pytest.fixture
def no_model(monkeypatch):
    def unavailable(name):
        raise encoders.ModelUnavailable(name)

    monkeypatch.setattr(encoders, "embedder", unavailable)


@pytest.mark.parametrize(("header", "values", "expected"), KNOWN)
def test_other_systems_headers_need_no_model(no_model, header, values, expected):
    assert target(header, values, expected) == expected


@pytest.mark.parametrize(("header", "values", "expected"), BY_MEANING)
def test_an_unfamiliar_header_is_placed_by_meaning_when_its_values_agree(model, header, values, expected):
    assert target(header, values, expected) == expected


@pytest.mark.parametrize(("header", "values"), LOOKALIKES)
def test_a_lookalike_stays_a_private_company_column(model, header, values):
    assert target(header, values) == ("skip" if header in ("Place of Birth", "Citizenship", "DOB") else "own")


def test_without_the_model_an_unfamiliar_header_stays_private(no_model):
    assert target("Role Held", JOBS) == "own"


def test_short_names_for_leave_are_balances_beside_each_other(load):
    plan = load("Emp Code,Name,CL,EL,SL\n1,Ana,4,12.5,6")
    assert plan.created[0].after.balances == {"casual_leave": 4, "earned_leave": 12.5, "sick_leave": 6}
