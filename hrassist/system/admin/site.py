from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, reverse
from django.utils.translation import gettext_lazy as _
from unfold.sites import UnfoldAdminSite

# Django's password form would make a change that the audit trail never sees; the others serve forms we do not have.
UNUSED_ROUTES = {"password_change", "password_change_done", "autocomplete", "view_on_site"}


class HrAdminSite(UnfoldAdminSite):
    """An admin with no sign-in of its own: people use the same page as for the chat."""

    index_title = _("Home")
    index_template = "admin/hr/home.html"

    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if getattr(url, "name", None) not in UNUSED_ROUTES]

    def admin_view(self, view: Callable[..., HttpResponse], cacheable: bool = False) -> Callable[..., HttpResponse]:
        protected = super().admin_view(view, cacheable)

        @wraps(protected)
        def explained(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            # Sending someone who is signed in to sign in again would only lead back here.
            if request.user.is_authenticated and not self.has_permission(request):
                return render(request, "admin/hr/not_for_you.html", self.each_context(request), status=403)
            return protected(request, *args, **kwargs)

        return explained

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"), reverse("sign-in"))

    def app_index(
        self, request: HttpRequest, app_label: str, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        return redirect("admin:index")
