"""Email addresses. Settings import this module."""

import re
from email.utils import formataddr

from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.validators import validate_email

from hrassist.config import env

# Narrower than the standard, whose quoted local parts may hold control characters.
PLAIN = re.compile(r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+@[\w.-]+")
LONGEST = 254


def is_valid(address: str) -> bool:
    # "=?" opens an encoded word, which a reader could decode into another address.
    if len(address) > LONGEST or not PLAIN.fullmatch(address) or "=?" in address:
        return False
    try:
        validate_email(address)
        address.partition("@")[2].encode("idna")
    except (ValidationError, UnicodeError):
        return False
    return True


def sender(name: str) -> str:
    """An address from the environment, alone or as `Name <address>`."""
    if not (value := env.text(name)):
        return ""
    named = re.fullmatch(r'"?([^<>"]*?)"? *<(.*)>', value)
    label, address = named.groups() if named else ("HR Assist", value)
    if not (value.isprintable() and address.isascii() and is_valid(address)):
        raise ImproperlyConfigured(f"{name} must be like hr@example.com or HR <hr@example.com>, not {value!r}.")
    return formataddr((label, address))


def server(name: str) -> str:
    if (value := env.text(name).lower()) and not re.fullmatch(env.HOST, value):
        raise ImproperlyConfigured(f"{name} must be a host name with no scheme or port, such as smtp.example.com.")
    return value.strip("[]")


def port(name: str, default: int) -> int:
    if (value := env.whole_number(name, default, minimum=1)) > 65535:
        raise ImproperlyConfigured(f"{name} must be 65535 or less, not {value}.")
    return value
