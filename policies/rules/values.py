"""Finds the value of each of a formula's variables for one employee. A value that is missing is never taken as zero."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from hrassist.employees.access import Viewer
from hrassist.employees.fields import Field, fields
from hrassist.employees.models import Employee
from hrassist.employees.pay import is_absurd
from hrassist.employees.reports import value_of
from hrassist.schedule.leave import balances
from hrassist.text import numbers
from policies.models import Document, Rule, RuleQuerySet
from policies.rules import lookups, units
from policies.rules.variables import Variable, variables_of

RATE_PERIODS = {"hourly_rate": "hour", "daily_rate": "day", "weekly_pay": "week"}


class CannotApply(Exception):
    """The message says why, in words that can follow "because"."""


class MissingFigure(CannotApply):
    def __init__(self, variable: Variable) -> None:
        super().__init__(f"it needs the {variable.label}, which is not on record")
        self.variable = variable


@dataclass(frozen=True)
class Options:
    # The key of the balance that is meant, where the rule covers several.
    leave: str = ""
    # The result is wanted for one of these: "day" for the rate in a formula, "month" for a twelfth of a yearly amount.
    each: str = ""
    # The sign or code with which the employee gave an amount.
    currency: str = ""
    # What is earned is wanted on top of today's balance.
    adds_balance: bool = False


@dataclass(frozen=True)
class Value:
    amount: Fraction
    shown: str
    # The sentence or table row that gave it.
    quote: str = ""


def reader_for(viewer: Viewer, employee: Employee | None) -> Viewer:
    """Whose documents count. HR reads them all, and gets those that are meant for the employee."""
    return Viewer(viewer.user, employee) if employee and viewer.is_hr_for(employee) else viewer


def usable_rules(viewer: Viewer, employee: Employee | None, question: str = "") -> RuleQuerySet:
    documents = Document.objects.applying_to(reader_for(viewer, employee), question)
    return Rule.objects.visible_to(viewer).formulas().filter(chunk__version__document__in=documents)


class Values:
    def __init__(self, employee: Employee, options: Options, term: Callable[[str, str], Value | None]) -> None:
        """`term` gives the value of something that another clause defines."""
        self.employee, self.options, self.term = employee, options, term
        self.notes: list[str] = []
        self.currency = ""
        self.is_rate = False

    def of(self, rule: Rule, name: str, variable: Variable, figures: Mapping[str, Fraction]) -> Value:
        if variable.source in ("leave", "figure") and self._is_one(rule, variable):
            self.is_rate = True
            return Value(Fraction(1), f"1 {self.options.each}")
        match variable.source:
            case "pay":
                return self._pay(variable.unit, variable.label)
            case "term":
                return self._defined(variable)
            case "leave":
                return self._leave(rule, name, variable, figures)
            case "figure":
                return self._figure(name, variable, figures)
            case "service":
                return self._service(variable, figures.get(name))
            case "table":
                return self._row(variable)
            case "field":
                amount = Fraction(self._recorded(fields().get(variable.key), variable.label))
                return Value(amount, f"{numbers.plain(amount)} {variable.label}")
        return self._written(Fraction(variable.value), variable.unit, variable.currency)

    def whole_balance(self, rule: Rule) -> Value | None:
        variable = variables_of(rule).get("leave")
        return self._leave(rule, "leave", variable, {}) if variable else None

    def _is_one(self, rule: Rule, variable: Variable) -> bool:
        """A rate is the formula for a count of one, unless steps or a floor bend it."""
        is_straight = not {"tier", "minimum"} & set(rule.variables)
        unit = variable.unit or ("days" if variable.source == "leave" else "")
        return is_straight and rule.unit == Rule.Unit.MONEY and unit == f"{self.options.each}s"

    def _in_currency(self, code: str) -> None:
        if self.currency and code and code != self.currency:
            raise CannotApply(f"it would mix amounts in {self.currency} and {code}, and I convert no currencies")
        self.currency = self.currency or code

    def _written(self, amount: Fraction, unit: str, currency: str = "", quote: str = "") -> Value:
        if unit == "percent":
            return Value(amount / 100, f"{numbers.plain(amount)}%", quote)
        if unit != "money":
            return Value(amount, numbers.quantity(amount, unit), quote)
        code = units.currency_code(currency, self.employee.pay_currency) if currency else ""
        self._in_currency(code)
        is_exact = numbers.rounded(amount, 2) == amount
        shown = numbers.money(amount, code) if is_exact else f"{numbers.plain(amount)} {code}".strip()
        return Value(amount, shown, quote)

    def _recorded(self, field: Field | None, label: str) -> Any:
        value = value_of(self.employee, field) if field else None
        if value is None:
            raise CannotApply(f"the record holds no {label}")
        return value

    def _pay(self, period: str, label: str) -> Value:
        employee, held = self.employee, self.employee.pay_period
        if employee.pay is None:
            raise CannotApply("the record holds no pay")
        self._in_currency(employee.pay_currency)
        amount, shown = Fraction(employee.pay), numbers.money(employee.pay, employee.pay_currency)
        if not period or period == held or (not held and period in ("year", "month")):
            if period and not held:
                if is_absurd(employee.pay, employee.pay_currency, period):
                    raise CannotApply(f"the record gives no pay period, and the pay is unlikely to be for a {period}")
                self.notes.append(f"The record gives no pay period, so I took the pay to be for a {period}.")
            return Value(amount, f"{shown} {label}")
        if period not in units.TIMES_A_YEAR or held not in units.TIMES_A_YEAR:
            raise CannotApply(f"it needs the {label}, and no policy that I can read says how to get that from the pay")
        factor = Fraction(units.TIMES_A_YEAR[held], units.TIMES_A_YEAR[period])
        return Value(amount * factor, f"({shown} {employee.get_pay_period_display()}{units.scaled(factor)})")

    def _defined(self, variable: Variable) -> Value:
        period = RATE_PERIODS.get(variable.key)
        if period != self.employee.pay_period and (value := self.term(variable.key, variable.label)):
            return Value(value.amount, f"({value.shown})" if period else numbers.quantity(value.amount, variable.unit))
        if period is None:
            raise CannotApply(f"no policy that I can read gives the {variable.label}")
        return self._pay(period, variable.label)

    def _figure(self, name: str, variable: Variable, figures: Mapping[str, Fraction]) -> Value:
        if variable.beyond and (total := figures.get(f"{name}_total")) is not None:
            threshold = Fraction(variable.beyond)
            if total <= threshold:
                return Value(Fraction(0), f"0 {variable.unit} beyond {numbers.plain(threshold)}", variable.quote)
            shown = f"({numbers.plain(total)} − {numbers.plain(threshold)}) {variable.unit}"
            return Value(total - threshold, shown, variable.quote)
        if name in figures:
            quote = "" if variable.beyond else variable.quote
            return self._written(figures[name], variable.unit, self.options.currency, quote)
        if not variable.value:
            raise MissingFigure(variable)
        return self._written(Fraction(variable.value), variable.unit)

    def _service(self, variable: Variable, given: Fraction | None) -> Value:
        if given is None:
            years = Fraction(self._recorded(fields()["tenure"], "hire date"))
            given = years * 12 if variable.unit == "months" else years
        whole = Fraction(given // 1)
        return Value(whole, f"{numbers.quantity(whole, f'completed {variable.unit}')} of service")

    def _row(self, variable: Variable) -> Value:
        header = variable.named_in[0].lower()
        row = lookups.row_for(variable, self._recorded(lookups.field_headed(header), header))
        if row is None:
            raise CannotApply(f"the table has no single row for the {header} on record")
        value = self._written(Fraction(row[1]), variable.unit, variable.currency, row[2])
        return Value(value.amount, f"{value.shown} for {header} {row[0]}", value.quote)

    def _leave(self, rule: Rule, name: str, variable: Variable, figures: Mapping[str, Fraction]) -> Value:
        field = lookups.balance_for(variable, self.options.leave)
        unit = variable.unit or (field.unit if field else "") or "days"
        held = value_of(self.employee, field) if field else None
        given = next(
            (
                self._converted(figures[key], said, unit)
                for key, said in ((name, unit), (f"{name}_days", "days"), (f"{name}_hours", "hours"))
                if key in figures
            ),
            None,
        )
        if given and (rule.unit != Rule.Unit.MONEY or not isinstance(held, Decimal)):
            return given
        if field is None or not isinstance(held, Decimal):
            raise CannotApply("the record holds no balance for this leave")
        held = self._after_bookings(field, held)
        balance = self._converted(Fraction(held), field.unit or unit, unit, f" of {field.header}")
        if balance.amount < 0 and rule.unit == Rule.Unit.MONEY:
            raise CannotApply("the balance is below zero")
        wanted = given or balance
        if (share := figures.get(f"{name}_share")) is not None:
            wanted = Value(balance.amount * share / 100, f"{numbers.plain(share)}% of {balance.shown}")
        if (kept := figures.get(f"{name}_kept")) is not None:
            wanted = Value(balance.amount - kept, f"({balance.shown} − {numbers.quantity(kept, unit)})")
        if not 0 <= wanted.amount <= max(balance.amount, Fraction(0)) and wanted is not balance:
            raise CannotApply(f"the balance is only {numbers.quantity(held, field.unit)}")
        if variable.kept and balance.amount - wanted.amount < (least := Fraction(variable.kept)):
            self.notes.append(f"A balance of {numbers.quantity(least, unit)} must remain.")
            spare = max(balance.amount - least, Fraction(0))
            return Value(spare, numbers.quantity(spare, unit), variable.quote)
        return wanted

    def _after_bookings(self, field: Field, imported: Decimal) -> Decimal:
        balance = balances.beside(self.employee, field.key, imported)
        self.notes += balance.explained()
        return imported - balance.approved

    def _converted(self, amount: Fraction, unit: str, wanted: str, of: str = "") -> Value:
        shown = numbers.quantity(amount, unit) + of
        if unit == wanted:
            return Value(amount, shown)
        day = self.term("hours_per_day", "working day") if {unit, wanted} == {"days", "hours"} else None
        if day is None:
            raise CannotApply(f"the clause counts {wanted}, not {unit}, and no policy says how to convert them")
        sign, factor = ("×", day.amount) if unit == "days" else ("÷", 1 / day.amount)
        return Value(amount * factor, f"({shown} {sign} {numbers.quantity(day.amount, 'hours')} a day)")
