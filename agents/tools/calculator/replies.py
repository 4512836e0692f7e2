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
# Past this length, further clauses are cited without being quoted.
ROOM = 750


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


def worked_out(rule: Rule, calculation: Calculation, whom: str, context: ToolContext) -> Result:
    verb = "would be lost" if rule.defines == "leave_lost" else ""
    result = f"**{calculation.result}** {verb}" if verb else f"that comes to **{calculation.result}**"
    opening = f"For {escape(whom)}, {result}." if whom else f"{result[0].upper()}{result[1:]}."
    lines = [" ".join([opening, *map(escape, calculation.notes)]), f"Working: {escape(calculation.working)}"]
    ending = [] if calculation.is_approved else [ESTIMATE]
    citations = [cite(chunk, quote) for chunk, quote in calculation.clauses]
    unquoted = []
    for number, citation in enumerate(citations, context.first_source):
        quoted = _quoted(citation.quote, number)
        if len(lines) == 2 or len("\n\n".join([*lines, quoted, *ending])) <= ROOM - 20:
            lines.append(quoted)
        else:
            unquoted.append(f"[{number}]")
    lines += [f"See also {' '.join(unquoted)}."] if unquoted else []
    sources = [f"[{number}] {item.quote}" for number, item in enumerate(citations, context.first_source)]
    facts = [f"{whom or 'Anyone'}: {calculation.result}", calculation.working, *calculation.notes, *sources, *ending]
    return Result(observation="\n".join(facts), reply="\n\n".join([*lines, *ending]), citations=citations)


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
    if held := [f"{field.label} {text}" for field in needs if (text := _on_record(employee, field))]:
        lines.append(f"On record: {escape('; '.join(held))}.")
    for field in needs:
        if field.kind == Kind.LEAVE and isinstance(imported := value_of(employee, field), Decimal):
            lines += map(escape, balances.beside(employee, field.key, imported).explained())
    citations = [cite(rule.chunk, rule.clause)]
    return Result.say(Outcome.NOT_FOUND, "\n\n".join(lines), citations=citations, standing=Standing.CONCLUSIVE)


def which(citations: Sequence[Citation], context: ToolContext) -> str:
    options = [
        f"- {escape(item.section.rpartition(' › ')[2] or item.document)}: {escape(_opening(item.quote))} [{number}]"
        for number, item in enumerate(citations, context.first_source)
    ]
    return "More than one clause could apply. Which do you mean?\n\n" + "\n".join(options)


def _opening(clause: str) -> str:
    return clause[:200].partition("\n")[0].replace(" | ", ", ")


def _quoted(clause: str, number: int) -> str:
    lines = clause.split("\n")[:4]
    if all(map(sentences.is_table_row, lines)):
        return cited(quoted_rows(lines), number)
    text = "; ".join(lines).replace(" | ", ", ")
    return f"> {escape(text)} [{number}]"


def _on_record(employee: Employee, field: Field) -> str:
    value = value_of(employee, field)
    if not isinstance(value, Decimal):
        return value if isinstance(value, str) else ""
    if field.kind == Kind.MONEY:
        return f"{numbers.money(value, employee.pay_currency)} {employee.get_pay_period_display()}".strip()
    return numbers.quantity(value, field.unit)
