import numpy as np
import pytest

from hrassist.ml.encoders import embedder, reranker
from tests.hrassist.ml.encoders.tiny import WIDTH, Tiny

pytestmark = pytest.mark.usefixtures("empty_cache")

TEXTS = ["the gate shuts at 9", "Bikes, too!", "x", "nine red kites flew over the old mill"]


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_embeddings_match_the_reference_whatever_else_is_in_the_batch(tmp_path, family):
    tiny = Tiny(tmp_path / "model", family)
    model = embedder(tiny.name)
    vectors = model.passages(TEXTS)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, [unit(tiny.states(text).mean(0)) for text in TEXTS], atol=0.02)
    np.testing.assert_array_equal(vectors, [model.passages([text])[0] for text in TEXTS])
    model.queries(TEXTS)[:] = 0
    np.testing.assert_array_equal(model.queries(TEXTS), vectors)
    assert model.passages([]).shape == (0, WIDTH)
    assert np.isfinite(model.queries(["", "\ud83d\0", "a " * 100_000])).all()


def test_stated_pooling_length_and_prompts_are_honoured(tmp_path):
    tiny = Tiny(tmp_path / "model")
    tiny.write("modules.json", [{"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}])
    tiny.write("1_Pooling/config.json", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False})
    tiny.write("sentence_bert_config.json", {"max_seq_length": 6})
    tiny.write("config_sentence_transformers.json", {"prompts": {"query": "q "}})
    model = embedder(tiny.name)
    np.testing.assert_allclose(model.passages(["a b c d e f g h"])[0], unit(tiny.states("a b c d")[0]), atol=0.02)
    np.testing.assert_array_equal(model.queries(["a b c d e"]), model.passages(["q a b c"]))


def test_e5_models_get_their_prefixes(tmp_path):
    e5, plain = embedder(Tiny(tmp_path / "e5-small").name), embedder(Tiny(tmp_path / "plain").name)
    np.testing.assert_array_equal(e5.queries(["hi"]), plain.passages(["query: hi"]))
    np.testing.assert_array_equal(e5.passages(["hi"]), plain.passages(["passage: hi"]))
    assert e5._encoder.tokenizer is plain._encoder.tokenizer


@pytest.mark.parametrize(
    ("family", "hidden", "last"),
    [("bert", "pooler.dense", "classifier"), ("roberta", "classifier.dense", "classifier.out_proj")],
)
def test_reranker_scores_match_the_reference(tmp_path, family, hidden, last):
    tiny = Tiny(tmp_path / "model", family, "ForSequenceClassification")
    expected = [tiny.linear(last, np.tanh(tiny.linear(hidden, tiny.states(("when", text))[0])))[0] for text in TEXTS]
    model = reranker(tiny.name)
    np.testing.assert_allclose(model.scores("when", TEXTS), expected, atol=0.05)
    assert model.scores("a", ["b c d e f g h"], max_tokens=8) == model.scores("a", ["b c d e"])
