import pytest

from agents import services as chat
from agents.loop.moves import Move
from agents.models import Conversation, Step
from agents.oversight.review import flags, services
from agents.oversight.review.models import Reason, Review
from agents.oversight.review.queue import Queue
from agents.tools.calculator.replies import ESTIMATE
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry

QUEUE = "/admin/review/review/"


def shown(client, query=""):
    sections = client.get(QUEUE + query).context["sections"]
    return [(section["reason"], row["run"]) for section in sections for row in section["rows"]]


def post(client, run, query="", **form):
    return client.post(f"/admin/agents/run/{run.pk}/review/{query}", form)


@pytest.fixture
def one_of_each(run_of, add_step):
    """Stored with no flags, as before there was a queue, and the most pressing the oldest."""
    runs = [run_of(feedback="down", outcome="not_found"), run_of(outcome="not_found"), run_of(status="failed")]
    runs += [run_of(), run_of(), run_of(sampled=True)]
    add_step(runs[3], "answer", "Rejected: a figure has no source.", agent="validator")
    add_step(runs[4], "apply_rule", f"you: 3 days\n{ESTIMATE}")
    run_of()
    flags.note_all()
    return runs


def test_the_most_pressing_come_first_each_once_with_its_reason(hr, one_of_each):
    assert shown(hr) == list(zip(Reason, one_of_each, strict=True))
    assert [run for _, run in shown(hr, "?among=not_found")] == [one_of_each[1], one_of_each[0]]


def test_a_step_is_flagged_as_it_is_stored(run_of):
    run = run_of()
    for number, agent, text in [(2, "validator", "Rejected: x."), (3, "validator", "Rejected: y."), (4, "c", ESTIMATE)]:
        Move(Step(run=run, number=number, agent=agent, observation=text)).store()
    assert sorted(run.flags.values_list("reason", flat=True)) == [Reason.RETRIED, Reason.UNAPPROVED_RULE]


def test_a_late_thumbs_down_brings_a_run_in(hr, run_of):
    run = run_of()
    assert shown(hr) == []
    chat.rate(run, "down")
    assert shown(hr) == [(Reason.THUMBS_DOWN, run)]


def test_next_walks_the_whole_queue_once_and_passes_over_a_colleagues(cast, run_of, one_of_each):
    twins = [run_of(status="failed", created_at="2020-01-01T00:00Z") for _ in range(2)]
    Review.objects.create(run=one_of_each[1], assignee=cast.manager.user)
    queue, walked, run = Queue(cast.hr.user), [], None
    while (run := queue.next_after(run)) and len(walked) < 20:
        walked.append(run)
    twins.sort(key=lambda twin: twin.pk, reverse=True)
    assert walked == [one_of_each[0], one_of_each[2], *twins, *one_of_each[3:]]


def test_right_moves_on_and_wrong_stays_to_be_corrected(hr, cast, one_of_each):
    first, second = one_of_each[:2]
    assert str(second.pk) in post(hr, first, verdict="right").url
    assert str(second.pk) in post(hr, second, verdict="wrong", comment="It is in the handbook.").url
    review = Review.objects.get(run=second)
    assert (review.verdict, review.reviewer, review.comment) == ("wrong", cast.hr.user, "It is in the handbook.")
    assert [run for _, run in shown(hr)] == one_of_each[2:]
    post(hr, first, verdict="")
    assert shown(hr)[0][1] == first
    events = AuditEntry.objects.filter(event__startswith="review.", actor_id=cast.hr.user.pk).order_by("pk")
    assert [entry.event[7:] for entry in events] == ["right", "commented", "wrong", "reopened"]
    assert post(hr, one_of_each[-1], verdict="right").url == QUEUE


def test_any_run_can_be_assigned_and_then_heads_that_reviewers_queue(hr, cast, run_of, signed_in):
    run = run_of()
    RoleGrant.objects.create(user=cast.manager.user, role=Role.HR)
    post(hr, run, assignee=cast.manager.user.pk)
    assert (shown(hr), shown(signed_in(cast.manager.user))) == ([], [(None, run)])
    post(hr, run, take="yes")
    assert shown(hr) == [(None, run)]


