"""Clauses are cited and found by number, and nothing is quoted without what it depends on."""

import pytest

from policies import answers, search
from policies.models import Chunk
from policies.pages.layout import lay_out
from policies.passages import chunking
from policies.readers import read
from policies.search import references
from tests.policies.library import library_fixture  # noqa: F401

GUIDE = """# Cycling guide

## 1. Loans

1.1 The depot lends bicycle money up to £700, subject to clause 2.2.

1.2 Helmets are free under section 2 of the Road Act.

## 2. Leaving

2.1 Keys go back to the porter.

2.2 Leavers repay what is left, except as in clause 3.1(b).

## 3. Waivers

3.1 Nothing is owed after:

<ol type="a"><li>ill health;</li><li>redundancy.</li></ol>

3.2 The treasurer decides.
"""


@pytest.fixture(autouse=True)
def confident(monkeypatch):
    monkeypatch.setattr(answers, "MIN_CONFIDENCE", 0)


def quoted(library, question):
    extracts = answers.answer(library.viewer, question).extracts
    return [(extract.section, " ".join(extract.pieces)) for extract in extracts]


@pytest.mark.parametrize("question", ["What does clause 2.1 say?", "section 2.1", "§2.1", "what does 2.1 mean"])
def test_a_clause_is_found_and_cited_by_its_number(library, question):
    library.publish(GUIDE)
    assert quoted(library, question) == [("2. Leaving, clause 2.1", "Keys go back to the porter.")]
    assert library.found(question, 1)[0].startswith("Keys go back")


def test_a_section_is_found_by_its_number_and_its_document(library):
    library.publish(GUIDE)
    library.publish("# Parking policy\n## 2. Vans\nBook ahead.\n## 3. Cars\nPark nose first.", "parking.md")
    assert quoted(library, "section 3 of the parking policy") == [("3. Cars", "Park nose first.")]
    assert len(quoted(library, "section 3")) == 2


def test_a_number_reveals_no_document_that_the_asker_may_not_read(library):
    library.publish("# Bikes\nLock them.")
    library.publish(GUIDE, "secret.md")
    library.keep_for_hr("secret.md")
    assert library.found("clause 2.1") in ([], ["Lock them."])


def test_a_clause_brings_the_clauses_that_it_depends_on(library):
    library.publish(GUIDE)
    assert quoted(library, "clause 1.1") == [
        ("1. Loans, clause 1.1", "The depot lends bicycle money up to £700, subject to clause 2.2."),
        ("2. Leaving, clause 2.2", "Leavers repay what is left, except as in clause 3.1(b)."),
        ("3. Waivers, clause 3.1", "Nothing is owed after: redundancy."),
    ]
    assert "Leavers repay" in str(quoted(library, "depot lends bicycle money"))


def test_a_section_of_a_law_is_not_ours(library):
    library.publish(GUIDE)
    assert len(quoted(library, "clause 1.2")) == 1


def test_clauses_that_refer_to_each_other_are_quoted_once(library):
    library.publish("# G\n## 1. A\n1.1 Ride, subject to clause 2.1.\n## 2. B\n2.1 Walk, subject to clause 1.1.")
    assert len(quoted(library, "clause 1.1")) == 2


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("see clauses 2.1 and 2.3(a)", [("2", "1"), ("2", "3", "a")]),
        ("Section XII.B", [("xii", "b")]),
        ("section 3-6, or section 8A", [("3", "6"), ("8", "a")]),
        ("paragraph (c) above", [("c",)]),
        ("can I take 2.5 days?", []),
        ("IRS section 125", []),
        ("is it part 50% of pay", []),
    ],
)
def test_references_are_told_from_figures(text, parts):
    assert [reference.parts for reference in references.find(text, is_question=True)] == parts


def test_the_viewer_shows_the_numbers(library):
    library.publish(GUIDE)
    *_, last = lay_out("Cycling guide", Chunk.objects.order_by("position"), None, range(0))
    assert last.headings == [(2, "3. Waivers")]
    assert last.blocks[1].rows == [["<strong>3.1(a)</strong> ill health;"]]


FILLER = "The yard is swept on Mondays by whoever comes in first, and the gate is oiled on Fridays. " * 4


@pytest.mark.parametrize(
    "introduced",
    [
        "| Years | Hours |\n|---|---|\n| 1 | 160 |\n| 5 | 192 |",
        "\n".join(f"- Step {n} is reached when the log has been signed by two keepers, 160" for n in range(35))
        + "\n- 192",
        "160 hours, rising to 192.",
    ],
    ids=["table", "list over several passages", "paragraph"],
)
def test_a_lead_in_never_answers_alone(library, introduced):
    library.publish(f"# Guide\n## Yard\n{FILLER}\n\nFerry pilots earn shore leave on this scale:\n\n{introduced}")
    text = " ".join(words for _, words in quoted(library, "ferry pilots earn shore leave scale"))
    assert all(part in text for part in ("on this scale", "160", "192"))


def test_a_lead_in_without_a_colon_brings_its_list(library):
    library.publish(
        f"# Guide\n## Yard\nThe ferry rests on the days listed below. {FILLER}\n\nHarbour Day\n\nAudit Monday"
    )
    assert "Audit Monday" in quoted(library, "ferry rests days")[0][1]


def test_a_long_section_is_divided_at_its_run_in_headings():
    source = f"# Guide\n## Leave\nAsk first.\n\nJury Duty. {FILLER * 2}\n\nVoting: {FILLER * 2}\n\nAll of it is paid."
    assert [passage.headings for passage in chunking.split(read(source.encode(), "a.md"))] == [
        ("Leave",),
        ("Leave", "Jury Duty"),
        ("Leave", "Voting"),
        ("Leave",),
    ]


def test_words_repeated_at_the_top_of_several_files_are_navigation(library):
    for name in ("Bikes", "Cars", "Vans"):
        library.publish(f"Back to start\n\n# {name}\n## Care\nWash {name}.\n## Keys\nHang them up.", f"{name}.md")
    assert "Back to start" not in [hit.passage for hit in search.search(library.viewer, "back to start", 20)]
    assert library.found("hang keys", 3) == ["Hang them up."] * 3
