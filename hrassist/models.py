import uuid

from django.db import models


class Generation(models.Model):
    """A mark that changes whenever its subject does, so that every process can tell that its cached copy is stale."""

    subject = models.CharField(max_length=40, primary_key=True)
    mark = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return self.subject
