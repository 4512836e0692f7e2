"""Which tables of conversations hold personal data, and how they are exported, erased and expired."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from agents.models import Conversation, DailyTokens, Exchange, Proposal, Run, Step, is_withheld
from agents.oversight.cases.confidential import readable_conversations
from agents.oversight.cases.models import Case, Message
from agents.oversight.sensitive.models import Wording
from agents.personal_data import decisions
from agents.personal_data import erasing as deleting
from hrassist.access.privacy.register import (
    ERASURE,
    RETENTION,
    Erasing,
    Holding,
    Lifetime,
    Reader,
    Rows,
    held,
    in_batches,
    keep,
)
from hrassist.employees.models import Employee
from hrassist.system.audit.models import AuditEntry
from hrassist.system.audit.personal_data import reads_of

WITHHELD = "Withheld: it shows other people's records."
_STEP_TEXTS = ["thought", "action_input", "observation", "data", "trimmed"]
# These steps only carry over what the turn before was about, so they can go without their question and its answer.
_CARRYING = ("plan", "answer")
_OPEN = Case.objects.exclude(status=Case.Status.CLOSED)
_READ_OTHERS = AuditEntry.objects.filter(event="records.read", run_id__isnull=False).values("run_id")


def in_conversation(path: str, *, is_evidence: bool = True, is_turn: bool = False, **instead: Any) -> dict[str, Any]:
    """The arguments of a `Holding` whose rows are part of the conversation that `path` leads to.

    Evidence stays as it is while that conversation has an open case. A private turn is set apart as a confidential
    matter is, so that it changes no count and stops no erasure, and is then deleted unseen.
    """
    turn = f"{path.removesuffix('conversation__')}pk" if is_turn or path.endswith("run__conversation__") else None
    private = Run.objects.filter(is_withheld())
    titled = private.first_turns()

    def readable(rows: Rows, reader: Reader) -> Rows:
        if reader.user or not reader.with_confidential:
            if turn:
                rows = rows.exclude(**{f"{turn}__in": private.values("pk")})
            elif rows.model is Conversation:
                rows = rows.exclude(pk__in=titled.values("conversation"))
        if reader.user:
            return rows.filter(**{f"{path}pk__in": readable_conversations(reader.user).values("pk")})
        return rows if reader.with_confidential else rows.filter(**{f"{path}is_confidential": False})

    def confidential() -> Q:
        matters = Q(**{f"{path}is_confidential": True})
        if turn:
            return matters | Q(**{f"{turn}__in": private.values("pk")})
        # A legal hold keeps a private turn, and so the title that repeats it.
        kept = titled.filter(conversation__user__employee__in=held())
        return matters if path else matters | Q(pk__in=kept.values("conversation"))

    def refer(rows: Rows, erasing: Erasing) -> None:
        matters = Conversation.objects.filter(pk__in=rows.values(f"{path}pk"), is_confidential=True)
        decisions.refer(matters, erasing.employee)
        if turn:
            free = private.filter(pk__in=rows.values(turn)).exclude(conversation__user__employee__in=held())
            deleting.delete_runs(free, actor=erasing.actor, reason=ERASURE)

    def going(rows: Rows, erasing: Erasing) -> Iterator[Rows]:
        if path.endswith("run__conversation__"):
            for runs in erasing.batches("agents.run"):
                yield rows.filter(**{f"{path.removesuffix('conversation__')}in": runs})

    return {
        "whose": f"{path}user__employee",
        "readable": readable,
        "in_use": Q(**{f"{path}pk__in": _OPEN.values("conversation")}) if is_evidence else Q(pk__in=[]),
        "remove": keep,
        "confidential": confidential,
        "refer": refer,
        "going": going,
        **instead,
    }


def withholding(run: str, fields: list[str], private: list[str]) -> Callable[..., Iterator[dict[str, Any]]]:
    """An export without the `private` fields of a run that read other people's records."""

    def export(rows: Rows, employee: Employee, reader: Reader) -> Iterator[dict[str, Any]]:
        reading = set(
            Run.objects.filter(pk__in=_READ_OTHERS, conversation__user__employee=employee.pk).values_list("pk")
        )
        for row in rows.values(run, *fields, *private).iterator(200):
            yield row | dict.fromkeys(private, WITHHELD) if (row[run],) in reading else row

    return export


def _runs_showing(erasing: Erasing) -> Rows:
    """Runs and steps are sealed and cannot be edited, so a turn goes whole if a tool or a proposal shows the person."""
    working = Step.objects.exclude(action__in=_CARRYING, run__status__in=(Run.Status.DONE, Run.Status.FAILED))
    runs = set(reads_of(erasing).values_list("run_id", flat=True))
    for rows, texts in ((working, _STEP_TEXTS), (Proposal.objects.all(), ["options"])):
        for batch in in_batches(list(erasing.marks.search(rows, texts))):
            runs.update(rows.filter(pk__in=batch).values_list("run", flat=True))
    return Run.objects.filter(pk__in=[pk for pk in runs if pk])


def _exchanges_going(rows: Rows, erasing: Erasing) -> Iterator[Rows]:
    """A prompt repeats the earlier turns."""
    for runs in erasing.batches("agents.run"):
        yield rows.filter(step__run__conversation__in=Run.objects.filter(pk__in=runs).values("conversation"))
    for steps in erasing.batches("agents.step"):
        yield rows.filter(step__in=steps)


