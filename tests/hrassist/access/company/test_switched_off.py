from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents import services
from agents.channels.chat import suggestions
from agents.loop import proposals
from agents.tools import courtesy, registry
from agents.tools.base import Offer, Option, ToolContext
from hrassist.employees.access import Viewer
from hrassist.employees.models import Column
from hrassist.expenses.models import Expense
from hrassist.system import generations
from hrassist.system.switches import Feature
from policies.models import Rule
from tests.scripted_model import call, calls, final, show


def run_tool(person, name, **arguments):
    return registry.call(name, arguments, ToolContext(Viewer.of(person.user)))


@pytest.mark.parametrize("feature", [Feature.MEETINGS, Feature.LEAVE, Feature.SPENDING])
def test_every_tool_of_a_feature_gives_hrs_message(cast, switch_off, feature):
    [agent] = [agent for agent in registry.AGENTS if agent.feature == feature]
    reply = switch_off(feature)
    assert {run_tool(cast.hr, tool.name).reply for tool in agent.tools} == {reply}


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        (Feature.MEETINGS, "Please arrange a meeting with my manager next week"),
        (Feature.LEAVE, "Book me annual leave next Wednesday"),
        (Feature.SPENDING, "How much did I spend on taxis last month?"),
        (Feature.PAY, "What is my salary?"),
    ],
)
def test_the_reply_is_hrs_message_and_link_for_one_query_a_step(cast, switch_off, feature, message):
    reply = switch_off(feature)
    with CaptureQueriesContext(connection) as queries:
        run = services.ask(cast.employee.user, message)
    assert (run.answer, run.outcome, run.proposals.count()) == (reply, "declined", 0)
    assert 0 < sum("company_switch" in query["sql"] for query in queries) <= run.steps.count()


def test_balances_are_answered_while_leave_is_off(cast, switch_off):
    switch_off(Feature.LEAVE)
    assert "12 days" in services.ask(cast.employee.user, "How much annual leave do I have left?").answer


def test_a_feature_that_is_off_does_not_answer_for_others(cast, switch_off):
    switch_off(Feature.SPENDING)
    assert "Portal" not in services.ask(cast.hr.user, "What is my shoe size?").answer


@pytest.mark.parametrize(
    "query",
    [
        {"people": ["me"], "fields": ["pay"]},
        {"people": ["me"], "fields": ["annual_bonus"]},
        {"fields": ["name"], "where": [{"field": "pay", "op": "above", "values": ["5000"]}]},
        {"fields": ["name", "unit"], "order_by": "pay", "limit": 1},
        {"fields": ["pay"], "measure": "sum"},
        {"measure": "count", "group_by": "pay"},
    ],
)
def test_pay_is_not_shown_filtered_sorted_or_totalled_even_for_hr(cast, switch_off, query):
    Column.objects.create(key="annual_bonus", label="Annual Bonus", kind="number")
    generations.advance(generations.EMPLOYEES)
    reply = switch_off(Feature.PAY)
    assert run_tool(cast.hr, "query_records", query=query).reply == reply


def test_the_other_fields_of_a_question_are_still_answered(cast, switch_off):
    reply = switch_off(Feature.PAY)
    result = run_tool(cast.employee, "query_records", query={"people": ["me"], "fields": ["position", "pay"]})
    assert "Designer" in result.reply and result.reply.endswith(reply) and "4,400" not in result.observation


def test_sums_from_pay_stop_while_the_pay_policy_is_still_answered(cast, chat, switch_off, labelled):
    rule = Rule.objects.formulas().get(title="Selling annual leave")
    assert "2,640" in run_tool(cast.employee, "apply_rule", rule=rule.pk).reply
    reply = switch_off(Feature.PAY)
    assert run_tool(cast.employee, "apply_rule", rule=rule.pk).reply == reply
    assert chat(cast.employee, "How much would I get if I sold 3 days of annual leave?").answer == reply
    question = labelled("policy | How is the payment for selling annual leave calculated?")
    assert "divided by 20" in chat(cast.employee, question).answer
    assert not any("would I get" in text for text in suggestions.for_viewer(Viewer.of(cast.employee.user)))


def test_a_proposal_confirmed_after_the_switch_went_off_is_refused(cast, switch_off, monkeypatch):
    def book(context, details):
        pytest.fail("booked")

    run = services.ask(cast.employee.user, "hello")
    agent = replace(courtesy.AGENT, name="bookings", intents=[], actions=[book], feature=Feature.MEETINGS)
    monkeypatch.setattr(registry, "AGENTS", [*registry.AGENTS, agent])
    proposal = proposals.attach(run, Offer(kind="meeting", action="book", options=[Option(label="Noon")]))
    reply = switch_off(Feature.MEETINGS)
    assert proposals.confirm(proposal, 1).answer == reply
    assert proposal.status == "unavailable"


def test_a_model_cannot_read_pay_or_reword_hrs_message(cast, model, switch_off):
    reply = switch_off(Feature.PAY)
    model.script(calls(call("query_records", query={"people": ["me"], "fields": ["pay"]})), final("Ask elsewhere."))
    run = services.ask(cast.employee.user, "What is my salary?")
    assert (run.reasoner, run.answer, run.outcome) == ("model", reply, "declined")
    assert "4,400" not in model.sent


def test_a_model_is_handed_hrs_message_about_something_switched_off(cast, model, switch_off):
    reply = switch_off(Feature.SPENDING)
    model.script(calls(call("query_spending", query={"people": ["me"]})), show())
    assert services.ask(cast.employee.user, "How much did I spend on taxis last month?").answer == reply


def test_the_greeting_and_the_suggestions_name_only_what_is_on(cast, switch_off):
    viewer = Viewer.of(cast.employee.user)
    assert courtesy.scope().endswith("I can also set up meetings and request leave for you.")
    assert any("meeting" in text for text in suggestions.for_viewer(viewer))
    switch_off(Feature.MEETINGS)
    assert courtesy.scope().endswith("I can also request leave for you.")
    assert not any("meeting" in text for text in suggestions.for_viewer(viewer))
    switch_off(Feature.LEAVE)
    assert "also" not in courtesy.scope()


def test_the_api_gives_the_message_and_spending_cannot_be_filtered_by_pay(client, cast, switch_off):
    Expense.objects.create(employee=cast.hr, date="2026-03-01", merchant="Cab", amount=5, currency="EUR", fingerprint=1)
    reply = switch_off(Feature.PAY)
    query = {"where": [{"field": "pay", "op": "above", "values": ["5000"]}]}
    assert run_tool(cast.hr, "query_spending", query=query).reply == reply
    client.force_login(cast.hr.user)
    run = services.ask(cast.hr.user, "Who has the highest salary?")
    assert client.get(f"/api/v1/runs/{run.pk}/").json()["answer"] == reply
