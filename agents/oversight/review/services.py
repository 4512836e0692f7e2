"""What a reviewer may do with a run. No audit entry here names the asker or repeats a comment."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.models import Conversation, Run
from agents.oversight.cases import confidential
from agents.oversight.review import unmasking
from agents.oversight.review.masking import Mask
from agents.oversight.review.models import Review
from hrassist.accounts.models import Role, User
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit

MAX_COMMENT = 2000
MIN_REASON, MAX_REASON = 5, 300


def reviewers(conversation: Conversation) -> QuerySet[User]:
    """Everyone with the role, the asker included: a name missing from the list would give the asker away."""
    role = Role.CONFIDENTIAL_HR if conversation.is_confidential else Role.HR
    return User.objects.filter(is_active=True, role_grants__role=role).order_by("name", "pk")


def may_review(user: User, run: Run) -> bool:
    is_hr = user.is_reviewer or user.is_confidential_hr
    return is_hr and user.pk != run.conversation.user_id and confidential.readable_runs(user).filter(pk=run.pk).exists()


@transaction.atomic
def assign(run: Run, assignee: User | None, *, actor: User) -> Review:
    review = _locked(run, actor)
    if assignee and not may_review(assignee, run):
        raise Refusal(_("That person cannot review this answer. Choose someone else."))
    if review.assignee != assignee:
        review.assignee = assignee
        review.save(update_fields=["assignee"])
        audit.record("review.assigned", actor=actor, subject=review, run_id=run.pk, owner=str(assignee or _("nobody")))
    return review


@transaction.atomic
def mark(run: Run, verdict: str, *, actor: User) -> Review:
    """An empty verdict puts the run back in the queue."""
    if verdict not in ("", *Review.Verdict.values):
        raise Refusal(_("An answer is marked either right or wrong."))
    review = _locked(run, actor)
    if review.verdict != verdict:
        old, review.verdict = review.verdict, verdict
        review.reviewer, review.reviewed_at = (actor, timezone.now()) if verdict else (None, None)
        review.save(update_fields=["verdict", "reviewer", "reviewed_at"])
        audit.record(f"review.{verdict or 'reopened'}", actor=actor, subject=review, run_id=run.pk, old=old)
    return review


@transaction.atomic
def dispute(run: Run) -> None:
    """The asker found the answer unhelpful, so a mark of "right" from before that is taken back."""
    if review := Review.objects.select_for_update().filter(run=run, verdict=Review.Verdict.RIGHT).first():
        review.verdict, review.reviewer, review.reviewed_at = "", None, None
        review.save(update_fields=["verdict", "reviewer", "reviewed_at"])
        audit.record("review.disputed", actor=None, subject=review, run_id=run.pk)


@transaction.atomic
def comment(run: Run, text: str, *, actor: User) -> Review:
    text = text.replace("\0", "").replace("\r\n", "\n").strip()
    if len(text) > MAX_COMMENT:
        raise Refusal(_("A comment can have up to %d characters.") % MAX_COMMENT)
    review = _locked(run, actor)
    text = unmasking.restored(text, review.comment, Mask(run).of(run).written)
    if review.comment != text:
        review.comment = text
        review.save(update_fields=["comment"])
        audit.record("review.commented", actor=actor, subject=review, run_id=run.pk)
    return review


def reveal(run: Run, reason: str, *, actor: User) -> None:
    """Log why the reviewer needs the name and figures of the run's conversation."""
    if not confidential.readable_runs(actor).filter(pk=run.pk).exists():
        raise Refusal(_("You cannot open this conversation."))
    audit.record("transcript.revealed", actor=actor, subject=run.conversation, run_id=run.pk, reason=_reason(reason))


@transaction.atomic
def allow_search(query: str, reason: str, *, actor: User) -> None:
    """Log why the reviewer needs to search by a person or a figure."""
    reason = _reason(reason)
    if actor.is_confidential_hr:
        # Whom they look for, and why, can tell ordinary HR of a confidential report.
        audit.record(confidential.SEARCHED, actor=actor, words=query, reason=reason)
        query = reason = _("(confidential)")
    audit.record("transcript.searched", actor=actor, words=query, reason=reason)


def _reason(text: str) -> str:
    text = " ".join(text.replace("\0", "").split())
    if not MIN_REASON <= len(text) <= MAX_REASON:
        raise Refusal(
            _("Give a reason of %(least)d to %(most)d characters.") % {"least": MIN_REASON, "most": MAX_REASON}
        )
    return text


def _locked(run: Run, actor: User) -> Review:
    if actor.pk == run.conversation.user_id:
        raise Refusal(_("Nobody reviews an answer to their own question."))
    if not may_review(actor, run):
        raise Refusal(_("You cannot review this answer."))
    if not run.is_finished:
        raise Refusal(_("This answer is not ready yet."))
    return Review.objects.select_for_update().get_or_create(run=run)[0]
