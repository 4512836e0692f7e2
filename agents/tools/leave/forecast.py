"""How much leave the asker will have on a day, and how much would lapse at the end of the leave year."""

from datetime import date
from fractions import Fraction
from typing import Annotated

from django.utils.translation import gettext_lazy as _

from agents.core.cards import Card, FieldError, OnCard
from agents.models import Outcome
from agents.tools.base import Result, ToolContext
from agents.tools.leave import card, wording
from agents.tools.leave.asking import KindName
from agents.tools.markup import escape, join
from hrassist.schedule.leave import forecasts, kinds
from hrassist.schedule.leave.forecasts import Account
from hrassist.schedule.leave.services import HORIZON_DAYS
from hrassist.schedule.leave.years import Year
from hrassist.schedule.worktime.schedules import schedules_for
from hrassist.text import numbers


def forecast_leave(
    context: ToolContext,
    kind: Annotated[KindName | None, OnCard(_("Kind"), options=card.kind_options, required=True)] = "",
    on: Annotated[date | None, OnCard(_("On"))] = None,
) -> Result:
    """The asker's own leave balance on a future day, and what would lapse. By default: holiday, at the year's end."""
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.DENIED, wording.NO_RECORD)
    offered = list(kinds.offered_to(employee))
    if (chosen := None if kind is None else kinds.choose(offered, kind)) is None:
        question = f"Which kind of leave do you mean: {join([escape(each.label) for each in offered], 'or')}?"
        return Result.say(Outcome.CLARIFY if offered else Outcome.NOT_FOUND, question, card=Card(values={"kind": None}))
    label = escape(chosen.label)
    if (account := forecasts.account_of(employee, chosen, schedules_for([employee])[employee.pk])) is None:
        return Result.say(Outcome.NOT_FOUND, f"No balance of {label} is kept for you.")
    if account.terms is None and on is None:
        return Result.say(Outcome.NOT_FOUND, f"HR has not set the leave year for {label}, so I cannot work that out.")
    day = on or (account.terms or forecasts.CALENDAR_YEAR).year_of(account.today)[1]
    if not 0 <= (day - account.today).days <= HORIZON_DAYS:
        raise FieldError("on", f"Choose a day from today on, and at most {HORIZON_DAYS} days ahead.")
    if employee.leaving_date and on and on > employee.leaving_date:
        raise FieldError("on", f"That is after your leaving date, {numbers.day(employee.leaving_date)}.")
    years = account.years(account.booked(with_pending=False), day)
    shown = Card(values={"kind": chosen.key, "on": day.isoformat()})
    if reason := account.unknown(day) or _gap(account):
        now = f" Today you have {wording.amount(years[0].on(account.today), chosen.unit)}." if years else ""
        return Result.say(Outcome.NOT_FOUND, escape(reason) + now, card=shown)
    paragraphs = _forecast(account, years, day, asks_what_lapses=on is None)
    with_pending = account.years(account.booked(with_pending=True), day)[-1].on(day)
    if with_pending != years[-1].on(day):
        paragraphs.append(
            f"If your pending leave is approved, {wording.amount(with_pending, chosen.unit)} will be left."
        )
    return Result.say(Outcome.ANSWERED, "\n\n".join(paragraphs), card=shown)


def _gap(account: Account) -> str:
    """Without terms, not even the rest of this year is known: leave may accrue, or the year may end in March."""
    return "" if account.terms else f"HR has not set the leave year for {account.kind.label}, so I cannot look ahead."


def _forecast(account: Account, years: list[Year], day: date, *, asks_what_lapses: bool) -> list[str]:
    def said(amount: Fraction) -> str:
        return wording.amount(amount, account.kind.unit)

    year, label = years[-1], escape(account.kind.label)
    opening = f"On {numbers.day(day)} you will have **{said(year.on(day))}** of {label}."
    if asks_what_lapses:
        lost = f"**{said(year.lapsing)}** would lapse" if year.lapsing else "**nothing** would lapse"
        opening = f"Of your {label}, {lost} on {numbers.day(day)}: you will have {said(year.closing)} then"
        limit = "any amount" if year.carry_over_cap is None else f"up to {said(year.carry_over_cap)}"
        opening += f", and {limit} can be carried over." if year.carry_over_cap != 0 else ", and none carries over."
    lines = [f"- Today: {said(years[0].on(account.today))}, after approved leave"]
    for each in years:
        until = min(day, each.last)
        if each is not years[0]:
            lines.append(f"- Carried over to {numbers.day(each.first)}: {said(each.opening)}")
        if added := each.added_by(until):
            lines.append(f"- Added by {numbers.day(until)}: {said(added)}")
        if each is not years[0] and each.booked:
            lines.append(f"- Approved for that leave year: {said(each.booked)}")
        if each.expired and each.expired_by(until):
            lines.append(
                f"- Carried over but not taken by {numbers.day(each.expired[0])}: {said(each.expired[1])} expire"
            )
        if each is not year and each.lapsing:
            lines.append(f"- Over the carry-over cap on {numbers.day(each.last)}: {said(each.lapsing)} lapse")
    paragraphs = [opening, "\n".join(lines)] if len(lines) > 1 else [opening]
    expiry = account.terms.expiry(years[0].first) if account.terms else None
    if expiry and account.today <= expiry < day:
        paragraphs.append(
            f"Leave that you carried into this year expires after {numbers.day(expiry)}. "
            "The record does not say how much that is, so it is not taken off."
        )
    return paragraphs
