"""The search for the formula that a question means. It reads prose, so it lives here and not among the tools."""

import re
from typing import Any

from agents.models import Outcome
from agents.reasoners.builtin.prefill.sums import asked as questions
from agents.reasoners.builtin.prefill.sums import choosing
from agents.tools import policy
from agents.tools.base import Result, Standing, ToolContext
from agents.tools.calculator import replies
from agents.tools.calculator.rules import RuleId, fields_read, permitted
from agents.tools.markup import escape
from agents.tools.phrases import spelled_out
from agents.tools.records.tool import guarded
from hrassist.employees import fields as record
from hrassist.employees.models import Employee
from hrassist.employees.query import ME, Text
from hrassist.employees.selection import person as person_named
from hrassist.system import switches
from hrassist.text import numbers, sentences, words
from policies import search
from policies.models import Chunk, Rule
from policies.rules import describe, eligibility, engine

LISTED = 3
NO_FORMULA = "I found no formula for that in the company's policies. HR can tell you."
# A clause that works an amount out from pay.
FROM_PAY = re.compile(
    r"(?:%|percent|per cent|times|multipl|divid|plus|premium).*\b(?:salary|pay|rate|wage)"
    r"|\b(?:salary|rate)\b.*(?:%|multipl|divid|plus)"
)


def find_rule(
    context: ToolContext, question: policy.Question, person: Text = ME, earlier: policy.Question = "", last: RuleId = 0
) -> Result:
    """Find the policy formulas that may answer a question about an amount of money or leave, best first."""
    # For a follow-up, `earlier` is the question before it and `last` the rule that answered that.
    viewer = context.viewer
    asked = questions.read(spelled_out(viewer, question))
    before = questions.read(spelled_out(viewer, earlier)) if earlier else None
    memory: dict[str, Any] = {"question": f"{earlier[-300:]} {question}".strip()}

    def find() -> Result:
        employee = viewer.employee if person == ME else person_named(viewer, person)
        rules = engine.usable_rules(viewer, employee, question).select_related("chunk__version__document")
        ranked = choosing.rank(list(rules), asked, before, last)
        if employee and employee != viewer.employee:
            is_money = (asked.wants or (before.wants if before else "")) in ("money", "")
            reading = fields_read(ranked[0].rule, ranked[0].leave) if ranked else [record.fields()["pay"]] * is_money
            permitted(viewer, employee.employee_id, reading)
        if not ranked:
            return _no_formula(context, asked, question, employee)
        tied = choosing.rivals(ranked)
        if len(tied) > 1 and employee == viewer.employee and employee:
            tied = [item for item in tied if not eligibility.obstacle(item.rule, employee)] or tied[:1]
        listed = [*tied, *(item for item in ranked if item not in tied)][:LISTED]
        citations = [replies.cite(item.rule.chunk, item.rule.clause) for item in listed]
        observation = "\n\n".join(
            _listing(item.rule, number, context) for number, item in enumerate(listed, context.first_source)
        )
        if len(tied) > 1:
            reply = replies.which(citations[: len(tied)], context)
            pending = {"pending": question, "asked_back": True}
            return Result(
                outcome=Outcome.CLARIFY,
                observation=observation,
                reply=reply,
                citations=citations,
                memory=memory | pending,
            )
        best = tied[0]
        found = {"rule": best.rule.pk, "leave": best.leave}
        found["fields"] = [field.key for field in engine.needs(best.rule, best.leave)]
        return Result(observation=observation, citations=citations, memory=memory | found)

    return guarded(find, memory)


def _listing(rule: Rule, number: int, context: ToolContext) -> str:
    figures = "; ".join(f"{name}: {meaning}" for name, meaning in engine.figures_taken(rule).items())
    usage = f"Figures: {figures or 'none'}.\n" if context.is_for_model else ""
    return f"Rule {rule.pk}, {rule.title}: {describe(rule)}.\n{usage}[{number}] {rule.clause}"


def _no_formula(context: ToolContext, asked: questions.Asked, question: str, employee: Employee | None) -> Result:
    """A clause that builds on pay but gave no rule is quoted beside the pay."""
    is_own = employee == context.viewer.employee and asked.says(r"\b(?:i|my|me)\b") and asked.wants in ("money", "")
    subject = set(words.content(asked.text)) - choosing.COMMON
    if not (employee and is_own and subject) or employee.pay is None:
        return Result.say(Outcome.NOT_FOUND, NO_FORMULA)
    for hit in search.search(context.viewer, question, 1):
        for sentence in sentences.split(hit.passage):
            if FROM_PAY.search(sentence.text) and subject <= set(words.content(f"{hit.section} {sentence.text}")):
                switches.require(switches.Feature.PAY)
                pay = f"{numbers.money(employee.pay, employee.pay_currency)} {employee.get_pay_period_display()}"
                reply = (
                    "I cannot turn this clause into a sum with confidence, so I have calculated nothing:\n\n"
                    f"> {escape(sentence.text)} [{context.first_source}]\n\nYour pay on record is {pay.strip()}."
                )
                citation = replies.cite(Chunk.objects.get(pk=hit.chunk_id), sentence.text)
                return Result.say(Outcome.NOT_FOUND, reply, citations=[citation], standing=Standing.CONCLUSIVE)
    return Result.say(Outcome.NOT_FOUND, NO_FORMULA)
