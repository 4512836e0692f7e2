from datetime import date

from hrassist.employees.models import Employee
from hrassist.expenses.models import Expense
from hrassist.intake.employees.services import import_employees
from hrassist.intake.expenses.services import import_expenses

PEOPLE = b"""Staff No,Name,Answers Into,Date Commenced Work,Usual Depot,Mentor
S1,Ida Roth,,23/02/2015,Upper Wold,
S2,Jon Apel,Ida Roth,14/07/2019,Upper Wold,Kit Sow
S3,Kit Sow,Ida Roth,30/01/2021,Nether Wold,Jon Apel
S4,Lou Baas,Kit Sow,19/11/2022,Nether Wold,Jon Apel
"""


def test_a_telling_word_with_fitting_values_places_a_column(db):
    import_employees(PEOPLE, "people.csv", actor=None)

    lou = Employee.objects.get(employee_id="S4")
    assert (lou.manager.name, lou.hire_date, lou.location) == ("Kit Sow", date(2022, 11, 19), "Nether Wold")


def test_expense_columns_are_found_by_their_values(db):
    import_employees(PEOPLE, "people.csv", actor=None)

    import_expenses(
        b"Bearer,Approver,Booked,Outlay,Unit,Vendor\nS2,S1,2026-03-04,12.50,EUR,Cafe\n", "e.csv", actor=None
    )

    expense = Expense.objects.get()
    assert (expense.employee.name, str(expense.amount), expense.currency) == ("Jon Apel", "12.500", "EUR")
