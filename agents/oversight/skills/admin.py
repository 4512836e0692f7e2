from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from agents.oversight.cases import confidential
from agents.oversight.review.masking import Mask
from agents.oversight.skills import services, wording
from agents.oversight.skills.models import Skill
from agents.oversight.skills.reading import PLACEHOLDER
from agents.oversight.skills.recipes import Recipe
from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.admin.filters import choice_filter


class SkillForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=80, help_text=_("Employees see it in the steps of an answer."))
    examples = forms.CharField(
        label=_("Example questions"),
        max_length=4000,
        widget=forms.Textarea({"rows": 5}),
        help_text=_(
            "One a line, each with every parameter in its braces. Take out anything personal. A question gets the"
            " skill only if these examples account for all that it says, so add the other ways in which people ask."
        ),
    )


@admin.register(Skill)
class SkillAdmin(HrAdmin):
    heading = _("Skills")
    introduction = _("Steps that answered one question well, repeated for the next with the new asker’s permissions.")
    empty_text = _(
        "There are no skills yet. In a transcript, choose “Save as a skill” under an answer of several steps."
    )

    list_display = ["name", "state", "created_at"]
    list_filter = [choice_filter("status", _("Status"), Skill.Status.choices)]
    search_fields = ["name"]
    search_help_text = _("Name")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("save/", self.save, "save"), ("<object_id>/retire/", self.retire, "retire")]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Skill]:
        return services.readable_skills(actor(request))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        faults = wording.Faults()
        flagged = [skill.name for skill in Skill.objects.filter(status=Skill.Status.APPROVED) if faults.of(skill)]
        if flagged:
            messages.warning(request, _("These skills rely on something that is gone: %s.") % ", ".join(flagged))
        return super().changelist_view(request, extra_context)

    @admin.display(description=_("Status"), ordering="status")
    def state(self, skill: Skill) -> str:
        return badge(skill.get_status_display(), {"approved": "good", "draft": "warn"}.get(skill.status, ""))

    def save(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return redirect(self.url("changelist"))
        try:
            run = get_object_or_404(confidential.readable_runs(actor(request)), pk=request.POST.get("run"))
        except ValidationError:
            raise Http404 from None
        try:
            skill = services.save_draft(run, actor=actor(request))
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(reverse("admin:agents_run_change", args=[run.pk]))
        return redirect(self.url("change", skill.pk))

    def detail(self, request: HttpRequest, skill: Skill) -> HttpResponse:
        initial = {"name": skill.name, "examples": skill.examples}
        if skill.run:
            mask, pieces = Mask(skill.run), PLACEHOLDER.split(skill.examples)
            masked = (f"{{{piece}}}" if index % 2 else mask.text(piece) for index, piece in enumerate(pieces))
            initial = {"name": "", "examples": "".join(masked)}
        form = SkillForm(request.POST if request.method == "POST" else None, initial=initial)
        if form.is_valid():
            try:
                services.approve(skill, **form.cleaned_data, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("“%s” is approved and in use.") % skill.name)
                return redirect(self.url("changelist"))
        recipe = Recipe.model_validate(skill.recipe)
        return self.page(
            request,
            "skill",
            skill.name,
            skill=skill,
            state=self.state(skill),
            form=form,
            parameters=[f"{{{name}}}" for name in recipe.parameters],
            steps=[wording.describe(step) for step in recipe.steps],
            faults=wording.Faults().of(skill),
        )

    def retire(self, request: HttpRequest, skill: Skill) -> HttpResponse:
        if request.method != "POST":
            return redirect(self.url("change", skill.pk))
        try:
            services.retire(skill, actor=actor(request))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _("“%s” is not in use.") % skill.name)
        return redirect(self.url("changelist"))
