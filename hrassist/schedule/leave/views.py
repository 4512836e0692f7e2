"""Leave as employees and approvers see it."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from hrassist.access.privacy import screening
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import approvers, balances, counting, services
from hrassist.schedule.leave.models import MAX_COMMENT, LeaveRequest
from hrassist.system.audit import services as audit
from hrassist.text import numbers

Status = LeaveRequest.Status

PER_PAGE = 20
SHOWN = 100


@login_required
@never_cache
@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    viewer = _viewer(request)
    requests = LeaveRequest.objects.select_related("employee", "kind", "approver")
    own = requests.filter(employee__user=viewer.user).order_by("-is_news", "-first_day", "-pk")
    page = Paginator(own, PER_PAGE).get_page(request.GET.get("page"))
    services.mark_seen(page)
    team = requests.filter(
        employee__manager__user=viewer.user,
        status__in=[Status.APPROVED, Status.CANCELLED],
        decided_at__isnull=False,
        last_day__gte=timezone.localdate(),
    )
    context = {
        "waiting": requests.waiting_for(viewer)[:SHOWN],
        "balances": _balances(viewer.employee) if viewer.employee else [],
        "page": page,
        "team": team.visible_to(viewer)[:SHOWN],
    }
    return render(request, "leave/overview.html", context)


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def leave_request(request: HttpRequest, pk: int) -> HttpResponse:
    viewer = _viewer(request)
    visible = LeaveRequest.objects.visible_to(viewer).select_related("employee", "kind", "approver", "replaces")
    leave = get_object_or_404(visible, pk=pk)
    is_unconfirmed = request.POST.get("action") == "cancel" and "confirmed" not in request.POST
    caution = screening.caution(request, request.POST.get("comment", "")[:MAX_COMMENT])
    status = 400 if caution else 200
    if request.method == "POST" and not caution and not is_unconfirmed:
        try:
            messages.success(request, _act(request, leave, viewer.user))
        except Refusal as refusal:
            messages.error(request, str(refusal))
            leave, status = visible.get(pk=pk), 409
        else:
            return redirect("leave")
    is_own = leave.employee == viewer.employee
    if is_own:
        services.mark_seen([leave])
    else:
        audit.record("leave.opened", actor=viewer.user, subject=leave, employee=str(leave.employee))
    is_live = leave.status in (Status.PENDING, Status.APPROVED)
    balance = balances.of(leave.employee, leave.leave_type)
    context = {
        "leave": leave,
        "is_own": is_own,
        "balance": balance.explained(),
        "remaining": None if balance.remaining is None else numbers.quantity(balance.remaining, leave.unit),
        "is_overdrawn": leave.status == Status.PENDING
        and leave.leave_type
        and (balance.available is None or balance.available < 0),
        "is_cancelling": is_unconfirmed,
        "clashes": [] if is_own else _clashes(leave, viewer),
        "may_decide": leave.status == Status.PENDING and approvers.may_decide(viewer.user, leave),
        "may_cancel": is_live and (not services.has_begun(leave) if is_own else viewer.is_hr_for(leave.employee)),
        "may_change": is_own and leave in services.upcoming(leave.employee),
        "comment": request.POST.get("comment", ""),
        "caution": caution,
        "max_comment": MAX_COMMENT,
    }
    context["has_actions"] = any(context[name] for name in ("may_decide", "may_cancel", "may_change"))
    return render(request, "leave/request.html", context, status=status)


def _act(request: HttpRequest, leave: LeaveRequest, user: User) -> str:
    action = request.POST.get("action")
    if action == "cancel":
        services.cancel(leave, actor=user)
        return _("The leave was cancelled.")
    if action not in ("approve", "decline"):
        raise Refusal(_("Choose to approve, decline or cancel."))
    services.decide(leave, actor=user, approve=action == "approve", comment=request.POST.get("comment", ""))
    return _("The request was approved.") if action == "approve" else _("The request was declined.")


def _balances(employee: Employee) -> list[tuple[str, list[str], str]]:
    """For each: its name, its figures in this leave year, and how much is booked against later ones."""
    requests, rows = balances.requests_by_type([employee]), []
    for held in employee.balances.select_related("leave_type").order_by("leave_type"):
        balance = balances.Balance(held.amount, requests.get((employee.pk, held.leave_type.key), []))
        amounts = (held.amount - balance.approved - balance.pending, held.amount, balance.approved, balance.pending)
        unit = counting.unit_of(held.leave_type)
        later = sum(item.in_later_years for item in balance.requests if not item.replaces_id or item.due)
        figures = [numbers.quantity(amount, unit) for amount in amounts]
        rows.append((held.leave_type.label, figures, numbers.quantity(later, unit) if later else ""))
    return rows


def _clashes(leave: LeaveRequest, viewer: Viewer) -> list[LeaveRequest]:
    """Teammates who are off on any of the same days."""
    if leave.employee.manager_id is None:
        return []
    team = LeaveRequest.objects.visible_to(viewer).live().filter(employee__manager=leave.employee.manager_id)
    same_days = team.filter(days__date__in=leave.days.values("date")).exclude(employee=leave.employee)
    return list(same_days.select_related("employee", "kind", "approver").distinct()[:SHOWN])


def _viewer(request: HttpRequest) -> Viewer:
    return Viewer.of(cast(User, request.user))
