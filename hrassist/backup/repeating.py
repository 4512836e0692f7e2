"""What was erased or revoked after a backup was made must not come back when it is restored.

A difference alone proves nothing, because the backup may be the newer of the two. So access is taken away only where
the audit trail or a later date shows that someone took it away.
"""

from collections import Counter

from django.contrib.sessions.models import Session

from hrassist.access.invitations.models import Invitation
from hrassist.access.privacy import erasure, returning
from hrassist.access.privacy.models import Erasure, Hold
from hrassist.accounts.models import PasswordLink, RoleGrant, User
from hrassist.backup.earlier import EMPLOYMENT, Earlier, Row, repetitions
from hrassist.employees.models import Employee
from hrassist.expenses.models import ExpenseImport
from hrassist.intake.expenses import undoing
from hrassist.schedule.calendars import services as calendars
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry
from hrassist.system.audit.services import record
from hrassist.system.mail.models import ERASED, Message

REPEATED = "backup.revocation_repeated"
LEAVERS_KEPT = "backup.leavers_kept"
REVOCATIONS = (
    *("token.revoked", "role.revoked", "role.limited", "sso.unlinked", "account.left", "account.suspended"),
    *("password.set", "password.changed", "password.cleared", REPEATED),
)
CALENDAR_CHANGES = ("calendars.removed", "calendars.linked", "calendars.imported")
CHANGES_TO_RECORDS = ("employees.", "sync.", "account.left", LEAVERS_KEPT)


def repeat(earlier: Earlier) -> Counter[str]:
    """Call in the restore's transaction. Returns how many of each thing were affected."""
    known = {(row["id"], row["created_at"]): row for row in earlier.tables["accounts_user"]}
    accounts = {user: row for user in User.objects.all() if (row := known.get((user.pk, user.created_at)))}
    first_entry = AuditEntry.objects.order_by("pk").values_list("digest", flat=True).first()
    is_same_installation = bool(accounts) or first_entry in earlier.values("first_entry", "digest")
    people = _same_people(earlier) if is_same_installation else {}
    counts: Counter[str] = Counter()
    if is_same_installation:
        revoked = earlier.subjects(*REVOCATIONS)
        for user, row in accounts.items():
            if f"accounts.user:{user.pk}" in revoked:
                counts["Passwords cleared"] += _revoke(user, row, earlier)
                counts["Accounts with access revoked again"] += 1
        counts["Leavers who stay left"] = _keep_leavers(earlier, people)
        _end_used_secrets(earlier)
        _keep_holds(earlier, people)
        _skip_sent_mail(earlier)
        counts["Expense imports undone again"] = _undo_expenses(earlier)
        # Before the erasures, which spare what is confidential.
        for each in repetitions():
            counts += each.repeat(earlier)
    counts["People erased again"] = _erase(earlier, people, is_same_installation)
    return +counts


def _same_people(earlier: Earlier) -> dict[int, Row]:
    """The earlier record of each restored employee. After a previous restore, its key alone may be someone else's."""
    rows = {row["id"]: row for row in earlier.tables["employees"]}
    return {
        pk: row
        for pk, employee_id, name in Employee.objects.values_list("pk", "employee_id", "name")
        if (row := rows.get(pk)) and (row["employee_id"] == employee_id or row["name"] == name)
    }


def _revoke(user: User, row: Row, earlier: Earlier) -> bool:
    """Leave the account only the access that it had both in the backup and since. True if that leaves no password."""
    user.api_tokens.exclude(digest__in=earlier.values("accounts_apitoken", "digest", user_id=user.pk)).delete()
    user.identities.exclude(subject__in=earlier.values("sso_identity", "subject", user_id=user.pk)).delete()
    grants = {each["role"]: each for each in earlier.tables["accounts_rolegrant"] if each["user_id"] == user.pk}
    user.role_grants.exclude(role__in=list(grants)).delete()
    for role, grant in grants.items():
        if grant.get("locations") or grant.get("units"):
            user.role_grants.filter(role=role).update(locations=grant["locations"], units=grant["units"])
    is_cleared = False
    if row["password"] != user.password:
        # A password that HR could know came with restrictions, which the backup does not have.
        if row.get("password_via_hr"):
            is_cleared = user.has_usable_password()
            user.set_unusable_password()
        else:
            user.password = row["password"]
    user.has_left |= row.get("has_left", False)
    user.suspended |= row.get("suspended", False)
    user.is_active = user.is_active and not (user.has_left or user.suspended)
    user.session_epoch = max(user.session_epoch, row.get("session_epoch", 0)) + 1
    user.save()
    record(REPEATED, actor=None, subject=user)
    return is_cleared


