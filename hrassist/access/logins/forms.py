from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from hrassist.access.logins import lockout
from hrassist.accounts.models import User
from hrassist.employees.lookup import find_employee
from hrassist.employees.models import Employee
from hrassist.errors import Refusal

MAX_SIGN_IN_ATTEMPTS = lockout.PER_ACCOUNT


class SignInForm(AuthenticationForm):
    username = UsernameField(label=_("Employee id or work email"), widget=forms.TextInput(attrs={"autofocus": True}))
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": _("That id or email and that password do not match."),
    }

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        try:
            with lockout.attempt(self.cleaned_data["username"], lockout.address_of(self.request)):
                cleaned = super().clean()
        except lockout.LockedOut as refusal:
            raise forms.ValidationError(str(refusal), code="too_many") from None
        self.get_user().attempts.all().delete()
        return cleaned


class ResetForm(forms.Form):
    username = UsernameField(label=_("Employee id or work email"), max_length=254)


class NewPasswordForm(forms.Form):
    new_password1 = forms.CharField(
        label=_("New password"),
        help_text=_("At least 10 characters, and not a common password."),
        strip=False,
        max_length=1000,
        validators=[validate_password],
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )
    new_password2 = forms.CharField(
        label=_("The same password again"),
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )

    def clean_new_password2(self) -> str:
        again: str = self.cleaned_data["new_password2"]
        if again != self.cleaned_data.get("new_password1", again):
            raise forms.ValidationError(_("The two passwords differ."))
        return again


class ChangePasswordForm(NewPasswordForm):
    current_password = forms.CharField(
        label=_("Current password"),
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput(attrs={"autocomplete": "current-password"}),
    )

    field_order = ["current_password"]

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data)
        self.user = user

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            try:
                lockout.spend([lockout.Limit(f"change of {self.user.pk}", MAX_SIGN_IN_ATTEMPTS)])
            except lockout.LockedOut as refusal:
                raise forms.ValidationError(str(refusal), code="too_many") from None
        return self.cleaned_data


class FirstAdministratorForm(NewPasswordForm):
    name = forms.CharField(label=_("Your name"), max_length=200, widget=forms.TextInput(attrs={"autocomplete": "name"}))
    username = UsernameField(label=_("Username"), max_length=254, help_text=_("Your work email will do."))
    employee_id = forms.CharField(
        label=_("Your employee id"),
        required=False,
        max_length=64,
        help_text=_("Optional. If your record is already imported, this lets you ask about it."),
    )

    field_order = ["name", "username", "employee_id"]

    def clean_employee_id(self) -> Employee | None:
        try:
            return find_employee(self.cleaned_data["employee_id"]) if self.cleaned_data["employee_id"] else None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
