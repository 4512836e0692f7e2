from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Holding, Lifetime
from policies.models import Chunk, Document, Embedding, LeaveKindDraft, Rule, RuleDrafting, Version, WithdrawnFile
from policies.service_links.models import Service, Submission

FORMS = Holding(
    Submission,
    _("Sent forms"),
    "sender__employee",
    ["service_name", "answers", "status", "created_at"],
    texts=["answers"],
)
HOLDINGS = [
    FORMS,
    Holding(Service, _("Services"), texts=["name", "description", "questions"], is_left_to_hr=True),
    Holding(Version, _("Check-ups of policy documents"), texts=["doubts"], is_left_to_hr=True),
    Holding(Chunk, _("Passages of policy documents"), texts=["text", "headings"], is_left_to_hr=True),
]
IMPERSONAL = [Document, Embedding, LeaveKindDraft, Rule, RuleDrafting, WithdrawnFile]
LIFETIMES = [
    Lifetime(
        "forms",
        _("Sent forms"),
        _("From when they were sent. A form stays until it is marked as done."),
        FORMS,
        lambda cutoff: Q(created_at__lt=cutoff, status=Submission.Status.DONE),
    )
]
