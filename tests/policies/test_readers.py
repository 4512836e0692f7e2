import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.errors import Refusal
from policies import readers
from policies.passages import chunking
from policies.readers import Kind, Link


def sections(text, name="guide.txt"):
    return [(" > ".join(p.headings), p.text) for p in chunking.split(readers.read(text.encode(), name))]


def markdown(text):
    return sections(text, "guide.md")


def test_markdown_keeps_the_heading_path_without_title_numbers_or_front_matter():
    text = "---\nowner: People\n---\nGuide\n=====\n\nHello.\n\nA. Bikes\n---\n\n### 1.2 Locks\n\nUse *two* `locks`."
    assert markdown(text) == [("", "Hello."), ("Bikes > Locks", "Use two locks.")]
    assert readers.read(text.encode(), "x.md").title == "Guide"


def test_text_between_two_rules_is_not_front_matter():
    assert markdown("---\n\nLock your bike.\n\n---\n\nWear a helmet.") == [("", "Lock your bike.\nWear a helmet.")]


def test_several_titles_stay_in_the_path_and_none_names_the_document():
    text = "# Bikes\nLock them.\n# Cars\nPark them."
    assert markdown(text) == [("Bikes", "Lock them."), ("Cars", "Park them.")]
    assert readers.read(text.encode(), "getting_to-work.md").title == "Getting to work"


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("t.md", "| Site | Spaces |\n|---|---|\n| Dock | **12** |\n| Mill | 4 |"),
        ("t.md", "<table><tr><th>Site<th>Spaces\n\n<tr><td>Dock<td><p>12</p><tr><td>Mill</td><td>4</td></table>"),
        ("t.txt", "Site | Spaces\n-----|-----\nDock | 12\nMill | 4"),
        ("t.txt", "Site\tSpaces\nDock\t12\nMill\t4"),
        ("t.txt", "Site     Spaces\nDock     12\nMill     4"),
    ],
)
def test_each_table_row_carries_its_headers(name, table):
    assert sections(table, name) == [("", "Site: Dock | Spaces: 12\nSite: Mill | Spaces: 4")]


def test_an_empty_cell_does_not_shift_the_next_under_the_wrong_header():
    assert sections("Site\tBikes\tCars\nDock\t\t12\nMill\t4\t") == [
        ("", "Site: Dock | Cars: 12\nSite: Mill | Bikes: 4")
    ]


def test_a_bold_line_is_a_heading_but_a_bold_sentence_is_not():
    text = "# Guide\n## Bikes\n**Locks:**\nUse two.\n\n**Never leave a bike in the hall.**\n\nThanks."
    assert markdown(text) == [("Bikes > Locks", "Use two.\nNever leave a bike in the hall.\nThanks.")]


def test_embedded_html_is_reduced_to_the_text_a_reader_would_see():
    text = "<div>Tea &amp; <b>cake</b><!-- draft --><script>run()</script></div>\n\nAsk <your lead> for ~~3~~ 4."
    assert markdown(text) == [("", "Tea & cake\nAsk <your lead> for 4.")]


def test_markdown_blocks_keep_list_depth_and_links():
    blocks = readers.read(b"- See [the map](https://example.com/map)\n  1. Inner", "x.md").blocks
    assert [(b.kind, b.level, b.text) for b in blocks] == [(Kind.ITEM, 1, "See the map"), (Kind.ITEM, 2, "Inner")]
    assert blocks[0].links == (Link("the map", "https://example.com/map"),)


def test_a_heading_over_nothing_is_kept_as_text():
    assert markdown("# Guide\n## Bikes\nLock them.\n### Racks hold 12") == [("Bikes", "Lock them.\nRacks hold 12")]


def test_numbering_schemes_nest_in_order_of_appearance():
    text = (
        "SITE GUIDE\nI. TRAVEL\nA. Bikes\n1.\tLocks: Use two.\n2.\tLights: Use both.\n"
        "B. Cars\nPark outside.\nII. FOOD\nBring lunch."
    )
    assert sections(text) == [
        ("TRAVEL > Bikes", "- Locks: Use two.\n- Lights: Use both."),
        ("TRAVEL > Cars", "Park outside."),
        ("FOOD", "Bring lunch."),
    ]


def test_letters_that_look_like_roman_numerals_follow_their_sequence():
    letters = "ABCDEFGHIJKLMNOPQRSTUVW"
    rooms = "".join(f"{letter}. Room {letter}\nIt is warm.\n" for letter in letters)
    paths = [path for path, _ in sections(f"I. ROOMS\n{rooms}II. YARD\nIt is cold.")]
    assert paths == [f"ROOMS > Room {letter}" for letter in letters] + ["YARD"]


