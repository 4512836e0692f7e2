"""A photo or scan in a picture format. It becomes a PDF, which is then read and shown like any other scan."""

from io import BytesIO

from PIL import Image, ImageOps, ImageSequence

from hrassist.errors import Refusal
from policies.readers import pdf, scans
from policies.readers.blocks import NoText, Reading

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
MAX_PIXELS = 60_000_000
# Icons, logos and holiday photos hold a few words at most.
MIN_SIDE_PIXELS = 300
MIN_WORDS = 8

_KEPT_PIXELS = 2340
_PAGE_INCHES = 11.7


def read(data: bytes, filename: str, recognition: scans.Recognition) -> Reading:
    reading = pdf.read(as_pdf(data, filename), filename, recognition)
    if sum(len(block.text.split()) for block in reading.blocks) < MIN_WORDS:
        raise NoText(f"{filename} is a picture with no text to answer from.")
    return reading


def as_pdf(data: bytes, filename: str) -> bytes:
    """The pixels alone: where and by whom a photo was taken is left behind."""
    output = BytesIO()
    too_large = Refusal(f"{filename} has more than the limit of {MAX_PIXELS // 10**6} million pixels on a page.")
    try:
        with Image.open(BytesIO(data), formats=["PNG", "JPEG", "TIFF", "WEBP"]) as picture:
            if max(picture.size) < MIN_SIDE_PIXELS:
                raise NoText(f"{filename} is a picture too small to hold text.")
            # Only in a TIFF are further frames further pages.
            for number, frame in enumerate(ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]):
                if frame.width * frame.height > MAX_PIXELS:
                    raise too_large
                if number == scans.MAX_PAGES:
                    raise Refusal(f"{filename} has more than the limit of {scans.MAX_PAGES} scanned pages.")
                page = _flattened(frame)
                page.save(output, "PDF", append=number > 0, resolution=max(page.size) / _PAGE_INCHES, quality=90)
    except Refusal:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError):
        raise Refusal(f"{filename} is damaged, or is not a PNG, JPEG, TIFF or WebP picture.") from None
    return output.getvalue()


def _flattened(frame: Image.Image) -> Image.Image:
    page = ImageOps.exif_transpose(frame)
    if page.mode.startswith("I;16"):
        page = page.convert("I").point(lambda value: value / 256)
    if page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    page = page.convert("L" if page.mode in ("1", "L", "I") else "RGB")
    page.thumbnail((_KEPT_PIXELS, _KEPT_PIXELS))
    page.info.clear()
    return page
