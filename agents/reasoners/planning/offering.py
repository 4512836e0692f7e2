"""Words an offer of choices, each with the sentence or value that it would give, so that most need no tap."""

import re
from collections.abc import Sequence
from typing import Any

from django.utils.text import Truncator

from agents.core.answer import CITATION_MARK
from agents.core.candidates import Candidate, Choice
from agents.core.plan import PlannedPart, Tier
from agents.models import Outcome
from agents.tools.base import Result
from agents.tools.markup import escape

NOT_FOUND = "I could not find that in the company's policies or records. HR can tell you."
PREVIEW_CHARACTERS = 320
_LINK = re.compile(r"(?<!\\)\[((?:\\.|[^\[\]\\\n])+)\]\([^)\n]*\)")
_MARKUP = re.compile(r"\\(.)|\*\*|^\|(?: --- \|)+$|^[-|] | \|$", re.MULTILINE)


def offer(
    part: PlannedPart,
    tried: Sequence[tuple[Candidate, Result | None]],
    earlier: dict[str, Any],
    missed: Result | None = None,
    offered: int = 0,
) -> tuple[str, Result]:
    """A thought and a reply. Each candidate comes with its result, unless it has a preview of its own.

    `missed` is what a better candidate said when it found nothing, and `offered` counts the choices before these.
    """
    is_torn = part.tier == Tier.TORN
    if is_torn and tried and (best := tried[0][1]) and best.outcome == Outcome.DENIED:
        # Offering only what is left would read as if the question had not been understood.
        refusal = Result(outcome=Outcome.DENIED, observation="Refused.", reply=best.reply, needs_hr=best.needs_hr)
        return "What was most likely meant is not the asker's to see.", refusal
    choices, lines = list[Choice](), []
    for candidate, result in tried:
        if result and result.outcome not in (Outcome.ANSWERED, Outcome.CLARIFY):
            missed = missed or (result if result.outcome == Outcome.NOT_FOUND and is_torn else None)
            continue
        preview = _preview(result).removeprefix(f"{candidate.label}: ") if result else candidate.preview
        source = mark[0] if result and (mark := CITATION_MARK.search(result.reply)) else ""
        context = {"text": part.text, "understood": part.understood, "earlier": earlier}
        choices.append(Choice(label=candidate.label, preview=preview, candidate=candidate, **context))
        shown = f": {escape(preview)}" if is_torn else ""
        lines.append(f"{offered + len(choices)}. **{escape(candidate.label)}**{shown} {source}".rstrip())
    if is_torn and choices:
        thought, outcome = "I am not sure enough to answer, so I show what might.", Outcome.CLARIFY
        opening = "I am not sure that this answers your question:" if len(choices) == 1 else "I am not sure which fits:"
    else:
        thought, outcome = "Nothing answers this, so I say so.", Outcome.NOT_FOUND
        opening = (missed.reply if missed else NOT_FOUND) + " The nearest I have:" * bool(choices)
    # Reviewers see this step unmasked, so the previews stay with the steps that found them.
    seen = [candidate.label + f": {candidate.preview}" * bool(candidate.preview) for candidate, _ in tried]
    reply = "\n\n".join(filter(None, [opening, "\n".join(lines)]))
    return thought, Result(outcome=outcome, observation="\n".join(seen) or "Nothing.", reply=reply, choices=choices)


def _preview(result: Result) -> str:
    """The start of the reply as one line of plain text, cut between words. A second source is a choice of its own."""
    text = _LINK.sub(r"\1", CITATION_MARK.split(result.reply)[0])
    text = _MARKUP.sub(lambda found: found[1] or "", text).replace(" | ", ", ")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    text = " ".join(line if line[-1] in ".:;!?" or line is lines[-1] else f"{line};" for line in lines)
    return Truncator(text).words(len(text[:PREVIEW_CHARACTERS].split()), truncate=" …")
