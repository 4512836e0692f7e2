"""The loop's part in a proposal, with an action of the test's own."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agents import services
from agents.loop import proposals, runner
from agents.models import Outcome, Proposal, Run
from agents.tools import registry
from agents.tools.base import Agent, Offer, Option, Result, Unavailable
from hrassist.accounts.models import User
from hrassist.system.audit.models import AuditEntry


def rooms(*names):
    return Offer(
        kind="meeting", action="take_room", options=[Option(label=name, details={"room": name}) for name in names]
    )


def take_room(context, details):
    User.objects.create(username=f"room {details['room']} {User.objects.count()}")
    if details["room"] == "Attic":
        raise Unavailable("The attic is taken.", Result.say(Outcome.ANSWERED, "Try the barn.", offer=rooms("Barn")))
    return Result.say(Outcome.ANSWERED, f"{details['room']} is yours.")


def taken():
    return [
        name.split()[1] for name in User.objects.filter(username__startswith="room").values_list("username", flat=True)
    ]


@pytest.fixture
def offered(cast, monkeypatch):
    monkeypatch.setattr(registry, "AGENTS", [*registry.AGENTS, Agent("rooms", "", [], [], actions=[take_room])])
    conversation = services.start_conversation(cast.employee.user)
    run = Run.objects.create(conversation=conversation, text="a room", status="done", outcome="answered")
    return proposals.attach(run, rooms("Attic", "Cellar"))


def say(proposal, text):
    conversation = proposal.run.conversation
    return services.ask(conversation.user, text, conversation)


def post(client, proposal, verb="confirm", user=None, **body):
    client.force_login(user or proposal.run.conversation.user)
    return client.post(f"/api/v1/proposals/{proposal.pk}/{verb}/", body, content_type="application/json")


def test_a_bare_yes_to_several_options_is_asked_back_and_a_second_yes_does_nothing(offered):
    assert say(offered, "yes").outcome == "clarify"
    assert taken() == []
    assert say(offered, "the second").answer == "Cellar is yours."
    assert "already confirmed" in say(offered, "yes, the second").answer
    assert taken() == ["Cellar"]
    assert AuditEntry.objects.filter(event="proposal.confirmed").count() == 1


def test_words_are_read_without_the_model(offered, model):
    run = say(offered, "number 2")
    assert (run.answer, [step.model_calls for step in run.steps.all()]) == ("Cellar is yours.", [0, 0])


def test_a_worker_that_has_lost_its_lease_carries_nothing_out(offered, monkeypatch):
    run = Run.objects.create(conversation=offered.run.conversation, text="the second")
    runner.take_step(run.pk, 1)
    decide = runner.director.next_move

    def outlive_the_lease(pad):
        Run.objects.update(lease_token=None)
        return decide(pad)

    monkeypatch.setattr(runner.director, "next_move", outlive_the_lease)
    runner.take_step(run.pk, 2)
    assert (taken(), Proposal.objects.get().status) == ([], "open")


def test_confirming_twice_over_the_api_does_it_once(client, offered):
    first, second = post(client, offered, option=2), post(client, offered, option=2)
    assert (first.status_code, first.json()["run"]["answer"]) == (200, "Cellar is yours.")
    assert second.json() == first.json()
    assert post(client, offered, option=1).status_code == 409
    assert taken() == ["Cellar"]


def test_an_option_that_has_gone_leaves_nothing_behind_and_gives_alternatives(client, offered):
    response = post(client, offered, option=1)
    assert (response.status_code, response.json()["detail"]) == (409, "The attic is taken. Try the barn.")
    assert response.json()["proposal"]["options"] == [{"label": "Barn"}]
    assert taken() == []
    assert post(client, offered, option=2).status_code == 200
    assert Proposal.objects.get(pk=response.json()["proposal"]["id"]).status == "replaced"


@pytest.mark.parametrize("body", [{}, {"option": 0}, {"option": 3}, {"option": "two"}, {"option": None}])
def test_an_option_that_was_not_offered_is_refused(client, offered, body):
    assert post(client, offered, **body).status_code == 400
    assert taken() == []


def test_someone_elses_proposal_does_not_exist(client, cast, offered):
    assert post(client, offered, user=cast.hr.user, option=2).status_code == 404
    assert client.post(f"/chat/proposals/{offered.pk}/", {"option": "2"}).status_code == 404


def test_a_declined_proposal_cannot_be_confirmed(client, offered):
    assert post(client, offered, "decline").json()["status"] == "declined"
    assert post(client, offered, option=2).status_code == 409


def test_a_stale_proposal_cannot_be_confirmed(client, offered):
    Proposal.objects.update(created_at=timezone.now() - timedelta(days=2))
    assert "more than a day old" in post(client, offered, option=2).json()["detail"]
    assert taken() == []


def test_the_buttons_work_without_a_script(client, offered):
    client.force_login(offered.run.conversation.user)
    assert 'value="2">Cellar</button>' in client.get(f"/chat/{offered.run.conversation_id}/").text
    page = client.post(f"/chat/proposals/{offered.pk}/", {"option": "2"}, follow=True).text
    assert "Cellar is yours." in page
    assert 'value="2">Cellar</button>' not in page


def test_once_an_alternative_is_confirmed_the_first_options_do_nothing(client, offered):
    instead = Proposal.objects.get(pk=post(client, offered, option=1).json()["proposal"]["id"])
    assert post(client, instead, option=1).status_code == 200
    assert post(client, offered, option=2).status_code == 409
    assert taken() == ["Barn"]
