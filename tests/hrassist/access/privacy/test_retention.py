import pytest

from agents.models import Exchange, Run, Step
from agents.oversight.cases.confidential import readable_entries
from hrassist.access.privacy import holds, register, retention
from hrassist.accounts.models import Role
from hrassist.errors import Refusal
from hrassist.expenses.models import Expense
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.meetings.models import Meeting
from hrassist.system.audit import services as audit
from hrassist.system.audit import verifying
from hrassist.system.audit.models import AuditEntry
from policies.service_links.models import Submission
from tests.hrassist.access.privacy.conftest import ago, case_of, leave_of, meeting_of, signed_in, turn, with_role


@pytest.fixture
def keep(cast):
    actor = with_role(cast.hr.user, Role.CONFIDENTIAL_HR)
    return lambda **days: retention.set_periods(days, actor=actor)


@pytest.fixture
def history(cast):
    user = cast.employee.user
    turn(user, "old", days=40)
    turn(user, "new", days=20)
    turn(user, "confidential", days=40, is_confidential=True)
    case_of(turn(user, "closed", days=40), days=40)
    case_of(turn(user, "closed lately", days=40), days=2)
    case_of(turn(user, "open", days=40), "open", days=40)
    case_of(turn(user, "open and confidential", days=40, is_confidential=True), "answered", days=40)
    return questions()


def questions():
    return set(Run.objects.values_list("text", flat=True))


def test_everything_is_kept_until_a_period_is_set(history):
    assert retention.purge() == 0
    assert questions() == history


@pytest.mark.parametrize(("kind", "gone"), [("conversations", "old"), ("cases", "closed"), ("confidential",) * 2])
def test_each_period_deletes_its_own_kind_and_no_open_case(history, keep, kind, gone):
    keep(**{kind: 30})
    retention.purge()
    assert history - questions() == {gone}
    verifying.verify()


def test_purging_a_confidential_case_does_not_show_ordinary_hr_that_it_existed(cast, keep):
    case = case_of(turn(cast.employee.user, "Private", days=40, is_confidential=True), days=40)
    audit.record("case.opened", actor=cast.employee.user, subject=case)
    audit.record("transcript.opened", actor=None, subject=case.conversation, run_id=Run.objects.get().pk)
    keep(confidential=30)
    assert retention.purge() == 1
    seen = readable_entries(with_role(cast.colleague.user, Role.HR))
    assert [each.event for each in seen] == ["privacy.period_set"]


def test_model_exchanges_go_and_their_transcripts_stay(history, keep):
    keep(exchanges=30)
    retention.purge()
    assert {each.step.run.text for each in Exchange.objects.all()} == {
        "new",
        "open",
        "confidential",
        "open and confidential",
    }
    assert Step.objects.count() == len(history)
    verifying.verify()


def test_audit_details_go_except_those_of_open_cases_and_holds(cast, keep, monkeypatch):
    case = case_of(turn(cast.employee.user, "open"), "open")
    entries = [
        audit.record("account.signed_in", actor=cast.employee.user),
        audit.record("leave.exported", actor=None),
        audit.record("case.read", actor=None, subject=case),
        audit.record("transcript.opened", actor=None, subject=case.conversation),
        audit.record("account.signed_in", actor=cast.colleague.user),
    ]
    holds.place(cast.colleague, "Claim 12", actor=None)
    keep(audit=30)
    assert retention.purge() == 0
    later = ago(-40)
    monkeypatch.setattr(retention, "timezone", type("Clock", (), {"now": lambda: later}))
    retention.purge()
    kept = AuditEntry.objects.filter(content__isnull=False)
    assert [entry in kept for entry in entries] == [False, False, True, True, True]
    verifying.verify()


def test_a_hold_stops_every_period_and_unfinished_business_stays(cast, keep):
    person = cast.employee
    turn(person.user, "old", days=40)
    meeting_of(cast.manager, person, "Old", days=40)
    leave_of(person, 40, status="approved", deducted=1)
    staying = {leave_of(person, 40, status="approved"), leave_of(person, 40, status="pending")}
    Expense.objects.create(employee=person, date=ago(40).date(), amount=5, currency="EUR")
    for status in Submission.Status.values:
        Submission.objects.create(sender=person.user, answers=[], status=status, created_at=ago(40))
    keep(**{lifetime.kind: 30 for lifetime in register.lifetimes()})
    holds.place(person, "Claim 12", actor=None)
    assert retention.purge() == 0
    holds.lift(person, "Settled", actor=None)
    retention.purge()
    assert (Run.objects.count(), Meeting.objects.count(), Expense.objects.count()) == (0, 0, 0)
    assert set(LeaveRequest.objects.all()) == staying
    assert Submission.objects.get().status != "done"


def test_a_purge_that_runs_out_of_time_goes_on_at_its_next_turn(cast, keep, monkeypatch):
    monkeypatch.setattr(register, "BATCH", 2)
    monkeypatch.setattr(retention, "TURN_SECONDS", 0)
    for number in range(3):
        turn(cast.employee.user, str(number), days=40)
    keep(conversations=30)
    assert [retention.purge() for _ in range(3)] == [2, 1, 0]


@pytest.mark.parametrize("wanted", [{"confidential": 30}, {"audit": 0}, {"audit": 10**9}, {"nothing": 30}])
def test_a_period_that_hr_may_not_set_is_refused_with_the_rest(cast, wanted):
    with pytest.raises(Refusal):
        retention.set_periods({"forms": 30, **wanted}, actor=cast.hr.user)
    assert retention.periods() == {}


def test_the_admin_shows_how_much_would_go_before_it_saves(history, cast):
    client, url = signed_in(cast.hr.user), "/admin/privacy/period/"
    assert client.post(url, {"conversations": 10, "confidential": 10}).context["changes"] == [("Conversations", 10, 2)]
    assert retention.periods() == {}
    client.post(url, {"conversations": 10, "confirmed": ""})
    assert retention.periods() == {"conversations": 10}
    client.post(url, {"confirmed": ""})
    assert retention.periods() == {}
