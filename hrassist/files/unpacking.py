"""Opens a ZIP archive of files, such as an export from a wiki or a drive. Nothing is written to disk."""

import stat
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from hrassist.errors import Refusal
from hrassist.files.archives import MAX_ENTRIES, MAX_UNPACKED_BYTES

MAX_NESTING = 3

_UTF8_NAME = 0x800


class Member(NamedTuple):
    # Below the archive. A nested archive is a folder in it.
    path: str
    # None for a link.
    data: bytes | None


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def unpack(data: bytes, name: str) -> list[Member]:
    """The limits hold for the archive and all those inside it together."""
    return list(_Unpacker(name).members(data, name, 1))


class _Unpacker:
    def __init__(self, name: str) -> None:
        self._name, self._entries, self._bytes = name, 0, 0

    def members(self, data: bytes, name: str, depth: int) -> Iterator[Member]:
        if depth > MAX_NESTING:
            raise Refusal(f"{self._name} nests archives more than {MAX_NESTING} deep.")
        for member in self._read(data, name):
            is_hidden = any(part.startswith((".", "__MACOSX")) for part in member.path.split("/"))
            if member.data is None or is_hidden or not is_archive(member.path):
                yield member
            else:
                inner = self.members(member.data, f"{name}/{member.path}", depth + 1)
                yield from (each._replace(path=f"{member.path}/{each.path}") for each in inner)

    def _read(self, data: bytes, name: str) -> list[Member]:
        try:
            with ZipFile(BytesIO(data)) as archive:
                self._check(archive.infolist(), name)
                members: dict[str, Member] = {}
                for entry in archive.infolist():
                    if entry.filename.endswith(("/", "\\")):
                        continue
                    if (path := _path(entry, name)) in members:
                        raise Refusal(f"{name} holds two files named {path}.")
                    members[path] = Member(path, _contents(archive, entry))
                return [members[path] for path in sorted(members)]
        except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError):
            raise Refusal(f"{name} is damaged and cannot be opened as a ZIP archive.") from None

    def _check(self, entries: list[ZipInfo], name: str) -> None:
        self._entries += len(entries)
        self._bytes += sum(entry.file_size for entry in entries)
        if self._entries > MAX_ENTRIES:
            raise Refusal(f"{self._name} holds more than the limit of {MAX_ENTRIES:,} entries.")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise Refusal(f"{self._name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1024**2} MB.")
        if any(entry.flag_bits & 1 for entry in entries):
            raise Refusal(f"{name} is protected by a password; make a copy without one.")
        if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
            raise Refusal(f"{name} is compressed in an unusual way; unpack it, or make an ordinary ZIP archive.")


def _path(entry: ZipInfo, name: str) -> str:
    written = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 without saying so.
        try:
            written = written.encode("cp437").decode()
        except UnicodeError:
            written = entry.filename
    # Dropbox starts each name with a slash.
    path = PurePosixPath(written.replace("\\", "/").lstrip("/"))
    if ".." in path.parts or not path.parts or any(character < " " for character in written):
        raise Refusal(f"{name} holds a file named {written[:100]!r}, which is no path inside it.")
    return str(path)


def _contents(archive: ZipFile, entry: ZipInfo) -> bytes | None:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return None
    # With a size, an entry that understates its own is never unpacked in full; its checksum then fails.
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)
