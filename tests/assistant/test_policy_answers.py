import io
from datetime import date

import docx
import pytest
from django.utils import timezone

from hrassist.employees.access import Viewer
from hrassist.ml import encoders
from policies import answers, search
from policies.services import PolicyFile, Terms
from tests.publishing import import_files

GUIDE = """# Office guide

## Bereavement

Employees are entitled to 4 days of bereavement leave on the death of a close relative.

## Bicycles

Bicycles may be stored in the basement. However, electric bicycles must be left outside.

The showers are cleaned every morning, and towels are provided at reception for anyone who needs one during the week.

## Visitors

Employees may not lend their badges.

## Referral award

We pay a referral award of £900 when a person you recommended is hired.

The award is paid 60 days after the person starts.

## Claims

Claim mileage on the [mileage form](https://forms.example.com/mileage).
"""


@pytest.fixture
def ask(chat, cast, publish):
    publish(GUIDE, name="guide.md")
    return lambda *messages: chat(cast.employee, *messages)


@pytest.mark.parametrize(
    "question",
    [
        "My grandmother passed away, how many days off can I take?",
        "how many days of bereavment leave do we get",
    ],
)
def test_everyday_words_and_typos_find_the_clause(ask, question):
    assert "4 days" in ask(question).answer


def test_the_companys_abbreviation_is_understood(ask):
    assert "Up to 5 unused days" in ask("How much AL can I carry over?").answer


def test_the_reply_has_the_exception_but_not_the_whole_section(ask):
    answer = ask("Where can I store my bicycle?").answer

    assert "basement" in answer and "electric bicycles must be left outside" in answer
    assert "towels" not in answer


@pytest.mark.parametrize("question", ["Is there a signing bonus?", "How much is the bicycle allowance?"])
def test_a_near_miss_is_not_served_as_an_answer(ask, question):
    run = ask(question)

    assert run.outcome in ("not_found", "clarify")


def test_two_documents_that_disagree_are_both_shown(ask, publish):
    publish(
        "# Union agreement\n\n## Bereavement\n\n"
        "Employees are entitled to 6 days of bereavement leave on the death of a close relative.",
        "union.md",
    )

    run = ask("How many days of bereavement leave do I get?")

    assert all(text in run.answer for text in ("differ", "4 days", "6 days"))
    assert {citation["document"] for citation in run.citations} == {"Office guide", "Union agreement"}


def test_a_document_that_allows_what_another_forbids_is_shown_beside_it(ask, publish):
    publish("# Reception notes\n\n## Visitors\n\nEmployees may lend their badges.", "reception.md")

    answer = ask("Can I lend my badge?").answer

    # Two clauses that fit alike may be offered as choices. The warning comes first either way.
    assert "The documents differ" in answer.partition("lend")[0] and "may not lend" in answer and "may lend" in answer


def test_a_follow_up_stays_on_its_subject(ask):
    assert "60 days" in ask("How much is the referral award?", "When is it paid?").answer


def test_a_follow_up_about_another_row_or_group_leaves_the_first_answer(ask, publish):
    publish(
        "# Trips\n\n## Hotels\n\n| City | Nightly cap |\n|---|---|\n| Oslo | £190 |\n| Porto | £110 |\n\n"
        "## Maternity leave\n\nMothers get 30 weeks of paid leave.\n\n"
        "## Paternity leave\n\nFathers get 5 weeks of paid leave.",
        "trips.md",
    )

    assert "£110" in ask("What is the hotel cap in Oslo?", "and Porto?").citations[0]["quote"]
    assert "5 weeks" in ask("How long is maternity leave?", "what do fathers get?").answer


def test_a_supplement_for_the_askers_location_outranks_the_handbook(chat, cast, publish):
    publish("# Benefits\n\n## Sick pay\n\nSick pay is 80% of salary for 4 weeks.", "benefits.md")
    publish("# York supplement\n\n## Sick pay\n\nWhile ill you keep your full salary for 9 weeks.", "york.md")

    local, other = (chat(person, "How long does sick pay last?") for person in (cast.colleague, cast.employee))

    assert (local.citations[0]["document"], other.citations[0]["document"]) == ("York supplement", "Benefits")


