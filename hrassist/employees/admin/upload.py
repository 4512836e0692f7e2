"""The form for importing employees, and its result in words."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from hrassist.accounts.models import User
from hrassist.admin.uploads import MEGABYTE, read_upload
from hrassist.employees.importing import report
from hrassist.employees.importing.services import import_employees
from hrassist.errors import Refusal
from hrassist.tables.conventions import Hints
from hrassist.tables.currencies import checked_code

# Below the command's limit, because the import runs while the browser waits.
MAX_UPLOAD_BYTES = 50 * MEGABYTE

# The importer advises in command-line options; here the same choices are fields of the form.
ADVICE = {
    "add --date-order dmy or --date-order mdy": _("choose which under “Dates”"),
    "add --decimal-mark point or --decimal-mark comma": _("choose which under “Numbers”"),
    "add --currency": _("fill in “Currency of pay”"),
    "--currency says otherwise": _("fill in “Currency of pay” if that is wrong"),
    'with --column "HEADER=employee_id"': _("under “Column with the employee id”"),
    'with --column "HEADER=name"': _("under “Column with the name”"),
    "with --link-logins": _("by choosing “Link them” under “Existing accounts”"),
}


class ImportForm(forms.Form):
    file = forms.FileField(label=_("CSV file"), widget=forms.FileInput({"accept": ".csv,.tsv,.txt"}))
    currency = forms.CharField(
        label=_("Currency of pay"), help_text=_("A code such as EUR, used where the file names none."), required=False
    )
    date_order = forms.ChoiceField(
        label=_("Dates"),
        choices=[("", _("Work it out from the file")), ("dmy", _("Day first")), ("mdy", _("Month first"))],
        required=False,
    )
    decimal_mark = forms.ChoiceField(
        label=_("Numbers"),
        choices=[("", _("Work it out from the file")), (".", "1,234.50"), (",", "1.234,50")],
        required=False,
    )
    id_column = forms.CharField(label=_("Column with the employee id"), max_length=200, required=False)
    name_column = forms.CharField(label=_("Column with the name"), max_length=200, required=False)
    link_logins = forms.ChoiceField(
        label=_("Existing accounts"),
        help_text=_("For accounts that have the same email as an employee in the file."),
        choices=[("", _("Leave them separate")), ("link", _("Link them"))],
        required=False,
    )

    def submit(self, *, actor: User, dry_run: bool) -> dict[str, Any] | None:
        """Import the file and describe the result. A refusal becomes an error on the form."""
        values = self.cleaned_data
        columns = {values["id_column"]: "employee_id", values["name_column"]: "name"}
        link_logins = bool(values["link_logins"])
        try:
            plan = import_employees(
                read_upload(values["file"], MAX_UPLOAD_BYTES),
                values["file"].name,
                actor=actor,
                hints=Hints(checked_code(values["currency"]), values["date_order"], values["decimal_mark"]),
                corrections={header: field for header, field in columns.items() if header},
                link_logins=link_logins,
                dry_run=dry_run,
            )
        except Refusal as refusal:
            self.add_error(None, f"{_for_the_form(str(refusal))} {_('Nothing was imported.')}")
            return None
        return {
            "plan": plan,
            "dry_run": dry_run,
            "warnings": [_for_the_form(line) for line in report.warnings(plan, link_logins=link_logins)],
            "preview": "\n".join(report.preview(plan)),
        }


def _for_the_form(text: str) -> str:
    for option, field in ADVICE.items():
        text = text.replace(option, str(field))
    return text
