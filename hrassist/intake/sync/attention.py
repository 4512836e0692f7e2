"""What the admin's first page says about syncs and leavers."""

from collections.abc import Iterator

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from hrassist.access import lifecycle
from hrassist.access.logins import leaving
from hrassist.intake.sync.models import Result, Source

Outcome = Result.Outcome


def latest(source: Source) -> Result | None:
    """The result to know about: a refused expense file stays missing whatever comes after it."""
    results = source.results.exclude(outcome=Outcome.FAILED).defer("leavers", "notices").order_by("-pk")
    if source.kind == Source.Kind.EXPENSES:
        for refused in results.filter(outcome=Outcome.REFUSED).exclude(stamp="")[:20]:
            if not results.filter(file=refused.file, pk__gt=refused.pk).exists():
                return refused
    return results.first()


def tasks() -> Iterator[dict[str, str]]:
    for source in Source.objects.filter(paused=False).defer("listed_ids").order_by("name"):
        if source.failure:
            title = _("The sync “%s” is failing") % source
            yield _task(title, source.failure, _("See the source"), "sync_source_change", source.pk)
        result = latest(source)
        if result and result.outcome == Outcome.WAITING:
            title = _("%s waits for your decision") % result.file
            yield _task(title, next(iter(result.holds), result.summary), _("See why"), "sync_result_change", result.pk)
        elif result and result.outcome == Outcome.REFUSED and result.stamp:
            title = (
                _("Not all of %s was imported") if source.is_whole_folder else _("%s was not imported")
            ) % result.file
            yield _task(title, result.summary, _("See the result"), "sync_result_change", result.pk)
    if count := lifecycle.unclear_words().count():
        yield _task(
            ngettext("%d status is unclear", "%d statuses are unclear", count) % count,
            _("People with an unclear status keep the access they had until you say what it means."),
            _("See the statuses"),
            "employees_statusword_changelist",
        )
    if leaving.lacks_administrator():
        title = _("The last administrator has left")
        yield _task(title, str(leaving.HOW_TO_APPOINT), _("See the employees"), "employees_employee_changelist")


def _task(title: str, text: str, button: str, route: str, *args: int) -> dict[str, str]:
    return {"title": title, "text": text, "button": button, "url": reverse(f"admin:{route}", args=args)}
