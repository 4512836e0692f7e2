from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from threading import Barrier

import pytest
import vobject
from django.db import connection

from agents.loop import proposals
from agents.models import Conversation, Proposal, Run
from agents.tools.base import Offer, Option
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.meetings import invitations, services
from hrassist.schedule.meetings.models import Meeting
from hrassist.system.audit.models import AuditEntry
from tests.hrassist.schedule.saying import say
from tests.mail_server import smtp  # noqa: F401

HALF_HOUR = timedelta(minutes=30)


def invitation(message):
    part = next(part for part in message.walk() if part.get_content_type() == "text/calendar")
    return vobject.readOne(part.get_content())


def proposal_for(person, people, when):
    offer = say(person, f"meeting_request | {' '.join(f'[{name}](person)' for name in people)} [{when}](when)").offer
    run = Run.objects.create(conversation=Conversation.objects.create(user=person.user), text="A meeting, please.")
    return proposals.attach(run, offer)


def confirm_at_once(items):
    barrier = Barrier(len(items))

    def confirm(pk):
        try:
            barrier.wait(30)
            return proposals.confirm(Proposal.objects.get(pk=pk), 1)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(confirm, [item.pk for item in items]))


def test_a_time_after_the_clocks_change_is_stored_in_utc_and_shown_as_asked(office):
    proposal = proposal_for(office.employee, ["Corwin"], "on 16 March at 09:00")
    assert proposal.options[0]["shown"]["start"] == "2027-03-16T09:00:00-04:00"
    run = proposals.confirm(proposal, 1)
    assert Meeting.objects.get().start == datetime(2027, 3, 16, 13, tzinfo=UTC)
    assert "Tue 16 Mar, 09:00–09:30" in run.answer and "America/New York" in run.answer
    assert "nothing was sent" in run.answer
    assert AuditEntry.objects.get(event="meeting.booked").run_id == run.pk


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_proposal_from_before_cards_is_booked_or_gives_other_times(office, book, is_taken):
    thread = {"people": ["my manager"], "topic": "the rota", "wish": {"days": ["2027-03-02"], "minutes": 45}}
    span = {"start": "2027-03-02T15:00:00+00:00", "end": "2027-03-02T15:45:00+00:00"}
    option = Option(label="Tue", details={**span, "others": [office.manager.pk], "meeting": None, "thread": thread})
    run = Run.objects.create(conversation=Conversation.objects.create(user=office.employee.user), text="A meeting.")
    proposal = proposals.attach(run, Offer(kind="meeting", action="book_meeting", options=[option]))
    if is_taken:
        book(office.hr, office.manager)
        proposal = proposals.confirm(proposal, 1).proposal
    proposals.confirm(proposal, 1)
    meeting = Meeting.objects.get(organiser=office.employee)
    assert (meeting.topic, meeting.minutes, office.manager in meeting.attendees.all()) == ("the rota", 45, True)


@pytest.mark.django_db(transaction=True)
def test_twenty_confirmations_of_one_proposal_book_once(office):
    runs = confirm_at_once([proposal_for(office.employee, ["Corwin"], "tomorrow at 10")] * 20)
    assert Meeting.objects.count() == AuditEntry.objects.filter(event="meeting.booked").count() == 1
    assert len({run.pk for run in runs}) == 1


@pytest.mark.django_db(transaction=True)
def test_of_twenty_people_confirming_one_adviser_at_once_one_books_and_the_rest_get_other_times(office):
    people = [
        Employee.objects.create(
            employee_id=f"X{n}", name=f"Person {n}", time_zone="America/New_York", user=User.objects.create(username=n)
        )
        for n in range(20)
    ]
    runs = confirm_at_once([proposal_for(person, ["someone in HR"], "tomorrow at 10") for person in people])
    assert office.hr in Meeting.objects.get().attendees.all()
    losers = [run for run in runs if "no longer free" in run.answer]
    assert len(losers) == 19
    for run in losers:
        starts = [option["shown"]["start"] for option in run.proposal.options]
        assert len(starts) == 3 and "2027-03-02T10:00:00-05:00" not in starts


@pytest.mark.parametrize("topic", ["Points\nRota, cover; Noémie", "a\\b\nATTENDEE:mailto:x@example.com", "é" * 300])
def test_an_invitation_has_crlf_lines_and_its_text_survives_another_parser(office, book, topic):
    Employee.objects.filter(pk=office.colleague.pk).update(name='Nakamura; "Cor": Jr,\r\nX')
    file = invitations.ics(book(office.employee, office.colleague, topic=topic))
    assert file.endswith(b"\r\n") and not set(file.replace(b"\r\n", b"")) & set(b"\r\n")
    event = vobject.readOne(file.decode()).vevent
    assert event.description.value == topic
    assert [item.value for item in event.attendee_list] == ["mailto:corwin@example.com", "mailto:tariq@example.com"]


