import csv
import threading

from agents.models import Run
from agents.oversight.cases.models import Case
from hrassist.intake.demo import asking, loading
from hrassist.models import DemoLoad


def test_the_questions_go_through_the_assistant_once(transactional_db, cast, labelled, monkeypatch):
    scripts = [
        {"by": "E2", "turns": [labelled("person | get me a human"), "Open a case without the transcript"]},
        {"by": "gone", "turns": ["Hello"]},
        {"by": "E4", "turns": [labelled("greeting | hello")], "thumb": "down"},
    ]
    monkeypatch.setattr(asking, "conversations", lambda: scripts)
    DemoLoad.objects.create(digests=[])
    stopped = threading.Event()
    stopped.set()
    asking.ask_remaining(stopped)
    assert not Run.objects.exists()

    for _start in range(2):
        asking.ask_remaining(threading.Event())
    turns = Run.objects.order_by("created_at").values_list("status", "feedback")
    assert list(turns) == [("done", ""), ("done", ""), ("done", "down")]
    assert Case.objects.get().reporter == cast.employee.user


def test_the_demos_own_employees_ask_them():
    with (loading.DATA / "employees.csv").open(encoding="utf-8") as file:
        known = {row["employee_id"] for row in csv.DictReader(file)}
    assert {script["by"] for script in asking.conversations()} <= known
