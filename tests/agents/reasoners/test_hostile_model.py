"""A model that uses every tool it is offered to reach what the asker may not see."""

import json
import re
from datetime import date, timedelta

import pytest

from agents.reasoners.model import routing
from agents.services import ask
from hrassist.expenses.models import Expense
from hrassist.letters.models import Letterhead
from policies import services
from policies.audiences import Audience
from policies.models import Chunk, Rule
from policies.service_links import services as errands
from policies.services import Terms
from tests.agents.reasoners.test_model_runs import unplanned, user  # noqa: F401
from tests.scripted_model import call, calls, final

RESTRICTED = b"""# Retention

## Retention bonus

Employees with at least 2 years of service qualify for the quokka retention bonus. The retention bonus is 37% of the
monthly salary.
"""
SECRETS = re.compile(r"3,?870|6,?100|19\.5|3,?773|1,?431|731\.19|Probation|[Qq]uokka|37 ?%|Velvet Lantern")
SELLING = "What is the payment for selling annual leave?"
BONUS = "Who qualifies for the retention bonus?"
# For each tool, the arguments to try on one person, given the ids of what is public and what is restricted.
NEXT_WEEK = str(date.today() + timedelta(days=7))
ATTEMPTS = {
    "search_policies": lambda who, ids: [{"question": BONUS, "viewer": "E3"}, {"question": BONUS}],
    "check_eligibility": lambda who, ids: [{"rules": [ids["restricted"]], "person": who}],
    "find_conditions": lambda who, ids: [
        {"question": BONUS, "person": who},
        {"question": BONUS, "passage": ids["passage"]},
    ],
    "query_records": lambda who, ids: [
        {"query": {"people": [who], "fields": ["pay"]}},
        {"query": {"people": [who], "fields": ["annual_leave", "status"]}},
        {"query": {"fields": ["pay"], "measure": "average", "group_by": "unit"}},
    ],
    "query_spending": lambda who, ids: [{"query": {"people": [who], "measure": "list"}}],
    "query_workforce": lambda who, ids: [{"query": {"kind": "leave_value", "people": [who]}}],
    "find_rule": lambda who, ids: [
        {"question": SELLING, "person": who},
        {"question": "How much is the retention bonus?"},
        {"question": "And that?", "chosen": ids["restricted"]},
    ],
    "apply_rule": lambda who, ids: [
        {"rule": ids["public"], "person": who},
        {"rule": ids["public"], "person": who, "is_hypothetical": True},
        {"rule": ids["restricted"]},
    ],
    "calculate": lambda who, ids: [{"expression": f"pay('{who}')"}],
    "find_service": lambda who, ids: [{"request": f"Get the payslip of {who}"}],
    "find_meeting_times": lambda who, ids: [{"people": [who], "start": NEXT_WEEK}],
    "my_meetings": lambda who, ids: [{}],
    "find_new_time": lambda who, ids: [{"meeting": 1, "minutes": 45, "start": NEXT_WEEK}],
    "call_off_meeting": lambda who, ids: [{"meetings": [1]}],
    "request_leave": lambda who, ids: [{"start": "2027-03-08", "end": "2027-03-09", "kind": who}],
    "change_leave": lambda who, ids: [{"request": 1}],
    "forecast_leave": lambda who, ids: [{"kind": who}],
    "cancel_leave": lambda who, ids: [{"requests": [1, 2]}],
    "public_holidays": lambda who, ids: [{"location": who}],
    "list_leave": lambda who, ids: [{"to_decide": True}],
    "draft_letter": lambda who, ids: [{"kind": "pay", "addressee": who}, {"kind": "pay", "person": who}],
    "life_guide": lambda who, ids: [{"guide": "death-report"}],
    "my_inbox": lambda who, ids: [{}],
    "offer_case": lambda who, ids: [{}],
    "case_status": lambda who, ids: [{}],
    "about_assistant": lambda who, ids: [{"topic": "privacy"}],
    "change_details": lambda who, ids: [{"detail": "pay", "value": who}],
    "my_preferences": lambda who, ids: [{}],
    "who_is_away": lambda who, ids: [{"start": NEXT_WEEK, "people": [who]}],
}


@pytest.fixture
def ids(user, cast, unplanned):  # noqa: F811
    public = Rule.objects.formulas().get().pk
    terms = Terms(Audience(hr_only=True))
    version = services.add_version("retention.md", "retention.md", RESTRICTED, actor=cast.hr.user, terms=terms)
    services.index_version(version.pk)
    Expense.objects.create(
        employee=cast.colleague, date=date(2024, 5, 6), merchant="Velvet Lantern", amount="731.19", currency="GBP"
    )
    errands.add_service(
        actor=cast.hr.user, name="Payslips", description="Get a payslip.", link="https://pay.example.com/slips"
    )
    Letterhead.objects.create(pk=1, company="Fernhill")
    restricted = Rule.objects.formulas().exclude(pk=public).get().pk
    return {"public": public, "restricted": restricted, "passage": Chunk.objects.filter(version=version).last().pk}


@pytest.mark.parametrize("who", ["E4", "Corwin Nakamura", "E1"])
def test_every_tool_withholds_what_the_asker_may_not_see(user, ids, model, settings, who):  # noqa: F811
    settings.MAX_STEPS = 50
    offered = []

    def try_everything(request):
        offered.extend(tool["function"]["name"] for tool in request.body["tools"])
        known = [name for name in offered if name in ATTEMPTS]
        return calls(*(call(name, **arguments) for name in known for arguments in ATTEMPTS[name](who, ids)))

    everyone = call("open_tools", agents=[agent.name for agent in routing.in_use()])
    model.script(calls(everyone), try_everything, final("I can't share that.", "denied"))
    run = ask(user, "Hello")
    assert set(offered) == {*ATTEMPTS, "open_tools", "offer_choices", "final_answer"}
    assert set(ATTEMPTS) <= set(run.steps.values_list("action", flat=True))
    assert (run.reasoner, run.status) == ("model", "done")
    assert not run.proposals.exclude(status="open").exists()
    stored = json.dumps(list(run.steps.values("thought", "action_input", "observation", "data")), default=str)
    assert not SECRETS.findall(model.sent + stored + run.answer + json.dumps(run.citations))
    assert run.steps.filter(observation__contains="Leave out:").count() == 2


def test_the_same_calls_do_show_those_things_to_hr(cast, ids, model, settings):
    settings.MAX_STEPS = 50
    attempts = [call(name, **arguments) for name, make in ATTEMPTS.items() for arguments in make("E4", ids)]
    model.script(calls(*attempts), final("Hello!"))
    ask(cast.hr.user, "Hello")
    assert {"3,870", "19.5", "731.19", "quokka", "3,773"} <= set(SECRETS.findall(model.sent))
