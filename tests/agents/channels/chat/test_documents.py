import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.models import Document
from policies.pages.layout import blocks


def address(chunk):
    return f"/policies/{chunk.version.document_id}/?passage={chunk.pk}"


def test_a_citation_opens_its_passage_with_the_quote_marked(tariq, make_chunk):
    make_chunk("Doors open at eight.", "Building", "Hours")
    chunk = make_chunk("Park outside. Bikes go in the <shed>.", "Building", "Parking")
    page = tariq.get(f"{address(chunk)}&from=14&to=37").text
    before, cited = page.split('id="passage"')
    assert "Doors open at eight." in before and before.count(">Building</h2>") == 1
    assert "Park outside. <mark>Bikes go in the &lt;shed&gt;.</mark>" in cited


def test_lists_and_tables_are_laid_out_again():
    text = "Bring:\n- a lock\n- a light\nFloor: One | Racks: 4\nFloor: Two | Racks: 9"
    assert [(block.kind, block.headers, block.rows) for block in blocks(text, range(0))] == [
        ("paragraph", [], [["Bring:"]]),
        ("list", [], [["a lock"], ["a light"]]),
        ("table", ["Floor", "Racks"], [["One", "4"], ["Two", "9"]]),
    ]


def test_a_row_with_an_empty_cell_stays_in_its_table():
    (table,) = blocks("Floor: One | Racks: 4 | Pump: yes\nFloor: Two | Pump: no", range(0))
    assert table.rows == [["One", "4", "yes"], ["Two", "", "no"]]


@given(st.lists(st.sampled_from(["a", "<", "- ", " | ", ": ", "\n"])).map("".join), st.integers(), st.integers())
def test_layout_keeps_the_words_and_escapes_them_wherever_the_quote_falls(text, start, stop):
    def shown(quote):
        return "".join(cell for block in blocks(text, quote) for row in block.rows for cell in row)

    plain = re.sub("</?mark>", "", shown(range(start, stop)))
    assert plain == shown(range(0)) and "<" not in plain
    if " | " not in text:
        assert re.sub("[^a<]", "", html.unescape(plain)) == re.sub("[^a<]", "", text)


def test_a_citation_of_a_replaced_version_says_so(tariq, make_chunk):
    old = make_chunk("Bikes go in the yard.", status="replaced")
    new = make_chunk("Bikes go in the shed.")
    page = tariq.get(address(old)).text
    assert "since been replaced" in page and new.text in page and old.text not in page
    assert "since been replaced" not in tariq.get(address(new)).text


def test_a_citation_of_a_deleted_document_says_so(tariq, make_chunk):
    url = address(make_chunk("Bikes go in the shed."))
    Document.objects.all().delete()
    response = tariq.get(url)
    assert response.status_code == 404 and "has been deleted" in response.text


def test_a_document_hidden_from_the_viewer_is_neither_listed_opened_nor_suggested(tariq, make_chunk):
    chunk = make_chunk("Bicycle parking is in the shed.", "Bicycle parking")
    assert "Office Guide" in tariq.get("/policies/").text and "bicycle parking" in tariq.get("/").text
    Document.objects.update(hr_only=True)
    assert "Office Guide" not in tariq.get("/policies/").text and "bicycle parking" not in tariq.get("/").text
    assert tariq.get(address(chunk)).status_code == 404


@pytest.mark.parametrize("query", ["&from=x&to=", "&from=9&to=2", f"&passage={'9' * 30}"])
def test_nonsense_in_the_address_still_shows_the_document(tariq, make_chunk, query):
    assert "Bikes go in the shed." in tariq.get(address(make_chunk("Bikes go in the shed.")) + query).text
