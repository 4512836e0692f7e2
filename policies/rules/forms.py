from decimal import Decimal
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from hrassist.employees.models import Employee
from policies.models import Rule
from policies.rules.conditions import FIELDS, OPERATORS, Condition
from policies.rules.variables import variables_of

MAX_CONDITIONS = 40


class RuleForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=300, help_text=_("What an employee would call it."))
    expression = forms.CharField(
        label=_("Formula"),
        max_length=500,
        widget=forms.TextInput({"class": "hr-wide", "spellcheck": "false"}),
        help_text=_("Numbers, the names below, + - * / %, brackets, min, max, round, floor and ceil."),
    )
    unit = forms.ChoiceField(
        label=_("The result is in"), choices=[*Rule.Unit.choices, ("", _("no unit"))], required=False
    )
    period = forms.ChoiceField(
        label=_("The result is for"), choices=[("", _("a single time")), *Employee.PayPeriod.choices], required=False
    )
    defines = forms.RegexField(
        r"^[a-z][a-z0-9_]*$",
        label=_("Name in other formulas"),
        max_length=60,
        required=False,
        help_text=_("Only if other formulas build on this one, such as hourly_rate."),
        error_messages={"invalid": _("Use small letters, digits and underscores, such as hourly_rate.")},
    )

    def __init__(self, rule: Rule, data: Any = None) -> None:
        super().__init__(data, initial={name: getattr(rule, name) for name in self.base_fields})
        if rule.kind == Rule.Kind.ELIGIBILITY:
            self.fields = {"title": self.fields["title"]}


class ConditionForm(forms.Form):
    field = forms.ChoiceField(label=_("Fact"), choices=[("", _("(none)")), *FIELDS.items()], required=False)
    op = forms.ChoiceField(label=_("Test"), choices=list(OPERATORS.items()), initial="is")
    value = forms.CharField(label=_("Value"), max_length=500, required=False)
    either = forms.IntegerField(label=_("“Or” group"), min_value=1, max_value=999, required=False)

    condition: dict[str, Any] | None = None

    def clean(self) -> None:
        values = self.cleaned_data
        if self.errors:
            return
        if not values["field"]:
            if values["value"] and not self.initial:
                raise forms.ValidationError(_("Choose the fact that this condition tests."))
            return
        # The sentence and the order of grades that it was read from stay, while it is about the same fact.
        kept = self.initial if self.initial.get("field") == values["field"] else {}
        try:
            condition = Condition.model_validate({**kept, **values, "either": values["either"] or 0})
        except ValidationError as error:
            raise forms.ValidationError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
        self.condition = condition.model_dump(exclude_defaults=True)


def condition_forms(rule: Rule, data: Any = None) -> "forms.BaseFormSet[ConditionForm]":
    formset = forms.formset_factory(ConditionForm, extra=2, max_num=MAX_CONDITIONS, validate_max=True)
    initial = [{**stored, "either": stored.get("either") or None} for stored in rule.conditions]
    return formset(data, initial=initial, prefix="conditions")


class TrialForm(forms.Form):
    employee = forms.CharField(label=_("Employee"), help_text=_("A name or an id."), max_length=200)

    def __init__(self, rule: Rule, data: Any = None) -> None:
        super().__init__(data)
        for name, variable in variables_of(rule).items():
            if variable.source not in ("figure", "leave"):
                continue
            unit = f" ({variable.unit})" if variable.unit and variable.unit not in variable.label else ""
            self.fields[f"figure_{name}"] = forms.DecimalField(
                label=f"{capfirst(variable.label)}{unit}",
                min_value=0,
                max_digits=15,
                decimal_places=4,
                required=variable.source == "figure" and not variable.value,
                help_text=_("Leave it empty to use the balance.") if variable.source == "leave" else "",
            )

    def figures(self) -> dict[str, Decimal]:
        given = {name: value for name, value in self.cleaned_data.items() if isinstance(value, Decimal)}
        return {name.removeprefix("figure_"): value for name, value in given.items()}
