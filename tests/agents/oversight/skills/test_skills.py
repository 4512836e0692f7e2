import json
from datetime import date

import pytest
from django.urls import reverse

from agents.models import Conversation, Run
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.skills import finding, services
from agents.oversight.skills.models import Skill
from agents.reasoners.planning import ranker
from agents.tools import registry
from agents.tools.base import Request
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.expenses.models import Expense
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry
from hrassist.system.switches import Switch
from policies.models import Rule
from tests.assistant.conftest import HANDBOOK
from tests.scripted_model import call, calls, show

SELLING = "How much would I get for selling 3 days of annual leave?"
SELLING_STEPS = ["screen", "plan", "find_rule", "query_records", "apply_rule", "answer"]


def followed(run):
    return any("HR approved the skill" in step.thought for step in run.steps.all())


def actions(run):
    return [step.action for step in run.steps.all()]


@pytest.fixture
def teach(cast):
    def teach(run, name="Leave sale"):
        skill = services.save_draft(run, actor=cast.hr.user)
        services.approve(skill, name=name, examples=skill.examples, actor=cast.hr.user)
        return skill

    return teach


def test_a_skill_answers_a_colleague_from_their_own_record(cast, chat, teach):
    skill = teach(chat(cast.employee, SELLING))
    assert skill.examples == "How much would I get for selling {figure} days of {leave type}?"
    assert not any(private in json.dumps(skill.recipe) for private in ("Tariq", "E2", "4400", "660", "3"))
    assert skill.run is None

    run = chat(cast.colleague, "how much would i get for selling 2 days of vacation")
    assert actions(run) == SELLING_STEPS
    assert "387" in run.answer
    assert run.citations[0]["section"].endswith("Selling annual leave")
    assert all("Leave sale" in step.thought for step in run.steps.all()[2:5])
    assert run.steps.last().observation.startswith("Checked")
    assert "967.50" in chat(cast.colleague, SELLING, "make it 5").answer


def test_in_other_words_a_skill_is_a_candidate_in_doubt(cast, chat, teach):
    teach(chat(cast.employee, SELLING))
    request = Request(Viewer.of(cast.colleague.user), "What would I get if I sell 2 days of vacation?")
    [candidate] = registry.intents()["skill"].candidates(request)
    assert ranker.WORTH_OFFERING < candidate.fit < ranker.SURE


def test_a_skill_that_was_offered_and_then_retired_is_not_followed(cast, chat, teach):
    skill = teach(chat(cast.employee, SELLING))
    intent, viewer = registry.intents()["skill"], Viewer.of(cast.colleague.user)
    [candidate] = intent.candidates(Request(viewer, SELLING))
    services.retire(skill, actor=cast.hr.user)
    _thought, result = intent.next_action(Request(viewer, SELLING, chosen=candidate.values), [])
    assert result.outcome == "not_found" and "withdrawn" in result.reply


def test_a_skill_from_the_models_run_replays_with_no_model_call(cast, chat, teach, model):
    rule = Rule.objects.formulas().get(clause__contains="divided")
    figure = next(name for name, variable in rule.variables.items() if variable["source"] == "leave")
    model.script(
        calls(call("apply_rule", rule=rule.pk, person="Tariq Whitlock", figures={figure: 3})),
        show(),
    )
    original = chat(cast.employee, SELLING)
    assert (original.reasoner, original.outcome) == ("model", "answered")
    assert "Tariq" not in json.dumps(teach(original).recipe)

    run = chat(cast.colleague, "How much would I get for selling 2 days of annual leave?")
    assert (run.reasoner, len(model.requests)) == ("model", 2)
    assert followed(run)
    assert "387" in run.answer


def test_a_figure_that_the_model_copied_from_a_record_cannot_enter_a_recipe(cast, chat, teach, model):
    model.script(
        calls(call("query_records", query={"people": ["me"], "fields": ["pay"]})),
        calls(call("calculate", expression="4400 * 12")),
        show(),
    )
    with pytest.raises(Refusal, match="not in the question"):
        teach(chat(cast.employee, "What is my salary over a year?"))
    assert not Skill.objects.exists()


def test_an_employee_who_replays_a_managers_skill_is_denied(cast, chat, teach):
    asked = "How much annual leave does {0} have? When did {0} join?"
    skill = teach(chat(cast.manager, asked.format("Tariq Whitlock")), "Balance and start")
    assert "Tariq" not in skill.examples + json.dumps(skill.recipe)

    run = chat(cast.employee, asked.format("Corwin Nakamura"))
    assert followed(run)
    assert run.outcome == "denied"
    assert "19.5" not in run.answer
    assert AuditEntry.objects.filter(event="access.refused", run_id=run.pk).exists()
    assert "19.5" in chat(cast.hr, asked.format("Corwin Nakamura")).answer


def test_a_question_that_says_more_less_or_something_else_is_not_given_the_skill_outright(cast, chat, teach):
    teach(chat(cast.employee, SELLING))
    assert finding.find("Please tell me how much I would get for selling ten days of annual leave").values == {
        "figure": ["10", "ten"],
        "leave type": ["annual_leave", "annual leave"],
    }
    others = (
        "How much would I get for selling 3 days of annual leave after tax?",
        "How much would I get for selling 3 hours of annual leave?",
        "How much would I get for selling -3 days of annual leave?",
        "How much would I get for selling all but 3 days of annual leave?",
        "How much would I get for not selling 3 days of annual leave?",
        "How much would I get for buying 3 days of annual leave?",
        "How much would I get for selling days of annual leave?",
        "How much would I get for selling 3 days of annual leave in March?",
        "How much did I get for selling 3 days of annual leave?",
        "How much would Corwin get for selling 3 days of annual leave?",
        "How much would my manager get for selling 3 days of annual leave?",
        "Can I sell 3 days of annual leave?",
        f"{SELLING} And who is my manager?",
    )
    assert [question for question in others if (match := finding.find(question)) and match.is_sure] == []


