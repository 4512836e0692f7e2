import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from hrassist.errors import Held, Refusal
from policies import readers, services
from policies.audiences import Audience
from policies.intake import importing
from policies.models import Version
from policies.passages import embeddings


class Command(BaseCommand):
    help = "Import policy documents from files and folders. The same path again replaces that document."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder to read in full")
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
            paths = [Path(path) for path in options["paths"]]
            files = self._read(paths)
            folders = [path.resolve() for path in paths if path.is_dir()]
            plan = importing.plan(files, folders, terms, separate=options["separate"])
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
        self.stdout.write(f"Imported {len(versions)} {noun}; {len(files) - len(versions)} unchanged.")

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

    def _read(self, paths: list[Path]) -> list[services.PolicyFile]:
        try:
            found = dict.fromkeys(file for path in paths for file in self._find(path))
            return [services.PolicyFile(str(path), path.name, _contents(path)) for path in found]
        except OSError as error:
            raise Refusal(f"{error.filename} cannot be read: {error.strerror}.") from None

    def _find(self, path: Path) -> list[Path]:
        if not path.exists():
            raise Refusal(f"{path} does not exist.")
        if not path.is_dir():
            return [path.parent.resolve() / path.name]
        supported = []
        for file in _walk(path.resolve()):
            if readers.is_supported(file.name):
                supported.append(file)
            else:
                self._say(f"Passed over {file}: not a supported kind of file.")
        if not supported:
            raise Refusal(f"{path} holds no supported files ({', '.join(readers.SUFFIXES)}).")
        return supported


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


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _contents(path: Path) -> bytes:
    if not path.is_file():
        raise Refusal(f"{path} is not a regular file.")
    with path.open("rb") as file:
        data = file.read(readers.MAX_FILE_BYTES + 1)
    readers.check(data, str(path))
    return data
