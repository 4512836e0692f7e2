"""The calculator agent: exact arithmetic, and the handbook's own formulas applied to a record."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from agents.models import Outcome
from agents.tools import policy
from agents.tools.base import Agent, Call, Citation, Intent, Request, Result, Tool, ToolContext, examples
from agents.tools.markup import escape
from agents.tools.phrases import Phrases, mentions, spelled_out
from agents.tools.records.subjects import SubjectReader
from agents.tools.records.tool import guarded, read_of_others
from hrassist import numbers, words
from hrassist.arithmetic import Expression
from hrassist.employees.linking import leave_fields_in
from hrassist.employees.query import ME, Subject, Text
from hrassist.employees.selection import select
from hrassist.errors import Refusal
from policies import search
from policies.models import Rule
from policies.rules import engine

ESTIMATE = "This is an estimate: HR has not yet approved how I read the clause."
PASSAGES_SEARCHED = 8
SPOKEN = {"plus": "+", "minus": "-", "times": "*", "x": "*", "multiplied by": "*", "divided by": "/", "of": "*"}
SPOKEN_OPERATOR = re.compile(rf"(?<=[\d%)])\s*({'|'.join(SPOKEN)})\s*(?=[\d(])", re.IGNORECASE)
# Every rule gives a sum of money, which answers no question about a count, a rate or a length of time.
NOT_AN_AMOUNT = re.compile(r"\bhow many (?:of|days|hours)\b|\brate\b|\b(?:weeks|months|years)\b", re.IGNORECASE)
SHARE = re.compile(r"\b(?:half|third|quarter|all but|except|some|part of)\b|%", re.IGNORECASE)
MAX_STATED = 1000
SUM = re.compile(r"[-(\d][\d\s.,%()+\-*/^×÷]*")

Figure = Annotated[Decimal, Field(ge=0, lt=10**12, decimal_places=6)]


def calculate(context: ToolContext, expression: str) -> Result:
    """Work out arithmetic exactly: numbers, + - * / ^ %, brackets, min, max, round, floor, ceil."""
    parsed = Expression(expression)
    value = parsed.evaluate()
    shown = numbers.plain(value, 6)
    sign = "=" if numbers.rounded(value, 6) == value else "≈"
    return Result.say(Outcome.ANSWERED, f"{parsed.show({})} {sign} **{shown}**")


def find_rule(context: ToolContext, question: policy.Question) -> Result:
    """Find the policy formula for an amount. Returns the rule's number, its formula and its clause."""
    hits = search.search(context.viewer, question, PASSAGES_SEARCHED)
    places = {hit.chunk_id: place for place, hit in enumerate(hits)}
    rules = Rule.objects.visible_to(context.viewer).filter(chunk__in=places).select_related("chunk__version__document")
    fitting = [rule for rule in rules if _fits(rule, spelled_out(context.viewer, question))]
    # A rule for a balance that is on record is likelier to be meant than one that is not.
    fitting.sort(key=lambda rule: (len(rule.variables) - len(engine.needs(rule)), places[rule.chunk_id]))
    if not fitting:
        return Result.say(Outcome.NOT_FOUND, "I found no formula for that in the company's policies. HR can tell you.")
    rule = fitting[0]
    labels = ", ".join(f"{name} is “{item.label}”" for name, item in engine.variables_of(rule).items())
    citation = _cite(rule)
    return Result(
        observation=f"Rule {rule.pk}: {rule.expression}, where {labels}.\n\n{policy.list_sources([citation], context)}",
        citations=[citation],
        memory={"rule": rule.pk, "fields": [field.key for field in engine.needs(rule)], "names": list(rule.variables)},
    )


def apply_rule(
    context: ToolContext,
    rule: Annotated[int, Field(ge=0, lt=2**63)],
    person: Text = ME,
    figures: dict[str, Figure] | None = None,
) -> Result:
    """Apply a rule to a person's record. `figures` gives a variable's value where the question states one."""
    found = Rule.objects.visible_to(context.viewer).filter(pk=rule).first()
    if found is None:
        raise Refusal("There is no such rule; call find_rule first.")
    if set(figures or {}) - (set(found.variables) - {"pay"}):
        raise Refusal("`figures` may only name this rule's variables, and pay always comes from the record.")
    citation, needs = _cite(found), engine.needs(found)
    clause = f"> {escape(found.clause)} [{context.first_source}]"

    def work_out() -> Result:
        selection = select(context.viewer, Subject(people=[person]), reading=[(f.level, f.label) for f in needs])
        employee = selection.employees.get()
        try:
            calculation = engine.apply(found, employee, figures or {})
        except engine.CannotApply as gap:
            reply = f"I cannot work this out, because {escape(str(gap))}. The clause says:\n\n{clause}"
            return Result.say(Outcome.NOT_FOUND, reply, citations=[citation], is_conclusive=True)
        whom = "you" if employee == context.viewer.employee else escape(employee.name)
        lines = [
            f"For {whom}, that comes to **{calculation.result}**.",
            f"Working: {escape(calculation.working)}",
            clause,
        ]
        return Result(
            observation=f"{employee.name}: {calculation.working}\n[{context.first_source}] {found.clause}"
            + ("" if found.is_approved else f"\n{ESTIMATE}"),
            reply="\n\n".join(lines if found.is_approved else [*lines, ESTIMATE]),
            citations=[citation],
            memory={"rule": found.pk, "topic": found.title, "people": [employee.employee_id]},
            events=read_of_others(context.viewer, [employee], 1, [field.label for field in needs]),
        )

    return guarded(work_out, {"rule": found.pk})


