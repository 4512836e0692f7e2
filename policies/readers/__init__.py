"""Readers turn a file's bytes into a title and a flat list of blocks. A new format is one entry in a table."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from hrassist.errors import Refusal
from policies.readers import html, markdown, office, pdf, pictures, structure, text, word
from policies.readers.blocks import Block, Kind, Link, NoText, Reading
from policies.readers.notes import attach_notes
from policies.readers.scans import IN_FULL, Recognition
from policies.readers.signatures import refuse_mislabelled
from policies.readers.tables import Budget
from policies.readers.titles import find_title

__all__ = ["EDITION", "MAX_FILE_BYTES", "SUFFIXES", "Block", "Kind", "Link", "Reading", "check", "is_supported", "read"]

# Raise this when a change to the readers or to chunking is worth reading every stored document again.
EDITION = 1
MAX_FILE_BYTES = 25 * 1024 * 1024

# A reader with warnings returns a Reading, whose title may be left empty.
READERS: dict[str, Callable[[bytes, str], list[Block] | Reading]] = {
    ".txt": text.read,
    ".md": markdown.read,
    ".markdown": markdown.read,
    ".docx": word.read,
    ".html": html.read,
    ".htm": html.read,
    **dict.fromkeys(office.FORMATS, office.read),
}
# Formats with pages, which may be scans.
PAGE_READERS: dict[str, Callable[[bytes, str, Recognition], Reading]] = {
    ".pdf": pdf.read,
    **dict.fromkeys(pictures.SUFFIXES, pictures.read),
}
SUFFIXES = (*READERS, *PAGE_READERS)


def is_supported(filename: str) -> bool:
    return PurePath(filename).suffix.lower() in SUFFIXES


def is_lock_file(filename: str) -> bool:
    """Word and LibreOffice keep one beside a document while it is open."""
    return PurePath(filename).name.startswith(("~$", ".~lock."))


def check(data: bytes, filename: str) -> None:
    """Refuse what can be refused without reading the file."""
    if is_lock_file(filename):
        raise Refusal(f"{filename} is the lock file of an open document; choose the document itself.")
    if PurePath(filename).suffix.lower() == ".doc":
        raise Refusal(f"{filename} is in Word's old format; save it again as .docx.")
    if not is_supported(filename):
        raise Refusal(f"{filename} is not a supported kind of file; use one of {', '.join(SUFFIXES)}.")
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(f"{filename} is larger than the limit of {MAX_FILE_BYTES // 1024**2} MB.")
    if not data.strip():
        raise NoText(f"{filename} is empty.")
    refuse_mislabelled(data, filename)


def read(data: bytes, filename: str, recognition: Recognition = IN_FULL) -> Reading:
    check(data, filename)
    suffix = PurePath(filename).suffix.lower()
    found = READERS[suffix](data, filename) if suffix in READERS else PAGE_READERS[suffix](data, filename, recognition)
    reading = found if isinstance(found, Reading) else Reading("", found)
    blocks = [block for block in reading.blocks if block.text]
    blocks = structure.infer(attach_notes(blocks, Budget(filename)))
    if not any(block.kind != Kind.HEADING and any(map(str.isalnum, block.text)) for block in blocks):
        raise NoText(f"{filename} has no text to answer from.")
    title, blocks = (reading.title, blocks) if reading.title else find_title(blocks, filename)
    return replace(reading, title=title, blocks=blocks)
