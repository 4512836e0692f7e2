"""Accounts, and the account actions that the employee pages share."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from hrassist.access.logins import leaving, lockout, services
from hrassist.access.logins.linking import link
from hrassist.access.logins.roles import on_record
from hrassist.access.sso import linking
from hrassist.accounts.limits import Limit
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.employees.lookup import find_employee
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.admin.filters import choice_filter
from hrassist.system.admin.resending import shown_once

MAX_PEOPLE_AT_ONCE = 500
Person = User | Employee


def sign_in_badge(user: User | None) -> str:
    if user is not None and user.suspended:
        return badge(_("Suspended"), "bad")
    if user is not None and not user.is_active:
        return badge(_("Switched off"), "bad")
    if user is not None and user.last_login:
        return badge(_("Has signed in"), "good")
    if user is not None and user.password and user.has_usable_password():
        return badge(_("Password set"), "info")
    return badge(_("No password yet"))


def role_badges(user: User | None) -> str:
    grants = sorted(user.role_grants.all(), key=str) if user else []
    return format_html_join(" ", "{}", [(badge(str(grant), "info"),) for grant in grants])


def _account(person: Person) -> User:
    return person if isinstance(person, User) else services.account_for(person)


def _picked(pk: str) -> User:
    if not (pk.isascii() and pk.isdigit() and (user := User.objects.filter(pk=pk[:18]).first())):
        raise Refusal(_("Choose an account."))
    return user


def _give(user: User, role: str, *, actor: User) -> bool:
    """Grant a role. Someone who has it already keeps their limit, so that a bulk action widens nobody's access."""
    limit = next((grant.limit for grant in user.role_grants.filter(role=role)), None) or Limit()
    return services.grant_role(user, role, actor=actor, locations=limit.locations, units=limit.units)


def _limit_form(user: User | None) -> dict[str, object]:
    held = next((grant.limit for grant in user.role_grants.all() if grant.limit), None) if user else None
    limit = held or Limit()
    parts = [
        {
            "field": field,
            "label": label,
            "options": [(name, name in ticked) for name in dict.fromkeys([*on_record(field), *ticked])],
        }
        for field, label, ticked in (("location", _("Locations"), limit.locations), ("unit", _("Units"), limit.units))
    ]
    return {"is_set": held is not None, "parts": parts}


def _chosen(people: Sequence[Person] | QuerySet[Person]) -> list[Person]:
    chosen = list(people[: MAX_PEOPLE_AT_ONCE + 1])
    if len(chosen) > MAX_PEOPLE_AT_ONCE:
        raise Refusal(_("Choose at most %d people at a time.") % MAX_PEOPLE_AT_ONCE)
    return chosen


