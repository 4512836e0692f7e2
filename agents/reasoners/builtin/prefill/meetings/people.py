"""From the spans that name a person or a group to employee ids. It uses directory data alone."""

import re

from agents.core.cards import Values
from agents.reasoners.builtin.prefill.meetings.spans import Tagged
from agents.tools.base import Request
from agents.tools.meetings import attendees
from agents.tools.phrases import Phrases
from agents.tools.records.subjects import SubjectReader
from hrassist.employees import selection
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.employees.query import MAX_ROWS, Subject
from hrassist.errors import Refusal
from hrassist.text import words

PRONOUNS = frozenset(("him", "her", "them"))
HR = re.compile(r"\b(?:hr|human resources|people (?:team|ops|operations))\b", re.IGNORECASE)
ANYONE = re.compile(r"^(?:some(?:one|body)|any(?:one|body)|one of|a|an)\b", re.IGNORECASE)
EVERYONE = re.compile(r"^(?:every(?:one|body)|all(?: of)?|the (?:whole|entire))\b", re.IGNORECASE)
QUALIFIER = re.compile(r"\b(?:whole|entire|rest of|(?:my|our) (?:colleague|coworker|friend)(?= \w))\b", re.IGNORECASE)
AROUND_A_NAME = re.compile(r"^(?:both|also) |(?: (?:in|from|the|this|next))+$|['’]s$")


class Unsettled(Exception):
    """The words fit nobody, or several people where they mean one. `name` is for the tool to ask about."""

    def __init__(self, name: str, pks: list[int]) -> None:
        self.name, self.pks = name, pks


def references(request: Request, phrases: list[str]) -> list[str]:
    """Trimmed, and with the ids of those last spoken of in place of "her" and "them"."""
    known = request.earlier.get("people", [])
    trimmed = [AROUND_A_NAME.sub("", phrase)[:200] for phrase in phrases]
    return [one for name in trimmed for one in (known if name.lower() in PRONOUNS else [name])]


def amended(request: Request, before: Values, added: list[str], said: Tagged) -> Values:
    """The arguments for who is to be there. Raises Refusal for a group that cannot be invited."""
    viewer, people, pool = request.viewer, list(before.get("people") or ()), list(before.get("one_of") or ())
    with_hr = bool(before.get("with_hr"))
    for reference in added:
        is_any_one = bool(ANYONE.match(reference)) or (is_hr(reference) and not EVERYONE.match(reference))
        try:
            found = [person.employee_id for person in everyone(viewer, reference)]
        except Unsettled as doubt:
            people.append(doubt.name)
            continue
        if is_any_one and pool:
            raise Refusal("I can pick one person from one group. Please name the others.")
        if is_any_one and is_hr(reference):
            with_hr = True
        else:
            (pool if is_any_one else people).extend(found)
    for reference in references(request, said.each("drop")):
        try:
            dropped = {person.employee_id for person in everyone(viewer, reference)}
        except Unsettled as doubt:
            fitting = Employee.objects.filter(pk__in=doubt.pks[:MAX_ROWS], employee_id__in=[*people, *pool])
            if len(dropped := set(fitting.values_list("employee_id", flat=True))) != 1:
                raise Refusal(f"I am not sure whom to leave out as “{reference[:80]}”.") from None
        if with_hr and (in_hr := [person.employee_id for person in everyone(viewer, "HR")]) and dropped & {*in_hr}:
            with_hr, pool = False, in_hr
        people, pool = ([one for one in group if one not in dropped] for group in (people, pool))
    return {"people": list(dict.fromkeys(people))[:MAX_ROWS], "one_of": pool[:MAX_ROWS], "with_hr": with_hr}


def is_hr(reference: str) -> bool:
    rest = set(words.content(HR.sub("", ANYONE.sub("", EVERYONE.sub("", reference)))))
    return bool(HR.search(reference)) and rest <= set(
        words.content("team department person adviser advisor rep member")
    )


def everyone(viewer: Viewer, reference: str) -> list[Employee]:
    """It loads only enough people for the tool to refuse a group that is too large."""
    if is_hr(reference):
        return list(attendees.in_hr(viewer)[:MAX_ROWS])
    is_asker = words.fold(reference) in ("me", "myself", "i")
    if found := attendees.fitting(viewer, "me" if is_asker else reference):
        if len(found) > 1:
            raise Unsettled(reference, [person.pk for person in found])
        return found
    group = _described(viewer, reference).employees.values("pk")
    if not (found := list(attendees.staff(viewer).filter(pk__in=group)[:MAX_ROWS])):
        raise Refusal("I found nobody else in that group.")
    title = found[0].position
    is_one_title = re.match(r"(?:the|our) ", reference, re.IGNORECASE) and {item.position for item in found} == {title}
    if len(found) > 1 and is_one_title and words.fold(reference).endswith(words.fold(title) or "?"):
        raise Unsettled(title, [person.pk for person in found])
    return found


def _described(viewer: Viewer, reference: str) -> selection.Selection:
    text = QUALIFIER.sub(" ", ANYONE.sub("", EVERYONE.sub("", reference))).strip()
    text = re.sub(r"^(?:the |our )?team$", "my team", text, flags=re.IGNORECASE)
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
        raise Unsettled(doubt.reference, doubt.pks) from None
    except selection.NotOnRecord as gap:
        if subject.relations:
            raise Refusal(str(gap)) from None
        raise Unsettled(reference, []) from None
