from django.conf import settings
from django.db import models


class Identity(models.Model):
    """Whom the provider means by a subject. Once it is stored, names and addresses may change freely."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)
    # The address or id by which the record was found, for the administrator who confirms the link.
    matched = models.CharField(max_length=254)
    # HR's import decides which record an address leads to, so a guarded role needs an administrator's word as well.
    is_confirmed = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_per_subject"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_subject_per_account"),
        ]

    def __str__(self) -> str:
        return f"Identity {self.pk}"
