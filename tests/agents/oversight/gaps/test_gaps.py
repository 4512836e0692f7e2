from datetime import timedelta

import pytest
from django.utils import timezone

from agents.models import Run
from agents.oversight.cases import confidential
from agents.oversight.gaps import grouping
from agents.oversight.gaps.models import Unanswered

PAGE = "/admin/gaps/unanswered/"


@pytest.fixture
def asked(cast):
    def asked(person, text, outcome="not_found", **fields):
        conversation = person.user.conversations.create()
        return Run.objects.create(conversation=conversation, text=text, status="done", outcome=outcome, **fields)

    return asked


def test_gaps_are_grouped_by_meaning_and_ranked_by_people_not_by_questions(cast, asked):
    for _ in range(4):
        asked(cast.employee, "Is there a sabbatical scheme?")
    first = asked(cast.employee, "Can I charge my electric car at work?")
    seen = {"result": {"citations": [{"document": "Guide", "section": "Guide › Parking"}]}}
    first.steps.create(number=1, agent="policy", action="search_policies", data=seen)
    grouping.group_new()
    asked(cast.colleague, "Are there chargers for electric vehicles at the office?")
    asked(cast.manager, "Where can I plug in my electric car?")
    grouping.group_new()

    gaps = grouping.ranked(cast.hr.user)
    assert [(gap.people, gap.questions, len(gap.examples), gap.nearest_section) for gap in gaps] == [
        (3, 3, 3, "Guide › Parking"),
        (1, 4, 3, ""),
    ]
    first.delete()
    assert [gap.people for gap in grouping.ranked(cast.hr.user)] == [2, 1]


def test_answered_off_topic_old_and_confidential_questions_are_no_gaps(cast, asked):
    asked(cast.employee, "Who won the cup?", outcome="declined")
    asked(cast.employee, "When is payday?", outcome="answered")
    asked(cast.employee, "Is there a crèche?", created_at=timezone.now() - timedelta(days=91))
    before, after = asked(cast.employee, "Is there a counsellor?"), asked(cast.employee, "Is there a mediator?")
    confidential.mark(before.conversation, actor=cast.employee.user)
    grouping.group_new()
    confidential.mark(after.conversation, actor=cast.employee.user)
    assert Unanswered.objects.get().run == after
    assert grouping.ranked(cast.hr.user) == []


def test_the_page_masks_the_asker_and_leads_to_an_approved_answer(cast, asked, client):
    run = asked(cast.employee, "Tariq Whitlock here, on a salary of 4400. Is there a <b>crèche</b>?")
    grouping.group_new()
    client.force_login(cast.hr.user)
    page = client.get(PAGE).text
    assert "&lt;b&gt;crèche" in page
    assert not any(secret in page for secret in ("Tariq", "Whitlock", "of 4400"))
    link = f"/admin/approved/approvedanswer/add/?run={run.pk}"
    assert link in page
    assert "Has an approved answer" not in page
    client.post(link, {"question": "Is there a gym?", "text": "No."})
    assert "Has an approved answer" not in client.get(PAGE).text
    client.post(link.partition("?")[0], {"question": "Is there a <b>crèche</b>?", "text": "No."})
    assert "Has an approved answer" in client.get(PAGE).text


def test_a_job_takes_a_bounded_share_and_the_page_says_what_waits(cast, asked, client, monkeypatch):
    monkeypatch.setattr(grouping, "QUESTIONS_PER_JOB", 2)
    for _ in range(3):
        asked(cast.employee, "Is there a sabbatical scheme?")
    grouping.group_new()
    client.force_login(cast.hr.user)
    assert "1 more question is waiting" in client.get(PAGE).text
    grouping.group_new()
    assert [gap.questions for gap in grouping.ranked(cast.hr.user)] == [3]
