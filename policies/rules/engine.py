"""Applies a formula to an employee's record. The caller has checked that the viewer may see `needs(rule)`."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from hrassist.employees.access import Viewer
from hrassist.employees.fields import Field, fields
from hrassist.employees.models import Employee
from hrassist.text import numbers
from hrassist.text.arithmetic import Expression
from policies.models import Chunk, Rule
from policies.rules import lookups, units
from policies.rules.values import (
    RATE_PERIODS,
    CannotApply,
    MissingFigure,
    Options,
    Value,
    Values,
    reader_for,
    usable_rules,
)
from policies.rules.variables import Variable, variables_of

__all__ = [
    "RATE_PERIODS",
    "Calculation",
    "CannotApply",
    "MissingFigure",
    "Options",
    "apply",
    "needs",
    "reader_for",
    "usable_rules",
    "variables_of",
]

MAX_TERM_DEPTH = 4


@dataclass(frozen=True)
class Calculation:
    result: str
    working: str
    # The limits that changed the result, and what had to be assumed.
    notes: list[str] = field(default_factory=list)
    # Every sentence that was used, the rule's own first.
    clauses: list[tuple[Chunk, str]] = field(default_factory=list)
    # HR has approved this rule and each one that it draws on.
    is_approved: bool = False
    # Each name in the rule's own formula, with its value as the working shows it.
    inputs: dict[str, str] = field(default_factory=dict)


def needs(rule: Rule, leave: str = "") -> list[Field]:
    """The record's fields that the result would give away."""
    known = fields()
    found: list[Field | None] = []
    for variable in variables_of(rule).values():
        if variable.source == "pay" or (variable.source == "term" and variable.key != "hours_per_day"):
            found.append(known["pay"])
        elif variable.source == "leave":
            found.append(lookups.balance_for(variable, leave))
        elif variable.source == "table":
            found.append(lookups.field_headed(variable.named_in[0]))
        elif variable.source in ("field", "service"):
            found.append(known.get(variable.key or "tenure"))
    return list(dict.fromkeys(filter(None, found)))


def period_of(rule: Rule) -> str:
    """What the result is a rate for. A share of annual pay may be paid just once, so a year is not named."""
    period = RATE_PERIODS.get(rule.defines) or ("paycheck" if rule.defines == "paycheck" else rule.period)
    return "" if period == "year" else period


def figures_taken(rule: Rule) -> dict[str, str]:
    """What `figures` may hold for this rule, with the meaning of each."""
    taken = {}
    for name, variable in variables_of(rule).items():
        if variable.source == "figure":
            taken[name] = f"{variable.label} ({variable.unit})"
            if variable.beyond:
                taken[f"{name}_total"] = f"all hours worked, if those beyond {variable.beyond} are not given"
        elif variable.source == "service":
            taken[name] = f"{variable.label}, if not as on record"
        elif variable.source == "leave" and rule.defines != "leave_earned":
            taken[name] = f"{variable.unit or 'amount'} of leave, if not the whole balance"
            taken |= {f"{name}_{unit}": f"the same in {unit}" for unit in ("days", "hours")}
            taken |= {f"{name}_share": "percent of the balance", f"{name}_kept": "how much of the balance is kept"}
    if rule.period in units.TIMES_A_YEAR:
        taken["periods"] = f"number of {rule.period}s, if not one"
    return taken


def apply(
    rule: Rule,
    employee: Employee,
    figures: Mapping[str, Decimal],
    viewer: Viewer | None = None,
    options: Options | None = None,
) -> Calculation:
    """Terms defined elsewhere are looked for in what `viewer` may read; without one, in the rule's own document."""
    options = options or Options()
    sum_ = _Sum(rule, employee, viewer, options)
    total = sum_.work_out(rule, {name: Fraction(value) for name, value in figures.items()})
    amount, shown, each = total.amount, total.shown, ""
    if "periods" in figures:
        count, longest = Fraction(figures["periods"]), variables_of(rule).get("longest")
        if longest and count > Fraction(longest.value):
            count = Fraction(longest.value)
            sum_.values.notes.append(f"The cap of {numbers.quantity(count, longest.unit)} applies.")
        amount, shown = amount * count, f"{shown} × {numbers.quantity(count, f'{rule.period}s')}"
    elif options.each in units.TIMES_A_YEAR and rule.period in units.TIMES_A_YEAR:
        factor = Fraction(units.TIMES_A_YEAR[rule.period], units.TIMES_A_YEAR[options.each])
        amount, shown, each = amount * factor, shown + units.scaled(factor), options.each
    elif options.each and sum_.values.is_rate:
        each = options.each
    else:
        each = period_of(rule)
    if options.adds_balance and (balance := sum_.values.whole_balance(rule)):
        amount, shown = balance.amount + amount, f"{balance.shown} + {shown}"

    if rule.unit == Rule.Unit.MONEY:
        result = numbers.money(amount, sum_.values.currency or employee.pay_currency)
    else:
        result = numbers.quantity(numbers.rounded(amount, 2), rule.unit)
    per = f" {'an' if each == 'hour' else 'a'} {each.replace('_', ' ')}" if each else ""
    is_lookup = rule.expression in rule.variables and shown == total.shown
    working = shown if is_lookup else f"{shown} = {result}{per}"
    clauses = list(dict.fromkeys(sum_.clauses))
    notes = list(dict.fromkeys(sum_.values.notes))
    return Calculation(result + per, working, notes, clauses, sum_.is_approved, sum_.inputs)


