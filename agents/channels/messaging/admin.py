from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _

from agents.channels.messaging import platforms, queue
from agents.channels.messaging.models import Link, Options
from agents.channels.messaging.platforms import Outage, Platform, Rejected
from hrassist.accounts.models import Role
from hrassist.errors import Refusal
from hrassist.system.admin import stale
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.audit import services as audit
from hrassist.system.mail.outbox import absolute


class OptionsForm(forms.ModelForm):
    class Meta:
        model = Options
        fields = ["allows_pay"]
        help_texts = {
            "allows_pay": _(
                "Your chat administrators can export messages, so pay is otherwise a link to the web page."
                " Letters and anything confidential always are."
            )
        }


@admin.register(Options)
class MessagingAdmin(HrAdmin):
    heading = _("Slack and Teams")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return actor(request).is_hr or Role.ADMINISTRATOR in actor(request).roles

    def routes(self) -> list[tuple[str, View, str]]:
        return [("app/", self.app_file, "app")]

    def stored_values(self, obj: None) -> Any:
        return stale.values_of(Options.current())

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        form = OptionsForm(request.POST if request.method == "POST" else None, instance=Options.current())
        if form.is_valid():
            if not actor(request).is_hr:
                raise PermissionDenied
            if form.has_changed():
                with transaction.atomic():
                    is_allowed = form.save().allows_pay
                    audit.record("chat.pay_allowed" if is_allowed else "chat.pay_withheld", actor=actor(request))
            messages.success(request, _("Saved."))
            return redirect(self.url("changelist"))
        sections = [self._section(platform) for platform in platforms.known()]
        return self.page(request, "messaging", self.heading, parent=None, form=form, sections=sections)

    def app_file(self, request: HttpRequest) -> HttpResponse:
        if not (platform := {each.name: each for each in platforms.known()}.get(request.GET.get("platform", ""))):
            return redirect(self.url("changelist"))
        try:
            name, content = platform.app_file()
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(self.url("changelist"))
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return HttpResponse(content, content_type="application/octet-stream", headers=headers)

    def _section(self, platform: Platform) -> dict[str, Any]:
        facts: list[tuple[Any, Any]] = [(_("Status"), badge(_("Not set up")))]
        is_connected = False
        if platform.is_configured():
            try:
                facts = [(_("Status"), badge(_("Connected"), "good")), (_("To"), platform.adapter.check())]
                is_connected = True
            except (Outage, Rejected) as fault:
                facts = [(_("Status"), badge(_("Not connected"), "bad")), (_("Problem"), str(fault))]
            delayed = queue.unfinished().filter(platform=platform.name).exclude(problem="")
            facts.append((_("Linked people"), str(Link.objects.filter(platform=platform.name).count())))
            if latest := delayed.last():
                facts.append((_("Delayed messages"), f"{delayed.count()} ({latest.problem})"))
        return {
            "label": platform.label,
            "facts": facts,
            "is_connected": is_connected,
            "steps": f"admin/hr/setup_{platform.name}.html",
            "endpoint": absolute(reverse("chat-events", args=[platform.name])),
            "download": f"{self.url('app')}?platform={platform.name}",
        }
