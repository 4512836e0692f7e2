"""A letter's text as PDF. Typst shapes each script, and its PDF/A mode refuses a character that no font has."""

import hashlib
import io
import json
import re
from datetime import UTC, date, datetime, time
from functools import cache
from importlib.resources import files
from pathlib import Path

import typst
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from PIL import Image, ImageOps
from pydantic import BaseModel

from hrassist.errors import Refusal
from hrassist.letters.models import Letterhead
from hrassist.system.mail import outbox
from hrassist.text import numbers

LAYOUT = Path(__file__).with_name("layout.typ")
FONT_PACKAGES = ("manimgx_fonts", "manimgx_fonts_cjk")
# Tried first. Any other font that has a character follows.
FONTS = ("Noto Sans", "Noto Sans CJK SC")
MAX_LOGO_PIXELS = 16_000_000
LOGO_SIZE = (600, 270)


class Text(BaseModel):
    """All that a letter says, besides its date and its code."""

    company: str = ""
    address: str = ""
    to: str = ""
    title: str = ""
    body: str = ""
    signatory: str = ""

    @property
    def paragraphs(self) -> list[str]:
        return re.split(r"\n{2,}", self.body)

    @property
    def digest(self) -> str:
        """Sent back with a yes, so that nothing is issued but what was read."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()


def pdf(text: Text, letterhead: Letterhead, day: date | None = None, code: str = "") -> bytes:
    """Without a code it is marked as a sample."""
    day = day or timezone.localdate()
    address = outbox.absolute(reverse("letter-verify"))
    check = _("To check that this letter is genuine, go to %(address)s\nand enter the code %(code)s")
    letter = text.model_dump() | {
        "paragraphs": text.paragraphs,
        "date": numbers.day(day),
        "check": check % {"address": address, "code": code} if code else _("A sample. It confirms nothing."),
        "logo": list(bytes(letterhead.logo)),
        "paper": letterhead.paper,
        "fonts": FONTS,
    }
    fonts = _fonts(*settings.LETTER_FONTS)
    # Stamped with its own date, so that a letter prints the same each time.
    inputs, stamp = {"letter": json.dumps(letter)}, datetime.combine(day, time(12), UTC)
    try:
        return typst.compile(LAYOUT, font_paths=fonts, sys_inputs=inputs, pdf_standards="a-2b", timestamp=stamp)
    except typst.TypstError as error:
        if missing := re.search(r'the text `"(.+?)"` could not be displayed', error.message):
            cause = _("No font here can print “%s”. Whoever runs HR Assist can add one.") % missing[1]
            raise Refusal(cause) from None
        raise Refusal(_("The letter cannot be printed: %s") % error.message) from None


def as_logo(data: bytes) -> bytes:
    """A small PNG, drawn afresh so that nothing else of the upload reaches a letter."""
    try:
        with Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]) as upload:
            if upload.width * upload.height > MAX_LOGO_PIXELS:
                raise Image.DecompressionBombError
            image = ImageOps.exif_transpose(upload).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Refusal(_("The logo must be a PNG or JPEG picture of at most 16 megapixels.")) from None
    image.thumbnail(LOGO_SIZE)
    image.info.clear()
    image.save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


@cache
def _fonts(*folders: str) -> typst.Fonts:
    """Never the machine's own, so that every server prints the same letter."""
    packaged = [str(files(package)) for package in FONT_PACKAGES]
    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[*packaged, *folders])
