"""An employee's own cases, and the form for reporting a concern."""

from typing import Any, cast
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from agents.models import Conversation
from agents.oversight.cases import owners, screening, services, wording
from agents.oversight.cases.models import Case
from hrassist.accounts.models import Role, User
from hrassist.errors import Refusal

CASES_PER_PAGE = 20
CONVERSATIONS_OFFERED = 20


class ConcernForm(forms.Form):
    text = forms.CharField(label=_("What happened?"), widget=forms.Textarea({"rows": 8, "dir": "auto"}))
    conversation = forms.ChoiceField(
        label=_("Attach a conversation (optional)"), required=False, help_text=_("It becomes confidential too.")
    )
    excluded = forms.TypedMultipleChoiceField(coerce=int, required=False)

    def __init__(self, user: User, data: Any, draft: str) -> None:
        super().__init__(data, initial={"text": draft})
        recent = Conversation.objects.open_to(user).exclude(title="").order_by("-updated_at")[:CONVERSATIONS_OFFERED]
        fields = cast(dict[str, forms.ChoiceField], self.fields)
        fields["conversation"].choices = [("", _("None")), *((str(each.pk), each.title) for each in recent)]
        fields["excluded"].choices = [(each.pk, str(each)) for each in owners.holders(Role.CONFIDENTIAL_HR)]


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def report_concern(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    # Another page's form hands over what was typed there as `draft`.
    is_sent = request.method == "POST" and "draft" not in request.POST
    form = ConcernForm(user, request.POST if is_sent else None, request.POST.get("draft", ""))
    if form.is_valid():
        given = form.cleaned_data
        attached = user.conversations.get(pk=given["conversation"]) if given["conversation"] else None
        try:
            case = services.report_concern(user, given["text"], excluded=given["excluded"], conversation=attached)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Your report is stored as case %s.") % case)
            return redirect(case.url)
    context = {
        "form": form,
        "handlers": owners.handlers_for(user, is_confidential=True),
        "ticked": request.POST.getlist("excluded"),
        "already_excluded": owners.excluded_by(user),
        "warning": wording.nobody_left(user, is_confidential=True),
        "elsewhere": wording.elsewhere(),
    }
    return render(request, "cases/report.html", context, status=400 if form.is_bound else 200)


@login_required
@never_cache
@require_safe
def case_list(request: HttpRequest) -> HttpResponse:
    # A case stays open to its reporter when a private turn has locked its conversation, and with it the title.
    title = Conversation.objects.open_to(request.user).filter(pk=OuterRef("conversation")).values("title")
    pages = Paginator(services.own_cases(cast(User, request.user)).annotate(title=Subquery(title)), CASES_PER_PAGE)
    return render(request, "cases/list.html", {"page": pages.get_page(request.GET.get("page"))})


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def case_page(request: HttpRequest, reference: str) -> HttpResponse:
    """For the reporter alone. Handlers read it in the admin, where each opening is recorded."""
    user = cast(User, request.user)
    case = get_object_or_404(services.own_cases(user), pk=reference)
    draft, error = request.POST.get("text", ""), ""
    if request.method == "POST":
        try:
            if "keep_from" in request.POST:
                return _keep_from(request, case, user)
            sent, notice = screening.write_to_hr(case, draft, actor=user)
        except Refusal as refusal:
            error = str(refusal)
        else:
            if notice:
                messages.warning(request, notice)
            # The notice stands at the top of the case's own page.
            return redirect(case.url if notice else f"{_page_of(case, request)}#note-{sent.pk}")
    notes = list(case.messages.select_related("author"))
    services.mark_read(notes)
    context = {"case": case, "notes": notes, "draft": draft, "error": error, "readers": owners.handlers(case)}
    return render(request, "cases/case.html", context, status=400 if error else 200)


@login_required
@never_cache
@require_safe
def in_conversation(request: HttpRequest, pk: UUID) -> HttpResponse:
    """A conversation's case messages and reply box, for the chat page's script to show."""
    conversation = get_object_or_404(Conversation.objects.open_to(request.user), pk=pk)
    return render(request, "cases/news.html", {"conversation": conversation})


def _keep_from(request: HttpRequest, case: Case, user: User) -> HttpResponse:
    ticked = [int(pk) for pk in request.POST.getlist("people") if pk.isdecimal() and len(pk) < 20]
    services.keep_from(case, ticked, actor=user)
    messages.success(request, _("They can no longer open this case or its conversation, and are not told."))
    return redirect(case.url)


def _page_of(case: Case, request: HttpRequest) -> str:
    return reverse("chat-conversation", args=[case.conversation_id]) if "in_chat" in request.POST else case.url
