import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.display.rendering import render_answer
from agents.models import Run

SOURCES = [{"document": "Guide", "url": "/policies/1/?passage=4#passage"}, {"document": "Rota", "url": "/policies/2/"}]


def html(answer, citations=SOURCES):
    return render_answer(Run(answer=answer, citations=citations))


def test_bold_lists_quotes_and_tables_are_rendered_without_inline_style():
    page = html("**Nine** days\n\n- one\n\n> said\n\n| A | B |\n|---|--:|\n| x | 2 |")
    for expected in ("<strong>Nine</strong>", "<li>one</li>", "<blockquote>", '<td class="align-right">2</td>'):
        assert expected in page
    assert "style=" not in page


def test_marks_link_to_the_citations_in_order():
    assert re.findall(r'href="([^"]+)"', html("Yes [2][1].")) == [SOURCES[1]["url"], SOURCES[0]["url"]]


@pytest.mark.parametrize("answer", ["[3]", "[0]", "`[1]`", r"\[1\]"])
def test_a_mark_that_is_escaped_or_has_no_citation_stays_text(answer):
    assert "<a" not in html(answer)


@pytest.mark.parametrize("url", ["javascript:void(0)", "//example.com/", "https://example.com/", ""])
def test_a_citation_never_links_off_the_site(url):
    assert html("[1]", [{"document": "Guide", "url": url}]) == "<p>[1]</p>\n"


def test_multiplication_signs_survive():
    assert html("2*3*(4+1)") == "<p>2*3*(4+1)</p>\n"


PIECES = ["<b>", "<img src=x>", "![a](/b)", "[a](/b)", "<http://example.com>", "[1]", "**", "`", "\n", "> ", "- ", '"']


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_answer_yields_raw_html_an_image_or_a_link_of_its_own(answer):
    for tag in re.findall(r"<(\w[^>]*)>", html(answer)):
        assert tag in {"p", "br", "strong", "em", "code", "pre", "blockquote", "ul", "li"} or tag.startswith(
            ('a class="cite" href="/policies/1/', "code class=")
        )
