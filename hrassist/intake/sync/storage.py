"""List and read a source's files, within limits on time and size."""

import hashlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import fsspec
from django.conf import settings
from django.utils.translation import gettext as _

from hrassist.config import env
from hrassist.errors import Interrupted, Refusal
from hrassist.intake.sync.models import Source

T = TypeVar("T")

MAX_BYTES = 250 * 1024 * 1024
MAX_FILES = 10_000
LIST_SECONDS = 60.0
READ_SECONDS = 300.0

_UNFINISHED = (".tmp", ".part", ".partial", ".filepart", ".crdownload")
_AZURE_CREDENTIALS = ("CONNECTION_STRING", "ACCOUNT_KEY", "SAS_TOKEN", "CLIENT_SECRET")


class Unreachable(Interrupted):
    """The place could not be read this time, which says nothing about its files."""


@dataclass(frozen=True)
class Entry:
    path: str
    size: int
    modified_at: datetime

    @property
    def name(self) -> str:
        name = self.path.rpartition("/")[2]
        return "".join(character if character.isprintable() else "?" for character in name)

    @property
    def stamp(self) -> str:
        return hashlib.sha256(ascii((self.path, self.size, self.modified_at.timestamp())).encode()).hexdigest()


def check_place(source: Source) -> None:
    if source.root not in settings.SYNC_ROOTS:
        raise Unreachable(_("This location is not in HRASSIST_SYNC_ROOTS; ask whoever runs the server to add it."))
    parts = source.folder.split("/") if source.folder else []
    if any(not part.strip(". ") or not all(c.isalnum() or c in " ._=-" for c in part) for part in parts):
        raise Unreachable(_("The folder must be a plain path below the location, such as exports/daily."))


class Folder:
    def __init__(self, source: Source) -> None:
        check_place(source)
        self._source = source
        self._is_local = "://" not in source.root

    def entries(self) -> list[Entry]:
        """The files that match the pattern, oldest first."""
        return self._within(LIST_SECONDS, self._list)

    def tree(self) -> tuple[dict[str, Entry], list[str]]:
        """The files that match, here and in every folder below, by their path from here; and the other files' paths."""
        return self._within(LIST_SECONDS, self._walk)

    @property
    def location(self) -> str:
        """As an import of the same folder by hand would name it."""
        return str(Path(self._source.location).resolve()) if self._is_local else self._source.location

    def read(self, entry: Entry) -> bytes | None:
        """The file's content, or None if it has changed since it was listed."""
        if entry.size > MAX_BYTES:
            raise Refusal(
                _("%(name)s is larger than the limit of %(limit)d MB.") % {"name": entry.name, "limit": MAX_BYTES >> 20}
            )
        return self._within(READ_SECONDS, lambda: self._read(entry))

    @cached_property
    def _files(self) -> Any:
        if self._is_local:
            return fsspec.filesystem("file")
        # Given nothing, the Azure SDK would try every identity that the machine has.
        has_credentials = any(env.text(f"AZURE_STORAGE_{name}") for name in _AZURE_CREDENTIALS)
        if not (has_credentials or settings.SYNC_AZURE_IDENTITY):
            raise Unreachable(_("The server has no Azure credentials; set AZURE_STORAGE_CONNECTION_STRING."))
        try:
            files, _path = fsspec.url_to_fs(
                self._source.root,
                skip_instance_cache=True,
                use_listings_cache=False,
                max_concurrency=2,
                connection_timeout=20,
                read_timeout=60,
            )
        except ImportError:
            raise Unreachable(_("Reading from Azure needs the extra: pip install '.[azure]'")) from None
        return files

    def _list(self) -> list[Entry]:
        self._check_inside(self._source.location)
        found = [info for info in self._files.ls(self._source.location, detail=True) if self._is_wanted(info)]
        if len(found) > MAX_FILES:
            raise Unreachable(_("More than %d files match; move the old ones away.") % MAX_FILES)
        return sorted(map(_entry, found), key=lambda entry: (entry.modified_at, entry.path))

    def _walk(self) -> tuple[dict[str, Entry], list[str]]:
        self._check_inside(self._source.location)
        files, others, folders = {}, [], [(self._source.location, "")]
        for folder, above in folders:
            for info in self._files.ls(folder, detail=True):
                name = info["name"].rstrip("/").rpartition("/")[2]
                if name.startswith(".") or info.get("islink"):
                    others.append(above + name)
                elif info["type"] == "directory":
                    folders.append((info["name"], f"{above}{name}/"))
                elif self._is_wanted(info):
                    files[above + name] = _entry(info)
                else:
                    others.append(above + name)
            if len(files) + len(others) + len(folders) > MAX_FILES:
                raise Unreachable(_("The folder holds more than %d files; choose one below it.") % MAX_FILES)
        return dict(sorted(files.items())), sorted(others)

    def _is_wanted(self, info: dict[str, Any]) -> bool:
        name = info["name"].rpartition("/")[2].lower()
        return (
            info["type"] == "file"
            and fnmatchcase(name, self._source.pattern.lower())
            and not name.startswith((".", "~"))
            and not name.endswith(_UNFINISHED)
        )

    def _read(self, entry: Entry) -> bytes | None:
        self._check_inside(entry.path)
        data: bytes = self._files.cat_file(entry.path, 0, entry.size) if entry.size else b""
        return data if len(data) == entry.size and _entry(self._files.info(entry.path)) == entry else None

    def _check_inside(self, path: str) -> None:
        if self._is_local and not Path(path).resolve().is_relative_to(Path(self._source.root).resolve()):
            raise Unreachable(_("A link in %s leads outside the allowed location.") % self._source.location)

    def _within(self, seconds: float, job: Callable[[], T]) -> T:
        """Run the job with a time limit, in a thread, because a call to a dead network share cannot be interrupted."""
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error if isinstance(error, Refusal) else self._unreachable(_cause(error)))

        threading.Thread(target=run, name="Sync", daemon=True).start()
        try:
            return outcome.result(seconds)
        except TimeoutError:
            raise self._unreachable(_("there was no answer within %g seconds") % seconds) from None

    def _unreachable(self, cause: str) -> Unreachable:
        return Unreachable(_("Cannot read %(place)s: %(cause)s.") % {"place": self._source.location, "cause": cause})


def _entry(info: dict[str, Any]) -> Entry:
    modified_at = info.get("last_modified") or datetime.fromtimestamp(info["mtime"], UTC)
    return Entry(info["name"], info["size"], modified_at)


def _cause(error: Exception) -> str:
    """The failure in our own words. The error's text can hold a signed URL or a connection string."""
    status = getattr(error, "status_code", None)
    if isinstance(error, FileNotFoundError) or status == 404:
        return _("it does not exist")
    if isinstance(error, PermissionError) or status in (401, 403):
        return _("access was refused")
    if isinstance(status, int):
        return _("the server answered with status %d") % status
    if isinstance(error, ValueError):
        return _("the credentials are incomplete or malformed")
    return _("the connection failed (%s)") % type(error).__name__