def _conversations_going(rows: Rows, erasing: Erasing) -> Iterator[Rows]:
    """Those that lose the last turn that HR can read."""
    going = set(erasing.found["agents.run"])
    for runs in erasing.batches("agents.run"):
        touched = rows.filter(pk__in=Run.objects.filter(pk__in=runs).values("conversation"), cases=None)
        turns = Run.objects.filter(~is_withheld(), conversation__in=touched).values_list("pk", "conversation")
        yield touched.exclude(pk__in={conversation for pk, conversation in turns if pk not in going})


def _export_exchanges(rows: Rows, employee: Employee, reader: Reader) -> Iterator[dict[str, Any]]:
    """A prompt repeats the earlier turns, so one read of others' records withholds all of its conversation's."""
    reading = Run.objects.filter(pk__in=_READ_OTHERS, conversation=OuterRef("step__run__conversation"))
    fields = ("step__run", "step__number", "sent", "received", "error")
    for row in rows.annotate(is_withheld=Exists(reading)).values(*fields, "is_withheld").iterator(200):
        yield row | dict.fromkeys(fields[2:], WITHHELD) if row.pop("is_withheld") else row


def _idle(cutoff: datetime) -> Q:
    active = Message.objects.filter(created_at__gte=cutoff).values("case__conversation")
    return Q(updated_at__lt=cutoff) & ~Q(pk__in=active)


def _purge(rows: Rows) -> None:
    deleting.delete_conversations(rows, actor=None, reason=RETENTION)


CONVERSATIONS = Holding(
    Conversation,
    _("Conversations"),
    **in_conversation(
        "",
        remove=lambda rows, erasing: deleting.delete_conversations(rows, actor=erasing.actor, reason=ERASURE),
        going=_conversations_going,
    ),
    exported=["id", "title", "created_at", "updated_at", "is_confidential"],
    texts=["title"],
)
EXCHANGES = Holding(
    Exchange,
    _("Model exchanges"),
    **in_conversation("step__run__conversation__", going=_exchanges_going),
    exported=_export_exchanges,
    texts=["sent", "received", "error"],
    clean=lambda rows, erasing: deleting.delete_exchanges(rows, actor=erasing.actor, reason=ERASURE),
)
HOLDINGS = [
    Holding(
        Run,
        _("Questions and answers"),
        **in_conversation("conversation__", is_turn=True),
        exported=withholding(
            "id", ["conversation", "created_at", "text", "status", "outcome", "feedback", "citations"], ["answer"]
        ),
        texts=["text", "answer", "citations", "idempotency_key"],
        showing=_runs_showing,
        clean=lambda rows, erasing: deleting.delete_runs(rows, actor=erasing.actor, reason=ERASURE),
    ),
    CONVERSATIONS,
    Holding(
        Step,
        _("Steps"),
        **in_conversation("run__conversation__"),
        # Not `data`, which is the observation again, in the form that the next step needs.
        exported=withholding(
            "run", ["number", "created_at", "agent", "action"], ["thought", "action_input", "observation"]
        ),
        texts=_STEP_TEXTS,
        clean=lambda rows, erasing: deleting.delete_steps(rows, actor=erasing.actor, reason=ERASURE),
    ),
    EXCHANGES,
    Holding(
        Proposal,
        _("Proposals"),
        **in_conversation("run__conversation__"),
        exported=["run", "kind", "options", "status", "chosen", "created_at"],
    ),
    Holding(
        Case,
        _("Cases"),
        **in_conversation("conversation__"),
        exported=["reference", "conversation", "status", "due_on", "created_at"],
        parts=[Case.kept_from.through],
    ),
    Holding(
        Message,
        _("Messages in cases"),
        **in_conversation("case__conversation__"),
        exported=["case", "is_from_hr", "text", "created_at"],
        texts=["text"],
        clean=lambda rows, erasing: deleting.delete_case_messages(rows, actor=erasing.actor, reason=ERASURE),
    ),
    # Neither exported nor counted: it would tell someone that a confidential report is about them.
    Holding(
        Case.excluded.through, _("Cases"), "user__employee", readable=lambda rows, reader: rows.none(), remove=keep
    ),
    Holding(DailyTokens, _("Daily use of the model"), "user__employee", ["day", "tokens"]),
    Holding(
        Wording,
        _("Replies about sensitive matters"),
        texts=["text", "first_contact", "second_contact", "emergency"],
        is_left_to_hr=True,
    ),
]
_HAS_CASE = Q(pk__in=Case.objects.values("conversation"))
LIFETIMES = [
    Lifetime(
        "conversations",
        _("Conversations"),
        _("From the last message. Their steps, reviews and places in the regression set go with them."),
        CONVERSATIONS,
        lambda cutoff: Q(updated_at__lt=cutoff) & ~_HAS_CASE,
        _purge,
    ),
    Lifetime(
        "cases",
        _("Closed cases"),
        _("From the last message in the case or its conversation, which goes with it."),
        CONVERSATIONS,
        lambda cutoff: _idle(cutoff) & _HAS_CASE,
        _purge,
    ),
    Lifetime(
        "confidential",
        _("Confidential conversations and their closed cases"),
        _("From the last message. Only confidential HR can set this."),
        CONVERSATIONS,
        lambda cutoff: _idle(cutoff) & Q(is_confidential=True),
        _purge,
        is_confidential=True,
    ),
    Lifetime(
        "exchanges",
        _("Model exchanges"),
        _("The exact prompts and replies. The transcript stays."),
        EXCHANGES,
        lambda cutoff: Q(step__created_at__lt=cutoff),
        lambda rows: deleting.delete_exchanges(rows, actor=None, reason=RETENTION),
    ),
]
