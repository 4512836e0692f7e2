"""How a sum is worded: the result, the working, then the clauses."""

from collections.abc import Sequence
from decimal import Decimal

from agents.models import Outcome
from agents.tools.base import Citation, Result, Standing, ToolContext
from agents.tools.markup import cited, escape, quoted_rows
from hrassist.employees.fields import Field, Kind
from hrassist.employees.models import Employee
from hrassist.employees.reports import value_of
from hrassist.schedule.leave import balances
from hrassist.text import numbers, sentences
from policies import scope
from policies.models import Chunk, Rule
from policies.passages import clause_numbers
from policies.rules.engine import Calculation
from policies.rules.variables import Variable

ESTIMATE = "This is an estimate: HR has not yet approved how I read the clause."
ONLY_THE_CLAUSE = "I have calculated nothing, because I cannot turn this into your sum with confidence:"
BEFORE_TAX = "That is before tax and deductions."
# Past this length, further clauses are cited without being quoted.
ROOM = 850


def cite(chunk: Chunk, quote: str) -> Citation:
    document, start = chunk.version.document, max(chunk.text.find(quote), 0)
    clauses = clause_numbers.within(chunk.text, chunk.line_numbers, [(start, start + len(quote))])
    return Citation(
        document=document.title,
        section=clause_numbers.section_name(chunk.headings, chunk.heading_numbers, clauses),
        quote=quote if quote in chunk.text else chunk.text,
        passage=chunk.text,
        url=scope.citation_url(document.pk, chunk.pk, start, start + len(quote)),
        chunk_id=chunk.pk,
        is_recognised=chunk.is_recognised,
    )


def worked_out(rule: Rule, calculation: Calculation, whom: str, context: ToolContext, facts: Sequence[str]) -> Result:
    """`facts` are what the record says on the conditions of an unapproved rule, where it may not meet them."""
    result = f"**{calculation.result}**"
    result = f"{result} would be lost" if rule.defines == "leave_lost" else f"that comes to {result}"
    proviso = f"If the passage below applies to {escape(whom)}" if facts else f"For {escape(whom)}"
    opening = f"{proviso}, {result}." if whom else f"{result[0].upper()}{result[1:]}."
    notes = [*calculation.notes, *[BEFORE_TAX] * (rule.defines == "paycheck")]
    notes += [f"On record: {'; '.join(facts)}."] if facts else []
    lines = [" ".join([opening, *map(escape, notes)]), f"Working: {escape(calculation.working)}"]
    ending = [] if calculation.is_approved else [ESTIMATE]
    clauses = calculation.clauses
    if not rule.is_approved:
        shown = beside(rule, ROOM - len("".join([*lines, *ending])))
        rest = [(chunk, quote) for chunk, quote in clauses if not any(quote in text for text in shown)]
        clauses = [*((rule.chunk, text) for text in shown), *rest]
    citations = [cite(chunk, quote) for chunk, quote in clauses]
    unquoted, always = [], 1 if rule.is_approved else len(shown)
    for place, citation in enumerate(citations):
        quoted = _quoted(citation.quote, context.first_source + place)
        if place < always or len("\n\n".join([*lines, quoted, *ending])) <= ROOM - 20:
            lines.append(quoted)
        else:
            unquoted.append(f"[{context.first_source + place}]")
    lines += [f"See also {' '.join(unquoted)}."] if unquoted else []
    sources = [f"[{number}] {item.quote}" for number, item in enumerate(citations, context.first_source)]
    seen = [f"{whom or 'Anyone'}: {calculation.result}", calculation.working, *notes, *sources, *ending]
    return Result(observation="\n".join(seen), reply="\n\n".join([*lines, *ending]), citations=citations)


def beside(rule: Rule, room: int) -> list[str]:
    """The whole passage if it fits. Else the formula's own paragraph, and the sentences that set its conditions."""
    text = rule.chunk.text
    if len(text) <= room and " | " not in text:
        return [text]
    conditions = [item["clause"] for item in rule.conditions if item.get("clause") and item["clause"] in text]
    own = [line for line in text.split("\n") if rule.clause in line and not sentences.is_table_row(line)][:1]
    return list(dict.fromkeys([*own, *(item for item in conditions if not any(item in line for line in own))]))


def not_understood(rule: Rule, context: ToolContext) -> Result:
    """For a draft whose paragraph has an amount that no rule accounts for."""
    quote = next(iter(beside(rule, ROOM)), rule.clause)
    reply = f"{ONLY_THE_CLAUSE}\n\n{_quoted(quote, context.first_source)}"
    return Result.say(Outcome.NOT_FOUND, reply, citations=[cite(rule.chunk, quote)], standing=Standing.CONCLUSIVE)


def ruled_out(rule: Rule, obstacle: str, context: ToolContext) -> Result:
    clauses = [item["clause"] for item in rule.conditions if item.get("clause", "-") in obstacle and item.get("clause")]
    quote = next((clause for clause in clauses if clause in rule.chunk.text), rule.clause)
    reply = f"This does not apply, so I have calculated nothing: {escape(obstacle)} [{context.first_source}]"
    return Result.say(Outcome.ANSWERED, reply, citations=[cite(rule.chunk, quote)])


def ask_for(rule: Rule, variable: Variable, context: ToolContext) -> Result:
    questions = {
        "money": f"How much is it in {variable.label}?",
        "percent": f"What percentage is the {variable.label}?",
    }
    question = questions.get(variable.unit, f"For how many {variable.unit}?")
    return ask_back(rule, f"I can work that out. {question}", context)


def ask_back(rule: Rule, question: str, context: ToolContext) -> Result:
    reply = f"{escape(question)}\n\n{_quoted(rule.clause, context.first_source)}"
    return Result.say(Outcome.CLARIFY, reply, citations=[cite(rule.chunk, rule.clause)], memory={"asked_back": True})


def cannot(rule: Rule, cause: str, employee: Employee, needs: Sequence[Field], context: ToolContext) -> Result:
    lines = [f"I cannot work this out, because {escape(cause)}.", _quoted(rule.clause, context.first_source)]
    if held := [f"{field.label} {text}" for field in needs if (text := on_record(employee, field))]:
        lines.append(f"On record: {escape('; '.join(held))}.")
    for field in needs:
        if field.kind == Kind.LEAVE and isinstance(imported := value_of(employee, field), Decimal):
            lines += map(escape, balances.beside(employee, field.key, imported).explained())
    citations = [cite(rule.chunk, rule.clause)]
    return Result.say(Outcome.NOT_FOUND, "\n\n".join(lines), citations=citations, standing=Standing.CONCLUSIVE)


def _quoted(clause: str, number: int) -> str:
    lines = [line.removeprefix("- ") for line in clause.split("\n") if line]
    if all(map(sentences.is_table_row, lines)):
        return cited(quoted_rows(lines[:4]), number)
    text = " ".join(lines).replace(" | ", ", ")
    return f"> {escape(text)} [{number}]"


def on_record(employee: Employee, field: Field) -> str:
    value = value_of(employee, field)
    if not isinstance(value, Decimal):
        return value if isinstance(value, str) else ""
    if field.kind == Kind.MONEY:
        return f"{numbers.money(value, employee.pay_currency)} {employee.get_pay_period_display()}".strip()
    return numbers.quantity(value, field.unit)
