"""The inbox agent: says what waits for the asker. It decides nothing."""

from collections.abc import Sequence

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from agents.core.candidates import Candidate
from agents.inbox import gathering
from agents.models import Outcome
from agents.tools.base import Agent, Call, Intent, Request, Result, Tool, ToolContext
from agents.tools.markup import escape, link

SHOWN_OF_A_KIND = 5
# Said whether or not there are any, since reviewers read this answer.
LEFT_OUT = "Confidential cases are listed only in the inbox itself."
DECIDES_NOTHING = "I decide nothing myself: open one to deal with it."


def my_inbox(context: ToolContext) -> Result:
    """Everything that waits for the asker to approve or do, with links."""
    viewer, page = context.viewer, reverse("inbox")
    items = [item for item in gathering.waiting_for(viewer) if not item.is_confidential]
    handles_cases = viewer.is_reviewer or viewer.user.is_confidential_hr
    paragraphs, links = [], [page]
    for kind, group in gathering.by_kind(items).items():
        shown, rest = group[:SHOWN_OF_A_KIND], len(group[SHOWN_OF_A_KIND:])
        lines = [f"- {link(item.title, item.url)}" for item in shown] + [f"- And {rest} more"] * bool(rest)
        paragraphs += [f"**{escape(kind)}**", "\n".join(lines)]
        links += [item.url for item in shown]
    count = "Nothing is" if not items else "One thing is" if len(items) == 1 else f"{len(items)} things are"
    closing = f"{DECIDES_NOTHING} " * bool(items) + f"{LEFT_OUT} " * handles_cases + link("Open your inbox", page)
    reply = "\n\n".join([f"{count} waiting for you.", *paragraphs, closing])
    return Result.say(Outcome.ANSWERED, reply, links=links, events=[("inbox.read", {})] if items else [])


def _look(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    return None if results else ("I list what waits for them.", Call("my_inbox", {}))


def _candidates(request: Request) -> list[Candidate]:
    return [Candidate(label="Your inbox", preview="What waits for you to approve or do.", is_harmless=True)]


AGENT = Agent(
    name="inbox",
    label=_("Inbox"),
    persona="Lists what waits for the asker to approve or do. Never approves anything.",
    tools=[Tool(my_inbox, label=_("Read the inbox"))],
    intents=[Intent("inbox", "a question about what waits for them", (), _look, _candidates, is_verbatim=True)],
    feature=gathering.FEATURE,
)
