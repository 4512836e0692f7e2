"""One conversation with the mail server."""

import re
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.mime.application import MIMEApplication
from email.mime.base import MIMEBase
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import format_datetime, parseaddr

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from hrassist.errors import Refusal
from hrassist.system.mail import oauth
from hrassist.system.mail.models import Message

SIGN_IN_REQUIRED = 530
# Statuses that come with a permanent code, yet mean that the sender has sent enough for today.
SENDERS_LIMIT = re.compile(rb"\b5\.(4\.5|1\.90|7\.23[23]|7\.705)\b")
# In reply to the message itself, Microsoft 365 gives this for the daily limit and for a sender that may not be used.
SENDERS_FAULT = re.compile(rb"\b5\.2\.(0|252)\b")
PASSWORDS_OFF = re.compile(rb"\b5\.7\.(30|139)\b")
USE_OAUTH = (
    "The mail server no longer takes passwords from this mailbox; "
    "set the HRASSIST_MAIL_OAUTH_ variables, or send through a relay."
)


class Undelivered(Refusal):
    """The server will not take this message now."""


class Refused(Undelivered):
    """The server will never take this message."""


class Outage(Undelivered):
    """The server takes no message for now: it is down, the settings are wrong, or a sending limit is reached."""


@contextmanager
def connected() -> Iterator[EmailBackend]:
    """A mail backend that connects when the first message is sent, and hangs up when the block ends."""
    backend = oauth.TokenBackend() if settings.MAIL_OAUTH_TOKEN_URL else EmailBackend()
    try:
        yield backend
    finally:
        _hang_up(backend)


def send(backend: EmailBackend, message: Message) -> None:
    try:
        backend.open()
    except (OSError, UnicodeError) as error:
        raise Outage(_outage(error)) from None
    try:
        backend.send_messages([_compose(message)])
    except OSError as error:
        # The server may have closed the connection, and the next message must not pay for that.
        _hang_up(backend)
        raise _fault(error) from None
    except ValueError:
        raise Refused("The address cannot be written in an email.") from None


def _hang_up(backend: EmailBackend) -> None:
    with suppress(OSError):
        backend.close()


def _fault(error: OSError) -> Undelivered:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        [(code, reply)] = error.recipients.values()
        what = "address"
    elif isinstance(error, smtplib.SMTPDataError):
        code, reply, what = error.smtp_code, _reply(error), "message"
    elif isinstance(error, smtplib.SMTPSenderRefused):
        return Outage(f"The mail server refused the sender (code {error.smtp_code}); check the mail settings.")
    else:
        return Undelivered("The connection to the mail server was lost.")
    if SENDERS_LIMIT.search(reply):
        return Outage(f"The sender has reached its daily limit (code {code}); sending goes on when that lifts.")
    if what == "message" and SENDERS_FAULT.search(reply):
        return Outage(f"The sender has reached its daily limit, or may not send as HRASSIST_MAIL_FROM (code {code}).")
    if PASSWORDS_OFF.search(reply):
        return Outage(USE_OAUTH)
    if code == SIGN_IN_REQUIRED:
        return Outage("The mail server asks for HRASSIST_MAIL_USER and HRASSIST_MAIL_PASSWORD.")
    if code >= 500:
        return Refused(f"The mail server refused the {what} (code {code}).")
    return Undelivered(f"The mail server put the {what} off until later (code {code}).")


def _reply(error: smtplib.SMTPResponseException) -> bytes:
    return error.smtp_error if isinstance(error.smtp_error, bytes) else error.smtp_error.encode()


def _outage(error: Exception) -> str:
    if isinstance(error, oauth.NoToken):
        return str(error)
    if isinstance(error, smtplib.SMTPAuthenticationError):
        if settings.MAIL_OAUTH_TOKEN_URL:
            return "The mail server did not accept the token; let the application send as HRASSIST_MAIL_USER."
        if PASSWORDS_OFF.search(_reply(error)):
            return USE_OAUTH
        return "The mail server did not accept HRASSIST_MAIL_USER and HRASSIST_MAIL_PASSWORD."
    if isinstance(error, ssl.SSLCertVerificationError):
        return "The mail server's certificate is not trusted for HRASSIST_MAIL_HOST."
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return "The mail server does not offer the encryption in HRASSIST_MAIL_TLS, or does not offer signing in."
    if isinstance(error, smtplib.SMTPResponseException):
        return f"The mail server turned the connection away (code {error.smtp_code})."
    return "The mail server at HRASSIST_MAIL_HOST and HRASSIST_MAIL_PORT does not answer."


def _compose(message: Message) -> EmailMessage:
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].partition("@")[2]
    headers = {
        "Message-ID": f"<{message.token}@{domain}>",
        "Date": format_datetime(message.created_at),
        "Auto-Submitted": "auto-generated",
    }
    email = EmailMessage(message.subject, "" if message.calendar else message.body, None, [message.recipient])
    email.extra_headers = headers
    for part in _invitation(message) if message.calendar else ():
        email.attach(part)
    return email


def _invitation(message: Message) -> list[MIMEBase]:
    """Outlook and Gmail draw their buttons from a calendar that is an alternative to the text; others open the file."""
    calendar = bytes(message.calendar)
    # In UTF-8 these parts are written as base64, which no server on the way can refold or strip of its CRLFs.
    inline = MIMEText(calendar.decode(errors="replace"), "calendar", "utf-8")
    inline.set_param("method", message.method, requote=False)
    attached = MIMEApplication(calendar, "ics", name="invite.ics")
    attached.add_header("Content-Disposition", "attachment", filename="invite.ics")
    return [MIMEMultipart("alternative", _subparts=[MIMEText(message.body, "plain", "utf-8"), inline]), attached]
