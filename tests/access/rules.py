"""Who may use each route. A route that is missing here fails the walk, so add its line with the route.

The rows that the walk visits belong to an employee in York, who reports to nobody who visits. Limited HR covers Leeds.
"""

from dataclasses import dataclass, replace

ROLES = ("visitor", "employee", "manager", "hr", "limited_hr", "confidential_hr", "auditor", "administrator")
SIGNED_IN = frozenset(ROLES) - {"visitor"}


@dataclass(frozen=True)
class Rule:
    # Those who are let in, and of them those who may also post. Everyone else is sent to sign in, or gets 403 or 404.
    reads: frozenset
    posts: frozenset
    # What fills the route's parameters: a model's label, or a name in `world.Rows.named`. The admin's need none.
    row: str = ""

    def of(self, row):
        return replace(self, row=row)


def only(*roles, and_read_by=()):
    return Rule(frozenset({*roles, *and_read_by}), frozenset(roles))


PUBLIC = only(*ROLES)
# Shows or changes only what is the visitor's own.
OWN = only(*SIGNED_IN)
# Somebody else's row, which no role opens here.
OWNER = only()
NOBODY = only()
STAFF = only("hr", "limited_hr", "confidential_hr", "auditor", "administrator")
HR = only("hr")
# A list that holds only the people whom the role covers. A row outside them is `HR`.
ANY_HR = only("hr", "limited_hr")
ADMINISTRATOR = only("administrator")
HR_OR_ADMINISTRATOR = only("hr", "administrator")
AUDITED_LIST = only("hr", "limited_hr", and_read_by=["auditor"])
AUDITED_ROW = only("hr", and_read_by=["auditor"])


def admin(model, rule=HR, *names, **others):
    """The list, the row's page and `names` under one rule, and `others` under their own."""
    rules = {**dict.fromkeys(("changelist", "change", *names), rule), **others}
    return {f"admin:{model}_{name}": each for name, each in rules.items()}


IMPORT = ("import", "import_columns", "import_preview")
ACCOUNT = ("password_link", "role", "suspension", "credentials", "link")

