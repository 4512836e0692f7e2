"""Templates and the PDF. Set SHOTS to a folder to keep pictures of the letters."""

import io
import os
from contextlib import suppress
from datetime import date
from importlib.resources import files

import pypdfium2
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hrassist.employees.models import Column
from hrassist.errors import Refusal
from hrassist.letters import printing, services, templating
from hrassist.letters.models import Letterhead, Template
from hrassist.system import generations
from tests.hrassist.letters.conftest import approved, change, drafted, requested, reword, words_of

PAGE = "/admin/letters/template/"
TRIP = ("first_day", "last_day")
NAMES = {
    "latin": ("Nguyễn Thị Łucja", "NotoSans"),
    "cyrillic": ("Жанна Щербакова", "NotoSans"),
    "arabic": ("محمد عبد الله", "NotoSansArabic"),
    "devanagari": ("क्षितिज श्रीवास्तव", "NotoSansDevanagari"),
    "chinese": ("王秀英", "NotoSansCJK"),
}


@pytest.mark.parametrize("script", NAMES)
def test_a_name_is_printed_in_a_font_that_has_it(cast, script):
    name, font = NAMES[script]
    change(cast.employee, name=name)
    pdf = services.download(approved(requested(cast.employee, "pay", addressee=name), cast.hr), actor=cast.hr.user)
    page = pypdfium2.PdfDocument(pdf)[0]
    if folder := os.environ.get("SHOTS"):
        page.render(1.3).to_pil().save(f"{folder}/letter-{script}.png")
    assert font.encode() in pdf
    assert set(name) <= set(page.get_textpage().get_text_range())


def test_a_name_that_no_font_has_stops_the_letter(cast):
    change(cast.employee, name="ᏣᎳᎩ")
    with pytest.raises(Refusal, match="No font here can print “Ꮳ”"):
        drafted(cast.employee)


def test_the_operator_can_add_a_font(cast, settings, monkeypatch):
    monkeypatch.setattr(printing, "FONT_PACKAGES", ("manimgx_fonts",))
    monkeypatch.setattr(printing, "_fonts", printing._fonts.__wrapped__)
    change(cast.employee, name="王秀英")
    with pytest.raises(Refusal, match="No font"):
        drafted(cast.employee)
    settings.LETTER_FONTS = [str(files("manimgx_fonts_cjk"))]
    assert "王秀英" in drafted(cast.employee).body


@pytest.mark.parametrize("text", ['#read("layout.typ") *a* $b$ <c> @d // e', "{pay} {{ 7|add:1 }} %(name)s"])
def test_an_employees_text_stays_text(cast, letterhead, text):
    letter = drafted(cast.employee, "travel", addressee=text, destination=text, **dict.fromkeys(TRIP, date(2099, 1, 5)))
    printed = words_of(printing.pdf(letter, letterhead))
    assert f"To: {text}" in printed and f"visit {text} from 5 January 2099" in printed and "4,400" not in printed


def test_an_addressee_cannot_add_lines_or_reverse_the_text(cast):
    assert drafted(cast.employee, addressee="Bank\n\nWe\u202e confirm\0").to == "To: Bank We confirm"


@pytest.mark.parametrize(
    "body", ["{salary}", "{name.__class__}", "{pay!r}", "{{ name }}", "{% debug %}", "{name", "{}"]
)
def test_a_template_with_anything_but_known_fields_is_refused(cast, signed_in, body):
    page = signed_in(cast.hr.user).post(f"{PAGE}pay/", {"title": "Pay", "body": f"Dear all. {body}"})
    assert "There is no field called" in page.text or "A brace stands alone" in page.text
    assert not Template.objects.exists()


@given(st.lists(st.sampled_from(["{", "}", "name", "{name}", "\n", "\u200b", " ", "é"])).map("".join))
def test_whatever_passes_the_check_can_be_filled(text):
    with suppress(Refusal):
        templating.check(text)
        assert not {"{", "}"} & set(templating.fill(text, {"name": "Ana"}))


def test_a_template_can_use_the_companys_own_columns_unless_they_are_withheld(cast):
    reword("{name} has locker {locker}, and reports to {manager}.")
    assert drafted(cast.employee).body == "Tariq Whitlock has locker K-41, and reports to Odile Marchetti."
    Column.objects.filter(key="locker").update(is_withheld=True)
    generations.advance(generations.EMPLOYEES)
    with pytest.raises(Refusal, match="lacks: locker"):
        drafted(cast.employee)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"hire_date": None, "position": " "}, "lacks: hire date; position"),
        ({"pay_period": ""}, "lacks: pay"),
        ({"pay_currency": ""}, "lacks: pay"),
        ({"state": "left"}, "current job"),
        ({"hire_date": date(2099, 1, 1)}, "current job"),
    ],
)
def test_a_missing_value_stops_the_letter(cast, fields, cause):
    change(cast.employee, **fields)
    with pytest.raises(Refusal, match=cause):
        drafted(cast.employee, "pay")


def test_hr_saves_a_letterhead_with_a_logo_and_sees_a_sample(cast, signed_in):
    hr, form = signed_in(cast.hr.user), {"company": "Fernhill plc", "signatory": "People", "paper": "us-letter"}
    drawing = SimpleUploadedFile("logo.png", b"<svg xmlns='http://www.w3.org/2000/svg'/>")
    assert "must be a PNG or JPEG" in hr.post(f"{PAGE}letterhead/", {**form, "picture": drawing}).text
    assert Letterhead.current().company == "Fernhill Studio Ltd"

    Image.new("RGB", (900, 500), "teal").save(picture := io.BytesIO(), "JPEG")
    hr.post(f"{PAGE}letterhead/", {**form, "picture": SimpleUploadedFile("logo.jpg", picture.getvalue())})
    sample = hr.get(f"{PAGE}pay/sample/").content
    page = pypdfium2.PdfDocument(sample)[0]
    if folder := os.environ.get("SHOTS"):
        page.render(1.3).to_pil().save(f"{folder}/letter-sample.png")
    assert page.get_size() == (612, 792) and list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    assert all(words in words_of(sample) for words in ("Fernhill plc", "Their pay is [pay]", "confirms nothing"))
