from datetime import date
from types import SimpleNamespace

import pytest
from django.utils import timezone

from hrassist.employees.access import Viewer
from policies import answers, scope
from policies.answers import disputes, quoting
from policies.search import Hit
from policies.search.ranking import Match


def hit(passage, heading="Rules"):
    return Hit(1, 1, 1, 0, "Guide", (heading,), passage, 0.0)


@pytest.mark.parametrize(
    ("other", "differs"),
    [
        ("Head porters are given 12 days of study leave.", True),
        ("Night porters receive 12 days of study leave.", False),
    ],
)
def test_rules_for_two_groups_do_not_disagree(other, differs):
    texts = ["Head porters receive 9 days of study leave.", other]
    entries = [SimpleNamespace(document_id=row, text=text, full_text=text) for row, text in enumerate(texts)]
    found = SimpleNamespace(
        index=SimpleNamespace(entries=entries),
        matches=[Match(row, 0, len(text), 0.0) for row, text in enumerate(texts)],
        query=SimpleNamespace(coverage=lambda text: 1.0),
    )

    assert (disputes.rival(found) is not None) is differs


@pytest.mark.parametrize(
    "rest",
    [
        " However, " + "in the very busiest weeks " * 30 + "tandems stay outside.",
        "\nExceptions:\n- scooters\n- tandems",
    ],
)
def test_an_exception_is_quoted_however_long_and_with_its_list(rest):
    rule = "Bicycles go in the basement."
    found = SimpleNamespace(hit=lambda match: hit(rule + rest), query=SimpleNamespace(text="Where do bicycles go?"))

    assert "tandems" in " ".join(quoting.quote(found, [Match(0, 0, len(rule), 0.0)]).pieces)


@pytest.mark.parametrize(("question", "is_later"), [("and now?", False), ("and this year?", False), ("why?", True)])
def test_a_follow_up_that_names_its_own_period_leaves_the_earlier_one(cast, monkeypatch, question, is_later):
    monkeypatch.setattr(scope, "_in_force", lambda documents, day: day)
    today = timezone.localdate()
    day = scope.for_follow_up(Viewer.of(cast.employee.user), question, f"Study leave in {today.year + 2}?")

    assert day == (date(today.year + 2, 12, 31) if is_later else today)


def test_a_question_about_one_row_gets_no_rows_from_the_other_windows():
    rows = [f"Depot: {depot} | Opens: {hour}:00" for hour, depot in enumerate(["Alder", "Birch", "Cedar"], 6)]
    passage = "\n".join([*rows, "Gates lock at dusk."])
    windows = [Match(0, passage.index(line), passage.index(line) + len(line), 0.0) for line in passage.split("\n")]

    def quoted(question):
        found = SimpleNamespace(hit=lambda match: hit(passage), query=SimpleNamespace(text=question))
        return quoting.quote(found, windows).pieces

    assert quoted("When does Alder open?") == [rows[0], "Gates lock at dusk."]
    assert quoted("When do depots open?") == [passage]


@pytest.mark.parametrize(
    ("alone", "expected"),
    [
        ([(2, 0.8)], [(1, 0.5), (2, 0.2)]),
        ([(2, 0.1)], [(1, 0.9), (2, 0.2)]),
        ([(3, 0.8)], [(1, 0.9), (2, 0.2)]),
    ],
)
def test_a_follow_up_that_by_itself_asks_for_the_second_passage_is_in_doubt(monkeypatch, alone, expected):
    def find(viewer, question, scope, before, near):
        return SimpleNamespace(
            matches=[Match(row, 0, 1, 0.0, odds) for row, odds in ([(1, 0.9), (2, 0.2)] if before else alone)],
            hit=lambda match: SimpleNamespace(chunk_id=match.row),
        )

    monkeypatch.setattr(answers, "_find", find)
    listed = answers.clauses_for(None, "and scooters?", "Where do bicycles go?", near=1)

    assert [(clause.hit.chunk_id, clause.odds) for clause in listed] == expected
