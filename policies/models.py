from django.db import models
from django.utils.translation import gettext_lazy as _
from pgvector.django import VectorField

from hrassist.employees.access import Viewer


class DocumentQuerySet(models.QuerySet["Document"]):
    def visible_to(self, viewer: Viewer) -> "DocumentQuerySet":
        return self.all() if viewer.user.is_active else self.none()


class Document(models.Model):
    # The path it was imported from, or the uploaded file's name. The same source again makes a new version.
    source = models.CharField(_("source"), max_length=1000, unique=True)
    title = models.CharField(_("title"), max_length=300)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        verbose_name = _("policy document")

    def __str__(self) -> str:
        return self.title


class Version(models.Model):
    """One file of a document. Only a ready version answers questions."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        INDEXING = "indexing", _("Indexing")
        READY = "ready", _("Ready")
        REPLACED = "replaced", _("Replaced")
        FAILED = "failed", _("Failed")

    document = models.ForeignKey(Document, models.CASCADE, related_name="versions")
    file = models.FileField(upload_to="policies/", max_length=300)
    filename = models.CharField(_("file name"), max_length=255)
    checksum = models.CharField(max_length=64)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING)
    note = models.TextField(_("note"), blank=True)
    created_at = models.DateTimeField(_("uploaded"), auto_now_add=True)
    # When the worker that is indexing it last showed signs of life.
    claimed_at = models.DateTimeField(null=True, blank=True, editable=False)

    def __str__(self) -> str:
        return self.filename


class Chunk(models.Model):
    """A passage: a section, or part of a long one."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="chunks")
    position = models.PositiveIntegerField()
    headings = models.JSONField(default=list)
    # Plain text, one block a line: a paragraph, "- a list item", or a table row as "Header: cell | Header: cell".
    text = models.TextField()
    # Of the text that is embedded; it finds the chunk's vector.
    digest = models.CharField(max_length=64, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "position"], name="one_chunk_per_position")]

    def __str__(self) -> str:
        return self.section

    @property
    def section(self) -> str:
        return " › ".join(self.headings)


class Embedding(models.Model):
    """Keyed by model and text, so unchanged text is embedded once and two models' vectors never meet."""

    model = models.CharField(max_length=300)
    digest = models.CharField(max_length=64)
    vector = VectorField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "digest"], name="one_vector_per_model_and_text")]

    def __str__(self) -> str:
        return f"{self.model} {self.digest[:8]}"


class RuleQuerySet(models.QuerySet["Rule"]):
    def visible_to(self, viewer: Viewer) -> "RuleQuerySet":
        documents = Document.objects.visible_to(viewer)
        return self.filter(chunk__version__status=Version.Status.READY, chunk__version__document__in=documents)


class Rule(models.Model):
    """A formula read from a clause. It lives and dies with its document's version."""

    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="rules")
    title = models.CharField(_("title"), max_length=300)
    # Verbatim from the chunk.
    clause = models.TextField(_("clause"))
    # Arithmetic over the names in `variables`; `policies.rules.variables.Variable` describes each.
    expression = models.CharField(_("formula"), max_length=500)
    variables = models.JSONField(default=dict)
    is_approved = models.BooleanField(_("approved by HR"), default=False)

    objects = RuleQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title
