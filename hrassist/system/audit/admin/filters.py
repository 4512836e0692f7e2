"""The trail's typed filters. A list to choose from would hold every employee, or every run."""

import re
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from hrassist.accounts.models import User
from hrassist.system.admin.filters import BarFilter


class TextFilter(BarFilter):
    is_text = True

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return []


class ActorFilter(TextFilter):
    title = _("Who")
    parameter_name = "actor"

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (text := (self.value() or "").strip()[:200]):
            return queryset
        people = User.objects.filter(Q(name__icontains=text) | Q(username__iexact=text))
        return queryset.filter(actor_id__in=people.values("pk"), hides_actor=False)


class RunFilter(TextFilter):
    title = _("Run (its id, or the start)")
    parameter_name = "run"

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (text := (self.value() or "").strip().replace("-", "")):
            return queryset
        if not re.fullmatch("[0-9a-fA-F]{1,32}", text):
            return queryset.none()
        return queryset.filter(run_id__range=(UUID(text.ljust(32, "0")), UUID(text.ljust(32, "f"))))
