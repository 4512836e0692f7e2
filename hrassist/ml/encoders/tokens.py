"""Text to token ids, and token positions back to characters."""

import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tokenizers import Encoding

# Far more than real text needs. It bounds the work spent on text that will be cut off anyway.
MAX_CHARACTERS_PER_TOKEN = 64

_SURROGATE = re.compile("[\ud800-\udfff]")
_WORD = re.compile(r"\s?\S+|\s+?(?=\s\S)")


class Token(NamedTuple):
    id: int
    start: int
    end: int


class TextTokenizer:
    """Thread-safe. Markers such as [SEP] in a text are read as ordinary characters."""

    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer, Truncation

        self._compiled = Tokenizer.from_file(path).compile()
        self._truncation = Truncation

    def encode(self, *texts: str, max_tokens: int) -> "Encoding":
        """Encode one text or a pair, shortening the longer half first."""
        cut = [_valid(text[: max_tokens * MAX_CHARACTERS_PER_TOKEN]) for text in texts]
        return self._compiled.encode(
            cut[0] if len(cut) == 1 else cut,
            encode_special_tokens=True,
            truncation=self._truncation(max_tokens),
        )

    def locate(self, text: str) -> list[Token]:
        """The text's tokens with their character offsets, which the library does not report.

        Working a word at a time keeps an unknown character from shifting anything beyond its word.
        """
        tokens: list[Token] = []
        for word in _WORD.finditer(_valid(text).rstrip()):
            ids = self._compiled.encode(word[0], add_special_tokens=False, encode_special_tokens=True).ids
            start = word.end() - len(word[0].lstrip())
            tokens += self._locate_in_word(ids, word[0].lstrip(), start)
        return tokens

    def _locate_in_word(self, ids: list[int], word: str, start: int) -> list[Token]:
        end = start + len(word)
        if len(ids) == 1 or not word:
            return [Token(id_, start, end) for id_ in ids]
        letters = [_folded(character) for character in word]
        folded = "".join(letters)
        offsets = [start + index for index, letter in enumerate(letters) for _ in letter] + [end]
        tokens: list[Token] = []
        unplaced: list[int] = []
        cursor = 0
        for id_ in ids:
            piece = _folded(self._compiled.decode([id_]).strip().removeprefix("##"))
            reach = cursor + len(piece) + (MAX_CHARACTERS_PER_TOKEN if unplaced else 0)
            found = folded.find(piece, cursor, reach) if piece else -1
            if found < 0:
                unplaced.append(id_)
                continue
            # Unknown tokens and fragments of a character share the gap between their neighbours.
            tokens += [Token(other, offsets[cursor], offsets[found]) for other in unplaced]
            unplaced = []
            cursor = found + len(piece)
            tokens.append(Token(id_, offsets[found], max(offsets[cursor], offsets[cursor - 1] + 1)))
        return tokens + [Token(other, offsets[cursor], end) for other in unplaced]


def _valid(text: str) -> str:
    # JSON can carry half a surrogate pair, which is not UTF-8.
    return _SURROGATE.sub("\ufffd", text)


def _folded(text: str) -> str:
    """The text without the differences that a tokenizer's normaliser may remove."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return "".join(c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf", "Cc"))
