import json
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from agents.life import guides
from agents.life.clauses import MAX_PINS
from agents.life.models import Guide
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveKind
from hrassist.system.admin.base import HrAdmin, View, actor
from policies.models import Chunk, Version


def _sections() -> dict[str, str]:
    """The name of each section in force, by its pin as JSON."""
    chunks = Chunk.objects.filter(version__in=Version.objects.in_force())
    rows = chunks.order_by("version__document__title", "version", "position")
    return {
        json.dumps([document, headings]): " › ".join(dict.fromkeys([title, *headings]))
        for document, title, headings in rows.values_list("version__document", "version__document__title", "headings")
    }


def _ticks(label: Any, help_text: Any, choices: dict[str, Any]) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple({"class": "hr-ticks"})
    return forms.MultipleChoiceField(
        label=label, help_text=help_text, choices=list(choices.items()), widget=widget, required=False
    )


class GuideForm(forms.ModelForm):
    class Meta:
        model = Guide
        fields = [
            "name",
            "wordings",
            "is_for_managers",
            "opening",
            "questions",
            "pins",
            "leave_kinds",
            "service",
            "steps",
        ]
        widgets = {
            "wordings": forms.Textarea({"rows": 4}),
            "opening": forms.Textarea({"rows": 2}),
            "questions": forms.Textarea({"rows": 3}),
            "steps": forms.Textarea({"rows": 6}),
        }
        help_texts = {
            "wordings": _("One a line, such as “I have been called for jury service”."),
            "questions": _("One question a line. Each is answered from the documents that the employee may read."),
            "steps": _(
                "One step a line, with its owner (employee, manager or HR) and the days from the event until it is"
                " due: “Agree a handover | manager | 7”. A minus means before it. “Employee” is whoever asked."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.key in guides.SHIPPED:
            del self.fields["wordings"], self.fields["is_for_managers"]
        sections = _sections()
        self.initial["pins"] = list(map(json.dumps, self.instance.pins))
        pinned = {
            pin: sections.get(pin) or _("%s (no longer there)") % " › ".join(json.loads(pin)[1])
            for pin in self.initial["pins"]
        }
        self.fields["pins"] = _ticks(
            _("Pinned sections"),
            _("Quoted in place of what is looked up. Someone who may read none of them still gets that."),
            pinned | sections,
        )
        self.fields["leave_kinds"] = _ticks(
            _("Kinds of leave to offer"),
            _("With none ticked, a guide that came with HR Assist offers the kinds whose names fit."),
            {kind.key: capfirst(kind.label) for kind in LeaveKind.objects.all()},
        )

    def clean_pins(self) -> list[Any]:
        if len(self.cleaned_data["pins"]) > MAX_PINS:
            raise forms.ValidationError(_("Pin at most %d sections.") % MAX_PINS)
        return list(map(json.loads, self.cleaned_data["pins"]))


@admin.register(Guide)
class GuideAdmin(HrAdmin):
    heading = _("Life events")
    introduction = _(
        "What the assistant says when someone tells it of a death, a birth or the like. Each guide works as it is."
    )

    def routes(self) -> list[tuple[str, View, str]]:
        return [("add/", self.detail, "new")]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Guide | None:
        return guides.get(object_id)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        rows = [
            {"guide": guide, "is_added": guide.key not in guides.SHIPPED, "is_stored": not guide._state.adding}
            for guide in guides.every()
        ]
        return self.page(request, "guides", self.heading, rows=rows, introduction=self.introduction, parent=None)

    def detail(self, request: HttpRequest, guide: Guide | None = None) -> HttpResponse:
        title = guide.name if guide else _("Add a guide")
        state = {"is_stored": guide and not guide._state.adding, "is_shipped": guide and guide.key in guides.SHIPPED}
        if guide and request.POST.get("do") == "delete":
            guides.delete(guide, actor=actor(request))
            done = _("“%s” is as it first was.") if state["is_shipped"] else _("“%s” was deleted.")
            messages.success(request, done % title)
            return redirect(self.url("changelist"))
        form = GuideForm(request.POST if request.method == "POST" else None, instance=guide)
        if form.is_valid():
            try:
                guides.save(form.instance, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("“%s” was saved.") % form.instance.name)
                return redirect(self.url("changelist"))
        return self.page(request, "guide", title, form=form, **state)
