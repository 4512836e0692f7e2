"""The tool that finds the clauses for a sum, and any formulas that they have."""

import re
from typing import Any

from pydantic import BaseModel

from agents.models import Outcome
from agents.tools import policy
from agents.tools.base import Result, Standing, ToolContext
from agents.tools.calculator import choosing, replies
from agents.tools.calculator.rules import RuleId, fields_read, permitted
from agents.tools.markup import escape
from agents.tools.records.tool import guarded
from hrassist.employees import fields as record
from hrassist.employees.models import Employee
from hrassist.employees.query import ME, Text
from hrassist.employees.selection import person as person_named
from hrassist.system import switches
from policies import answers
from policies.answers import Extract
from policies.models import Rule
from policies.rules import describe, engine, units

NO_CLAUSE = "I found no formula for that in the company's policies. HR can tell you."
NO_RULE = "No rule covers these passages. If one gives the sum, read the figures that it needs and use calculate."
BUILDS_ON_PAY = re.compile(r"\b(?:salary|wage|(?:basic|base|monthly|annual|hourly|daily) (?:pay|rate))", re.I)
SURE = 0.5


class Chosen(BaseModel):
    """What the ranker has found already. Zero stands for none."""

    passage: RuleId = 0
    rule: RuleId = 0
    leave: Text = ""


def find_rule(
    context: ToolContext,
    question: policy.Question,
    person: Text = ME,
    chosen: Chosen | None = None,
) -> Result:
    """Find the policy clauses that bear on an amount of money or leave, with any formulas that they have."""
    viewer = context.viewer

    def find() -> Result:
        employee = viewer.employee if person == ME else person_named(viewer, person)
        reader = engine.reader_for(viewer, employee)
        if chosen and not context.is_for_model:
            clauses, passage = [], chosen.passage
            rules = list(engine.usable_rules(viewer, employee, question).filter(pk=chosen.rule))
            best = (rules[0], chosen.leave) if rules else None
        else:
            clauses = answers.clauses_for(reader, question)
            found = choosing.formulas(viewer, employee, question, clauses)
            rules, passage = [item.rule for item in found], clauses[0].hit.chunk_id if clauses else 0
            best = next(((item.rule, item.leave) for item in found[:1] if item.odds >= SURE), None)
        if employee and employee != viewer.employee:
            is_money = units.wanted(question) in ("", Rule.Unit.MONEY)
            permitted(viewer, employee.employee_id, fields_read(*best) if best else [record.fields()["pay"]] * is_money)
        memory: dict[str, Any] = {"question": question}
        if best:
            memory |= {"rule": best[0].pk, "leave": best[1], "fields": [field.key for field in engine.needs(*best)]}
        if context.is_for_model and clauses:
            citations = [policy.cite(Extract.whole(clause.hit)) for clause in clauses]
            numbers = {item.chunk_id: number for number, item in enumerate(citations, context.first_source)}
            listed = [_listing(rule, numbers[rule.chunk_id]) for rule in rules] or [NO_RULE]
            observation = "\n\n".join([*listed, policy.list_sources(citations, context)])
            return Result(observation=observation, citations=citations, memory=memory)
        if best is None:
            finding = answers.quote(reader, question, "", [passage]) if passage else answers.Finding([])
            return _only_the_clause(policy.result_of(finding, question, context), employee, context)
        rule = best[0]
        observation = f"Rule {rule.pk}, {rule.title}: {describe(rule)}.\n[{context.first_source}] {rule.clause}"
        return Result(observation=observation, citations=[replies.cite(rule.chunk, rule.clause)], memory=memory)

    return guarded(find, {})


def _listing(rule: Rule, number: int) -> str:
    figures = "; ".join(f"{name}: {meaning}" for name, meaning in engine.figures_taken(rule).items())
    period = engine.period_of(rule).replace("_", " ")
    return (
        f"Rule {rule.pk}, {rule.title}, from [{number}]: {describe(rule)}.\n"
        f"It gives: {rule.unit}{f' for one {period}' if period else ''}. Figures: {figures or 'none'}."
    )


def _only_the_clause(quoted: Result, employee: Employee | None, context: ToolContext) -> Result:
    """A clause that builds on pay is quoted beside the asker's own."""
    if quoted.outcome != Outcome.ANSWERED:
        return Result.say(Outcome.NOT_FOUND, NO_CLAUSE)
    lines = [replies.ONLY_THE_CLAUSE, quoted.reply]
    is_wanted = BUILDS_ON_PAY.search(quoted.reply) and not switches.off(switches.Feature.PAY)
    own = employee if is_wanted and employee == context.viewer.employee else None
    if own and (pay := replies.on_record(own, record.fields()["pay"])):
        lines.append(f"Your pay on record is {escape(pay)}.")
    update = {"outcome": Outcome.NOT_FOUND, "reply": "\n\n".join(lines), "standing": Standing.CONCLUSIVE}
    return quoted.model_copy(update=update | {"observation": "\n\n".join([quoted.observation, *lines[2:]])})