def _fits(rule: Rule, question: str) -> bool:
    """A formula for one sort of leave never answers a question about another."""
    leave = engine.variables_of(rule).get("leave")
    if NOT_AN_AMOUNT.search(question):
        return False
    if leave is None:
        return bool(set(words.content(question)) & set(words.content(rule.title)))
    if asked := leave_fields_in(question):
        return engine.field_for(leave) in asked
    said = mentions(question)
    sorts = [before.text for before, word in pairwise(said) if word.means("leave") and before.kind == "unknown"]
    subject = set(words.content(f"{rule.title} {rule.chunk.text}"))
    return all(set(words.content(sort)) <= subject for sort in sorts) and bool(subject & set(words.content(question)))


def _cite(rule: Rule) -> Citation:
    chunk, start = rule.chunk, rule.chunk.text.index(rule.clause)
    document = chunk.version.document
    return Citation(
        document=document.title,
        section=chunk.section,
        quote=rule.clause,
        passage=chunk.text,
        url=f"/policies/{document.pk}/?passage={chunk.pk}&from={start}&to={start + len(rule.clause)}#passage",
        chunk_id=chunk.pk,
    )


def plain_sum(text: str) -> str | None:
    """The arithmetic in a text such as "what's 15 percent of 80?", if it says nothing else."""
    text = re.sub(r"\s*(?:percent|per cent)\b", "%", text, flags=re.IGNORECASE)
    text = SPOKEN_OPERATOR.sub(lambda match: f" {SPOKEN[match[1].lower()]} ", re.sub(r"[$€£₱₹]", "", text))
    sums = [match for match in SUM.finditer(text) if numbers.find(match[0])]
    if len(sums) != 1 or len(numbers.find(sums[0][0])) < 2:
        return None
    rest = mentions(text[: sums[0].start()] + text[sums[0].end() :])
    return sums[0][0].strip(" .,") if sum(not word.means("filler", "me") for word in rest) <= 1 else None


def work_out(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    if not results:
        if expression := plain_sum(request.question):
            return "This is plain arithmetic.", Call("calculate", {"expression": expression})
        question = f"{request.earlier.get('topic', '')} {request.text}".strip()
        return "The formula must come from the policies, so I look for its clause.", Call(
            "find_rule", {"question": question}
        )
    if "rule" not in results[0].memory or len(results) > 2:
        return None
    phrases, rule, subject = Phrases(request), results[0].memory, Subject()
    SubjectReader(request, phrases, subject).read()
    stated = [mention for mention in (*phrases, *phrases.background) if mention.kind == "number"]
    if subject.relations or len(subject.people) > 1:
        return "It is not clear whose sum this is.", Result.say(Outcome.CLARIFY, "Whose is it? Give me one name.")
    if len(stated) > 1 or SHARE.search(request.text) or any(Decimal(item.name) > MAX_STATED for item in stated):
        return "I cannot tell the quantity.", Result.say(Outcome.CLARIFY, "For exactly how many days or hours?")
    person = subject.people[0] if subject.people else ME
    if len(results) == 1:
        query = {"people": [person], "fields": rule["fields"]}
        return "The formula needs figures from the record.", Call("query_records", {"query": query})
    figures = {"leave": stated[0].name} if stated and "leave" in rule["names"] else {}
    call = Call("apply_rule", {"rule": rule["rule"], "person": person, "figures": figures})
    return "I have the formula and its figures, so I calculate.", call


AGENT = Agent(
    name="calculator",
    persona="Works sums out exactly, taking every formula from a policy clause and showing the working.",
    tools=[Tool(find_rule), Tool(apply_rule), Tool(calculate)],
    intents=[
        Intent(
            "calculation",
            "a sum to work out",
            examples("calculation"),
            work_out,
            fallbacks=("own_record", "policy"),
        )
    ],
)
