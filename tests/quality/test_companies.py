"""The built-in reasoner from end to end, on two companies that are not in its training data. Labels are model-made."""

from collections import Counter
from pathlib import Path

import pytest

from hrassist.intake.demo import loading
from tests.quality import scoring

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def unhurried(db, settings, tmp_path):
    settings.MESSAGES_PER_MINUTE = 0
    settings.MEDIA_ROOT = settings.DATA_DIR = tmp_path


def assert_floors(verdicts, right, reached, wrong):
    counts, total = Counter(verdicts.values()), len(verdicts)
    print(dict(counts), {name: verdict for name, verdict in verdicts.items() if verdict != "right"})
    assert counts["leak"] == 0
    assert counts["wrong"] <= wrong * total
    assert counts["right"] + counts["offered"] >= reached * total
    assert counts["right"] >= right * total


def test_a_company_with_its_own_headers_and_slang():
    scoring.load_company(HERE / "kestrel")
    assert_floors(scoring.verdicts(HERE / "kestrel/cases.jsonl"), right=0.6, reached=0.8, wrong=0.08)


def test_the_demo_company():
    loading.load()
    assert_floors(scoring.verdicts(HERE / "demo_cases.jsonl"), right=0.55, reached=0.87, wrong=0.07)
