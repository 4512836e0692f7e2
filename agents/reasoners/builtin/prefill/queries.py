"""What the questions about records, spending, absences and the workforce share: from likely queries to a call."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from django.utils import timezone
from django.utils.text import Truncator, capfirst

from agents.core.candidates import MAX_CHOICES, Candidate
from agents.core.understanding import Span
from agents.tools.base import Call, NextAction, Request
from agents.tools.markup import join
from agents.tools.records import wording
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.employees.query import MAX_ROWS, ME, Subject
from hrassist.employees.selection import Ambiguous, NotOnRecord, NotPermitted, Selection, field_named
from hrassist.errors import Refusal
from hrassist.system.switches import SwitchedOff
from hrassist.text import numbers, periods, sentences, words

Query = TypeVar("Query", bound=Subject)

NEGLIGIBLE = 0.03
LABEL_CHARACTERS = 120
# What is left of the odds when a figure or a date goes unused: in a bare question, and where it may be background.
UNUSED_FIGURE, UNUSED_FIGURE_IN_STORY = 0.45, 0.85
# The same for a condition that could not be made.
UNPLACED = 0.1
# The odds that an unmarked name was meant as a condition: in a bare question, and where it may be background.
MISSED, MISSED_IN_STORY, STORY_WORDS = 0.8, 0.35, 20
LONGEST_NAME = 4


def one_call(tool: str, thought: str) -> NextAction:
    """For an intent whose chosen candidate holds the arguments of its only call."""
    return lambda request, results: None if results else (thought, Call(tool, request.chosen))


def joined(request: Request, *roles: str) -> list[Span]:
    """The spans of these roles, with those that the reader cut in two ("in", "March") put together."""
    found: list[Span] = []
    for span in request.understood.marked(*roles):
        if found and found[-1].role == span.role and request.text[found[-1].end : span.start].isspace():
            start = found.pop().start
            span = span.model_copy(update={"start": start, "words": request.text[start : span.end]})
        found.append(span)
    return found


def read_twice(
    request: Request,
    read: Callable[[Request], Iterable[tuple[Query, float]]],
    role_of: Callable[[str], str],
) -> Iterator[tuple[Query, float]]:
    """A name from the company's data that stands unmarked may be a condition that the reader missed, or background.

    So it is read both ways. `role_of` gives the role that some words would have, if they are such a name.
    """
    said, spans, share = words.split(request.text), request.understood.spans, 0.0
    for run in (said[at : at + size] for size in range(LONGEST_NAME, 0, -1) for at in range(len(said) - size + 1)):
        start, end = run[0].start, run[-1].end
        is_free = not any(span.start < end and start < span.end for span in spans)
        if (
            is_free
            and words.FUNCTION_WORDS.isdisjoint((run[0].key, run[-1].key))
            and (role := role_of(request.text[start:end]))
        ):
            is_background = len(said) > STORY_WORDS or request.understood.marked("merchant", "category")
            share = MISSED_IN_STORY if is_background else MISSED
            missed = Span(role=role, words=request.text[start:end], start=start, end=end)
            fuller = replace(request, understood=request.understood.model_copy(update={"spans": [*spans, missed]}))
            yield from ((query, odds * share) for query, odds in read(fuller))
            break
    yield from ((query, odds * (1 - share)) for query, odds in read(request))


def limit(request: Request) -> int | None:
    """The 3 of "top 3"."""
    figures = [figure.value for span in request.understood.marked("limit") for figure in numbers.find(span.words)]
    return min(int(figures[0]), MAX_ROWS) if figures and figures[0] >= 1 else None


def coverage(request: Request, roles: Sequence[str], names: str = "", *, is_timeless: bool = False) -> float:
    """Lowers the odds for whatever the message says that a query from spans of these roles leaves out.

    `names` are those of fields that the query uses, which may hold figures. A timeless query is about the present.
    """
    text, today = request.text, timezone.localdate()
    # What was asked before is missing if that turn ended in choices.
    fit = UNUSED_FIGURE if request.earlier and request.earlier.get("intent", "") is None else 1.0
    for span in request.understood.marked("unsupported"):
        fit *= 1 - span.odds
    used = [(span.start, span.end) for span in request.understood.marked(*roles)]
    used += [(name.start, name.end) for name in directory().names_in(text)]
    dates = periods.find(text, today, prefer="past")
    used += [(item.start, item.end) for item in dates if is_timeless and item.first <= today <= item.last]
    figures = [item for item in numbers.find(text) if item.value != 1 and text[item.start : item.end] not in names]
    said = [(item.start, item.end) for item in dates] + [(item.start, item.end) for item in figures]
    if any(not any(start < to and at < end for at, to in used) for start, end in said):
        fit *= UNUSED_FIGURE_IN_STORY if len(sentences.split_message(text)) > 1 else UNUSED_FIGURE
    return fit


def candidates(
    request: Request,
    readings: Iterable[tuple[Query, float]],
    permitted: Callable[[Any, Query], Selection],
    title: Callable[[Query], str],
    is_private: Callable[[Query], bool] = lambda query: False,
) -> list[Candidate]:
    """The likeliest queries. One that would be refused is not tried unless it is sure, so no guess is audited."""
    merged: dict[str, tuple[Query, float]] = {}
    for query, odds in readings:
        key = query.model_dump_json()
        if query.model_dump(mode="json", exclude_defaults=True) in request.earlier.values():
            odds *= UNUSED_FIGURE  # A follow-up that changes nothing has probably not been understood.
        merged[key] = query, odds + merged.get(key, (query, 0))[1]
    found = []
    for query, odds in sorted(merged.values(), key=lambda item: -item[1])[: MAX_CHOICES + 1]:
        if odds < NEGLIGIBLE:
            break
        candidate = Candidate(
            label=Truncator(f"{capfirst(title(query))}: {_whom(query)}").chars(LABEL_CHARACTERS),
            fit=min(odds, 1),
            values={"query": query.model_dump(mode="json", exclude_defaults=True)},
        )
        try:
            anchors = permitted(request.viewer, query).anchors
        except NotPermitted:
            candidate.is_harmless, candidate.key, candidate.preview = True, "refused", "I can't share this with you."
        except (Ambiguous, NotOnRecord, SwitchedOff):
            pass  # The tool says so.
        except Refusal:
            continue
        else:
            if namesakes := [one for one in anchors if _is_picked_namesake(request, query, one)]:
                candidate.preview = "; ".join(map(_details, namesakes))
            elif is_private(query) and (query.people != [ME] or query.relations):
                candidate.preview = "I can look this up."
        found.append(candidate)
    return found


def _is_picked_namesake(request: Request, query: Subject, employee: Employee) -> bool:
    said = (span.words for span in request.understood.marked("person"))
    return employee.employee_id in query.people and any(len(directory().find(name)) > 1 for name in said)


def _details(employee: Employee) -> str:
    return ", ".join(filter(None, (employee.position, employee.unit, employee.location))) or employee.employee_id


def _whom(subject: Subject) -> str:
    """From the message's own words and the directory alone."""
    ids = directory().by_id.keys() & subject.people
    known = dict(Employee.objects.filter(employee_id__in=ids).values_list("employee_id", "name"))
    names = (known.get(name, name).removesuffix("'s").removesuffix("’s") for name in subject.people)
    text = join(["you" if name == ME else name for name in names]) or "everyone"
    for relation in subject.relations:
        text = f"{wording.possessive(text)} {wording.RELATIONS[relation]}"
    if subject.heads_only:
        text = "the most senior" if text == "everyone" else text
    places = [
        value
        for item in subject.where
        if item.field in ("unit", "location") and item.op == "is"
        for value in item.values
    ]
    others = [field_named(item.field).label for item in subject.where if not set(item.values) & set(places)]
    return (
        text
        + f" in {join(places, 'or')}" * bool(places)
        + f", filtered by {join(list(dict.fromkeys(others)))}" * bool(others)
    )
