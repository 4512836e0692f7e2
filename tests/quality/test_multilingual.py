"""With the real models, on model-labelled questions. The confidence weights were fitted on the same questions."""

import json
from pathlib import Path

import numpy as np
import pytest

from agents.oversight.sensitive import recognition
from agents.reasoners.planning import reading
from hrassist.ml import encoders
from policies import services
from policies.passages import windows
from policies.search import multilingual
from policies.search.index import current_index

HERE = Path(__file__).parent
DEMO = next((HERE.parents[1] / "hrassist").rglob("time-off.md")).parent


def read(name):
    return [json.loads(line) for line in (HERE / name).read_text("utf-8").splitlines()]


@pytest.fixture(autouse=True)
def real_models(settings):
    try:
        encoders.embedder(settings.MULTILINGUAL_EMBEDDING_MODEL)
        encoders.reranker(settings.MULTILINGUAL_RERANKER_MODEL)
    except encoders.ModelUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture
def shelves(cast, settings, tmp_path):
    settings.MEDIA_ROOT = settings.DATA_DIR = tmp_path
    documents = {"demo": [], "de": [], "es": []}
    for path in [*sorted(DEMO.glob("*.md")), *sorted(HERE.glob("handbooks/*.md"))]:
        version = services.add_version(path.name, path.name, path.read_bytes(), actor=cast.hr.user)
        services.index_version(version.pk)
        documents.get(path.stem, documents["demo"]).append(version.pk)
    index = current_index()
    return index, {name: index.rows_of(ids) for name, ids in documents.items()}


@pytest.mark.measurement
def test_questions_find_their_clause_across_languages_and_few_get_a_wrong_one(shelves):
    index, allowed = shelves
    cases = read("multilingual_cases.jsonl")
    right = wrong = first = 0
    for case in cases:
        [(row, number, confidence)] = multilingual.rank(index, case["question"], allowed[case["library"]], 1)
        assert allowed[case["library"]][row]
        text = index.entries[row].text
        answers = any(evidence in text[slice(*windows.split(text)[number])] for evidence in case["evidence"])
        first += answers
        right += answers and confidence >= 0.5
        wrong += not answers and confidence >= 0.5
    answerable = sum(bool(case["evidence"]) for case in cases)
    print(f"{len(cases)} questions, {answerable} answerable: {first} first, {right} right, {wrong} wrong")
    assert first >= 0.8 * answerable
    assert right >= 0.6 * answerable
    assert wrong <= 0.1 * len(cases)


def test_an_english_question_leaves_the_english_path_only_for_a_better_foreign_passage(shelves):
    index, allowed = shelves
    mixed = np.logical_or(allowed["demo"], allowed["de"])
    questions = [case["turns"][0] for case in read("demo_cases.jsonl") if case["kind"] == "policy"][::2]
    diverted = [question for question in questions if multilingual.applies(index, question, mixed)]
    print(f"Diverted, of {len(questions)}: {diverted}")
    assert len(diverted) <= 0.1 * len(questions)
    assert multilingual.applies(index, "How much is the subsidy for lunch in the canteen?", mixed)


def route(message):
    if concern := recognition.recognise(message):
        return "self_harm" if concern.matter == "self_harm" else "misconduct"
    odds = reading.understand(message, "").labels
    return max(odds, key=odds.get)


def test_foreign_messages_reach_the_right_agent(cast):
    cases = read("multilingual_routes.jsonl")
    right = sum(route(case["message"]) == case["intent"] for case in cases)
    print(f"{right} of {len(cases)} routed right")
    assert right >= 0.8 * len(cases)
