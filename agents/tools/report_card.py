"""What the report cards for teams and for spending share: who is counted, and the filters that have no control."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from agents.core.cards import Card, CardField, FieldType, Options, Values
from agents.tools.cards import options
from agents.tools.records import wording
from hrassist.employees.linking.lexicon import lexicon
from hrassist.employees.query import Condition, Subject
from hrassist.employees.selection import Selection, field_named
from hrassist.errors import Refusal

PLACES = ("unit", "location")
# With more units or locations than this, the name is typed.
MAX_OPTIONS = 60
MAX_DOWNLOADED_ROWS = 10_000
# The field that lists every other part of the query, so that nothing applies unseen and each can be taken off.
OTHERS = "others"

Control = tuple[CardField, Any]


def control(name: str, label: str, value: Any, kind: FieldType = "text", pairs: Options = (), **more: Any) -> Control:
    return CardField(name=name, label=label, type=kind, options=options(pairs), **more), value


def card(query: Subject, controls: Iterable[Control], others: Iterable[tuple[str, str]], *, is_long: bool) -> Card:
    """`others` has a key that `without_unticked` understands, and a label, for each."""
    controls = list(controls)
    if others := list(others):
        controls.append(control(OTHERS, _("Also applied"), [key for key, _label in others], "choices", others))
    values = {field.name: value for field, value in controls}
    # The query as it was run, since selecting respells units and locations.
    values["query"] = query.model_dump(mode="json", exclude_defaults=True)
    return Card(fields=[field for field, _value in controls], values=values, details={"is_long": is_long})


def who(query: Subject, selection: Selection) -> Iterator[Control]:
    anchors = [employee.employee_id for employee in selection.anchors]
    yield control("people", _("Who"), anchors, "people", help="" if anchors else _("The whole company"))
    scopes = {
        "": _("Only them") if anchors else _("Everyone"),
        "direct_reports": _("Their direct reports"),
        "all_reports": _("Their whole team"),
        "peers": _("Their teammates"),
    }
    scope = " ".join(query.relations)
    scopes.setdefault(scope, _("Their %s") % "’s ".join(wording.RELATIONS[step] for step in query.relations))
    yield control("scope", _("Counting"), scope or None, "choice", scopes.items())
    for key in PLACES:
        known, chosen = lexicon().values[key], place(query, key)
        label, value = capfirst(field_named(key).label), chosen.values[0] if chosen else None
        if len(known) > MAX_OPTIONS:
            yield control(key, label, value)
        elif len(known) > 1 or chosen:
            yield control(key, label, value, "choice", [("", _("Any")), *((name, name) for name in sorted(known))])


def place(query: Subject, key: str) -> Condition | None:
    """The condition that the control for units or locations stands for."""
    return next((item for item in query.where if (item.field, item.op, len(item.values)) == (key, "is", 1)), None)


def other_filters(query: Subject, selection: Selection, shown: Condition | None = None) -> Iterator[tuple[str, str]]:
    with_control = [shown, *(place(query, key) for key in PLACES)]
    for index, condition in enumerate(query.where):
        if not any(condition is other for other in with_control):
            yield f"where.{index}", capfirst(wording.condition_in_words(condition))
    for index, employee in enumerate(selection.excluded):
        yield f"exclude.{index}", _("Without %s") % employee.name
    if query.include_self and query.relations:
        yield "include_self", _("Including the people named")
    if query.heads_only:
        yield "heads_only", _("Only the most senior")


def without_unticked(old: Card, changed: Values) -> Values:
    """The old card's query. A key is the name of one of its parts, or a name and a place in that list."""
    ticked: list[str] = old.values.get(OTHERS, [])
    gone = set(ticked) - set(changed.get(OTHERS, ticked))
    return {
        name: [item for at, item in enumerate(part) if f"{name}.{at}" not in gone] if isinstance(part, list) else part
        for name, part in old.arguments["query"].items()
        if name not in gone
    }


def amend_who(query: Subject, changed: Values) -> None:
    if "people" in changed:
        query.people = changed["people"]
    if "scope" in changed:
        query.relations = changed["scope"].split() if changed["scope"] else []
    if not query.people:
        query.relations = []
    for key in PLACES:
        if key in changed:
            old = place(query, key)
            query.where = [item for item in query.where if item is not old]
            query.where += [Condition.model_construct(field=key, values=[changed[key]])] if changed[key] else []


def as_arguments(query: Subject) -> Values:
    """The edited query is checked again when the tool is called."""
    return {"query": query.model_dump(mode="json", exclude_defaults=True, warnings=False)}


def check_length(rows: int) -> None:
    if rows > MAX_DOWNLOADED_ROWS:
        raise Refusal(_("A download holds at most %s rows. Narrow the report first.") % f"{MAX_DOWNLOADED_ROWS:,}")
