"""Check a source, and decide which of its files are new."""

import hashlib
import logging
import uuid
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.employees import freshness
from hrassist.errors import Held, Interrupted, Refusal
from hrassist.intake.employees import undo
from hrassist.intake.sync import applying, folders
from hrassist.intake.sync.folders import OPEN, SETTLE
from hrassist.intake.sync.models import Result, Source
from hrassist.intake.sync.storage import Entry, Folder, Unreachable
from hrassist.system.audit.services import record
from hrassist.system.running import failures, leases

logger = logging.getLogger(__name__)

Outcome = Result.Outcome

# Long enough for the largest file: on SQLite nothing can renew a lease while an import is writing.
LEASE = timedelta(minutes=20)
FILES_PER_CHECK = 20


class Busy(Interrupted):
    def __init__(self, source: Source) -> None:
        super().__init__(_("“%s” is already being read.") % source)


def in_order(sources: QuerySet[Source]) -> list[Source]:
    """Employees first, since balances and expenses refer to them."""
    return sorted(sources.defer("listed_ids"), key=lambda source: (Source.Kind.values.index(source.kind), source.pk))


def check_due() -> None:
    for source in in_order(Source.objects.filter(paused=False, due_at__lte=timezone.now())):
        try:
            check(source)
        except Busy:
            continue


def check(source: Source) -> list[Result]:
    """Read what is new. A failure becomes a result, and the next check tries again."""
    return _Check(source).run()


