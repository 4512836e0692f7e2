"""Erase one employee from every table, all or nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from hrassist.access.logins import services as accounts
from hrassist.access.privacy import holds, register, returning, storage
from hrassist.access.privacy.marks import Marks
from hrassist.access.privacy.models import Erasure
from hrassist.access.privacy.register import Erasing, Holding, Reader, Rows
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system import generations
from hrassist.system.audit import services as audit


@dataclass(frozen=True)
class Line:
    label: str
    own: int
    # Other rows that name the employee or show their data.
    naming: int


@dataclass(frozen=True)
class Report:
    """Counts only what its reader may see. It is the same with and without a confidential conversation."""

    lines: list[Line]
    notices: list[str]


@dataclass(frozen=True)
class _Found:
    holding: Holding
    own: list[Any]
    naming: list[Any]
    # Deleted together with rows of another table.
    going: list[Any]
    # Left for confidential HR to decide about.
    confidential: list[Any]

    def batches(self, pks: list[Any]) -> Iterator[Rows]:
        return (self.holding.rows.filter(pk__in=batch) for batch in register.in_batches(pks))

    def count(self, pks: list[Any], reader: Reader) -> int:
        return sum(self.holding.readable(rows, reader).count() for rows in self.batches(pks))


def preview(employee: Employee, *, actor: User | None) -> Report:
    """What `erase` would do."""
    erasing = _begin(employee, actor)
    found = _find(erasing)
    _check_free(found, actor)
    return _report(found, erasing)


def erase(employee: Employee, reason: str, *, actor: User | None, repeats: Erasure | None = None) -> Report:
    """An `actor` of None is the command line.

    `repeats` is an erasure that a restore has undone. Cases that the backup shows as open were closed before it.
    """
    reason = holds.checked_reason(reason)
    try:
        with transaction.atomic():
            holds.take_turn()
            # This also makes an import wait.
            generations.advance(generations.EMPLOYEES)
            generations.advance(generations.EXPENSES)
            erasing = _begin(employee, actor)
            found = _find(erasing)
            if repeats is None:
                _check_free(found, actor)
            report = _report(found, erasing)
            erasure = repeats or returning.remember(erasing.employee)
            for each in found:
                _apply(each, erasing)
            for finish in register.after_erasure():
                finish()
            audit.record("privacy.erased", actor=actor, subject=erasure, reason=erasing.marks.without(reason))
            transaction.on_commit(storage.rebuild)
    except Refusal:
        if stored := Employee.objects.filter(pk=employee.pk).first():
            audit.record("privacy.erasure_refused", actor=actor, subject=stored)
        raise
    return report


@transaction.atomic
def _begin(employee: Employee, actor: User | None) -> Erasing:
    holds.check_hr(actor)
    stored = Employee.objects.filter(pk=employee.pk).select_related("user").first()
    if stored is None:
        raise Refusal(_("That employee has already been erased."))
    if actor is not None and actor.pk == stored.user_id:
        raise Refusal(_("You cannot erase yourself."))
    if register.held().filter(pk=stored.pk).exists():
        raise Refusal(_("%s is under a legal hold, so nothing can be erased.") % stored.name)
    if stored.user and not accounts.may_manage(actor, stored.user):
        raise Refusal(_("%s has a role that only an administrator can remove; have it removed first.") % stored.name)
    if stored.user and accounts.is_last_administrator(stored.user):
        raise Refusal(_("%s is the only administrator who can sign in; appoint another first.") % stored.name)
    return Erasing(stored, Marks(stored), actor)


def _find(erasing: Erasing) -> list[_Found]:
    """The rows to erase in each table. All are found first, because one table's are often found through another's."""
    found = []
    for holding in register.holdings():
        own = set(holding.of(erasing.employee).values_list("pk", flat=True))
        naming = set(erasing.marks.search(holding.rows, holding.texts)) if holding.texts else set()
        if holding.showing:
            naming.update(holding.showing(erasing).values_list("pk", flat=True))
        going = {pk for rows in holding.going(holding.rows, erasing) for pk in rows.values_list("pk", flat=True)}
        guarded = holding.rows.filter(holding.confidential()).values_list("pk", flat=True)
        kept = {pk for batch in register.in_batches([*own | naming | going]) for pk in guarded.filter(pk__in=batch)}
        erasing.found[holding.model._meta.label_lower] = list((naming | going) - own - kept)
        found.append(
            _Found(
                holding, [*own - kept], [*naming - own - kept], [*going - naming - own - kept], [*kept & (own | naming)]
            )
        )
    return found


def _check_free(found: list[_Found], actor: User | None) -> None:
    reader, has_holds = Reader(actor, with_confidential=True), register.held().exists()
    for each in found:
        holding = each.holding
        for pks, are_own in ((each.own, True), ([] if holding.is_left_to_hr else each.naming, False)):
            for rows in each.batches(pks):
                seen = holding.readable(rows, reader)
                in_use = rows.filter(holding.in_use)
                # Their own open case goes with them, unless it is kept from whoever is erasing.
                if (in_use.exclude(pk__in=seen.values("pk")) if are_own else in_use).exists():
                    raise Refusal(_("Some of this data is part of an open case, which has to be closed first."))
                if has_holds and rows.filter(holding.belonging_to(register.held())).exists():
                    raise Refusal(_("Some of this data also belongs to a colleague who is under a legal hold."))


def _report(found: list[_Found], erasing: Erasing) -> Report:
    reader, lines, notices = Reader(erasing.actor, with_confidential=True), [], []
    for each in found:
        label, own, naming = (
            str(each.holding.label),
            each.count(each.own, reader),
            each.count(each.naming + each.going, reader),
        )
        if naming and each.holding.is_left_to_hr:
            sentence = _("%(label)s that name them are left for you to change: %(count)d.")
            notices.append(sentence % {"label": label, "count": naming})
            naming = 0
        if own or naming:
            lines.append(Line(label, own, naming))
    notices.append(_("Confidential conversations, if there are any, stay until confidential HR decides about them."))
    if not erasing.marks.is_name_searched:
        notices.append(
            _("Their name is one word or is shared with a colleague, so other people’s text is not searched for it.")
        )
    return Report(lines, notices)


def _apply(found: _Found, erasing: Erasing) -> None:
    holding = found.holding
    for rows in found.batches(found.confidential):
        holding.refer(rows, erasing)
    for rows in found.batches(found.own):
        holding.remove(rows, erasing)
    for rows in found.batches([] if holding.is_left_to_hr else found.naming):
        if holding.clean:
            holding.clean(rows, erasing)
        else:
            register.replace_marks(rows, holding.texts, erasing.marks)
