"""Carries out a message or a press, through the same services as the web page."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from agents import services
from agents.channels.messaging import buttons, forms, linking, queue
from agents.channels.messaging.buttons import Action
from agents.channels.messaging.composing import Outgoing, export_warning
from agents.channels.messaging.models import Link
from agents.channels.messaging.platforms import Incoming, Person, Platform
from agents.core.steps import card_of
from agents.loop import proposals
from agents.loop.card_forms import InvalidEdit
from agents.models import Conversation, Proposal, Run
from hrassist.errors import Refusal
from hrassist.schedule.leave import services as leave
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.audit import services as audit

# After this long a silence, a message starts a new conversation.
CONVERSATION_PAUSE = timedelta(hours=1)
# A later press is meant. The services see to it that nothing is booked or decided twice.
DOUBLE_PRESS = timedelta(seconds=30)

# What to send, if anything, and the run that it shows.
Response = tuple[Outgoing | None, Run | None]


def respond(platform: Platform, sender: Link | Person, incoming: Incoming) -> Response:
    address = sender.address if isinstance(sender, Person) else {}
    try:
        # A refusal also undoes `is_first_time`, so that the button can be pressed again.
        with transaction.atomic():
            if code := linking.CODE.search(incoming.text):
                if not queue.is_first_time(platform.name, code[0]):
                    raise Refusal(_("That code has been used. Reload the page in five minutes for a new one."))
                user = linking.link_by_code(platform, sender, code).user
                text = _("You are now linked as %s. What would you like to ask?") % user
                return Outgoing(text, address=address), None
            if isinstance(sender, Person):
                text = _("I do not know yet who you are. Sign in once, and send me the code that the page shows.")
                return Outgoing(text, reverse("chat-link"), address=address), None
            if incoming.button:
                return _press(sender, incoming)
            if not incoming.text.strip():
                text = _("Ask me about the policies, your record or your leave.")
                return Outgoing(f"{text} {export_warning(platform)}"), None
            return _answer(sender, services.send_message(_conversation(sender), incoming.text))
    except PermissionDenied:
        assert isinstance(sender, Link)
        audit.record("access.refused", actor=sender.user, data="leave request")
        return Outgoing(_("This request is no longer yours to decide.")), None
    except Refusal as refusal:
        return Outgoing(str(refusal), address=address), None


def _conversation(link: Link) -> Conversation:
    recent = Q(pk=link.conversation_id, updated_at__gt=timezone.now() - CONVERSATION_PAUSE)
    return Conversation.objects.open_to(link.user).filter(recent).first() or services.start_conversation(link.user)


def _answer(link: Link, run: Run) -> Response:
    if link.conversation_id != run.conversation_id:
        Link.objects.filter(pk=link.pk).update(conversation=run.conversation_id)
    return Outgoing(shows="answer"), run


def _press(link: Link, incoming: Incoming) -> Response:
    action, target, value = buttons.read(link, incoming.button)
    # Slack sends every input of a message with any of its buttons.
    values = sorted(incoming.values.items()) if action == Action.EDIT else []
    # A thumb can be changed back, and giving the same one twice changes nothing.
    if action != Action.RATE and not queue.is_first_time(link.platform, f"{incoming.button} {values}", DOUBLE_PRESS):
        return None, None
    if action == Action.DECIDE_LEAVE:
        return _decide(link, target, approve=value == "approve"), None
    if action == Action.START_AFRESH:
        Link.objects.filter(pk=link.pk).update(conversation=None)
        return Outgoing(_("This is a new conversation. What would you like to ask?")), None
    meant = Q(proposals=target) if action == Action.ANSWER_PROPOSAL else Q(pk=target)
    if not (run := Run.objects.open_to(link.user).filter(meant).first()):
        raise Refusal(_("That conversation is no longer available."))
    match action:
        case Action.CHOOSE:
            return _answer(link, services.choose(run, int(value)))
        case Action.ANSWER_PROPOSAL:
            offer = Proposal.objects.get(pk=target)
            return _answer(link, proposals.decline(offer) if value == "no" else proposals.confirm(offer, int(value)))
        case Action.UNFOLD:
            return Outgoing(shows="form"), run
        case Action.EDIT:
            return _answer(link, _edit(run, incoming.values))
    if run.feedback == value:
        return None, None
    services.rate(run, value)
    thanks = _("Thank you for the feedback.")
    return (Outgoing(thanks, shows="proposals"), run) if value == Run.Feedback.DOWN else (Outgoing(thanks), None)


def _edit(run: Run, sent: dict[str, list[str]]) -> Run:
    card = card_of(run)
    assert card
    try:
        return services.edit_card(run, forms.changed_values(card, sent))
    except InvalidEdit as invalid:
        labels = {field.name: field.label for field in card.fields}
        problems = [f"{labels.get(name, name)}: {problem}" for name, problem in invalid.errors.items()]
        raise Refusal("\n".join([_("Nothing was changed."), *problems])) from None


def _decide(link: Link, target: str, *, approve: bool) -> Outgoing:
    request = LeaveRequest.objects.filter(pk=target.partition("@")[0]).first()
    if request is None or buttons.leave_target(request) != target:
        raise Refusal(_("That request no longer exists."))
    leave.decide(request, actor=link.user, approve=approve)
    text = _("You approved the leave of %s.") if approve else _("You declined the leave of %s.")
    return Outgoing(text % request.employee.name, reverse("leave-request", args=[request.pk]))
