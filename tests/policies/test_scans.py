from io import BytesIO

import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from hrassist.errors import Refusal
from policies import readers
from policies.readers import Kind, pictures, scans
from policies.readers.scans.engine import Text
from policies.readers.scans.page import doubtful_figures


def printed_page():
    canvas = Canvas(output := BytesIO())
    for text, font, size, x, y in [
        ("Depot Guide", "Helvetica-Bold", 22, 72, 760),
        ("Safety boots", "Helvetica-Bold", 11, 72, 720),
        ("The company pays up to $125 a year for safety boots.", "Helvetica", 11, 72, 700),
        ("Drivers also get $300 for a winter coat.", "Helvetica", 11, 72, 676),
        ("Laces are replaced after 7 9 months.", "Helvetica", 11, 72, 560),
        *((text, "Helvetica-Bold", 11, x, 640) for text, x in (("Grade", 72), ("Pairs", 200))),
        *((text, "Helvetica", 11, x, 620) for text, x in (("Loader", 72), ("3", 200))),
        *((text, "Helvetica", 11, x, 600) for text, x in (("Clerk", 72), ("2", 200))),
    ]:
        canvas.setFont(font, size)
        canvas.drawString(x, y, text)
    canvas.line(70, 679, 265, 679)
    old = 72 + canvas.stringWidth("Laces are replaced after ")
    canvas.line(old, 563.2, old + 6.1, 563.2)
    canvas.line(old + 9.2, 558.5, old + 15.3, 558.5)
    canvas.save()
    return pdfium.PdfDocument(output.getvalue())[0].render(200 / 72).to_pil().convert("L")


def saved(picture, kind, **options):
    picture.save(output := BytesIO(), kind, **options)
    return output.getvalue()


def test_a_crooked_scan_that_is_upside_down_is_read_with_its_structure_and_without_struck_words():
    page = printed_page().rotate(181.5, Image.Resampling.BICUBIC, fillcolor=255)
    data, seen = saved(page, "TIFF", save_all=True, append_images=[Image.new("L", (400, 600), 255)]), []
    reading = readers.read(data, "guide.tif", scans.Recognition(on_page=lambda: seen.append(1)))
    assert reading.title == "Depot Guide"
    assert [(block.kind, block.text) for block in reading.blocks] == [
        (Kind.HEADING, "Safety boots"),
        (Kind.PARAGRAPH, "The company pays up to $125 a year for safety boots."),
        (Kind.ROW, "Grade: Loader | Pairs: 3"),
        (Kind.ROW, "Grade: Clerk | Pairs: 2"),
        (Kind.PARAGRAPH, "Laces are replaced after 9 months."),
    ]
    assert (reading.recognised_pages, reading.pages_without_text, len(seen)) == ((1,), (2,), 2)
    assert sum("struck out were left out" in text for _, text in reading.recognition_doubts) == 2


@pytest.mark.parametrize(
    ("text", "unsure", "figures"),
    [
        ("Up to $180.", "8", ["$180"]),
        ("Up to $180.", "U", []),
        ("Up to 1O days", "", ["1O"]),
        ("5lb on the 1st", "", []),
    ],
)
def test_a_figure_is_doubtful_if_a_character_of_it_is(text, unsure, figures):
    assert doubtful_figures(Text(text, [0.5 if each == unsure else 1 for each in text])) == figures


def test_a_photo_is_turned_as_its_camera_says_and_loses_its_metadata():
    notes = Image.Exif()
    notes[0x0112], notes[0x013B] = 6, "Ana Reyes"
    data = pictures.as_pdf(saved(Image.new("RGB", (600, 400)), "JPEG", exif=notes, comment="Ana Reyes"), "a.jpg")
    width, height = pdfium.PdfDocument(data)[0].get_size()
    assert height > width and b"Ana Reyes" not in data


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: saved(Image.new("L", (64, 64)), "PNG"), "too small"),
        (lambda: saved(Image.new("1", (9000, 9000)), "PNG"), "million pixels"),
        (lambda: saved(Image.effect_noise((400, 400), 50), "PNG")[:5000], "is damaged"),
        (lambda: b"Plain words.", "is not a PNG"),
    ],
)
def test_a_bad_picture_is_refused_by_name(make, cause):
    with pytest.raises(Refusal, match=rf"a\.png .*{cause}"):
        readers.read(make(), "a.png")


def test_too_many_scanned_pages_and_a_recogniser_that_stops_are_refusals(monkeypatch):
    with pytest.raises(Refusal, match="limit of 500 scanned pages"):
        scans.recognise(b"", range(1, 502), "a.pdf", scans.IN_FULL)
    monkeypatch.setattr(scans, "_run", lambda data, pages: iter([{"spans": []}]))
    with pytest.raises(Refusal, match=r"stopped at page 7 of a\.pdf"):
        scans.recognise(b"", [3, 7], "a.pdf", scans.IN_FULL)