def test_booking_moving_and_cancelling_email_one_event_with_a_rising_sequence(office, book, smtp):  # noqa: F811
    Employee.objects.filter(pk=office.colleague.pk).update(time_zone="America/Chicago")
    meeting = book(office.employee, office.colleague, hour=16)
    smtp.deliver()
    for _ in range(2):
        services.move(
            meeting,
            datetime(2027, 3, 2, 16, 15, tzinfo=UTC),
            datetime(2027, 3, 2, 17, tzinfo=UTC),
            actor=office.employee.user,
        )
    smtp.deliver()
    for _ in range(2):
        services.cancel(meeting, actor=office.employee.user)
    smtp.deliver()
    received = smtp.to("corwin@example.com")
    assert "10:00–10:30 (America/Chicago)" in received[0].get_body(["plain"]).get_content()
    sent = [
        (item.method.value, item.vevent.sequence.value, item.vevent.uid.value) for item in map(invitation, received)
    ]
    uid = str(meeting.uid)
    assert sent == [("REQUEST", "0", uid), ("REQUEST", "1", uid), ("CANCEL", "2", uid)]
    events = AuditEntry.objects.filter(event__startswith="meeting.").order_by("pk").values_list("event", flat=True)
    assert list(events) == ["meeting.booked", "meeting.moved", "meeting.cancelled"]
    assert book(office.manager, office.colleague, hour=16).start == datetime(2027, 3, 2, 16, tzinfo=UTC)


def test_the_sending_mailbox_organises_and_the_booker_is_invited_like_the_rest(office, book, smtp, settings):  # noqa: F811
    meeting = book(office.employee, office.colleague)
    smtp.deliver()
    settings.DEFAULT_FROM_EMAIL = "another@example.com"
    services.cancel(meeting, actor=office.employee.user)
    smtp.deliver()
    events = [invitation(message).vevent for message in smtp.to("tariq@example.com")]
    assert [event.organizer.value for event in events] == ["mailto:assist@example.com"] * 2
    assert "mailto:tariq@example.com" in [item.value for item in events[0].attendee_list]


def test_a_meeting_whose_invitation_named_the_booker_keeps_that_organiser(office, book):
    book(office.employee, office.colleague)
    Meeting.objects.update(mailbox="")
    event = vobject.readOne(invitations.ics(Meeting.objects.get()).decode()).vevent
    assert event.organizer.value == "mailto:tariq@example.com"


@pytest.mark.parametrize("who", ["employee", "colleague"])
def test_nobody_meets_before_their_first_day(office, book, who):
    Employee.objects.filter(pk=getattr(office, who).pk).update(hire_date=date(2027, 3, 3))
    with pytest.raises(services.SlotTaken):
        book(office.employee, office.colleague, day=2)
    assert book(office.employee, office.colleague, day=3, hour=14).start.day == 3


def test_mail_is_retried_after_an_outage_without_a_second_booking(office, book, smtp):  # noqa: F811
    smtp.stop()
    first = book(office.employee, office.colleague)
    assert smtp.deliver() == []
    assert book(office.employee, office.colleague) == first
    smtp.start()
    smtp.deliver(hours=1)
    assert sorted(message["To"] for message in smtp.deliver(hours=2)) == ["corwin@example.com", "tariq@example.com"]
    assert Meeting.objects.count() == 1


def test_the_reply_names_whoever_has_no_address(office, smtp):  # noqa: F811
    Employee.objects.filter(pk=office.colleague.pk).update(email="")
    answer = proposals.confirm(proposal_for(office.employee, ["Corwin", "my manager"], "tomorrow"), 1).answer
    assert "being emailed to Odile Marchetti." in answer and "no email address for Corwin Nakamura" in answer


def test_only_the_organiser_moves_or_cancels(office, book):
    meeting = book(office.employee, office.manager)
    with pytest.raises(Refusal, match="Only the organiser"):
        services.cancel(meeting, actor=office.manager.user)
    with pytest.raises(Refusal, match="Only the organiser"):
        services.move(meeting, meeting.end, meeting.end + HALF_HOUR, actor=office.hr.user)
    assert Meeting.objects.get().sequence == 0


@pytest.mark.parametrize(
    ("change", "slot"),
    [
        ({}, {"day": 1, "hour": 11}),
        ({}, {"hour": 10}),
        ({}, {"day": 6}),
        ({"state": "on_leave"}, {}),
        ({"state": "left"}, {}),
        ({"leaving_date": date(2027, 3, 1)}, {}),
    ],
)
def test_nobody_is_booked_in_the_past_outside_their_hours_or_while_gone(office, book, change, slot):
    Employee.objects.filter(pk=office.colleague.pk).update(unit="Purchasing", **change)
    with pytest.raises(Refusal):
        book(office.employee, office.colleague, **slot)
    assert not Meeting.objects.exists()


def test_someone_on_a_long_absence_can_still_ask_for_a_meeting(office, book):
    Employee.objects.filter(pk=office.employee.pk).update(state="on_leave")
    assert book(office.employee, office.hr).attendees.count() == 2


def test_the_page_and_the_file_are_for_attendees_alone(office, book, client):
    meeting = book(office.employee, office.colleague, topic="<b>Rota</b>")
    assert client.get(meeting.ics_url).status_code == 302
    client.force_login(office.colleague.user)
    page = client.get("/meetings/").text
    assert "Tue 2 Mar, 10:00–10:30" in page and "&lt;b&gt;Rota" in page
    assert vobject.readOne(client.get(meeting.ics_url).text).vevent.dtstart.value == meeting.start
    for outsider in (office.manager, office.hr):
        client.force_login(outsider.user)
        assert client.get(meeting.ics_url).status_code == 404
        assert "Rota" not in client.get("/meetings/").text
