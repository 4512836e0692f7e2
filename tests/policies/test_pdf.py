import io
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image as Picture
from reportlab import platypus as flow
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import ParagraphStyle, getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from hrassist.errors import Refusal
from policies import readers
from policies.readers import Kind, Link, pdf
from policies.readers.pdf.columns import in_reading_order
from policies.readers.pdf.lines import page_from
from policies.readers.pdf.structure import blocks_from_lines

STYLES = getSampleStyleSheet()
PROSE = "Staff who cycle to the depot may leave their bicycles in the covered yard behind the gate. "


def p(text, style="BodyText", **options):
    return flow.Paragraph(text, STYLES[style], **options)


def header_and_footer(canvas, document):
    canvas.setFont("Helvetica", 9)
    canvas.drawString(72, 800, "Harbour Freight Staff Guide")
    canvas.drawString(280, 40, f"Page {document.page}")


def typeset(*story, columns=1, **options):
    output = io.BytesIO()
    width = 460 / columns
    frames = [flow.Frame(66 + index * width, 72, width, 700, rightPadding=14) for index in range(columns)]
    template = flow.PageTemplate(frames=frames, onPage=header_and_footer)
    flow.BaseDocTemplate(output, pageTemplates=[template], **options).build(list(story))
    return output.getvalue()


def draw(*pages, bookmarks=()):
    """A page is its lines, or None for a scan."""
    output = io.BytesIO()
    canvas = Canvas(output)
    for lines in pages:
        if lines is None:
            canvas.drawImage(ImageReader(Picture.new("L", (60, 80), 200)), 0, 0, 595, 842)
        for index, line in enumerate(lines or ()):
            canvas.drawString(72, 700 - 15 * index, line)
        for title, level in bookmarks:
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title, level)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def read(data):
    return readers.read(data, "guide.pdf")


def texts(data):
    return [block.text for block in read(data).blocks]


def test_headings_lists_and_links_are_kept_and_headers_and_footers_are_dropped():
    inner = ParagraphStyle("inner", STYLES["BodyText"], leftIndent=40, bulletIndent=24)
    reading = read(
        typeset(
            p("Staff Guide", "Title"),
            p("1. Cycling", "Heading1"),
            p(PROSE * 3),
            p("Lights", bulletText="•"),
            flow.Paragraph("Front and rear", inner, bulletText="•"),
            flow.PageBreak(),
            p("Repairs", "Heading2"),
            p('Book at <a href="https://example.org/fix">the workshop</a> first.'),
        )
    )
    assert reading.title == "Staff Guide"
    assert [(block.kind, block.level, block.text, block.page) for block in reading.blocks] == [
        (Kind.HEADING, 2, "Cycling", 1),
        (Kind.PARAGRAPH, 0, (PROSE * 3).strip(), 1),
        (Kind.ITEM, 1, "Lights", 1),
        (Kind.ITEM, 2, "Front and rear", 1),
        (Kind.HEADING, 3, "Repairs", 2),
        (Kind.PARAGRAPH, 0, "Book at the workshop first.", 2),
    ]
    assert reading.blocks[-1].links == (Link("the workshop", "https://example.org/fix"),)


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_a_paragraph_is_read_in_order_across_columns_and_pages(columns):
    text = " ".join(f"locker {number} is kept for the late shift and" for number in range(300)) + " no other."
    assert texts(typeset(p(text), columns=columns)) == [text]


@pytest.mark.parametrize("repeat", [0, 1])
@pytest.mark.parametrize("grid", [[], [("GRID", (0, 0), (-1, -1), 0.5, "black")]], ids=["aligned", "ruled"])
def test_table_rows_keep_their_headers_across_pages(grid, repeat):
    note = "Paid with the salary of the month after the claim is approved"
    rows = [["Route", "Fare", "Note"], *([f"Line {n}", f"{n}.50", p(note)] for n in range(40))]
    style = [("FONT", (0, 0), (-1, 0), "Helvetica-Bold"), ("VALIGN", (0, 0), (-1, -1), "TOP"), *grid]
    blocks = read(typeset(flow.Table(rows, [90, 70, 200], style=style, repeatRows=repeat), p(PROSE))).blocks
    assert [block.text for block in blocks] == [
        *(f"Route: Line {n} | Fare: {n}.50 | Note: {note}" for n in range(40)),
        PROSE.strip(),
    ]
    assert (blocks[0].page, blocks[39].page) == (1, 2)


