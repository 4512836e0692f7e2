"""The records tool, and the replies for data that is withheld, missing or ambiguous."""

from collections.abc import Callable
from typing import Any

from agents.models import Outcome
from agents.tools import switched
from agents.tools.base import Event, Result, Standing, ToolContext
from agents.tools.markup import escape
from agents.tools.records import bookings, card, pending, wording
from hrassist.employees import reports
from hrassist.employees.access import Level, Viewer
from hrassist.employees.fields import Kind
from hrassist.employees.models import Employee
from hrassist.employees.pay import is_pay
from hrassist.employees.query import RecordQuery
from hrassist.employees.selection import Ambiguous, NotOnRecord, NotPermitted, field_named
from hrassist.system import switches

WHO_MAY = {
    Level.DIRECTORY: "people who are signed in",
    Level.TEAM: "the person, the managers above them and HR",
    Level.PRIVATE: "the person and HR",
}
SHOWN_NAMESAKES = 8


def query_records(context: ToolContext, query: RecordQuery) -> Result:
    """Read employee records: one person's fields, reporting lines, or lists, counts, rankings and totals."""
    rest = [key for key in query.fields if not is_pay(field_named(key))]
    if rest != query.fields and set(rest) - {"name"} and (switch := switches.off(switches.Feature.PAY)):
        result, off = query_records(context, query.model_copy(update={"fields": rest})), switched.reply(switch)
        text = "\n\n".join(dict.fromkeys([result.reply, off.reply]))
        return result.model_copy(update={"observation": text, "reply": text, "links": off.links, "notice": off.notice})
    asked = {"query": query.model_dump(exclude_defaults=True)}
    try:
        return guarded(lambda: _result(reports.run(context.viewer, query), context.viewer, asked), asked)
    except reports.MixedPay:
        question = "These people are paid in different currencies or for different periods, so I cannot compare them."
        return Result.say(Outcome.CLARIFY, f"{question} Which location or unit should I look at?", memory=asked)


def guarded(read: Callable[[], Result], memory: dict[str, Any]) -> Result:
    """Run something that selects people, turning each way in which it can stop into a reply."""
    try:
        return read()
    except switches.SwitchedOff as refusal:
        return switched.reply(refusal.switch)
    except NotPermitted as refusal:
        reply = (
            f"I can't share that. Someone's {escape(refusal.label)} is visible only to {WHO_MAY[refusal.level]},"
            " and that includes comparisons, totals and anything worked out from it."
        )
        if refusal.limit:
            reply += f" Your HR role covers only {escape(str(refusal.limit))}."
        return Result.say(Outcome.DENIED, reply, memory=memory, events=[("access.refused", {"data": refusal.label})])
    except NotOnRecord as gap:
        return Result.say(Outcome.NOT_FOUND, escape(str(gap)), memory=memory)
    except Ambiguous as doubt:
        namesakes = list(Employee.objects.filter(pk__in=doubt.pks[:SHOWN_NAMESAKES]).order_by("name", "pk"))
        options = "\n".join(f"- {wording.introduce(employee)}" for employee in namesakes)
        reply = f"{wording.people(len(doubt.pks))} fit that name. Which one do you mean?\n\n{options}"
        ids = [employee.employee_id for employee in namesakes]
        return Result(
            outcome=Outcome.CLARIFY,
            observation=f"{reply}\n\nTheir ids, in order: {', '.join(ids)}",
            reply=reply,
            memory={**memory, "namesakes": ids, "unsettled": doubt.reference},
        )


def read_of_others(viewer: Viewer, employees: list[Employee], count: int, data: list[str]) -> list[Event]:
    """The audit entry for reading `count` records, of which `employees` were shown; none for one's own."""
    if not count or (count == 1 and employees == [viewer.employee]):
        return []
    return [("records.read", {"data": data, "people": count, "shown": [item.pk for item in employees]})]


def audit_entries(report: reports.Report, viewer: Viewer) -> list[Event]:
    query = report.query
    touched = dict.fromkeys([*query.fields, query.group_by, query.order_by, *(item.field for item in query.where)])
    labels = [field_named(key).label for key in touched if key]
    return read_of_others(viewer, [row.employee for row in report.rows], report.matched, labels)


def _result(report: reports.Report, viewer: Viewer, memory: dict[str, Any]) -> Result:
    values = [value for row in report.rows for value in row.values]
    is_blank = bool(values) and all(value is None for value in values)
    is_blank |= bool(report.matched) and not (report.rows or report.totals)
    # No handbook can fill a blank in one of the company's own columns.
    is_conclusive = is_blank and any(field.is_company_column for field in report.fields)
    notes = [*bookings.notes(report, viewer), *pending.notes(report, viewer)]
    return Result.say(
        Outcome.NOT_FOUND if is_blank else Outcome.ANSWERED,
        "\n\n".join([wording.reply(report, viewer), *notes, wording.freshness(report)]).strip(),
        memory={
            **memory,
            "people": [employee.employee_id for employee in _spoken_of(report)],
            "topic": " ".join(field.header for field in report.fields if field.kind == Kind.LEAVE),
        },
        standing=Standing.CONCLUSIVE if is_conclusive else Standing.ORDINARY,
        events=audit_entries(report, viewer),
        card=card.of(report, viewer),
    )


def _spoken_of(report: reports.Report) -> list[Employee]:
    """Whom "she" means next: after "who is my manager?", the manager."""
    shown = [row.employee for row in report.rows]
    if report.query.fields == ["manager"] and len(shown) == 1 and shown[0].manager and report.rows[0].values[0]:
        return [shown[0].manager]
    return shown
