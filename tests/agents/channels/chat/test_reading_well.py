"""Quoted tables, sources and steps, as the page shows them."""

from django.urls import reverse

from agents.display.rendering import render_answer, unrepeated_quote
from agents.models import Run, Step
from agents.tools.markup import cited, quoted_rows, tables_in

ROWS = ["Item: Taxi | Oslo: 40", "Item: Hotel | Oslo: 175 | Rest: <b>120</b>", "Item: Meals | Rest: 30"]
CITATION = {"document": "Travel", "section": "", "url": "/policies/1/", "passage": "\n".join(["Limits:", *ROWS])}


def test_rows_that_leave_out_empty_cells_are_one_table():
    assert tables_in(["Limits:", *ROWS]) == [
        [["Item", "Oslo", "Rest"], ["Taxi", "40", ""], ["Hotel", "175", "<b>120</b>"], ["Meals", "", "30"]]
    ]


def test_a_quoted_row_is_marked_within_its_table():
    answer = cited(quoted_rows(ROWS[2:]), 1)
    assert answer == "| Item | Rest |\n| --- | --- |\n| Meals | 30 |\n\n[1]"
    html = render_answer(Run(answer=answer, citations=[CITATION]))
    assert [row.count("Meals") for row in html.split("<tr") if 'class="asked"' in row] == [1]
    assert "&lt;b&gt;120" in html and 'class="cite"' in html


def test_a_source_is_left_out_although_the_answer_skips_a_row():
    citation = CITATION | {"quote": CITATION["passage"]}
    assert unrepeated_quote(citation, Run(answer=f"Limits:\n\n{quoted_rows(ROWS[2:])}")) == ""
    assert "Item: Meals; Rest: 30" in unrepeated_quote(citation, Run(answer="Meals are capped. [1]"))


def test_a_table_that_is_not_the_sources_is_left_alone():
    assert "Hotel" not in render_answer(Run(answer=quoted_rows(["Item: Meals | Rest: 31"]), citations=[CITATION]))


def test_neither_a_source_nor_a_step_repeats_the_answer(cast, signed_in, make_run):
    said = "Receipts must reach the finance office within sixty days."
    citations = [CITATION | {"quote": said}, CITATION | {"quote": "Late claims lapse."}]
    run = make_run(answer=f"{said} [1] [2]", citations=citations, steps=0)
    Step.objects.create(run=run, number=1, agent="policy", action="reply", observation=said)
    page = signed_in(cast.employee.user).get(reverse("chat-conversation", args=[run.conversation_id])).text
    assert (page.count(said), page.count("Late claims lapse.")) == (1, 1)
    assert '<details class="steps">' in page
