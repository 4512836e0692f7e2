"""HR's message, in place of whatever HR has switched off."""

from urllib.parse import urlsplit

from agents.models import Outcome
from agents.tools.base import Result
from agents.tools.markup import escape, link
from hrassist.system.switches import Switch

THOUGHT = "HR has switched this off here, so I give HR's message."


def reply(switch: Switch) -> Result:
    links = [switch.link] if switch.link else []
    text = "\n\n".join([escape(switch.message), *(link(urlsplit(url).hostname or url, url) for url in links)])
    return Result.say(Outcome.DECLINED, text, links=links, notice=text)
