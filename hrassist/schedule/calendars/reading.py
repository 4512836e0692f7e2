"""From the bytes of an iCalendar file to busy times."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from hrassist.errors import Refusal
from hrassist.files.text_files import decode

MAX_BYTES = 20_000_000
MAX_EVENTS = 30_000
MAX_LINES = 400_000
MAX_DEPTH = 5
MAX_SECONDS = 60
HORIZON = timedelta(days=400)
EXPANDER = Path(__file__).with_name("expansion.py")

# Titles, descriptions, places and people are dropped before anything parses them.
_ABOUT_TIME = re.compile(
    r"(?:BEGIN|END|CALSCALE|X-WR-TIMEZONE|TZID|TZOFFSETFROM|TZOFFSETTO|UID|SEQUENCE|DTSTART|DTEND|DURATION"
    r"|RRULE|RDATE|EXDATE|RECURRENCE-ID|STATUS|TRANSP|X-MICROSOFT-CDO-BUSYSTATUS|FREEBUSY)[:;]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ExpandedCalendar:
    # Start, end and the event's UID.
    busy: list[tuple[datetime, datetime, str]]
    known_until: datetime


def time_lines(data: bytes, name: str) -> str:
    """The calendar with only the lines that say when."""
    if len(data) > MAX_BYTES:
        raise Refusal(f"{name} is larger than {MAX_BYTES // 1_000_000} MB; export a shorter period.")
    # Long lines are folded by bytes, sometimes in the middle of a character.
    text = decode(re.sub(rb"\r?\n[ \t]", b"", data), name)
    text = re.sub(r"\n[ \t]", "", re.sub(r"\r\n?", "\n", text.strip()))
    lines = [line.rstrip() for line in text.split("\n") if _ABOUT_TIME.match(line)]
    if not lines or lines[0].upper() != "BEGIN:VCALENDAR":
        raise Refusal(f"{name} is not an iCalendar (.ics) file.")
    if len(lines) > MAX_LINES or sum(line.upper() == "BEGIN:VEVENT" for line in lines) > MAX_EVENTS:
        raise Refusal(f"{name} has more than {MAX_EVENTS:,} events or {MAX_LINES:,} lines; export a shorter period.")
    if not _is_whole(lines):
        raise Refusal(f"{name} is cut short or damaged; export it again.")
    return "\r\n".join([*lines, ""])


def expand(lines: str, name: str, zone: ZoneInfo, now: datetime) -> ExpandedCalendar:
    """Busy times from a day before `now` to the horizon. `lines` come from `time_lines`."""
    start, end = now - timedelta(days=1), now + HORIZON
    try:
        answer = _ask({"text": lines, "zone": zone.key, "start": start.isoformat(), "end": end.isoformat()})
    except subprocess.TimeoutExpired:
        raise Refusal(f"{name} took more than {MAX_SECONDS} seconds to read; export a shorter period.") from None
    except subprocess.CalledProcessError:
        raise Refusal(f"{name} could not be read; export a shorter period.") from None
    if "refused" in answer:
        raise Refusal(f"{name} {answer['refused']}.")
    parse = datetime.fromisoformat
    return ExpandedCalendar(
        [(parse(opens), parse(closes), uid) for opens, closes, uid in answer["busy"]], parse(answer["until"])
    )


def _ask(question: dict[str, str]) -> dict[str, Any]:
    command = [sys.executable, "-P", str(EXPANDER)]
    child = subprocess.run(
        command, input=json.dumps(question).encode(), capture_output=True, timeout=MAX_SECONDS, check=True
    )
    return json.loads(child.stdout)


def _is_whole(lines: list[str]) -> bool:
    opened: list[str] = []
    for line in lines:
        word, _, component = line.upper().partition(":")
        if word == "BEGIN":
            opened.append(component)
        if not opened or opened[0] != "VCALENDAR" or len(opened) > MAX_DEPTH:
            return False
        if word == "END" and opened.pop() != component:
            return False
    return not opened
