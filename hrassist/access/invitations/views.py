from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from hrassist.access.invitations import services
from hrassist.access.logins import lockout
from hrassist.access.logins.forms import NewPasswordForm
from hrassist.access.logins.services import LinkExpired
from hrassist.access.logins.views import sign_in
from hrassist.errors import Refusal


class CodeForm(NewPasswordForm):
    employee_id = forms.CharField(
        label=_("Employee id"), max_length=64, widget=forms.TextInput(attrs={"autocomplete": "username"})
    )
    code = forms.CharField(
        label=_("Code"),
        max_length=40,
        widget=forms.TextInput(attrs={"autocomplete": "one-time-code", "autocapitalize": "characters"}),
    )

    field_order = ["employee_id", "code"]


@sensitive_post_parameters()
@never_cache
def accept(request: HttpRequest, secret: str) -> HttpResponse:
    form = NewPasswordForm(request.POST if request.method == "POST" else None)
    try:
        employee = services.open_link(secret).employee
        if form.is_valid():
            sign_in(request, services.accept_link(secret, form.cleaned_data["new_password1"]), "invitation")
            return redirect(settings.LOGIN_REDIRECT_URL)
    except LinkExpired:
        return render(request, "accounts/link_expired.html", status=410)
    context = {"form": form, "account": employee.name, "username": employee.employee_id}
    return render(request, "accounts/set_password.html", context)


@sensitive_post_parameters()
@never_cache
def enter_code(request: HttpRequest) -> HttpResponse:
    if not settings.PASSWORDS:
        raise Http404
    form, status = CodeForm(request.POST if request.method == "POST" else None), 200
    if form.is_valid():
        employee_id, code, password = (form.cleaned_data[name] for name in ("employee_id", "code", "new_password1"))
        try:
            user = services.accept_code(employee_id, code, password, address=lockout.address_of(request))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            status = 429 if isinstance(refusal, lockout.LockedOut) else 200
        else:
            sign_in(request, user, "code")
            return redirect(settings.LOGIN_REDIRECT_URL)
    return render(request, "accounts/code.html", {"form": form}, status=status)
