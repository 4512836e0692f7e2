from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from hrassist.access.company.models import Profile
from hrassist.employees.models import Employee

MAX_PEOPLE = 2000


class ProfileForm(forms.ModelForm):
    pilot_locations = forms.MultipleChoiceField(label=_("Pilot locations"), required=False)
    pilot_units = forms.MultipleChoiceField(label=_("Pilot units"), required=False)
    people = forms.CharField(
        label=_("Further people in the pilot"),
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("Employee ids, separated by commas or one on each line."),
    )

    class Meta:
        model = Profile
        fields = ["name", "privacy_notice", "is_paused", "pause_message", "is_pilot", "pilot_locations", "pilot_units"]
        widgets = {"privacy_notice": forms.Textarea({"rows": 6}), "pause_message": forms.Textarea({"rows": 2})}
        help_texts = {
            "privacy_notice": _("Plain text. It is linked from the chat and the sign-in page, and anyone can read it."),
            "is_paused": _("Nobody can ask or confirm anything. Cases, approvals and “Report a concern” stay open."),
            "is_pilot": _("Only HR and people who match one of the choices below can ask."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, column in (("pilot_locations", "location"), ("pilot_units", "unit")):
            in_use = Employee.objects.exclude(**{column: ""}).order_by().values_list(column, flat=True).distinct()
            field: Any = self.fields[name]
            field.widget = forms.CheckboxSelectMultiple({"class": "hr-ticks"})
            field.choices = [(value, value) for value in sorted({*in_use, *getattr(self.instance, name)})]
        self.initial["people"] = ", ".join(self.instance.pilot_people.values_list("employee_id", flat=True))

    def clean_people(self) -> list[Employee]:
        ids = set(filter(None, map(str.strip, self.cleaned_data["people"].replace(",", "\n").splitlines())))
        if len(ids) > MAX_PEOPLE:
            raise forms.ValidationError(_("Name at most %d people; choose locations or units instead.") % MAX_PEOPLE)
        people = list(Employee.objects.filter(employee_id__in=ids))
        if unknown := ids - {person.employee_id for person in people}:
            raise forms.ValidationError(_("No employee has the id %s.") % min(unknown))
        return people
