"""The backup file: a ZIP whose manifest names every member with its SHA-256; see `docs/reference/backup.md`."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import AwareDatetime, BaseModel

from hrassist.backup import passphrases
from hrassist.errors import Refusal

FORMAT = 1
# The first member, so that even a file whose end is missing can be told from a foreign one.
MARK = "hrassist-backup"
MANIFEST = "manifest.json"
MANIFEST_CHECKSUM = "manifest.sha256"
SECRET_KEY = "secret-key"
FILES = "files/"
MAX_READ_BYTES = 256 * 2**20
_FIRST_NAME_OFFSET = 30
_BROKEN = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError, OSError)


class Table(BaseModel):
    columns: list[str]
    rows: int
    # The highest id ever given out. Seals and audit entries name erased rows, so their ids must not come round again.
    last_id: int


class Manifest(BaseModel):
    made_at: AwareDatetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    key_fingerprint: str
    checksums: dict[str, str]

    @property
    def files(self) -> list[str]:
        return [name.removeprefix(FILES) for name in self.checksums if name.startswith(FILES)]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def is_safe(name: str) -> bool:
    return name.isprintable() and "\\" not in name and not {"", ".", ".."}.intersection(name.split("/"))


def has_mark(file: IO[bytes]) -> bool:
    start = file.read(_FIRST_NAME_OFFSET + len(MARK))
    return start.startswith(b"PK") and start[_FIRST_NAME_OFFSET:] == MARK.encode()


class Writer:
    def __init__(self, zipped: ZipFile) -> None:
        self._zip = zipped
        self.checksums: dict[str, str] = {}
        zipped.writestr(MARK, f"{FORMAT}\n", ZIP_STORED)

    def add(self, name: str, pieces: Iterable[bytes]) -> None:
        if not is_safe(name):
            raise Refusal(f"{name!r} has a name that a backup cannot hold; rename or remove it.")
        checksum = hashlib.sha256()
        with self._zip.open(name, "w", force_zip64=True) as member:
            for piece in pieces:
                checksum.update(piece)
                member.write(piece)
        self.checksums[name] = checksum.hexdigest()

    def finish(self, manifest: Manifest) -> None:
        text = manifest.model_dump_json(indent=1).encode()
        self._zip.writestr(MANIFEST, text)
        self._zip.writestr(MANIFEST_CHECKSUM, hashlib.sha256(text).hexdigest())


@contextmanager
def writing(file: IO[bytes]) -> Iterator[Writer]:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as zipped:
        yield Writer(zipped)


class Reader:
    """An open backup. Making one checks every member."""

    def __init__(self, zipped: ZipFile, path: Path) -> None:
        self._zip, self.path = zipped, path
        if (version := int(self.read(MARK))) > FORMAT:
            raise Refusal(f"{path} is in backup format {version}, from a newer HR Assist; upgrade this one first.")
        names = zipped.namelist()
        if unsafe := [name for name in names if not is_safe(name)]:
            raise Refusal(f"{path} holds the unsafe name {unsafe[0][:100]!r}, which no backup has.")
        self._check(MANIFEST, self.read(MANIFEST_CHECKSUM).decode())
        self.manifest = Manifest.model_validate_json(self.read(MANIFEST))
        listed = {MARK, MANIFEST, MANIFEST_CHECKSUM, *self.manifest.checksums, *map(table_member, self.manifest.tables)}
        if sorted(names) != sorted(listed):
            raise Refusal(f"{path} was altered: its contents are not those that its manifest lists.")
        for name, checksum in self.manifest.checksums.items():
            self._check(name, checksum)

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(name)

    def read(self, name: str) -> bytes:
        with self.open(name) as member:
            return member.read(MAX_READ_BYTES)

    def lines(self, name: str) -> Iterator[bytes]:
        with self.open(name) as member:
            while line := member.readline(MAX_READ_BYTES):
                yield line

    def _check(self, name: str, expected: str) -> None:
        with self.open(name) as member:
            if checksum_of(member) != expected:
                raise Refusal(f"{self.path} was altered: {name} does not match its checksum.")


def checksum_of(file: IO[bytes]) -> str:
    checksum = hashlib.sha256()
    while piece := file.read(2**20):
        checksum.update(piece)
    return checksum.hexdigest()


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    with passphrases.opened(path) as file:
        if not has_mark(file):
            raise Refusal(f"{path} is not a backup of HR Assist.")
        try:
            reader = Reader(ZipFile(file), path)
        except _BROKEN:
            raise Refusal(f"{path} is cut short or damaged; use another copy.") from None
        yield reader
