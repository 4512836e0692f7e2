from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from hrassist.access import lifecycle
from hrassist.employees.models import Employee, StatusWord
from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, actor, badge

SHOWN_PEOPLE = 20


def state_badge(state: str) -> str:
    if not state:
        return badge(_("Unclear"), "warn")
    return badge(str(capfirst(Employee.State(state).label)), {"active": "good", "on_leave": "info"}.get(state, ""))


@admin.register(StatusWord)
class StatusWordAdmin(HrAdmin):
    heading = _("Status words")
    introduction = _("What each status in your files means. People on leave keep their access; leavers lose it.")
    empty_text = _("No imported file has had a status such as “Active” or “Terminated” yet.")

    list_display = ["word", "meaning"]
    search_fields = ["word"]
    search_help_text = _("Status")
    ordering = ["state", "word"]

    @admin.display(description=_("Means"), ordering="state")
    def meaning(self, word: StatusWord) -> str:
        return state_badge(word.state)

    def detail(self, request: HttpRequest, word: StatusWord) -> HttpResponse:
        if request.method == "POST":
            try:
                notices = lifecycle.set_meaning(word, request.POST.get("state", ""), actor=actor(request))
            except Refusal as refusal:
                messages.error(request, str(refusal))
            else:
                text = _("“%(word)s” now means %(state)s.")
                messages.success(request, text % {"word": word, "state": word.get_state_display()})
                for notice in notices:
                    messages.warning(request, notice)
            return redirect(self.url("changelist"))
        holders = lifecycle.holders_of(word)
        people = [(person, state_badge(person.state)) for person in holders.order_by("name")[:SHOWN_PEOPLE]]
        context = {"word": word, "meaning": state_badge(word.state), "count": holders.count(), "people": people}
        return self.page(request, "status_word", word.word, **context)
