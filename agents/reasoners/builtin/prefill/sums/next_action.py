"""The built-in reasoner's way through a sum: find the rule, read the record, apply the rule."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

from agents.models import Outcome
from agents.reasoners.builtin.prefill.sums import asked as questions
from agents.reasoners.builtin.prefill.sums.binding import Binding, bind
from agents.reasoners.builtin.prefill.sums.whose import stranger, without_bystanders
from agents.reasoners.planning.arithmetic import plain_sum
from agents.tools import cards, registry
from agents.tools.base import Call, Request, Result, Standing
from agents.tools.calculator import card
from agents.tools.calculator.rules import Stretch
from agents.tools.markup import escape
from agents.tools.phrases import Phrases, spelled_out
from agents.tools.records.subjects import SubjectReader, chosen_namesake
from agents.tools.records.tool import guarded
from hrassist.employees.access import Level
from hrassist.employees.query import ME, Subject
from hrassist.employees.selection import select
from hrassist.system import switches
from hrassist.text import numbers
from policies.models import Rule
from policies.rules import describe, engine

ANYONE = re.compile(r"\b(?:an? (?:\w+[- ]){0,3}(?:employee|worker|person|hire)|someone|somebody)\b", re.IGNORECASE)
FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|me|mine)\b", re.IGNORECASE)

Move = tuple[str, Call | Result]


def work_out(request: Request, results: Sequence[Result]) -> Move | None:
    """The next call, given the results so far: `find_rule`, `query_records`, then `apply_rule`. None when done."""
    if expression := plain_sum(request.question):
        return None if results else ("This is plain arithmetic.", Call("calculate", {"expression": expression}))
    if results and (results[-1].reply and results[-1].memory.get("figures") is not None):
        return None
    subject = _subject(request)
    if subject.relations or len(subject.people) > 1 or not subject.people:
        return "The sum is not about one named person.", _one_at_a_time(request, subject)
    person, earlier = subject.people[0], request.earlier
    if not results:
        arguments: dict[str, Any] = {"question": request.text} | ({} if person == ME else {"person": person})
        if context := f"{earlier.get('topic') or ''} {earlier.get('question') or ''}".strip():
            arguments |= {"earlier": context[-400:], "last": earlier.get("rule") or 0}
        return "The formula must come from the policies, so I look for its clause.", Call("find_rule", arguments)

    found = results[0].memory
    rule = Rule.objects.visible_to(request.viewer).filter(pk=found.get("rule", 0)).first()
    if rule is None or len(results) > 2:
        return None
    asked = questions.read(spelled_out(request.viewer, request.text))
    if not asked.figures and earlier.get("pending"):
        asked = questions.read(f"{earlier['pending']} {asked.text}")
    is_general = person == ME and not (asked.figures or request.is_elliptical or FIRST_PERSON.search(request.text))
    if is_general and "pay" in found["fields"] and switches.off(switches.Feature.PAY):
        return None  # A question about nobody's pay in particular is the policy's to answer.
    if asked.says(questions.NET):
        reply = "I can only work out amounts before tax and deductions. Payroll can tell you what you would take home."
        return "Tax is in no formula that I have.", Result.say(Outcome.NOT_FOUND, reply, standing=Standing.CONCLUSIVE)
    binding = bind(rule, asked)
    is_anyone = bool(ANYONE.search(request.text)) and not FIRST_PERSON.search(request.text) and person == ME
    if len(results) == 1 and found["fields"] and not is_anyone and not binding.unplaced:
        query = {"people": [person], "fields": found["fields"]}
        return "The formula needs figures from the record.", Call("query_records", {"query": query})
    more = {
        "leave": found["leave"],
        "each": binding.each if binding.each in get_args(Stretch) else "",
        "currency": binding.currency,
        "adds_balance": rule.defines == "leave_earned"
        and asked.says(r"\bbalance\b|\bwill (?:i|they) have (?!\w+ed\b|built)"),
        "is_hypothetical": is_anyone,
    }
    arguments = {"rule": rule.pk, "person": person, "figures": _figures(request, rule, binding)}
    arguments |= {name: value for name, value in more.items() if value}
    if binding.unplaced:
        return "A figure in the question has no place in the formula.", _unplaced(
            request, rule, binding, arguments, found
        )
    return "I have the formula and its figures, so I calculate.", Call("apply_rule", arguments)


def _subject(request: Request) -> Subject:
    """Whose sum it is. Without people, it is about a group."""
    if namesake := chosen_namesake(request) if request.earlier.get("namesakes") else None:
        return Subject(people=[namesake])
    request = replace(request, text=without_bystanders(request.text), question=without_bystanders(request.question))
    phrases, subject = Phrases(request), Subject()
    SubjectReader(request, phrases, subject).read()
    is_own = bool(FIRST_PERSON.search(request.question))
    named = [mention.name for mention in phrases.background if mention.kind == "person"]
    if subject.people or subject.relations:
        return subject
    if named and not is_own:
        return Subject(people=list(dict.fromkeys(named)))
    if name := stranger(request.question, is_own):
        return Subject(people=[name])
    posts = [item for item in subject.where if item.field in ("position", "unit")]
    is_group = (posts or phrases.has("people", "company")) and not FIRST_PERSON.search(request.text)
    if is_group and not ANYONE.search(request.text):
        return subject
    continued = request.earlier.get("people", []) if request.is_elliptical and not is_own else []
    own = request.viewer.employee.employee_id if request.viewer.employee else ""
    return Subject(people=[ME if item == own else item for item in continued] or [ME])


def _one_at_a_time(request: Request, subject: Subject) -> Result:
    wants = questions.read(request.text).wants
    reading = [(Level.PRIVATE, "pay") if wants in ("money", "") else (Level.TEAM, "leave balance")]

    def ask() -> Result:
        select(request.viewer, subject, reading=reading)
        memory = {"question": request.text, "pending": request.text, "asked_back": True}
        return Result.say(Outcome.CLARIFY, "I work this out for one person at a time. Whose is it?", memory=memory)

    # A question about a kind of employee is usually about the policy, which may still answer it.
    return guarded(ask, {}).tentative_if(not subject.people)


def _figures(request: Request, rule: Rule, binding: Binding) -> dict[str, str]:
    """The question's figures, and in a follow-up those from before that it does not replace."""
    figures = {name: numbers.plain(value, 6, grouped=False) for name, value in binding.figures.items()}
    if not request.is_elliptical or request.earlier.get("rule") != rule.pk or binding.each:
        return figures
    if not figures and re.search(r"\b(?:all|everything|whole|entire)\b", request.text, re.IGNORECASE):
        return figures
    replaced = {name.partition("_")[0] for name in figures}
    kept = request.earlier.get("figures") or {}
    taken = engine.figures_taken(rule)
    return {
        name: value for name, value in kept.items() if name in taken and name.partition("_")[0] not in replaced
    } | figures


