"""What waits for a manager or for HR. Each app lists its own, through a function in the setting `INBOX_SOURCES`."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Waiting:
    """One thing that the viewer can decide or do now. A source leaves out what they may not open."""

    # What the inbox groups it under, as a heading: "Leave requests". The daily email gives only a count of each.
    kind: str
    # Plain text.
    title: str
    # The path of the page where it is dealt with.
    url: str
    since: date
    # Even that it exists is kept from other people in HR, so the chat leaves it out: they review its answers.
    is_confidential: bool = False
