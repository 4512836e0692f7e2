"""The pages that connect a language model. They import `checking` late, so that no command waits for the SDK."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from hrassist.language_model import forms, in_use, services
from hrassist.language_model.models import Connection
from hrassist.ml.llm.servers import Provider, Server
from hrassist.system.admin.base import HrAdmin, View, actor

Status = Connection.Status


@admin.register(Connection)
class ConnectionAdmin(HrAdmin):
    heading = _("Language model")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("new/", self.new, "new")]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return services.may_manage(actor(request))

    def may_open(self, request: HttpRequest, name: str) -> bool:
        return services.may_connect(actor(request)) if name == "new" else self.has_view_permission(request)

    def is_read_only(self, request: HttpRequest) -> bool:
        return False

    def stored_values(self, obj: Any) -> Any:
        return sorted(Connection.objects.values_list("pk", "status"))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        user, rows = actor(request), {row.status: row for row in Connection.objects.all()}
        if request.method == "POST":
            try:
                self._act(request, list(rows.values()))
            except Refusal as refusal:
                messages.error(request, str(refusal))
            return redirect(self.url("changelist"))
        server, waiting = in_use.server(), rows.get(Status.WAITING)
        return self.page(
            request,
            "language_model",
            self.heading,
            parent=None,
            server=server,
            facts=server and _facts(server),
            active=rows.get(Status.ACTIVE),
            waiting=waiting,
            waiting_facts=waiting and _facts(in_use.server_of(waiting)),
            is_new_address=waiting and services.is_new_address(waiting),
            is_overruled=bool(settings.MODEL),
            may_connect=services.may_connect(user),
            drafts_by_itself=settings.MODEL_DRAFTS,
        )

    def _act(self, request: HttpRequest, rows: list[Connection]) -> None:
        action = request.POST.get("action")
        if action == "test" and (server := in_use.server()):
            from hrassist.language_model import checking

            checking.test_again(server)
            messages.success(request, _("%s passed the test.") % server.model)
        elif not (row := next((row for row in rows if str(row.pk) == request.POST.get("connection")), None)):
            raise Refusal(_("This model is no longer here."))
        elif action == "switch":
            services.switch_to(row, actor=actor(request))
            messages.success(request, _("%s answers from the next question on.") % row.model)
        elif action == "remove":
            services.remove(row, actor=actor(request))
            messages.success(request, _("%s was removed, with its key.") % row.model)

    def new(self, request: HttpRequest) -> HttpResponse:
        try:
            services.refuse_if_overruled()
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(self.url("changelist"))
        return self._choose_model(request) if "sealed" in request.POST else self._choose_server(request)

    def _choose_server(self, request: HttpRequest) -> HttpResponse:
        latest = dict(Connection.objects.order_by("-pk").values("provider", "address").first() or {})
        form = forms.ServerForm(request.POST if request.method == "POST" else None, initial=latest)
        if not form.is_valid():
            return self._step(request, form)
        from hrassist.language_model import checking

        user = actor(request)
        try:
            server = services.server_at(*(form.cleaned_data[name] for name in ("provider", "address", "api_key")))
            choice = forms.ModelChoiceForm(forms.seal(server, checking.models_of(server), user), user)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            return self._step(request, form)
        return self._step(request, choice, server=server)

    def _choose_model(self, request: HttpRequest) -> HttpResponse:
        from hrassist.language_model import checking

        try:
            form = forms.ModelChoiceForm(request.POST["sealed"], actor(request), request.POST)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(self.url("new"))
        if form.is_valid():
            try:
                saved = services.save(checking.tested(form.chosen), actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("%s passed the test and was saved.") % saved.model)
                return redirect(self.url("changelist"))
        return self._step(request, form, server=form.server)

    def _step(self, request: HttpRequest, form: Any, server: Server | None = None) -> HttpResponse:
        context = {"form": form, "address": server and server.address, "is_demo": settings.SERVING_DEMO}
        return self.page(request, "language_model_new", _("Connect a language model"), **context)


def _facts(server: Server) -> list[tuple[Any, Any]]:
    dialect = server.dialect or server.usual_dialect
    api = "Responses" if dialect.uses_responses else "Chat Completions"
    return [
        (_("Model"), server.model),
        (_("Provider"), Provider(server.provider).label),
        # An address from the environment may hold a password.
        (_("Address"), server.address.rpartition("@")[2]),
        (_("API"), (_("%s, with tool calls") if dialect.has_tools else _("%s, with tools through JSON")) % api),
    ]
