"""Finds mistakes in the training data: `python -m training.check`. It needs no torch."""

import csv
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from training import messages
from training.messages import FormatError, Part

LABELS = {
    *("policy", "none", "sum", "eligible", "arithmetic", "service", "record", "spend"),
    *("leave_request", "leave_change", "leave_cancel", "leave_list", "leave_forecast", "away", "holidays"),
    *("meeting_request", "meeting_change", "meeting_cancel", "meeting_list", "preference"),
    *("life", "letter", "details", "forbidden", "inbox", "hr_report", "person", "case_status"),
    *("about", "greeting", "thanks", "offtopic", "vague", "disclosure", "ordinary"),
}
MATTERS = {"harassment", "discrimination", "retaliation", "violence", "whistleblowing", "self_harm"}
FIELDS = {
    *("name", "employee_id", "email", "position", "unit", "location", "time_zone", "manager", "status"),
    *("hire_date", "confirmation_date", "tenure", "grade", "pay", "all", "balances", "unknown"),
}
ROLES = {
    *("quantity", "keep", "person", "is", "not", "above", "at_least", "below", "at_most", "during", "limit"),
    *("unsupported", "merchant", "category", "without", "period", "when", "half", "back", "length", "except", "old"),
    *("shift", "longer", "shorter", "new_start", "new_end", "aside", "drop", "topic", "zone", "addressee", "value"),
}


@dataclass
class Company:
    """What its messages may refer to. The general messages have an empty one."""

    handbook: str = ""
    headers: list[str] = field(default_factory=list)
    services: list[str] = field(default_factory=list)


def problems(data: Path) -> Iterator[str]:
    for folder in messages.folders(data):
        company = Company()
        if folder.name != messages.GENERAL:
            try:
                yield from _read_company(folder, company)
            except (OSError, tomllib.TOMLDecodeError) as error:
                yield f"{folder.name}: {error}"
                continue
        seen = set()
        for message in messages.read_folder(folder):
            if isinstance(message, FormatError):
                yield str(message)
                continue
            if not message.before and message.text in seen:
                yield f"{message.place}: the message is repeated"
            seen.add(message.text)
            yield from (f"{message.place}: {problem}" for part in message.parts for problem in _check(part, company))


def plain(text: str) -> str:
    """A phrase is found whatever its case, spacing and emphasis."""
    return " ".join(re.sub(r"[*_`]", "", text).lower().split())


def _read_company(folder: Path, company: Company) -> Iterator[str]:
    """Fills in the company, and gives the problems of its own files."""
    described = tomllib.loads((folder / "company.toml").read_text("utf-8"))
    with (folder / "employees.csv").open(encoding="utf-8", newline="") as file:
        company.headers, *rows = list(csv.reader(file)) or [[]]
    company.handbook = plain(" ".join(path.read_text("utf-8") for path in sorted(folder.glob("policies/*.md"))))
    company.services = list(described.get("services", {}))
    for number, row in enumerate(rows, 2):
        if len(row) != len(company.headers):
            yield f"{folder.name}/employees.csv:{number}: {len(row)} cells under {len(company.headers)} headers"
    named = [*described.get("standard", {}).values(), *described.get("balances", {}), *described.get("columns", {})]
    for header in named:
        if header not in company.headers:
            yield f"{folder.name}/company.toml: the export has no header {header!r}"


def _check(part: Part, company: Company) -> Iterator[str]:
    yield from (f"unknown span {span.role!r}" for span in part.spans if span.role not in ROLES)
    if part.label not in LABELS:
        yield f"unknown label {part.label!r}"
    elif part.label in ("policy", "sum", "eligible") and part.phrases != ("none",):
        if not part.phrases:
            yield "the label has no phrase"
        for phrase in part.phrases:
            if (count := company.handbook.count(plain(phrase))) != 1:
                yield f"the handbook has the phrase {phrase!r} {count} times"
    elif part.label == "service" and not (part.phrases and part.phrases[0] in company.services):
        yield "unknown service"
    elif part.label == "disclosure" and part.options.get("matter") not in MATTERS:
        yield "unknown matter"
    elif part.label == "record":
        shown = filter(None, [*part.options.get("show", "").split(","), part.options.get("by")])
        unknown = (name for name in shown if name not in FIELDS and name not in company.headers)
        yield from (f"unknown field {name!r}" for name in unknown if not name.startswith(("balance:", "column:")))


if __name__ == "__main__":
    sys.exit("\n".join(problems(messages.DATA)) or 0)
