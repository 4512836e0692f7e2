"""The kinds of leave: one for each imported balance, and those that HR adds."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.text import slugify
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.employees.linking.lexicon import groups_in
from hrassist.employees.models import Column, Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveKind
from hrassist.system.audit import services as audit

MAX_KINDS = 60
# The starts of words for leave that nobody can plan.
UNPLANNED = ("bereave", "compassion", "emergenc", "medical")


def offered_to(employee: Employee) -> QuerySet[LeaveKind]:
    """A kind with a balance is for those whose record holds it. Anyone can report sickness."""
    held = Q(balance=None) | Q(balance__in=employee.balances.values("leave_type")) | Q(is_sickness=True)
    return LeaveKind.objects.filter(held, is_offered=True).select_related("balance")


def is_holiday(kind: LeaveKind) -> bool:
    return groups_in(kind.label, "leave")[:1] == ["vacation"] or kind.label.lower() in ("leave", "time off")


def choose(offered: list[LeaveKind], name: str) -> LeaveKind | None:
    """By key or label. An empty name is the ordinary holiday, if exactly one kind is that."""
    found = [
        kind
        for kind in offered
        if (name.lower() in (kind.key.lower(), kind.label.lower()) if name else is_holiday(kind))
    ]
    return found[0] if len(found) == 1 else None


def named(label: str) -> LeaveKind:
    """An unsaved kind, with what its name suggests."""
    is_sickness = groups_in(label, "leave")[:1] == ["sick"]
    return LeaveKind(
        label=label, is_sickness=is_sickness, is_unplanned=any(word in label.lower() for word in UNPLANNED)
    )


def follow_balances() -> None:
    """Give each imported balance its kind, and drop the kinds that came with a balance that is gone."""
    LeaveKind.objects.filter(balance=None, is_checked=False, requests=None).delete()
    for column in Column.objects.filter(kind=Column.Kind.LEAVE).order_by("pk"):
        same = Q(key=column.key) | Q(label__iexact=column.label)
        kind = LeaveKind.objects.filter(balance=column).first() or LeaveKind.objects.filter(same, balance=None).first()
        kind = kind or named(column.label)
        kind.balance, kind.key = column, kind.key or _free_key(column.key)
        kind.label = kind.label if kind.is_checked else column.label
        kind.save()


@transaction.atomic
def save(kind: LeaveKind, *, actor: User | None) -> None:
    """Store a new or changed kind. What it holds is then HR's word, and is used in forecasts."""
    if actor is not None and not actor.is_hr:
        raise PermissionDenied
    others = LeaveKind.objects.exclude(pk=kind.pk)
    if others.filter(label__iexact=kind.label).exists():
        raise Refusal(_("There is a kind of leave with this name already."))
    if kind.pk is None and others.count() >= MAX_KINDS:
        raise Refusal(_("There can be at most %d kinds of leave.") % MAX_KINDS)
    if kind.year_start_month is None and not (kind.entitlement is None and kind.carry_over_cap is None):
        raise Refusal(_("An entitlement or a carry-over cap needs the month in which the leave year starts."))
    if kind.balance_id is None and (kind.carry_over_cap or kind.carry_over_months):
        raise Refusal(_("Only leave with an imported balance can be carried over."))
    old = LeaveKind.objects.filter(pk=kind.pk).first()
    kind.key, kind.is_checked = kind.key or _free_key(slugify(kind.label).replace("-", "_")[:90] or "leave"), True
    kind.save()
    audit.record("leave.kind_saved", actor=actor, subject=kind, old=_summary(old) if old else "", new=_summary(kind))


def _free_key(wanted: str) -> str:
    taken = set(LeaveKind.objects.values_list("key", flat=True))
    candidates = (wanted, *(f"{wanted[:90]}_{number}" for number in range(2, len(taken) + 2)))
    return next(key for key in candidates if key not in taken)


def _summary(kind: LeaveKind) -> str:
    flags = [name for name in ("offered", "sickness", "unplanned") if getattr(kind, f"is_{name}")]
    return "; ".join([kind.label, *flags, *kind.described(), *map(str, kind.notice_rules)])
