from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from agents.oversight.cases import confidential
from agents.oversight.gaps import grouping
from agents.oversight.gaps.models import Unanswered
from agents.oversight.review.masking import Mask
from hrassist.system.admin.base import HrAdmin, actor


@admin.register(Unanswered)
class GapAdmin(HrAdmin):
    heading = _("Gaps")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        gaps = [(gap, _wordings(gap)) for gap in grouping.ranked(actor(request))]
        return self.page(
            request,
            "gaps",
            self.heading,
            parent=None,
            gaps=gaps,
            waiting=grouping.waiting(confidential.readable_runs(actor(request))).count(),
            days=grouping.WINDOW_DAYS,
            limit=grouping.GROUPS_SHOWN,
        )


def _wordings(gap: grouping.Gap) -> list[str]:
    return list(dict.fromkeys(Truncator(Mask(run).text(run.text)).chars(200) for run in gap.examples))
