import pytest

from agents.display.rendering import render_answer
from agents.models import Run
from hrassist.employees.access import Viewer
from hrassist.expenses import reports
from hrassist.expenses.models import Expense
from hrassist.expenses.query import SpendingQuery
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry

ME = "spend who=me"
FLIGHTS_IN_Q1 = f"{ME} | [flights](category) [in q1 2025](period)"
OWN = {
    f"{ME} | spent [this yr](period)": ["882.79 EUR", "9 expenses", "1 January to 31 December 2026", "2 October 2026"],
    f"{ME} | total at [ryanar](merchant)": ["89.99 EUR"],
    f"{ME} | what went on [Bolt](category)": ["40 EUR", "Not counted: Bolt Food"],
    f"{ME} | my [cab](category) spend [in q2](period)": ["54.60 EUR", "all of Taxi & Rail"],
    f"{ME} | [hotel](category) expenses [feb](period)": ["120.20 EUR"],
    f"{ME} | spent [in](period) [March](period) [2025](period)": ["200 EUR"],
    f"{ME} | gastos [en marzo](period)": ["18.40 EUR"],
    f"{ME} | claimed [since july](period)": ["365.49 EUR"],
    f"{ME} | claimed [after february](period) but [before june](period)": ["54 EUR"],
    f"{ME} | my total at Premier Inn": ["120.20 EUR"],
    f"{ME} measure=count | how often did i use [bolt](merchant)": ["**2 expenses**"],
    f"{ME} measure=average | average [taxi](category) fare": ["24.33 EUR"],
    f"{ME} measure=average by=month | average monthly spend [in 2026](period)": ["88.28 EUR"],
    f"{ME} measure=largest | priciest thing": ["310.10 EUR", "Aer Lingus", "15 January 2026"],
    f"{ME} measure=largest order=lowest | cheapest [flight](category)": ["89.99 EUR"],
    f"{ME} measure=largest | my [3](limit) biggest": ["310.10", "249 EUR", "200 EUR"],
    f"{ME} measure=list | claims [over 200](above)": ["2 expenses", "559.10 EUR"],
    f"{ME} by=category | break down [2026](period)": ["| Air Travel | 400.09 EUR | 2 |"],
    f"{ME} by=merchant order=highest | top vendor": ["**Aer Lingus**", "660.10 EUR"],
    f"{ME} by=merchant | [bolt](merchant) or [freenow](merchant)": ["**Bolt**", "**7 EUR** more"],
    f"{ME} by=period | [may](period) vs [june](period)": ["**May 2026**", "**2.60 EUR** more"],
    f"{ME} by=period | more [this month](period) than [last](period)?": ["**October 2026**", "159.01 EUR"],
    f"{ME} by=period | [q1](period) against [q3 2025](period)": ["**Q1 2025**", "**50 EUR** more"],
    f"{ME} | [2026](period) without [flights](without) and [hotels](without)": ["362.50 EUR", "leaving out"],
    f"{ME} | spent at [Zorblax](merchant)": ["no expenses", "Zorblax"],
    f"{FLIGHTS_IN_Q1}\n> {ME} | and [q3](period)?": ["150 EUR"],
    f"{FLIGHTS_IN_Q1}\n> {ME} by=period | against [q3](period)": ["**Q1 2025**", "**50 EUR** more"],
    f"{ME} | [bolt](merchant) [this year](period)\n> {ME} | and [hotels](category)": ["120.20 EUR"],
    f"{ME} | [taxis](category)\n> {ME} by=month | by month": ["| April 2026 | 0 EUR | 0 |"],
}
OTHERS = [
    ("manager", f"{ME} via=reports | team [flights](category) [this year](period)", ["400.09 EUR", "your direct"]),
    ("manager", "spend who=named | [tariqs](person) [hotel](category) spend", ["120.20 EUR"]),
    ("manager", "spend who=named by=person | me or [Tariq](person) on [hotels](category)", ["**279.80 EUR** more"]),
    ("manager", f"{ME} | my [food](category)\n> spend who=named | and [Tariq](person)?", ["40.50 EUR"]),
    (
        "manager",
        f"{ME} via=reports | team [flights](category) [Q3](period)\n> spend who=earlier by=person order=highest | who",
        ["Tariq Whitlock", "89.99 EUR"],
    ),
    ("hr", "spend who=everyone | company at [ryanair](merchant)", ["**89.99 EUR** and **70 GBP**", "kept apart"]),
    ("hr", "spend who=everyone | [Design](is unit) on [hotels](category)", ["520.20 EUR"]),
    ("hr", "spend who=everyone by=unit | by department", ["Design", "1,693.79 EUR", "1,069 GBP"]),
    ("employee", "how much did I spend on flights last year", ["350 EUR"]),
]


