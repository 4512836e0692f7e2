"""How much of their wording two texts share."""

import re
from collections.abc import Iterable
from functools import cached_property

from hrassist.text.words import FUNCTION_WORDS

# Below this, one changed word breaks most runs of three, so single words are compared.
SHORT_TEXT_WORDS = 40
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


class Wording:
    """A text as its runs of three words, whatever its format, case and punctuation."""

    def __init__(self, passages: Iterable[str]) -> None:
        words = [word for passage in passages for word in _WORD.findall(passage.casefold())]
        self.digest = hash(tuple(words))
        self.runs = frozenset(map(hash, zip(words, words[1:], words[2:], strict=False)))
        self._few_words = words if len(words) < SHORT_TEXT_WORDS else []
        self.is_empty = not words

    @cached_property
    def _terms(self) -> frozenset[int]:
        return frozenset(hash(word) for word in self._few_words if word not in FUNCTION_WORDS)

    def share_kept_in(self, other: "Wording") -> float:
        """The part of this text, from 0 to 1, that the other has too."""
        own, others = (self._terms, other._terms) if self._terms and other._terms else (self.runs, other.runs)
        return len(own & others) / len(own) if own else 0.0

    def likeness(self, other: "Wording") -> float:
        return min(self.share_kept_in(other), other.share_kept_in(self))
