"""Opening, answering and closing cases. Every change locks the case's conversation first."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.models import Conversation, is_locked
from agents.oversight.cases import confidential, owners
from agents.oversight.cases.models import Case, Message, new_reference
from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system import notices
from hrassist.system.audit import services as audit
from hrassist.system.mail import outbox

MAX_CHARACTERS = 20_000
MAX_KEY_CHARACTERS = 200
CASES_PER_DAY = 30
MESSAGES_PER_HOUR = 60


def own_cases(user: User) -> QuerySet[Case]:
    cases = Case.objects.filter(conversation__user=user).exclude(is_locked("conversation__"))
    return cases.select_related("conversation__user", "owner").order_by("-created_at")


@transaction.atomic
def open_case(
    conversation: Conversation,
    *,
    key: str,
    with_transcript: bool,
    is_confidential: bool = False,
    excluded: Sequence[User] = (),
    run_id: UUID | None = None,
    write: Callable[[Case], object] | None = None,
    disclosures: Sequence[str] = (),
) -> tuple[Case, bool]:
    """The case, and whether it is new: a conversation's live case takes further requests too.

    `write` adds the reporter's message. The case is kept from whomever `disclosures` name.
    """
    conversation = _lock(conversation.pk)
    reporter = conversation.user
    if earlier := conversation.cases.filter(key=key).first():
        return earlier, True
    live = conversation.cases.exclude(status=Case.Status.CLOSED).first()
    case = live or _new_case(conversation, key)
    # Before any owner is chosen, so that no email reaches someone who is excluded or named.
    case.excluded.add(*excluded)
    if write:
        write(case)
    if with_transcript:
        case.transcript_until = timezone.now()
        case.save()
    if live is None:
        # Its first owner is chosen among confidential HR, and is not told that it was passed on.
        conversation.is_confidential |= is_confidential
        if conversation.is_confidential:
            owners.note_subjects(case, disclosures)
        case.owner = owners.next_owner(case)
        case.due_on = owners.due_date(case.owner)
        case.save()
    if is_confidential or conversation.is_confidential:
        confidential.mark(conversation, actor=reporter, run_id=run_id, disclosures=disclosures)
    for each in own_cases(reporter).filter(owner__in=excluded):
        owners.keep_owned(_locked(each), run_id=run_id)
    case = _locked(case)
    event = "case.added_to" if live else "case.opened"
    audit.record(event, actor=reporter, subject=case, run_id=run_id, transcript=with_transcript)
    if live:
        _back_to_hr(case)
    else:
        owners.tell(case, owners.handlers(case), _("Case %s was opened") % case)
    return case, live is None


@transaction.atomic
def report_concern(
    reporter: User, text: str, *, key: str = "", excluded: Sequence[int] = (), conversation: Conversation | None = None
) -> Case:
    """Open a confidential case. `conversation` is attached, and becomes confidential with it."""
    text = clean(text, key)
    User.objects.select_for_update(no_key=True).get(pk=reporter.pk)
    if earlier := _sent_before(Message.objects.filter(author=reporter, case__in=own_cases(reporter)), key, text):
        return earlier.case
    if conversation and not Conversation.objects.open_to(reporter).contains(conversation):
        raise Refusal(_("You can attach only a conversation of your own."))
    # Not only present handlers: one may have lost the role while the form was open, and get it back.
    known = {user.pk: user for user in User.objects.filter(pk__in=[pk for pk in excluded if 0 < pk < 2**63])}
    if set(excluded) - set(known):
        raise Refusal(_("One of the people to leave out is not known."))
    _check_rate(reporter)
    case, _is_new = open_case(
        conversation or Conversation.objects.create(user=reporter, title=_("Reported concern")),
        key=new_reference(),
        with_transcript=conversation is not None,
        is_confidential=True,
        excluded=list(known.values()),
        write=lambda case: _add_message(case, reporter, text, key),
        disclosures=[text],
    )
    return case


@transaction.atomic
def store_reply(case: Case, text: str, *, actor: User, key: str, disclosures: Sequence[str]) -> Message:
    """The reporter's reply, with what `screening.write_to_hr` found in it. It reopens a closed case."""
    text, case = clean(text, key), _locked(case)
    if actor != case.reporter:
        raise Refusal(_("Only the person who opened a case can reply to it."))
    if earlier := _sent_before(case.messages.filter(author=actor), key, text):
        return earlier
    _check_rate(actor)
    _check_no_other_is_live(case)
    message = _add_message(case, actor, text, key)
    if disclosures or case.is_confidential:
        confidential.mark(case.conversation, actor=actor, disclosures=disclosures)
        case = message.case = _locked(case)
    audit.record("case.added_to", actor=actor, subject=case)
    _back_to_hr(case)
    return message


