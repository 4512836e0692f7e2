from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agents.models import Run
from policies.audiences import Addressed, AddressedQuerySet
from policies.models import Chunk, Document, Version


class Correction(models.Model):
    """HR's words to one employee about one answer. The answer itself never changes."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="corrections")
    text = models.TextField(_("correction"))
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    is_unread = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "pk"]

    def __str__(self) -> str:
        return f"Correction {self.pk}"


class ApprovedAnswerQuerySet(AddressedQuerySet["ApprovedAnswer"]):
    def with_state(self) -> "ApprovedAnswerQuerySet":
        return self.annotate(is_flagged=_has_changed_source())

    def flagged(self) -> "ApprovedAnswerQuerySet":
        return self.filter(_has_changed_source(), is_retired=False)

    def in_use(self) -> "ApprovedAnswerQuerySet":
        return self.filter(~_has_changed_source(), is_retired=False)


def _has_changed_source() -> Q:
    """Worked out when it is read, since a version can come into force by the calendar alone."""
    same = Chunk.objects.filter(
        version__in=Version.objects.in_force(), version__document=OuterRef("document"), text=OuterRef("passage")
    )
    return Q(Exists(Source.objects.filter(~Exists(same), answer=OuterRef("pk")))) | Q(is_overtaken=True)


class ApprovedAnswer(Addressed):
    """A general question and its answer, both in HR's words."""

    question = models.CharField(_("question"), max_length=300)
    other_wordings = models.TextField(_("other ways people ask"), blank=True)
    text = models.TextField(_("answer"))
    # Every edit is checked against this run's record data. Nothing is copied from it, so the answer outlives it.
    origin = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="approved_answers")
    approved_at = models.DateTimeField(_("approved"), default=timezone.now)
    is_retired = models.BooleanField(_("retired"), default=False)
    # For an answer without sources: digests of the versions last looked at and of their answer, and whether it changed.
    versions_checked = models.CharField(max_length=64, blank=True, db_default="", default="", editable=False)
    documents_said = models.CharField(max_length=64, blank=True, db_default="", default="", editable=False)
    is_overtaken = models.BooleanField(db_default=False, default=False)

    objects = ApprovedAnswerQuerySet.as_manager()

    class Meta:
        verbose_name = _("approved answer")
        ordering = ["question", "pk"]

    def __str__(self) -> str:
        return self.question

    @property
    def phrases(self) -> list[str]:
        return [self.question, *filter(None, map(str.strip, self.other_wordings.splitlines()))]


class Source(models.Model):
    """A passage that an answer rests on, as it stood when HR approved the answer."""

    answer = models.ForeignKey(ApprovedAnswer, models.CASCADE, related_name="sources")
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    title = models.TextField()
    headings = models.JSONField(default=list)
    passage = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    def current(self) -> Chunk | None:
        """The same words in the version now in force."""
        return self._in_force().filter(text=self.passage).first()

    def successors(self) -> list[Chunk]:
        """What now stands under the same heading."""
        return list(self._in_force().filter(headings=self.headings).order_by("position"))

    def _in_force(self) -> models.QuerySet[Chunk]:
        versions = Version.objects.in_force().filter(document__in=[self.document_id])
        return Chunk.objects.filter(version__in=versions).select_related("version__document")
