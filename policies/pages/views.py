"""The policies as an employee reads them."""

from typing import cast
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from policies.models import Chunk, Version, VersionQuerySet
from policies.pages import downloads
from policies.pages.layout import lay_out

DOCUMENTS_PER_PAGE = 50
EARLIEST_FIRST = F("effective_from").asc(nulls_first=True)


@login_required
@never_cache
@require_safe
def document_list(request: HttpRequest) -> HttpResponse:
    versions = _readable(request).published().order_by("document__title", "document_id", EARLIEST_FIRST)
    page = Paginator(versions, DOCUMENTS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "policies/list.html", {"page": page})


@login_required
@never_cache
@require_safe
def document(request: HttpRequest, pk: int) -> HttpResponse:
    """`?passage=` names a chunk to point out; `from` and `to` are the offsets of the quoted words in it.

    It shows the version that holds that passage, or the one `?version=` names, or else the one in force.
    """
    back = _conversation_left(request)
    cited_pk = _number(request, "passage")
    live = list(_readable(request).searchable().filter(document__pk=pk).order_by(EARLIEST_FIRST))
    published = [each for each in live if each.status == Version.Status.READY]
    cited_in = Chunk.objects.filter(pk=cited_pk or 0).values_list("version_id", flat=True).first()
    wanted = cited_in or _number(request, "version")
    version = next((each for each in live if each.pk == wanted), published[0] if published else None)
    if version is None:
        # One page for deleted and restricted alike, so that it does not reveal which documents exist.
        return render(request, "policies/gone.html", {"back": back}, status=404)
    quote = range(_number(request, "from") or 0, _number(request, "to") or 0)
    passages = list(lay_out(version.shown_title, version.chunks.order_by("position"), cited_pk, quote))
    context = {
        "version": version,
        "other_versions": [each for each in published if each != version],
        "passages": passages,
        "citation_outdated": cited_pk is not None and not any(passage.is_cited for passage in passages),
        "back": back,
    }
    return render(request, "policies/document.html", context)


@login_required
@never_cache
@require_safe
def download(request: HttpRequest, pk: int, inline: bool = False) -> HttpResponse:
    if (version := _readable(request).filter(pk=pk).first()) is None:
        return render(request, "policies/gone.html", status=404)
    serve = downloads.original if cast(User, request.user).is_hr else downloads.reading_copy
    return serve(version, inline=inline)


def _readable(request: HttpRequest) -> VersionQuerySet:
    return Version.objects.readable_by(Viewer.of(cast(User, request.user))).select_related("document")


def _number(request: HttpRequest, name: str) -> int | None:
    try:
        return int(request.GET.get(name, ""))
    except ValueError:
        return None


def _conversation_left(request: HttpRequest) -> str:
    """The path of the conversation whose citation led here, if one did."""
    referrer = request.headers.get("Referer", "")
    path = urlsplit(referrer).path if url_has_allowed_host_and_scheme(referrer, request.get_host()) else ""
    return path if path.startswith("/chat/") else ""
