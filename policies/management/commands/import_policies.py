import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from hrassist.errors import Refusal
from policies import embeddings, readers, services


class Command(BaseCommand):
    help = "Import policy documents from files and folders. The same path again replaces that document."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder to read in full")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            files = self._read([Path(path) for path in options["paths"]])
            versions = services.import_files(files, actor=None, progress=lambda name: self._say(f"Indexing {name}"))
            embeddings.fill_missing()
            if embeddings.embedder() is None:
                self._say("The embedding model is not available, so search uses keywords until it is.")
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        noun = "document" if len(versions) == 1 else "documents"
        self.stdout.write(f"Imported {len(versions)} {noun}; {len(files) - len(versions)} unchanged.")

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
            raise Refusal(f"{path} holds no supported files ({', '.join(readers.READERS)}).")
        return supported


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