class _Check:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._holder = uuid.uuid4()
        self._results: list[Result] = []
        self._deliveries = source.results.exclude(outcome=Outcome.FAILED).defer("leavers").order_by("-pk")

    def run(self) -> list[Result]:
        self._hold()
        try:
            now = timezone.now()
            self._set(checked_at=now, due_at=now + timedelta(minutes=self._source.interval_minutes))
            self._set(note=self._read_new(), failure="")
        except Busy:
            raise
        except Exception as error:
            if (sentence := failures.explain(error)) is None:
                logger.exception("The sync of source %d failed.", self._source.pk)
            self._fail(sentence or _("The sync failed unexpectedly; the server’s log has the details."))
        finally:
            leases.give_up(self._holder)
        return self._results

    def _hold(self) -> None:
        if not leases.hold(f"sync:{self._source.pk}", self._holder, LEASE):
            raise Busy(self._source)

    def _set(self, **values: object) -> None:
        Source.objects.filter(pk=self._source.pk).update(**values)

    def _fail(self, sentence: str) -> None:
        result = Result(source=self._source, outcome=Outcome.FAILED, summary=sentence)
        # A night of the same failure is one result.
        with transaction.atomic():
            if Source.objects.filter(pk=self._source.pk).exclude(failure=sentence).update(failure=sentence, note=""):
                result.save()
                record("sync.failed", actor=None, subject=self._source, cause=sentence)
        self._results.append(result)

    def _read_new(self) -> str:
        """Returns a note on what was left unread."""
        if self._source.is_whole_folder:
            result, note = folders.read_new(self._source, self._hold)
            self._results += [result] if result else []
            return note
        folder = Folder(self._source)
        entries = folder.entries()
        stamps = set(self._deliveries.exclude(outcome=Outcome.APPROVED).values_list("stamp", flat=True))
        if self._source.kind != Source.Kind.EXPENSES:
            # Each file replaces the one before, so only the newest counts.
            entries = entries[-1:]
            self._drop_approval_of_vanished_file(entries)
            if entries and entries[0].stamp not in stamps and self._is_out_of_date(entries[0]):
                return _("%s is older than the file last imported, and was not read.") % entries[0].name
        note = "" if entries else _("No file matches %s.") % self._source.pattern
        new = [entry for entry in entries if entry.stamp not in stamps]
        for entry in new[:FILES_PER_CHECK]:
            if abs(timezone.now() - entry.modified_at) < SETTLE or not self._take(folder, entry):
                note = _("%s is still being written, and will be read in a minute or two.") % entry.name
        if new and (note or len(new) > FILES_PER_CHECK):
            self._set(due_at=timezone.now() + SETTLE)
        return note

    def _is_out_of_date(self, entry: Entry) -> bool:
        """Whether a newer file was imported already. Removing the newest must not bring back the one before it."""
        last = self._deliveries.filter(outcome__in=[Outcome.IMPORTED, Outcome.SAME]).first()
        return bool(last and last.modified_at and entry.name != last.file and entry.modified_at < last.modified_at)

    def _drop_approval_of_vanished_file(self, newest: list[Entry]) -> None:
        approved = self._deliveries.filter(outcome=Outcome.APPROVED)
        if newest:
            approved = approved.filter(modified_at__gte=newest[0].modified_at).exclude(stamp=newest[0].stamp)
        approved.update(
            outcome=Outcome.FAILED, summary=_("The approved file is no longer there, so nothing was changed.")
        )

    def _take(self, folder: Folder, entry: Entry) -> bool:
        """Read one file, import it and store the result. False if the file changed while it was read."""
        result = Result(source=self._source, file=entry.name, modified_at=entry.modified_at, stamp=entry.stamp)
        try:
            if (data := folder.read(entry)) is None:
                return False
        except Unreachable:
            raise
        except Refusal as refusal:
            data, result.outcome, result.summary = None, Outcome.REFUSED, str(refusal)
        # The result commits with the import, so that a crash cannot leave one without the other.
        with transaction.atomic():
            self._hold()
            if data is not None:
                result.digest = hashlib.sha256(data).hexdigest()
                self._judge(result, data)
            outdated = self._deliveries.filter(outcome__in=OPEN).exclude(pk=result.pk)
            if self._source.kind == Source.Kind.EXPENSES:
                # Expense files add up, so one that waits gives way only to a new version of itself.
                outdated = outdated.filter(file=result.file)
            outdated.update(outcome=Outcome.SUPERSEDED)
            # A refused file that is read again keeps one result.
            self._deliveries.filter(outcome=Outcome.REFUSED, stamp="", file=result.file).delete()
            result.save()
            if result.outcome in (Outcome.REFUSED, Outcome.WAITING):
                record(f"sync.{result.outcome}", actor=None, subject=self._source, file=result.file)
        self._results.append(result)
        return True

    def _judge(self, result: Result, data: bytes) -> None:
        before = self._same_content(result)
        if undo.was_undone(result.digest):
            result.outcome, result.summary = Outcome.REJECTED, _("HR undid the import of this content.")
            return
        if before and before.outcome in (Outcome.IMPORTED, Outcome.SAME) and self._confirm_listed():
            result.outcome, result.summary = Outcome.SAME, _("The content is that of %s.") % before.file
            return
        if before and before.outcome == Outcome.REJECTED:
            result.outcome, result.summary = Outcome.REJECTED, _("The content is that of %s.") % before.file
            return
        if before and before.outcome in OPEN:
            result.pk = before.pk
        approved = before if before and before.outcome == Outcome.APPROVED else None
        try:
            applied = applying.apply(self._source, data, result.file, approved)
        except Held as held:
            result.outcome, result.summary = Outcome.WAITING, _("Nothing was changed, because this file needs a check.")
            result.holds, result.notices = held.reasons, applying.overview_of(held)
            result.leavers = applying.leavers_of(held)
        except Refusal as refusal:
            result.outcome, result.summary = Outcome.REFUSED, str(refusal)
        else:
            result.outcome, result.summary = Outcome.IMPORTED, applied.summary
            result.notices, result.leavers = applied.notices, applied.leavers
            if approved:
                result.holds, result.decided_by = approved.holds, approved.decided_by
            self._set(listed_ids=applied.listed_ids, listed_fields=applied.listed_fields)

    def _confirm_listed(self) -> bool:
        """The last file has come again, so what it gave is current. False if its fields are not on record."""
        ids, fields = Source.objects.values_list("listed_ids", "listed_fields").get(pk=self._source.pk)
        if ids and fields:
            freshness.confirm(dict.fromkeys(ids, frozenset(fields)))
        return bool(fields or not ids)

    def _same_content(self, result: Result) -> Result | None:
        """The earlier result for the same content, if any.

        Expenses add up, so any earlier file counts. Records are replaced, so going back to older content is news.
        """
        read = self._deliveries.exclude(stamp="")
        if self._source.kind == Source.Kind.EXPENSES:
            read = read.filter(digest=result.digest, outcome__in=[Outcome.IMPORTED, Outcome.REJECTED, *OPEN])
        # The lock makes HR's decision on this file come wholly before or after.
        last = read.select_for_update().first()
        return last if last and last.digest == result.digest else None
