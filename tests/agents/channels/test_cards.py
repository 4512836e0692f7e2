"""The card mechanism, with an agent that is one module and one line in the registry."""

from datetime import date
from typing import Annotated, Literal

import pytest
from django.urls import reverse

from agents import services
from agents.core.cards import CardKind, FieldError, OnCard
from agents.core.steps import card_of
from agents.models import Outcome, Run
from agents.reasoners.model import schemas
from agents.tools import registry
from agents.tools.base import Agent, Call, Intent, Offer, Option, Result, Tool, ToolContext
from hrassist.access.privacy import erasure, exporting
from hrassist.system import switches
from hrassist.system.audit.models import AuditEntry
from tests.admin.conftest import hr  # noqa: F401

pytestmark = pytest.mark.django_db(transaction=True)

EXAMPLES = ["Reserve me a parking bay", "I need a parking space", "Where do I park my car?", "Get me a parking spot"]


def find_bay(
    context: ToolContext,
    day: Annotated[date, OnCard("Day")],
    size: Annotated[Literal["small", "wheelchair"], OnCard("Size")] = "small",
    guests: Annotated[list[str], OnCard("Guests", type="people")] = [],  # noqa: B006
    site: str = "north",
) -> Result:
    """Offer a parking bay."""
    if day.weekday() == 6:
        raise FieldError("day", "The car park is shut on Sundays.")
    offer = Offer(kind="parking", action="reserve_bay", options=[Option(label="Reserve it")])
    return Result.say(Outcome.ANSWERED, f"A bay is free at the {site} site on {day}.", offer=offer)


def reserve_bay(context, details):
    return Result.say(Outcome.ANSWERED, "Reserved.")


def prefill(request, results):
    amended = request.open_card("find_bay") | {"site": "south"} if request.open_card("find_bay") else {}
    return None if results else ("I fill in what I can.", Call("find_bay", amended))


@pytest.fixture(autouse=True)
def parking(monkeypatch):
    agent = Agent(
        name="parking",
        persona="Reserves parking bays.",
        tools=[Tool(find_bay, card=CardKind("parking", "Parking bay", "bay"))],
        intents=[Intent("bay", "about parking", EXAMPLES, prefill)],
        actions=[reserve_bay],
        feature=switches.declare("parking", "Parking", covers="Reserving a bay."),
    )
    monkeypatch.setattr(registry, "AGENTS", [*registry.AGENTS, agent])
    yield agent
    del switches.FEATURES["parking"]


@pytest.fixture
def page(cast, signed_in):
    return signed_in(cast.employee.user)


@pytest.fixture
def empty(cast):
    return Run.objects.get(pk=services.open_card(cast.employee.user, "find_bay", {}).pk)


def edit(client, run, **values):
    run_id = run["id"] if isinstance(run, dict) else run.pk
    return client.post(f"/api/v1/runs/{run_id}/edit/", {"values": values}, content_type="application/json")


def confirm(client, run):
    return client.post(f"/api/v1/proposals/{run['proposal']['id']}/confirm/", {}, content_type="application/json")


def test_a_card_with_an_empty_value_asks_for_it(empty, page):
    run = page.get(f"/api/v1/runs/{empty.pk}/").json()
    assert (run["outcome"], run["answer"], run["proposal"]) == ("clarify", "Please fill in: Day.", None)
    assert run["card"]["values"] == {"day": None, "size": "small", "guests": []}
    fields = [(field["name"], field["type"], field["required"]) for field in run["card"]["fields"]]
    assert fields == [("day", "date", True), ("size", "choice", False), ("guests", "people", False)]


def test_an_edit_is_a_stored_and_audited_turn(empty, page, cast):
    run = edit(page, empty, day="2031-03-04", guests=[cast.manager.name]).json()
    assert (run["outcome"], run["text"]) == ("answered", "Changed: Day, Guests")
    assert [step["action"] for step in run["steps"]] == ["edit", "find_bay", "answer"]
    assert run["card"]["values"]["guests"] == [cast.manager.employee_id]
    assert AuditEntry.objects.filter(event="card.edited", run_id=run["id"]).exists()
    assert confirm(page, run).status_code == 200


