from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.admin.filters import choice_filter, date_filters
from hrassist.system.audit import services as audit
from policies.audiences import PARTS, Audience, values_in_use
from policies.service_links import services
from policies.service_links.models import Service, Submission


class ServiceForm(forms.ModelForm):
    class Meta:
        model = Service
        fields = ["name", "description", "other_wordings", "link", "questions"]
        widgets = {
            "description": forms.Textarea({"rows": 2}),
            "other_wordings": forms.Textarea({"rows": 4}),
            "link": forms.URLInput(),
            "questions": forms.Textarea({"rows": 4}),
        }
        help_texts = {
            "description": _("Employees read this when the service is offered."),
            "other_wordings": _("One a line, such as “I need my pay stub”. These exact words always get the service."),
            "link": _("An http or https address. Leave it empty for a form."),
            "questions": _(
                "One a line. Add (date), (number), (long) or (optional), or list choices: “Language: English | German”."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        audience = self.instance.audience
        for part in PARTS:
            # A value that nobody holds any more stays on offer: dropping it would widen the audience.
            if values := dict.fromkeys([*values_in_use(part), *getattr(audience, part)]):
                self.fields[part] = forms.MultipleChoiceField(
                    label=_("Only for these %s") % Service._meta.get_field(part).verbose_name,  # type: ignore[union-attr]
                    choices=[(value, value) for value in values],
                    initial=getattr(audience, part),
                    widget=forms.CheckboxSelectMultiple({"class": "hr-ticks"}),
                    required=False,
                )
        for flag, label in (("managers_only", _("Managers only")), ("hr_only", _("HR only"))):
            self.fields[flag] = forms.BooleanField(label=label, initial=getattr(audience, flag), required=False)

    def audience(self) -> Audience:
        chosen = {name: self.cleaned_data.get(name, ()) for name in (*PARTS, "managers_only", "hr_only")}
        return Audience(**chosen)


@admin.register(Service)
class ServiceAdmin(HrAdmin):
    heading = _("Services")
    introduction = _("Links and forms that the assistant offers for errands, such as a payslip or a change of bank.")
    empty_text = _("There are no services yet. Add the errands that people ask you about most.")
    list_button = (_("Add a service"), "new")

    list_display = ["name", "kind", "offered_to"]
    search_fields = ["name", "description", "other_wordings"]
    search_help_text = _("Name or wording")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("add/", self.detail, "new"), ("<object_id>/delete/", self.delete, "delete")]

    @admin.display(description=_("Kind"))
    def kind(self, service: Service) -> str:
        return badge(_("Link") if service.link else _("Form"))

    @admin.display(description=_("Audience"))
    def offered_to(self, service: Service) -> str:
        return str(service.audience)

    def detail(self, request: HttpRequest, service: Service | None = None) -> HttpResponse:
        title = service.name if service else _("Add a service")
        form = ServiceForm(request.POST if request.method == "POST" else None, instance=service)
        if form.is_valid():
            try:
                form.instance.audience = form.audience()
                services.save_service(form.instance, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("“%s” was saved.") % form.instance.name)
                return redirect(self.url("changelist"))
        return self.page(request, "service", title, form=form, service=service)

    def delete(self, request: HttpRequest, service: Service) -> HttpResponse:
        if request.method != "POST":
            return self.page(request, "service_delete", service.name, service=service)
        services.delete_service(service, actor=actor(request))
        messages.success(request, _("“%s” was deleted.") % service.name)
        return redirect(self.url("changelist"))


@admin.register(Submission)
class SubmissionAdmin(HrAdmin):
    heading = _("Sent forms")
    introduction = _("What employees sent through a service’s form. Opening one is recorded in the audit trail.")
    empty_text = _("Nobody has sent a form yet.")

    list_display = ["service_name", "sender", "state", "created_at"]
    list_filter = [
        choice_filter("status", _("Status"), Submission.Status.choices),
        choice_filter("service_name", _("Service")),
        *date_filters("created_at"),
    ]
    search_fields = ["service_name", "sender__name", "=sender__username"]
    search_help_text = _("Service or person")
    ordering = ["-status", "-created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Submission]:
        return Submission.objects.select_related("sender") if actor(request).is_hr else Submission.objects.none()

    @admin.display(description=_("Status"), ordering="status")
    def state(self, submission: Submission) -> str:
        return badge(submission.get_status_display(), "good" if submission.status == Submission.Status.DONE else "warn")

    def detail(self, request: HttpRequest, submission: Submission) -> HttpResponse:
        if request.method == "POST":
            try:
                services.set_status(submission, request.POST.get("status", ""), actor=actor(request))
            except Refusal as refusal:
                messages.error(request, str(refusal))
            return redirect(self.url("changelist"))
        audit.record("errands.form_opened", actor=actor(request), subject=submission, sender=str(submission.sender))
        facts = [
            (_("Sender"), f"{submission.sender} ({submission.sender.username})"),
            (_("Sent"), date_format(localtime(submission.created_at), "DATETIME_FORMAT")),
            (_("Status"), self.state(submission)),
        ]
        return self.page(request, "submission", submission.service_name, submission=submission, facts=facts)
