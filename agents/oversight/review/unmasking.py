"""Puts back what was hidden when someone edits a text that they were shown masked."""

import re
import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher

from django.utils.translation import gettext as _

from agents.oversight.review.masking import HIDDEN
from hrassist.errors import Refusal

TOKEN = re.compile(rf"{HIDDEN}|\w+|.", re.DOTALL)


def restored(edited: str, stored: str, mask: Callable[[str], str]) -> str:
    """`edited`, with each mark replaced by the words of `stored` that it stood for."""
    shown = mask(stored)
    if HIDDEN not in edited or HIDDEN not in shown:
        return edited
    before, after = TOKEN.findall(shown), TOKEN.findall(edited)
    places = [place for place, token in enumerate(before) if token == HIDDEN]
    hidden = dict(zip(places, _hidden_parts(unicodedata.normalize("NFC", stored), shown), strict=False))
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    origins = {block.b + step: block.a + step for block in blocks for step in range(block.size)}
    hidden_places = [place for place, token in enumerate(after) if token == HIDDEN]
    if all(origins.get(place) in hidden for place in hidden_places):
        kept = {place: hidden[origins[place]] for place in hidden_places}
        text = "".join(kept.get(place, token) for place, token in enumerate(after))
        # What is hidden depends on the words around it, so an edit could otherwise uncover it without a reason.
        shown_next = mask(text)
        if all(shown_next.count(part) <= edited.count(part) for part in kept.values()):
            return text
    raise Refusal(_("That change would lose or show what %s hides. Reveal it first, then edit the comment.") % HIDDEN)


def _hidden_parts(stored: str, shown: str) -> list[str]:
    """Empty if the two cannot be lined up."""
    first, *rest = shown.split(HIDDEN)
    parts, start = [], len(first)
    for number, following in enumerate(rest, 1):
        end = len(stored) - len(following) if number == len(rest) else stored.find(following, start + 1)
        parts.append(stored[start:end])
        start = end + len(following)
    is_whole = first + "".join(part + following for part, following in zip(parts, rest, strict=True)) == stored
    return parts if is_whole else []
