from datetime import datetime, time, timedelta
from decimal import Decimal
from importlib import import_module
from zoneinfo import ZoneInfo

import pytest
from django.apps import apps
from django.utils import timezone

from agents import services
from agents.models import Run
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.dashboard import counting
from agents.oversight.dashboard.charts import round_top
from agents.oversight.dashboard.models import Fact
from tests.benchmarks import history


def rows(panel):
    return [(bar["label"], bar["text"]) for bar in panel["bars"]]


def test_questions_share_and_feedback_add_up(asked, home):
    for feedback in ("up", "up", "up", ""):
        asked(feedback=feedback)
    asked(outcome="not_found", feedback="down")
    asked(outcome="escalated", days_ago=1)
    asked(outcome="", status="failed", days_ago=1)
    asked(outcome="clarify", days_ago=6)
    asked(outcome="", status="running")
    page = home()
    assert page.counts == [8, 4, 1, 1, 1, 1]
    assert page.panels["Share answered"]["value"] == "50%"
    assert page.panels["Feedback"]["value"] == "75% helpful"
    columns = page.panels["Questions"]["chart"]["columns"]
    assert ["".join(column["cells"]) for column in columns] == ["010", "000", "000", "000", "000", "011", "401"]
    # On a scale up to 6, four answered and one not found stand on each other.
    assert [(block["y"], block["height"]) for block in columns[-1]["blocks"]] == [
        ("33.33", "66.67"),
        ("16.67", "16.67"),
    ]
    assert [each["cells"] for each in page.panels["Share answered"]["chart"]["columns"][-3:]] == [
        ["–"],
        ["0%"],
        ["80%"],
    ]


def test_each_period_ends_on_its_day_and_its_columns_hold_everything(asked, home):
    for days_ago in (0, 6, 7, 29, 30, 89, 90, 364, 365):
        asked(days_ago=days_ago)
    for days, expected in {7: 2, 30: 4, 90: 6, 365: 8, "soon": 2, -1: 2}.items():
        page = home(days)
        assert page.counts[0] == expected
        assert sum(int(column["cells"][0]) for column in page.panels["Questions"]["chart"]["columns"]) == expected
        assert rows(page.panels["Response time"])[1] == ("1 to 2 s", str(expected))


def test_a_day_is_the_company_s(asked, home, settings):
    settings.TIME_ZONE = "Pacific/Auckland"
    start = datetime.combine(timezone.localdate() - timedelta(days=6), time(), ZoneInfo(settings.TIME_ZONE))
    asked(at=start)
    asked(at=start - timedelta(seconds=1))
    assert home().counts[0] == 1


def test_response_time_is_the_median_and_the_95th_of_answers_that_came(asked, home):
    for seconds in range(1, 21):
        asked(seconds=seconds)
    asked(seconds=600, status="failed", outcome="")
    panel = home().panels["Response time"]
    assert (panel["value"], panel["note"]) == ("10.0 s median", "95 in 100 answers came within 19.0 s.")
    assert [text for _label, text in rows(panel)] == ["0", "1", "3", "5", "11", "0"]


def test_tokens_cost_and_energy_with_the_stated_factor(asked, home, settings):
    settings.ENERGY_WH_PER_1000_TOKENS = 0.25
    step = {"input_tokens": 9000, "output_tokens": 1000, "cost": Decimal("0.15"), "currency": "USD"}
    asked(steps=[{}, step, step])
    asked(steps=[{**step, "currency": "EUR"}])
    panels = home().panels
    assert panels["Tokens"]["value"] == "30,000"
    assert panels["Cost"]["value"] == "0.15 EUR + 0.30 USD"
    assert panels["Estimated energy"]["value"] == "7.50 Wh"
    assert "0.25 Wh for 1,000 tokens" in panels["Estimated energy"]["note"]


def test_without_a_model_no_energy_is_claimed(asked, home):
    asked()
    page = home()
    assert "Estimated energy" not in page.panels
    assert "No language model was used" in page.text


def test_an_unused_installation_shows_no_chart(home):
    page = home()
    assert "No questions in this period" in page.text
    assert not page.panels


def test_waiting_cases_are_split_by_when_they_are_due(asked, home):
    for days, status in [(-1, "open"), (0, "open"), (2, "open"), (3, "open"), (-5, "closed")]:
        asked().conversation.cases.create(due_on=timezone.localdate() + timedelta(days=days), status=status)
    assert rows(home().panels["Waiting cases"]) == [("Overdue", "1"), ("Due today", "1"), ("Due later", "2")]


