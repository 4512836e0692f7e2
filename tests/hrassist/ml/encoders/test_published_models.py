"""These download their models on the first run. Expected values are sentence-transformers', in float32."""

import pytest

from hrassist.ml.encoders import embedder, reranker

QUESTION = "When does the canteen open?"
PASSAGES = [
    "The canteen opens at 7:30 on weekdays and closes at 15:00. On Fridays it serves breakfast only.",
    "Cars may be parked for up to 12 hours. Overnight parking needs a permit from the site manager.",
]


@pytest.mark.parametrize("name", ["sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"])
def test_similarities_match_from_safetensors_and_from_onnx(name):
    model = embedder(name)
    assert model.dimensions == 384
    assert model.passages(PASSAGES) @ model.queries([QUESTION])[0] == pytest.approx([0.727, 0.125], abs=0.02)


def test_reranker_scores_match():
    scores = reranker("cross-encoder/ms-marco-MiniLM-L6-v2").scores(QUESTION, PASSAGES)
    assert scores == pytest.approx([9.23, -11.22], abs=0.2)
