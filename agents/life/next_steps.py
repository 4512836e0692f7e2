"""The buttons under a guide. Each is a choice, so nothing happens until it is taken."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import Any

from django.utils import timezone

from agents.core.candidates import MAX_CHOICES, Candidate, Choice
from agents.core.understanding import Understanding
from agents.life.guides import SHIPPED, Shipped
from agents.life.models import Guide
from agents.reasoners.builtin.prefill.leave.kinds import is_kind
from agents.tools import registry
from agents.tools.base import Citation, Request
from agents.tools.markup import escape
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import kinds
from hrassist.schedule.worktime.schedules import schedules_for
from hrassist.text import numbers, sentences
from hrassist.text.when import lengths
from policies.service_links import finding
from policies.service_links.models import Service

MAX_KINDS = 2
# Nobody asked for the service, so it must fit better than one that is offered for a request.
SERVICE_ODDS = 0.8
USUAL_DAYS, MOST_DAYS = [3, 5], 30
LOOK_AHEAD_DAYS = 366


def for_guide(guide: Guide, viewer: Viewer, quoted: Sequence[Citation]) -> list[Choice]:
    shipped = SHIPPED.get(guide.key, Shipped())
    found = [*_leave(guide, shipped, viewer, quoted), *_service(guide, shipped, viewer), *_details(shipped, viewer)]
    if viewer.employee and guide.planned_steps():
        checklist = _choice("Keep a checklist", "See the steps and when they are due.", "life", checklist=guide.key)
        found.insert(MAX_CHOICES - 1, checklist)
    # A person can also be asked for in words, so that button is the first to give way.
    return [*found, _choice("Talk to a person in HR", "I ask before I open a case.", "person")][:MAX_CHOICES]


def listed(choices: Sequence[Choice]) -> str:
    """As an answer lists choices in words. A page shows buttons in place of these lines."""
    return "\n".join(f"{at}. **{escape(each.label)}**: {escape(each.preview)}" for at, each in enumerate(choices, 1))


def _choice(label: str, preview: str, intent: str, **values: Any) -> Choice:
    candidate = Candidate(label=label, intent=intent, odds=1, values=values)
    return Choice(label=label, preview=preview, candidate=candidate, text=label)


def _leave(guide: Guide, shipped: Shipped, viewer: Viewer, quoted: Sequence[Citation]) -> list[Choice]:
    if viewer.employee is None or registry.switched_off("request_leave"):
        return []
    offered = list(kinds.offered_to(viewer.employee))
    if guide.leave_kinds:
        fitting = [kind for kind in offered if kind.key in guide.leave_kinds]
    else:
        # A company's own name for one, such as partner leave, shows in the heading of its clause.
        headings = " ".join(citation.section for citation in quoted).lower() if shipped.leave else ""
        fitting = [
            kind
            for kind in offered
            if any(is_kind(kind, name) for name in shipped.leave)
            or (kind.label.lower() in headings and not kinds.is_holiday(kind))
        ]
    # Someone who is bereaved should not have to work a date picker.
    shortcut = {"days": _days_in(quoted[0].passage if quoted else "")} if "bereavement" in shipped.leave else {}
    preview = "You see the request before it is sent."
    labels: dict[str | None, str] = {
        kind.key: f"{'Report' if kind.is_sickness else 'Request'} {kind.label}" for kind in fitting[:MAX_KINDS]
    }
    if not labels and offered and shipped.leave:
        labels = {None: "Request time off"}
    return [_choice(label, preview, "life", kind=key, **shortcut) for key, label in labels.items()]


def _days_in(passage: str) -> list[int]:
    """The numbers of days that the passage names. They are only lengths to pick from, and promise nothing."""
    found = set()
    for sentence in sentences.split(passage):
        with suppress(Refusal):
            count, unit = lengths.read(sentence.text)
            if unit == "day" and count.denominator == 1 and count <= MOST_DAYS:
                found.add(int(count))
    # There is room for two. The shortest ask for no more than the clause gives, and a single day is seldom enough.
    return sorted(found - {1} or found)[: MAX_CHOICES - 1] or USUAL_DAYS


def lengths_of_leave(employee: Employee, kind: str | None, counts: Sequence[int]) -> list[Choice]:
    """Each starts on the employee's next working day, which may be today."""
    schedule = schedules_for([employee])[employee.pk]
    today = timezone.localdate(timezone=schedule.zone)
    coming = (today + timedelta(days=offset) for offset in range(LOOK_AHEAD_DAYS))
    worked = list(islice(filter(schedule.works_on, coming), MOST_DAYS))
    choices = []
    for count in (count for count in counts if count <= len(worked)):
        first, last = worked[0], worked[count - 1]
        preview = numbers.day(first) if count == 1 else f"{numbers.day(first)} to {numbers.day(last)}"
        label = f"{count} working day{'s' * (count > 1)}"
        choice = _choice(label, preview, "life", kind=kind, start=first.isoformat(), end=last.isoformat())
        # A follow-up is read with this text.
        choices.append(choice.model_copy(update={"text": f"Request {label} off"}))
    return [*choices, _choice("Other days off", "Choose the dates yourself.", "life", kind=kind)]


def _service(guide: Guide, shipped: Shipped, viewer: Viewer) -> list[Choice]:
    if guide.service_id:
        found = list(Service.objects.applying_to(viewer).filter(pk=guide.service_id))
    else:
        ranked = finding.ranked(viewer, shipped.errand) if shipped.errand else []
        found = [service for service, odds in ranked if odds >= SERVICE_ODDS]
    return [_choice(service.name, service.description, "service", service=service.pk) for service in found]


def _details(shipped: Shipped, viewer: Viewer) -> list[Choice]:
    """What the agent for changes of details would offer if it were asked for this field."""
    intent = registry.intents().get("details")
    if not (shipped.details and intent and intent.candidates) or registry.switched_off("details"):
        return []
    label = f"Change my {shipped.details.replace('_', ' ')}"
    understood = Understanding(labels={"details": 1}, options={"details.field": {shipped.details: 1}})
    choices = [
        _choice(label, "You see the change before it is sent.", "details", **candidate.values)
        for candidate in intent.candidates(Request(viewer, label, understood))[:1]
    ]
    return [choice.model_copy(update={"understood": understood}) for choice in choices]
