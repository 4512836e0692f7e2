from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from agents.life.models import Checklist, ChecklistStep, Guide
from hrassist.access.privacy.register import Holding, Lifetime

CHECKLISTS = Holding(
    Checklist, _("Checklists"), "employee", ["id", "name", "manager__name", "is_shared_with_hr", "created_at"]
)
HOLDINGS = [
    CHECKLISTS,
    Holding(
        ChecklistStep,
        _("Checklist steps"),
        "checklist__employee",
        ["checklist", "text", "owner", "due_on", "done_on"],
        texts=["text"],
    ),
    Holding(Guide, _("Guides to life events"), texts=["name", "opening", "wordings", "steps"], is_left_to_hr=True),
]
LIFETIMES = [
    Lifetime(
        "checklists",
        _("Checklists"),
        _("From the day on which the last step was due."),
        CHECKLISTS,
        lambda cutoff: Q(last_due_on__lt=cutoff.date()),
    )
]
