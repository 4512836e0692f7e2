"""Secrets that the database holds encrypted, under a key derived from the installation's secret key."""

import base64
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models.functions import Cast
from django.utils.crypto import salted_hmac


class Unreadable(str):
    """Stands for a value that no known key opens. Saving it keeps the stored form, since the key may be found."""

    __slots__ = ()


class EncryptedTextField(models.TextField):
    """Reads and writes plain text. A query can compare it only with the empty string, which is stored as it is."""

    def get_prep_value(self, value: Any) -> Any:
        if not value or isinstance(value, Unreadable):
            return value and str.__str__(value)
        return _cipher(settings.SECRET_KEY).encrypt(value.encode()).decode()

    def from_db_value(self, value: str | None, *context: object) -> str | None:
        return value and _opened(value, known_keys())


def seal(text: str, purpose: str) -> str:
    """For a secret that a browser holds between two requests, and must neither read nor change."""
    return _cipher(f"{purpose} {settings.SECRET_KEY}").encrypt(text.encode()).decode()


def unseal(sealed: str, purpose: str, lifetime: timedelta) -> str | None:
    try:
        cipher = _cipher(f"{purpose} {settings.SECRET_KEY}")
        return cipher.decrypt(sealed.encode(errors="replace"), int(lifetime.total_seconds())).decode()
    except InvalidToken:
        return None


def known_keys() -> list[str]:
    """The secret key, and then those that it has replaced."""
    return list(dict.fromkeys([settings.SECRET_KEY, *settings.PREVIOUS_SECRET_KEYS]))


def reencrypt() -> None:
    """Bring every value under the present key, so that earlier ones can be dropped."""
    if len(known_keys()) == 1:
        return
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, EncryptedTextField):
                _reencrypt_column(model, field.name)


def _reencrypt_column(model: type[models.Model], name: str) -> None:
    rows = model._base_manager.exclude(**{name: ""}).annotate(stored=Cast(name, models.TextField()))
    for pk, stored, text in list(rows.values_list("pk", "stored", name)):
        if not isinstance(text, Unreadable) and isinstance(_opened(stored, [settings.SECRET_KEY]), Unreadable):
            rows.filter(pk=pk, stored=stored).update(**{name: text})


def _opened(stored: str, keys: list[str]) -> str:
    try:
        return MultiFernet(map(_cipher, keys)).decrypt(stored.encode()).decode()
    except InvalidToken:
        return Unreadable(stored)


def _cipher(secret_key: str) -> Fernet:
    derived = salted_hmac("hrassist.encryption", "", secret=secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(derived))