def test_two_questions_that_one_passage_answers_get_it_once(ask, labelled):
    run = ask(labelled("none && none | Is there a referral award? || How much is the referral award?"))

    assert (run.outcome, run.answer.count("£900")) == ("answered", 1)


def test_a_link_in_the_quoted_clause_is_offered(ask):
    assert "https://forms.example.com/mileage" in ask("How do I claim mileage?").answer


def test_a_word_table_row_answers_by_itself(ask):
    document = docx.Document()
    document.add_heading("Leaving", 1)
    table = document.add_table(0, 2)
    for row in (("Grade", "Notice"), ("A", "4 weeks"), ("B", "6 weeks"), ("C", "9 weeks")):
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.save(file := io.BytesIO())
    import_files([PolicyFile("leaving.docx", "leaving.docx", file.getvalue())], actor=None)

    run = ask("Notice for grade B?")

    assert "6 weeks" in run.answer and "4 weeks" not in run.answer
    assert run.citations[0]["quote"] == "Grade: B | Notice: 6 weeks"


def test_a_future_version_answers_only_for_its_period_and_says_when_it_starts(ask):
    year = timezone.localdate().year + 1
    changed = GUIDE.replace("4 days", "8 days").encode()
    import_files(
        [PolicyFile("guide.md", "guide.md", changed)], actor=None, terms=Terms(effective_from=date(year, 1, 1))
    )

    today, later = ask("How long is bereavement leave?"), ask(f"How long is bereavement leave in {year}?")

    assert "4 days" in today.answer and "8 days" not in today.answer
    assert "8 days" in later.answer and f"From 1 January {year}" in later.answer


def test_without_models_only_a_close_match_of_words_answers(ask, cast, monkeypatch):
    def missing(name):
        raise encoders.ModelUnavailable(name)

    for loader in ("embedder", "reranker", "request_reader"):
        monkeypatch.setattr(encoders, loader, missing)
    viewer = Viewer.of(cast.employee.user)

    assert search.is_keyword_only()
    assert "4 days" in answers.answer(viewer, "days of bereavement leave").extracts[0].quote
    assert not answers.answer(viewer, "Is bicycle insurance subsidised?").extracts


@pytest.mark.parametrize("question", ["What's our harassment policy?", "What do the rules say about discrimination?"])
def test_a_question_about_a_whole_subject_gets_the_sentence_that_names_it(chat, cast, question):
    run = chat(cast.employee, question)
    assert run.outcome in ("answered", "clarify") and "ombud@example.com" in run.answer


def test_a_whole_subject_that_no_sentence_names_is_not_found(chat, cast):
    assert chat(cast.employee, "What's our sabbatical leave policy?").outcome in ("not_found", "clarify")


NUMBERED = """# Depot rules

## 4.1 Shore leave

Clerks earn shore leave at these rates:

| Years served | Shore leave |
|---|---|
| 1-4 | 140 hours a year |
| 5+ | 170 hours a year |

Pilots earn shore leave on the following scale:

| Years served | Shore leave |
|---|---|
| 1-4 | 155 hours a year |
| 5+ | 185 hours a year |

## 4.2 Court duty

Court duty is paid in full for up to two weeks.

## 5. Boots

5.1 The depot pays up to £80 a year for safety boots, subject to clause 5.3.

5.2 Laces are kept in the store room by the gate.

5.3 Anyone who leaves within a month pays the money back.
"""


@pytest.mark.parametrize(
    ("question", "parts", "section"),
    [
        ("What does section 4.2 say?", ["two weeks"], "4.2 Court duty"),
        ("clause 5.3", ["pays the money back"], "5. Boots, clause 5.3"),
        ("How much shore leave do pilots earn?", ["155 hours", "185 hours"], "4.1 Shore leave"),
        ("What is the allowance for safety boots?", ["£80", "pays the money back"], "5. Boots, clauses 5.1"),
    ],
)
def test_numbered_clauses_and_their_tables_answer_in_chat(chat, cast, publish, question, parts, section):
    publish(NUMBERED, name="depot.md")
    run = chat(cast.employee, question)
    assert [part for part in parts if part not in run.answer] == []
    assert run.citations[0]["section"].startswith(section)
