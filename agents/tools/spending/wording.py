"""Says a spending report in words. The reply always states what was counted, so that a misreading shows."""

from collections.abc import Sequence
from datetime import date, timedelta
from fractions import Fraction

from agents.tools.charts import Bar, Chart, Series
from agents.tools.markup import escape, join, table
from agents.tools.records.wording import describe, people
from hrassist.employees.access import Viewer
from hrassist.expenses.names import Match, key_of
from hrassist.expenses.query import Span
from hrassist.expenses.reports import CALENDAR, Ranking, Report, Total
from hrassist.text import numbers

SHOWN_NAMES = 5
# Two figures are compared well enough in a sentence.
FEWEST_BARS = 3
MEASURES = {"count": "number of expenses", "average": "average expense"}


def reply(report: Report, viewer: Viewer) -> str:
    scope = _scope(report, viewer)
    if not report.count:
        return " ".join([f"I found **no expenses** {scope}.", *_notes(report)])
    counted = " ".join([f"Counted: {_expenses(report.count)} {scope}.", *_notes(report)])
    if report.query.group_by:
        body = _groups(report)
    else:
        body = _listing(report, viewer) if report.expenses else _overall(report)
    return f"{body}\n\n{counted}"


def chart(report: Report) -> Chart | None:
    if not any(len(ranking.totals) >= FEWEST_BARS for ranking in report.rankings):
        return None
    series = [
        Series(
            name=ranking.currency if len(report.rankings) > 1 else "",
            bars=[
                Bar(label=label(report, total), value=float(report.value(total) or 0), text=_figure(report, total))
                for total in ranking.totals
            ],
        )
        for ranking in report.rankings
    ]
    return Chart(title=f"{measure(report).capitalize()} by {report.query.group_by}", series=series)


def _expenses(count: int) -> str:
    return numbers.quantity(count, "expenses")


def measure(report: Report) -> str:
    if report.query.measure == "largest":
        return "smallest expense" if report.query.order == "lowest" else "largest expense"
    return MEASURES.get(report.query.measure, "total")


def _amount(value: Fraction, currency: str) -> str:
    return numbers.money(value, currency) if currency else _expenses(int(value))


def _figure(report: Report, total: Total) -> str:
    return _amount(report.value(total) or Fraction(), total.currency)


def _sums(report: Report) -> str:
    return join([f"**{numbers.money(total.amount, total.currency)}**" for total in report.overall])


def _overall(report: Report) -> str:
    if report.query.measure == "count":
        return f"**{_expenses(report.count)}**, which come to {_sums(report).replace('**', '')}."
    return f"The {measure(report)} is {join([f'**{_figure(report, total)}**' for total in report.overall])}."


def _listing(report: Report, viewer: Viewer) -> str:
    query, expenses = report.query, report.expenses
    is_own = all(expense.employee == viewer.employee for expense in expenses)
    is_list, is_lowest = query.measure == "list", query.order == "lowest"
    end = (("latest", "earliest") if is_list else ("largest", "smallest"))[is_lowest]
    if len(expenses) == 1:
        one = expenses[0]
        details = [f"at {one.merchant}"] * bool(one.merchant) + [f"({one.category})"] * bool(one.category)
        details += [f"on {numbers.day(one.date)}"] + [f"by {one.employee.name}"] * (not is_own)
        return f"The {end} expense is **{numbers.money(one.amount, one.currency)}** {escape(' '.join(details))}."
    rows = [
        [
            numbers.day(expense.date),
            *([] if is_own else [expense.employee.name]),
            expense.merchant,
            expense.category,
            numbers.money(expense.amount, expense.currency),
        ]
        for expense in expenses
    ]
    heading = f"The {end} expenses{' in each currency' if len(report.overall) > 1 else ''}:"
    if is_list:
        heading = f"{_expenses(report.count)} come to {_sums(report)}"
        heading += f". The {end} {len(rows)}:" if len(rows) < report.count else ":"
    return f"{heading}\n\n" + table(["Date", *([] if is_own else ["Person"]), "Merchant", "Category", "Amount"], rows)


def _groups(report: Report) -> str:
    query = report.query
    sentences = [_verdict(report, ranking) for ranking in report.rankings]
    if query.measure == "sum" and any(ranking.size > 1 for ranking in report.rankings):
        sentences.append(f"Together: {_sums(report).replace('**', '')}.")
    if all(len(ranking.totals) < FEWEST_BARS for ranking in report.rankings):
        return " ".join(sentences)
    for ranking in report.rankings:
        if len(ranking.totals) < ranking.size:
            sentences.append(f"Shown: {len(ranking.totals)} of {ranking.size:,}{_in_currency(report, ranking)}.")
    is_count = query.measure == "count"
    rows = [
        [label(report, total), *([] if is_count else [_figure(report, total)]), f"{total.count:,}"]
        for ranking in report.rankings
        for total in ranking.totals
    ]
    header = [str(query.group_by).capitalize(), *([] if is_count else [measure(report).capitalize()]), "Expenses"]
    return f"{' '.join(sentences)}\n\n{table(header, rows)}"


def _in_currency(report: Report, ranking: Ranking) -> str:
    return f" in {ranking.currency}" if len(report.rankings) > 1 else ""


