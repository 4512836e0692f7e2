import json
from datetime import date, timedelta
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone

from agents.channels.messaging.models import Job, Link
from agents.models import Conversation, DailyTokens, Exchange, Proposal, Run, Step
from agents.oversight.approved.models import Correction
from agents.oversight.cases.models import Case
from agents.oversight.dashboard.models import Fact
from agents.oversight.gaps.models import Unanswered
from agents.oversight.replays.models import Expectation, Replay
from agents.oversight.review.models import Flag, Review
from agents.oversight.skills.models import Skill
from hrassist.access.company.models import Profile
from hrassist.access.invitations.models import Invitation
from hrassist.access.logins import services as accounts
from hrassist.access.sso.models import Identity
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.changes.models import Change, Delivery
from hrassist.employees.models import Column, Employee, LatestImport
from hrassist.expenses.models import Expense, ExpenseImport, ReplacedExpense
from hrassist.intake.imports.models import RememberedMapping, Upload
from hrassist.intake.sync.models import Source
from hrassist.schedule.calendars.models import BusyTime, Calendar
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.meetings.models import Meeting
from hrassist.schedule.worktime.models import Pattern, Preference
from hrassist.system.audit import services as audit
from hrassist.system.mail.models import Message
from policies.service_links.models import Submission

NAME, ID, EMAIL, MARKER = "Zoë Quillfeather", "QF-7741", "zq.feather@example.com", "xylophonic"


def ago(days):
    return timezone.now() - timedelta(days=days)


def turn(user, text, *, conversation=None, days=0, answer="Yes.", prompt="{}", data=None, **fields):
    conversation = conversation or Conversation.objects.create(user=user, title=text, updated_at=ago(days), **fields)
    run = Run.objects.create(conversation=conversation, text=text, answer=answer, status="done", outcome="answered")
    step = Step.objects.create(
        run=run, number=1, thought=text, observation=answer, data=data or {}, created_at=ago(days)
    )
    Exchange.objects.create(step=step, sent=prompt, received=answer, ms=1)
    return run


def case_of(run, status="closed", text="Please look.", days=0):
    case = Case.objects.create(conversation=run.conversation, due_on=date(2026, 3, 1), status=status)
    case.messages.create(author=run.conversation.user, is_from_hr=False, text=text, created_at=ago(days))
    return case


def leave_of(employee, days=0, **fields):
    day = ago(days).date()
    kind = Column.objects.get(key="annual_leave")
    return LeaveRequest.objects.create(
        employee=employee,
        kind=kind.leave_kind,
        leave_type=kind,
        first_day=day,
        last_day=day,
        amount=1,
        key=uuid4().hex,
        **fields,
    )


def meeting_of(organiser, guest, topic, days=0):
    meeting = Meeting.objects.create(
        organiser=organiser, topic=topic, key=uuid4().hex, start=ago(days + 1), end=ago(days)
    )
    meeting.attendees.set([organiser, guest])
    return meeting


