"""An agent with an action, a switch and private data is one module and one line in the registry."""

import pytest
from django.urls import reverse

from agents.loop import proposals
from agents.models import Outcome, Run
from agents.oversight.review import search
from agents.oversight.review.masking import Mask
from agents.services import ask
from agents.tools import registry
from agents.tools.base import Agent, Call, Intent, Offer, Option, Privacy, Result, Tool, ToolContext
from hrassist.system import switches
from hrassist.system.switches import FEATURES
from tests.admin.conftest import hr  # noqa: F401

QUESTION = "Can I reserve a parking bay?"
EXAMPLES = ["Reserve me a parking bay", "I need a parking space", "Where do I park my car?", "Get me a parking spot"]
SECRETS = ["Wheelchair", "wheelchair", "7,315"]


def find_bay(context: ToolContext) -> Result:
    """Offer the parking bay that suits the asker."""
    offer = Offer(kind="parking_space", action="reserve_bay", options=[Option(label="Wheelchair bay")])
    return Result.say(Outcome.ANSWERED, "Wheelchair access is on your permit. It costs 7,315 a year.", offer=offer)


def reserve_bay(context, details):
    return Result.say(Outcome.ANSWERED, "Reserved, beside the dialysis clinic.")


def look_up(request, results):
    return None if results else ("I look for a bay.", Call("find_bay", {}))


@pytest.fixture
def install(monkeypatch, db):
    def add(next_action=look_up, **declared):
        agent = Agent(
            name="parking",
            persona="Reserves parking bays.",
            tools=[Tool(find_bay, **declared)],
            intents=[Intent("bay", "about parking", EXAMPLES, next_action)],
            actions=[reserve_bay],
            feature=switches.declare("parking", "Parking", covers="Reserving a bay."),
            label="Car park",
        )
        monkeypatch.setattr(registry, "AGENTS", [*registry.AGENTS, agent])

    yield add
    del FEATURES["parking"]


def transcript(client, run):
    return client.get(f"/admin/agents/run/{run.pk}/").text


def test_a_new_tool_is_masked_in_review_and_left_out_of_search(install, cast, hr):  # noqa: F811
    install()
    run = ask(cast.employee.user, QUESTION)
    assert "Wheelchair access" in run.answer
    page = transcript(hr, run)
    assert "Find •••" in page
    assert [secret for secret in SECRETS if secret in page] == []
    assert Mask(run).text("You use a wheelchair.") == "You use a •••."
    assert not search.matching(Run.objects.all(), "wheelchair").exists()
    assert search.matching(Run.objects.all(), "wheelchair", has_reason=True).get() == run


def test_a_reply_without_a_tool_is_masked_too(install, cast, hr):  # noqa: F811
    install(lambda request, results: ("I know this.", Result.say(Outcome.ANSWERED, "Wheelchair bays cost 7,315.")))
    run = ask(cast.employee.user, QUESTION)
    assert "Wheelchair" in run.answer
    assert [secret for secret in SECRETS if secret in transcript(hr, run)] == []
    assert not search.matching(Run.objects.all(), "wheelchair").exists()


def test_a_tool_that_declares_itself_open_is_shown_under_its_label(install, cast, hr):  # noqa: F811
    install(label="Looked for a parking bay", privacy=Privacy.OPEN)
    page = transcript(hr, ask(cast.employee.user, QUESTION))
    assert "Looked for a parking bay" in page
    assert "Wheelchair access is on your permit. It costs 7,315 a year." in page


def test_its_action_runs_after_a_yes_and_is_masked(install, cast, hr):  # noqa: F811
    install()
    proposal = ask(cast.employee.user, QUESTION).proposal
    assert proposal.kind_label == "Parking space"
    done = proposals.confirm(proposal, 1)
    assert (done.answer, proposal.status) == ("Reserved, beside the dialysis clinic.", "confirmed")
    assert "dialysis" not in transcript(hr, done)


def test_hr_switches_it_off_in_the_admin(install, cast, hr):  # noqa: F811
    install()
    assert "Reserving a bay." in hr.get("/admin/company/switch/").text
    hr.post("/admin/company/switch/parking/", {"message": "Ask at the front desk."})
    assert ask(cast.employee.user, QUESTION).answer == "Ask at the front desk."


def test_the_chat_shows_its_label(install, cast, client):
    install()
    run = ask(cast.employee.user, QUESTION)
    client.force_login(cast.employee.user)
    assert "Car park" in client.get(reverse("chat-conversation", args=[run.conversation_id])).text


def test_a_switch_cannot_take_the_name_of_another():
    with pytest.raises(ValueError, match="name of its own"):
        switches.declare("pay", "Pay", covers="")
