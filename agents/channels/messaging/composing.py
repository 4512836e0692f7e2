"""What is to be sent, and the reply that it becomes when its turn comes."""

from dataclasses import dataclass, field
from typing import Literal

from django.urls import reverse
from django.utils.translation import gettext as _

from agents.channels.messaging import forms, markdown, privacy
from agents.channels.messaging.buttons import Action, button, leave_target
from agents.channels.messaging.models import Link
from agents.channels.messaging.platforms import Address, Platform
from agents.channels.messaging.reply import Buttons, Form, Paragraph, Reply, Span, Thumbs
from agents.core.steps import card_of, choices_of, result_of
from agents.display.choices import sources
from agents.display.rendering import citation_url, unrepeated_quote
from agents.models import Proposal, Run
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.mail.outbox import absolute

# These tools tell the employee who can read the conversation, and know nothing of the platform.
SAY_WHO_CAN_READ = ("about_assistant", "life_guide")


@dataclass(frozen=True)
class Outgoing:
    text: str = ""
    # Of a page on this site, which is linked after the text.
    path: str = ""
    # Which part of the job's run follows.
    shows: Literal["", "answer", "form", "proposals", "link"] = ""
    # A leave request that the reader is to decide.
    leave_id: int | None = None
    # Only for someone whose account is not linked.
    address: Address = field(default_factory=dict)


def export_warning(platform: Platform) -> str:
    return _("Your company’s %s administrators can export these messages, yours included.") % platform.label


def compose(outgoing: Outgoing, platform: Platform, link: Link | None, run: Run | None) -> Reply:
    reply: Reply = [_line(outgoing.text, outgoing.path)] if outgoing.text else []
    if link and outgoing.leave_id and (request := LeaveRequest.objects.filter(pk=outgoing.leave_id).first()):
        approve = button(link, _("Approve"), Action.DECIDE_LEAVE, leave_target(request), "approve", "primary")
        decline = button(link, _("Decline"), Action.DECIDE_LEAVE, leave_target(request), "decline", "danger")
        reply.append(Buttons([approve, decline]))
    if not (link and run):
        return reply
    page = f"{reverse('chat-conversation', args=[run.conversation_id])}#run-{run.pk}"
    if outgoing.shows == "link":
        return [_line(_("This answer cannot be shown here."), page)]
    if privacy.is_disclosure(run):
        # No button offers the case: an export would show that it was opened.
        warning = f"{export_warning(platform)} {_('Say no more here, and go on in HR Assist, which they cannot read.')}"
        return [*markdown.blocks(run.answer, run), *_sources(run), _line(warning, page, is_bold=True)]
    if privacy.is_withheld(run):
        return reply + _withheld(run, platform, link, page)
    if outgoing.shows == "form":
        return _form(run, link, is_open=True)
    if outgoing.shows == "proposals":
        return reply + _proposals(run, link)
    reply += [*markdown.blocks(run.answer, run), *_sources(run)]
    if any(step.action in SAY_WHO_CAN_READ for step in run.steps.all()):
        reply.append(_line(export_warning(platform)))
    if choices := list(enumerate(choices_of(run), 1)):
        reply.append(Buttons([button(link, f"{n}. {choice.label}", Action.CHOOSE, run.pk, n) for n, choice in choices]))
    up = button(link, _("Helpful"), Action.RATE, run.pk, Run.Feedback.UP)
    down = button(link, _("Not helpful"), Action.RATE, run.pk, Run.Feedback.DOWN)
    return [*reply, *_form(run, link), *_proposals(run, link), Thumbs(up, down)]


def _line(text: str, path: str = "", *, is_bold: bool = False) -> Paragraph:
    opener = [Span(" "), Span(_("Open in HR Assist"), url=absolute(path))] if path else []
    return Paragraph([Span(text, is_bold=is_bold), *opener])


def _withheld(run: Run, platform: Platform, link: Link, page: str) -> Reply:
    reply: Reply = [_line(_("This answer is private, so I keep it out of %s.") % platform.label, page)]
    # The screen's offer of help must not wait behind a link.
    if run.is_private and (screened := run.steps.first()) and (result := result_of(screened)):
        reply += markdown.blocks(result.footnote, run)
    if run.conversation.is_confidential:
        reply.append(Buttons([button(link, _("Ask about something else"), Action.START_AFRESH, run.pk)]))
    return reply


def _sources(run: Run) -> Reply:
    lines: Reply = []
    for number, citation in sources(run):
        headings = [citation["document"], *(citation.get("section") or "").split(" › ")]
        url, quote = citation_url(citation), unrepeated_quote(citation, run)
        title = Span(" › ".join(dict.fromkeys(filter(None, headings))), url=url and absolute(url))
        lines.append(Paragraph([Span(f"[{number}] "), title, *([Span(f" “{quote}”")] if quote else [])], "note"))
    return lines


def _form(run: Run, link: Link, *, is_open: bool = False) -> Reply:
    if not ((card := card_of(run)) and (inputs := forms.inputs(card))):
        return []
    is_open = is_open or bool(card.missing) or any(field.error for field in card.fields)
    submit = button(link, _("Continue") if card.missing else _("Update"), Action.EDIT, run.pk, style="primary")
    unfold = None if is_open else button(link, _("Change the details"), Action.UNFOLD, run.pk)
    return [Form(card.title, inputs, submit, unfold)]


def _proposals(run: Run, link: Link) -> Reply:
    reply: Reply = []
    for proposal in run.proposals.filter(status=Proposal.Status.OPEN):
        is_case, is_single = proposal.kind == Proposal.CASE, len(proposal.options) == 1
        question = _("Would you like a person to take this up?") if is_case else _("Nothing happens until you confirm.")
        options = [
            button(link, option["label"], Action.ANSWER_PROPOSAL, proposal.pk, n, "primary" if is_single else "")
            for n, option in enumerate(proposal.options, 1)
        ]
        no = button(link, _("No, thanks"), Action.ANSWER_PROPOSAL, proposal.pk, "no")
        reply += [_line(question), Buttons([*options, no])]
    return reply
