from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditContent, AuditEntry
from policies.audiences import Audience
from policies.service_links import questions, services
from policies.service_links.models import Service, Submission


@pytest.fixture
def letter(listed):
    return listed["Employment letter"]


@pytest.fixture
def send(cast, client, letter):
    def send(addressee="Harbour <b>Lettings</b>", page="a"):
        client.force_login(cast.employee.user)
        to, salary, *_ = questions.parse(letter.questions)
        return client.post(letter.url, {to.name: addressee, salary.name: "No", "csrfmiddlewaretoken": page})

    return send


def test_a_double_click_stores_and_audits_one_submission(send):
    assert send()["Location"] == send()["Location"]
    assert Submission.objects.get().answers[:2] == [
        ["Addressed to", "Harbour <b>Lettings</b>"],
        ["Show my salary", "No"],
    ]
    assert AuditEntry.objects.filter(event="errands.form_sent").count() == 1
    assert not any("Harbour" in str(content.details) for content in AuditContent.objects.all())


def test_only_the_sender_and_hr_read_a_submission(cast, client, send):
    own = send().url
    admin = f"/admin/errands/submission/{Submission.objects.get().pk}/"
    assert "Harbour &lt;b&gt;" in client.get(own).text
    client.force_login(cast.manager.user)
    assert client.get(own).status_code == 404
    assert client.get(admin).status_code in (302, 403)
    assert "Forms you sent" not in client.get("/services/").text
    client.force_login(cast.hr.user)
    assert "Harbour &lt;b&gt;" in client.get(admin).text
    assert AuditEntry.objects.filter(event="errands.form_opened").count() == 1


def test_hr_marks_a_submission_done(cast, client, send):
    own = send().url
    client.force_login(cast.hr.user)
    assert "Tariq Whitlock" in client.get("/admin/errands/submission/?status=open").text
    client.post(f"/admin/errands/submission/{Submission.objects.get().pk}/", {"status": "done"})
    assert "Tariq Whitlock" not in client.get("/admin/errands/submission/?status=open").text
    client.force_login(cast.employee.user)
    assert "marked it as done" in client.get(own).text


@pytest.mark.parametrize("addressee", ["", "x" * 301, "a\0b"])
def test_a_missing_or_oversized_answer_is_refused(send, addressee):
    assert send(addressee).status_code == 400
    assert not Submission.objects.exists()


def test_past_the_rate_a_form_is_refused_and_keeps_what_was_typed(send, monkeypatch):
    monkeypatch.setattr(services, "SUBMISSIONS_PER_HOUR", 2)
    assert [send(page=key).status_code for key in "abb"] == [302, 302, 302]
    refused = send("Quay Bank", "c")
    assert (refused.status_code, "Quay Bank" in refused.text, Submission.objects.count()) == (429, True, 2)


def test_a_form_outside_ones_audience_is_not_there(cast, client, letter, send):
    letter.audience = Audience(locations=("York",))
    services.save_service(letter, actor=cast.hr.user)
    assert send().status_code == 404
    assert letter.name not in client.get("/services/").text


def test_a_submission_outlives_its_service(cast, client, letter, send):
    own = send().url
    services.delete_service(letter, actor=cast.hr.user)
    assert "Employment letter" in client.get(own).text


def test_hr_adds_and_edits_a_service_in_the_admin(cast, client):
    client.force_login(cast.hr.user)
    entry = {"name": "Parking", "description": "Ask for a space.", "questions": "Number plate"}
    assert client.post("/admin/errands/service/add/", entry).status_code == 302
    client.post(f"/admin/errands/service/{Service.objects.get().pk}/", {**entry, "name": "Parking permit"})
    assert "Parking permit" in client.get("/admin/errands/service/").text
    assert AuditEntry.objects.filter(event__startswith="errands.service_").count() == 2


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"link": "https://example.com", "questions": "Name"},
        {"link": "javascript:void(0)"},
        {"link": "ftp://example.com/a"},
        {"questions": "Name\nName"},
        {"questions": "a | b"},
        {"questions": "\n".join(map(str, range(21)))},
    ],
)
def test_a_service_is_one_web_link_or_one_sound_form(db, fields):
    with pytest.raises(Refusal):
        services.add_service(actor=None, name="Parking", description="Ask for a space.", **fields)


def test_lines_give_kinds_choices_and_plain_brackets():
    assert questions.parse("Account (IBAN)\nFrom (date, optional)\nSize: S | M (optional)") == [
        questions.Question("Account (IBAN)"),
        questions.Question("From", "date", True),
        questions.Question("Size", "", True, ("S", "M")),
    ]


@given(st.lists(st.sampled_from(["a", "b", " ", "\n", "|", ":", "(", ")", "date", "optional", ","])).map("".join))
def test_any_list_of_fields_is_refused_or_gives_one_field_a_line(text):
    with suppress(Refusal):
        assert len(questions.form_for(text).fields) == sum(bool(line.strip()) for line in text.splitlines())
