import pytest

from agents.display.rendering import render_answer
from agents.models import Run
from hrassist.employees.access import Viewer
from hrassist.expenses import reports
from hrassist.expenses.models import Expense
from hrassist.expenses.query import SpendingQuery
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry

OWN = {
    "how much have i spent this year": ["882.79 EUR", "9 expenses", "1 January to 31 December 2026", "2 October 2026"],
    "total at aer lingus pls": ["660.10 EUR"],
    "how much did i spend at ryanar": ["89.99 EUR"],
    "hw much hv i spnt on nandos": ["26.50 EUR"],
    "what have I dropped on Bolt rides": ["40 EUR", "Not counted: Bolt Food"],
    "my free now spend": ["33 EUR"],
    "how much did i blow on flights in 2025": ["350 EUR", "Air Travel"],
    "what did food cost me this yr": ["40.50 EUR", "Subsistence"],
    "my cab spend in q2": ["54.60 EUR", "all of Taxi & Rail"],
    "hotel expenses feb": ["120.20 EUR"],
    "how much did I spend on travel in Q1": ["448.70 EUR"],
    "what did i spend last month?": ["89.99 EUR"],
    "how much have I claimed since july": ["365.49 EUR"],
    "my expenses between march and may": ["54 EUR"],
    "how much have i spent on subscriptions so far": ["249 EUR"],
    "how many times did i use bolt": ["**2 expenses**"],
    "number of flights i expensed this year": ["**2 expenses**"],
    "whats my average taxi fare": ["24.33 EUR"],
    "my average monthly spend in 2026": ["88.28 EUR"],
    "whats the priciest thing i ever expensed": ["310.10 EUR", "Aer Lingus", "15 January 2026"],
    "cheapest flight i claimed": ["89.99 EUR"],
    "my 3 biggest expenses": ["310.10", "249 EUR", "200 EUR"],
    "when did i last expense a taxi": ["11 June 2026"],
    "list my claims over 200": ["2 expenses", "559.10 EUR"],
    "break down my 2026 spending": ["| Air Travel | 400.09 EUR | 2 |"],
    "which vendor did i spend the most with": ["**Aer Lingus**", "660.10 EUR"],
    "what do i spend the most on?": ["**Air Travel**", "750.09 EUR"],
    "which month did i spend the most this year": ["**January 2026**"],
    "did i spend more on bolt or freenow": ["**Bolt**", "**7 EUR** more"],
    "my flights vs hotels this year": ["**Air Travel**", "**279.89 EUR** more"],
    "my spend may vs june": ["**May 2026**", "**2.60 EUR** more"],
    "did i spend more this month than last": ["**October 2026**", "159.01 EUR"],
    "compare my spending in q1 and q3 2025": ["**Q1 2025**", "**50 EUR** more"],
    "how much did I spend in 2026 excluding flights and hotels": ["362.50 EUR", "leaving out"],
    "ugh, finance is chasing me. how much did i spend at premier inn? thanks!": ["120.20 EUR"],
    "how much did i spend on meals because my wife keeps asking": ["40.50 EUR"],
    "I'm sorting my Bolt receipts. How much did I spend with them?": ["40 EUR"],
    "how much did i spend on flights? only 2025": ["350 EUR"],
    "what have i spent on zorblax": ["no expenses", "zorblax"],
    "how much did i spend at Zorblax": ["no expenses", "Zorblax"],
    "how much did i spend on flights in april": ["no expenses", "1 April to 30 April 2026"],
    "how much did i spend on flights in q1 | and q3?": ["89.99 EUR"],
    "how much did i spend on flights in q1 2025 | and q3?": ["150 EUR"],
    "how much did i spend at bolt this year | what about hotels": ["120.20 EUR"],
    "how much did i spend in may | how much of that was food?": ["14 EUR"],
    "how'd my hotel spend look in february": ["120.20 EUR"],
    "how many taxi claims have i raised": ["**3 expenses**"],
    "how much have i liquidated for meals": ["40.50 EUR"],
    "could you break last year's expenses down for me": ["350 EUR", "Air Travel"],
    "how much did i spend this year including Ryanair": ["882.79 EUR"],
    "how much did i spend, including flights, hotels and meals, in 2026": ["882.79 EUR"],
    "how much did i spend at Bolt including Bolt Food": ["40 EUR", "14 EUR"],
    "how much did i spend on taxis | break that down by month": ["| April 2026 | 0 EUR | 0 |"],
}
OTHERS = [
    ("manager", "how much did my team spend on flights this year", ["400.09 EUR", "your team"]),
    ("manager", "what about Tariq's flights last year", ["350 EUR"]),
    ("manager", "tariqs hotel spend", ["120.20 EUR"]),
    ("manager", "who spent more on hotels, me or Tariq?", ["**Odile Marchetti**", "**279.80 EUR** more"]),
    ("manager", "how much did i spend on food | and Tariq?", ["40.50 EUR"]),
    ("manager", "who on my team expensed the most in q1", ["Tariq Whitlock", "448.70 EUR"]),
    ("hr", "total company spend at ryanair", ["**89.99 EUR** and **70 GBP**", "kept apart"]),
    ("hr", "how much did the Design department spend on hotels", ["520.20 EUR"]),
    ("hr", "can I see spending by department", ["Design", "1,693.79 EUR", "1,069 GBP"]),
    ("hr", "who are the biggest spenders", ["Tariq Whitlock** has the higher total in EUR"]),
]