def _keep_leavers(earlier: Earlier, people: dict[int, Row]) -> int:
    """Mark as left again those who left since the backup, or the next check of the records would let them back in."""
    if not any(event.startswith(CHANGES_TO_RECORDS) for event, _subject in earlier.events):
        return 0
    current = Employee.objects.exclude(state=Employee.State.LEFT)
    count = sum(
        current.filter(pk=pk).update(**{name: row[name] for name in EMPLOYMENT if name in row})
        for pk, row in people.items()
        if row.get("state") == Employee.State.LEFT
    )
    if count:
        record(LEAVERS_KEPT, actor=None, count=count)
        generations.advance(generations.EMPLOYEES)
    return count


def _end_used_secrets(earlier: Earlier) -> None:
    sessions, links = earlier.values("sessions", "session_key"), earlier.values("accounts_passwordlink", "digest")
    for key in set(Session.objects.values_list("pk", flat=True)) - sessions:
        Session.objects.filter(pk=key).delete()
    for digest in set(PasswordLink.objects.values_list("digest", flat=True)) - links:
        PasswordLink.objects.filter(digest=digest).delete()
    for row in earlier.tables["invitations_invitation"]:
        older = Invitation.objects.filter(employee=row["employee_id"], issued_at__lte=row["issued_at"])
        older.exclude(digest=row["digest"]).update(digest="")
    changed = earlier.subjects(*CALENDAR_CHANGES)
    for employee in Employee.objects.filter(calendar__isnull=False).exclude(calendar__link=""):
        if f"employees.employee:{employee.pk}" in changed:
            calendars.remove(employee, actor=None)


def _keep_holds(earlier: Earlier, people: dict[int, Row]) -> None:
    for row in earlier.tables["holds"]:
        if row["employee_id"] in people:
            Hold.objects.get_or_create(employee_id=row["employee_id"], defaults=row)


def _skip_sent_mail(earlier: Earlier) -> None:
    done = {row["token"]: row["status"] for row in earlier.tables["mail"]}
    unsent = Message.objects.filter(status__in=(Message.Status.WAITING, Message.Status.FAILED))
    for pk, token in list(unsent.values_list("pk", "token")):
        if token in done:
            Message.objects.filter(pk=pk).update(status=done[token], **ERASED)


def _undo_expenses(earlier: Earlier) -> int:
    standing = ExpenseImport.objects.filter(undone_at=None)
    numbers = [row["id"] for row in earlier.tables["undone_expenses"] if standing.filter(**row).exists()]
    for number in numbers:
        undoing.undo(number, actor=None)
    return len(numbers)


def _erase(earlier: Earlier, people: dict[int, Row], is_same_installation: bool) -> int:
    # Kept even where they match nobody, for the next restore and the next import.
    erasures = [Erasure.objects.get_or_create(**row)[0] for row in earlier.tables["erasures"]]
    by_digest = {digest: each for each in erasures for digest in (each.id_digest, each.email_digest) if digest}
    count = 0
    for employee in list(Employee.objects.all()) if erasures else ():
        # Another installation may have given the same id to someone else.
        identifiers = (
            [employee.email, returning.first_id(employee.employee_id)] if is_same_installation else [employee.email]
        )
        digests = (returning.digest(identifier, key) for identifier in identifiers for key in earlier.keys)
        found = next((by_digest[digest] for digest in digests if digest in by_digest), None)
        if found and employee.pk not in people:
            # Both must have been removed before the erasure.
            Hold.objects.filter(employee=employee).delete()
            RoleGrant.objects.filter(user__employee=employee).delete()
            erasure.erase(employee, "Erased again after a restore.", actor=None, repeats=found)
            count += 1
    return count
