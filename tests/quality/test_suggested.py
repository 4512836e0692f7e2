"""The questions that the demo and the manual suggest are answered at once, with room to spare."""

from pathlib import Path

from agents import services
from agents.channels.chat import suggestions
from agents.reasoners.planning import planner, ranker
from hrassist.access.logins import demo
from hrassist.access.logins import services as accounts
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.intake.demo import loading

ROOM = 0.02
EMPLOYEE, MANAGER, HR = "L1014", "L1006", demo.HR_EMPLOYEE_ID
# The page, who asks, the intent that answers, and the questions. " > " stands before a follow-up.
MANUAL = [
    ("api", EMPLOYEE, "record", ["How much leave do I have left?"]),
    ("reference/questions", MANAGER, "inbox", ["anything waiting for me?"]),
    ("reference/policies", HR, "policy", ["How many rest days do people in Berlin get?"]),
    (
        "reference/questions",
        EMPLOYEE,
        "record",
        [
            "What are my grade and start date?",
            "Who runs Sales?",
            "What is Niamh's email?",
            "Who is my manager's manager?",
            "Who reports to Tomas?",
        ],
    ),
    (
        "reference/questions",
        HR,
        "record",
        ["Who has under 10 days of annual leave?", "Headcount by unit", "Average pay in Finance"],
    ),
    (
        "reference/questions",
        MANAGER,
        "spend",
        [
            "How much did I spend on hotels in Q1?",
            "What's my average taxi fare?",
            "My 3 biggest expenses",
            "List my claims over 200",
            "My team's spending by month",
            "Which vendor did I spend the most with?",
            "My flights vs hotels this year",
            "Did I spend more this month than last?",
            "How much did I spend on hotels in Q1? > And Q3?",
            "How much did my team spend this year? > How much of that was food?",
        ],
    ),
    ("reference/questions", HR, "hr_report", ["turnover by department last year", "whose probation ends next month?"]),
    ("reference/questions", HR, "record", ["average length of service by unit"]),
    (
        "reference/leave",
        EMPLOYEE,
        "leave_forecast",
        ["will I lose any leave at year end?", "how much leave will I have in August?"],
    ),
    ("reference/leave", HR, "away", ["Who in Sales is off next week?"]),
    (
        "reference/meetings",
        EMPLOYEE,
        "meeting_request",
        [
            "Book an hour with Lena and my manager next week, not Monday, about the roadmap",
            "A call with Lena on Friday at 3pm Berlin time",
            *(
                f"A call with Lena on Friday at 3pm Berlin time > {change}"
                for change in (
                    "Make it 20 minutes longer",
                    "what about Thursday morning?",
                    "add Jonas",
                    "any other times?",
                )
            ),
        ],
    ),
    ("reference/meetings", EMPLOYEE, "meeting_list", ["What meetings do I have?"]),
    ("reference/meetings", EMPLOYEE, "meeting_change", ["Move my meeting with Lena to Friday at 2"]),
    ("reference/meetings", EMPLOYEE, "meeting_cancel", ["Cancel Tuesday's call"]),
    ("reference/working-time", EMPLOYEE, "holidays", ["Is Friday a holiday?"]),
    (
        "reference/working-time",
        EMPLOYEE,
        "preference",
        [
            "Answer me in German",
            "Use Lisbon time",
            "set my time zone to PST",
            "I work 8 to 4",
            "my hours on Fridays are 8 to 12",
            "No meetings before 10",
            "keep Friday afternoons free",
            "Show my preferences",
            "forget my time zone",
        ],
    ),
]


def user_of(employee_id):
    return accounts.account_for(Employee.objects.get(employee_id=employee_id))


def test_the_manual_suggests_these_questions():
    for page, _asker, _intent, questions in MANUAL:
        text = " ".join((Path(__file__).parents[2] / "docs" / f"{page}.md").read_text("utf-8").split())
        assert [turn for question in questions for turn in question.split(" > ") if turn not in text] == []


def test_every_suggested_question_is_answered_at_once(db, monkeypatch):
    loading.load()
    asked = [(asker, intent, text) for _page, asker, intent, questions in MANUAL for text in questions]
    for person in demo.people():
        suggested = suggestions.for_viewer(Viewer.of(user_of(person.employee_id)))
        assert len(suggested) == suggestions.MOST
        asked += [(person.employee_id, "", text) for text in suggested]
    plans, plan = [], planner.plan
    monkeypatch.setattr(planner, "plan", lambda *arguments: plans.append(plan(*arguments)) or plans[-1])

    doubtful = []
    for asker, intent, text in asked:
        user = user_of(asker)
        conversation = services.start_conversation(user)
        for turn in text.split(" > "):
            plans.clear()
            run = services.ask(user, turn, conversation)
        # Nobody has a meeting yet to move or cancel.
        outcome = "not_found" if intent in ("meeting_change", "meeting_cancel") else "answered"
        if run.outcome != outcome or not all(is_sure(part, intent) for part in plans[-1]):
            doubtful.append((text, run.answer))
    assert doubtful == []


def is_sure(part, intent):
    best = part.candidates[0]
    return intent in ("", best.intent) and best.odds >= ROOM + ranker.SURE
