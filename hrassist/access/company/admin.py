from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from hrassist.access.company import profile, services
from hrassist.access.company.forms import ProfileForm
from hrassist.access.company.models import Profile
from hrassist.system.admin import stale
from hrassist.system.admin.base import HrAdmin, actor, badge
from hrassist.system.switches import FEATURES, Switch


class SwitchForm(forms.ModelForm):
    class Meta:
        model = Switch
        fields = ["is_on", "message", "link"]
        widgets = {"message": forms.Textarea({"rows": 3, "maxlength": 500}), "link": forms.URLInput()}
        help_texts = {
            "message": _("Employees read this in place of an answer, as plain text."),
            "link": _("Optional. An http or https address, shown below the message."),
        }


@admin.register(Switch)
class SwitchAdmin(HrAdmin):
    heading = _("Switches")
    introduction = _("Switch off what your company does elsewhere. The assistant then gives your message and link.")

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Switch | None:
        if object_id not in FEATURES:
            return None
        return Switch.objects.filter(pk=object_id).first() or Switch(feature=object_id)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        stored = Switch.objects.in_bulk()
        rows = []
        for feature, described in FEATURES.items():
            switch = stored.get(feature) or Switch(feature=feature)
            state = badge(_("On"), "good") if switch.is_on else badge(_("Off"), "warn")
            rows.append({"switch": switch, "state": state, "covers": described.covers})
        return self.page(request, "switches", self.heading, parent=None, introduction=self.introduction, rows=rows)

    def detail(self, request: HttpRequest, switch: Switch) -> HttpResponse:
        described = FEATURES[switch.feature]
        form = SwitchForm(request.POST if request.method == "POST" else None, instance=switch)
        if form.is_valid():
            saved = services.set_switch(switch.feature, actor=actor(request), **form.cleaned_data)
            messages.success(request, (_("“%s” is on.") if saved.is_on else _("“%s” is off.")) % saved)
            return redirect(self.url("changelist"))
        return self.page(request, "switch", described.label, form=form, covers=described.covers)


@admin.register(Profile)
class ProfileAdmin(HrAdmin):
    heading = _("Company and roll-out")

    def stored_values(self, obj: None) -> Any:
        return stale.values_of(profile.current())

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        form = ProfileForm(request.POST if request.method == "POST" else None, instance=profile.current())
        if form.is_valid():
            services.save_profile(form.instance, form.cleaned_data["people"], actor=actor(request))
            messages.success(request, _("Saved."))
            return redirect(self.url("changelist"))
        admitted = profile.admitted_employees().count()
        return self.page(request, "profile", self.heading, parent=None, form=form, admitted=admitted)
