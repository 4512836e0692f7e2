"""An imported balance together with the leave that was requested here. `forecasts` has the later leave years."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.db.models import Case, F, OuterRef, Q, Subquery, Sum, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce, Least
from django.utils import timezone

from hrassist.employees.models import Column, Employee, LeaveBalance
from hrassist.schedule.leave.models import UNSETTLED, LeaveDay, LeaveKind, LeaveRequest, LeaveRequestQuerySet
from hrassist.text import numbers

Status = LeaveRequest.Status

# How long an answer repeats that past leave was assumed to be in the balance. HR's list keeps it until it is checked.
DOUBT_SHOWN_DAYS = 60
SHOWN_BOOKINGS = 4


@dataclass(frozen=True)
class Balance:
    # None when the record holds no balance, which is never taken for zero.
    imported: Decimal | None
    requests: list[LeaveRequest]

    @property
    def approved(self) -> Decimal:
        """Approved leave that the imported figure lacks, less cancelled leave that it has yet to give back."""
        return sum((request.outstanding_this_year for request in self.requests), Decimal(0))

    @property
    def pending(self) -> Decimal:
        """Leave that awaits approval. A change counts only for what it adds to the leave that it would replace."""
        now: dict[int | None, Decimal] = {item.pk: item.amount - item.in_later_years for item in self.requests}
        due = {item.pk: now[item.pk] for item in self.requests if item.due}
        waiting = (request for request in self.requests if request.status == Status.PENDING)
        return sum((max(now[item.pk] - due.get(item.replaces_id or 0, 0), Decimal(0)) for item in waiting), Decimal(0))

    @property
    def remaining(self) -> Decimal | None:
        return None if self.imported is None else self.imported - self.approved

    @property
    def available(self) -> Decimal | None:
        return None if self.remaining is None else self.remaining - self.pending

    def explained(self) -> list[str]:
        """Sentences that lead from the imported figure to `remaining` and `available`. Empty without requests."""
        if not self.requests or self.imported is None:
            return []
        unit = self.requests[0].unit

        def said(amount: Decimal) -> str:
            return numbers.quantity(amount, unit)

        remaining, sentences = self.imported - self.approved, []
        steps = [
            f"{sign} {said(abs(Balance(None, items).approved))} {state} ({_dates(items)})"
            for sign, state, items in (
                ("less", "approved", [item for item in self.requests if item.outstanding_this_year > 0]),
                ("plus", "cancelled", [item for item in self.requests if item.outstanding_this_year < 0]),
            )
            if items
        ]
        if steps:
            sentences.append(f"{said(self.imported)} on record, {', '.join(steps)}, leaves {said(remaining)}.")
        if included := [item for item in self.requests if item.due and not item.outstanding]:
            sentences.append(f"The balance on record is taken to include the leave of {_dates(included)} already.")
        if waiting := [
            item for item in self.requests if item.status == Status.PENDING and item.in_later_years < item.amount
        ]:
            total = sum((item.amount - item.in_later_years for item in waiting), Decimal(0))
            sentences.append(
                f"Pending and not taken off: {said(total)} ({_dates(waiting)}), "
                f"which would leave {said(remaining - self.pending)}."
            )
        if later := [item for item in self.requests if item.in_later_years]:
            total = sum((item.in_later_years for item in later), Decimal(0))
            sentences.append(f"Counted against a later leave year: {said(total)} ({_dates(later)}).")
        if doubtful := [item for item in self.requests if item.needs_check]:
            sentences.append(f"HR has yet to check whether the last import allowed for {_dates(doubtful)}.")
        return sentences


def bearing_on_balances() -> LeaveRequestQuerySet:
    today = timezone.localdate()
    charged = LeaveRequest.objects.exclude(leave_type=None)
    return charged.filter(
        UNSETTLED
        | Q(status=Status.PENDING)
        | Q(status=Status.APPROVED, last_day__gte=today)
        | Q(status=Status.APPROVED, pk__in=LeaveRequest.objects.filter(status=Status.PENDING).values("replaces"))
        | Q(needs_check=True, last_day__gte=today - timedelta(days=DOUBT_SHOWN_DAYS))
    )


def outstanding(key: str) -> Coalesce:
    """`Balance.approved` of one kind of leave, for each row of a query of employees."""
    requests = LeaveRequest.objects.filter(employee=OuterRef("pk"), leave_type__key=key).order_by().values("employee")
    charged: Combinable = F("amount")
    kind = LeaveKind.objects.filter(balance__key=key).first()
    if kind and kind.terms:
        days = LeaveDay.objects.filter(request=OuterRef("pk"), date__gt=kind.terms.year_of(timezone.localdate())[1])
        later = Subquery(days.order_by().values("request").annotate(total=Sum("amount")).values("total"))
        charged -= Least(Coalesce(later, Decimal(0)), F("amount") - F("deducted"))
    due = Case(When(status=Status.APPROVED, then=charged), default=Decimal(0))
    return Coalesce(Subquery(requests.annotate(total=Sum(due - F("deducted"))).values("total")), Decimal(0))


def of(employee: Employee, leave_type: Column | None) -> Balance:
    if leave_type is None:
        return Balance(None, [])
    imported = LeaveBalance.objects.filter(employee=employee, leave_type=leave_type).values_list("amount", flat=True)
    return Balance(imported.first(), list(_with_days().filter(employee=employee, leave_type=leave_type)))


def beside(employee: Employee, key: str, imported: Decimal) -> Balance:
    """The `Balance` for an imported figure that the caller has already read."""
    return Balance(imported, list(_with_days().filter(employee=employee, leave_type__key=key)))


def requests_by_type(employees: Iterable[Employee]) -> dict[tuple[int, str], list[LeaveRequest]]:
    """What a `Balance` needs, by employee and column key, in one query."""
    found: dict[tuple[int, str], list[LeaveRequest]] = {}
    for request in _with_days().filter(employee__in=employees).select_related("leave_type"):
        found.setdefault((request.employee_id, request.balance_key), []).append(request)
    return found


def _with_days() -> LeaveRequestQuerySet:
    return bearing_on_balances().select_related("kind").prefetch_related("days")


def _dates(requests: list[LeaveRequest]) -> str:
    more = len(requests) - SHOWN_BOOKINGS
    return "; ".join([*map(str, requests[:SHOWN_BOOKINGS]), *([f"{more} more"] if more > 0 else [])])
