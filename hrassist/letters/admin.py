from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from hrassist.letters import drafting, printing, services, templating
from hrassist.letters.models import Letter, Letterhead, LetterKind, Template
from hrassist.letters.views import as_download
from hrassist.system.admin import stale
from hrassist.system.admin.base import HrAdmin, View, actor, badge, viewer
from hrassist.system.admin.filters import choice_filter, date_filters
from hrassist.system.admin.uploads import MEGABYTE, read_upload

TONES = {Letter.Status.PENDING.value: "warn", Letter.Status.ISSUED.value: "good"}
MAX_LOGO_BYTES = 2 * MEGABYTE


@admin.register(Letter)
class LetterAdmin(HrAdmin):
    heading = _("Letters")
    introduction = _("The letters that employees asked for. Opening one is recorded in the audit trail.")
    empty_text = _("Nobody has asked for a letter yet.")
    is_scoped = True

    list_display = ["employee", "kind", "state", "created_at"]
    list_filter = [
        choice_filter("status", _("Status"), Letter.Status.choices),
        choice_filter("kind", _("Letter"), LetterKind.choices),
        *date_filters("created_at"),
    ]
    search_fields = ["employee__name", "=employee__employee_id"]
    search_help_text = _("Name or id")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Letter]:
        return Letter.objects.filter(viewer(request).looks_after("employee__")).select_related("employee")

    @admin.display(description=_("Status"), ordering="status")
    def state(self, letter: Letter) -> str:
        return badge(letter.get_status_display(), TONES.get(letter.status, ""))

    def detail(self, request: HttpRequest, letter: Letter) -> HttpResponse:
        return redirect(letter.url)


class TemplateForm(forms.ModelForm):
    class Meta:
        model = Template
        fields = ["title", "body", "needs_approval"]
        widgets = {"body": forms.Textarea({"rows": 10, "dir": "auto"})}
        help_texts = {
            "body": _("Plain text. An empty line starts a paragraph."),
            "needs_approval": _("Without the tick, the letter is issued as soon as the employee confirms the draft."),
        }


class LetterheadForm(forms.ModelForm):
    picture = forms.FileField(label=_("Logo"), required=False, help_text=_("A PNG or JPEG of up to 2 MB."))
    without_logo = forms.BooleanField(label=_("Remove the present logo"), required=False)

    class Meta:
        model = Letterhead
        fields = ["company", "address", "signatory", "paper"]
        widgets = {"address": forms.Textarea({"rows": 3}), "signatory": forms.Textarea({"rows": 2})}
        help_texts = {"company": _("If it is empty, letters use the name under Company and roll-out.")}


@admin.register(Template)
class TemplateAdmin(HrAdmin):
    heading = _("Letter templates")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("letterhead/", self.letterhead, "letterhead"), ("<object_id>/sample/", self.sample, "sample")]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Template | None:
        return templating.template_for(object_id) if object_id in LetterKind.values else None

    def stored_values(self, template: Template | None) -> Any:
        return stale.values_of(template or Letterhead.current())

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        context = {
            "templates": [templating.template_for(kind) for kind in LetterKind.values],
            "company_name": drafting.company_name(Letterhead.current()),
            "is_public": bool(settings.PUBLIC_URL),
        }
        return self.page(request, "letter_templates", self.heading, parent=None, **context)

    def detail(self, request: HttpRequest, template: Template) -> HttpResponse:
        form = TemplateForm(request.POST if request.method == "POST" else None, instance=template)
        if form.is_valid():
            try:
                services.save_template(template, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("“%s” was saved.") % template)
                return redirect(self.url("changelist"))
        facts = [(f"{{{name}}}", label) for name, label in templating.labels().items()]
        return self.page(request, "letter_template", str(template), form=form, facts=facts)

    def letterhead(self, request: HttpRequest) -> HttpResponse:
        letterhead = Letterhead.current()
        data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
        form = LetterheadForm(data, files, instance=letterhead)
        if not letterhead.logo:
            del form.fields["without_logo"]
        if form.is_valid():
            try:
                if picture := form.cleaned_data["picture"]:
                    letterhead.logo = printing.as_logo(read_upload(picture, MAX_LOGO_BYTES))
                elif form.cleaned_data.get("without_logo"):
                    letterhead.logo = b""
                services.save_letterhead(letterhead, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("The letterhead was saved."))
                return redirect(self.url("changelist"))
        return self.page(request, "letterhead", _("Letterhead"), form=form)

    def sample(self, request: HttpRequest, template: Template) -> HttpResponse:
        try:
            return as_download(drafting.sample(template, Letterhead.current()), f"{template.kind}-sample.pdf")
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(self.url("changelist"))
