from typing import cast

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agents.inbox import gathering
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.system import switches

SHOWN_OF_A_KIND = 100


@login_required
@never_cache
@require_safe
def inbox(request: HttpRequest) -> HttpResponse:
    items = [] if switches.off(gathering.FEATURE) else gathering.waiting_for(Viewer.of(cast(User, request.user)))
    groups = [
        {"kind": kind, "count": len(group), "shown": group[:SHOWN_OF_A_KIND], "rest": len(group[SHOWN_OF_A_KIND:])}
        for kind, group in gathering.by_kind(items).items()
    ]
    return render(request, "inbox/inbox.html", {"groups": groups})