@pytest.mark.parametrize(("who", "question", "expected"), [("employee", *case) for case in OWN.items()] + OTHERS)
def test_spending_is_counted_as_asked(spending, ask, who, question, expected):
    run = ask(who, question)

    assert (run.outcome, [text for text in expected if text not in run.answer]) == ("answered", []), run.answer


@pytest.mark.parametrize(
    "question",
    [
        f"{ME} | total of my [rejected](unsupported) claims",
        f"{ME} | how much did i spend in [York](is location)",
        f"{ME} | how much did i spend [during the thaw](period)",
        f"{ME} | how much did i spend in 2025",
        f"{ME} | how much did [Odile](person) spend",
    ],
)
def test_a_total_that_leaves_out_part_of_the_question_is_not_the_answer(spending, ask, question):
    assert ask("employee", question).outcome != "answered"


@pytest.mark.parametrize(
    "question",
    [
        "spend who=named | how much did [Tariq](person) spend",
        "spend who=named by=person | who spent more, me or [Tariq](person)?",
        "spend who=everyone | total company spend at [Ryanair](merchant)",
    ],
)
def test_a_colleagues_spending_is_refused(spending, ask, question):
    assert ask("colleague", question).outcome == "denied"


@pytest.mark.parametrize(
    "question",
    [f"{ME} | at [quillfether](merchant)", f"{ME} | my quillfeather expenses", f"{ME} | on [legal advice](category)"],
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
    run = ask("employee", f"{ME} | how much did i spend [last month](period)")

    assert (run.outcome, "No expenses have been imported" in run.answer) == ("not_found", True)


def test_reading_other_peoples_spending_is_audited(spending, ask):
    ask("employee", f"{ME} | how much did i spend")
    assert not AuditEntry.objects.filter(event="records.read").exists()

    ask("manager", "spend who=named | how much did [Tariq](person) spend")
    assert AuditEntry.objects.filter(event="records.read").count() == 1


def test_a_breakdown_is_drawn_from_the_stored_result(spending, ask, django_assert_num_queries):
    Expense.objects.filter(merchant="Ryanair").update(merchant="<b>Ryan</b>", amount=-660.10)
    run = Run.objects.prefetch_related("steps").get(
        pk=ask("employee", f"{ME} by=merchant | my spending by merchant").pk
    )
    run.answer = "Something else."

    with django_assert_num_queries(0):
        html = render_answer(run)

    assert 'x="50.00%" width="50.00%"' in html
    assert 'x="0.00%" width="50.00%"' in html
    assert "&lt;b&gt;Ryan" in html
    assert "660.10 EUR" in html
    assert "style=" not in html


def test_one_figure_needs_no_chart(spending, ask):
    assert "<figure" not in render_answer(ask("employee", f"{ME} | how much did i spend at [Bolt](merchant)"))


def test_hr_sees_the_chart_in_the_transcript(spending, ask, cast, client):
    run = ask("employee", f"{ME} by=category | my spending by category")
    client.force_login(cast.hr.user)

    page = client.get(f"/admin/agents/run/{run.pk}/", follow=True).content.decode()

    assert "<figcaption>Total by category</figcaption>" in page
    assert "chart.css" in page


def test_someone_whose_reports_have_all_left_is_not_taken_to_ask_about_a_team(spending, ask, cast):
    cast.manager.reports.update(state="left")
    generations.advance(generations.EMPLOYEES)

    assert ask("manager", "spend who=everyone by=person | who spent what").outcome == "denied"


def test_a_ranking_of_people_totals_those_whom_it_does_not_show(spending, cast, monkeypatch):
    monkeypatch.setattr(reports, "SHOWN_GROUPS", 1)

    report = reports.run(Viewer.of(cast.hr.user), SpendingQuery(group_by="person", order="highest"))

    assert [(total.currency, total.thousandths) for total in report.overall] == [("EUR", 1693790), ("GBP", 1069000)]
    assert [(ranking.size, [total.group for total in ranking.totals]) for ranking in report.rankings] == [
        (2, [cast.employee.pk]),
        (1, [cast.colleague.pk]),
    ]
