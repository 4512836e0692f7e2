"""What PDFs show without declaring it."""

import io

import pytest
from reportlab import platypus as flow
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from policies.passages.chunking import split
from policies.readers import Kind
from tests.policies.test_pdf import PROSE, draw, p, read, texts, typeset

BOLD_HEAD = ("FONT", (0, 0), (-1, 0), "Helvetica-Bold")
RULES = {"boxed": "GRID", "inner rules only": "INNERGRID"}


def painted(*painters):
    canvas = Canvas(output := io.BytesIO())
    for paint in painters:
        paint(canvas)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def test_struck_words_are_gone_and_underlined_ones_stay():
    story = [
        p("Study leave is <strike>3</strike> 8 days and the fee is <strike>£90</strike>£40, <u>paid in May</u>."),
        p(f"<strike>{PROSE * 2}</strike>"),
        p("The yard closed."),
    ]
    assert texts(typeset(*story)) == ["Study leave is 8 days and the fee is £40, paid in May.", "The yard closed."]


def test_words_struck_with_a_comment_tool_are_gone():
    def paint(canvas):
        canvas.drawString(72, 700, "Leave is 30 25 days.")
        left, right = (72 + canvas.stringWidth(text) for text in ("Leave is ", "Leave is 30"))
        corners = PDFArray([left, 711, right, 711, left, 697, right, 697])
        entries = {"Subtype": PDFName("StrikeOut"), "Rect": PDFArray([left, 697, right, 711]), "QuadPoints": corners}
        canvas._addAnnotation(PDFDictionary({"Type": PDFName("Annot"), **entries}))

    assert texts(painted(paint)) == ["Leave is 25 days."]


def test_words_under_a_white_patch_are_gone():
    def paint(canvas):
        canvas.drawString(72, 700, "Leave is")
        canvas.drawString(122, 700, "30 days.")
        canvas.setFillGray(1)
        canvas.rect(120, 695, 80, 18, stroke=0, fill=1)
        canvas.setFillGray(0)
        canvas.drawString(121, 700, "25 days.")

    assert texts(painted(paint)) == ["Leave is 25 days."]


