from dataclasses import replace

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Holding, Lifetime, Rows
from hrassist.expenses.models import Expense, ExpenseImport, ReplacedExpense
from hrassist.system import generations


def _purge(rows: Rows) -> None:
    rows.delete()
    generations.advance(generations.EXPENSES)


EXPENSES = Holding(
    Expense,
    _("Expenses"),
    "employee",
    ["date", "merchant", "category", "amount", "currency"],
    texts=["merchant", "category"],
)
REPLACED = replace(EXPENSES, model=ReplacedExpense, label=_("Expenses that were corrected or rejected"))
HOLDINGS = [EXPENSES, REPLACED, Holding(ExpenseImport, _("Expense imports"), texts=["filename"])]
# One period covers both. The last of a kind gives the form its words.
LIFETIMES = [
    Lifetime("expenses", held.label, _("From their date."), held, lambda cutoff: Q(date__lt=cutoff.date()), _purge)
    for held in (REPLACED, EXPENSES)
]
