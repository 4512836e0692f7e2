"""Serves a version as a file, so that nothing in it runs as a page of this site."""

from django.http import Http404, HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from policies.models import Version
from policies.pages.layout import lay_out
from policies.readers import pdf, pictures


def original(version: Version, *, inline: bool) -> HttpResponse:
    """For HR alone: the file may hold comments, tracked changes and hidden text."""
    if inline and _is_picture(version):
        return reading_copy(version, inline=True)
    data = _stored(version)
    return _response(data, version.filename, inline=inline and _is_read_as_pdf(version, data))


def reading_copy(version: Version, *, inline: bool) -> HttpResponse:
    """The bare pages of a PDF or a picture, or else the viewer's text as a web page."""
    name = slugify(version.shown_title, allow_unicode=True)[:100] or "policy"
    if version.is_pdf and _is_read_as_pdf(version, data := _stored(version)) and (pages := pdf.pages_only(data)):
        return _response(pages, f"{name}.pdf", inline=inline)
    if _is_picture(version):
        return _response(pictures.as_pdf(_stored(version), version.filename), f"{name}.pdf", inline=inline)
    passages = lay_out(version.shown_title, version.chunks.order_by("position"), None, range(0))
    page = render_to_string("policies/download.html", {"version": version, "passages": passages})
    return _response(page.encode(), f"{name}.html", inline=False)


def _stored(version: Version) -> bytes:
    try:
        with version.file.open("rb") as file:
            return bytes(file.read())
    except (OSError, ValueError):
        raise Http404 from None


def _is_picture(version: Version) -> bool:
    return version.filename.lower().endswith(pictures.SUFFIXES) and version.chunks.exists()


def _is_read_as_pdf(version: Version, data: bytes) -> bool:
    return version.is_pdf and b"%PDF-" in data[:1024] and version.chunks.exists()


def _response(data: bytes, filename: str, *, inline: bool) -> HttpResponse:
    """Only a PDF that was read as one opens in the browser. Anything else, HTML above all, is an attachment."""
    response = HttpResponse(data, content_type="application/pdf" if inline else "application/octet-stream")
    response["Content-Disposition"] = content_disposition_header(not inline, filename) or "attachment"
    response["X-Content-Type-Options"] = "nosniff"
    # A sandbox would switch off some browsers' own PDF viewer.
    response["Content-Security-Policy"] = "script-src 'none'; frame-ancestors 'none'" if inline else "sandbox"
    return response
