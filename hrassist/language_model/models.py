from django.db import models
from django.utils.translation import gettext_lazy as _

from hrassist.ml.llm.servers import Provider
from hrassist.system.encryption import EncryptedTextField

MAX_ADDRESS_CHARACTERS = 300


class Connection(models.Model):
    """A model that passed its test. Its address and key never change: a change is a new row."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Tested, not in use yet")
        ACTIVE = "active", _("In use")

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, unique=True)
    provider = models.CharField(max_length=20, choices=Provider)
    address = models.CharField(max_length=MAX_ADDRESS_CHARACTERS)
    model = models.CharField(max_length=200)
    key = EncryptedTextField(blank=True, editable=False)
    # A `hrassist.ml.llm.dialects.Dialect`.
    dialect = models.JSONField(default=dict, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = _("language model")

    def __str__(self) -> str:
        return f"{self.model} at {self.address}"


class EnvironmentServer(models.Model):
    """What a check found out about a server that environment variables name."""

    # `Server.identity`.
    identity = models.CharField(max_length=32, primary_key=True)
    dialect = models.JSONField()

    def __str__(self) -> str:
        return self.identity
