"""The admin's look and navigation. Settings import this module, so it names models and views only by string."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

# Each page as its title, its icon and its model.
SECTIONS = [
    (
        _("Review"),
        [
            (_("Review queue"), "rate_review", "review.review"),
            (_("Transcripts"), "forum", "agents.run"),
            (_("Corrections"), "edit_note", "approved.correction"),
            (_("Gaps"), "help", "gaps.unanswered"),
            (_("Cases"), "support_agent", "cases.case"),
            (_("Sent forms"), "inbox", "errands.submission"),
            (_("Leave requests"), "beach_access", "leave.leaverequest"),
            (_("Letters"), "mail", "letters.letter"),
            (_("Changes of details"), "edit_location_alt", "changes.change"),
            (_("Replays"), "replay", "regression.replay"),
            (_("Audit trail"), "history", "audit.auditentry"),
        ],
    ),
    (
        _("What the assistant knows"),
        [
            (_("Policy documents"), "description", "policies.document"),
            (_("Rules"), "calculate", "policies.rule"),
            (_("Approved answers"), "verified", "approved.approvedanswer"),
            (_("Skills"), "route", "skills.skill"),
            (_("Services"), "link", "errands.service"),
            (_("Letter templates"), "edit_document", "letters.template"),
            (_("Life events"), "diversity_1", "life.guide"),
            (_("Sensitive matters"), "shield", "sensitive.wording"),
            (_("Employees"), "group", "employees.employee"),
            (_("Expenses"), "receipt_long", "expenses.expense"),
            (_("Expense imports"), "undo", "expenses.expenseimport"),
            (_("Calendars"), "calendar_month", "calendars.calendar"),
            (_("Import choices"), "table_view", "imports.rememberedmapping"),
        ],
    ),
    (
        _("Working time"),
        [
            (_("Kinds of leave"), "event_available", "leave.leavekind"),
            (_("Locations"), "location_on", "worktime.location"),
            (_("Part-time patterns"), "schedule", "worktime.pattern"),
        ],
    ),
    (
        _("From your HR system"),
        [
            (_("Scheduled sync"), "sync", "sync.source"),
            (_("Sync results"), "checklist", "sync.result"),
            (_("Webhook"), "webhook", "changes.delivery"),
            (_("Status words"), "badge", "employees.statusword"),
        ],
    ),
    (
        _("Administration"),
        [
            (_("Accounts"), "key", "accounts.user"),
            (_("Company and roll-out"), "rocket_launch", "company.profile"),
            (_("Language model"), "neurology", "language_model.connection"),
            (_("Slack and Teams"), "chat", "messaging.options"),
            (_("Invitations"), "person_add", "invitations.invitee"),
            (_("Personal data"), "privacy_tip", "privacy.datasubject"),
            (_("Retention"), "auto_delete", "privacy.period"),
            (_("Switches"), "toggle_on", "company.switch"),
            (_("Outgoing mail"), "outgoing_mail", "mail.message"),
        ],
    ),
]

# Teal. Buttons are white on 600, so 600 is dark enough for a contrast of 4.5 to 1.
PRIMARY = {
    "50": "#f0fdfa",
    "100": "#ccfbf1",
    "200": "#99f6e4",
    "300": "#5eead4",
    "400": "#2dd4bf",
    "500": "#14b8a6",
    "600": "#0f766e",
    "700": "#115e59",
    "800": "#134e4a",
    "900": "#0b3d3a",
    "950": "#042f2e",
}


def navigation(request: HttpRequest) -> list[dict[str, Any]]:
    """The sidebar, with only the pages that this person may open."""
    home = reverse("admin:index")
    groups: list[dict[str, Any]] = [
        {"items": [{"title": _("Home"), "icon": "home", "link": home, "active": request.path == home}]}
    ]
    for heading, pages in SECTIONS:
        items = []
        for title, icon, model in pages:
            app_label, model_name = model.split(".")
            if admin.site.get_model_admin(apps.get_model(model)).has_view_permission(request):
                link = reverse(f"admin:{app_label}_{model_name}_changelist")
                items.append({"title": title, "icon": icon, "link": link, "active": request.path.startswith(link)})
        groups.append({"title": heading, "items": items})
    return groups


UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "HR Assist",
    "SITE_HEADER": "HR Assist",
    "SITE_SYMBOL": "forum",
    "SITE_URL": "/",
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("hrassist/logo.svg")}],
    "BORDER_RADIUS": "8px",
    "COLORS": {"primary": PRIMARY},
    "STYLES": [
        lambda request: static("hrassist/admin.css"),
        lambda request: static("hrassist/admin-frame.css"),
        lambda request: static("hrassist/chart.css"),
    ],
    "SCRIPTS": [lambda request: static("hrassist/admin.js")],
    "DASHBOARD_CALLBACK": "agents.admin.home.home_context",
    "SIDEBAR": {"navigation": navigation},
}
