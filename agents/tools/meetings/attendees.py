"""From the words for a person or a group to the employees meant. It uses directory data alone."""

import re
from dataclasses import dataclass, field

from django.db.models import Q

from agents.tools.base import Request
from agents.tools.phrases import Phrases
from agents.tools.records.subjects import SubjectReader
from hrassist.accounts.models import Role
from hrassist.employees import selection
from hrassist.employees.access import Level, Viewer
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.employees.query import Subject
from hrassist.errors import Refusal
from hrassist.schedule.meetings import services
from hrassist.text import words

MAX_POOL = 20
HR = re.compile(r"\b(?:hr|human resources|people (?:team|ops|operations))\b", re.IGNORECASE)
HR_UNIT = r"^(hr|human resources|personnel|people|people (team|ops|operations|(and|&) culture))( department| team)?$"
ANYONE = re.compile(r"^(?:some(?:one|body)|any(?:one|body)|one of|a|an)\b", re.IGNORECASE)
EVERYONE = re.compile(r"^(?:every(?:one|body)|all(?: of)?|the (?:whole|entire))\b", re.IGNORECASE)
QUALIFIER = re.compile(r"\b(?:whole|entire|rest of|(?:my|our) (?:colleague|coworker|friend)(?= \w))\b", re.IGNORECASE)


class Unsettled(Exception):
    """`reference` fits nobody, or all of `pks`."""

    def __init__(self, reference: str, pks: list[int]) -> None:
        self.reference, self.pks = reference, pks


@dataclass
class Party:
    """Everyone in `required`, and any one of `pool`."""

    required: list[Employee] = field(default_factory=list)
    pool: list[Employee] = field(default_factory=list)
    pool_name: str = ""


def gather(viewer: Viewer, people: list[str], without: list[str]) -> Party:
    """The employees that the references mean, without the asker."""
    party = Party()
    left_out = {viewer.employee, *(person for reference in without for person in everyone(viewer, reference))}
    for reference in people:
        found = [person for person in everyone(viewer, reference) if person not in left_out]
        if not _is_any_one(reference):
            party.required += [person for person in found if person not in party.required]
        elif party.pool:
            raise Refusal("I can pick one person from one group. Please name the others.")
        elif not found:
            raise Refusal("I found nobody else in that group. Please name a person.")
        else:
            party.pool, party.pool_name = found[:MAX_POOL], "someone in HR" if is_hr(reference) else "one of that group"
        services.check_headcount(1 + len(party.required) + bool(party.pool))
    if set(party.pool) & set(party.required):
        party.pool = []
    return party


def is_hr(reference: str) -> bool:
    rest = set(words.content(HR.sub("", ANYONE.sub("", EVERYONE.sub("", reference)))))
    return bool(HR.search(reference)) and rest <= set(
        words.content("team department person adviser advisor rep member")
    )


def _is_any_one(reference: str) -> bool:
    return bool(ANYONE.match(reference)) or (is_hr(reference) and not EVERYONE.match(reference))


def everyone(viewer: Viewer, reference: str) -> list[Employee]:
    """Loads at most one person more than the limit, which is enough to refuse a large group."""
    staff = Employee.objects.visible_to(viewer, Level.DIRECTORY).order_by("name", "pk")
    is_asker = words.fold(reference) in ("me", "myself", "i")
    pks = [viewer.employee.pk] if viewer.employee and is_asker else directory().find(reference)
    if "@" in reference:
        staff = staff.filter(email__iexact=reference)
    elif is_hr(reference):
        staff = staff.filter(Q(unit__iregex=HR_UNIT) | Q(user__role_grants__role=Role.HR)).distinct()
    elif len(pks) == 1:
        staff = staff.filter(pk=pks[0])
    elif pks:
        raise Unsettled(reference, pks)
    else:
        staff = staff.filter(pk__in=_described(viewer, reference).employees.values("pk"))
    if not (found := list(staff[: services.MAX_ATTENDEES + 1])) and not is_hr(reference):
        raise Unsettled(reference, [])
    is_one_title = (
        re.match(r"(?:the|our) ", reference, re.IGNORECASE) and len({person.position for person in found}) == 1
    )
    if len(found) > 1 and is_one_title and words.fold(reference).endswith(words.fold(found[0].position) or "?"):
        raise Unsettled(reference, [person.pk for person in found])
    return found


def _described(viewer: Viewer, reference: str) -> selection.Selection:
    text = QUALIFIER.sub(" ", ANYONE.sub("", EVERYONE.sub("", reference))).strip()
    text = re.sub(r"^(?:the|our) team$", "my team", text, flags=re.IGNORECASE)
    request, subject = Request(viewer, text, text), Subject()
    phrases = Phrases(request)
    SubjectReader(request, phrases, subject).read()
    # A word that was not understood may be the surname of someone else altogether.
    is_understood = not phrases.of_kind("unknown") and (subject.people or subject.where)
    if not is_understood or any(item.field not in ("unit", "location", "position") for item in subject.where):
        raise Unsettled(reference, [])
    if subject.people and not subject.relations and subject.people != ["me"]:
        subject.where = []  # They only said which namesake was meant.
    try:
        return selection.select(viewer, subject)
    except selection.Ambiguous as doubt:
        if subject.relations:
            raise Refusal("Several people have that name. Please give the full name.") from None
        raise Unsettled(reference, doubt.pks) from None
    except selection.NotOnRecord as gap:
        if subject.relations:
            raise Refusal(str(gap)) from None
        raise Unsettled(reference, []) from None
