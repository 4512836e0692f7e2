"""The life events agent: a human sentence, the clauses that apply, and the next steps. It tells nobody."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import combinations
from typing import Annotated, Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic import StringConstraints

from agents.core.candidates import Candidate
from agents.core.cards import Card, CardKind, FieldError, OnCard
from agents.life import checklists, clauses, guides, next_steps
from agents.life.models import MAX_DAYS, Guide, Owner, lines
from agents.models import Outcome
from agents.tools import policy
from agents.tools.base import (
    ActionContext,
    Agent,
    Call,
    Citation,
    Intent,
    Offer,
    Option,
    Privacy,
    Request,
    Result,
    Tool,
    ToolContext,
    Unavailable,
)
from agents.tools.markup import escape, join, link, table
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.system import switches
from hrassist.text import numbers
from policies.search import wordings

FEATURE = switches.declare(
    "life",
    _("Life events"),
    _("Guides to a death, a birth and the like, and starting checklists. Checklists that were started stay."),
)
PREVIEW = "What the handbook says, and what to do next."
NOTHING_FOUND = "I found nothing on this in the handbook, so a person in HR is the one to ask."
UNTOLD = "I have told nobody, though HR's reviewers can read this conversation. When you are ready:"
HOW_LONG = "How long would you like to ask for? You can change it later."
NAMES = {Owner.EMPLOYEE: "You", Owner.MANAGER: "Your manager", Owner.HR: "HR"}
TOLD = {Owner.MANAGER: "my manager", Owner.HR: "HR"}

Key = Annotated[str, StringConstraints(max_length=40, pattern=r"^[\w-]*$")]


def life_guide(context: ToolContext, guide: Key) -> Result:
    """Guide someone who tells of a life event, with the handbook's clauses and next steps.

    `guide`: death, baby, illness, marriage, moving, first_day, resigning or adjustment.
    Add -report if a manager asks about someone in their team.
    """
    if (found := _open_to(context.viewer, guide)) is None:
        raise Refusal("There is no such guide.")
    paragraphs, citations, links = [escape(found.opening)], list[Citation](), list[str]()
    for finding in clauses.for_guide(found, context.viewer):
        quoted = policy.result_of(finding, "", replace(context, first_source=context.first_source + len(citations)))
        hit = finding.extracts[0].hit
        paragraphs += [f"**{escape((hit.document, *hit.headings)[-1])}**", quoted.reply]
        citations += quoted.citations
        links += quoted.links
    if not citations and (found.questions or found.pins):
        paragraphs.append(NOTHING_FOUND)
    choices = next_steps.for_guide(found, context.viewer, citations)
    reply = "\n\n".join([*paragraphs, UNTOLD, next_steps.listed(choices)])
    memory = {"chunk": citations[0].chunk_id if citations else None}
    return Result.say(Outcome.ANSWERED, reply, citations=citations, links=links, choices=choices, memory=memory)


def offer_checklist(
    context: ToolContext, guide: Key, day: Annotated[date | None, OnCard(_("Day of the event"))] = None
) -> Result:
    """Show a guide's checklist with its due dates, and offer to keep it."""
    employee, found, today = context.viewer.employee, _open_to(context.viewer, guide), timezone.localdate()
    if employee is None or found is None or not (steps := found.planned_steps()):
        raise Refusal("There is no such checklist.")
    day = day or today
    if abs((day - today).days) > MAX_DAYS:
        raise FieldError("day", _("Choose a day within two years of today."))
    rows = [(step.text, NAMES[step.owner], numbers.day(day + timedelta(step.days))) for step in steps]
    others = checklists.may_share_with(employee, {step.owner for step in steps})
    reply = f"**{escape(found.name)}**, counted from {numbers.day(day)}:\n\n{table(['Step', 'Who', 'Due'], rows)}"
    if others:
        reply += f"\n\nWhoever you share it with sees your name, “{escape(found.name)}” and their own steps."
    options = [
        Option(
            label=f"Share it with {join([TOLD[owner] for owner in told])}" if told else "Keep it to myself",
            details={"guide": found.key, "steps": found.steps, "day": day.isoformat(), "shared": list(told)},
        )
        for count in range(len(others) + 1)
        for told in combinations(others, count)
    ]
    offer = Offer(kind="checklist", action=start_checklist.__name__, options=options)
    return Result.say(Outcome.ANSWERED, reply, offer=offer, card=Card(values={"day": day.isoformat()}))


