import hashlib
from datetime import date
from enum import StrEnum

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Viewer
from policies.audiences import Addressed, AddressedQuerySet
from policies.fields import HalfVectorField


class DocumentQuerySet(AddressedQuerySet["Document"]):
    pass


def checksum_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Document(Addressed):
    # The path it was last imported from, or the name of its first upload. `intake.sameness` recognises its files.
    source = models.CharField(_("source"), max_length=1000, unique=True)
    title = models.CharField(_("title"), max_length=300)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        verbose_name = _("policy document")

    def __str__(self) -> str:
        return self.title


class VersionQuerySet(models.QuerySet["Version"]):
    """A ready version gives way on the day its successor starts. That follows from the dates; no job marks it."""

    def in_force(self, day: date | None = None) -> "VersionQuerySet":
        """At most one version of each document."""
        day = day or timezone.localdate()
        return self.filter(_begun(day), ~_succeeded(day), status=Version.Status.READY)

    def published(self) -> "VersionQuerySet":
        """In force today, or yet to start."""
        return self.filter(~_succeeded(timezone.localdate()), status=Version.Status.READY)

    def searchable(self) -> "VersionQuerySet":
        """What the search index holds. A `policies.scope.Scope` chooses among them."""
        return self.published() | self.filter(status=Version.Status.DRAFT)

    def readable_by(self, viewer: Viewer) -> "VersionQuerySet":
        """HR also reads drafts and earlier versions."""
        versions = self.filter(document__in=Document.objects.visible_to(viewer))
        return versions if viewer.is_hr else versions.published()


def _begun(day: date) -> Q:
    return Q(effective_from=None) | Q(effective_from__lte=day)


def _succeeded(day: date) -> Exists:
    own_start = Coalesce(OuterRef("effective_from"), date.min, output_field=models.DateField())
    successors = Version.objects.filter(document=OuterRef("document"), status=Version.Status.READY)
    return Exists(successors.filter(effective_from__gt=own_start, effective_from__lte=day))


class Doubt(StrEnum):
    """What a reader was unsure of."""

    NO_TEXT = "no_text"
    RECOGNITION = "recognition"
    TABLE = "table"


class Version(models.Model):
    """One file of a document. Only a ready version answers employees, and only in its period."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        INDEXING = "indexing", _("Indexing")
        DRAFT = "draft", _("Draft")
        READY = "ready", _("Ready")
        REPLACED = "replaced", _("Replaced")
        RETIRED = "retired", _("Retired")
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
    attempts = models.PositiveSmallIntegerField(default=0, db_default=0, editable=False)
    # The title its own text gives, which is embedded with each passage. Empty until it is indexed.
    title = models.CharField(_("title"), max_length=300, blank=True, default="")
    # Without a date, it is in force from the moment it is published.
    effective_from = models.DateField(_("in force from"), null=True, blank=True)
    keep_as_draft = models.BooleanField(default=False)
    by_upload = models.BooleanField(default=False, db_default=False, editable=False)
    percent_indexed = models.PositiveSmallIntegerField(default=0)
    # The `policies.readers.EDITION` that made its passages. `policies.rereading` brings older ones up to date.
    reader_edition = models.PositiveSmallIntegerField(default=0, db_default=0, editable=False)
    # For the check-up. Each has a `kind`, which is a Doubt, a `page` or null, and a `text` for HR.
    doubts = models.JSONField(default=list, db_default=[], blank=True)

    objects = VersionQuerySet.as_manager()

    def __str__(self) -> str:
        return self.filename

    @property
    def shown_title(self) -> str:
        return self.title or self.document.title

    @property
    def later_start(self) -> date | None:
        """Its first day, if that is still to come."""
        return self.effective_from if self.effective_from and self.effective_from > timezone.localdate() else None

    @property
    def can_be_discarded(self) -> bool:
        return self.status == self.Status.DRAFT or (self.status == self.Status.READY and self.later_start is not None)

    @property
    def is_pdf(self) -> bool:
        return self.filename.lower().endswith(".pdf")


class WithdrawnFileQuerySet(models.QuerySet["WithdrawnFile"]):
    def matching(self, checksum: str, source: str) -> "WithdrawnFileQuerySet":
        return self.filter(Q(checksum=checksum) | Q(source=source) if source else Q(checksum=checksum))


class WithdrawnFile(models.Model):
    """A file that HR deleted or discarded. It may still lie in a folder that is imported every night."""

    source = models.CharField(max_length=1000)
    checksum = models.CharField(max_length=64, db_index=True)
    was_restricted = models.BooleanField()

    objects = WithdrawnFileQuerySet.as_manager()

    def __str__(self) -> str:
        return self.source


class Chunk(models.Model):
    """A passage: a section, or part of a long one."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="chunks")
    position = models.PositiveIntegerField()
    headings = models.JSONField(default=list)
    # Plain text, one block a line: a paragraph, "- a list item", or a table row as "Header: cell | Header: cell".
    text = models.TextField()
    # Of the text that is embedded; it finds the chunk's vector.
    digest = models.CharField(max_length=64, db_index=True)
    # Where the file has pages: the one the passage starts on, and the one of each line of `text`.
    page = models.PositiveIntegerField(null=True, blank=True)
    line_pages = models.JSONField(default=list, blank=True)
    # Where the document numbers them: each heading's own number, and the full number of each line's clause.
    heading_numbers = models.JSONField(default=list, db_default=[], blank=True)
    line_numbers = models.JSONField(default=list, db_default=[], blank=True)
    # Whether any of it was recognised in a scan, and so may be misread.
    is_recognised = models.BooleanField(default=False, db_default=False)
    # [text, url] pairs.
    links = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "position"], name="one_chunk_per_position")]

    def __str__(self) -> str:
        return self.section

    @property
    def section(self) -> str:
        return " › ".join(self.headings)

    def page_at(self, offset: int) -> int | None:
        """The page that holds this character of `text`."""
        line = self.text.count("\n", 0, max(offset, 0))
        return (self.line_pages[line] if line < len(self.line_pages) else None) or self.page


