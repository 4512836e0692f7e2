from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Holding
from hrassist.employees.models import Column, EarlierRecord, Employee, LatestImport, LeaveBalance, StatusWord

RECORD = [
    *("employee_id", "name", "email", "position", "unit", "location", "time_zone", "manager__name", "unlinked_manager"),
    *("status", "state", "activity", "grade", "hire_date", "confirmation_date", "leaving_date"),
    *("pay", "pay_currency", "pay_period", "extra", "imported_at"),
]
HOLDINGS = [
    Holding(EarlierRecord, _("Records before the latest import"), "employee", ["values"], texts=["values"]),
    Holding(LatestImport, _("The latest import"), texts=["file"]),
    Holding(LeaveBalance, _("Leave balances"), "employee", ["leave_type__label", "amount", "leave_type__unit"]),
    Holding(
        Employee,
        _("Employee records"),
        lambda employees: Q(pk__in=employees.values("pk")),
        RECORD,
        texts=["unlinked_manager", "position", "extra"],
    ),
]
IMPERSONAL = [Column, StatusWord]