@transaction.atomic
def keep_from(case: Case, people: Sequence[int], *, actor: User) -> None:
    """The reporter's choice of who must not read this case, or its conversation, from now on."""
    case = _locked(case)
    if actor != case.reporter:
        raise Refusal(_("Only the person who opened a case can choose who reads it."))
    chosen = User.objects.filter(pk__in=[pk for pk in people if 0 < pk < 2**63], role_grants__isnull=False)
    if not people or set(people) - {person.pk for person in chosen}:
        raise Refusal(_("Choose one of the people who can read this case."))
    if set(chosen) - set(case.kept_from.all()):
        case.kept_from.add(*chosen)
        audit.record("case.restricted", actor=actor, subject=case)
        for each in case.conversation.cases.all():
            owners.keep_owned(each)


@transaction.atomic
def answer(case: Case, text: str, *, actor: User) -> Message:
    text, case = clean(text), _handled_by(case, actor)
    message = _add_message(case, actor, text)
    if case.status == Case.Status.OPEN:
        case.status = Case.Status.ANSWERED
    case.owner = case.owner or actor
    if case.is_confidential:
        case.report_until = case.report_until or message.created_at
    case.save()
    audit.record("case.answered", actor=actor, subject=case)
    # That someone has a confidential case must not show in a work mailbox, or in the mail server's log.
    if not case.is_confidential:
        subject = _("HR has answered case %s") % case
        body = _("Sign in to read the answer: %s\n") % outbox.absolute(case.url)
        to = [owners.address_of(case.reporter)]
        outbox.queue(f"case-answer:{message.pk}", to, subject, body, about=case.reporter)
        notices.in_chat(f"case-answer:{message.pk}", [case.reporter], f"{subject}.", case.url)
    return message


@transaction.atomic
def reassign(case: Case, owner: User | None, *, actor: User) -> None:
    case = _handled_by(case, actor)
    if owner is None or not owners.handlers(case).filter(pk=owner.pk).exists():
        raise Refusal(_("Choose one of the people who may handle this case."))
    if owner == case.owner:
        return
    case.owner = owner
    case.save(update_fields=["owner"])
    audit.record("case.reassigned", actor=actor, subject=case, owner=str(owner))
    if owner != actor:
        owners.tell_owner(case, _("Case %s is now yours") % case)


@transaction.atomic
def close(case: Case, *, actor: User) -> None:
    case = _handled_by(case, actor)
    if case.status != Case.Status.CLOSED:
        case.status = Case.Status.CLOSED
        case.save(update_fields=["status"])
        audit.record("case.closed", actor=actor, subject=case)


@transaction.atomic
def reopen(case: Case, *, actor: User) -> None:
    case = _handled_by(case, actor)
    if case.status == Case.Status.CLOSED:
        _check_no_other_is_live(case)
        _start_waiting(case)
        audit.record("case.reopened", actor=actor, subject=case)


def mark_read(messages: Sequence[Message]) -> None:
    """The reporter has been shown these. The objects stay as they were, so that the page can point out the new ones."""
    if unread := [message.pk for message in messages if message.is_unread]:
        Message.objects.filter(pk__in=unread).update(is_unread=False)


