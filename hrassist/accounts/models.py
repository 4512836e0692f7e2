from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from hrassist.accounts.limits import Limit

# The pages of the role; `agents.oversight.cases.confidential` decides which rows they show.
CONFIDENTIAL_HR_PERMISSIONS = {"agents.view_run", "cases.view_case"}
AUDITOR_PERMISSIONS = {"agents.view_run", "audit.view_auditentry", "review.view_review"}


class Role(models.TextChoices):
    HR = "hr", _("HR")
    CONFIDENTIAL_HR = "confidential_hr", _("Confidential HR")
    AUDITOR = "auditor", _("Auditor")
    ADMINISTRATOR = "administrator", _("Administrator")


class User(AbstractBaseUser):
    """A login. Employees get one when they first need it; the first administrator has no employee record."""

    username = models.CharField(_("username"), max_length=254, unique=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    email = models.EmailField(_("email"), blank=True)
    is_active = models.BooleanField(_("may sign in"), default=True)
    # The two reasons for being switched off. They are kept apart so that a rehire does not lift a suspension.
    has_left = models.BooleanField(default=False, db_default=False, editable=False)
    suspended = models.BooleanField(default=False, db_default=False, editable=False)
    # Raised to end every session for good: being switched on again must not revive them.
    session_epoch = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    # Whoever issued the link could have used it, and then changed the password as well, so a change keeps this.
    password_via_hr = models.BooleanField(default=False, editable=False)
    password_via_limited_hr = models.BooleanField(default=False, db_default=False, editable=False)
    # The address that the account was made with. HR's imports can change every other one.
    first_email = models.CharField(max_length=254, blank=True, default="", db_default="", editable=False)
    # When it last got a way in that HR could have used. Earlier confidential conversations are then locked.
    handed_over_at = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        verbose_name = _("account")

    def __str__(self) -> str:
        return self.name or self.username

    def save(self, *args: Any, **options: Any) -> None:
        if self._state.adding:
            self.first_email = self.email
        super().save(*args, **options)

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        signed = f"{self.password}:{self.session_epoch}"
        return salted_hmac("hrassist.accounts.session", signed, secret=secret, algorithm="sha256").hexdigest()

    @cached_property
    def roles(self) -> "Roles":
        return Roles(self.role_grants.all() if self.is_active else ())

    @property
    def hr_limit(self) -> Limit | None:
        return self.roles.hr_limit

    @property
    def is_hr(self) -> bool:
        """HR for the whole company. Code that does not know of limits therefore refuses limited HR."""
        return self.is_reviewer and self.hr_limit is None

    @property
    def is_reviewer(self) -> bool:
        """HR, limited or not."""
        return Role.HR in self.roles

    @property
    def is_auditor(self) -> bool:
        """An auditor with no HR role. With one, HR's right to act would reach everything that an auditor reads."""
        return Role.AUDITOR in self.roles and not (self.is_reviewer or self.is_confidential_hr)

    @property
    def is_confidential_hr(self) -> bool:
        return Role.CONFIDENTIAL_HR in self.roles

    @property
    def is_staff(self) -> bool:
        return bool(self.roles)

    def has_perm(self, perm: str, obj: object = None) -> bool:
        if self.is_confidential_hr and perm in CONFIDENTIAL_HR_PERMISSIONS:
            return True
        if self.is_auditor and perm in AUDITOR_PERMISSIONS:
            return True
        return self.has_module_perms(perm.partition(".")[0])

    def has_module_perms(self, app_label: str) -> bool:
        """Administrators manage accounts; everything about employees belongs to HR."""
        if app_label == "mail":
            return self.is_hr or Role.ADMINISTRATOR in self.roles
        return Role.ADMINISTRATOR in self.roles if app_label == "accounts" else self.is_hr


class RoleGrant(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="role_grants")
    role = models.CharField(_("role"), max_length=20, choices=Role)
    # For the HR role only. With neither, it covers the whole company.
    locations = models.JSONField(_("locations"), default=list, db_default=[], blank=True)
    units = models.JSONField(_("units"), default=list, db_default=[], blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "role"], name="one_grant_per_role")]

    def __str__(self) -> str:
        return f"{self.get_role_display()} ({self.limit})" if self.limit else self.get_role_display()

    @property
    def limit(self) -> Limit | None:
        return Limit(tuple(self.locations), tuple(self.units)) if self.locations or self.units else None


class Roles(frozenset[str]):
    """The names of someone's roles, read together with the limit so that neither can be older than the other."""

    hr_limit: Limit | None

    def __new__(cls, grants: Iterable[RoleGrant | str] = ()) -> Self:
        held = [grant if isinstance(grant, RoleGrant) else RoleGrant(role=grant) for grant in grants]
        roles = super().__new__(cls, (grant.role for grant in held))
        roles.hr_limit = next((grant.limit for grant in held if grant.role == Role.HR), None)
        return roles


class ApiToken(models.Model):
    """Only the token's SHA-256 is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # Null for a token made before tokens expired: it works until it is revoked.
    expires_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Token {self.pk}"

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class PasswordLink(models.Model):
    """A one-time link, kept as its SHA-256. Without a user, it creates the first administrator."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="password_links")
    # Null for the command line.
    issued_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    # Where a link went that its owner asked for by email.
    sent_to = models.CharField(max_length=254, blank=True, default="", db_default="")

    def __str__(self) -> str:
        return f"Link {self.pk}"


class Attempts(models.Model):
    """A count towards one of the limits in `lockout`."""

    key = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="attempts")
    count = models.PositiveIntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Attempts {self.pk}"
