"""Sending corrections, and keeping the approved answers."""

import re
from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.models import Run
from agents.oversight.approved import impersonal
from agents.oversight.approved.models import ApprovedAnswer, Correction, Source
from agents.oversight.cases import confidential, owners
from agents.oversight.review.masking import HIDDEN, Mask
from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system import notices
from hrassist.system.audit import services as audit
from hrassist.system.mail import outbox
from hrassist.text import words
from policies.audiences import Audience
from policies.models import Chunk, Version

MAX_ANSWERS = 500
MAX_WORDINGS = 20
MAX_SOURCES = 5
MAX_QUESTION_CHARACTERS = 300
MAX_TEXT_CHARACTERS = 4000
MAX_CORRECTIONS_PER_ANSWER = 10
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")


def correctable_runs(user: User) -> QuerySet[Run]:
    """A confidential conversation is answered through its case."""
    runs = confidential.readable_runs(user).filter(conversation__is_confidential=False)
    return runs.exclude(status__in=Run.UNFINISHED)


def passages_in_force() -> QuerySet[Chunk]:
    return Chunk.objects.filter(version__in=Version.objects.in_force()).select_related("version__document")


@transaction.atomic
def send_correction(run: Run, text: str, *, actor: User) -> Correction:
    """The same text sent again returns the first correction."""
    if not actor.is_reviewer:
        raise PermissionDenied
    _require_correctable(run, actor)
    asker = run.conversation.user
    if asker == actor:
        raise Refusal(_("A colleague must correct an answer to your own question."))
    text = _cleaned(text, MAX_TEXT_CHARACTERS)
    Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if earlier := run.corrections.filter(text=text).first():
        return earlier
    if run.corrections.count() >= MAX_CORRECTIONS_PER_ANSWER:
        raise Refusal(_("An answer can have at most %d corrections.") % MAX_CORRECTIONS_PER_ANSWER)
    correction = run.corrections.create(text=text, author=actor)
    audit.record("correction.sent", actor=actor, subject=correction, run_id=run.pk)
    path = f"{reverse('chat-conversation', args=[run.conversation_id])}#run-{run.pk}"
    subject, body = _("HR has corrected an answer"), _("Sign in to read the correction: %s\n") % outbox.absolute(path)
    outbox.queue(f"correction:{run.pk}:{correction.pk}", [owners.address_of(asker)], subject, body, about=asker)
    notices.in_chat(f"correction:{run.pk}:{correction.pk}", [asker], f"{subject}.", path)
    return correction


@transaction.atomic
def approve(answer: ApprovedAnswer, passages: Sequence[Chunk] = (), *, actor: User) -> ApprovedAnswer:
    """Add or change an answer. It rests on `passages` from now on, so this also confirms one that was flagged."""
    _require_hr(actor)
    is_new = answer.pk is None
    if is_new and answer.origin:
        _require_correctable(answer.origin, actor)
    _tidy(answer)
    _check_sources(answer.audience, passages)
    impersonal.check(
        "\n".join([*answer.phrases, answer.text]), "\n".join(chunk.text for chunk in passages), answer.origin
    )
    _check_among_others(answer)
    was_flagged = ApprovedAnswer.objects.flagged().filter(pk__in=[answer.pk]).exists()
    answer.approved_at, answer.is_retired = timezone.now(), False
    answer.versions_checked, answer.documents_said, answer.is_overtaken = "", "", False
    answer.save()
    answer.sources.all().delete()
    sources = Source.objects.bulk_create(
        Source(
            answer=answer,
            document=chunk.version.document,
            title=title_of(chunk),
            headings=chunk.headings,
            passage=chunk.text,
        )
        for chunk in passages
    )
    audit.record(
        f"approved_answer.{'added' if is_new else 'confirmed' if was_flagged else 'changed'}",
        actor=actor,
        subject=answer,
        text=answer.text,
        other_wordings=answer.phrases[1:],
        audience=str(answer.audience),
        sources=[source.title for source in sources],
    )
    return answer


@transaction.atomic
def retire(answer: ApprovedAnswer, *, actor: User) -> None:
    _require_hr(actor)
    if ApprovedAnswer.objects.filter(pk=answer.pk, is_retired=False).update(is_retired=True):
        audit.record("approved_answer.retired", actor=actor, subject=answer)
    answer.is_retired = True


def shown_to(reviewer: User, correction: Correction, mask: Mask | None = None) -> str:
    """Its figures are masked for all but the one who wrote them."""
    mask = mask or Mask(correction.run)
    return mask.names(correction.text) if correction.author_id == reviewer.pk else mask.written(correction.text)


def title_of(chunk: Chunk) -> str:
    return " › ".join(dict.fromkeys([chunk.version.shown_title, *chunk.headings]))


def _tidy(answer: ApprovedAnswer) -> None:
    phrases = [" ".join(_cleaned(phrase, MAX_QUESTION_CHARACTERS).split()) for phrase in answer.phrases]
    if len(phrases) - 1 > MAX_WORDINGS:
        raise Refusal(_("List at most %d other ways of asking.") % MAX_WORDINGS)
    if vague := next((phrase for phrase in phrases if not words.content(phrase)), None):
        raise Refusal(_("“%s” does not say what it is about.") % vague)
    if HIDDEN in answer.text:
        raise Refusal(_("The answer still holds a masked word (%s); reword that part.") % HIDDEN)
    answer.question, answer.other_wordings = phrases[0], "\n".join(phrases[1:])
    answer.text = _cleaned(answer.text, MAX_TEXT_CHARACTERS)


def _cleaned(text: str, limit: int) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not 0 < len(text) <= limit or UNPRINTABLE.search(text):
        raise Refusal(_("Write between 1 and %d characters of plain text.") % limit)
    return text


def _check_sources(audience: Audience, passages: Sequence[Chunk]) -> None:
    if len(passages) > MAX_SOURCES:
        raise Refusal(_("Tick at most %d passages.") % MAX_SOURCES)
    current = list(passages_in_force().filter(pk__in=[chunk.pk for chunk in passages]))
    if len(current) != len(passages):
        raise Refusal(_("One of the passages is not in force; choose again."))
    for document in (chunk.version.document for chunk in current):
        if not audience.is_within(document.audience):
            raise Refusal(
                _("“%(document)s” is for “%(audience)s”, so the answer cannot be for more people than that.")
                % {"document": document, "audience": document.audience}
            )


def _check_among_others(answer: ApprovedAnswer) -> None:
    others = ApprovedAnswer.objects.filter(is_retired=False).exclude(pk__in=[answer.pk] if answer.pk else [])
    if others.count() >= MAX_ANSWERS:
        raise Refusal(_("There can be at most %d approved answers; retire one first.") % MAX_ANSWERS)
    own = set(map(words.fold, answer.phrases))
    for other in others.filter(**answer.audience.as_fields()):
        if own.intersection(map(words.fold, other.phrases)):
            raise Refusal(_("“%s” already answers this for the same people; change that one.") % other)


def _require_correctable(run: Run, actor: User) -> None:
    if not correctable_runs(actor).filter(pk=run.pk).exists():
        raise Refusal(_("This needs a finished answer that you may review, outside a confidential conversation."))


def _require_hr(actor: User) -> None:
    if not actor.is_hr:
        raise PermissionDenied