def chase() -> None:
    """Give an owner to each live case that has lost its own, and tell the handlers once when one is overdue."""
    live = Case.objects.exclude(status=Case.Status.CLOSED)
    is_late = Q(status=Case.Status.OPEN, due_on__lt=timezone.localdate(), is_chased=False)
    due = set(live.filter(Q(owner=None) | is_late))
    for owner in User.objects.filter(pk__in=live.values("owner")):
        due.update(live.filter(owner=owner).exclude(pk__in=confidential.readable_cases(owner).values("pk")))
    for found in sorted(due, key=lambda case: case.created_at):
        with transaction.atomic():
            case = _locked(found)
            owners.keep_owned(case)
            if case.owner and case.is_overdue and not case.is_chased:
                case.is_chased = True
                case.save(update_fields=["is_chased"])
                audit.record("case.overdue", actor=None, subject=case)
                owners.tell(case, owners.handlers(case), _("Case %s is overdue") % case)


def _lock(conversation_id: UUID) -> Conversation:
    return Conversation.objects.select_for_update(no_key=True).get(pk=conversation_id)


def _locked(case: Case) -> Case:
    return _lock(case.conversation_id).cases.get(pk=case.pk)


def _handled_by(case: Case, actor: User) -> Case:
    case = _locked(case)
    if not owners.handlers(case).filter(pk=actor.pk).exists():
        raise Refusal(_("You may not handle this case."))
    return case


def _new_case(conversation: Conversation, key: str) -> Case:
    if own_cases(conversation.user).filter(created_at__gt=timezone.now() - timedelta(days=1)).count() >= CASES_PER_DAY:
        raise Refusal(_("You have opened %d cases in a day, which is the limit; add to one of them.") % CASES_PER_DAY)
    while Case.objects.filter(pk=(reference := new_reference())).exists():
        pass
    return conversation.cases.create(reference=reference, key=key, due_on=timezone.localdate())


def clean(text: str, key: str = "") -> str:
    # PostgreSQL stores neither NUL nor a lone surrogate.
    text = text.replace("\0", "").replace("\r\n", "\n").encode(errors="replace").decode().strip()
    if not text:
        raise Refusal(_("The message is empty."))
    if len(text) > MAX_CHARACTERS:
        raise Refusal(
            _("The message has %(length)d characters; the limit is %(limit)d.")
            % {"length": len(text), "limit": MAX_CHARACTERS}
        )
    if len(key) > MAX_KEY_CHARACTERS or not key.isprintable():
        raise Refusal(_("The idempotency key must be at most 200 printable characters."))
    return text


def _sent_before(messages: QuerySet[Message], key: str, text: str) -> Message | None:
    return messages.filter(key=key, text=text).first() if key else None


def _check_rate(author: User) -> None:
    since = timezone.now() - timedelta(hours=1)
    if Message.objects.filter(author=author, is_from_hr=False, created_at__gt=since).count() >= MESSAGES_PER_HOUR:
        raise Refusal(_("You have sent HR %d messages in an hour, which is the limit.") % MESSAGES_PER_HOUR)


def _check_no_other_is_live(case: Case) -> None:
    if other := case.conversation.cases.exclude(status=Case.Status.CLOSED).exclude(pk=case.pk).first():
        raise Refusal(_("This case is closed, and the conversation goes on in case %s.") % other)


def _add_message(case: Case, author: User, text: str, key: str = "") -> Message:
    is_from_hr = author != case.reporter
    Conversation.objects.filter(pk=case.conversation_id).update(updated_at=timezone.now())
    return case.messages.create(author=author, text=text, key=key, is_from_hr=is_from_hr, is_unread=is_from_hr)


def _start_waiting(case: Case) -> None:
    owners.keep_owned(case)
    case.status, case.due_on, case.is_chased = Case.Status.OPEN, owners.due_date(case.owner), False
    case.save()


def _back_to_hr(case: Case) -> None:
    """Adding to a case that already waits for HR neither puts off its due date nor sends another email."""
    if case.status != Case.Status.OPEN:
        _start_waiting(case)
        owners.tell_owner(case, _("Case %s has a new message") % case)
    else:
        owners.keep_owned(case)
