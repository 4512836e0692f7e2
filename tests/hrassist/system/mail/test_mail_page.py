import pytest

from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry
from hrassist.system.mail import outbox, services
from hrassist.system.mail.models import Message

ANA, PAGE = "ana@example.com", "/admin/mail/message/"


@pytest.fixture
def refused(smtp, cast):
    smtp.refuse[ANA] = "550 Mailbox unknown, about Picnic"
    outbox.queue("k", [ANA], "Picnic", "Picnic at noon", calendar=b"UID:one\r\n")
    smtp.deliver()
    smtp.refuse.clear()
    return Message.objects.get()


def test_hr_and_administrators_see_a_refusal_without_its_content(client, cast, refused):
    administrator = User.objects.create(username="root")
    RoleGrant.objects.create(user=administrator, role=Role.ADMINISTRATOR)
    for user in (cast.hr.user, administrator):
        client.force_login(user)
        for url in (PAGE, f"{PAGE}{refused.pk}/"):
            html = client.get(url).text
            assert ANA in html and "refused the address (code 550)" in html and "Picnic" not in html


def test_confidential_mail_is_listed_only_for_its_recipient(client, cast, smtp):
    smtp.stop()
    outbox.queue("k", [ANA, cast.hr.email], "Case", "Text", is_confidential=True)
    smtp.deliver()
    client.force_login(cast.hr.user)
    assert [message.recipient for message in client.get(PAGE).context["cl"].result_list] == [cast.hr.email]
    assert client.get(f"{PAGE}{Message.objects.get(recipient=ANA).pk}/").status_code == 404


@pytest.mark.parametrize(("choice", "event", "count"), [("retry", "mail.retried", 1), ("discard", "mail.discarded", 0)])
def test_hr_can_try_again_or_discard(client, cast, smtp, refused, choice, event, count):
    client.force_login(cast.hr.user)
    client.post(f"{PAGE}{refused.pk}/", {"do": choice})
    assert len(smtp.deliver()) == count
    assert Message.objects.get().body == ""
    assert AuditEntry.objects.filter(event=event).count() == 1


def test_an_invitation_is_not_sent_again_after_a_newer_one(cast, smtp, refused):
    outbox.queue("later", [ANA], "Cancelled", "", calendar=b"UID:one\r\n", method="CANCEL")
    smtp.deliver()
    with pytest.raises(Refusal, match="out of date"):
        services.retry(refused, actor=cast.hr.user)