def test_a_broken_word_is_mended_and_a_compound_keeps_its_hyphen():
    data = draw(["The depot offers reim-", "bursement to all part-", "time drivers."])
    assert texts(data) == ["The depot offers reimbursement to all part-time drivers."]


def test_bookmarks_give_headings_where_the_type_does_not():
    lines = ["Travel", "Book early.", "Ferries", "Sit inside.", "Meals", "Keep receipts."]
    blocks = read(draw(lines, bookmarks=[("Travel", 0), ("Ferries", 1), ("Meals", 0)])).blocks
    assert [(b.text, b.level) for b in blocks if b.level] == [("Travel", 1), ("Ferries", 2), ("Meals", 1)]


def test_cover_boilerplate_and_contents_are_dropped():
    names = ["Cycling", "Parking", "Ferries"]
    cover = [p("Staff Guide", "Title"), p("© Harbour Freight. All rights reserved."), flow.PageBreak()]
    contents = [p("Contents", "Heading2"), *(p(f"{name} ........ 3") for name in names), flow.PageBreak()]
    body = [part for name in names for part in (p(name, "Heading2"), p(PROSE))]
    assert texts(typeset(*cover, *contents, *body)) == [text for name in names for text in (name, PROSE.strip())]


def test_a_pdf_of_only_images_is_refused_as_a_scan():
    with pytest.raises(Refusal, match=r"guide\.pdf is a scan"):
        read(draw(None, None))


def test_scanned_pages_are_named_and_the_rest_is_read():
    reading = read(draw(None, ["Keep receipts."], None, None, []))
    assert [(block.text, block.page) for block in reading.blocks] == [("Keep receipts.", 2)]
    assert reading.warnings == ("Pages 1, 3–4 of guide.pdf are scans or pictures in which no text was recognised.",)
    assert reading.pages_without_text == (1, 3, 4)


def test_an_owner_password_alone_does_not_stop_reading():
    assert texts(typeset(p(PROSE), encrypt=StandardEncryption("", "owner", canCopy=0))) == [PROSE.strip()]


def swollen():
    return draw(["Text."]) + b"9 0 obj <</Filter/FlateDecode>> stream\n" + zlib.compress(b" " * 60 * 1024**2, 1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: typeset(p(PROSE), encrypt="secret"), "is encrypted"),
        (lambda: typeset(p(PROSE))[:300], "is damaged"),
        (lambda: b"Plain words.", "is not a PDF"),
        (lambda: b"", "is empty"),
        (lambda: draw([]), "has no text"),
        (swollen, "unpacks past the limit"),
    ],
)
def test_a_bad_file_is_refused_by_name(make, cause):
    with pytest.raises(Refusal, match=rf"guide\.pdf {cause}"):
        read(make())


@pytest.mark.parametrize("limit", ["pages", "characters"])
def test_a_file_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setitem(pdf.LIMITS, limit, 2)
    with pytest.raises(Refusal, match=f"limit of 2 {limit}"):
        read(draw(["One."], ["Two."], ["Three."]))


@pytest.mark.parametrize("script", ["import os; os._exit(139)", "import time; time.sleep(60)"])
def test_a_crash_or_hang_in_the_library_is_a_refusal(script, tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text(script)
    monkeypatch.setattr(pdf, "EXTRACTOR", tmp_path / "broken.py")
    monkeypatch.setitem(pdf.LIMITS, "seconds", 1)
    with pytest.raises(Refusal, match="more time or memory"):
        read(draw(["Text."]))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 12), st.sampled_from([10, 16]), st.booleans()), max_size=30)
)
def test_no_word_is_lost_wherever_it_is_placed(places):
    spans = [[f"w{n}x", 90 * x, 90 * x + 60, 14 * y, size, bold, []] for n, (x, y, size, bold) in enumerate(places)]
    page = page_from({"spans": spans, "height": 800, "rules": []}, 1)
    found = " ".join(block.text for block in blocks_from_lines(in_reading_order([page]), [], "guide.pdf"))
    assert [span[0] for span in spans if span[0] not in found] == []
