"""What an employee can do with a conversation. Pages, API and commands all come through here."""

import math
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from agents.core import hooks
from agents.core.steps import card_of, choices_of
from agents.loop import choosing, editing, leases, proposals, runner
from agents.models import Conversation, Proposal, Run
from agents.tools import registry
from agents.tools.base import Tool
from hrassist.access.company import profile
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.employees.reports import MixedPay
from hrassist.employees.selection import Ambiguous, NotOnRecord, NotPermitted
from hrassist.errors import Refusal
from hrassist.files.tables.writing import Value
from hrassist.ml.llm import servers
from hrassist.system.audit import services as audit

BUSY_RETRY_SECONDS = 15


class TryLater(Refusal):
    http_status: int
    retry_after_seconds: int


class TooBusy(TryLater):
    http_status, retry_after_seconds = 503, BUSY_RETRY_SECONDS

    def __init__(self) -> None:
        super().__init__(
            _("HR Assist is too busy to take this message; try again in %d seconds, or contact HR if it is urgent.")
            % self.retry_after_seconds
        )


class TooManyMessages(TryLater):
    http_status = 429

    def __init__(self, retry_after_seconds: int) -> None:
        super().__init__(_("You are sending messages too quickly; try again in %d seconds.") % retry_after_seconds)
        self.retry_after_seconds = retry_after_seconds


class KeyReused(Refusal):
    """An idempotency key came again with another text."""


def start_conversation(user: User) -> Conversation:
    return Conversation.objects.create(user=user)


def send_message(conversation: Conversation, text: str, *, idempotency_key: str = "") -> Run:
    """Store the message and queue its first step. A key that was used before returns that earlier run."""
    with transaction.atomic():
        run = _accept(conversation, text, idempotency_key)
        if not run.is_finished:
            runner.enqueue(run.pk, run.steps_done + 1)
    return run


def ask(user: User, text: str, conversation: Conversation | None = None) -> Run:
    """Answer in this process, with no worker."""
    with transaction.atomic():
        run = _accept(conversation or start_conversation(user), text, "")
    return runner.run_inline(run)


def edit_card(run: Run, values: Mapping[str, Any]) -> Run:
    """Queue a turn that calls the card's tool with these values changed. Raises `InvalidEdit`, and stores nothing."""
    if (card := card_of(run)) is None:
        raise Refusal(_("This answer has no card to edit."))
    arguments, labels = editing.amended(card, Viewer.of(run.conversation.user), values)
    # Reviewers read a turn's text, so it names the fields and leaves their values to the masked steps.
    text = _("Changed: %s") % ", ".join(labels) if labels else card.title
    tool = editing.tool_with_card(card.tool)
    return _send_card(run.conversation, text, tool, arguments, "card.edited", is_private=run.is_private)


@transaction.atomic
def choose(run: Run, number: int) -> Run:
    """Queue a turn that answers one of the run's choices, counted from 1. The tools check permissions again."""
    chosen = _accept_choice(run, number)
    runner.enqueue(chosen.pk, chosen.steps_done + 1)
    return chosen


def choose_now(run: Run, number: int) -> Run:
    """Answer a choice in this process, with no worker."""
    with transaction.atomic():
        chosen = _accept_choice(run, number)
    return runner.run_inline(chosen)


def _accept_choice(run: Run, number: int) -> Run:
    choices = choices_of(run)
    if not 1 <= number <= len(choices):
        raise Refusal(_("This answer has no such choice."))
    return _accept(run.conversation, choices[number - 1].label, "", choosing.Taken(run, choices[number - 1]))


@transaction.atomic
def open_card(user: User, tool_name: str, arguments: Mapping[str, Any]) -> Run:
    """Start a conversation with a tool's card, empty or prefilled."""
    tool = editing.tool_with_card(tool_name)
    assert tool.card
    checked = editing.checked(tool, dict(arguments))
    return _send_card(start_conversation(user), str(tool.card.title), tool, checked, "card.opened")


