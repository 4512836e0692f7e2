from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.management.base import BaseCommand

from hrassist.errors import Refusal
from hrassist.files.tables import options as table_options
from hrassist.files.tables.delimited import read_file
from hrassist.intake.employees import report
from hrassist.intake.employees.gate import HeldPlan
from hrassist.intake.employees.plan import Decisions, Plan
from hrassist.intake.employees.services import import_employees


class Command(BaseCommand):
    help = "Create or update employees from a CSV file or a workbook. Only an id and a name are required."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        table_options.add_arguments(parser)
        parser.add_argument("--link-logins", action="store_true", help="link logins to the records with their email")
        parser.add_argument("--lists-everyone", action="store_true", help="mark whoever the file lacks as left")
        parser.add_argument(
            "--same-person", action="append", default=[], metavar="ID", help="the id has not changed hands; repeatable"
        )
        parser.add_argument(
            "--same-balance", action="append", default=[], metavar="NEW=OLD", help="a balance was renamed; repeatable"
        )
        parser.add_argument(
            "--keep-audiences", action="store_true", help="carry nothing over to a renamed location, unit or status"
        )

    def handle(self, **options: Any) -> None:
        try:
            plan = import_employees(
                read_file(options["file"]),
                options["file"].name,
                actor=None,
                hints=table_options.hints(options),
                corrections=table_options.corrections(options),
                decisions=_decisions(options),
                accept=options["accept"],
                link_logins=options["link_logins"],
                dry_run=options["dry_run"],
            )
        except HeldPlan as held:
            self._warn(report.overview_lines(held.plan))
            held.reasons = [*held.reasons, *_other_answers(held.plan)]
            raise
        self._warn(report.warnings(plan, link_logins=options["link_logins"]))
        if (plan.missing or plan.reappearing) and not options["lists_everyone"]:
            self._warn(["If this file lists everyone who works here, import it with --lists-everyone."])
        if options["dry_run"]:
            if not options["accept"]:
                self._warn([*(f"This would be held for HR. {reason}" for reason in plan.holds), *_other_answers(plan)])
            self.stdout.write("\n".join([*report.preview(plan), *report.overview_lines(plan)]))
            self.stdout.write(f"Dry run, nothing was saved. Employees would be: {report.summary(plan)}.")
        else:
            self.stdout.write("\n".join([*report.overview_lines(plan), f"Employees: {report.summary(plan)}."]))

    def _warn(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.stderr.write(line, self.style.WARNING)


def _decisions(options: dict[str, Any]) -> Decisions:
    pairs = [text.rpartition("=") for text in options["same_balance"]]
    if not all(new.strip() and old.strip() for new, _, old in pairs):
        raise Refusal('--same-balance takes the new and the stored name, as in --same-balance "Vacation=PTO".')
    balances = {new.strip(): old.strip() for new, _, old in pairs}
    return Decisions(options["lists_everyone"], options["same_person"], balances, options["keep_audiences"])


def _other_answers(plan: Plan) -> Iterator[str]:
    """The options that settle a hold differently from --accept."""
    if plan.changed_hands:
        yield f'For a row that is the stored person after all, add --same-person "{next(iter(plan.changed_hands))}".'
    for new, stored in plan.balance_questions:
        yield f'If it is the same balance, add --same-balance "{new.label}={stored[0].label}".'
    if plan.renames and not plan.decisions.keep_audiences:
        yield "To carry nothing over to the new name, add --keep-audiences."