def _unplaced(
    request: Request, rule: Rule, binding: Binding, arguments: dict[str, Any], found: dict[str, Any]
) -> Result:
    """Says which figure was not understood, and opens the card with the count that it may stand for empty."""
    given = binding.unplaced[0]
    taken, variables = engine.figures_taken(rule), engine.variables_of(rule)
    names = [name for name, item in variables.items() if item.source in ("leave", "figure") and not item.value]
    counts = [variables[name] for name in names]
    question = "Ask again without it, and I will work it out from the record."
    if counts:
        unit = counts[0].unit or "days"
        question = (
            f"What is the {counts[0].label}?" if unit in ("money", "percent") else f"For exactly how many {unit}?"
        )
        question = "How many of those hours are overtime?" if unit == given.unit == "hours" else question
    reply = f"I cannot tell where “{given.text}” goes in the formula for {rule.title}, which is {describe(rule)}."
    figures = {name: numbers.plain(value, 6, grouped=False) for name, value in binding.figures.items()}
    memory = {**found, "topic": rule.title, "figures": figures, "pending": "", "asked_back": True}
    result = Result.say(Outcome.CLARIFY, escape(f"{reply} {question}"), memory=memory)
    if not names or names[0] not in taken:
        return result
    prefilled = {name: value for name, value in figures.items() if name.partition("_")[0] != names[0]} | {
        names[0]: None
    }
    result.card = card.of(rule, prefilled)
    return cards.attach(registry.tools()["apply_rule"], arguments | {"figures": prefilled}, result, request.viewer)
