"""Tells from its first bytes when a file is not what its name says."""

from pathlib import PurePath

from hrassist.errors import Refusal
from hrassist.files.archives import OLE_SIGNATURE, describe_ole
from policies.readers import pictures

# What a file looks like, and the endings under which it can be read.
_SIGNATURES: dict[bytes, tuple[str, tuple[str, ...]]] = {
    b"%PDF-": ("a PDF", (".pdf",)),
    b"PK\x03\x04": ("a ZIP archive or an Office file", (".docx", ".odt", ".pptx", ".odp", ".xlsx", ".xls", ".ods")),
    b"{\\rtf": ("a Rich Text (RTF) file", (".rtf",)),
    b"\x89PNG": ("an image", pictures.SUFFIXES),
    b"\xff\xd8\xff": ("an image", pictures.SUFFIXES),
    b"GIF89a": ("an image", ()),
    b"\x1f\x8b": ("a compressed file", ()),
    b"\x7fELF": ("a program", ()),
    b"MZ\x90\x00": ("a program", ()),
}


def refuse_mislabelled(data: bytes, filename: str) -> None:
    suffix = PurePath(filename).suffix.lower()
    if data.startswith(OLE_SIGNATURE) and suffix != ".xls":
        raise Refusal(f"{filename} {describe_ole(data)}.")
    for signature, (kind, endings) in _SIGNATURES.items():
        if data.startswith(signature):
            if suffix in endings:
                return
            raise Refusal(f"{filename} is {kind}, not a {suffix} file.")
    if suffix == ".docx":
        opening = data[:1024].lower()
        kind = "a web page" if b"<html" in opening else "plain text" if _is_text(opening) else "damaged or binary data"
        raise Refusal(f"{filename} looks like {kind}, not a .docx file.")


def _is_text(opening: bytes) -> bool:
    return opening.startswith((b"\xff\xfe", b"\xfe\xff")) or not any(byte < 9 for byte in opening)
