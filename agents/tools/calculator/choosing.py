"""Gives odds to the formulas in the passages that a search has found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hrassist.employees.access import Viewer
from hrassist.employees.fields import Field
from hrassist.employees.models import Employee
from hrassist.text import words
from policies import search
from policies.answers import Clause
from policies.models import Rule
from policies.rules import engine, lookups, matching, units
from policies.rules.variables import variables_of

# Someone who wants a sum more often means a passage that has a formula than one that has none.
FORMULA_LIFT = 2.0
# What is left of a formula's weight when it is an unusual thing to ask for, and when it does not suit the question.
UNUSUAL, UNSUITED = 0.2, 0.02
# From this share of its passage's odds, a formula is the one meant there.
CLEAR = 0.7


@dataclass(frozen=True)
class Formula:
    rule: Rule
    clause: Clause
    # The key of the balance that it would use.
    leave: str
    # The odds that it is meant if its passage is, and among all passages.
    share: float
    odds: float


def formulas(
    viewer: Viewer,
    employee: Employee | None,
    question: str,
    clauses: Sequence[Clause],
    prefer: Callable[[Rule], float] = lambda rule: 1.0,
    latest: str = "",
) -> list[Formula]:
    """Every formula in these passages, best first. `prefer` gives a factor for what else the caller knows.

    In a follow-up, `question` includes the one before, and a balance or unit in the `latest` words comes first.
    """
    usable = engine.usable_rules(viewer, employee, question).select_related("chunk__version__document").order_by("pk")
    rules = list(usable.filter(chunk__in=[clause.hit.chunk_id for clause in clauses]))
    spelled = search.expand_query(viewer, question) if rules else question
    named = lookups.balances_in(search.expand_query(viewer, latest)) or lookups.balances_in(spelled)
    wanted, found = units.wanted(latest) or units.wanted(question), []
    for clause in clauses:
        if not (own := [rule for rule in rules if rule.chunk_id == clause.hit.chunk_id]):
            continue
        weights, neither = matching.weigh(spelled, own)
        balances = [_balance(rule, spelled, named) for rule in own]
        suits = [fit * _suits(rule, question, wanted) for rule, (_, fit) in zip(own, balances, strict=True)]
        # Beside a payment, a count of days is seldom meant unless its unit is named.
        usual = [
            fit * (1 if rule.unit in (Rule.Unit.MONEY, wanted) else UNUSUAL)
            for rule, fit in zip(own, suits, strict=True)
        ]
        weights = [weight * fit * prefer(rule) for rule, weight, fit in zip(own, weights, usual, strict=True)]
        for rule, weight, fit, (leave, _) in zip(own, weights, suits, balances, strict=True):
            share = fit * weight / (sum(weights) + neither * max(usual)) if weight else 0.0
            found.append(Formula(rule, clause, leave, share, share * clause.odds))
    lifts = {clause.key: 1.0 for clause in clauses}
    for item in found:
        lifts[item.clause.key] += (FORMULA_LIFT - 1) * item.share
    total = 1 + sum((lifts[clause.key] - 1) * clause.odds for clause in clauses)
    found = [replace(item, odds=item.odds * lifts[item.clause.key] / total) for item in found]
    return sorted(found, key=lambda item: -item.odds)


def _balance(rule: Rule, question: str, named: Sequence[Field]) -> tuple[str, float]:
    """The balance that the formula would use, and how well that suits the leave that the question names."""
    variable = next((item for item in variables_of(rule).values() if item.source == "leave"), None)
    if variable is None:
        return "", 1.0
    covered = [field.key for field in lookups.balances_for(variable)]
    if named:
        return next(((field.key, 1.0) for field in named if field.key in covered), ("", 0.0))
    is_another = not lookups.sorts_in(question) <= set(words.keys(" ".join([rule.chunk.text, *variable.named_in])))
    return next(iter(covered), ""), UNUSUAL if is_another else 1.0


def _suits(rule: Rule, question: str, wanted: str) -> float:
    is_other_unit = wanted and wanted != rule.unit
    if is_other_unit or rule.defines == "hours_per_day" or matching.names_an_exclusion(question, rule):
        return UNSUITED
    # A rate that other formulas build on answers only a question that asks for that rate.
    period = engine.RATE_PERIODS.get(rule.defines)
    return UNSUITED if period and period != units.each(question) else 1.0
