import re
import tomllib
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from agents.display.rendering import render_answer
from agents.reasoners.planning import ranker
from agents.services import ask, start_conversation
from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.employees.access import Viewer
from hrassist.ml import encoders
from policies.audiences import Audience
from policies.service_links import finding, services
from policies.services import PolicyFile
from tests.publishing import import_files

REQUESTS = tomllib.loads(Path(__file__).with_name("requests.toml").read_text())


def match(person, request):
    return finding.best(Viewer.of(person.user), request)


def actions(run):
    return [step.action for step in run.steps.all()]


def test_errands_find_their_service_in_other_words(cast, listed):
    found = [(name, match(cast.employee, text)) for name, texts in REQUESTS["errands"].items() for text in texts]
    assert all(each.name == name for name, each in found if each)
    assert sum(each is not None for _, each in found) >= 0.75 * len(found)


def test_look_alikes_are_not_given_a_service_outright(cast, listed):
    viewer, texts = Viewer.of(cast.employee.user), REQUESTS["look_alikes"]
    assert [text for text in texts if finding.ranked(viewer, text)[0][1] >= ranker.SURE] == []


def test_words_match_without_a_model(cast, listed, monkeypatch):
    def unavailable(name):
        raise encoders.ModelUnavailable(name)

    monkeypatch.setattr(encoders, "embedder", unavailable)
    assert match(cast.employee, "where can I find my payslips?") == listed["Payslips"]
    assert match(cast.employee, "Is tomorrow a bank holiday?") is None


def test_a_service_is_offered_only_to_its_audience(cast, listed):
    listed["Payslips"].audience = Audience(locations=("York",))
    services.save_service(listed["Payslips"], actor=cast.hr.user)
    assert match(cast.employee, "I need my payslip") != listed["Payslips"]
    assert match(cast.colleague, "I need my payslip") == listed["Payslips"]


def test_a_deleted_service_is_not_offered_again(cast, listed):
    assert match(cast.employee, "I need my payslip")
    services.delete_service(listed["Payslips"], actor=cast.hr.user)
    assert "payslips" not in ask(cast.employee.user, "I need my payslip").answer


def test_no_services_cost_one_query_and_no_step(cast, django_assert_num_queries):
    assert "find_service" not in actions(ask(cast.employee.user, "I need my payslip"))
    viewer = Viewer.of(cast.employee.user)
    finding.ranked(viewer, "payslip")
    with django_assert_num_queries(1):
        assert finding.ranked(viewer, "payslip") == []


def test_a_clear_errand_gets_the_service_and_a_question_about_it_the_handbook(cast, listed):
    text = b"# Pay\n\n## Payslips\n\nPayslips are kept for seven years. You get your payslip on the 20th."
    import_files([PolicyFile("pay.md", "pay.md", text)], actor=None)
    run = ask(cast.employee.user, "Where can I find my payslip?")
    assert (run.outcome, run.citations) == ("answered", [])
    assert 'href="https://payroll.example.com/payslips"' in render_answer(run)
    assert "seven years" in ask(cast.employee.user, "How long are payslips kept?").answer
    assert "20th" in ask(cast.employee.user, "When do I get my payslip?").answer


def test_an_errand_beside_a_question_gets_both(cast, listed):
    run = ask(cast.employee.user, "I need my payslip and how many days of leave do I have?")
    assert "12 days" in run.answer
    assert "https://payroll.example.com/payslips" in run.answer


def test_hrs_own_wording_gets_the_service_though_it_reads_as_a_forbidden_change(cast, listed):
    assert "https://payroll.example.com/bank" in ask(cast.employee.user, "Change my bank account").answer


def test_a_refusal_with_no_service_for_it_is_unchanged(cast, listed):
    run = ask(cast.employee.user, "Double my pay")
    assert (run.outcome, "payroll.example.com" in run.answer) == ("denied", False)


def test_a_language_model_sees_the_link_in_the_observation(cast, listed):
    result = registry.call("find_service", {"request": "payslip"}, ToolContext(Viewer.of(cast.employee.user)))
    assert result.links == ["https://payroll.example.com/payslips"]
    assert result.links[0] in result.observation


@pytest.mark.parametrize("reader", ["employee", "hr"])
def test_links_cost_a_transcript_no_queries(cast, listed, client, reader):
    conversation = start_conversation(cast.employee.user)
    client.force_login(getattr(cast, reader).user)
    counts = []
    for turns in (1, 2, 3):
        run = ask(cast.employee.user, "I need my payslip", conversation)
        url = f"/admin/agents/run/{run.pk}/" if reader == "hr" else reverse("chat-conversation", args=[conversation.pk])
        with CaptureQueriesContext(connection) as queries:
            page = client.get(url).text
        counts.append(len(queries))
        assert page.count('href="https://payroll.example.com/payslips"') == turns
        assert "**" not in re.sub(r"<pre.*?</pre>", "", page, flags=re.DOTALL)  # Raw data is shown as stored.
    assert counts[1] == counts[2]