class PeopleAdmin(HrAdmin):
    """A list of people, each of whom has an account or can be given one."""

    def routes(self) -> list[tuple[str, View, str]]:
        return [
            ("<object_id>/password-link/", require_POST(self.password_link), "password_link"),
            ("<object_id>/role/", require_POST(self.role), "role"),
            ("<object_id>/suspension/", require_POST(self.suspension), "suspension"),
            ("<object_id>/credentials/", require_POST(self.credentials), "credentials"),
            ("<object_id>/link/", require_POST(self.link_record), "link"),
        ]

    def stored_values(self, person: Person | None) -> Any:
        if person is None:
            return None
        grants = RoleGrant.objects.filter(**{"user" if isinstance(person, User) else "user__employee": person})
        return [super().stored_values(person), list(grants.order_by("role").values("role", "locations", "units"))]

    def has_roles_permission(self, request: HttpRequest) -> bool:
        return Role.ADMINISTRATOR in actor(request).roles

    def access_card(self, request: HttpRequest, person: Person, roles: Sequence[Role]) -> dict[str, object]:
        """What "admin/hr/access.html" shows. `roles` are those it offers to give or take."""
        user = person if isinstance(person, User) else person.user
        held = {grant.role for grant in user.role_grants.all()} if user else set()
        offered = roles if self.has_roles_permission(request) else []
        return {
            "user": user,
            "state": sign_in_badge(user),
            "badges": role_badges(user),
            "roles": [{"value": role.value, "label": role.label, "held": role in held} for role in offered],
            "limit": _limit_form(user) if Role.HR in offered else None,
            "is_locked": user and lockout.is_locked(user),
            "tokens": user.api_tokens.order_by("-pk") if user and self.has_roles_permission(request) else [],
            "identities": user.identities.order_by("pk") if user and self.has_roles_permission(request) else [],
            "credentials_url": self.url("credentials", person.pk),
            "link_url": self.url("password_link", person.pk),
            "role_url": self.url("role", person.pk),
            "suspension_url": self.url("suspension", person.pk),
        }

    def link_card(self, request: HttpRequest, person: Person) -> dict[str, object] | None:
        """What "admin/hr/link_record.html" shows, if there is anything that the viewer could link."""
        if not self.has_roles_permission(request):
            return None
        card: dict[str, object] = {"url": self.url("link", person.pk)}
        if isinstance(person, User):
            return card if person.is_active and not hasattr(person, "employee") else None
        if person.state == Employee.State.LEFT or (person.user and person.user.last_login):
            return None
        accounts = list(User.objects.filter(employee=None, is_active=True).order_by("name")[:MAX_PEOPLE_AT_ONCE])
        return card | {"accounts": accounts} if accounts else None

    def link_record(self, request: HttpRequest, person: Person) -> HttpResponse:
        try:
            if not self.has_roles_permission(request):
                raise Refusal(_("Only an administrator can link an account to a record."))
            if isinstance(person, User):
                user, employee = person, find_employee(request.POST.get("employee_id", ""))
            else:
                user, employee = _picked(request.POST.get("account", "")), person
            link(user, employee, actor=actor(request))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            text = _("The account %(login)s is linked to %(who)s.")
            messages.success(request, text % {"login": user.username, "who": employee})
        return redirect(self.url("change", person.pk))

    def credentials(self, request: HttpRequest, person: Person) -> HttpResponse:
        user, asked = _account(person), request.POST
        try:
            if "unlock" in asked:
                lockout.unlock(user, actor=actor(request))
                messages.success(request, _("%s can try to sign in again.") % person)
            for token in user.api_tokens.all():
                if str(token.pk) == asked.get("revoke"):
                    services.revoke_token(token, actor=actor(request))
                    messages.success(request, _("The token was revoked."))
            for identity in user.identities.all():
                if str(identity.pk) == asked.get("confirm"):
                    linking.confirm(identity, actor=actor(request))
                    messages.success(request, _("The single sign-on link was confirmed."))
                elif str(identity.pk) == asked.get("unlink"):
                    linking.unlink(identity, actor=actor(request))
                    messages.success(request, _("The single sign-on link was removed."))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(self.url("change", person.pk))

    def suspension(self, request: HttpRequest, person: Person) -> HttpResponse:
        lift = "lift" in request.POST
        try:
            (leaving.lift_suspension if lift else leaving.suspend)(_account(person), actor=actor(request))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            text = _("The suspension of %s was lifted.") if lift else _("%s is suspended, and was signed out.")
            messages.success(request, text % person)
        return redirect(self.url("change", person.pk))

    def password_link(self, request: HttpRequest, person: Person) -> HttpResponse:
        return self.issue_links(request, [person]) or redirect(self.url("change", person.pk))

    def role(self, request: HttpRequest, person: Person) -> HttpResponse:
        if not self.has_roles_permission(request):
            messages.error(request, _("Only an administrator can change roles."))
        elif "limit" in request.POST:
            self.limit_role(request, person)
        else:
            give = "give" in request.POST
            self.change_role(request, [person], request.POST.get("give" if give else "take", ""), give=give)
        if way_out := self.way_out(request):
            return way_out
        is_listed = self.get_queryset(request).filter(pk=person.pk).exists()
        return redirect(self.url("change", person.pk) if is_listed else self.url("changelist"))

    def limit_role(self, request: HttpRequest, person: Person) -> None:
        locations, units = request.POST.getlist("location"), request.POST.getlist("unit")
        try:
            with transaction.atomic():
                user = _account(person)
                cleared = services.grant_role(user, Role.HR, actor=actor(request), locations=locations, units=units)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return
        covered = user.role_grants.get(role=Role.HR).limit or _("the whole company")
        messages.success(request, _("%(who)s has the HR role for %(covered)s.") % {"who": person, "covered": covered})
        if cleared:
            messages.warning(request, services.PASSWORD_CLEARED % {"who": person})

    def way_out(self, request: HttpRequest) -> HttpResponse | None:
        """Where to send someone who has just taken away the role that let them open this page."""
        request.user = User.objects.get(pk=actor(request).pk)
        if self.has_view_permission(request):
            return None
        return redirect("admin:index" if request.user.is_staff else "/")

    @admin.action(description=_("Issue set-password links"))
    def issue_links(self, request: HttpRequest, people: Sequence[Person] | QuerySet[Person]) -> HttpResponse | None:
        """Show a password link for each person. A redirect would have to keep the links in a cookie or the session."""
        links = []
        try:
            with transaction.atomic():
                for person in _chosen(people):
                    user = _account(person)
                    try:
                        path = services.issue_password_link(user, actor=actor(request))
                    except Refusal as refusal:
                        raise Refusal(f"{user}: {refusal}") from None
                    links.append({"user": user, "url": request.build_absolute_uri(path)})
        except Refusal as refusal:
            messages.error(request, f"{refusal} {_('No link was issued.')}")
            return None
        days = services.PASSWORD_LINK_LIFETIME.days
        return shown_once(self.page(request, "password_links", _("Set-password links"), links=links, days=days))

    def change_role(
        self, request: HttpRequest, people: Sequence[Person] | QuerySet[Person], role: str, *, give: bool
    ) -> None:
        change = _give if give else services.revoke_role
        try:
            with transaction.atomic():
                chosen = _chosen(people)
                cleared = [person for person in chosen if change(_account(person), role, actor=actor(request))]
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return
        text = _("Gave the %(role)s role to %(who)s.") if give else _("Took the %(role)s role from %(who)s.")
        who = str(chosen[0]) if len(chosen) == 1 else _("%d people") % len(chosen)
        messages.success(request, text % {"role": Role(role).label, "who": who})
        for person in cleared:
            messages.warning(request, services.PASSWORD_CLEARED % {"who": person})


@admin.register(User)
class AccountAdmin(PeopleAdmin):
    heading = _("Accounts")
    introduction = _("Who can sign in, and with which role. For someone not listed yet, give the role under Employees.")
    empty_text = _("There are no accounts yet.")

    list_display = ["person", "username", "email", "role_list", "state"]
    list_filter = [choice_filter("role_grants__role", _("Role"), Role.choices)]
    search_fields = ["name", "username", "email"]
    search_help_text = _("Name, username or email")
    ordering = ["name"]
    actions = ["issue_links"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.exclude(username__startswith="erased-", is_active=False).prefetch_related("role_grants")

    @admin.display(description=_("Name"), ordering="name")
    def person(self, user: User) -> str:
        return str(user)

    @admin.display(description=_("Roles"))
    def role_list(self, user: User) -> str:
        return role_badges(user)

    @admin.display(description=_("Sign-in"))
    def state(self, user: User) -> str:
        return sign_in_badge(user)

    def detail(self, request: HttpRequest, user: User) -> HttpResponse:
        access, linkable = self.access_card(request, user, list(Role)), self.link_card(request, user)
        return self.page(request, "account", str(user), access=access, link=linkable)
