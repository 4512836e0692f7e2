import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrassist.errors import Refusal
from policies.passages.chunking import split
from policies.readers import read


def text(source, name="guide.html"):
    return "\n".join(part.text for part in split(read(source if isinstance(source, bytes) else source.encode(), name)))


def test_only_the_visible_main_content_is_read():
    page = """<title>Intranet</title><header>Logo</header><div>Sign in</div><main><nav>Home</nav><h1>Bikes</h1>
        <script>go()</script><style>p{}</style><p hidden>Old</p><p style="display: none">Older</p>
        <p>Lock <span aria-hidden="true">icon</span>it.<p>Light it.</main><footer>Legal</footer>"""
    assert (read(page.encode(), "a.html").title, text(page)) == ("Bikes", "Lock it.\nLight it.")


@pytest.mark.parametrize(
    "label, encoding, words",
    [("iso-8859-2", "iso8859-2", "Śląsk"), ("latin1", "cp1252", "€5"), ("latin1", "utf-8", "é"), ("", "utf-16", "é")],
)
def test_the_encoding_is_declared_or_sniffed(label, encoding, words):
    assert text(f'<meta charset="{label}"><p>{words}</p>'.encode(encoding)) == words


def test_merged_cells_count_wherever_they_reach():
    page = """<table><tr><th rowspan=2>Site<th colspan=2>Hours<tr><th>From<th>To
        <tr><td rowspan=2>Dock<td>7<td rowspan=2>19<tr><td>9</table>"""
    assert text(page).split("\n") == [f"Site: Dock | Hours From: {hour} | Hours To: 19" for hour in (7, 9)]


def test_a_table_without_column_names_is_marked_as_doubtful():
    sure, doubtful = "<tr><th>Site<th>From<th>To<tr><td>Dock<td>7<td>9", "<tr><td>Mill<td>7<td>9<tr><td>Yard<td>8<td>9"
    reading = read(f"<table>{sure}</table><table>{doubtful}</table>".encode(), "a.html")
    assert [row.text for row in reading.doubtful_tables] == ["Mill | 7 | 9"]


def test_a_layout_table_is_read_as_text():
    page = "<table><tr><td><h1>Bikes</h1><p>Lock it.</p><td><p>Light it.</p></table>"
    assert text(page) == "Lock it.\nLight it."


def test_a_definition_keeps_its_term():
    assert text("<dl><dt>Rack<dd>A stand.<dd>A shelf.</dl><p>End.") == "Rack: A stand.\nRack: A shelf.\nEnd."


@pytest.mark.parametrize(
    "source, cause",
    [("<div>" * 9000 + "x", "200 deep"), ('<!DOCTYPE a [<!ENTITY b "c">]>&b;', "entities"), ("%PDF-1.4", "a PDF")],
    ids=["nesting", "entities", "mislabelled"],
)
def test_bad_pages_are_refused_by_name(source, cause):
    with pytest.raises(Refusal, match=f"^guide.html .*{cause}"):
        text(source)


TAGS = ["table", "tr", "td", "th", "td rowspan=3", "td colspan=2", "ul", "li", "dl", "dt", "dd", "b", "p", "h2"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")]), max_size=25))
def test_no_word_is_lost_in_tag_soup(tags):
    source = "<p>Start here.</p>" + "".join(f"{tag} w{n}x " for n, tag in enumerate(tags))
    reading = read(source.encode(), "a.html")
    found = reading.title + " ".join(block.text for block in reading.blocks)
    assert all(f"w{n}x" in found for n in range(len(tags)))
