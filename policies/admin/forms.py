"""The forms of the policy documents' admin pages."""

from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from hrassist.system.admin.uploads import SeveralFilesField, SeveralFilesInput
from policies import readers
from policies.audiences import MAX_VALUES, PARTS, Audience, values_in_use

ACCEPT = ",".join(readers.SUFFIXES)


def _ticks(label: Any) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(label=label, required=False, widget=forms.CheckboxSelectMultiple)


class AudienceForm(forms.Form):
    """Offers the values in the employee records, so that none can be misspelt."""

    locations = _ticks(_("Locations"))
    units = _ticks(_("Units"))
    statuses = _ticks(_("Employment statuses"))
    managers_only = forms.BooleanField(label=_("Only people with direct reports"), required=False)
    hr_only = forms.BooleanField(label=_("Only HR"), required=False)

    def __init__(self, *args: Any, current: Audience | None = None, **kwargs: Any) -> None:
        current = current or Audience()
        super().__init__(*args, **kwargs)
        self.initial = current.as_json()
        for part in PARTS:
            # A value that nobody holds any more stays on offer, or saving the form would lift the restriction.
            values = sorted({*values_in_use(part), *getattr(current, part)}, key=str.lower)
            self.fields[part].choices = [(value, value) for value in values]  # type: ignore[attr-defined]

    def clean(self) -> None:
        for part in PARTS:
            if len(self.cleaned_data.get(part, ())) > MAX_VALUES:
                self.add_error(part, _("Tick at most %d.") % MAX_VALUES)

    def lists(self) -> list[forms.BoundField]:
        return [self[part] for part in PARTS if self[part].subwidgets or self[part].errors]

    def switches(self) -> list[forms.BoundField]:
        return [self["managers_only"], self["hr_only"]]

    def audience(self) -> Audience:
        return Audience(**self.cleaned_data)


class StartForm(forms.Form):
    effective_from = forms.DateField(
        label=_("In force from"),
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text=_("Leave empty for at once. Until a later date, it answers only questions about that time."),
    )


class TimingForm(StartForm):
    draft = forms.BooleanField(
        label=_("When it has been read"),
        widget=forms.Select(choices=[("", _("Publish now")), ("yes", _("Keep as draft"))]),
        required=False,
        help_text=_("You can try questions against a draft. Employees do not see it."),
    )


class UploadForm(TimingForm):
    field_order = ["documents"]
    documents = SeveralFilesField(
        label=_("Files"),
        widget=SeveralFilesInput({"accept": f"{ACCEPT},.zip"}),
        allow_empty_file=True,
        error_messages={"required": _("Choose at least one file.")},
    )


class ReplaceForm(TimingForm):
    field_order = ["file"]
    file = forms.FileField(label=_("New version"), widget=forms.FileInput({"accept": ACCEPT}), allow_empty_file=True)


class QuestionForm(forms.Form):
    question = forms.CharField(label=_("Question"), max_length=settings.MAX_MESSAGE_CHARACTERS)