@pytest.mark.parametrize("later", ["2031-03-05", None, "2031-03-09"])
def test_a_stale_card_cannot_be_confirmed(empty, page, later):
    first = edit(page, empty, day="2031-03-04").json()
    assert edit(page, first, day=later).status_code == 200
    assert confirm(page, first).status_code == 409


def test_a_bad_value_gets_its_fields_error_and_stores_nothing(empty, page):
    bad = [
        {"day": "2031-02-30"},
        {"day": ["2031-03-04"]},
        {"size": "huge"},
        {"size": {"a": 1}},
        {"guests": ["Nobody Atall"]},
        {"guests": ["a\0"]},
        {"site": "south"},
    ]
    for values in bad:
        response = edit(page, empty, **values)
        assert (response.status_code, response.json()["errors"].keys()) == (400, values.keys())
    assert Run.objects.count() == 1


def test_a_tools_own_error_is_shown_at_its_field(empty, page):
    run = edit(page, empty, day="2031-03-09").json()
    assert (run["outcome"], run["proposal"]) == ("clarify", None)
    assert run["card"]["fields"][0]["error"] == "The car park is shut on Sundays."


def test_an_edit_obeys_the_switch_and_the_rate_limit(empty, page, hr, settings):  # noqa: F811
    hr.post("/admin/company/switch/parking/", {"message": "Ask at the front desk."})
    run = edit(page, empty, day="2031-03-04").json()
    assert (run["answer"], run["card"]) == ("Ask at the front desk.", None)
    settings.MESSAGES_PER_MINUTE = 2
    assert edit(page, empty, day="2031-03-04").status_code == 429


def test_a_follow_up_amends_the_edited_card(empty, page, cast):
    edit(page, empty, day="2031-03-04")
    run = services.ask(cast.employee.user, "at the other site", empty.conversation)
    assert run.answer == "A bay is free at the south site on 2031-03-04."


def test_a_page_opens_a_card_and_its_form_works_without_a_script(page, cast):
    opening = {"tool": "find_bay", "day": "2031-03-04", "guests": [cast.manager.employee_id]}
    assert 'value="2031-03-04"' in page.post(reverse("chat-open-card"), opening, follow=True).text
    url = reverse("chat-edit", args=[Run.objects.get().pk])
    refused = page.post(url, {"day": "2031-03-05", "size": "small", "guests": ["Nobody Atall"]})
    assert refused.status_code == 400
    assert "Nobody in the directory" in refused.text
    assert 'value="2031-03-05"' in refused.text
    page.post(url, {"day": "2031-03-05", "size": "small", "guests": [cast.manager.employee_id, ""]})
    assert (Run.objects.last().text, card_of(Run.objects.last()).values["day"]) == ("Changed: Day", "2031-03-05")


def test_review_masks_a_cards_values(empty, page, hr):  # noqa: F811
    run = edit(page, empty, day="2031-03-04", size="wheelchair").json()
    transcript = hr.get(f"/admin/agents/run/{run['id']}/").text
    assert "Took the values from the card" in transcript
    assert "heelchair" not in transcript


def test_a_model_may_leave_out_what_the_card_can_ask_for(parking):
    parameters = schemas.tool_schemas([parking])[0]["function"]["parameters"]
    assert parameters["required"] == ["thought"]
    assert parameters["properties"]["day"] == {"format": "date", "type": "string"}


def test_a_cards_values_are_exported_and_go_with_a_person_whom_they_name(empty, page, cast):
    edit(page, empty, day="2031-03-04", size="wheelchair", guests=[cast.colleague.employee_id])
    assert "wheelchair" in "".join(exporting.export(cast.employee, actor=None))
    erasure.erase(cast.colleague, "Asked", actor=None)
    assert list(Run.objects.all()) == [empty]
