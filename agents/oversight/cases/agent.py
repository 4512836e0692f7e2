"""The cases agent: hands a matter to a person in HR, and says how it stands."""

import re
from collections.abc import Sequence
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from agents.core.candidates import Candidate
from agents.models import Conversation, Outcome, Run
from agents.oversight.case_offer import offer
from agents.oversight.cases import confidential, services, wording
from agents.oversight.cases.models import REFERENCE_PATTERN, Case
from agents.tools.base import (
    ActionContext,
    Agent,
    Call,
    Intent,
    Privacy,
    Request,
    Result,
    Tool,
    ToolContext,
)
from agents.tools.markup import escape, link
from hrassist.text import numbers

REFERENCE = re.compile(rf"\b{REFERENCE_PATTERN}\b", re.IGNORECASE)
MAX_LISTED = 5


def offer_case(context: ToolContext) -> Result:
    """Offer to pass the matter to a person in HR, when the employee asks for one."""
    latest = Run.objects.filter(conversation__in=[context.conversation_id]).select_related("conversation").last()
    is_confidential = latest is not None and latest.needs_confidential_case
    form = reverse("report-concern")
    reply = (
        "I can open a case, so that a person in HR answers you here. "
        "Shall I open it with the transcript of this conversation, or without?\n\n"
        f"For a confidential matter, or to keep it from someone in HR, use {link('Report a concern', form)}."
    )
    return Result.say(Outcome.ESCALATED, reply, offer=offer(is_confidential=is_confidential), links=[form])


def case_status(context: ToolContext) -> Result:
    """The status, owner and due date of the employee's own cases with HR."""
    own, page = services.own_cases(context.viewer.user), reverse("case-list")
    if named := [reference.upper() for reference in REFERENCE.findall(context.message)]:
        cases = own.filter(pk__in=named)
    else:
        live = own.exclude(status=Case.Status.CLOSED)
        cases = live.filter(conversation__in=[context.conversation_id]) or live or own
    if not (listed := list(cases[:MAX_LISTED])):
        reply = "You have no case with that reference." if named else "You have no cases with HR."
        return Result.say(Outcome.ANSWERED, f"{reply} {link('Your cases', page)}", links=[page])
    lines = [f"{link(f'Case {case}', case.url)} {_standing(case)}" for case in listed]
    if len(cases) > MAX_LISTED:
        lines.append(f"The rest are under {link('Your cases', page)}.")
    return Result.say(
        Outcome.ANSWERED,
        "\n\n".join(lines),
        links=[page, *(case.url for case in listed)],
        # An ordinary reviewer would otherwise learn from this answer that the confidential case exists.
        effects=[("mark_confidential", {})] if any(case.is_confidential for case in listed) else [],
    )


def _standing(case: Case) -> str:
    if case.status == Case.Status.CLOSED:
        return "is closed. Writing to it opens it again."
    if warning := wording.warning(case):
        return f"has no owner. {escape(warning)}"
    owner = f" Its owner is {escape(str(case.owner))}." if case.owner else ""
    if case.status == Case.Status.ANSWERED:
        return f"has been answered: open it to read the reply.{owner}"
    due = f"An answer {'was' if case.is_overdue else 'is'} due by {numbers.day(case.due_on)}"
    return f"is waiting for HR.{owner} {due}{', so it is overdue' if case.is_overdue else ''}."


def open_case(context: ActionContext, details: dict[str, Any]) -> Result:
    case, is_new = services.open_case(
        Conversation.objects.get(pk=context.conversation_id, user=context.viewer.user),
        key=context.key,
        with_transcript=details["with_transcript"],
        is_confidential=details["confidential"],
        run_id=context.run_id,
    )
    name = link(f"case {case}", case.url)
    done = f"I opened {name}" if is_new else f"This conversation already has {name}, so I added your request to it"
    if details["with_transcript"]:
        attached, closing = "with the transcript", "Replies will appear in this conversation."
    else:
        attached, closing = "without the transcript", "Write to HR in the case to say what you need."
    who = " Only the people who handle confidential matters can read it." if case.is_confidential else ""
    reply = f"{done}, {attached}.{who} It {_standing(case)}\n\n{closing}"
    return Result.say(Outcome.ESCALATED, reply, links=[case.url])


def mark_confidential(context: ActionContext, details: dict[str, Any]) -> Result:
    conversation = Conversation.objects.get(pk=context.conversation_id)
    confidential.mark(conversation, actor=context.viewer.user, run_id=context.run_id)
    return Result(observation="The conversation is confidential.")


def _hand_over(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    return None if results else ("They want a person, so I offer a case.", Call("offer_case", {}))


def _look_up(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    return None if results else ("I look up their own cases.", Call("case_status", {}))


def _a_person(request: Request) -> list[Candidate]:
    return [Candidate(label="Ask a person in HR", preview="I can open a case for you.", is_harmless=True)]


def _own_cases(request: Request) -> list[Candidate]:
    return [Candidate(label="Your cases with HR", preview="Their status, owner and due date.", key="cases")]


def _named_case(request: Request) -> list[Candidate]:
    """No example can teach a reference, and a message that holds one is hardly about anything else."""
    return _own_cases(request) if REFERENCE.search(request.text) else []


AGENT = Agent(
    name="cases",
    label=_("Cases"),
    topic=_("Asking HR"),
    privacy=Privacy.OPEN,
    persona="Hands a matter to a person in HR, and says how a case stands.",
    tools=[
        Tool(offer_case, label=_("Offered to pass this to HR"), privacy=Privacy.OPEN),
        Tool(case_status, label=_("Read the employee’s cases"), privacy=Privacy.OPEN),
    ],
    intents=[
        Intent("person", "a request for a person", (), _hand_over, _a_person),
        Intent("case_status", "a question about their case", (), _look_up, _own_cases),
        Intent("case_reference", "a question about their case", (), _look_up, _named_case, ranks_itself=True),
    ],
    actions=[open_case, mark_confidential],
)
