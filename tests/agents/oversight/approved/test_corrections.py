import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client

from agents.channels.api.serializers import RunSerializer
from agents.models import Run
from agents.oversight.approved import services
from agents.oversight.cases import confidential
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry
from hrassist.system.mail.models import Message

SEND = "/admin/approved/correction/send/?run={}"


def test_the_employee_sees_a_correction_under_the_answer_and_it_is_new_once(cast, run):
    services.send_correction(run, "Dogs are <b>welcome</b>.", actor=cast.hr.user)
    [shown] = RunSerializer(run).data["corrections"]
    assert (shown["text"], shown["is_unread"]) == ("Dogs are <b>welcome</b>.", True)
    employee = Client()
    employee.force_login(cast.employee.user)
    assert ">Corrected<" in employee.get("/").text
    first, second = (employee.get(f"/chat/{run.conversation_id}/").text for _ in range(2))
    assert "Dogs are &lt;b&gt;welcome&lt;/b&gt;." in second
    assert (">New</b>" in first, ">New</b>" in second) == (True, False)
    assert ">Corrected<" not in employee.get("/").text


def test_sending_twice_mails_once_and_neither_mail_nor_audit_holds_the_words(cast, run, smtp):
    for _ in range(2):
        services.send_correction(run, "Dogs are welcome.", actor=cast.hr.user)
    mail, entry = Message.objects.get(), AuditEntry.objects.get(event="correction.sent")
    assert (mail.recipient, entry.run_id) == (cast.employee.email, run.pk)
    assert "dog" not in f"{mail.subject} {mail.body} {vars(entry)}".lower()


def test_the_reviewer_never_learns_the_askers_name(hr, run):
    pages = [hr.get(SEND.format(run.pk)), hr.post(SEND.format(run.pk), {"text": "Yes.", "approve": ""}, follow=True)]
    pages.append(hr.get("/admin/approved/correction/"))
    assert run.corrections.get().text == "Yes."
    assert "Is my dog welcome?" in pages[0].text
    assert "Write an approved answer" in pages[1].text
    assert not any("Tariq" in page.text or "Whitlock" in page.text for page in pages)


@pytest.mark.parametrize("text", ["", " ", "a\0b", "x" * 4001])
def test_an_unusable_correction_is_refused(cast, run, text):
    with pytest.raises(Refusal, match="plain text"):
        services.send_correction(run, text, actor=cast.hr.user)


def test_only_hr_corrects_and_not_their_own_answers(cast, run):
    with pytest.raises(PermissionDenied):
        services.send_correction(run, "Yes.", actor=cast.manager.user)
    own = Run.objects.create(conversation=cast.hr.user.conversations.create(), text="Dogs?", status="done")
    with pytest.raises(Refusal):
        services.send_correction(own, "Yes.", actor=cast.hr.user)


def test_nothing_comes_of_a_confidential_conversation(cast, hr, run, approve):
    confidential.mark(run.conversation, actor=cast.employee.user)
    with pytest.raises(Refusal, match="confidential"):
        services.send_correction(run, "Yes.", actor=cast.hr.user)
    with pytest.raises(Refusal, match="confidential"):
        approve(origin=run)
    for url in (SEND.format(run.pk), SEND.format("nonsense"), f"/admin/approved/approvedanswer/add/?run={run.pk}"):
        assert hr.get(url).status_code == 404