@pytest.mark.parametrize("dot", [".", ""])
def test_a_numbered_clause_is_not_a_heading(dot):
    text = (
        f"1{dot} Bikes\n1.1 Locks\n1.1.1 Staff must use two locks.\n1.1.2 Keys stay with you.\n\n2{dot} Cars\nNo cars."
    )
    assert sections(text) == [
        ("Bikes > Locks", "- Staff must use two locks.\n- Keys stay with you."),
        ("Cars", "No cars."),
    ]


def test_a_list_of_short_entries_is_not_an_outline():
    text = "Bring these:\n1. Helmet\n2. Lock\n3. Lights\n\nWe supply the rest."
    assert sections(text) == [("", "Bring these:\n- Helmet\n- Lock\n- Lights\nWe supply the rest.")]


def test_a_list_under_a_heading_of_the_same_scheme_does_not_end_the_section():
    text = "1. Bikes\nBring these:\n1. Helmet\n2. Lock\n\n2. Cars\nPark outside."
    assert sections(text) == [("Bikes", "Bring these:\n- Helmet\n- Lock"), ("Cars", "Park outside.")]


def test_underlines_and_short_lines_are_headings():
    text = "Guide\n=====\n\nBikes\n-----\nRide them.\n\nLocking up\n\nUse two locks.\n\nCars\n----\nPark them."
    assert sections(text) == [("Bikes", "Ride them."), ("Bikes > Locking up", "Use two locks."), ("Cars", "Park them.")]


@pytest.mark.parametrize("line", ["1.5 days are added each month.", "1.5 Days are added.", "Keep 5 spare keys"])
def test_a_figure_is_never_mistaken_for_an_outline_number(line):
    assert line in sections(line)[0][1]


@given(st.integers(45, 100))
def test_hard_wrapped_lines_are_rejoined(width):
    clause = (
        "Staff who cycle to the Harbour Road site on three or more days a week may claim 1.5 hours of workshop time "
        "from the Facilities Team, provided that they book it before the last working day of the month and bring "
        "their own parts."
    )
    wrapped = textwrap.fill(f"1. {clause}", width, subsequent_indent="   ")
    assert sections(f"GUIDE\n\nA. Bikes\n{wrapped}\nB. Cars\nPark outside.") == [
        ("Bikes", f"- {clause}"),
        ("Cars", "Park outside."),
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.key", b"text", "not a supported kind"),
        ("a.txt", b" \n", "is empty"),
        ("a.txt", b"%PDF-1.7", "is a PDF"),
        ("a.md", b"# Title\n\n<!-- soon -->\n\n---", "no text"),
        ("a.md", b"> " * 200 + b"deep", "nests"),
        ("a.md", b"- " * 200 + b"deep", "nests"),
    ],
)
def test_an_unusable_file_is_refused_by_name(name, data, cause):
    with pytest.raises(Refusal, match=f"{name} .*{cause}"):
        readers.read(data, name)


def test_an_oversized_file_is_refused():
    with pytest.raises(Refusal, match="larger than the limit"):
        readers.read(b"a" * (readers.MAX_FILE_BYTES + 1), "a.txt")


MARKUP = ["\n", "\n\n", "# ", "- ", "1. ", "I. ", "2.1 ", "**", "|", "\t", "---", "    ", "<td>", "<tr>", "<th>", "<"]
MARKUP += ["<ul>", "</table>", "<b>", "<br>", "> ", ":", ". ", "Word ", "word ", "WORD ", "é", "&#0;", "\r", "<![", "`"]


@given(st.lists(st.sampled_from(MARKUP), max_size=60), st.sampled_from(["a.txt", "a.md"]))
def test_any_text_gives_one_line_blocks_or_a_refusal(parts, name):
    try:
        reading = readers.read("".join(parts).encode(), name)
    except Refusal as refusal:
        assert name in str(refusal)
    else:
        assert reading.title
        assert all(block.text.strip() and "\n" not in block.text for block in reading.blocks)
        assert chunking.split(reading)


@given(st.lists(st.tuples(*map(st.sampled_from, (["", "- ", "1. ", "B. ", "2.1 "], ["", ".", ":"], ["\n", "\n\n"])))))
def test_plain_text_loses_no_words(shapes):
    text = "".join(f"{mark}Topic{n}x here{end}{gap}" for n, (mark, end, gap) in enumerate(shapes)) + "\nThe end."
    reading = readers.read(text.encode(), "a.txt")
    kept = " ".join(chunking.embedded_text(reading.title, p.headings, p.text) for p in chunking.split(reading))
    assert all(f"Topic{n}x here" in kept for n in range(len(shapes)))