class Embedding(models.Model):
    """Keyed by model and text, so unchanged text is embedded once and two models' vectors never meet."""

    model = models.CharField(max_length=300)
    dimensions = models.PositiveSmallIntegerField()
    digest = models.CharField(max_length=64)
    # Its number in `policies.passages.windows.split` of the chunk's text.
    window = models.PositiveIntegerField()
    vector = HalfVectorField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["model", "dimensions", "digest", "window"], name="one_vector_per_window")
        ]

    def __str__(self) -> str:
        return f"{self.model} {self.digest[:8]}"


class RuleQuerySet(models.QuerySet["Rule"]):
    def visible_to(self, viewer: Viewer) -> "RuleQuerySet":
        """The rules that may answer this person: in force, readable and usable."""
        versions = Version.objects.in_force().filter(document__in=Document.objects.visible_to(viewer))
        return self.filter(chunk__version__in=versions).usable()

    def usable(self) -> "RuleQuerySet":
        """Not rejected, and approved if a language model drafted it."""
        return self.exclude(status=Rule.Status.REJECTED).exclude(by_model=True, status=Rule.Status.DRAFT)

    def formulas(self) -> "RuleQuerySet":
        return self.filter(kind=Rule.Kind.FORMULA)


class Rule(models.Model):
    """A formula or an eligibility test read from a clause. It lives and dies with its document's version."""

    class Kind(models.TextChoices):
        FORMULA = "formula", _("Formula")
        ELIGIBILITY = "eligibility", _("Eligibility")

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")

    class Unit(models.TextChoices):
        MONEY = "money", _("money")
        DAYS = "days", _("days")
        HOURS = "hours", _("hours")
        WEEKS = "weeks", _("weeks")
        MONTHS = "months", _("months")

    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="rules")
    kind = models.CharField(_("kind"), max_length=12, choices=Kind, default=Kind.FORMULA)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.DRAFT)
    title = models.CharField(_("title"), max_length=300)
    # Verbatim from the chunk.
    clause = models.TextField(_("clause"))
    # Arithmetic over the names in `variables`; `policies.rules.variables.Variable` describes each.
    expression = models.CharField(_("formula"), max_length=500, blank=True)
    variables = models.JSONField(default=dict, blank=True)
    unit = models.CharField(_("result"), max_length=10, choices=Unit, default=Unit.MONEY, blank=True)
    # The period that the result is for, such as "month". Empty for a single amount.
    period = models.CharField(_("period"), max_length=12, blank=True, default="")
    # The name by which other formulas use this one, such as "hourly_rate".
    defines = models.CharField(_("defines"), max_length=60, blank=True, default="")
    # Who it applies to; `policies.rules.conditions` describes each.
    conditions = models.JSONField(default=list, blank=True)
    # When HR last wrote, changed, approved or rejected it. Such a rule follows its clause into a new version.
    reviewed_at = models.DateTimeField(_("last reviewed"), null=True, blank=True)
    by_model = models.BooleanField(_("drafted by the language model"), default=False, db_default=False)

    objects = RuleQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title

    @property
    def is_approved(self) -> bool:
        return self.status == self.Status.APPROVED

    @property
    def sources(self) -> list[str]:
        """The other sentences and table rows that it took figures or conditions from."""
        parts = [*self.variables.values(), *self.conditions]
        quotes = [part.get("quote") or part.get("clause") for part in parts]
        return [*filter(None, quotes), *(row[2] for part in parts for row in part.get("rows", []))]


class RuleDrafting(models.Model):
    """How far the language model has read a version for rules, and how the last request ended."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Reading")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    version = models.OneToOneField(Version, models.CASCADE, related_name="drafting")
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING)
    note = models.TextField(_("note"), blank=True)
    requested_at = models.DateTimeField(default=timezone.now)
    # Keys of `policies.rules.proposals.clauses.Clause`, and of the passages read for kinds of leave.
    clauses_read = models.JSONField(default=list)
    # Publishing started it, not HR. It waits until `requested_at`.
    is_automatic = models.BooleanField(default=False, db_default=False)

    def __str__(self) -> str:
        return f"Rule drafting for version {self.version_id}"


class LeaveKindDraftQuerySet(models.QuerySet["LeaveKindDraft"]):
    def to_check(self) -> "LeaveKindDraftQuerySet":
        return self.filter(version__in=Version.objects.searchable()).select_related("version__document").order_by("pk")


class LeaveKindDraft(models.Model):
    """The language model's reading of a kind of leave. It only fills in HR's form, and goes when that is saved."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="leave_kind_drafts")
    label = models.CharField(max_length=200)
    # By field of `LeaveKind`.
    values = models.JSONField(default=dict)
    # Pairs of the exact words and where they stand.
    quotes = models.JSONField(default=list)

    objects = LeaveKindDraftQuerySet.as_manager()

    def __str__(self) -> str:
        return self.label
