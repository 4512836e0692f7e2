"""Whether a file is what its importer takes it for. Managers see expenses, so pay must never pass as one."""

import re
from collections.abc import Sequence

from django.utils import timezone

from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.intake.expenses.rows import ExpenseRow

# Fewer rows than this say little about a file.
_TELLING_ROWS = 5
_PAYROLL = re.compile(r"\b(salary|salaries|wages?|payroll|bonus|overtime|(net|gross|base|basic) pay|gehalt|lohn)\b")


def refuse_pay(name: str, sample: Sequence[ExpenseRow]) -> None:
    pay = dict(Employee.objects.filter(pk__in={row.employee_id for row in sample}).values_list("pk", "pay"))
    # The same figure, or a month, half a month or a fortnight of it.
    like_pay = sum(
        any(abs(row.amount * parts - known) < parts / 100 for parts in (1, 12, 24, 26))
        for row in sample
        if (known := pay.get(row.employee_id)) and not row.merchant
    )
    if like_pay > len(sample) / 2:
        raise Refusal(f"{name} lists people's pay, which must not become expenses that their managers can see.")


def holds(sample: Sequence[ExpenseRow], *, is_reversed: bool) -> list[str]:
    """Why HR should look at the file first, judging by its first rows."""
    half, is_telling, today = len(sample) / 2, len(sample) >= _TELLING_ROWS, timezone.localdate()
    is_one_each = len({row.employee_id for row in sample}) == len(sample)
    is_bare = not any(row.merchant or row.category for row in sample)
    payroll = sum(bool(_PAYROLL.search(f"{row.merchant} {row.category}".casefold())) for row in sample)
    reasons = {
        "It looks like a payroll, and managers will be able to see each amount.": (
            payroll > half or (is_telling and is_one_each and is_bare)
        ),
        "Most of its rows would count as refunds, and lower people's spending.": (
            (is_telling or is_reversed) and sum(row.amount < 0 for row in sample) > half
        ),
        "Most of its dates are in the future.": is_telling and sum(row.date > today for row in sample) > half,
    }
    return [reason for reason, applies in reasons.items() if applies]
