"""From the spans that name a person or a group to employee ids. It uses directory data alone."""

from django.db.models import Q

from agents.core.cards import Values
from agents.tools.base import Request
from agents.tools.meetings import attendees
from hrassist.employees.access import Viewer
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.employees.query import MAX_ROWS
from hrassist.errors import Refusal
from hrassist.text import numbers, words

PLACES = ("unit", "position", "location")
PRONOUNS = frozenset(("him", "her", "them"))
ANY_ONE = frozenset(("someone", "somebody", "anyone", "anybody", "one", "a", "an"))
MANAGER = frozenset(words.content("manager boss supervisor lead"))
TEAM = frozenset(words.content("team teammates reports staff"))
HR = frozenset(words.content("hr human resources"))
# Around a name or a unit, these say nothing about who is meant.
AROUND = TEAM | frozenset(
    words.content(
        "someone somebody everyone everybody one whole entire department dept office line direct colleague person "
        "mr mrs ms dr"
    )
)


class Unsettled(Exception):
    """The words fit nobody, or several people where they mean one. `name` is for the tool to ask about."""

    def __init__(self, name: str, pks: list[int]) -> None:
        self.name, self.pks = name, pks


def references(request: Request, phrases: list[str]) -> list[str]:
    """With the ids of those last spoken of in place of "her" and "them"."""
    known = request.earlier.get("people", [])
    trimmed = [words.POSSESSIVE.sub("", phrase)[:200] for phrase in phrases]
    return [one for name in trimmed for one in (known if name.lower() in PRONOUNS else [name])]


def amended(viewer: Viewer, before: Values, added: list[str], dropped: list[str]) -> Values:
    """The arguments for who is to be there. Raises Refusal for a group that cannot be invited."""
    people, pool = list(before.get("people") or ()), list(before.get("one_of") or ())
    with_hr = bool(before.get("with_hr"))
    for reference in added:
        keys = words.keys(reference)
        is_any_one = bool(ANY_ONE.intersection(keys[:1])) or (_is_hr(reference) and not {"all", "everyone"} & {*keys})
        if is_any_one and _is_hr(reference):
            with_hr = True
            continue
        try:
            found = [person.employee_id for person in everyone(viewer, reference)]
        except Unsettled as doubt:
            people.append(doubt.name)
            continue
        if is_any_one and pool:
            raise Refusal("I can pick one person from one group. Please name the others.")
        (pool if is_any_one else people).extend(found)
    for reference in dropped:
        try:
            ids = {person.employee_id for person in everyone(viewer, reference)}
        except Unsettled as doubt:
            fitting = Employee.objects.filter(pk__in=doubt.pks[:MAX_ROWS], employee_id__in=[*people, *pool])
            if len(ids := set(fitting.values_list("employee_id", flat=True))) != 1:
                raise Refusal(f"I am not sure whom to leave out as “{reference[:80]}”.") from None
        if with_hr and (in_hr := [person.employee_id for person in everyone(viewer, "HR")]) and ids & {*in_hr}:
            with_hr, pool = False, in_hr
        people, pool = ([one for one in group if one not in ids] for group in (people, pool))
    return {"people": list(dict.fromkeys(people))[:MAX_ROWS], "one_of": pool[:MAX_ROWS], "with_hr": with_hr}


def namesake(text: str, ids: list[str]) -> str | None:
    """The one of these people whom a reply to "which one?" picks, by place in the list or by the directory's data."""
    said = set(words.keys(text))
    fits = {
        one.employee_id: len(said & set(words.keys(f"{one} {one.position} {one.unit} {one.location}")))
        for one in Employee.objects.filter(employee_id__in=ids)
    }
    best = [item for item, count in fits.items() if count == max(fits.values())]
    return ids[place] if (place := position(text, len(ids))) is not None else best[0] if len(best) == 1 else None


def position(text: str, count: int) -> int | None:
    """Which of `count` listed things "the second one" or "2" picks."""
    keys = words.keys(text)
    places = [numbers.ORDINALS.get(key, count if key == "last" else 0) for key in keys]
    places += [int(keys[-1])] if 0 < len(keys) < 3 and keys[-1] in tuple("123456789") else []
    return next((place - 1 for place in places if 0 < place <= count), None)


def _is_hr(reference: str) -> bool:
    rest = set(words.content(reference)) - AROUND
    return bool(rest) and rest <= HR


def everyone(viewer: Viewer, reference: str) -> list[Employee]:
    """It loads only enough people for the tool to refuse a group that is too large."""
    if _is_hr(reference):
        return list(attendees.in_hr(viewer)[:MAX_ROWS])
    name = " ".join(word.text for word in words.split(reference) if set(words.content(word.text)) - AROUND)
    is_asker = words.fold(reference) in ("me", "myself", "i")
    if found := attendees.fitting(viewer, "me" if is_asker else reference) or attendees.fitting(viewer, name):
        if len(found) > 1 and not ANY_ONE.intersection(words.keys(reference)[:1]):
            raise Unsettled(name or reference, [person.pk for person in found])
        return found
    found = list(attendees.staff(viewer).filter(_group(viewer, reference))[:MAX_ROWS])
    if found in ([], [viewer.employee]):
        raise Refusal("I found nobody else in that group.")
    return found


def _group(viewer: Viewer, reference: str) -> Q:
    """Someone's manager or team, or those with a unit, title or location. A name beside those picks a namesake."""
    said = words.content(reference)
    rest, picked = set(said) - AROUND, Q()
    for field in PLACES:
        values = attendees.staff(viewer).order_by().values_list(field, flat=True).distinct()
        named = {value: own for value in values if (own := set(words.content(value)) - AROUND) and own <= rest}
        if named and "my" not in words.keys(reference):
            longest = max(named.values(), key=len)
            picked &= Q(**{f"{field}__in": [value for value, own in named.items() if own == longest]})
            rest -= longest
    name = " ".join(word.text for word in words.split(reference) if set(words.content(word.text)) & (rest - MANAGER))
    if picked and not rest:
        return picked
    found = list(attendees.staff(viewer).filter(picked, pk__in=directory().find(name)[:MAX_ROWS])) if name else []
    anchor = found[0] if len(found) == 1 else None if name or picked else viewer.employee
    if anchor and (steps := sum(stem in MANAGER for stem in said)):
        for _step in range(steps):
            anchor = anchor.manager if anchor else None
        return Q(pk=anchor.pk if anchor else None)
    if anchor and TEAM.intersection(said) and not picked:
        is_own = anchor.has_reports or not anchor.manager_id or words.stem("reports") in said
        return Q(manager=anchor.pk if is_own else anchor.manager_id)
    if anchor and name:
        return Q(pk=anchor.pk)
    raise Unsettled(reference, [person.pk for person in found])
