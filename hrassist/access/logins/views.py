from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from hrassist.access.logins import demo, lockout, resetting, services
from hrassist.access.logins.forms import (
    ChangePasswordForm,
    FirstAdministratorForm,
    NewPasswordForm,
    ResetForm,
    SignInForm,
)
from hrassist.accounts.models import User
from hrassist.employees.lookup import find_employee
from hrassist.errors import Refusal
from hrassist.ml.llm import servers
from hrassist.system.admin.resending import shown_once
from hrassist.system.audit import services as audit
from hrassist.system.mail import outbox


class SignInView(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        is_demo = demo.is_serving()
        return super().get_context_data(
            demo_people=demo.people() if is_demo else [],
            demo_lacks_a_model=is_demo and not servers.is_connected(),
            needs_first_administrator=not is_demo and services.needs_first_administrator(),
            has_sso=bool(settings.OIDC_ISSUER),
            has_passwords=settings.PASSWORDS,
            **kwargs,
        )

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        sign_in(self.request, form.get_user(), "password")
        return redirect(self.get_success_url())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        if form.has_error("__all__", "invalid_login"):
            # What was typed stays out: people type passwords into the wrong box.
            audit.record("sign_in.refused", actor=None, address=self.request.META.get("REMOTE_ADDR", ""))
        response = super().form_invalid(form)
        if form.has_error("__all__", "too_many"):
            response.status_code = 429
        return response


@require_POST
def demo_sign_in(request: HttpRequest) -> HttpResponse:
    if not demo.is_serving():
        raise Http404
    try:
        user = services.account_for(find_employee(request.POST.get("employee_id", "")))
    except Refusal as refusal:
        raise Http404(str(refusal)) from None
    if not user.is_active:
        raise Http404
    sign_in(request, user, "demo")
    destination = request.POST.get("next", "")
    is_local = destination.startswith("/") and url_has_allowed_host_and_scheme(destination, allowed_hosts=None)
    return redirect(destination if is_local else settings.LOGIN_REDIRECT_URL)


@sensitive_post_parameters()
@never_cache
def set_password(request: HttpRequest, secret: str) -> HttpResponse:
    form = NewPasswordForm(request.POST if request.method == "POST" else None)
    try:
        account = services.open_password_link(secret)
        if form.is_valid():
            sign_in(request, services.set_password(secret, form.cleaned_data["new_password1"]), "link")
            return redirect(settings.LOGIN_REDIRECT_URL)
    except services.LinkExpired:
        return _expired(request)
    return render(
        request, "accounts/set_password.html", {"form": form, "account": account, "username": account.username}
    )


@sensitive_post_parameters()
@never_cache
def first_administrator(request: HttpRequest, secret: str) -> HttpResponse:
    form = FirstAdministratorForm(request.POST if request.method == "POST" else None)
    try:
        services.open_first_administrator_link(secret)
        if form.is_valid():
            user = services.create_first_administrator(
                secret,
                username=form.cleaned_data["username"],
                name=form.cleaned_data["name"],
                password=form.cleaned_data["new_password1"],
                employee=form.cleaned_data["employee_id"],
            )
            sign_in(request, user, "link")
            return redirect("admin:index")
    except services.LinkExpired:
        return _expired(request)
    except Refusal as refusal:
        form.add_error("username", str(refusal))
    return render(request, "accounts/first_administrator.html", {"form": form, "account": None})


@sensitive_post_parameters()
@never_cache
@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = ChangePasswordForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            services.change_password(user, form.cleaned_data["current_password"], form.cleaned_data["new_password1"])
        except Refusal as refusal:
            form.add_error("current_password", str(refusal))
        else:
            update_session_auth_hash(request, user)
            messages.success(request, _("Your password was changed, and you were signed out everywhere else."))
            return redirect(settings.LOGIN_REDIRECT_URL)
    status = 429 if form.has_error("__all__", "too_many") else 200
    return render(request, "accounts/change_password.html", {"form": form}, status=status)


@never_cache
def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.PASSWORDS:
        raise Http404
    if not outbox.is_configured():
        text = _("HR Assist cannot send email here. Ask HR for a link that sets a new password.")
        return render(request, "accounts/notice.html", {"heading": _("Reset your password"), "text": text})
    form, status = ResetForm(request.POST if request.method == "POST" else None), 200
    if form.is_valid():
        try:
            resetting.request_reset(form.cleaned_data["username"], lockout.address_of(request))
        except lockout.LockedOut as refusal:
            form.add_error(None, str(refusal))
            status = 429
        else:
            text = _("If that account has a work email of its own, a link is on its way. If none arrives, ask HR.")
            return shown_once(render(request, "accounts/notice.html", {"heading": _("Check your email"), "text": text}))
    return render(request, "accounts/reset_password.html", {"form": form}, status=status)


@never_cache
@login_required
def tokens(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    own = user.api_tokens.order_by("-pk")
    if request.method != "POST":
        return render(request, "accounts/tokens.html", {"tokens": own})
    for token in own:
        if str(token.pk) == request.POST.get("revoke"):
            services.revoke_token(token, actor=user)
            messages.success(request, _("The token was revoked."))
    return redirect("tokens")


def _expired(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/link_expired.html", status=410)


@transaction.atomic
def sign_in(request: HttpRequest, user: User, method: str) -> None:
    login(request, user)
    audit.record("account.signed_in", actor=user, subject=user, method=method)
