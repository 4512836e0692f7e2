from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from hrassist.errors import Refusal
from hrassist.intake.employees import undo
from hrassist.system.admin.base import HrAdmin, actor


def undo_page(admin: HrAdmin, request: HttpRequest) -> HttpResponse:
    kept = undo.latest()
    if request.method != "POST":
        lines = undo.effect_of(kept).lines() if kept else []
        context = {"latest": kept, "lines": lines, "days": undo.LIFETIME.days}
        return admin.page(request, "import_undo", _("Undo the latest import"), **context)
    try:
        if kept is None or request.POST.get("import") != str(kept.pk):
            raise undo.Overtaken
        effect = undo.undo(kept, actor=actor(request))
    except Refusal as refusal:
        messages.warning(request, str(refusal))
    else:
        messages.success(request, _("The import of %s was undone.") % kept.file)
        for notice in effect.notices:
            messages.warning(request, notice)
    return redirect(admin.url("changelist"))
