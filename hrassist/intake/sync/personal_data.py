import re

from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.marks import ERASED
from hrassist.access.privacy.register import Erasing, Holding, Rows, replace_marks
from hrassist.intake.sync.models import Result, Source

TEXTS = ["file", "summary", "notices", "holds", "declined"]


def _listing(erasing: Erasing) -> Rows:
    """The results that list this employee's id. Notices give it bare, so even an id of digits is looked for."""
    employee_id = erasing.employee.employee_id
    results = Result.objects.alias(text=Cast("notices", TextField()))
    likely = results.filter(Q(text__contains=employee_id) | ~Q(leavers={}) | ~Q(holds=[]))
    pks = [
        pk
        for pk, notices, holds, leavers in likely.values_list("pk", "notices", "holds", "leavers").iterator()
        if employee_id in leavers or _without(notices + holds, employee_id) != notices + holds
    ]
    return Result.objects.filter(pk__in=pks)


def _without(notices: list[str], employee_id: str) -> list[str]:
    return [re.sub(rf"(?<![\w-]){re.escape(employee_id)}(?![\w-])", ERASED, notice) for notice in notices]


def _clean_results(rows: Rows, erasing: Erasing) -> None:
    for result in rows:
        result.leavers.pop(erasing.employee.employee_id, None)
        result.notices = _without(result.notices, erasing.employee.employee_id)
        result.holds = _without(result.holds, erasing.employee.employee_id)
        result.save(update_fields=["leavers", "notices", "holds"])
    replace_marks(rows, TEXTS, erasing.marks)


HOLDINGS = [
    Holding(Result, _("Sync results"), texts=TEXTS, showing=_listing, clean=_clean_results),
    Holding(Source, _("Sync sources"), texts=["note", "failure", "listed_ids"]),
]
