"""The letters agent: shows the draft of a letter from the asker's own record, and requests it after a yes."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from agents.core.candidates import Candidate
from agents.core.cards import Card, CardField, CardKind, OnCard
from agents.models import Outcome
from agents.tools.base import (
    ActionContext,
    Agent,
    Call,
    Intent,
    Offer,
    Option,
    Request,
    Result,
    Standing,
    Tool,
    ToolContext,
)
from agents.tools.markup import escape, link
from hrassist.errors import Refusal
from hrassist.letters import drafting, services, templating
from hrassist.letters.drafting import MAX_ADDRESSEE, MAX_DESTINATION, BadParticular, Particulars
from hrassist.letters.models import Letter, LetterKind
from hrassist.system.switches import Feature

Addressee = Annotated[str, Field(max_length=MAX_ADDRESSEE), OnCard(_("Addressed to"))]


def draft_letter(
    context: ToolContext,
    kind: Annotated[LetterKind, OnCard(_("Letter"))],
    addressee: Addressee = "",
    destination: Annotated[str, Field(max_length=MAX_DESTINATION)] = "",
    first_day: date | None = None,
    last_day: date | None = None,
) -> Result:
    """Propose a letter that confirms the asker's own job, job and pay, or job for a visa. The rest describe a trip."""
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.DENIED, "Your account has no employee record, so I cannot draft a letter.")
    template = templating.template_for(kind)
    services.require_on(template)
    given = Particulars(addressee=addressee, destination=destination, first_day=first_day, last_day=last_day)
    trip = {
        name: CardField(name=name, label=str(label), type="text" if name == "destination" else "date", required=True)
        for name, label in templating.TRIP.items()
        if name in templating.used_in(template)
    }
    card = Card(fields=list(trip.values()))
    try:
        text = drafting.draft(employee, template, given)
    except BadParticular as fault:
        # The card marks an empty field by itself.
        trip[fault.name].error = str(fault) if getattr(given, fault.name) else ""
        return Result.say(Outcome.CLARIFY, escape(str(fault)), card=card)
    except Refusal as refusal:
        reply = f"I cannot draft this letter. {escape(str(refusal))}"
        return Result.say(Outcome.NOT_FOUND, reply, card=card, standing=Standing.CONCLUSIVE)
    paragraphs = [escape(text.to), f"**{escape(text.title)}**", *map(escape, [*text.paragraphs, text.signatory])]
    quoted = "\n>\n".join(f"> {paragraph}" for paragraph in paragraphs)
    question = "Shall I send it to HR for approval?" if template.needs_approval else "Shall I issue it?"
    option = Option(
        label="Send to HR for approval" if template.needs_approval else "Issue the letter",
        shown={"letter": kind.value, "addressee": addressee},
        details={"kind": kind.value, "particulars": given.model_dump(mode="json"), "seen": text.digest},
    )
    offer = Offer(kind="letter", action=request_letter.__name__, options=[option])
    return Result.say(Outcome.ANSWERED, f"Here is the draft.\n\n{quoted}\n\n{question}", card=card, offer=offer)


def request_letter(context: ActionContext, details: dict[str, Any]) -> Result:
    given = Particulars(**details["particulars"])
    letter = services.request(context.viewer.user, details["kind"], given, seen=details["seen"], run_id=context.run_id)
    if letter.status == Letter.Status.ISSUED:
        url = reverse("letter-pdf", args=[letter.pk])
        return Result.say(Outcome.ANSWERED, f"Your letter is ready.\n\n{link('Download the PDF', url)}", links=[url])
    reply = "Your letter is waiting for HR. Once it is approved, you can download it under Letters."
    return Result.say(Outcome.ANSWERED, f"{reply}\n\n{link('See the request', letter.url)}", links=[letter.url])


def _kinds(request: Request) -> list[Candidate]:
    """Where no kind is said, it is the one on the open card, or the one that gives away least."""
    values, odds = request.open_card(draft_letter.__name__), request.understood.options.get("letter.kind", {"": 1.0})
    unsaid = values.get("kind") or LetterKind.EMPLOYMENT
    if (spans := request.understood.marked("addressee")) and len(spans[-1].words) <= MAX_ADDRESSEE:
        values["addressee"] = spans[-1].words
    return [
        Candidate(
            label=str(kind.label),
            fit=fit,
            values=values | {"kind": kind.value},
            preview="Shows you the draft first.",
            is_harmless=True,
        )
        for kind in LetterKind
        if (fit := odds.get(kind.value, 0) + odds.get("", 0) * (kind == unsaid))
    ]


def _draft(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    return None if results else ("I fill in HR's template from the record.", Call("draft_letter", request.chosen))


AGENT = Agent(
    name="letters",
    label=_("Letters"),
    persona="Drafts the asker's own proof of employment, pay or travel letter.",
    tools=[Tool(draft_letter, label=_("Drafted a letter"), card=CardKind("letter", _("Letter"), "letter"))],
    intents=[Intent("letter", "a request for a letter", (), _draft, _kinds)],
    actions=[request_letter],
    feature=Feature.LETTERS,
)
