import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hrassist.system.mail import delivery, outbox, transport
from hrassist.system.mail.models import Message

pytestmark = pytest.mark.django_db
ANA, BO = "ana@example.com", "bo@example.com"


def calendar(method="REQUEST", uid="one"):
    lines = ["BEGIN:VCALENDAR", f"METHOD:{method}", "BEGIN:VEVENT", f"UID:{uid}", "SUMMARY:Café", " au lait"]
    return "\r\n".join([*lines, "END:VEVENT", "END:VCALENDAR", ""]).encode()


def test_without_settings_nothing_is_queued_and_no_connection_is_made(monkeypatch):
    monkeypatch.setattr(transport, "connected", lambda: pytest.fail("connected"))
    assert not outbox.queue("k", [ANA], "Hello", "Text")
    assert not Message.objects.exists()
    Message.objects.create(key="from before", position=0, recipient=ANA)
    assert outbox.deliver_due() == 0


def test_each_recipient_gets_one_email_however_often_it_is_queued(smtp):
    for _ in range(2):
        assert outbox.queue("k", [ANA, "", BO, ANA.upper()], "Grüße", "Line one\n.\nZwölf")
        smtp.deliver()
    assert [envelope.rcpt_tos for envelope in smtp.envelopes] == [[ANA], [BO]]
    assert (smtp.messages[0]["Subject"], smtp.messages[0]["From"]) == ("Grüße", "HR Assist <assist@example.com>")
    assert smtp.messages[0].get_content().splitlines() == ["Line one", ".", "Zwölf"]


def test_nothing_of_a_sent_email_is_kept(smtp, cast):
    outbox.queue("secret key", [ANA], "secret subject", "secret body", calendar=calendar(), about=cast.hr.user)
    smtp.deliver()
    message = Message.objects.get()
    assert (message.status, message.about, bytes(message.calendar)) == ("sent", None, b"")
    assert "secret" not in str(vars(message)) and ANA not in str(vars(message))


def test_a_rolled_back_transaction_sends_nothing(smtp):
    with transaction.atomic():
        outbox.queue("k", [ANA], "Hello", "Text")
        transaction.set_rollback(True)
    assert smtp.deliver() == []


@pytest.mark.parametrize("method", ["REQUEST", "CANCEL"])
def test_a_calendar_is_an_alternative_and_an_attachment_byte_for_byte(smtp, method):
    outbox.queue("k", [ANA], "Meeting", "Text", calendar=calendar(method), method=method)
    [message] = smtp.deliver()
    mixed, alternative, text, inline, attached = message.walk()
    assert (mixed.get_content_subtype(), alternative.get_content_subtype()) == ("mixed", "alternative")
    assert text.get_content() == "Text"
    assert (inline.get_content_type(), inline.get_param("method")) == ("text/calendar", method)
    assert attached.get_filename() == "invite.ics"
    assert inline.get_payload(decode=True) == attached.get_payload(decode=True) == calendar(method)


PIECES = ["\r\n", "\n", "\r", "\x85", "\u2028", "\0", "Bcc: x@example.com", "=?utf-8?q?=0A?=", "é" * 90, "\ud800", ","]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join), key=st.uuids())
def test_no_text_adds_a_header_or_a_recipient(smtp, text, key):
    smtp.messages.clear()
    outbox.queue(f"{key}{Message.objects.count()}", [ANA, f"bo{text}@example.com"], f"Hi{text}", text)
    [message] = smtp.deliver()
    assert smtp.envelopes[-1].rcpt_tos == [ANA]
    assert "Bcc" not in message and message["Subject"].isprintable()
    assert len(message.keys()) == 9


def test_one_bad_recipient_does_not_lose_the_others(smtp):
    smtp.refuse[ANA] = "550 No such user"
    assert outbox.queue("k", ["not an address", ANA, BO], "Hello", "Text")
    smtp.deliver()
    smtp.refuse.clear()
    assert [message["To"] for message in smtp.deliver(days=1)] == [BO]
    assert dict(Message.objects.filter(status="failed").values_list("recipient", "problem")) == {
        "not an address": "This is not an email address.",
        ANA: "The mail server refused the address (code 550).",
    }
    assert not outbox.queue("other", ["not an address", ""], "Hello", "Text")


def test_mail_waits_out_an_outage_with_growing_pauses_and_goes_once(smtp):
    smtp.stop()
    outbox.queue("k", [ANA], "Hello", "Text")
    pauses = []
    for _ in range(10):
        due = Message.objects.get().due_at
        assert outbox.deliver_due(due) == 0
        pauses.append((Message.objects.get().due_at - due).total_seconds())
    assert pauses == sorted(pauses) and pauses[-1] == 1800
    smtp.start()
    assert smtp.deliver() == []
    assert len(smtp.deliver(days=3)) == len(smtp.deliver(days=4)) == 1


def test_after_five_days_of_failure_it_is_given_up_and_after_thirty_erased(smtp):
    smtp.refuse[ANA] = "451 Try later"
    outbox.queue("k", [ANA], "Hello", "Text")
    for days, status in [(0, "waiting"), (4, "waiting"), (6, "failed")]:
        smtp.deliver(days=days)
        assert Message.objects.get().status == status
    delivery.discard_old_failures()
    assert Message.objects.get().body == "Text"
    Message.objects.update(due_at=timezone.now() - timedelta(days=31))
    delivery.discard_old_failures()
    assert Message.objects.values_list("status", "body").get() == ("discarded", "")


def test_a_cancellation_never_overtakes_its_invitation(smtp):
    smtp.refuse[ANA] = "451 Try later"
    outbox.queue("invite", [ANA, BO], "Invitation", "", calendar=calendar())
    smtp.deliver()
    smtp.deliver()
    smtp.refuse.clear()
    outbox.queue("cancel", [ANA, BO], "Cancelled", "", calendar=calendar("CANCEL"), method="CANCEL")
    outbox.queue("other", [ANA], "Another", "", calendar=calendar(uid="two"))
    Message.objects.filter(subject="Invitation").update(due_at=timezone.now() + timedelta(minutes=30))
    smtp.deliver()
    smtp.deliver(hours=1)
    assert [message["Subject"] for message in smtp.to(ANA)] == ["Another", "Invitation", "Cancelled"]
    assert [message["Subject"] for message in smtp.to(BO)] == ["Invitation", "Cancelled"]


def test_after_a_crash_the_claim_runs_out_and_the_copy_has_the_same_message_id(smtp, monkeypatch):
    send = transport.send

    def send_and_die(backend, message):
        send(backend, message)
        raise SystemExit

    outbox.queue("k", [ANA], "Hello", "Text")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(transport, "send", send_and_die)
        outbox.deliver_due()
    assert len(smtp.deliver()) == 1
    first, second = smtp.deliver(minutes=11)
    assert first["Message-ID"] == second["Message-ID"]


@pytest.mark.django_db(transaction=True)
def test_workers_that_deliver_at_once_send_each_email_once(smtp):
    people = [f"p{number}@example.com" for number in range(12)]
    outbox.queue("k", people, "Hello", "Text")
    together = threading.Barrier(4)

    def work(_):
        together.wait()
        try:
            return outbox.deliver_due()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(work, range(4))) == 12
    assert sorted(message["To"] for message in smtp.messages) == sorted(people)