def _verdict(report: Report, ranking: Ranking) -> str:
    """Which group is ahead and, between two, by how much."""
    query, where = report.query, _in_currency(report, ranking)
    if query.measure == "average_total":
        amount = next(total.amount for total in report.overall if total.currency == ranking.currency)
        mean = numbers.money(amount / ranking.size, ranking.currency)
        basis = "from the first expense to the last" if query.group_by in CALENDAR else "counted"
        return f"The average per {query.group_by} is **{mean}**, over the {ranking.size:,} {basis}."
    is_lowest = query.order == "lowest"
    ranked = sorted(ranking.totals, key=lambda total: report.value(total) or 0, reverse=not is_lowest)
    leaders = [total for total in ranked if report.value(total) == report.value(ranked[0])]
    names, figure = join([f"**{escape(label(report, total))}**" for total in leaders]), _figure(report, ranked[0])
    if ranking.size == 1:
        return f"{names} is the only one{where}: the {measure(report)} is **{figure}**."
    if ranking.size == len(leaders):
        return f"{names} are level{where}, at **{figure}** each."
    if ranking.size == len(ranked) == 2:
        gap = _amount(abs((report.value(ranked[0]) or Fraction()) - (report.value(ranked[1]) or 0)), ranking.currency)
        other = f"{escape(label(report, ranked[1]))} ({_figure(report, ranked[1])})"
        lead = f"{names} has the {'lower' if is_lowest else 'higher'} {measure(report)}{where}"
        return f"{lead}: **{figure}**, which is **{gap}** {'less' if is_lowest else 'more'} than {other}."
    is_cut = query.group_by in CALENDAR and not query.order and len(ranked) < ranking.size
    lead = f"{names} {'has' if len(leaders) == 1 else 'share'} the {'lowest' if is_lowest else 'highest'}"
    return f"{lead} {measure(report)}{where}{' of those shown' if is_cut else ''}: **{figure}**."


def label(report: Report, total: Total) -> str:
    by, group = report.query.group_by, total.group
    if by == "person":
        person = report.people[group]
        is_shared = sum(other.name == person.name for other in report.people.values()) > 1
        return str(person) if is_shared else person.name
    if by == "period":
        return span_name(report.query.periods[group])
    return _calendar_name(by, group) if by in CALENDAR else group or "not on record"


def _calendar_name(unit: str | None, first: date) -> str:
    name = {"month": f"{first:%B} ", "quarter": f"Q{(first.month + 2) // 3} "}.get(unit or "", "")
    return f"{name}{first.year}"


def span_name(span: Span) -> str:
    first, last = span.first, span.last
    if first and last and first.day == 1 and last < date.max and (last + timedelta(days=1)).day == 1:
        months = (last.year - first.year) * 12 + last.month - first.month + 1
        if (unit := {1: "month", 3: "quarter", 12: "year"}.get(months)) and (first.month - 1) % months == 0:
            return _calendar_name(unit, first)
    return _dates(span).removeprefix("from ")


def _dates(span: Span) -> str:
    first, last = span.first, span.last
    if not (first and last):
        return f"from {numbers.day(first)} on" if first else f"up to {numbers.day(last)}" if last else "at any date"
    if first == last:
        return f"on {numbers.day(first)}"
    opening = numbers.day(first).removesuffix(f" {last.year}")
    return f"from {opening} to {numbers.day(last)}"


def _some(names: Sequence[str], conjunction: str) -> str:
    shown = names if len(names) <= SHOWN_NAMES + 1 else [*names[:SHOWN_NAMES], f"{len(names) - SHOWN_NAMES:,} more"]
    return escape(join(shown, conjunction))


def _named(matches: list[Match], conjunction: str = "or") -> str:
    names = [name for match in matches for name in match.names or [f"“{match.term}”"]]
    return _some(list(dict.fromkeys(names)), conjunction)


def _scope(report: Report, viewer: Viewer) -> str:
    query = report.query
    parts = [f"for {describe(query, report.selection, viewer)}"]
    if report.merchants:
        parts.append(f"at {_named(report.merchants)}")
    if report.categories:
        parts.append(f"in the category {_named(report.categories)}")
    if report.without:
        parts.append(f"leaving out {_named(report.without, 'and')}")
    parts += [f"each {bound.op.replace('_', ' ')} {numbers.plain(bound.value)}" for bound in query.amounts]
    if query.currency:
        parts.append(f"paid in {query.currency}")
    return ", ".join([*parts, join([_dates(span) for span in query.periods or [Span()]])])


def _notes(report: Report) -> list[str]:
    notes = []
    for match in report.categories:
        is_literal = all(set(key_of(match.term)) >= set(key_of(name)) for name in match.names)
        if match.is_by_meaning and not is_literal:
            notes.append(f"I took “{escape(match.term)}” to mean all of {_some(match.names, 'and')}.")
    counted = {name for match in report.merchants for name in match.names}
    if similar := sorted({name for match in report.merchants for name in match.similar} - counted):
        notes.append(f"Not counted: {_some(similar, 'and')}.")
    if report.leavers:
        notes.append(f"This includes {people(report.leavers)} who {'has' if report.leavers == 1 else 'have'} left.")
    if report.stranded:
        notes.append(f"Not counted until HR names their new manager: {people(report.stranded)} whose manager has left.")
    if len(report.overall) > 1:
        notes.append("Currencies are kept apart, and not converted.")
    if report.last_day:
        notes.append(f"The expenses that you can see end on {numbers.day(report.last_day)}.")
    return notes
