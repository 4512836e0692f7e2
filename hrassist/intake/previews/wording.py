"""A plan and its notices for a page. The importers advise in command-line options, which a page does not have."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _

from hrassist.employees.models import Column
from hrassist.files.tables.headers import humanised
from hrassist.intake.employees import report
from hrassist.intake.employees.plan import Change
from hrassist.intake.employees.plan import Plan as EmployeePlan
from hrassist.intake.expenses.services import Plan as ExpensePlan
from hrassist.intake.imports.models import Kind
from hrassist.intake.previews import deciding, sheets
from hrassist.system.admin.base import figure

SHOWN = 50

_QUESTIONS = {"--date-order": "date_order", "--decimal-mark": "decimal_mark", "--currency": "currency"}
_ADVICE = re.compile(r"[;,] [^;,]*--[a-z]{4}[^;]*$")


def question_in(text: str) -> str:
    """The answer that would settle a refusal or a notice, if one would."""
    advice = _ADVICE.search(text)
    return next((name for option, name in _QUESTIONS.items() if advice and option in advice[0]), "")


def without_options(text: str) -> str:
    if not (advice := _ADVICE.search(text)):
        return text
    remedies = {"--column": _("; choose that column under “Holds”."), "--sheet": _("; upload it with a “Sheet” named.")}
    remedy = next((words for option, words in remedies.items() if option in advice[0]), ".")
    return text[: advice.start()] + remedy


def describe(plan: EmployeePlan | ExpensePlan, columns: list[sheets.FileColumn]) -> dict[str, Any]:
    shared = {
        "notices": _first([without_options(notice) for notice in plan.notices]),
        "asks_currency": any(question_in(notice) == "currency" for notice in plan.notices),
        **deciding.holds(getattr(plan, "holds", [])),
    }
    if isinstance(plan, ExpensePlan):
        return shared | {
            "counts": [(_("New"), plan.added), (_("Already imported"), plan.known)]
            + [(_("Replaced or removed"), plan.replaced)] * bool(plan.replaced),
            "totals": [(currency, figure(total, 2)) for currency, total in sorted(plan.totals.items())],
        }
    labels = {key: str(text) for key, text in sheets.LABELS[Kind.EMPLOYEES].items() if key not in ("leave", "own")}
    labels |= {column.key: _label(column) for column in plan.columns if column.kind != Column.Kind.STANDARD}
    hidden = _keys(plan, {column.header for column in columns if column.sensitive})
    lists = [(_("Changed"), plan.updated), (_("New"), plan.created)]
    return shared | {
        **deciding.questions(plan),
        "overview": report.overview(plan),
        "counts": [
            (_("New"), len(plan.created)),
            (_("Changed"), len(plan.updated)),
            (_("Unchanged"), len(plan.unchanged)),
        ],
        "changes": [
            (title, [_person(plan, change, labels, hidden) for change in changes[:SHOWN]], max(len(changes) - SHOWN, 0))
            for title, changes in lists
            if changes
        ],
        "unlinked": _first(plan.unlinked_managers),
        "logins": _first(
            [
                _("The account %(login)s has the email of %(who)s.") % {"login": user.username, "who": plan.person(key)}
                for key, user in plan.logins.items()
            ]
        ),
    }


def _keys(plan: EmployeePlan, headers: set[str]) -> set[str]:
    """The keys that these company columns are stored under. A plan lists its company columns last, in file order."""
    own = [source for source in plan.mapping if source.target == "own"]
    stored = plan.columns[len(plan.columns) - len(own) :]
    return {column.key for source, column in zip(own, stored, strict=True) if source.header in headers}


def _label(column: Column) -> str:
    name = str(capfirst(column.label))
    return f"{name} ({column.get_unit_display()})" if column.unit else name


def _person(plan: EmployeePlan, change: Change, labels: dict[str, str], hidden: set[str]) -> dict[str, Any]:
    differences = [
        (
            labels.get(key) or humanised(key),
            *(_value(report.in_words(plan, key, value), key in hidden) for value in values),
        )
        for key, values in change.differences().items()
        if change.before or key != "name"
    ]
    name = change.after.values["name"]
    return {"id": change.employee_id, "name": name, "is_new": not change.before, "differences": differences}


def _value(value: Any, hidden: bool) -> Any:
    if value in (None, ""):
        return _("(empty)")
    if hidden:
        return _("(hidden)")
    if isinstance(value, str):
        return Truncator(value).chars(120)
    return figure(value) if isinstance(value, Decimal) else value


def _first(lines: Sequence[str]) -> list[str]:
    more = len(lines) - SHOWN
    return [*lines[:SHOWN], *([_("… and %d more.") % more] if more > 0 else [])]
