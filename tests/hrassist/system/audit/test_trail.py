import csv
import io
from datetime import date, timedelta

import pytest
from asgiref.sync import async_to_sync
from django.test import AsyncClient, Client

from agents.loop.moves import Move
from agents.models import Conversation, Outcome, Run, Step
from agents.tools.base import Result, ToolContext
from agents.tools.leave.away import who_is_away
from agents.tools.meetings.tools import find_meeting_times
from hrassist.accounts.models import Role, RoleGrant
from hrassist.employees.access import Viewer
from hrassist.system.audit import middleware
from hrassist.system.audit.models import AuditEntry
from hrassist.system.audit.services import record

TRAIL = "/admin/audit/auditentry/"


def signed_in(person, client_class=Client):
    client = client_class()
    client.force_login(person.user)
    return client


@pytest.fixture
def hr(cast):
    return signed_in(cast.hr)


@pytest.fixture
def auditor(cast):
    RoleGrant.objects.create(user=cast.colleague.user, role=Role.AUDITOR)
    return signed_in(cast.colleague)


def listed(client, **query):
    return list(client.get(TRAIL, query).context["cl"].result_list)


def exported(client, **query):
    text = b"".join(client.get(f"{TRAIL}export/", query).streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_the_trail_is_filtered_by_actor_and_run(auditor, converse, cast):
    own, other = converse(), converse(cast.manager.user)
    assert listed(auditor, actor="tariq") == listed(auditor, actor="E2") == [own.entry]
    assert listed(auditor, run=str(other.run.pk)) == listed(auditor, run=other.run.pk.hex[:8]) == [other.entry]
    assert listed(auditor, run="no such run") == []


def test_only_an_auditor_learns_from_the_trail_who_asked(hr, auditor, converse, cast):
    run, asker = converse().run, cast.employee.user
    record("transcript.opened", actor=cast.hr.user, subject=run.conversation, run_id=run.pk, asker=str(asker))
    record("conversation.made_confidential", actor=asker, subject=run.conversation, asker=str(asker))
    record("worktime.preference_stated", actor=asker, subject=cast.employee, run_id=run.pk, kinds="mornings")
    record("leave.changed", actor=asker, run_id=run.pk, employee=str(asker), old="Tariq's days")
    about = AuditEntry.objects.exclude(event="account.signed_in")
    pages = [TRAIL, *(f"{TRAIL}{entry.pk}/" for entry in about)]
    assert not any("Tariq" in hr.get(page).text for page in pages)
    assert all("Tariq" in auditor.get(page).text for page in pages)
    assert listed(hr, q="Tariq") == listed(hr, actor="Tariq") == []
    assert len(listed(auditor, q="Tariq")) == 5
    assert "Henrike Abara opened a transcript." in hr.get(TRAIL, {"q": "Henrike"}).text
    assert "Tariq" not in str(exported(hr))
    assert "Tariq" in str(exported(auditor))


def test_the_export_is_filtered_audited_and_runs_no_formula(hr, cast):
    cast.manager.user.name = "=1+1"
    given = record("role.granted", actor=cast.manager.user, subject=cast.employee.user, role="hr")
    record("token.created", actor=None, subject=cast.employee.user)
    (row,) = exported(hr, event="role.granted")
    assert (row["entry"], row["who"], row["what"][:5]) == (str(given.pk), "'=1+1", "'=1+1")
    details = AuditEntry.objects.get(event="audit.exported", actor_id=cast.hr.user.pk).content.details
    assert (details["entries"], details["filters"]) == (1, ["event"])
    assert hr.get(f"{TRAIL}export/", {"from": "soon"}).status_code == 400


def test_the_export_leaves_out_confidential_conversations(hr, converse):
    ordinary, closed = converse(), converse()
    Conversation.objects.filter(runs=closed.run).update(is_confidential=True)
    assert [row["run"] for row in exported(hr, event="records.read")] == [str(ordinary.run.pk)]


def test_the_export_streams_under_asgi(cast):
    record("role.granted", actor=None, subject=cast.employee.user, role="hr")
    client = signed_in(cast.hr, AsyncClient)

    async def download():
        response = await client.get(f"{TRAIL}export/")
        return [part async for part in response.streaming_content]

    _header, body = async_to_sync(download)()
    assert b"role.granted" in body


def test_the_page_says_whether_the_chain_matches_its_checkpoint(hr, seal, sql):
    assert "No checkpoint yet" in hr.get(TRAIL).text
    seal()
    assert "Matches its checkpoint" in hr.get(TRAIL).text
    sql("DELETE FROM audit_seal")
    assert "The end of the chain was cut off" in hr.get(TRAIL).text


def test_refused_pages_are_recorded_up_to_a_rate(auditor, cast, monkeypatch):
    monkeypatch.setattr(middleware, "REFUSALS_PER_MINUTE", 2)
    for _ in range(3):
        assert auditor.post(f"{TRAIL}41/").status_code == 403
    refusals = AuditEntry.objects.filter(event="page.refused", actor_id=cast.colleague.user.pk)
    assert [entry.content.details["page"] for entry in refusals] == [f"{TRAIL}<object_id>/"] * 2


@pytest.mark.parametrize(
    ("more", "events"),
    [
        ({}, ["request.refused"]),
        ({"events": [("access.refused", {"data": "pay"})]}, ["access.refused"]),
    ],
)
def test_a_tools_refusal_leaves_one_entry(cast, more, events):
    run = Run.objects.create(conversation=Conversation.objects.create(user=cast.employee.user), text="x")
    Move.observing(Step(run=run, number=1, action="my_meetings"), Result.say(Outcome.DENIED, "No.", **more)).store()
    entries = AuditEntry.objects.filter(run_id=run.pk, actor_id=cast.employee.user.pk)
    assert [entry.event for entry in entries] == events


def test_a_refusal_in_the_preview_of_a_choice_leaves_no_entry(cast):
    run = Run.objects.create(conversation=Conversation.objects.create(user=cast.employee.user), text="x")
    Move.trying(Step(run=run, number=1, action="my_meetings"), Result.say(Outcome.DENIED, "No.")).store()
    assert not AuditEntry.objects.filter(run_id=run.pk, actor_id=cast.employee.user.pk).exists()


def test_looking_at_colleagues_time_off_or_free_times_is_a_read(cast):
    context = ToolContext(Viewer.of(cast.manager.user))
    ((event, away),) = who_is_away(context, date.today(), people=["Tariq Whitlock"]).events
    ((same, free),) = find_meeting_times(context, ["Tariq Whitlock"], start=date.today() + timedelta(days=1)).events
    assert event == same == "records.read"
    assert (away["data"], away["people"]) == (["time off"], 1)
    assert (free["data"], free["shown"]) == (["free times"], [cast.employee.pk])
