from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from hrassist.access.logins import lockout
from hrassist.access.logins.views import sign_in
from hrassist.access.sso import linking, provider
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit

SESSION_KEY = "single_sign_on"


@require_GET
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    """Redirect to the provider. It takes a GET, because the content security policy stops a form from leading there."""
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        begun = provider.begin()
    except Refusal as refusal:
        return _refused(request, refusal, 503)
    wanted = request.GET.get("next", "")
    is_local = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    url = begun.pop("url")
    request.session[SESSION_KEY] = {**begun, "next": wanted if is_local else settings.LOGIN_REDIRECT_URL}
    return redirect(url)


@require_GET
@never_cache
def come_back(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    begun = request.session.get(SESSION_KEY)
    if not begun or not constant_time_compare(begun["state"], request.GET.get("state", "")):
        return _refused(request, Refusal(_("This sign-in was already used or began elsewhere. Start again.")), 400)
    del request.session[SESSION_KEY]
    try:
        if "error" in request.GET or not request.GET.get("code"):
            raise Refusal(_("The sign-in was cancelled, or your company’s sign-in service refused it."))
        user = linking.account_for(provider.finish(request.GET["code"], begun))
    except provider.Unreachable as refusal:
        return _refused(request, refusal, 503)
    except Refusal as refusal:
        audit.record("sso.refused", actor=None, address=lockout.address_of(request), cause=str(refusal))
        return _refused(request, refusal, 403)
    sign_in(request, user, "single sign-on")
    return redirect(begun["next"])


def _refused(request: HttpRequest, refusal: Refusal, status: int) -> HttpResponse:
    context = {"heading": _("You are not signed in"), "text": str(refusal)}
    return render(request, "accounts/notice.html", context, status=status)
