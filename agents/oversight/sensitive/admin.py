from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from agents.oversight.sensitive import wording as wordings
from agents.oversight.sensitive.models import Wording
from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, View, actor
from hrassist.text import languages

ANY_LANGUAGE = _("Any language")


def _language_choices() -> list[tuple[str, Any]]:
    return [("", ANY_LANGUAGE), *sorted(languages.names().items(), key=lambda item: item[1])]


class WordingForm(forms.ModelForm):
    language = forms.ChoiceField(
        label=_("Language"),
        choices=_language_choices,
        required=False,
        help_text=_("Start with “Any language”. A translation is given to people who write in its language."),
    )

    class Meta:
        model = Wording
        fields = ["matter", "language", "text", "first_contact", "second_contact", "emergency"]
        widgets = {"text": forms.Textarea({"rows": 5}), "emergency": forms.Textarea({"rows": 2})}
        help_texts = {
            "text": _("Plain text. The assistant adds who can read the conversation, and the “Report a concern” form."),
            "first_contact": _("A name and how to reach them."),
            "second_contact": _("Someone independent of the first, since the concern may be about them."),
            "emergency": _(
                "Such as site security or a crisis line. If it is empty, replies about violence and self-harm "
                "say to call the local emergency number."
            ),
        }


@admin.register(Wording)
class WordingAdmin(HrAdmin):
    heading = _("Sensitive matters")
    introduction = _("Your wording and contacts for when someone raises harassment, violence, self-harm or the like.")
    empty_text = _("There is no wording yet. One for every matter and one for self-harm are enough to start.")
    list_button = (_("Add a wording"), "new")

    list_display = ["matter", "written_in", "first_contact", "second_contact"]

    def routes(self) -> list[tuple[str, View, str]]:
        return [("add/", self.detail, "new"), ("<object_id>/delete/", self.delete, "delete")]

    @admin.display(description=_("Language"), ordering="language")
    def written_in(self, wording: Wording) -> str:
        return languages.names().get(wording.language, str(ANY_LANGUAGE))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        if unset := wordings.unset():
            text = _("No wording is set for: %s. Until it is, the assistant quotes the handbook’s contacts.")
            messages.warning(request, text % "; ".join(str(matter.label) for matter in unset))
        return super().changelist_view(request, extra_context)

    def detail(self, request: HttpRequest, wording: Wording | None = None) -> HttpResponse:
        title = str(wording) if wording else _("Add a wording")
        form = WordingForm(request.POST if request.method == "POST" else None, instance=wording)
        if form.is_valid():
            try:
                wordings.save(form.instance, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("“%s” was saved.") % form.instance)
                return redirect(self.url("changelist"))
        return self.page(request, "wording", title, form=form, wording=wording)

    def delete(self, request: HttpRequest, wording: Wording) -> HttpResponse:
        if request.method != "POST":
            return self.page(request, "wording_delete", str(wording), wording=wording)
        wordings.delete(wording, actor=actor(request))
        messages.success(request, _("“%s” was deleted.") % wording)
        return redirect(self.url("changelist"))
