"""Turn the bytes of a text file into text, whichever common encoding it was saved in."""

import codecs
import re

from hrassist.errors import Refusal

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_SIGNATURES = {
    b"PK\x03\x04": "a ZIP archive or an Office file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "a compressed file",
}
_LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"]
_LEGACY += ["cp932", "cp949", "gb18030", "big5", "koi8_r", "mac_roman", "cp850"]
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_SAMPLE_BYTES = 65536


def decode(data: bytes, name: str) -> str:
    """The file's text without its byte-order mark. Line ends are left as they are."""
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise Refusal(f"{name} is {kind}, not a text file.")
    encoding = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None) or _wide(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise Refusal(f"{name} is damaged or is not a text file; save it again as UTF-8.") from None
        text = _decode_legacy(data, name)
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    sample = text[:_SAMPLE_BYTES]
    if "\x00" in text or len(_CONTROL.findall(sample)) > max(2, len(sample) // 100):
        raise Refusal(f"{name} is not a text file.")
    return text


def _wide(data: bytes) -> str | None:
    """UTF-16 without a mark shows as a zero in every other byte."""
    sample = data[:4096]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 and min(even, odd) < len(sample) / 40:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_legacy(data: bytes, name: str) -> str:
    if b"\x00" in data:
        raise Refusal(f"{name} is not a text file.")
    lines = b"\n".join(line for line in data[: 64 * _SAMPLE_BYTES].splitlines() if not line.isascii())
    sample = lines[:_SAMPLE_BYTES]
    as_utf8 = sample.decode(errors="replace")
    broken = as_utf8.count("\ufffd")
    if len(re.findall(r"[^\x00-\x7f]", as_utf8)) > 4 * broken > 0:
        raise Refusal(f"{name} mixes UTF-8 with another encoding; save it again as UTF-8.")
    # Detectors guess badly from a few accented names, so Western text is recognised first.
    encoding = "cp1252" if _looks_western(sample) else _detect(sample)
    try:
        return data.decode(encoding or "cp1252")
    except UnicodeDecodeError:
        raise Refusal(f"{name} is in an encoding that could not be recognised; save it again as UTF-8.") from None


def _looks_western(sample: bytes) -> bool:
    """Other encodings, read as Windows-1252, give runs of accents, or symbols and capitals inside words."""
    try:
        text = sample.decode("cp1252")
    except UnicodeDecodeError:
        return False
    runs = sum(len(run) for run in re.findall(r"[À-ÿ]{3,}|[\x80-\xbf]{3,}", text))
    inside = len(re.findall(r"[a-z][¡-¬¯-³µ¶¸-¿ƒ„†‡ˆ‰‹˜›ŠŒŽŸÀ-Þ][a-z]|[£¥][a-z]{2}", text))
    return runs + 4 * inside <= len(re.findall(r"[^\x00-\x7f]", text)) / 5


def _detect(sample: bytes) -> str | None:
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_LEGACY).best()
    return best.encoding if best else None
