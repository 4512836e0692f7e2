from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from agents.oversight.approved import answering, finding, services
from agents.oversight.approved.models import ApprovedAnswer
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry
from policies.models import Document

QUESTION = "Can I bring my dog to the office?"
GUIDE = "# Guide\n\n## Dogs\n\nDogs may come on {day}, at most 12 of them. Ask Odile Marchetti.\n\n## Tea\n\n{tea}\n"
ANSWERS = "/admin/approved/approvedanswer/"


@pytest.fixture
def publish(library):
    def publish(day="Fridays", tea="Tea is free."):
        return library.publish(GUIDE.format(day=day, tea=tea)).chunks.get(text__contains="Dogs may")

    return publish


def given(person):
    found = finding.answers(Viewer.of(person.user), QUESTION)
    return found[0][0].text if found else None


def test_an_answer_reaches_its_audience_alone_and_the_narrower_one_wins(cast, approve):
    approve(text="In Leeds, yes.", locations="Leeds")
    assert (given(cast.employee), given(cast.colleague)) == ("In Leeds, yes.", None)
    approve(text="No.")
    assert (given(cast.employee), given(cast.colleague)) == ("In Leeds, yes.", "No.")
    with pytest.raises(Refusal, match="already answers"):
        approve(text="Perhaps.")


@pytest.mark.parametrize(
    ("limit", "wider"),
    [
        ({"locations": "Leeds"}, {}),
        ({"locations": "Leeds"}, {"locations": "Leeds\nYork"}),
        ({"managers_only": True}, {"units": "Design"}),
        ({"hr_only": True}, {"managers_only": True}),
    ],
)
def test_an_answer_is_never_for_more_people_than_its_source(publish, approve, limit, wider):
    passage = publish()
    Document.objects.update(**limit)
    with pytest.raises(Refusal, match="more people"):
        approve(passages=[passage], **wider)
    assert approve(passages=[passage], **limit).pk


def test_narrowing_the_source_narrows_the_answer(cast, publish, approve):
    approve(passages=[publish()])
    Document.objects.update(locations="Leeds")
    assert (given(cast.employee), given(cast.colleague)) == ("Yes, on Fridays.", None)


def test_a_changed_source_withholds_the_answer_until_hr_confirms_it(cast, hr, publish, approve, monkeypatch):
    monkeypatch.setattr(answering, "unreachable", lambda answer: [])  # The reader needs the real encoder.
    answer = approve(passages=[publish()])
    publish(tea="Tea costs money.")
    assert given(cast.employee) == "Yes, on Fridays."
    assert not ApprovedAnswer.objects.flagged()

    changed = publish(day="Mondays")
    assert given(cast.employee) is None
    assert "Source changed" in hr.get(ANSWERS).text
    page = hr.get(f"{ANSWERS}{answer.pk}/").text
    assert "come on Fridays" in page
    assert "come on Mondays" in page
    hr.post(f"{ANSWERS}{answer.pk}/", {"question": QUESTION, "text": "Yes, on Mondays.", "passages": changed.pk})
    assert given(cast.employee) == "Yes, on Mondays."
    assert AuditEntry.objects.filter(event="approved_answer.confirmed").count() == 1


def test_a_deleted_source_withholds_the_answer_and_no_general_one_stands_in(cast, publish, approve):
    answer = approve(passages=[publish()], locations="Leeds")
    approve(text="No.")
    Document.objects.all().delete()
    assert given(cast.employee) is None
    assert list(ApprovedAnswer.objects.flagged()) == [answer]


def test_a_passage_that_is_not_in_force_cannot_be_a_source(publish, approve):
    passage = publish()
    passage.version.effective_from = timezone.localdate() + timedelta(days=9)
    passage.version.save()
    with pytest.raises(Refusal, match="not in force"):
        approve(passages=[passage])


def test_finding_passages_saves_nothing_and_keeps_what_was_typed(hr, publish):
    publish()
    page = hr.post(f"{ANSWERS}add/", {"question": "May dogs come?", "find": ""}).text
    assert "Dogs may come on Fridays" in page
    assert 'value="May dogs come?"' in page
    assert not ApprovedAnswer.objects.exists()


def test_hr_alone_edits_and_retires_and_each_change_is_audited(cast, hr, approve):
    answer = approve()
    with pytest.raises(PermissionDenied):
        services.approve(answer, actor=cast.manager.user)
    with pytest.raises(PermissionDenied):
        services.retire(answer, actor=cast.manager.user)
    hr.post(f"{ANSWERS}{answer.pk}/", {"question": QUESTION, "text": "Yes."})
    hr.get(f"{ANSWERS}{answer.pk}/retire/")
    assert given(cast.employee) == "Yes."
    hr.post(f"{ANSWERS}{answer.pk}/retire/")
    assert given(cast.employee) is None
    events = AuditEntry.objects.filter(event__startswith="approved_answer").order_by("pk")
    assert [entry.event.split(".")[1] for entry in events] == ["added", "changed", "retired"]


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "Yes, as corwin nakamura does."},
        {"text": "Write to corwin@example.com."},
        {"text": "Not for E4."},
        {"text": "Yes, Tariq."},
        {"question": "Is Whitlock's dog welcome?"},
        {"other_wordings": "May Corwin Nakamura bring a dog?"},
        {"text": "You earn 4,400.00 a month."},
        {"text": "You have 37.5 days."},
        {"text": "Ask Odile Marchetti, who earns 6100."},
    ],
)
def test_one_persons_data_is_refused(run, publish, approve, fields):
    run.steps.create(number=1, agent="records", action="query_employees", observation="Leave: 37.5 days")
    with pytest.raises(Refusal, match=r"record|employee’s name"):
        approve(origin=run, passages=[publish()], **fields)
    assert not ApprovedAnswer.objects.exists()


def test_a_contact_and_a_figure_are_fine_once_the_passage_that_gives_them_is_cited(run, publish, approve):
    run.steps.create(number=1, agent="records", action="query_employees", observation="Leave: 12 days")
    for text in ("Ask Odile Marchetti.", "At most twelve."):
        with pytest.raises(Refusal):
            approve(origin=run, text=text)
    assert approve(origin=run, text="At most 12. Ask Odile Marchetti.", passages=[publish()]).pk