def test_a_raised_figure_is_a_note_and_no_digit():
    story = [p("The grant is €700<super>1</super> a year."), p("Ask early."), p("<super>1</super> Before tax.")]
    assert texts(typeset(*story)) == ["The grant is €700 a year. (Before tax.)", "Ask early."]


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_merged_cell_belongs_to_all_its_rows_and_columns(rules, align):
    rows = [["Crew", "Shift", "Pay", ""], ["", "", "Day", "Night"]]
    rows += [["Deck", "Early", "£1", "£2"], ["", "Late", "£3", "£4"], ["", "Sunday", "£5", ""]]
    rows += [["Yard", "Early", "£6", "£7"]]
    merged = [((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (3, 0)), ((0, 2), (0, 4)), ((2, 4), (3, 4))]
    style = [BOLD_HEAD, (rules, (0, 0), (-1, -1), 0.5, "black"), ("VALIGN", (0, 0), (-1, -1), align)]
    assert texts(typeset(flow.Table(rows, 80, style=style + [("SPAN", *span) for span in merged]))) == [
        "Crew: Deck | Shift: Early | Pay Day: £1 | Pay Night: £2",
        "Crew: Deck | Shift: Late | Pay Day: £3 | Pay Night: £4",
        "Crew: Deck | Shift: Sunday | Pay Day / Pay Night: £5",
        "Crew: Yard | Shift: Early | Pay Day: £6 | Pay Night: £7",
    ]


def ruled(rows, *style):
    return flow.Table(rows, 120, style=[("GRID", (0, 0), (-1, -1), 0.5, "black"), *style])


def test_a_table_keeps_its_header_past_footnotes_and_each_page_its_own_notes():
    story = [ruled([["Perk", "Crew", "Office"], ["Boots", p("Yes<super>1</super>"), "No"]], BOLD_HEAD)]
    story += [flow.Spacer(0, 30), p("<super>1</super> One pair."), flow.PageBreak()]
    story += [ruled([["Meals", p("Yes<super>1</super>"), "No"], ["Desk", "No", "Yes"]])]
    assert texts(typeset(*story, flow.Spacer(0, 30), p("<super>1</super> At sea."))) == [
        "Perk: Boots | Crew: Yes (One pair.) | Office: No",
        "Perk: Meals | Crew: Yes (At sea.) | Office: No",
        "Perk: Desk | Crew: No | Office: Yes",
    ]


def test_a_header_left_alone_at_the_foot_of_a_page_names_the_rows_on_the_next():
    story = [p(PROSE), ruled([["If you", "Then"]], BOLD_HEAD), flow.PageBreak()]
    story += [ruled([["ride in", "use the yard"], ["drive in", "use the street"]])]
    assert texts(typeset(*story))[1:] == [
        "If you: ride in | Then: use the yard",
        "If you: drive in | Then: use the street",
    ]


def test_a_figure_in_brackets_after_its_word_is_no_item():
    lines = ["Keys come back within fourteen", "(14) days of your last shift."]
    assert texts(typeset(p("Keys", "Heading2"), *map(p, lines)))[-1] == " ".join(lines)


def test_the_contents_end_where_their_first_entry_opens_the_body():
    names = ["Welcome", "Scope", "Bikes"]
    short = "This guide is for the crews and<br/>for the staff of<br/>the yard and of<br/>the office."
    story = [p("Contents", "Heading1"), *(p(f"{name} ........ 2") for name in names), flow.PageBreak()]
    story += [part for name in [*names, "Welcome"] for part in (p(name, "Heading2"), p(short))]
    blocks = read(typeset(p("Staff Guide", "Title"), *story)).blocks
    assert [block.text for block in blocks if block.kind == Kind.HEADING] == [*names, "Welcome"]


def placed(*pieces):
    def paint(canvas):
        for piece in pieces:
            canvas.drawString(*piece)

    return painted(paint)


def test_cells_centred_beside_taller_ones_keep_their_rows():
    pieces = [(72, 700, "Boots"), (250, 700, "Stores"), (72, 684, "Coats for the"), (72, 670, "Night Crew")]
    pieces += [(250, 677, "Yard"), (72, 654, "Gloves"), (250, 654, "Dock")]
    assert texts(placed(*pieces)) == ["Boots: Stores", "Coats for the Night Crew: Yard", "Gloves: Dock"]


def test_a_cell_that_nearly_touches_the_next_column_stays_apart():
    rows = [("Deck", "4 weeks"), ("Night crew in the yard", "6 weeks"), ("Office", "8 weeks")]
    second = 72 + stringWidth(rows[1][0], "Helvetica", 12) + 4
    pieces = [
        (x, 700 - 16 * at, cell) for at, row in enumerate(rows) for x, cell in zip((72, second), row, strict=True)
    ]
    assert texts(placed(*pieces)) == [": ".join(row) for row in rows]


def test_rows_without_rules_between_them_stay_apart():
    style = [BOLD_HEAD, ("BOX", (0, 0), (-1, -1), 1, "black"), ("LINEBELOW", (0, 0), (-1, 0), 1, "black")]
    style += [("LINEAFTER", (0, 0), (0, -1), 1, "black")]
    rows = [["Grade", "Notice"], ["A", "4 weeks"], ["B", "6 weeks"]]
    assert texts(typeset(flow.Table(rows, 80, style=style))) == [
        "Grade: A | Notice: 4 weeks",
        "Grade: B | Notice: 6 weeks",
    ]


@pytest.mark.parametrize("rules", [[], [("GRID", (0, 1), (-1, -1), 0.5, "black")]], ids=["aligned", "ruled below"])
def test_a_tall_header_above_the_rules_names_its_columns(rules):
    rows = [["Grade", "Days of paid\nshore leave"], ["Pilot", "23"], ["Master", "30"]]
    assert texts(typeset(p(PROSE), flow.Spacer(0, 20), flow.Table(rows, 90, style=[BOLD_HEAD, *rules])))[1:] == [
        "Grade: Pilot | Days of paid shore leave: 23",
        "Grade: Master | Days of paid shore leave: 30",
    ]


def test_a_name_given_once_without_rules_is_carried_down_with_doubt():
    rows = [["Crew", "Shift", "Pay"], ["Deck", "Early", "£1"], ["", "Late", "£3"], ["Yard", "Early", "£6"]]
    reading = read(typeset(flow.Table(rows, 80, style=[BOLD_HEAD])))
    assert reading.blocks[1].text == "Crew: Deck | Shift: Late | Pay: £3"
    assert [row.page for row in reading.doubtful_tables] == [1]


def test_shading_tells_rows_apart():
    names = [
        p("Cleanings and x-rays<br/>Sealants<br/>Fluoride"),
        p("Fillings<br/>Root canals"),
        p("Crowns<br/>Bridges"),
    ]
    rows = [["Care", "In network", "Outside"], *([name, f"{90 - n}%", f"{50 - n}%"] for n, name in enumerate(names))]
    style = [BOLD_HEAD, ("ROWBACKGROUNDS", (0, 1), (-1, -1), ["#eeeeee", None]), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    found = texts(typeset(flow.Table(rows, [200, 90, 90], [20, 50, 50, 50], style=style)))
    assert found[1] == "Care: Fillings Root canals | In network: 89% | Outside: 49%"


SECTIONS = ["I. TRAVEL", "A. Bikes", "B. Ferries", "II. MEALS", "III. LEAVING"]


@pytest.mark.parametrize("has_contents", [True, False])
def test_numbered_headings_in_body_type_are_sections_beside_a_bold_pledge(has_contents):
    story = [p("Staff Guide", "Title"), p("OUR PLEDGE", "Heading3"), p("We keep secrets."), flow.PageBreak()]
    if has_contents:
        story += [
            p("TABLE OF CONTENTS"),
            p("PAGE"),
            *(p(f"{name} {'.' * 40} XX") for name in SECTIONS),
            flow.PageBreak(),
        ]
    story += [part for name in SECTIONS for part in (p(name), p(PROSE * 2))]
    assert [passage.headings for passage in split(read(typeset(*story)))] == [
        ("OUR PLEDGE",),
        ("TRAVEL",),
        ("TRAVEL", "Bikes"),
        ("TRAVEL", "Ferries"),
        ("MEALS",),
        ("LEAVING",),
    ]


def test_a_footer_is_dropped_though_text_crowds_it_and_its_numbers_start_late():
    def page(number):
        def paint(canvas):
            canvas.drawString(72, 400, f"Rule {'ABCDE'[number]} applies.")
            canvas.drawString(72, 118, f"Gate {'VWXYZ'[number]} is shut.")
            canvas.drawString(72, 100, f"Harbour manual {number + 140}")

        return paint

    found = " ".join(texts(painted(*map(page, range(5)))))
    assert ("manual" in found, found.count("is shut")) == (False, 5)


def test_a_slogan_on_the_cover_is_no_section():
    story = [p("Staff Guide", "Title"), p("Moving the harbour", "Heading2"), flow.PageBreak()]
    story += [part for name in ("Bikes", "Cars", "Vans") for part in (p(name, "Heading3"), p(PROSE))]
    assert [passage.headings for passage in split(read(typeset(*story)))] == [(), ("Bikes",), ("Cars",), ("Vans",)]


def test_a_continued_heading_opens_no_section():
    story = [p("Bikes", "Heading2"), p("Lock them."), p("Cars", "Heading2"), p("Park them."), flow.PageBreak()]
    blocks = read(typeset(*story, p("Cars (continued)", "Heading2"), p("Nose first."))).blocks
    assert [block.text for block in blocks if block.kind == Kind.HEADING] == ["Bikes", "Cars"]


def test_a_misstored_ligature_is_mended_and_names_are_not():
    data = draw(["Give wriEen notice and aEend the PayEx meeting."])
    assert texts(data) == ["Give written notice and attend the PayEx meeting."]