class _Sum:
    def __init__(self, rule: Rule, employee: Employee, viewer: Viewer | None, options: Options) -> None:
        self.employee, self.viewer = employee, viewer
        self.values = Values(employee, options, self._term)
        self.clauses: list[tuple[Chunk, str]] = []
        self.is_approved = True
        self.inputs: dict[str, str] = {}
        self._open: list[Rule] = []

    def work_out(self, rule: Rule, figures: Mapping[str, Fraction]) -> Value:
        if rule in self._open or len(self._open) > MAX_TERM_DEPTH:
            raise CannotApply("the policy's definitions refer to each other in a circle")
        self._open.append(rule)
        self.is_approved &= rule.is_approved
        expression, variables = Expression(rule.expression), variables_of(rule)
        if unknown := [name for name in expression.names if name not in variables]:
            raise CannotApply(f"the formula uses “{unknown[0]}”, which has no meaning")
        place = len(self.clauses)
        known = {name: self.values.of(rule, name, variables[name], figures) for name in expression.names}
        rows = [value.quote for name, value in known.items() if value.quote and variables[name].source == "table"]
        is_table = any(row in rule.clause for row in rows)
        self.clauses[place:place] = [] if is_table else [(rule.chunk, rule.clause)]
        amounts = {name: value.amount for name, value in known.items()}
        amount = expression.evaluate(amounts)
        tree = self._simplified(expression.tree, expression, known, variables, rule)
        for value in known.values():
            self._cite(rule, value.quote)
        self._open.pop()
        if not self._open:
            self.inputs = {name: value.shown for name, value in known.items()}
        return Value(amount, expression.show({name: value.shown for name, value in known.items()}, tree))

    def _cite(self, rule: Rule, quote: str) -> None:
        if not quote:
            return
        chunks = Chunk.objects.filter(version=rule.chunk.version_id, text__contains=quote)
        if chunk := (rule.chunk if quote in rule.chunk.text else chunks.first()):
            self.clauses.append((chunk, quote))

    def _simplified(
        self,
        node: ast.expr,
        whole: Expression,
        known: Mapping[str, Value],
        variables: Mapping[str, Variable],
        rule: Rule,
    ) -> ast.expr:
        """Without the limits that change nothing. Those that do are noted."""
        amounts = {name: value.amount for name, value in known.items()}
        match node:
            case ast.BinOp(left, ast.Add(), right) if whole.evaluate(amounts, right) == 0:
                return self._simplified(left, whole, known, variables, rule)
            case ast.BinOp(left, op, right):
                left, right = (self._simplified(side, whole, known, variables, rule) for side in (left, right))
                return ast.BinOp(left, op, right)
            case ast.Call(ast.Name("min" | "max" as function) as name, [first, second]):
                # HR may write the limit first.
                free, limit = (second, first) if isinstance(first, ast.Constant) else (first, second)
                bites = whole.evaluate(amounts, node) != whole.evaluate(amounts, free)
                names = list(_names(limit))
                if bites and "tier" in names:
                    return limit
                free = self._simplified(free, whole, known, variables, rule)
                if not bites:
                    return free
                is_fixed = isinstance(limit, ast.Constant | ast.BinOp) and not names
                if whole.evaluate(amounts, limit) and (
                    is_fixed or any(variables[n].source == "constant" for n in names)
                ):
                    shown = whole.show({key: value.shown for key, value in known.items()}, limit)
                    self.values.notes.append(f"The {'cap' if function == 'min' else 'minimum'} of {shown} applies.")
                    for used in names:
                        self._cite(rule, variables[used].quote)
                return ast.Call(name, [free, limit], [])
        return node

    def _term(self, key: str, label: str) -> Value | None:
        """The nearest definition: in the same passage, else the same document, else anywhere that may be read."""
        user = self._open[-1]
        if self.viewer:
            rules = usable_rules(self.viewer, self.employee)
        else:
            rules = Rule.objects.filter(chunk__version=user.chunk.version_id).usable()
        found = list(rules.filter(defines=key).select_related("chunk__version__document").order_by("status", "pk"))
        found = (
            [rule for rule in found if rule.chunk_id == user.chunk_id]
            or [rule for rule in found if rule.chunk.version_id == user.chunk.version_id]
            or found
        )
        if not found:
            return None
        rivals = [rule for rule in found if rule.status == found[0].status]
        values = [self.work_out(rule, {}) for rule in {rule.expression: rule for rule in reversed(rivals)}.values()]
        if len({value.amount for value in values}) > 1:
            raise CannotApply(f"the policies define the {label} in more than one way")
        return values[0]


def _names(node: ast.expr) -> Iterator[str]:
    called = {id(item.func) for item in ast.walk(node) if isinstance(item, ast.Call)}
    return (item.id for item in ast.walk(node) if isinstance(item, ast.Name) and id(item) not in called)
