import os
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from hrassist.errors import Held, Refusal
from policies import readers, services
from policies.audiences import Audience
from policies.intake import importing
from policies.intake.collecting import Collection
from policies.models import Version
from policies.passages import embeddings


class Command(BaseCommand):
    help = "Import policy documents from files, folders and archives. The same path again replaces that document."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder or ZIP archive to read in full"
        )
        parser.add_argument("--effective", metavar="DATE", help="the first day it is in force, as YYYY-MM-DD")
        parser.add_argument("--draft", action="store_true", help="index it for HR to try, without publishing it")
        parser.add_argument("--accept", action="store_true", help="go ahead with an import that is held for HR")
        parser.add_argument("--separate", action="store_true", help="add a file that is held as a document of its own")
        parser.add_argument(
            "--retire-missing", action="store_true", help="stop answering from files that have left these folders"
        )
        audience = parser.add_argument_group("audience", "Without any of these, a document keeps the audience it has.")
        for flag in ("--location", "--unit", "--status"):
            audience.add_argument(flag, action="append", metavar="NAME", help="as in the employee records; repeatable")
        audience.add_argument("--managers-only", action="store_true", help="only people with direct reports")
        audience.add_argument("--hr-only", action="store_true", help="only HR")
        audience.add_argument("--everyone", action="store_true", help="lift every restriction")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            terms = services.Terms(_audience(options), _day(options["effective"]), options["draft"])
            plan = self._plan([Path(path) for path in options["paths"]], terms, separate=options["separate"])
            versions = importing.apply(
                plan,
                accept=options["accept"],
                retire_missing=options["retire_missing"],
                progress=lambda name: self._say(f"Indexing {name}"),
            )
            self._report(plan, retired=options["retire_missing"])
            for version in versions:
                for warning in version.note.splitlines():
                    self._say(warning if version.filename in warning else f"{version.filename}: {warning}")
            for value in terms.audience.unknown_values() if terms.audience else ():
                self._say(f"No employee's record says “{value}”; check the spelling.")
            embeddings.fill_missing()
            if notice := embeddings.notice():
                self._say(notice)
        except Held:
            raise
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        noun = ("draft" if terms.draft else "document") + ("" if len(versions) == 1 else "s")
        self.stdout.write(f"Imported {len(versions)} {noun}; {len(plan.matches) - len(versions)} unchanged.")

    def _report(self, plan: importing.Plan, *, retired: bool) -> None:
        for found in plan.matches:
            path, document = found.arrival.path, found.document
            if document is None:
                continue
            if document.source != path:
                self._say(f"{path} is “{document.title}”, which came from {document.source}.")
            version = Version.objects.searchable().filter(document=document, checksum=found.arrival.checksum).last()
            if version and version.status == Version.Status.DRAFT:
                self._say(f"{path} is a draft; to publish it, import it alone or use its page in the admin.")
            elif version and version.later_start:
                self._say(f"{path} is in force from {version.later_start}.")
        for document in plan.missing:
            state = "was retired" if retired else "still answers; --retire-missing stops that"
            self._say(f"{document.source} is missing from the folder. “{document.title}” {state}.")

    def _say(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def _plan(self, paths: list[Path], terms: services.Terms, *, separate: bool) -> importing.Plan:
        collection = Collection()
        try:
            for path in paths:
                _collect(path, collection)
            plan = importing.plan(collection, terms, separate=separate)
        except OSError as error:
            raise Refusal(f"{error.filename} cannot be read: {error.strerror}.") from None
        finally:
            for sentence in collection.passed_over.values():
                self._say(sentence)
        for path in paths:
            if not any(Path(file.source).is_relative_to(_absolute(path)) for file in collection.files):
                raise Refusal(f"{path} holds no supported files ({', '.join(readers.SUFFIXES)}).")
        return plan


def _audience(options: dict[str, Any]) -> Audience | None:
    locations, units, statuses = (tuple(options[name] or ()) for name in ("location", "unit", "status"))
    audience = Audience(locations, units, statuses, options["managers_only"], options["hr_only"])
    if options["everyone"] and not audience.is_everyone:
        raise Refusal("--everyone cannot be combined with a narrower audience.")
    return None if audience.is_everyone and not options["everyone"] else audience


def _day(text: str | None) -> date | None:
    try:
        return None if text is None else date.fromisoformat(text)
    except ValueError:
        raise Refusal(f"--effective takes a date written YYYY-MM-DD, not {text!r}.") from None


def _absolute(path: Path) -> Path:
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _collect(given: Path, collection: Collection) -> None:
    if not given.exists():
        raise Refusal(f"{given} does not exist.")
    if (path := _absolute(given)).is_dir():
        files = [(file.relative_to(path).as_posix(), partial(_contents, file)) for file in _walk(path)]
        collection.add_folder(str(path), files)
    else:
        collection.add_file(str(path), partial(_contents, path))


def _walk(folder: Path) -> Iterator[Path]:
    """Hidden and linked folders are not entered, but given like files, so that they are named."""

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        closed = [name for name in folders if name.startswith(".") or Path(parent, name).is_symlink()]
        folders[:] = sorted({*folders} - {*closed})
        yield from (Path(parent, name) for name in sorted(names + closed))


def _contents(path: Path, limit: int) -> bytes:
    if not path.is_file():
        raise Refusal(f"{path} is not a regular file.")
    with path.open("rb") as file:
        return file.read(limit + 1)
