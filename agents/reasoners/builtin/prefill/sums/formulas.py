"""Lists the formulas that a sum may mean. The chosen one is found, its record read, and then it is applied."""

from collections.abc import Sequence
from typing import Any, get_args

from agents.core.candidates import MAX_CHOICES, Candidate
from agents.core.cards import Values
from agents.models import Outcome
from agents.reasoners.builtin.prefill import people, someone_else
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
from policies.rules import engine, units

# What a formula's weight is multiplied by when it answered the turn before, when a figure has no place in it,
# and when it needs one that was not given.
CONTINUED, UNPLACED, LACKING = 10.0, 0.05, 0.15
# A passage without a formula is shown as such from these odds. Below them it is the handbook's to offer.
LEAST_WITHOUT_FORMULA = 0.5


def candidates(request: Request) -> list[Candidate]:
    found = people.one_at_a_time(request, "sum")
    sums = [each for person in found for each in _for_person(request, person, is_alone=len(found) == 1)]
    return someone_else.with_doubt(request, sums)


def _for_person(request: Request, person: people.One, *, is_alone: bool) -> list[Candidate]:
    readings, is_all = figures.readings(request.text, request.understood), figures.wants_all(request.understood)

    def placings(rule: Rule) -> list[tuple[figures.Placing, float]]:
        """The readings that suit the rule. If none does, the likeliest, whose card will ask."""
        every = [(figures.place(rule, request.text, spans, is_all=is_all), odds) for spans, odds in readings]
        suited = [(placing, odds) for placing, odds in every if not placing.unplaced and not _lacks(rule, placing)]
        return [(placing, odds / sum(odds for _, odds in suited)) for placing, odds in suited] or [(every[0][0], 1.0)]

    def prefer(rule: Rule) -> float:
        if rule.pk == request.earlier.get("rule"):
            return CONTINUED
        placing = placings(rule)[0][0]
        return UNPLACED if placing.unplaced else LACKING if placing.is_loose or _lacks(rule, placing) else 1.0

    def candidate(label: str, fit: float, key: str, chosen: Chosen, placed: Values, **more: Any) -> Candidate:
        values = {"person": person.reference, "chosen": chosen.model_dump(), **placed}
        label, key = (label, key) if is_alone else (f"{label}, for {person.name}", "")
        return Candidate(label=label, fit=fit * person.odds, key=key, values=values, **more)

    reader, question = engine.reader_for(request.viewer, person.employee), f"{request.before} {request.text}".strip()
    is_own_search = reader.employee == request.viewer.employee
    clauses = request.clauses if is_own_search else answers.clauses_for(reader, request.text, request.before)
    formulas = choosing.formulas(request.viewer, person.employee, question, clauses, prefer, latest=request.text)
    found = []
    for item in formulas[:MAX_CHOICES]:
        rule, clause = item.rule, item.clause
        chosen = Chosen(passage=rule.chunk_id, rule=rule.pk, leave=item.leave)
        for placing, odds in placings(rule):
            if figures.main_input(rule) or not placing.unplaced:
                is_clear = item.share * odds >= choosing.CLEAR
                label, key = (clause.name, clause.key) if is_clear else (rule.title, "")
                label += "".join(f", keeping {value}" for name, value in placing.figures.items() if "_kept" in name)
                placed = {"figures": placing.figures, "currency": placing.currency}
                if is_all and figures.main_input(rule) and not placing.figures:
                    odds *= request.understood.option("sum.all")[1]
                found.append(candidate(label, item.odds * odds, key, chosen, placed))
    left = 1 - sum(item.fit for item in found) / (person.odds or 1)
    if person.reference != ME and left > LEAST_WITHOUT_FORMULA and not _may_see_pay(request, person.reference):
        return [candidate("A sum for someone else", 1.0, "", Chosen(), {}, is_harmless=True)]
    if clauses and (best := clauses[0]).odds * left >= LEAST_WITHOUT_FORMULA:
        preview = best.hit.passage[best.start : best.end]
        found.append(
            candidate(best.name, best.odds * left, best.key, Chosen(passage=best.hit.chunk_id), {}, preview=preview)
        )
    return found


def work_out(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    """The next call, given the results so far: `find_rule`, `query_records`, then `apply_rule`. None when done."""
    if not request.chosen:
        return someone_else.ask_for_name()
    person, leave = request.chosen["person"], request.chosen["chosen"]["leave"]
    if not results:
        arguments = {"question": request.text, "chosen": request.chosen["chosen"]}
        arguments |= {} if person == ME else {"person": person}
        return "The formula must come from the policies, so I look for its clause.", Call("find_rule", arguments)
    rule = Rule.objects.visible_to(request.viewer).filter(pk=results[0].memory.get("rule", 0)).first()
    if rule is None or "figures" in results[-1].memory:
        return None
    given, currency = request.chosen["figures"], request.chosen["currency"]
    if len(results) == 1 and (needs := engine.needs(rule, leave)) and None not in given.values():
        query = {"people": [person], "fields": [field.key for field in needs]}
        return "The formula needs figures from the record.", Call("query_records", {"query": query})
    each = _each(rule, request, given)
    earlier = request.open_card("apply_rule")
    if earlier.get("rule") == rule.pk and not each and not figures.wants_all(request.understood):
        replaced = {name.partition("_")[0] for name in given}
        given = {
            key: value for key, value in (earlier["figures"] or {}).items() if key.partition("_")[0] not in replaced
        } | given
        currency = currency or earlier["currency"]
    more = {"leave": leave, "each": each, "currency": currency}
    arguments = {"rule": rule.pk, "person": person, "figures": given} | {key: more[key] for key in more if more[key]}
    return "I put the figures into the formula.", Call("apply_rule", arguments)


def _lacks(rule: Rule, placing: figures.Placing) -> bool:
    """Whether it needs a figure that no record holds."""
    main = figures.main_input(rule)
    return bool(main) and not placing.figures and engine.variables_of(rule)[main].source == "figure"


def _each(rule: Rule, request: Request, given: Values) -> str:
    """The stretch that the result is wanted for: a month of a yearly amount, or the rate for one of what is counted."""
    each = units.each(request.text)
    is_rate = figures.main_input(rule) and not given and not figures.wants_all(request.understood)
    is_scaled = rule.period in units.TIMES_A_YEAR and each in units.TIMES_A_YEAR
    return each if (is_rate or is_scaled) and each in get_args(Stretch) else ""


def _may_see_pay(request: Request, person: str) -> bool:
    def check() -> Result:
        permitted(request.viewer, person, [fields()["pay"]] * (units.wanted(request.text) in ("", Rule.Unit.MONEY)))
        return Result(observation="")

    return guarded(check, {}).outcome == Outcome.ANSWERED
