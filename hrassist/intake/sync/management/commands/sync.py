from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from hrassist.access import lifecycle
from hrassist.errors import Held, Refusal
from hrassist.intake.sync import reading, services
from hrassist.intake.sync.models import Result, Source

_TROUBLE = (Result.Outcome.FAILED, Result.Outcome.REFUSED)


class Command(BaseCommand):
    help = "Check the sync sources now, and import their new files."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", metavar="SOURCE", nargs="*", help="by default, every source that is not paused")
        parser.add_argument("--accept", action="store_true", help="go ahead with the files that already wait for HR")

    def handle(self, *, names: list[str], accept: bool, **options: Any) -> None:
        lifecycle.apply_leaving_dates()
        sources = reading.in_order(Source.objects.all())
        if unknown := set(names) - {source.name for source in sources}:
            raise Refusal(f"There is no source named {min(unknown)!r}.")
        sources = [source for source in sources if (source.name in names if names else not source.paused)]
        if not sources:
            raise Refusal("There is no source to check; add or resume one in the admin, under Scheduled sync.")
        for result in Result.objects.filter(source__in=sources, outcome=Result.Outcome.WAITING) if accept else ():
            services.record_decision(result, approve=True, actor=None)
        results = [result for source in sources for result in self._check(source)]
        if troubled := dict.fromkeys(result.source.name for result in results if result.outcome in _TROUBLE):
            raise Refusal(f"Not everything was imported from: {', '.join(troubled)}.")
        if waiting := [result for result in results if result.outcome == Result.Outcome.WAITING]:
            reasons = [reason for result in waiting for reason in result.holds]
            held = (f"Part of {each.file}" if each.source.is_whole_folder else each.file for each in waiting)
            raise Held(", ".join(held), reasons)

    def _check(self, source: Source) -> list[Result]:
        services.forget_refusals(source)
        results = reading.check(source) or list(source.results.filter(outcome=Result.Outcome.WAITING))
        for result in results:
            parts = (source.name, result.file, result.get_outcome_display(), result.summary)
            self.stdout.write(": ".join(filter(None, parts)))
            for notice in result.notices:
                self.stderr.write(notice, self.style.WARNING)
        source.refresh_from_db(fields=["note"])
        if source.note or not results:
            self.stdout.write(f"{source.name}: {source.note or 'Nothing is new.'}")
        return results
