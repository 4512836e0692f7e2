import uuid

from django.db import models


class Generation(models.Model):
    """A mark that changes whenever its subject does, so that every process can tell that its cached copy is stale."""

    subject = models.CharField(max_length=40, primary_key=True)
    mark = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return self.subject


class Lease(models.Model):
    """A claim by one process that lapses unless it is renewed."""

    name = models.CharField(max_length=80, primary_key=True)
    holder = models.UUIDField()
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class DemoLoad(models.Model):
    """Says that the demo company was loaded. A row whose digest is not listed here came from somewhere else."""

    digests = models.JSONField()
    # How many of the demo's conversations have been put through the assistant.
    questions_asked = models.PositiveIntegerField(default=0, db_default=0)
    loaded_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Demo loaded at {self.loaded_at}"


class SentForm(models.Model):
    """A form that took effect, so that sending it again does not. It names neither the sender nor the form."""

    key = models.CharField(max_length=64, primary_key=True)
    # Encrypted with a key that only the same request can make, and emptied after a few minutes.
    answer = models.TextField(blank=True)
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Form sent at {self.sent_at}"
