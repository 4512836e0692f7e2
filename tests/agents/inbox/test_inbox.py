from datetime import date, timedelta

import pytest
from django.urls import reverse

from agents import services
from agents.inbox import daily
from agents.inbox.gathering import waiting_for
from agents.life import checklists
from agents.oversight.cases import services as cases
from hrassist.access.logins.services import grant_role
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.schedule.leave import services as leave
from hrassist.system.mail.models import Message
from hrassist.system.switches import Switch
from policies.service_links.models import Submission
from tests.agents.life.conftest import resigning  # noqa: F401
from tests.hrassist.schedule.leave.booking import clock_fixture, march, request  # noqa: F401

ASKING = "inbox | anything for me?"


@pytest.fixture
def pending(cast, clock):
    """A leave request for the manager, and a form and a case for HR."""
    Submission.objects.create(sender=cast.employee.user, service_name="Parking")
    cases.open_case(services.start_conversation(cast.employee.user), key="a", with_transcript=False)
    return request(cast.employee, march(15, 16))


def kinds_for(person):
    return sorted(item.kind for item in waiting_for(Viewer.of(User.objects.get(pk=person.user_id))))


def test_each_person_gets_what_they_can_deal_with_until_it_is_dealt_with(cast, pending, signed_in):
    assert [kinds_for(each) for each in (cast.manager, cast.hr, cast.employee)] == [
        ["Leave requests"],
        ["Cases", "Forms"],
        [],
    ]
    for person in (cast.manager, cast.hr):
        client = signed_in(person.user)
        for item in waiting_for(Viewer.of(person.user)):
            assert item.url in client.get(reverse("inbox")).text
            assert client.get(item.url).status_code == 200
    leave.decide(pending, actor=cast.manager.user, approve=True)
    assert kinds_for(cast.manager) == []


def test_limited_hr_gets_nothing_from_outside_its_limit(cast, clock):
    cast.hr.user.role_grants.all().delete()
    grant_role(cast.colleague.user, "hr", actor=None, locations=["York"])
    Submission.objects.create(sender=cast.manager.user, service_name="Parking")
    cases.open_case(services.start_conversation(cast.manager.user), key="a", with_transcript=False)
    request(cast.manager, march(15))
    assert kinds_for(cast.colleague) == []


def test_the_chat_lists_it_but_says_nothing_of_confidential_cases(cast, pending, labelled, signed_in):
    answer = services.ask(cast.manager.user, labelled(ASKING)).answer
    assert answer.startswith("One thing is waiting")
    assert "Tariq Whitlock" in answer
    assert "I decide nothing myself" in answer
    assert reverse("leave-request", args=[pending.pk]) in answer

    grant_role(cast.hr.user, "confidential_hr", actor=None)
    hr = User.objects.get(pk=cast.hr.user_id)
    before = services.ask(hr, labelled(ASKING)).answer
    concern = cases.report_concern(cast.colleague.user, "Something is wrong.")
    assert services.ask(hr, labelled(ASKING)).answer == before
    assert concern.reference in signed_in(hr).get(reverse("inbox")).text


def test_one_email_goes_out_on_each_working_morning_with_counts_alone(cast, pending, clock, resigning, smtp):  # noqa: F811
    checklists.start(resigning, date(2027, 3, 3), actor=cast.colleague.user)
    wednesday = clock.now
    for hours, total in ((-5, 0), (0, 3), (1, 3), (24, 6), (72, 6)):
        clock.now = wednesday + timedelta(hours=hours)
        daily.send()
        assert Message.objects.count() == total
    smtp.deliver(days=900)
    bodies = {name: smtp.to(f"{name}@example.com")[0].get_content() for name in ("odile", "henrike", "corwin")}
    assert "Leave requests: 1" in bodies["odile"]
    assert "Forms: 1" in bodies["henrike"]
    assert "Checklist steps: 2" in bodies["corwin"]
    assert not any(word in body for body in bodies.values() for word in ("Tariq", "Parking", "Resigning"))


def test_switched_off_there_is_no_list_and_no_email(cast, pending, labelled, signed_in, smtp):
    Switch.objects.create(feature="inbox", is_on=False, message="Look in the portal.")
    daily.send()
    assert not Message.objects.exists()
    assert services.ask(cast.manager.user, labelled(ASKING)).answer == "Look in the portal."
    page = signed_in(cast.manager.user).get(reverse("inbox")).text
    assert "Look in the portal." in page
    assert "Tariq" not in page
