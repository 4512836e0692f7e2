"""Serves an uploaded file so that nothing in it runs as a page of this site."""

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from policies.models import Version


def original(version: Version, *, inline: bool) -> HttpResponse:
    """Only a PDF that was read as one opens in the browser. Anything else, HTML above all, is an attachment."""
    try:
        with version.file.open("rb") as file:
            data = file.read()
    except (OSError, ValueError):
        raise Http404 from None
    inline = inline and version.is_pdf and b"%PDF-" in data[:1024] and version.chunks.exists()
    response = HttpResponse(data, content_type="application/pdf" if inline else "application/octet-stream")
    response["Content-Disposition"] = content_disposition_header(not inline, version.filename) or "attachment"
    response["X-Content-Type-Options"] = "nosniff"
    # A sandbox would switch off some browsers' own PDF viewer.
    response["Content-Security-Policy"] = "script-src 'none'; frame-ancestors 'none'" if inline else "sandbox"
    return response
