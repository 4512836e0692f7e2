"""A skill saved when check_eligibility still searched for its own rules."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from agents import services
from agents.oversight.skills import following
from agents.oversight.skills.models import Skill
from tests.assistant.conftest import publish  # noqa: F401
from tests.assistant.test_eligibility import BENEFITS

migration = import_module("agents.oversight.skills.migrations.0002_conditions_are_found_first")


def test_it_gives_the_same_answer_after_the_upgrade(cast, publish, monkeypatch):  # noqa: F811
    publish(BENEFITS, "benefits.md")
    steps = [
        {"tool": "check_eligibility", "arguments": {"question": {"$": "question"}, "person": "me"}},
        {"tool": "query_records", "arguments": {"query": {"people": ["me"], "fields": ["manager"]}}, "is_shown": False},
        {
            "tool": "query_records",
            "arguments": {"query": {"people": {"$": "result", "step": 1, "key": "people"}, "fields": ["email"]}},
        },
    ]
    skill = Skill.objects.create(name="Career break", status="approved", recipe={"parameters": [], "steps": steps})
    migration.forwards(apps, SimpleNamespace(connection=connection))
    skill.refresh_from_db()
    monkeypatch.setattr(following.finding, "find", lambda text: following.finding.Match(skill, {}))

    run = services.ask(cast.employee.user, "Am I eligible for a career break?")

    assert [step.action for step in run.steps.all()][2:4] == ["find_conditions", "check_eligibility"]
    assert "career break of up to 6 months" in run.answer
    assert cast.manager.email in run.answer
