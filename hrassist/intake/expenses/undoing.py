"""Take back one expense import, leaving what the other files would have stored without it."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Max, Min
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.expenses.models import MOVED_FIELDS, Expense, ExpenseImport, ReplacedExpense
from hrassist.intake.employees.saving import batches
from hrassist.system import generations
from hrassist.system.audit.services import record


def set_aside(successors: Mapping[int, str], replaced_by: ExpenseImport) -> None:
    """Move these expenses, by pk, to where an undo finds them."""
    for pks in batches(list(successors)):
        rows = Expense.objects.filter(pk__in=pks)
        ReplacedExpense.objects.bulk_create(
            ReplacedExpense(**row, replaced_by=replaced_by, successor=successors[row["id"]])
            for row in rows.values(*MOVED_FIELDS)
        )
        rows.delete()


@transaction.atomic
def undo(number: int, *, actor: User | None) -> str:
    """Returns what happened, as a sentence. An `actor` of None is the command line."""
    if actor is not None and not actor.is_hr:
        raise Refusal(_("Only HR can undo an import."))
    # First, because it locks a row: an import, or the same undo sent twice, waits here.
    generations.advance(generations.EXPENSES)
    if (undone := ExpenseImport.objects.filter(pk=number).first()) is None:
        raise Refusal(_("There is no expense import %d.") % number)
    if undone.undone_at:
        return _("The import of %s has already been undone.") % undone
    kept = _hand_over(undone)
    restored = _restore(undone)
    removed = undone.expenses.all().delete()[0]
    ReplacedExpense.objects.filter(source=undone).delete()
    undone.undone_at, undone.repeated = timezone.now(), []
    undone.save(update_fields=["undone_at", "repeated"])
    counts = {"removed": removed, "restored": restored, "kept": kept}
    record("expenses.undone", actor=actor, file=undone.filename, removed=removed, restored=restored, kept=kept)
    text = _("%(file)s was undone: %(removed)d removed, %(restored)d restored, %(kept)d kept for a later file.")
    return text % {"file": undone, **counts}


def _hand_over(undone: ExpenseImport) -> int:
    """Give each of its expenses that another file lists too to that file's import."""
    kept = 0
    others = ExpenseImport.objects.filter(undone_at=None, pk__gt=undone.pk).order_by("pk")
    for own in (Expense.objects.filter(source=undone), ReplacedExpense.objects.filter(source=undone)):
        span = own.aggregate(first=Min("pk"), last=Max("pk"))
        for other in others.iterator() if span["first"] else ():
            for first, last in other.repeated:
                if first <= span["last"] and last >= span["first"]:
                    moved = own.filter(pk__range=(first, last)).update(source=other)
                    kept += moved if own.model is Expense else 0
    return kept


def _restore(undone: ExpenseImport) -> int:
    """Bring back what it replaced, unless another file confirms or supersedes the correction."""
    restored = 0
    for pks in batches(list(undone.replacements.values_list("pk", flat=True))):
        rows = list(ReplacedExpense.objects.filter(pk__in=pks))
        successors = [row.successor for row in rows]
        standing = Expense.objects.filter(fingerprint__in=successors).exclude(source=undone)
        heirs: dict[str, Any] = {key: (pk, key) for key, pk in standing.values_list("fingerprint", "source")}
        superseded = ReplacedExpense.objects.filter(fingerprint__in=successors, replaced_by__gt=undone.pk)
        for later in superseded.order_by("-replaced_by"):
            is_own = later.source_id == undone.pk
            heirs[later.fingerprint] = (
                (later.replaced_by_id, later.successor) if is_own else (later.source_id, later.fingerprint)
            )
        for row in rows:
            if row.successor in heirs:
                row.replaced_by_id, row.successor = heirs[row.successor]
                row.save(update_fields=["replaced_by", "successor"])
        back = undone.replacements.filter(pk__in=pks)
        # A later file may have added the same row again, and then it is that file's.
        expenses = [Expense(**row) for row in back.values(*MOVED_FIELDS)]
        restored += len(Expense.objects.bulk_create(expenses, ignore_conflicts=True))
        back.delete()
    return restored
