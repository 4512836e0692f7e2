"""Requesting, deciding, withdrawing and checking letters, and saving HR's wording."""

from collections.abc import Iterator
from datetime import timedelta
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.access.logins import lockout
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.letters import drafting, printing, templating
from hrassist.letters.drafting import Particulars
from hrassist.letters.models import CODE_ALPHABET, MAX_COMMENT, Letter, Letterhead, LetterKind, Template
from hrassist.letters.printing import Text
from hrassist.system import notices, switches
from hrassist.system.audit import services as audit
from hrassist.system.mail import outbox
from hrassist.system.switches import Feature
from hrassist.system.waiting import Waiting

Status = Letter.Status

LETTERS_PER_DAY = 10
# From one network address, within `lockout.WINDOW`.
CHECKS_ALLOWED = 30
_MISREAD = str.maketrans("OIL", "011")


def require_on(template: Template) -> None:
    """The draft is shown in chat, so one with pay also needs that switch."""
    switches.require(Feature.LETTERS)
    if drafting.shows_pay(template):
        switches.require(Feature.PAY)


@transaction.atomic
def request(user: User, kind: str, given: Particulars, *, seen: str, run_id: UUID | None = None) -> Letter:
    """Ask for a letter about oneself. `seen` is the digest of the draft that was shown."""
    # The lock puts one person's requests in order, for the limits.
    if (employee := Employee.objects.select_for_update(no_key=True).filter(user=user).first()) is None:
        raise Refusal(_("Your account has no employee record."))
    template = templating.template_for(kind)
    require_on(template)
    text = drafting.draft(employee, template, given)
    if text.digest != seen:
        raise Refusal(_("Your record or the letter’s wording has changed since that draft, so please ask again."))
    if any(Text(**each.text) == text for each in employee.letters.filter(status=Status.PENDING)):
        raise Refusal(_("The same letter is already waiting for HR."))
    if employee.letters.filter(created_at__gt=timezone.now() - timedelta(days=1)).count() >= LETTERS_PER_DAY:
        raise Refusal(_("You can ask for %d letters a day; try again tomorrow.") % LETTERS_PER_DAY)
    letter = Letter(employee=employee, kind=kind, particulars=given.model_dump(mode="json"), text=text.model_dump())
    if not template.needs_approval:
        letter.status, letter.issued_on = Status.ISSUED, timezone.localdate()
    letter.save()
    event = "letter.requested" if template.needs_approval else "letter.issued"
    audit.record(event, actor=user, subject=letter, run_id=run_id)
    return letter


def as_of_today(letter: Letter) -> Text:
    """A waiting letter is dated when it is approved, so it must say what the record says then."""
    return drafting.draft(letter.employee, templating.template_for(letter.kind), Particulars(**letter.particulars))


@transaction.atomic
def decide(letter: Letter, *, actor: User, approve: bool, seen: str = "", comment: str = "") -> None:
    """To approve, `seen` must be the digest of the text that HR read."""
    if letter.employee.user_id == actor.pk or not Viewer.of(actor).is_hr_for(letter.employee):
        raise Refusal(_("Only HR can decide on a letter, and nobody on their own."))
    letter = _locked(letter)
    if letter.status != Status.PENDING:
        raise Refusal(_("This letter is no longer waiting."))
    if len(comment) > MAX_COMMENT:
        raise Refusal(_("A comment can have at most %d characters.") % MAX_COMMENT)
    if approve:
        if (text := as_of_today(letter)).digest != seen:
            raise Refusal(_("The record or the wording has just changed. Read the letter again."))
        letter.text, letter.issued_on = text.model_dump(), timezone.localdate()
    letter.status = Status.ISSUED if approve else Status.DECLINED
    letter.decided_by, letter.comment = actor, templating.one_line(comment)
    letter.save()
    _record("letter.approved" if approve else "letter.declined", letter, actor)
    _tell(letter, _("Your letter is ready") if approve else _("Your request for a letter was declined"))


@transaction.atomic
def withdraw(letter: Letter, *, actor: User | None) -> None:
    """Take back a request, or end an issued letter's code for good."""
    if actor and not Letter.objects.visible_to(Viewer.of(actor)).filter(pk=letter.pk).exists():
        raise PermissionDenied
    letter = _locked(letter)
    if letter.status not in (Status.PENDING, Status.ISSUED):
        raise Refusal(_("This letter was already declined or withdrawn."))
    letter.status = Status.WITHDRAWN
    letter.save(update_fields=["status"])
    _record("letter.withdrawn", letter, actor)
    if actor and actor.pk != letter.employee.user_id:
        _tell(letter, _("HR has withdrawn your letter"))


def download(letter: Letter, *, actor: User) -> bytes:
    if letter.status != Status.ISSUED:
        raise Refusal(_("Only an issued letter can be downloaded."))
    content = printing.pdf(Text(**letter.text), Letterhead.current(), letter.issued_on, letter.printed_code)
    _record("letter.downloaded", letter, actor)
    return content


def verify(typed: str, *, address: str) -> Letter | None:
    """The issued letter with this code. Any other is the same as none. Raises `LockedOut` after too many tries."""
    lockout.spend([lockout.Limit(f"letter checks {lockout.network_of(address)}", CHECKS_ALLOWED)])
    code = "".join(char for char in typed.upper().translate(_MISREAD) if char in CODE_ALPHABET)
    if letter := Letter.objects.filter(code=code, status=Status.ISSUED).first():
        _record("letter.verified", letter, None)
    return letter


def waiting(viewer: Viewer) -> Iterator[Waiting]:
    for letter in Letter.objects.waiting_for(viewer).select_related("employee").order_by("created_at"):
        yield Waiting(
            _("Letters"), f"{letter.employee.name}: {letter}", letter.url, timezone.localdate(letter.created_at)
        )


@transaction.atomic
def save_template(template: Template, *, actor: User | None) -> None:
    _validate(template, actor)
    templating.check(template.title)
    templating.check(template.body)
    drafting.sample(template, Letterhead.current())
    template.save()
    audit.record(
        "letter.template_saved",
        actor=actor,
        subject=template,
        heading=template.title,
        text=template.body,
        needs_approval=template.needs_approval,
    )


@transaction.atomic
def save_letterhead(letterhead: Letterhead, *, actor: User | None) -> None:
    _validate(letterhead, actor)
    drafting.sample(templating.template_for(LetterKind.EMPLOYMENT), letterhead)
    letterhead.save()
    shown = {name: getattr(letterhead, name) for name in ("company", "address", "signatory")}
    audit.record("letter.letterhead_saved", actor=actor, subject=letterhead, logo=bool(letterhead.logo), **shown)


def _validate(row: Template | Letterhead, actor: User | None) -> None:
    if actor is not None and not actor.is_hr:
        raise PermissionDenied
    try:
        row.clean_fields(exclude=["logo"])
    except ValidationError as error:
        raise Refusal(error.messages[0]) from None


def _locked(letter: Letter) -> Letter:
    return Letter.objects.select_for_update().get(pk=letter.pk)


def _record(event: str, letter: Letter, actor: User | None) -> None:
    audit.record(event, actor=actor, subject=letter, employee=str(letter.employee))


def _tell(letter: Letter, subject: str) -> None:
    """The letter itself, and any comment, stay behind the sign-in."""
    body = f"{subject}.\n\n{outbox.absolute(letter.url)}\n"
    key = f"letter:{letter.code}:{letter.status}"
    outbox.queue(key, [letter.employee.email], subject, body, about=letter.employee.user)
    notices.in_chat(key, [letter.employee], f"{subject}.", letter.url)
