"""The policies as an employee reads them."""

from typing import cast
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from policies.layout import lay_out
from policies.models import Document, Version

DOCUMENTS_PER_PAGE = 50


@login_required
@never_cache
@require_safe
def document_list(request: HttpRequest) -> HttpResponse:
    versions = _readable(request).order_by("document__title", "pk")
    page = Paginator(versions, DOCUMENTS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "policies/list.html", {"page": page})


@login_required
@never_cache
@require_safe
def document(request: HttpRequest, pk: int) -> HttpResponse:
    """`?passage=` names a chunk to point out; `from` and `to` are the offsets of the quoted words in it."""
    back = _conversation_left(request)
    version = _readable(request).filter(document__pk=pk).last()
    if version is None:
        # One page for deleted and restricted alike, so that it does not reveal which documents exist.
        return render(request, "policies/gone.html", {"back": back}, status=404)
    cited_pk = _number(request, "passage")
    quote = range(_number(request, "from") or 0, _number(request, "to") or 0)
    passages = list(lay_out(version.document.title, version.chunks.order_by("position"), cited_pk, quote))
    context = {
        "version": version,
        "passages": passages,
        "citation_outdated": cited_pk is not None and not any(passage.is_cited for passage in passages),
        "back": back,
    }
    return render(request, "policies/document.html", context)


def _readable(request: HttpRequest) -> QuerySet[Version]:
    documents = Document.objects.visible_to(Viewer.of(cast(User, request.user)))
    return Version.objects.filter(document__in=documents, status=Version.Status.READY).select_related("document")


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
