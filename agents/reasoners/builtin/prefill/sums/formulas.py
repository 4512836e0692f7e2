"""Lists the formulas that a sum may mean. The chosen one is found, its record read, and then it is applied."""

from collections.abc import Sequence
from typing import Any, get_args

from agents.core.candidates import MAX_CHOICES, Candidate
from agents.models import Outcome
from agents.reasoners.builtin.prefill import people
from agents.reasoners.builtin.prefill.sums import figures
from agents.tools.base import Call, Request, Result
from agents.tools.calculator import choosing
from agents.tools.calculator.finding import Chosen
from agents.tools.calculator.rules import Stretch, permitted
from agents.tools.records.tool import guarded
from hrassist.employees.fields import fields
from hrassist.employees.query import ME
from policies import answers
from policies.models import Rule
from policies.rules import describe, engine, units

# What a formula's weight is multiplied by when it answered the turn before, and when a figure has no place in it.
CONTINUED, UNPLACED = 10.0, 0.05
# A passage without a formula is shown as such from these odds. Below them it is the handbook's to offer.
LEAST_WITHOUT_FORMULA = 0.5


def candidates(request: Request) -> list[Candidate]:
    found = people.one_at_a_time(request, "sum")
    return [each for person in found for each in _for_person(request, person, is_alone=len(found) == 1)]


def _for_person(request: Request, person: people.One, *, is_alone: bool) -> list[Candidate]:
    def prefer(rule: Rule) -> float:
        fit = UNPLACED if figures.place(rule, request.text, request.understood).unplaced else 1.0
        return fit * (CONTINUED if rule.pk == request.earlier.get("rule") else 1)

    def candidate(label: str, fit: float, key: str, chosen: Chosen, **more: Any) -> Candidate:
        values = {"person": person.reference, "chosen": chosen.model_dump()}
        label, key = (label, key) if is_alone else (f"{label}, for {person.name}", "")
        return Candidate(label=label, fit=fit * person.odds, key=key, values=values, **more)

    reader, question = engine.reader_for(request.viewer, person.employee), f"{request.before} {request.text}".strip()
    is_own_search = reader.employee == request.viewer.employee
    clauses = request.clauses if is_own_search else answers.clauses_for(reader, request.text, request.before)
    formulas = choosing.formulas(request.viewer, person.employee, question, clauses, prefer, latest=request.text)
    found = []
    for item in formulas[:MAX_CHOICES]:
        rule, clause = item.rule, item.clause
        if figures.main_input(rule) or not figures.place(rule, request.text, request.understood).unplaced:
            label, key = (
                (clause.name, clause.key) if item.share >= choosing.CLEAR else (f"{rule.title}: {describe(rule)}", "")
            )
            found.append(
                candidate(label, item.odds, key, Chosen(passage=rule.chunk_id, rule=rule.pk, leave=item.leave))
            )
    left = 1 - sum(item.fit for item in found) / (person.odds or 1)
    if person.reference != ME and left > LEAST_WITHOUT_FORMULA and not _may_see_pay(request, person.reference):
        return [candidate("A sum for someone else", 1.0, "", Chosen(), is_harmless=True)]
    if clauses and (best := clauses[0]).odds * left >= LEAST_WITHOUT_FORMULA:
        preview = best.hit.passage[best.start : best.end]
        found.append(
            candidate(best.name, best.odds * left, best.key, Chosen(passage=best.hit.chunk_id), preview=preview)
        )
    return found


def work_out(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    """The next call, given the results so far: `find_rule`, `query_records`, then `apply_rule`. None when done."""
    person, leave = request.chosen["person"], request.chosen["chosen"]["leave"]
    if not results:
        arguments = {"question": request.text, "chosen": request.chosen["chosen"]}
        arguments |= {} if person == ME else {"person": person}
        return "The formula must come from the policies, so I look for its clause.", Call("find_rule", arguments)
    rule = Rule.objects.visible_to(request.viewer).filter(pk=results[0].memory.get("rule", 0)).first()
    if rule is None or "figures" in results[-1].memory:
        return None
    placing = figures.place(rule, request.text, request.understood)
    if len(results) == 1 and (needs := engine.needs(rule, leave)) and None not in placing.figures.values():
        query = {"people": [person], "fields": [field.key for field in needs]}
        return "The formula needs figures from the record.", Call("query_records", {"query": query})
    each, given = _each(rule, request, placing), placing.figures
    earlier = request.open_card("apply_rule")
    if earlier.get("rule") == rule.pk and not each and request.understood.option("sum.all")[0] != "yes":
        replaced = {name.partition("_")[0] for name in given}
        given = {
            key: value for key, value in (earlier["figures"] or {}).items() if key.partition("_")[0] not in replaced
        } | given
        placing.currency = placing.currency or earlier["currency"]
    more = {"leave": leave, "each": each, "currency": placing.currency}
    arguments = {"rule": rule.pk, "person": person, "figures": given} | {key: more[key] for key in more if more[key]}
    return "I put the figures into the formula.", Call("apply_rule", arguments)


def _each(rule: Rule, request: Request, placing: figures.Placing) -> str:
    """The stretch that the result is wanted for: a month of a yearly amount, or the rate for one of what is counted."""
    each = units.each(request.text)
    is_rate = figures.main_input(rule) and not placing.figures and request.understood.option("sum.all")[0] != "yes"
    is_scaled = rule.period in units.TIMES_A_YEAR and each in units.TIMES_A_YEAR
    return each if (is_rate or is_scaled) and each in get_args(Stretch) else ""


def _may_see_pay(request: Request, person: str) -> bool:
    def check() -> Result:
        permitted(request.viewer, person, [fields()["pay"]] * (units.wanted(request.text) in ("", Rule.Unit.MONEY)))
        return Result(observation="")

    return guarded(check, {}).outcome == Outcome.ANSWERED