def with_role(user, role):
    RoleGrant.objects.create(user=user, role=role)
    return User.objects.get(pk=user.pk)


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def planted(cast):
    """Someone with a row in every table that can hold one, and who is named or shown in colleagues' rows."""
    user = User.objects.create(username=ID, name=NAME, email=EMAIL)
    person = Employee.objects.create(
        employee_id=ID, name=NAME, email=EMAIL, user=user, manager=cast.manager, extra={"locker": MARKER}
    )
    person.balances.create(leave_type=Column.objects.get(key="annual_leave"), amount=3)
    Employee.objects.filter(pk=cast.colleague.pk).update(unlinked_manager=NAME.upper())
    RoleGrant.objects.create(user=user, role=Role.HR)
    signed_in(user)
    token = accounts.create_token(user, actor=None)
    user.attempts.create(key="f" * 64, ends_at=ago(-1))
    user.password_links.create(digest="d" * 64, expires_at=ago(-1))
    Identity.objects.create(user=user, issuer="https://id.example.com", subject=MARKER, matched=EMAIL)
    Link.objects.create(platform="slack", person_id=MARKER, user=user, email=EMAIL, address={})
    Job.objects.create(platform="slack", key="a" * 64, stage=Job.Stage.RECEIVED, person_id=MARKER)
    Invitation.objects.create(employee=person, sent_to=EMAIL, digest="e" * 64, issued_at=ago(1), expires_at=ago(-1))
    Profile.objects.get_or_create(pk=1)[0].pilot_people.add(person)
    LogEntry.objects.create(user=user, object_repr=NAME, action_flag=1)
    DailyTokens.objects.create(user=user, day=date(2026, 3, 1), tokens=5)

    run = turn(user, f"Own {MARKER}", answer=MARKER, prompt=json.dumps({"content": MARKER}))
    case_of(run, "open", MARKER)
    Proposal.objects.create(run=run, kind="leave", options=[{"label": MARKER}])
    Review.objects.create(run=run, verdict="wrong", comment=MARKER)
    Flag.objects.create(run=run, reason="down", asked_at=ago(0))
    Correction.objects.create(run=run, text=MARKER)
    Unanswered.objects.create(run=run, group=1, vector=b"", nearest_section=MARKER)
    Fact.objects.update_or_create(run=run, defaults={"asker": user.pk, "day": ago(0).date(), "tokens": 0, "cost": 0})
    Skill.objects.create(run=run, name=MARKER, examples=MARKER)
    Expectation.objects.create(run=run, accepted={"answer": MARKER})
    replay = Replay.objects.create(status="done")
    replay.comparisons.create(run=run, before={"answer": MARKER})
    secret = turn(user, f"Private {MARKER}", is_confidential=True)
    audit.record("case.opened", actor=user, subject=case_of(secret, text=f"Private {MARKER}"), note=MARKER)
    case_of(turn(cast.employee.user, "A concern", is_confidential=True)).excluded.add(user)

    change = Change.objects.create(employee=person, detail="address", label="Home address", value=MARKER)
    Delivery.objects.create(employee=person, event="details.approved", change=change, data={"value": MARKER})
    request = leave_of(person, comment=MARKER)
    request.days.create(date=request.first_day, amount=1)
    audit.record("leave.approved", actor=cast.manager.user, subject=request, note=MARKER)
    meeting_of(person, cast.employee, MARKER)
    person.letters.create(kind="pay", particulars={"addressee": MARKER}, text={"body": f"{NAME} {MARKER}"})
    calendar = Calendar.objects.create(employee=person, link=f"https://calendar.example.com/{MARKER}-key")
    BusyTime.objects.create(calendar=calendar, start=ago(1), end=ago(0))
    checklist = person.checklists.create(name=MARKER, last_due_on=date(2026, 3, 1))
    checklist.steps.create(text=MARKER, owner="employee", due_on=date(2026, 3, 1))
    Pattern.objects.create(employee=person, days={})
    Preference.objects.create(employee=person, kind="note", value=MARKER)
    spent = {"employee": person, "date": date(2026, 3, 1), "merchant": MARKER, "amount": 5, "currency": "EUR"}
    Expense.objects.create(**spent)
    ReplacedExpense.objects.create(pk=0, replaced_by=ExpenseImport.objects.create(filename="march.csv"), **spent)
    Submission.objects.create(sender=user, service_name="Letter", answers=[["Why", MARKER]])
    Message.objects.create(key="a", position=0, recipient=EMAIL.upper(), body=MARKER)
    Message.objects.create(key="b", position=0, recipient="odile@example.com", body=MARKER, about=user)
    Message.objects.create(key="c", position=0, calendar=f"ATTENDEE:mailto:{EMAIL[:4]}\r\n {EMAIL[4:]}".encode())
    Upload.objects.create(kind="employees", filename=f"{MARKER}.csv", uploader=user)
    upload = Upload.objects.create(kind="employees", filename="staff.csv", uploader=cast.hr.user)
    default_storage.save(upload.path, ContentFile(f"Employee ID,Name\n{ID},{NAME}\n".encode()))
    RememberedMapping.objects.create(kind="employees", filename=f"{ID}.csv")
    latest = LatestImport.objects.create(file=f"{ID}.csv")
    latest.records.create(employee=person, is_new=False, values={"fields": {"name": NAME}})
    source = Source.objects.create(name="Nightly", listed_ids=[ID, "E1"])
    source.results.create(summary="1 updated", notices=[f"{NAME} has left."], leavers={ID: "missing", "E9": "missing"})
    audit.record("employees.imported", actor=None, updated_ids=["E1", ID])

    boss = cast.manager.user
    named = turn(boss, f"How much leave has {NAME}?")
    read = turn(boss, "And her sick leave?", conversation=named.conversation, answer=MARKER)
    audit.record("records.read", actor=boss, run_id=read.pk, people=1, shown=[person.pk])
    kept = turn(boss, "When is payday?", conversation=named.conversation, prompt=json.dumps({"earlier": MARKER}))
    turn(boss, "Who is away?", data={"memory": {"people": [ID]}})
    turn(boss, "Who is in my team?", answer=ID.replace("-", "\\-"))
    prompted = turn(cast.colleague.user, "What is the dress code?", prompt=json.dumps({"content": f"Manager:\n{NAME}"}))
    Review.objects.create(run=prompted, reviewer=user, assignee=user, comment=f"Ask {EMAIL}.")
    Correction.objects.create(run=prompted, text="Ask Quillfeather, Zoë.", author=user)
    replay.comparisons.create(run=prompted, after={"answer": NAME})
    Skill.objects.create(name="Cover", status="approved", examples=f"Who covers for {NAME}?")
    case = case_of(prompted)
    case.messages.create(author=user, is_from_hr=True, text="It is sorted.")
    case.messages.create(author=cast.colleague.user, is_from_hr=False, text=f"Thank you, {NAME}.")
    leave_of(cast.employee, approver=person, decided_by=user, comment=f"{NAME} covers.")
    cast.employee.letters.create(kind="pay", status="issued", decided_by=user, text={"signatory": NAME})
    shared = meeting_of(cast.manager, person, f"Catch-up with {NAME}")
    Submission.objects.create(sender=cast.employee.user, service_name="Referral", answers=[["Who", NAME]])
    return SimpleNamespace(**locals())
