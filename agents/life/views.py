"""Checklists, as their keepers and the owners of their steps see them."""

from typing import cast
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from agents.life import checklists
from agents.life.models import Checklist, Owner
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit

PER_PAGE = 20


@login_required
@never_cache
@require_safe
def checklist_list(request: HttpRequest) -> HttpResponse:
    visible = checklists.visible_to(Viewer.of(cast(User, request.user)))
    return render(request, "life/list.html", {"page": Paginator(visible, PER_PAGE).get_page(request.GET.get("page"))})


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def checklist_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    viewer = Viewer.of(cast(User, request.user))
    checklist = get_object_or_404(checklists.visible_to(viewer), pk=pk)
    if request.method == "POST":
        try:
            return redirect(_act(request, checklist, viewer.user))
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(checklist.url)
    steps = list(checklists.steps_for(viewer).filter(checklist=checklist))
    if not (is_own := checklist.employee == viewer.employee):
        audit.record("life.checklist_opened", actor=viewer.user, subject=checklist)
    is_with_manager = checklist.manager_id is not None and checklist.manager_id == checklist.employee.manager_id
    others = checklists.may_share_with(checklist.employee, {step.owner for step in steps}) if is_own else []
    sharing = [
        (owner, _("HR"), checklist.is_shared_with_hr)
        if owner == Owner.HR
        else (owner, checklist.employee.manager and checklist.employee.manager.name, is_with_manager)
        for owner in others
    ]
    context = {"checklist": checklist, "steps": steps, "is_own": is_own, "sharing": sharing}
    return render(request, "life/checklist.html", context)


def _act(request: HttpRequest, checklist: Checklist, user: User) -> str:
    """Returns where to go next."""
    action, _colon, target = request.POST.get("action", "").partition(":")
    if action in ("done", "reopen"):
        checklists.tick(checklist, target, actor=user, is_done=action == "done")
    elif action in ("share", "unshare"):
        checklists.share(checklist, target, actor=user, is_shared=action == "share")
    elif action == "delete":
        checklists.delete(checklist, actor=user)
        messages.success(request, _("The checklist was deleted."))
        return "checklist-list"
    else:
        raise Refusal(_("Choose one of the buttons."))
    return checklist.url