def download_card(run: Run) -> list[list[Value]]:
    """The rows of the run's report as they are now, under today's permissions and switches."""
    user = run.conversation.user
    kind = editing.tool_with_card(card.tool).card if (card := card_of(run)) else None
    if not (card and kind and kind.download):
        raise Refusal(_("This answer has no report to download."))
    profile.require_open(user)
    if switch := registry.switched_off(card.tool):
        raise Refusal(switch.message)
    try:
        found = kind.download(Viewer.of(user), card.arguments)
    except NotPermitted as refusal:
        audit.record("access.refused", actor=user, run_id=run.pk, data=refusal.label)
        raise Refusal(_("You may no longer see what this report shows.")) from None
    except (Ambiguous, MixedPay, NotOnRecord):
        raise Refusal(_("The records have changed since this report was made. Ask for it again.")) from None
    with transaction.atomic():
        for event, details in [*found.events, ("report.downloaded", {})]:
            audit.record(event, actor=user, run_id=run.pk, **details)
    return found.rows


@transaction.atomic
def _send_card(
    conversation: Conversation,
    text: str,
    tool: Tool,
    arguments: dict[str, Any],
    event: str,
    *,
    is_private: bool = False,
) -> Run:
    run = _accept(conversation, text, "")
    run.reasoner, run.is_private = Run.Reasoner.BUILTIN, is_private
    editing.begin(run, tool, arguments, event)
    runner.enqueue(run.pk, run.steps_done + 1)
    return run


@transaction.atomic
def rate(run: Run, feedback: str) -> None:
    """Record a thumbs "up" or "down"; an empty value takes it back. A thumbs-down offers a case."""
    if feedback not in ("", *Run.Feedback.values):
        raise Refusal(_("Feedback must be “up”, “down” or empty."))
    if not run.is_finished:
        raise Refusal(_("This answer is not ready yet."))
    if run.feedback != feedback:
        run.feedback = feedback
        run.save(update_fields=["feedback"])
        for hook in hooks.after_feedback:
            hook(run)
    if feedback == Run.Feedback.DOWN and not run.proposals.filter(kind=Proposal.CASE).exists():
        for offer in hooks.offers_of_help:
            proposals.attach(run, offer(run))


def clean_message(text: str) -> str:
    # PostgreSQL stores neither NUL nor a lone surrogate.
    text = text.replace("\0", "").encode(errors="replace").decode().strip()
    if not text:
        raise Refusal(_("The message is empty; type a question first."))
    if len(text) > settings.MAX_MESSAGE_CHARACTERS:
        raise Refusal(
            _("The message has %(length)d characters; the limit is %(limit)d.")
            % {"length": len(text), "limit": settings.MAX_MESSAGE_CHARACTERS}
        )
    return text


def _accept(conversation: Conversation, text: str, idempotency_key: str, taken: choosing.Taken | None = None) -> Run:
    text = clean_message(text)
    if len(idempotency_key) > 200 or not idempotency_key.isprintable():
        raise Refusal(_("The idempotency key must be at most 200 printable characters."))
    # The lock puts one person's messages in order, for the key and for the rate.
    User.objects.select_for_update(no_key=True).get(pk=conversation.user_id)
    if idempotency_key and (earlier := conversation.runs.filter(idempotency_key=idempotency_key).first()):
        if earlier.text != text:
            raise KeyReused(_("This idempotency key was already used for another message."))
        return earlier
    profile.require_open(conversation.user)
    _check_rate(conversation.user_id)
    if Run.objects.filter(status__in=Run.UNFINISHED).count() >= settings.MAX_UNFINISHED_RUNS:
        raise TooBusy
    conversation.title = conversation.title or Truncator(" ".join(text.split())).chars(80)
    conversation.updated_at = timezone.now()
    conversation.save(update_fields=["title", "updated_at"])
    # What follows a disclosure is mostly about it. The flag is read afresh, since a worker or a reviewer sets it.
    ordinary = Conversation.objects.filter(pk=conversation.pk, is_confidential=False)
    may_use_model = servers.is_connected() and ordinary.exists()
    taken = taken or choosing.named_in(text, conversation)
    run = Run.objects.create(
        conversation=conversation,
        text=text,
        idempotency_key=idempotency_key,
        reasoner=Run.Reasoner.MODEL if may_use_model else Run.Reasoner.BUILTIN,
        lease_until=leases.lease_end(),
    )
    if taken:
        choosing.begin(run, taken)
    return run


def _check_rate(user_id: int) -> None:
    if not (limit := settings.MESSAGES_PER_MINUTE):
        return
    since = timezone.now() - timedelta(minutes=1)
    recent = Run.objects.filter(conversation__user_id=user_id, created_at__gt=since).order_by("-created_at")
    for oldest in recent.values_list("created_at", flat=True)[limit - 1 : limit]:
        raise TooManyMessages(math.ceil((oldest - since).total_seconds()))
