from hypothesis import given
from hypothesis import strategies as st

from policies.passages.chunking import MAX_CHARACTERS, TARGET_CHARACTERS, split
from policies.readers import Block, Kind, Link, Reading
from policies.readers.blocks import table_row


def texts(*blocks):
    return [passage.text for passage in split(Reading("Guide", list(blocks)))]


def test_a_long_paragraph_is_cut_between_sentences():
    paragraph = " ".join(f"Rack {n} holds 2.5 bikes, e.g. Tandems." for n in range(100))
    parts = texts(Block(Kind.PARAGRAPH, paragraph))
    assert " ".join(parts) == paragraph
    assert all(part.endswith("Tandems.") and 300 < len(part) <= TARGET_CHARACTERS for part in parts)


def test_every_part_of_a_long_list_repeats_its_lead_in_and_parent_item():
    items = [Block(Kind.ITEM, f"Tool number {n} from the workshop", 2) for n in range(80)]
    parts = texts(Block(Kind.PARAGRAPH, "You may not borrow:"), Block(Kind.ITEM, "At weekends:", 1), *items)
    assert len(parts) > 2
    assert all(part.startswith("You may not borrow:\n- At weekends:\n- Tool") for part in parts)


def test_a_lead_in_is_not_left_behind_by_its_list():
    filler = Block(Kind.PARAGRAPH, "Ride safely. " * 65 + "Really.")
    parts = texts(filler, Block(Kind.PARAGRAPH, "Bring:"), Block(Kind.ITEM, "a lock " * 70 + "too", 1))
    assert parts[0] == filler.text
    assert parts[1].startswith("Bring:\n- a lock")


def test_every_part_of_an_overlong_row_says_which_row_and_column_it_is():
    parts = texts(table_row(["Site", "Rules"], ["Dock", "Mind the water. " * 200 + "Really."]))
    assert len(parts) > 2
    assert all(part.startswith("Site: Dock | Rules: ") for part in parts)


def test_neighbouring_sections_with_the_same_heading_stay_apart():
    heading = Block(Kind.HEADING, "Note", 1)
    assert texts(heading, Block(Kind.PARAGRAPH, "One."), heading, Block(Kind.PARAGRAPH, "Two.")) == ["One.", "Two."]


@given(
    st.lists(
        st.tuples(st.sampled_from(Kind), st.integers(1, 3), st.integers(1, 400), st.sampled_from([" ", ". ", "; "])),
        max_size=12,
    )
)
def test_passages_stay_under_the_limit_and_lose_no_word(shapes):
    blocks, words = [], set()
    for number, (kind, level, size, gap) in enumerate(shapes):
        own = [f"W{number}x{n}" for n in range(size)]
        words.update(own)
        text = gap.join(own)
        blocks.append(table_row(["Key", "Value"], ["k", text]) if kind == Kind.ROW else Block(kind, text, level))
    passages = split(Reading("Guide", blocks))
    assert all(0 < len(passage.text) <= MAX_CHARACTERS for passage in passages)
    assert words <= {word.strip(".;") for p in passages for word in " ".join([*p.headings, p.text]).split()}


def test_text_without_spaces_is_still_cut():
    parts = texts(Block(Kind.PARAGRAPH, "x" * 5000))
    assert "".join(parts) == "x" * 5000
    assert max(map(len, parts)) <= MAX_CHARACTERS


def test_passages_know_their_pages_and_safe_links():
    links = (Link("map", "https://example.org"), Link("map", "javascript:go()"), Link("map", "/map"))
    blocks = [Block(Kind.PARAGRAPH, "See the map.", links=links, page=3), Block(Kind.PARAGRAPH, "Ride.", page=4)]
    [passage] = split(Reading("Guide", blocks))
    assert (passage.page, passage.line_pages, passage.links) == (3, (3, 4), links[:1])


def test_a_table_alone_under_a_subheading_keeps_its_lead_in():
    blocks = [Block(Kind.PARAGRAPH, "Daily fees:"), Block(Kind.HEADING, "Dock", 2), table_row(["Rack"], ["2"])]
    assert texts(*blocks)[-1] == "Daily fees:\nRack: 2"


def test_a_lead_in_to_subheadings_lists_them():
    sections = [block for name in "AB" for block in (Block(Kind.HEADING, name, 2), Block(Kind.PARAGRAPH, "Open."))]
    assert texts(Block(Kind.PARAGRAPH, "Our sheds are:"), *sections)[0] == "Our sheds are:\n- A\n- B"