def test_nobody_reviews_their_own_run(hr, cast, run_of):
    own = run_of(user=cast.hr.user, feedback="down")
    RoleGrant.objects.create(user=cast.manager.user, role=Role.HR)
    assert shown(hr) == []
    assert "Nobody reviews an answer to their own question." in post(hr, own, verdict="right").text
    with pytest.raises(Refusal):
        services.assign(own, cast.hr.user, actor=cast.manager.user)
    assert not Review.objects.exists()


def test_confidential_runs_stay_out_of_ordinary_review(hr, cast, run_of):
    secret = Conversation.objects.create(user=cast.employee.user, is_confidential=True)
    run = run_of(conversation=secret, feedback="down")
    assert shown(hr) == []
    assert post(hr, run, verdict="right").status_code == 404


@pytest.mark.parametrize("wide_one_in", [0, 1000], ids=["by person", "by date"])
def test_limited_hr_reviews_only_its_own_people(hr, cast, run_of, monkeypatch, wide_one_in):
    monkeypatch.setattr("agents.oversight.cases.confidential.WIDE_ONE_IN", wide_one_in)
    RoleGrant.objects.filter(user=cast.hr.user).update(locations=["York"])
    theirs = run_of(user=cast.colleague.user, feedback="down")
    for _ in range(5):
        run_of(feedback="down")
    assert Queue(User.objects.get(pk=cast.hr.user.pk)).newest(1)[Reason.THUMBS_DOWN] == [theirs.pk]
    assert shown(hr) == [(Reason.THUMBS_DOWN, theirs)]


@pytest.mark.parametrize("form", [{"verdict": "maybe"}, {"assignee": "nobody"}, {"comment": "Keep me. " * 300}])
def test_a_refused_form_saves_nothing_and_keeps_the_comment(hr, run_of, form):
    assert "Keep me." in post(hr, run_of(), **{"comment": "Keep me.", **form}).text
    assert not Review.objects.exists()


def test_an_untouched_comment_is_not_replaced_by_its_masked_form(hr, cast, run_of):
    run = run_of()
    services.comment(run, "Rang Tariq.", actor=cast.hr.user)
    assert "Tariq" not in hr.get(f"/admin/agents/run/{run.pk}/").text
    post(hr, run, verdict="wrong", comment="Rang •••.", comment_shown="Rang •••.")
    assert Review.objects.get().comment == "Rang Tariq."


def test_the_queue_costs_the_same_queries_however_long(hr, run_of, count_queries):
    run_of(feedback="down")
    hr.get(QUEUE)
    few = count_queries(hr, QUEUE)
    for _ in range(10):
        run_of(outcome="not_found"), run_of(sampled=True)
    assert count_queries(hr, QUEUE) == few


def test_a_thumbs_down_brings_back_an_answer_marked_right_but_only_once(hr, run_of):
    run = run_of()
    post(hr, run, verdict="right")
    chat.rate(run, "down")
    assert shown(hr) == [(Reason.THUMBS_DOWN, run)]
    post(hr, run, verdict="right")
    chat.rate(run, "down")
    assert shown(hr) == []


def test_a_corrected_answer_leaves_the_queue_without_a_mark(hr, run_of):
    run = run_of(feedback="down")
    hr.post(f"/admin/approved/correction/send/?run={run.pk}", {"text": "It is the 26th."})
    assert shown(hr) == []


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("Her pay is •••, not •••. Checked with payroll.", "Her pay is 4,650.50, not 3 900. Checked with payroll."),
        ("Gross pay is •••, never •••.", "Gross pay is 4,650.50, never 3 900."),
        ("Her pay is 4,700, not •••.", "Her pay is 4,700, not 3 900."),
        ("Her pay is wrong.", "Her pay is wrong."),
        # Each of these is refused: the first would show the figures, and the second has a mark of unknown meaning.
        ("It is •••, not •••.", "Her pay is 4,650.50, not 3 900."),
        ("Her pay is •••, not •••. Or •••?", "Her pay is 4,650.50, not 3 900."),
    ],
)
def test_editing_a_masked_comment_keeps_its_figures(hr, run_of, typed, stored):
    run = run_of("What do I get?")
    post(hr, run, comment="Her pay is 4,650.50, not 3 900.")
    assert "Her pay is •••, not •••." in hr.get(f"/admin/agents/run/{run.pk}/").text
    post(hr, run, comment=typed, comment_shown="Her pay is •••, not •••.")
    assert Review.objects.get().comment == stored
