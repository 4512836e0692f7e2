from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from hrassist.accounts.models import User
from hrassist.changes import services
from hrassist.changes.models import Change
from hrassist.errors import Refusal


@login_required
@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    user = cast(User, request.user)
    try:
        services.withdraw(get_object_or_404(Change, pk=pk, employee__user=user), actor=user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("The change was withdrawn."))
    return redirect("profile")
