"""Letters as employees, HR and recipients see them."""

from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from hrassist.access.logins import lockout
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.letters import services
from hrassist.letters.models import MAX_COMMENT, Letter, LetterKind
from hrassist.letters.printing import Text
from hrassist.system.audit import services as audit

PER_PAGE = 20


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code"), max_length=60, widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"})
    )


@login_required
@never_cache
@require_safe
def letter_list(request: HttpRequest) -> HttpResponse:
    own = Paginator(Letter.objects.filter(employee__user=_viewer(request).user), PER_PAGE)
    context = {"page": own.get_page(request.GET.get("page")), "kinds": LetterKind.choices}
    return render(request, "letters/list.html", context)


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def letter_page(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = _viewer(request)
    letter = get_object_or_404(Letter.objects.visible_to(viewer), pk=pk)
    status = 200
    if request.method == "POST":
        try:
            messages.success(request, _act(request, letter, viewer.user))
        except Refusal as refusal:
            messages.error(request, str(refusal))
            letter.refresh_from_db()
            status = 409
        else:
            return redirect(letter.url)
    if not (is_own := letter.employee.user_id == viewer.user.pk):
        audit.record("letter.opened", actor=viewer.user, subject=letter, employee=str(letter.employee))
    text, problem, is_waiting = Text(**letter.text), "", letter.status == Letter.Status.PENDING
    if is_waiting:
        try:
            text = services.as_of_today(letter)
        except Refusal as refusal:
            problem = str(refusal)
    context = {
        "letter": letter,
        "text": text,
        "problem": problem,
        "has_changed": text != Text(**letter.text),
        "is_own": is_own,
        "may_decide": is_waiting and not is_own,
        "comment": request.POST.get("comment", ""),
        "max_comment": MAX_COMMENT,
    }
    return render(request, "letters/letter.html", context, status=status)


def _act(request: HttpRequest, letter: Letter, user: User) -> str:
    action = request.POST.get("action")
    if action == "withdraw":
        services.withdraw(letter, actor=user)
        return str(_("The letter was withdrawn."))
    if action not in ("approve", "decline"):
        raise Refusal(_("Choose to approve, decline or withdraw."))
    seen, comment = request.POST.get("seen", ""), request.POST.get("comment", "")
    services.decide(letter, actor=user, approve=action == "approve", seen=seen, comment=comment)
    return str(_("The letter was issued.") if action == "approve" else _("The request was declined."))


@login_required
@never_cache
@require_safe
def download(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = _viewer(request)
    letter = get_object_or_404(Letter.objects.visible_to(viewer), pk=pk)
    try:
        content = services.download(letter, actor=viewer.user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(letter.url)
    return as_download(content, f"{letter.kind}-letter-{letter.issued_on}.pdf")


def as_download(pdf: bytes, filename: str) -> HttpResponse:
    disposition = content_disposition_header(True, filename)
    return HttpResponse(pdf, "application/pdf", headers={"Content-Disposition": disposition})


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def verify(request: HttpRequest) -> HttpResponse:
    """Open to anyone. The code is posted, so that it stays out of logs and browser histories."""
    form, status = CodeForm(request.POST if request.method == "POST" else None), 200
    if form.is_valid():
        try:
            if letter := services.verify(form.cleaned_data["code"], address=lockout.address_of(request)):
                return render(request, "letters/verified.html", {"text": Text(**letter.text), "day": letter.issued_on})
            form.add_error(None, _("No valid letter has this code. Check it, or ask the sender for a new letter."))
        except lockout.LockedOut as refusal:
            form.add_error(None, str(refusal))
            status = 429
    return render(request, "letters/verify.html", {"form": form}, status=status)


def _viewer(request: HttpRequest) -> Viewer:
    return Viewer.of(cast(User, request.user))
