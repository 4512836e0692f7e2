"""The review queue's page."""

from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from agents.admin.transcripts import chosen_reason, preview, transcript_url
from agents.models import Run
from agents.oversight.cases import confidential
from agents.oversight.review.models import Reason, Review
from agents.oversight.review.queue import Queue, reasons
from hrassist.system.admin.base import HrAdmin, actor

OF_EACH_REASON = 8
OF_ONE_REASON = 50


@admin.register(Review)
class QueueAdmin(HrAdmin):
    heading = _("Review queue")
    introduction = _("Answers that need a look, the most pressing first. Names and pay figures are hidden.")
    empty_text = _("Nothing is waiting for review.")
    is_scoped = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Review]:
        return Review.objects.filter(run__in=confidential.readable_runs(actor(request)))

    def detail(self, request: HttpRequest, review: Review) -> HttpResponse:
        return redirect(transcript_url(review.run))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        queue = Queue(actor(request), chosen_reason(request))
        size = OF_ONE_REASON if queue.only else OF_EACH_REASON
        parts: list[tuple[Reason | None, list[UUID], int]] = [
            (reason, keys, size) for reason, keys in queue.newest(size + 1).items()
        ]
        if not queue.only:
            parts.insert(0, (None, list(queue.assigned().values_list("pk", flat=True)[:OF_ONE_REASON]), OF_ONE_REASON))
        runs = Run.objects.select_related("conversation__user__employee", "review__assignee").prefetch_related("flags")
        found = runs.in_bulk([key for _reason, each, _limit in parts for key in each])
        sections = [
            {
                "reason": reason,
                "has_more": len(each) > limit,
                "rows": [_row(found[key], queue) for key in each[:limit] if key in found],
            }
            for reason, each, limit in parts
            if each
        ]
        context = {"parent": None, "sections": sections, "reasons": Reason.choices, "only": queue.only}
        return self.page(request, "queue", self.heading, lead=self.introduction, empty=self.empty_text, **context)


def _row(run: Run, queue: Queue) -> dict[str, Any]:
    return {"run": run, "question": preview(run), "url": transcript_url(run, queue.only), "reasons": reasons(run)}
