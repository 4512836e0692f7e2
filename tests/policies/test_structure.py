"""Notes, numbers, hidden text and navigation, in the formats that are plain text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrassist.errors import Refusal
from policies.readers import Kind, read
from tests.policies.test_html_reader import text


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", "<p>It is €700<sup>1</sup>.<p>Ask.<p><sup>1</sup> Before tax."),
        ("a.html", "<p>It is €700<sup><a href=#n>[1]</a></sup>.<p>Ask.<ol><li id=n><p>Before tax. <a href=#r>↩</a>"),
        (
            "a.html",
            "<style>.up{vertical-align:super}</style><p>It is €700<span class=up>1</span>.<p>Ask.<p>1 Before tax.",
        ),
        ("a.md", "It is €700[^1].\n\nAsk.\n[^1]: Before tax."),
        ("a.txt", "It is €700¹.\n\nAsk.\n\nNote 1: Before tax."),
    ],
)
def test_a_note_joins_its_paragraph(name, source):
    assert text(source, name) == "It is €700. (Before tax.)\nAsk."


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("It is €700<sup>1</sup>.", "It is €700 ¹."),
        ("It is €700<sup>1</sup>.<p>1 May is free.", "It is €700 ¹.\n1 May is free."),
        ("Take 1<sup>1</sup>/<sub>2</sub> days by the 1<sup>st</sup>.", "Take 1 1/2 days by the 1st."),
        ("Rooms have 9 m<sup>2</sup>.<p><sup>2</sup> Or more.", "Rooms have 9 m².\n² Or more."),
        (
            "<table><tr><th>Site<th>Fee<tr><td>Dock<td>€7<sup>1</sup></table><p><sup>1</sup>Daily.",
            "Site: Dock | Fee: €7 (Daily.)",
        ),
    ],
)
def test_a_superscript_never_changes_a_figure(source, shown):
    assert text(f"<p>{source}") == shown


@pytest.mark.parametrize(
    ("css", "is_shown"),
    [
        (".old{display:none}", False),
        ("main > p:first-child, .x{visibility:hidden}", False),
        (".old{text-decoration:line-through}", False),
        ("@media screen{#a{display:none}}", False),
        ("p{display:none!important} .old{display:block} .new{display:block!important}", False),
        ("@media print{.old{display:none}}", True),
        ("@media (max-width:600px){.old{display:none}}", True),
        ("#a{display:block} .old{display:none}", True),
        (".old::before, .old:hover{display:none} p:{{", True),
    ],
)
def test_a_pages_own_styles_decide_what_is_shown(css, is_shown):
    page = f"<style>{css}</style><main><p class=old id=a>It was $9.</p><p class=new>It is $12.</p></main>"
    assert text(page) == "It was $9.\n" * is_shown + "It is $12."


def test_a_folded_section_is_read():
    page = "<style>.fold{display:none}</style><button aria-controls=a aria-expanded=false>Bikes</button>"
    assert "Lock it." in text(page + "<div class=fold id=a>Lock it.</div>")


def test_hidden_html_in_markdown_is_left_out():
    assert (
        text('It is <span style="display:none">$9 </span>$12 for <your name>.', "a.md") == "It is $12 for <your name>."
    )


def test_too_many_style_rules_are_refused():
    with pytest.raises(Refusal, match=r"guide\.html .* style rules"):
        text("<style>" + ".a{display:none}" * 2001 + "</style><p>Hello.")


def test_links_to_other_pages_are_navigation_but_a_form_is_not():
    links = '<a href="../index.html">← Back to start</a><p>Lock it.<p><a href="https://example.org/f">Claim form</a>'
    assert text(links + '<p><a href="cars.html">Next</a> | <a href="/">Home</a>') == "Lock it.\nClaim form"


def outline(source, name="a.md"):
    return [(b.number, b.text) if b.number else b.text for b in read(source.encode(), name).blocks]


def test_a_no_break_space_after_a_mark_counts_as_a_space():
    blocks = read("#\xa0Guide\n\n##\xa0Bikes\n\n-\xa0Lock it.".encode(), "a.md").blocks
    assert [(block.kind, block.text) for block in blocks] == [(Kind.HEADING, "Bikes"), (Kind.ITEM, "Lock it.")]


def test_numbers_are_kept_apart_from_the_words():
    source = "# Guide\n## 1 Bikes\n1.1 Lock it.\n\n1.2 Light it.\n\n7.5 Hours make a day.\n## 2 Cars\n3. Park.\n4. Pay."
    assert outline(source) == [
        *(("1", "Bikes"), ("1.1", "Lock it."), ("1.2", "Light it."), "7.5 Hours make a day."),
        *(("2", "Cars"), ("3.", "Park."), ("4.", "Pay.")),
    ]


def test_less_usual_numbers_are_read():
    source = "# Guide\n## 3-6. Bikes\nRide.\n## 8A. Cars\n8.1.Park here.\n\n8.2.Pay there.\n\n3-6 Months is usual."
    assert outline(source) == [
        *(("3-6.", "Bikes"), "Ride.", ("8A.", "Cars")),
        *(("8.1.", "Park here."), ("8.2.", "Pay there."), "3-6 Months is usual."),
    ]


def test_a_double_hyphen_after_a_number_is_no_part_of_the_heading():
    assert outline("# Guide\n## PART II -- Bikes\nRide.") == [("PART II", "Bikes"), "Ride."]


def test_what_the_contents_name_is_a_heading():
    body = "Bikes\n\nLock them up at night.\n\nCars\n\nPark them in the yard.\n\nVans. Book them a day ahead."
    blocks = read(f"# Guide\n\nContents\n\nBikes\n\nCars\n\nVans ..... 3\n\n{body}".encode(), "a.md").blocks
    assert [block.text for block in blocks if block.kind == Kind.HEADING] == ["Bikes", "Cars", "Vans"]
    assert len(blocks) == 6


def test_a_price_list_with_dotted_lines_is_no_contents_list():
    prices = ["Tea ..... 2", "Soup ..... 4", "Pie ..... 6"]
    assert outline("\n\n".join([*prices, "Pay at the till."]))[:3] == prices


def test_numbers_outrank_the_size_of_a_heading():
    source = "# Guide\n### 1.1 Bikes\nRide.\n## Tip\nOil it.\n### 1.2 Cars\nPark."
    assert [b.level for b in read(source.encode(), "a.md").blocks if b.kind == Kind.HEADING] == [3, 4, 3]


PIECES = ["<sup>", "</sup>", "1", "²", ",", "/", " ", "<p>", "<ol>", "<li id=n>", "<a href=#n>", "</a>", "<h2>", "1.1 "]
PIECES += [
    "<table><tr><td>",
    "<td>",
    "<tr>",
    "Word",
    "Contents",
    "....",
    ":",
    "<style>",
    "{",
    "}",
    "@media",
    "</style>",
]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_mixture_is_read_into_lines(pieces):
    blocks = read(("<p>Start here, and read on.</p>" + "".join(pieces)).encode(), "a.html").blocks
    assert blocks[0].text == "Start here, and read on."
    assert all(block.text.strip() for block in blocks)
