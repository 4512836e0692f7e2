"""This app's own tables, and those that belong to no app of ours."""

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.models import Erasure, Hold, Period
from hrassist.access.privacy.register import Holding, delete
from hrassist.models import DemoLoad, Generation, Lease, SentForm

HOLDINGS = [
    Holding(Hold, _("Legal holds"), "employee", ["placed_at"]),
    Holding(
        LogEntry,
        _("Admin log entries"),
        "user__employee",
        ["action_time", "action_flag"],
        texts=["object_repr", "change_message"],
        clean=delete,
    ),
]
IMPERSONAL = [Period, Erasure, DemoLoad, Generation, Lease, Group, Group.permissions.through, Permission, ContentType]
IMPERSONAL += [SentForm]
