"""The services as an employee uses them."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from hrassist.access.privacy import screening
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from policies.service_links import questions, services
from policies.service_links.models import Service, Submission

SUBMISSIONS_PER_PAGE = 20


@login_required
@never_cache
@require_safe
def service_list(request: HttpRequest) -> HttpResponse:
    viewer = _viewer(request)
    sent = Paginator(Submission.objects.filter(sender=viewer.user), SUBMISSIONS_PER_PAGE)
    context = {"services": Service.objects.visible_to(viewer), "page": sent.get_page(request.GET.get("page"))}
    return render(request, "service_links/list.html", context)


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def service_form(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = _viewer(request)
    service = get_object_or_404(Service.objects.visible_to(viewer), pk=pk, link="")
    form = questions.form_for(service.questions, request.POST if request.method == "POST" else None)
    status = 400 if form.is_bound else 200
    answers = form.cleaned_data.values() if form.is_valid() else ()
    caution = screening.caution(request, "\n".join(each for each in answers if each and isinstance(each, str)))
    if form.is_valid() and not caution:
        try:
            sent = services.submit(service, request.POST, sender=viewer.user)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            status = 429 if isinstance(refusal, services.TooManySubmissions) else 400
        else:
            messages.success(request, _("Your form was sent to HR."))
            return redirect("service-submission", sent.pk)
    context = {"service": service, "form": form, "caution": caution}
    return render(request, "service_links/form.html", context, status=status)


@login_required
@never_cache
@require_safe
def submission(request: HttpRequest, pk: int) -> HttpResponse:
    """For the sender alone. HR reads it in the admin, where each opening is recorded."""
    sent = get_object_or_404(Submission, pk=pk, sender=request.user)
    return render(request, "service_links/submission.html", {"submission": sent})


def _viewer(request: HttpRequest) -> Viewer:
    return Viewer.of(cast(User, request.user))
