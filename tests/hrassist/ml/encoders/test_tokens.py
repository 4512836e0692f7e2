import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.ml.encoders.tokens import TextTokenizer
from tests.hrassist.ml.encoders.tiny import TOKENIZER, VOCABULARY


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    path = tmp_path_factory.mktemp("tokenizer") / "tokenizer.json"
    path.write_text(json.dumps(TOKENIZER))
    return TextTokenizer(path)


def test_offsets_survive_accents_case_and_unknown_characters(tokenizer):
    text = " Zoë\n (€5) e\u0301t 会x"
    pieces = [text[token.start : token.end] for token in tokenizer.locate(text)]
    assert pieces == ["Z", "o", "ë", "(", "€5", ")", "e\u0301", "t", "会", "x"]


@given(text=st.text(max_size=40))
def test_offsets_are_in_order_and_inside_the_text(tokenizer, text):
    tokens = tokenizer.locate(text)
    assert all(0 <= token.start <= token.end <= len(text) for token in tokens)
    assert [token.start for token in tokens] == sorted(token.start for token in tokens)


def test_a_marker_in_the_text_is_only_text(tokenizer):
    assert tokenizer.encode("a [SEP] b", max_tokens=20).ids.count(VOCABULARY.index("[SEP]")) == 1