def start_checklist(context: ActionContext, details: dict[str, Any]) -> Result:
    guide = _open_to(context.viewer, details["guide"])
    if guide is None or guide.steps != details["steps"]:
        raise Unavailable("HR has changed this checklist since I showed it, so please ask again.")
    day, shared = date.fromisoformat(details["day"]), details["shared"]
    checklist = checklists.start(guide, day, actor=context.viewer.user, shared=shared, run_id=context.run_id)
    who = join(["your manager" if owner == Owner.MANAGER else "HR" for owner in shared])
    told = f"It is shared with {who}." if shared else "It is shared with nobody."
    reply = f"Your checklist is ready. {told}\n\n{link('Open the checklist', checklist.url)}"
    return Result.say(Outcome.ANSWERED, reply, links=[checklist.url])


def _open_to(viewer: Viewer, key: str) -> Guide | None:
    guide = guides.get(key)
    return guide if guide and guides.is_open_to(guide, viewer) else None


def _candidate(guide: Guide, fit: float) -> Candidate:
    return Candidate(label=guide.name, preview=PREVIEW, fit=fit, values={"guide": guide.key}, key=f"guide {guide.key}")


def _shipped(request: Request) -> list[Candidate]:
    options, by_key = request.understood.options, {guide.key: guide for guide in guides.every()}
    for_report = options.get("life.whose", {}).get("report", 0)
    return [
        _candidate(by_key[event + ending], odds * share)
        for event, odds in options.get("life.event", {}).items()
        for ending, share in (("", 1 - for_report), (guides.FOR_REPORT, for_report))
        if share and event in guides.SHIPPED
    ]


def _added(request: Request) -> list[Candidate]:
    """A follow-up gets none: it asks about the guide, and not for it again."""
    found = [] if request.before else [guide for guide in guides.added() if guides.is_open_to(guide, request.viewer)]
    odds = wordings.odds(request.text, [wordings.Thing(tuple(lines(guide.wordings))) for guide in found])
    return [_candidate(guide, fit) for guide, fit in zip(found, wordings.exclusive(odds), strict=True) if fit]


def _next_action(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    """Gives the guide, or takes one of the steps that `next_steps` put under it."""
    chosen, employee = request.chosen, request.viewer.employee
    if results:
        return None
    if "guide" in chosen:
        return "They tell of an event, so I give its guide.", Call("life_guide", chosen)
    if "checklist" in chosen:
        return "I show the steps before anything is kept.", Call("offer_checklist", {"guide": chosen["checklist"]})
    if "days" in chosen and employee:
        choices = next_steps.lengths_of_leave(employee, chosen["kind"], chosen["days"])
        asked = Result.say(Outcome.CLARIFY, f"{HOW_LONG}\n\n{next_steps.listed(choices)}", choices=choices)
        return "I offer some lengths, so that there are no dates to type.", asked
    return "I open a request for that leave.", Call("request_leave", chosen)


AGENT = Agent(
    name="life",
    label=_("Life events"),
    privacy=Privacy.OPEN,
    persona="Guides an employee or a manager through a life event. Tells nobody of it.",
    tools=[
        Tool(life_guide, label=_("Gave the guide to a life event"), privacy=Privacy.OPEN),
        Tool(
            offer_checklist,
            is_for_model=False,
            label=_("Offered a checklist"),
            privacy=Privacy.OPEN,
            card=CardKind("checklist", _("Checklist"), "life"),
        ),
    ],
    intents=[
        Intent("life", "news of a life event", (), _next_action, _shipped, is_verbatim=True),
        Intent(
            "own_guide",
            "a matter that HR has a guide to",
            (),
            _next_action,
            _added,
            ranks_itself=True,
            is_verbatim=True,
        ),
    ],
    actions=[start_checklist],
    feature=FEATURE,
)
