"""Turns the bytes of a text file into text, whichever common encoding it was saved in."""

import chardet

from hrassist.errors import Refusal

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"]
_LEGACY += ["cp932", "cp949", "gb18030", "big5", "koi8-r", "mac-roman", "cp850"]
# A few accented names fit many encodings about equally well, and Western Windows is by far the likeliest.
_HEAD_START = {"cp1252": 0.01}


def decode(data: bytes, name: str) -> str:
    """The file's text without its byte-order mark. Line ends are left as they are."""
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) or 1, include_encodings=_UNICODE + _LEGACY, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(guess["encoding"] or "", 0))
    if (encoding := best["encoding"]) is None:
        raise Refusal(f"{name} is not a text file; its contents look like {best['mime_type']}.")
    try:
        text = data.decode(encoding).lstrip("\ufeff").rstrip("\x00\x1a")
    except UnicodeDecodeError:
        raise Refusal(f"{name} is damaged or is not a text file; save it again as UTF-8.") from None
    if "\x00" in text:
        raise Refusal(f"{name} is not a text file.")
    if encoding in _LEGACY and _is_mostly_utf8(data):
        raise Refusal(f"{name} mixes UTF-8 with another encoding; save it again as UTF-8.")
    return text


def _is_mostly_utf8(data: bytes) -> bool:
    """Whether this is UTF-8 with a few stray bytes. Read in another encoding, every "é" would become "Ã©"."""
    text = data.decode(errors="replace")
    return len(text) - len(text.encode("ascii", errors="ignore")) > 4 * text.count("\ufffd") > 0
