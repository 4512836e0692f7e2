from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from hrassist.intake.imports import remembered
from hrassist.intake.imports.models import RememberedMapping
from hrassist.intake.previews import sheets
from hrassist.intake.previews.forms import answers_in_words
from hrassist.system.admin.base import HrAdmin, actor


@admin.register(RememberedMapping)
class RememberedMappingAdmin(HrAdmin):
    heading = _("Import choices")
    introduction = _("What you corrected or answered in an import. It applies to every file with the same headers.")
    empty_text = _("Nothing is remembered yet. Choices appear here when you correct a column and confirm the import.")

    list_display = ["filename", "kind", "saved_at"]
    search_fields = ["filename"]
    search_help_text = _("File name")
    ordering = ["-saved_at"]

    def detail(self, request: HttpRequest, saved: RememberedMapping) -> HttpResponse:
        if "forget" in request.POST:
            remembered.forget(saved, actor=actor(request))
            messages.success(request, _("The choices were forgotten. What was imported stays as it is."))
            return redirect(self.url("changelist"))
        columns = [
            (header, f"{sheets.label(saved.kind, target)} · {sheets.audience(saved.kind, target)}")
            for header, target in saved.corrections.items()
        ]
        choices = columns + answers_in_words(saved.answers)
        return self.page(request, "import_choices", saved.filename, saved=saved, choices=choices)
