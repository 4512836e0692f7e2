from collections.abc import Callable, Collection
from decimal import Decimal
from functools import partial, wraps
from http import HTTPStatus
from typing import Any, cast

from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.system.admin import stale

View = Callable[..., HttpResponse]


def actor(request: HttpRequest) -> User:
    return cast(User, request.user)


def viewer(request: HttpRequest) -> Viewer:
    return Viewer.of(actor(request))


def badge(text: StrOrPromise, tone: str = "") -> SafeString:
    """A status label. `tone` is "good", "warn", "bad" or "info"; the words carry the meaning without it."""
    return format_html('<span class="hr-badge {}">{}</span>', tone, text)


def figure(value: Decimal, minimum_places: int = 0) -> str:
    """A number in the reader's format, never rounded, without the zeros that storage pads it with."""
    places = max(minimum_places, -int(value.normalize().as_tuple().exponent))
    return number_format(value, decimal_pos=places, force_grouping=True)


class HrAdmin(ModelAdmin):
    """A list, and a page for each row. Django's add, change and delete forms have no route: services make changes."""

    heading: StrOrPromise
    introduction: StrOrPromise = ""
    empty_text: StrOrPromise
    # A button beside the heading: its text and the name of one of `routes`.
    list_button: tuple[StrOrPromise, str] | None = None

    # Whether every row and figure comes through the viewer's access, so that HR limited to a part may open the pages.
    is_scoped = False
    # Names among `routes` that stay closed to limited HR all the same.
    company_wide_routes: Collection[str] = ()

    change_list_template = "admin/hr/list.html"
    list_per_page = 50
    show_full_result_count = False
    empty_value_display = "–"

    def routes(self) -> list[tuple[str, View, str]]:
        """Further pages, as path, view and name. A view of a path with `<object_id>` is handed that row."""
        return []

    def detail(self, request: HttpRequest, obj: Any, /) -> HttpResponse:
        raise Http404

    def stored_values(self, obj: Any, /) -> Any:
        """What the forms of this row's pages can overwrite. A form is refused if it changed while the page was open.

        `obj` is None on a page without a row. Returning None means that there is nothing to overwrite.
        """
        return None if obj is None else stale.values_of(obj)

    def get_urls(self) -> list[URLPattern]:
        routes = [
            ("", self.changelist_view, "changelist"),
            *self.routes(),
            ("<object_id>/", self.detail, "change"),
        ]
        return [
            path(route, self.admin_site.admin_view(self._guarded(view, name)), name=self._route_name(name))
            for route, view, name in routes
        ]

    def _route_name(self, name: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{name}"

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return (self.is_scoped and actor(request).is_reviewer) or super().has_view_permission(request, obj)

    def may_open(self, request: HttpRequest, name: str) -> bool:
        is_too_wide = name in self.company_wide_routes and not actor(request).is_hr
        return self.has_view_permission(request) and not is_too_wide

    def is_read_only(self, request: HttpRequest) -> bool:
        return actor(request).is_auditor and not actor(request).has_module_perms(self.opts.app_label)

    def _guarded(self, view: View, name: str) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, object_id: str | None = None) -> HttpResponse:
            is_change = request.method not in ("GET", "HEAD")
            if not self.may_open(request, name) or (is_change and self.is_read_only(request)):
                raise PermissionDenied
            if "%00" in request.get_full_path():
                raise BadRequest("PostgreSQL cannot compare text that holds a NUL character.")

            def load() -> tuple[Any, Callable[[], HttpResponse]]:
                if object_id is None:
                    return self.stored_values(None), partial(view, request)
                if (obj := self.get_object(request, object_id)) is None:
                    raise Http404
                return self.stored_values(obj), partial(view, request, obj)

            try:
                return stale.guard(request, f"{self.opts.label} {object_id}", load)
            except stale.StaleForm:
                return self._stale_page(request)

        return guarded

    def _stale_page(self, request: HttpRequest) -> HttpResponse:
        came_from = request.headers.get("Referer")
        again = came_from if url_has_allowed_host_and_scheme(came_from, request.get_host()) else self.url("changelist")
        page = self.page(request, "stale", _("Nothing was saved"), again=again, typed=stale.typed(request))
        page.status_code = HTTPStatus.CONFLICT
        return page

    def url(self, name: str, *args: Any) -> str:
        return reverse(f"admin:{self._route_name(name)}", args=args)

    def page(self, request: HttpRequest, template: str, title: StrOrPromise, **context: Any) -> TemplateResponse:
        request.current_app = self.admin_site.name
        shared = {"title": title, "parent": {"title": self.heading, "url": self.url("changelist")}}
        return TemplateResponse(
            request, f"admin/hr/{template}.html", {**self.admin_site.each_context(request), **shared, **context}
        )

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        context: dict[str, Any] = {"title": self.heading, **(extra_context or {})}
        if self.list_button and self.may_open(request, self.list_button[1]):
            context["list_button"] = {"text": self.list_button[0], "url": self.url(self.list_button[1])}
        return super().changelist_view(request, context)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # By default any column can be probed through the address bar, a password hash included.
        return lookup in {spec.parameter_name for spec in self.list_filter}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
