"""Checks an Office file, which is a ZIP archive of XML, before a library unpacks it into memory."""

import re
import zlib
from collections.abc import Mapping
from io import BytesIO
from typing import IO, NoReturn
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from hrassist.errors import Refusal

MAX_ENTRIES = 5_000
MAX_UNPACKED_BYTES = 200 * 1024**2
MAX_XML_BYTES = 50 * 1024**2
MAX_ELEMENTS = 1_000_000
MAX_DEPTH = 100

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_READ_BYTES = 1024**2
_STRICT_NAME = re.compile(rb"""(?<==["'])http://purl\.oclc\.org/ooxml/(\w+)/""")


def describe_ole(data: bytes) -> str:
    """Why an OLE file cannot be read: Office keeps both its old formats and its encrypted files in one."""
    if "EncryptedPackage".encode("utf-16-le") in data:
        return "is protected by a password; save a copy without one"
    return "is in an old Office format such as .doc or .xls; save it again in the current format"


def check_archive(data: bytes, name: str, *, max_elements: int = MAX_ELEMENTS) -> list[str]:
    """The names of the entries, if the archive is intact and within the limits."""
    if data.startswith(OLE_SIGNATURE):
        raise Refusal(f"{name} {describe_ole(data)}.")
    try:
        with ZipFile(BytesIO(data)) as archive:
            entries = archive.infolist()
            if len(entries) > MAX_ENTRIES:
                raise Refusal(f"{name} holds more than the limit of {MAX_ENTRIES:,} entries.")
            if any(entry.flag_bits & 1 for entry in entries):
                raise Refusal(f"{name} is protected by a password; save a copy without one.")
            if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
                raise Refusal(f"{name} is compressed in a way that Office does not use; save it again.")
            if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
                raise Refusal(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1024**2} MB.")
            scanner = _Scanner(name, max_elements)
            for entry in entries:
                declared_size = entry.file_size
                # Reading stops at the declared size, which would hide an entry that understates it.
                entry.file_size += 1
                with archive.open(entry) as stream:
                    if scanner.scan(stream) != declared_size:
                        raise BadZipFile
            return archive.namelist()
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, LookupError, expat.ExpatError):
        raise Refusal(f"{name} is damaged and cannot be opened; save it again.") from None


def rewritten(data: bytes, parts: Mapping[str, bytes]) -> bytes:
    """A copy of a checked archive, with these entries replaced."""
    with ZipFile(BytesIO(data)) as source, ZipFile(copy := BytesIO(), "w") as target:
        for name in dict.fromkeys(source.namelist()):
            target.writestr(name, parts[name] if name in parts else source.read(name))
    return copy.getvalue()


def as_transitional(data: bytes) -> bytes:
    """A checked Office file in the usual dialect. "Strict Open XML" names the same things by other addresses."""
    with ZipFile(BytesIO(data)) as archive:
        if "_rels/.rels" not in archive.namelist() or not _STRICT_NAME.search(archive.read("_rels/.rels")):
            return data
        parts = {name: archive.read(name) for name in archive.namelist() if name.endswith((".xml", ".rels"))}
    usual = rb"http://schemas.openxmlformats.org/\1/2006/"
    return rewritten(data, {name: _STRICT_NAME.sub(usual, part) for name, part in parts.items()})


class _Scanner:
    """Streams the entries. XML is known by its content, since a package may give its parts any name."""

    def __init__(self, name: str, max_elements: int) -> None:
        self._name, self._max_elements = name, max_elements
        self._xml_bytes = self._elements = self._depth = 0

    def scan(self, stream: IO[bytes]) -> int:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = self._refuse_entity
        self._depth = size = 0
        is_xml = True
        while piece := stream.read(_READ_BYTES):
            size += len(piece)
            if not is_xml:
                continue
            try:
                parser.Parse(piece)
            except expat.ExpatError:
                # A picture, or a broken part that fails again if the library needs it.
                is_xml = False
                continue
            self._xml_bytes += len(piece)
            if self._xml_bytes > MAX_XML_BYTES:
                raise Refusal(f"{self._name} unpacks to more than the limit of {MAX_XML_BYTES // 1024**2} MB of XML.")
        return size

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._elements += 1
        if self._depth > MAX_DEPTH:
            raise Refusal(f"{self._name} nests its content more than {MAX_DEPTH} deep.")
        if self._elements > self._max_elements:
            raise Refusal(f"{self._name} holds more than the limit of {self._max_elements:,} elements.")

    def _end(self, tag: str) -> None:
        self._depth -= 1

    def _refuse_entity(self, *declaration: object) -> NoReturn:
        raise Refusal(f"{self._name} declares XML entities, which Office files never do.")