def test_a_skill_follows_its_formula_into_a_new_version_and_is_flagged_when_it_goes(cast, chat, teach, publish, hr):
    skill = teach(chat(cast.employee, SELLING))
    publish(divisor=22)
    run = chat(cast.employee, SELLING)
    assert (actions(run), "600" in run.answer) == (SELLING_STEPS, True)
    assert "is gone" not in hr.get(reverse("admin:skills_skill_changelist")).text

    publish(HANDBOOK.partition("## Selling")[0])
    run = chat(cast.employee, SELLING)
    assert not followed(run)
    assert "is gone: Leave sale" in hr.get(reverse("admin:skills_skill_changelist")).text
    assert "No policy in force" in hr.get(reverse("admin:skills_skill_change", args=[skill.pk])).text


def test_an_approved_answer_outranks_a_skills_search(cast, chat, teach):
    question = "When is a doctor's note needed? Who is my manager?"
    teach(chat(cast.employee, question))
    assert followed(chat(cast.employee, question))
    ApprovedAnswer.objects.create(question="When is a doctor's note needed?", text="Always bring one.")
    assert "Always bring one" in chat(cast.employee, question).answer


def test_a_period_becomes_a_parameter(cast, chat, teach, labelled):
    def asked(month):
        spent = f"How much did I spend in [{month} 2024](period)?"
        return labelled(f"spend who=me && record who=me show=manager | {spent} || Who is my manager?")

    for month, amount in ((3, 41), (4, 58)):
        spent = {"date": date(2024, month, 9), "amount": amount, "fingerprint": month}
        Expense.objects.create(employee=cast.employee, merchant="Rail", currency="GBP", **spent)
    generations.advance(generations.EXPENSES)
    skill = teach(chat(cast.employee, asked("March")))
    assert "2024" not in skill.examples + json.dumps(skill.recipe)
    run = chat(cast.employee, asked("April"))
    assert (followed(run), "58" in run.answer, "41" in run.answer) == (True, True, False)


def test_a_skill_obeys_the_switches(cast, chat, teach):
    teach(chat(cast.employee, SELLING))
    Switch.objects.update_or_create(feature="pay", defaults={"is_on": False, "message": "Ask payroll."})
    run = chat(cast.employee, SELLING)
    assert ("Ask payroll" in run.answer, "660" in run.answer, followed(run)) == (True, False, True)


def test_runs_that_cannot_become_a_skill_are_refused_with_the_cause(cast, chat, teach, labelled):
    with pytest.raises(Refusal, match="2 to 10"):
        teach(chat(cast.employee, "Who is my manager?"))
    with pytest.raises(Refusal, match="leans"):
        teach(chat(cast.employee, SELLING, "make it 5"))
    both = "record who=me show=manager && preference action=set about=zone | Who is my boss? || Use Tokyo time for me."
    with pytest.raises(Refusal, match="offered or did something"):
        teach(
            chat(
                cast.employee,
                labelled(both),
            )
        )
    with pytest.raises(Refusal, match="only HR"):
        services.save_draft(Run.objects.filter(text=SELLING).get(), actor=cast.manager.user)


def test_hr_saves_words_approves_and_retires_a_skill_in_the_admin(cast, chat, hr):
    run = chat(cast.employee, SELLING)
    assert "Save as a skill" in hr.get(reverse("admin:agents_run_change", args=[run.pk])).text
    page = hr.post(reverse("admin:skills_skill_save"), {"run": run.pk}, follow=True)
    assert all(said in page.text for said in ("Apply the formula", "whoever asks", "what step 1 finds"))
    assert finding.find(SELLING) is None

    skill, url = Skill.objects.get(), page.request["PATH_INFO"]
    assert "exactly these parameters" in hr.post(url, {"name": "Sale", "examples": "What is leave worth?"}).text
    assert "cannot name a person" in hr.post(url, {"name": "For Tariq Whitlock", "examples": skill.examples}).text
    hr.post(
        url, {"name": "Sale", "examples": f"{skill.examples}\nWhat are {{figure}} days of my {{leave type}} worth?"}
    )
    assert finding.find("what are 4 days of my holiday worth").skill == skill

    hr.post(reverse("admin:skills_skill_retire", args=[skill.pk]))
    assert finding.find(SELLING) is None
    events = AuditEntry.objects.filter(event__startswith="skills.").order_by("pk").values_list("event", flat=True)
    assert list(events) == ["skills.drafted", "skills.approved", "skills.retired"]
    assert hr.post(reverse("admin:skills_skill_save"), {"run": "nonsense"}).status_code == 404


def test_a_draft_is_as_closed_as_its_conversation(cast, chat):
    skill = services.save_draft(chat(cast.employee, SELLING), actor=cast.hr.user)
    Conversation.objects.update(is_confidential=True)
    assert not services.readable_skills(cast.hr.user).exists()
    with pytest.raises(Refusal, match="confidential"):
        services.approve(Skill.objects.get(), name="Sale", examples=skill.examples, actor=cast.hr.user)


def test_looking_for_a_skill_costs_one_query_while_there_are_none(db, django_assert_num_queries):
    finding.find(SELLING)
    with django_assert_num_queries(1):
        assert finding.find(SELLING) is None
