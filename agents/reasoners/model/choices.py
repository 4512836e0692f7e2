"""The model's offer of choices. It picks among passages and the ranker's candidates, and code words them."""

from pydantic import BaseModel, ConfigDict

from agents.core.candidates import MAX_CHOICES, Candidate
from agents.core.decision import Note
from agents.core.plan import Plan, Tier
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep, result_of
from agents.models import Outcome
from agents.reasoners.model import prefetch
from agents.reasoners.planning import offering
from agents.reasoners.planning.ranker import POLICY
from agents.tools.base import Citation, Result
from agents.tools.markup import escape
from hrassist.errors import Refusal


class OfferChoices(BaseModel):
    """If the message could mean several things, let the employee pick: up to 3 passage numbers or candidates (C1)."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    options: list[str]


def offer(given: OfferChoices, pad: Scratchpad, plan: Plan) -> Note:
    names = list(dict.fromkeys(option.strip("[] ") for option in given.options))[:MAX_CHOICES]
    listed = prefetch.candidates(plan)
    known = {str(number): _passage(number, source) for number, source in enumerate(pad.sources, 1)}
    for name, item in listed.items():
        made = prefetch.made_for(name, pad)
        result = result_of(made[-1]) if made else None
        if item.candidate.preview or (result and result.reply):
            known[name] = (item.candidate, result)
    if not names or not set(names) <= known.keys():
        raise Refusal(f"The options are: {', '.join(known) or 'none'}.")
    # A choice is answered from its part's words. A passage may be for any part, so it gets the whole message.
    parts = [listed[name].part for name in names if name in listed]
    part = parts[0] if parts else plan.parts[0].model_copy(update={"text": pad.run.text})
    if any(other is not part for other in parts):
        raise Refusal("Those candidates are for different questions. Offer the choices for one of them.")
    torn = part.model_copy(update={"tier": Tier.TORN})
    _, result = offering.offer(torn, [known[name] for name in names], plan.earlier if part.leans else {})
    return Note("director", OwnStep.OFFER, {"options": names}, result)


def _passage(number: int, source: Citation) -> tuple[Candidate, Result | None]:
    label = " › ".join(filter(None, (source.document, source.section.rpartition(" › ")[2])))
    candidate = Candidate(label=label, intent=POLICY, values={"passages": [source.chunk_id]})
    return candidate, Result.say(Outcome.ANSWERED, f"{escape(source.quote)} [{number}]")
