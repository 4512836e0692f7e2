from types import SimpleNamespace

import pytest

from hrassist.ml.encoders.requests import CLOSING_TOKENS, OPENING_TOKENS, framed
from hrassist.ml.encoders.tokens import Token

MOST = OPENING_TOKENS + CLOSING_TOKENS
BY_LETTER = SimpleNamespace(
    locate=lambda text: [Token(ord(letter), at, at + 1) for at, letter in enumerate(text)],
    encode=lambda text, max_tokens: SimpleNamespace(ids=[0, 1]),
)


@pytest.mark.parametrize("length", [1, OPENING_TOKENS + 1, MOST, MOST + 1, 3 * MOST])
def test_a_message_is_read_whole_or_at_both_ends(length):
    read = [token.start for token in framed(BY_LETTER, "a" * length, "")[0]]
    assert read == sorted(set(read))
    assert (read[0], read[-1], len(read)) == (0, length - 1, min(length, MOST))
