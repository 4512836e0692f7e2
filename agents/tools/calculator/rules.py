"""The tool that applies a policy's formula to a record."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from agents.tools.base import Result, ToolContext
from agents.tools.calculator import card, replies
from agents.tools.calculator.card import Figure
from agents.tools.records.tool import guarded, read_of_others
from hrassist.employees import fields as record
from hrassist.employees.access import Level, Viewer
from hrassist.employees.models import Employee
from hrassist.employees.query import ME, Subject, Text
from hrassist.employees.selection import select
from hrassist.errors import Refusal
from policies.models import Rule
from policies.rules import eligibility, engine
from policies.rules.drafting import is_understood

RuleId = Annotated[int, Field(ge=0, lt=2**63)]
Stretch = Literal["", "hour", "day", "night", "shift", "week", "month", "year", "mile", "kilometre"]


def apply_rule(
    context: ToolContext,
    rule: RuleId,
    person: Text = ME,
    figures: dict[str, Figure | None] | None = None,
    leave: Text = "",
    each: Stretch = "",
    currency: Text = "",
    adds_balance: bool = False,
    is_hypothetical: bool = False,
) -> Result:
    """Apply a rule to a person's record. `figures` holds what the question states, named as find_rule lists.

    `leave` is the key of the balance meant. `each` asks for the rate per day or hour, or the amount per month.
    `currency` is that of an amount in `figures`. `adds_balance` adds leave earned to today's balance.
    `is_hypothetical` is for a question about nobody in particular.
    """
    viewer = context.viewer
    found = Rule.objects.visible_to(viewer).formulas().filter(pk=rule).first()
    if found is None:
        raise Refusal("There is no such rule in the policies as they now stand. Search for it again.")
    taken, given = engine.figures_taken(found), figures or {}
    if set(given) - set(taken):
        raise Refusal(f"`figures` may only hold: {', '.join(taken) or 'nothing'}. Pay always comes from the record.")
    options = engine.Options(leave, each, currency, adds_balance)
    memory: dict[str, Any] = {"rule": found.pk, "topic": found.title, "chunk": found.chunk_id}
    known = {name: value for name, value in given.items() if value is not None}
    memory["figures"] = {name: str(value) for name, value in known.items()}

    def work_out() -> Result:
        reading = fields_read(found, leave)
        employee = permitted(viewer, person, reading)
        memory["people"] = [employee.employee_id]
        is_anyone = (
            is_hypothetical and (found.defines == "leave_earned" or not engine.needs(found)) and not adds_balance
        )
        whom = "" if is_anyone else "you" if employee == viewer.employee else employee.name
        try:
            if found.is_approved and not is_anyone and (obstacle := eligibility.obstacle(found, employee)):
                result = replies.ruled_out(found, obstacle, context)
            elif not found.is_approved and not is_understood(found):
                result = replies.not_understood(found, context)
            elif known != given:
                result = replies.ask_back(found, "I can work that out once the empty figure is filled in.", context)
                result.card = card.of(found, given)
            else:
                calculation = engine.apply(found, employee, known, viewer, options)
                judgement = eligibility.judge(found, employee)
                is_in_doubt = judgement.verdict is False and not is_anyone
                result = replies.worked_out(found, calculation, whom, context, judgement.facts if is_in_doubt else [])
                result.card = card.of(found, given, calculation)
        except engine.MissingFigure as gap:
            result = replies.ask_for(found, gap.variable, context)
            result.card = card.of(found, given, missing=gap.variable)
        except engine.CannotApply as gap:
            result = replies.cannot(found, str(gap), employee, engine.needs(found, leave), context)
            result.card = card.of(found, given)
        events = read_of_others(viewer, [employee], 1, [field.label for field in reading])
        return result.model_copy(update={"memory": memory | result.memory, "events": events})

    return guarded(work_out, memory)


def fields_read(rule: Rule, leave: str) -> list[record.Field]:
    """What applying the rule would show of a record, through its result or through a condition that fails."""
    return list(dict.fromkeys([*engine.needs(rule, leave), *eligibility.fields_read(rule)]))


def permitted(viewer: Viewer, person: str, reading: Sequence[record.Field]) -> Employee:
    # Even a sum that needs no record is about the person: a claim, or leave earned.
    levels = [*((field.level, field.label) for field in reading), (Level.TEAM, "entitlement")]
    return select(viewer, Subject(people=[person]), reading=levels).employees.get()
