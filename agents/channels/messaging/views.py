from typing import cast

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from agents.channels.messaging import linking, platforms
from hrassist.accounts.models import User


@csrf_exempt
@require_POST
def events(request: HttpRequest, name: str) -> HttpResponse:
    platform = platforms.configured().get(name)
    return platform.adapter.handle(request) if platform else HttpResponse(status=401)


@login_required
@never_cache
@require_safe
def link(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    return render(request, "chat/link.html", {"code": linking.code_for(user) if hasattr(user, "employee") else ""})
