"""Reduces an RTF file to what its reader sees."""

import re

from hrassist.errors import Refusal
from hrassist.files.archives import MAX_DEPTH
from policies.readers.office.rendering import LOWERED_AGAIN, RAISED, TAB

_TOKEN = re.compile(rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.?|[{}]|[^\\{}]+", re.DOTALL)
_HEADING_STYLE = re.compile(rb"\{\\s(\d{1,5})\b[^{};]{0,2000}?[ \n](?:heading ([1-6])|title);", re.IGNORECASE)
_SWITCHES = {
    b"v": "hidden",
    b"deleted": "deleted",
    b"super": "raised",
    b"up": "raised",
    b"listtext": "list number",
    b"pntext": "list number",
}
_RESETS = {b"plain": {"hidden", "deleted", "raised"}, b"nosupersub": {"raised"}, b"sub": {"raised"}}
_CHARACTERS = {b"u", b"tab", b"emdash", b"endash", b"bullet", b"lquote", b"rquote", b"ldblquote", b"rdblquote"}
_RAISE, _LOWER, _TAB = (b"{\\uc0\\u%d }" % (ord(mark) - 0x10000) for mark in (RAISED, LOWERED_AGAIN, TAB))


def visible(data: bytes, filename: str) -> bytes:
    # Some programs name the style "heading 1" but give it no outline level.
    levels = {number: max(int(level or 1) - 1, 0) for number, level in _HEADING_STYLE.findall(data)}
    groups: list[set[str]] = [set()]
    output, position, previous = bytearray(), 0, b""
    while (found := _TOKEN.match(data, position)) and (len(groups) > 1 or not output):
        token, word, number, position = found[0], found[1] or b"", found[2], found.end()
        state = groups[-1]
        if token == b"{":
            groups.append(set(state))
            if len(groups) > MAX_DEPTH:
                raise Refusal(f"{filename} nests its content more than {MAX_DEPTH} deep.")
        elif token == b"}" and len(groups) > 1:
            groups.pop()
        elif word == b"bin":
            token, position = b"", position + max(int(number or 0), 0)
        elif word in _SWITCHES:
            (state.discard if number == b"0" else state.add)(_SWITCHES[word])
        elif word in _RESETS:
            state -= _RESETS[word]
        elif word == b"footnote":
            state.discard("raised")
        elif word == b"s" and number in levels:
            token += b"\\outlinelevel%d " % levels[number]
        elif word in _CHARACTERS or not (word or token == b"\\*"):
            if state & {"hidden", "deleted"}:
                token = b""
            elif word == b"tab" and "list number" not in state:
                token = _TAB
            # What follows \u stands in for that character, and has to stay beside it.
            elif "raised" in state and token.strip() and not token.startswith(b"\\") and previous != b"u":
                token = _RAISE + token + _LOWER
        output += token
        previous = word
    if len(groups) > 1:
        raise Refusal(f"{filename} is cut short or damaged; save it again.")
    return bytes(output)
