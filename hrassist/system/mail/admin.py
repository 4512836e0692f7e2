from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, actor, badge
from hrassist.system.mail import addresses, outbox, services
from hrassist.system.mail.models import Message


@admin.register(Message)
class MessageAdmin(HrAdmin):
    heading = _("Outgoing mail")
    introduction = _("Email that has not gone out, without its content. A delayed one is retried for five days.")
    empty_text = _("No email is delayed or undelivered.")

    list_display = ["recipient", "state", "problem"]
    search_fields = ["recipient"]
    search_help_text = _("Address")
    ordering = ["status", "recipient"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Message]:
        return services.troubled(actor(request))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        if not outbox.is_configured():
            text = _("Email is not set up, so none is sent. It needs HRASSIST_MAIL_HOST and HRASSIST_MAIL_FROM.")
            messages.warning(request, text)
        return super().changelist_view(request, extra_context)

    @admin.display(description=_("Status"), ordering="status")
    def state(self, message: Message) -> str:
        if message.status == Message.Status.FAILED:
            return badge(_("Not delivered"), "bad")
        return badge(_("Delayed"), "warn")

    def detail(self, request: HttpRequest, message: Message) -> HttpResponse:
        if request.method == "POST":
            try:
                if request.POST.get("do") == "retry":
                    services.retry(message, actor=actor(request))
                    messages.success(request, _("The email will be tried again."))
                elif request.POST.get("do") == "discard":
                    services.discard(message, actor=actor(request))
                    messages.success(request, _("The email was discarded."))
            except Refusal as refusal:
                messages.error(request, str(refusal))
            return redirect(self.url("changelist"))
        facts = [(_("Status"), self.state(message)), (_("Problem"), message.problem), (_("Attempts"), message.attempts)]
        has_failed = message.status == Message.Status.FAILED
        can_retry = has_failed and addresses.is_valid(message.recipient)
        return self.page(
            request, "mail_message", message.recipient, facts=facts, has_failed=has_failed, can_retry=can_retry
        )