@pytest.mark.parametrize(("who", "question", "expected"), [("employee", *case) for case in OWN.items()] + OTHERS)
def test_spending_is_counted_as_asked(spending, ask, who, question, expected):
    run = ask(who, question)

    assert (run.outcome, [text for text in expected if text not in run.answer]) == ("answered", []), run.answer


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("how much did i spend on international flights", "international"),
        ("how much did i spend on weekends", "weekends"),
        ("what is the total of my rejected claims", "rejected"),
        ("what is the total of my settled claims", "settled"),
        ("how much did i spend on meals including Ryanair", "including Ryanair"),
        ("how much did i spend per week", "week"),
        ("how much did i spend in York", "York"),
    ],
)
def test_a_qualifier_that_is_not_understood_is_asked_about(spending, ask, question, word):
    run = ask("employee", question)

    assert run.outcome == "clarify"
    assert word in run.answer


@pytest.mark.parametrize(
    "question", ["how much did Tariq spend", "who spent more, me or Tariq?", "total company spend at Ryanair"]
)
def test_a_colleagues_spending_is_refused(spending, ask, question):
    assert ask("colleague", question).outcome == "denied"


@pytest.mark.parametrize(
    "question",
    ["how much did i spend at quillfether", "my quillfeather expenses", "how much did i spend on legal advice"],
)
def test_a_name_in_other_peoples_expenses_is_like_any_unknown_word(spending, ask, question):
    def shown():
        run = ask("employee", question)
        return run.outcome, run.answer, list(run.steps.values_list("thought", "action_input", "observation"))

    before = shown()
    Expense.objects.filter(currency="GBP").delete()
    generations.advance(generations.EXPENSES)

    assert shown() == before


def test_without_imported_expenses_nothing_is_found(ask):
    runs = [ask("employee", text) for text in ("how much did i spend last month", "my expenses last month")]

    assert [run.outcome for run in runs] == ["not_found", "not_found"]
    # Only the second might be a question for the handbook.
    assert [run.steps.filter(agent="policy").exists() for run in runs] == [False, True]


def test_reading_other_peoples_spending_is_audited(spending, ask):
    ask("employee", "how much did i spend")
    assert not AuditEntry.objects.filter(event="records.read").exists()

    ask("manager", "how much did Tariq spend")
    assert AuditEntry.objects.filter(event="records.read").count() == 1


def test_a_breakdown_is_drawn_from_the_stored_result(spending, ask, django_assert_num_queries):
    Expense.objects.filter(merchant="Ryanair").update(merchant="<b>Ryan</b>", amount=-660.10)
    run = Run.objects.prefetch_related("steps").get(pk=ask("employee", "my spending by merchant").pk)
    run.answer = "Something else."

    with django_assert_num_queries(0):
        html = render_answer(run)

    assert 'x="50.00%" width="50.00%"' in html
    assert 'x="0.00%" width="50.00%"' in html
    assert "&lt;b&gt;Ryan" in html
    assert "660.10 EUR" in html
    assert "style=" not in html


def test_one_figure_needs_no_chart(spending, ask):
    assert "<figure" not in render_answer(ask("employee", "how much did i spend at Bolt"))


def test_hr_sees_the_chart_in_the_transcript(spending, ask, cast, client):
    run = ask("employee", "my spending by category")
    client.force_login(cast.hr.user)

    page = client.get(f"/admin/agents/run/{run.pk}/", follow=True).content.decode()

    assert "<figcaption>Total by category</figcaption>" in page
    assert "chart.css" in page


def test_someone_whose_reports_have_all_left_is_not_taken_to_ask_about_a_team(spending, ask, cast):
    cast.manager.reports.update(state="left")
    generations.advance(generations.EMPLOYEES)

    assert ask("manager", "how much did we spend on hotels").outcome == "denied"


def test_a_ranking_of_people_totals_those_whom_it_does_not_show(spending, cast, monkeypatch):
    monkeypatch.setattr(reports, "SHOWN_GROUPS", 1)

    report = reports.run(Viewer.of(cast.hr.user), SpendingQuery(group_by="person", order="highest"))

    assert [(total.currency, total.thousandths) for total in report.overall] == [("EUR", 1693790), ("GBP", 1069000)]
    assert [(ranking.size, [total.group for total in ranking.totals]) for ranking in report.rankings] == [
        (2, [cast.employee.pk]),
        (1, [cast.colleague.pk]),
    ]