# By route name; a route without one goes by its pattern.
RULES = {
    "health": PUBLIC,
    "readiness": PUBLIC,
    # No role opens it, only the operator's token.
    "metrics": NOBODY,
    "privacy-notice": PUBLIC,
    "sign-in": PUBLIC,
    "demo-sign-in": NOBODY,
    "sign-out": PUBLIC,
    "change-password": OWN,
    "set-password": PUBLIC.of("password link"),
    "first-administrator": PUBLIC.of("wrong secret"),
    "reset-password": PUBLIC,
    "sign-in-code": PUBLIC,
    "invitation": PUBLIC.of("wrong secret"),
    # Single sign-on is not set up in the walk.
    "sso-start": NOBODY,
    "sso-return": NOBODY,
    "tokens": OWN,
    "admin/login/": PUBLIC,
    "chat": OWN,
    "chat-conversation": OWNER.of("agents.Conversation"),
    "chat-turn": OWNER.of("agents.Run"),
    "chat-feedback": OWNER.of("agents.Run"),
    "chat-choose": OWNER.of("agents.Run"),
    "chat-edit": OWNER.of("agents.Run"),
    "chat-download": OWNER.of("agents.Run"),
    "chat-open-card": OWN,
    "chat-proposal": OWNER.of("agents.Proposal"),
    "chat-link": OWN,
    # No role opens it, only the platform's signature.
    "chat-events": NOBODY.of("platform"),
    "chat-case": OWNER.of("agents.Conversation"),
    "report-concern": OWN,
    "case-list": OWN,
    "case": OWNER.of("cases.Case"),
    "inbox": OWN,
    "checklist-list": OWN,
    "checklist": OWNER.of("life.Checklist"),
    "policy-list": OWN,
    "policy-document": OWN.of("open document"),
    "policy-download": HR.of("restricted version"),
    "policy-pdf": HR.of("restricted version"),
    "calendar-link": OWN,
    "calendar-upload": OWN,
    "calendar-remove": OWN,
    "service-list": OWN,
    "service-form": OWN.of("errands.Service"),
    "service-submission": OWNER.of("errands.Submission"),
    "profile": OWN,
    "profile-forget": OWN,
    "change-withdraw": OWNER.of("changes.Change"),
    "leave": OWN,
    "leave-request": HR.of("leave.LeaveRequest"),
    "letter-list": OWN,
    "letter": HR.of("letters.Letter"),
    "letter-pdf": HR.of("letters.Letter"),
    "letter-verify": PUBLIC,
    "meeting-list": OWN,
    "meeting-ics": OWNER.of("meeting uid"),
    "api:conversations": OWN,
    "api:conversation": OWNER.of("agents.Conversation"),
    "api:messages": OWNER.of("agents.Conversation"),
    "api:run": OWNER.of("agents.Run"),
    "api:events": OWNER.of("agents.Run"),
    "api:choose": OWNER.of("agents.Run"),
    "api:edit": OWNER.of("agents.Run"),
    "api:feedback": OWNER.of("agents.Run"),
    "api:confirm": OWNER.of("agents.Proposal"),
    "api:decline": OWNER.of("agents.Proposal"),
    "api:cases": OWN,
    "api:concerns": OWN,
    "api:handlers": OWN,
    "api:case": OWNER.of("cases.Case"),
    "api:case-messages": OWNER.of("cases.Case"),
    "api:case-readers": OWNER.of("cases.Case"),
    "api:search": OWN,
    "api:schema": PUBLIC,
    "api/v1/": NOBODY,
    "admin:index": STAFF,
    "admin:search": STAFF,
    "admin:login": PUBLIC,
    # Django sends a visitor on to the home page, which asks them to sign in.
    "admin:logout": only("visitor", *STAFF.reads),
    "admin:jsi18n": STAFF,
    "admin:app_list": STAFF.of("app label"),
    "admin/(?P<url>.*)$": NOBODY,
    **admin("accounts_user", ADMINISTRATOR, *ACCOUNT),
    **admin("agents_run", AUDITED_ROW, changelist=only(*ANY_HR.posts, "confidential_hr", and_read_by=["auditor"])),
    "admin:agents_run_exchanges": AUDITED_ROW,
    "admin:agents_run_confidential": HR,
    "admin:agents_run_search": only("hr", "limited_hr", "confidential_hr"),
    "admin:agents_run_reveal": HR,
    "admin:agents_run_review": HR,
    "admin:agents_run_next": AUDITED_ROW,
    **admin("review_review", AUDITED_ROW, changelist=AUDITED_LIST),
    **admin("approved_approvedanswer", HR, "new", "retire"),
    **admin("approved_correction", changelist=ANY_HR, send=ANY_HR),
    **admin("gaps_unanswered", change=NOBODY),
    **admin("audit_auditentry", AUDITED_ROW, changelist=AUDITED_LIST, export=AUDITED_LIST),
    **admin("calendars_calendar", change=NOBODY),
    **admin("cases_case", changelist=only("hr", "limited_hr", "confidential_hr")),
    "admin:cases_case_decisions": only("confidential_hr"),
    **admin("changes_change", HR, "details", changelist=ANY_HR, export=ANY_HR),
    **admin("changes_delivery"),
    **admin("company_profile", change=NOBODY),
    **admin("company_switch"),
    **admin("privacy_datasubject", HR, "erase"),
    **admin("privacy_period", change=NOBODY),
    **admin("employees_employee", HR, *IMPORT, *ACCOUNT, "import_undo", "leaving", changelist=ANY_HR, export=ANY_HR),
    **admin("employees_statusword"),
    **admin("errands_service", HR, "new", "delete"),
    **admin("errands_submission"),
    **admin("expenses_expenseimport"),
    **admin("expenses_expense", HR, *IMPORT, changelist=ANY_HR, change=NOBODY),
    **admin("imports_rememberedmapping"),
    **admin("invitations_invitee", HR, "send"),
    **admin("language_model_connection", changelist=HR_OR_ADMINISTRATOR, change=NOBODY, new=ADMINISTRATOR),
    **admin("leave_leavekind", HR, "new"),
    **admin("leave_leaverequest", changelist=ANY_HR, export=ANY_HR),
    **admin("letters_letter", changelist=ANY_HR),
    **admin("letters_template", HR, "letterhead", "sample"),
    **admin("life_guide", HR, "new"),
    **admin("mail_message", HR_OR_ADMINISTRATOR),
    **admin("messaging_options", only("hr", and_read_by=["administrator"]), change=NOBODY, app=HR_OR_ADMINISTRATOR),
    **admin("policies_document", HR, "upload", "delete", "audience", "version", "draft_rules"),
    **admin("policies_rule", HR, "new", "edit"),
    **admin("regression_replay", HR, "new"),
    **admin("skills_skill", HR, "save", "retire"),
    **admin("sensitive_wording", HR, "new", "delete"),
    **admin("sync_result"),
    **admin("sync_source", HR, "new", "edit", "check", "delete"),
    **admin("worktime_location", HR, "holiday", "undo"),
    **admin("worktime_pattern", HR, "new"),
}