def test_changed_feedback_and_deleted_runs_show_at_once(asked, home):
    run, other = asked(), asked()
    assert home().counts[3] == 0
    services.rate(run, "down")
    assert home().counts[3] == 1
    services.rate(run, "")
    other.conversation.delete()
    assert home().counts == [1, 1, 0, 0, 0, 0]


def test_a_run_that_has_just_ended_is_counted_at_once_and_only_once(asked, hr):
    for expected in (1, 2):
        asked()
        assert [hr.get("/admin/").context["figures"][0]["count"] for _visit in range(2)] == [expected] * 2


def test_the_review_queue_and_flagged_answers_are_things_to_do(asked, home, monkeypatch):
    def titles():
        return {task["title"] for task in home().context["tasks"]}

    asked(feedback="down", outcome="not_found")
    asked(outcome="not_found")
    ApprovedAnswer.objects.create(question="When?", text="Soon.").sources.create(title="Gone", passage="Soon.")
    assert {"2 answers wait for review", "1 approved answer to check"} <= titles()
    monkeypatch.setattr("agents.admin.home.QUEUE_COUNTED", 1)
    assert "More than 1 answers wait for review" in titles()


def test_earlier_history_is_counted_in_turns_and_the_page_says_so_meanwhile(asked, hr, monkeypatch):
    monkeypatch.setattr(counting, "BATCH", 2)
    monkeypatch.setattr(counting, "SECONDS_PER_TURN", -1)
    for days_ago in range(3):
        asked(days_ago=days_ago)
    counting.catch_up()
    assert "still being counted" in hr.get("/admin/").text
    for _ in range(2):
        counting.catch_up()
    asked()
    counting.catch_up()
    assert Fact.objects.count() == 4
    assert "still being counted" not in hr.get("/admin/").text


def test_generated_history_is_counted_in_full_with_no_more_queries(asked, home, hr, count_queries):
    asked()
    home()
    few = count_queries(hr, "/admin/?days=365")
    history.fill(600, users=20)
    assert (
        home(365).counts[0]
        == Run.objects.filter(
            conversation__is_confidential=False, created_at__date__gt=timezone.localdate() - timedelta(days=365)
        ).count()
    )
    assert count_queries(hr, "/admin/?days=365") <= few + 1  # Waiting cases are also checked for being overdue.


@pytest.mark.parametrize(("highest", "top"), [(0, 2), (1, 2), (5, 6), (10, 10), (11, 20), (950, 1000), (0.03, 0.04)])
def test_a_scale_ends_on_a_round_number(highest, top):
    assert round_top(highest) == pytest.approx(top)


def test_an_unanswered_question_is_filed_under_the_first_agent_asked(asked, home):
    nothing = {"result": {"outcome": "not_found"}}
    steps = [{"agent": "director"}, {"agent": "policy", "data": nothing}, {"agent": "errands", "data": nothing}]
    asked(outcome="not_found", steps=steps)
    asked(steps=[*steps[:2], {"agent": "records"}, steps[2]])
    asked(steps=[{"agent": "errands"}])
    home()
    assert list(Fact.objects.order_by("run__created_at").values_list("topic", flat=True)) == [
        "policy",
        "records",
        "errands",
    ]


def test_a_tile_equals_its_list_for_someone_who_also_reads_confidential_matters(asked, home, cast, hr):
    cast.hr.user.role_grants.create(role="confidential_hr")
    for fields in ({}, {"is_confidential": True}, {"is_confidential": True}, {"days_ago": 8}):
        asked(outcome="escalated", **fields)
    asked(status="running", outcome="")
    asked(feedback="down")
    tiles = home().context["figures"]
    assert [tile["count"] for tile in tiles] == [2, 1, 0, 1, 1, 0]
    assert [hr.get(tile["url"]).context["cl"].result_count for tile in tiles] == [2, 1, 0, 1, 1, 0]


def test_the_upgrade_files_earlier_unanswered_questions_again(asked, home):
    asked(outcome="not_found", steps=[{"agent": "policy"}, {"agent": "errands"}])
    home()
    Fact.objects.update(topic="errands")
    import_module("agents.oversight.dashboard.migrations.0002_recount_topics").file_again(apps, None)
    assert Fact.objects.get().topic == "policy"
