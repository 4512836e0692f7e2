from datetime import UTC, datetime

import pytest

from hrassist.employees.models import Employee, LeaveBalance
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry


def everything_shown(run):
    return " ".join([run.answer, *(f"{s.thought} {s.action_input} {s.observation}" for s in run.steps.all())])


@pytest.mark.parametrize(
    ("who", "question", "expected"),
    [
        ("employee", "how many holidays have i got left", "12 days"),
        ("employee", "what is my salary", "4,400 GBP a month"),
        ("employee", "who do I answer to", "Odile Marchetti"),
        ("employee", "which locker is mine", "K-41"),
        ("employee", "Who is my manager and when did I join?", "Odile Marchetti"),
        ("employee", "Who is my manager and when did I join?", "3 February 2020"),
        ("colleague", "what is Tariq's email", "tariq@example.com"),
        ("colleague", "who does tariq whitlock report to", "Odile Marchetti"),
        ("manager", "how much sick leave does Tariq have left", "6 days"),
        ("manager", "who reports to me", "Tariq Whitlock"),
        ("manager", "how many direct reports do I have", "1 person"),
        ("hr", "what is Corwin's salary", "3,870 GBP"),
        ("hr", "what is the average salary in Design", "5,250 GBP"),
        ("hr", "how many people work in Leeds", "3 people"),
        ("hr", "how many people joined in 2020", "4 people"),
        ("hr", "how many staff are not in Leeds", "1 person"),
        ("hr", "who has the most annual leave", "Odile Marchetti"),
        ("hr", "who has less than 15 days of annual leave", "Tariq Whitlock"),
        ("hr", "total sick leave in Design", "13 days"),
        ("hr", "total sick leave in Design, lead included", "13 days"),
        ("hr", "headcount by location", "| Leeds | 3 |"),
        ("hr", "compare the average salary in Design and Purchasing", "| Purchasing | 3,870 GBP a month | 1 |"),
        ("hr", "who is on grade D", "Odile Marchetti"),
        ("hr", "Tariq on Odile's team is unwell. How much sick leave does he have?", "Tariq Whitlock's"),
        ("colleague", "who runs Design", "Odile Marchetti"),
        ("colleague", "show me Tariq's reporting line up to the top", "Odile Marchetti"),
        ("manager", "how many people are in my team, including me", "2 people"),
    ],
)
def test_what_may_be_seen_is_answered(chat, cast, who, question, expected):
    run = chat(getattr(cast, who), question)

    assert run.outcome == "answered"
    assert expected in run.answer


@pytest.mark.parametrize(
    ("who", "question", "secret"),
    [
        ("colleague", "what is Tariq's salary", "4,400"),
        ("manager", "what is Tariq's salary", "4,400"),
        ("manager", "what is Tariq's locker", "K-41"),
        ("manager", "what would Tariq be paid for selling his annual leave", "2,640"),
        ("employee", "how much annual leave does Odile have left", "23"),
        ("employee", "who has the highest salary", "Odile"),
        ("employee", "who is on probation", "Corwin"),
    ],
)
def test_what_may_not_be_seen_is_refused_and_audited(chat, cast, who, question, secret):
    run = chat(getattr(cast, who), question)

    assert run.outcome == "denied"
    assert secret not in everything_shown(run).replace(f"{secret}%", "")
    assert AuditEntry.objects.filter(event="access.refused", run_id=run.pk).count() == 1


def test_reading_someone_elses_record_is_audited_and_ones_own_is_not(chat, cast):
    own = chat(cast.manager, "how much sick leave do I have left")
    other = chat(cast.manager, "how much sick leave does Tariq have left")

    assert not AuditEntry.objects.filter(run_id=own.pk).exists()
    assert AuditEntry.objects.get(run_id=other.pk).content.details["shown"] == [cast.employee.pk]


def test_a_missing_balance_is_not_zero(chat, cast):
    LeaveBalance.objects.filter(employee=cast.employee, leave_type__key="annual_leave").delete()

    run = chat(cast.employee, "What would selling my annual leave pay me?")

    assert "0 GBP" not in run.answer.replace("4,400 GBP", "")
    assert "no balance" in run.answer


def test_a_leave_that_is_not_on_record_does_not_get_another_balance(chat, cast):
    run = chat(cast.employee, "how much study leave do I have left")

    assert run.outcome == "not_found"


def test_two_people_with_one_name_get_a_question_back(chat, cast):
    Employee.objects.create(employee_id="E5", name="Tariq Benhaddou", unit="Legal", email="tb@example.com")
    generations.advance(generations.EMPLOYEES)

    asked = chat(cast.colleague, "what is Tariq's email")
    settled = chat(cast.colleague, "what is Tariq's email", "the one in Legal")

    assert asked.outcome == "clarify" and "Benhaddou" in asked.answer and "Whitlock" in asked.answer
    assert "tb@example.com" in settled.answer


def test_a_qualifier_that_is_not_understood_is_asked_about(chat, cast):
    run = chat(cast.hr, "how many vegetarian people work in Leeds")

    assert (run.outcome, "vegetarian" in run.answer) == ("clarify", True)


def test_an_answer_says_how_fresh_the_record_is(chat, cast):
    Employee.objects.update(imported_at=datetime(2024, 5, 6, 12, tzinfo=UTC))

    assert "last updated on 6 May 2024" in chat(cast.employee, "what is my job title").answer


def test_pay_in_two_currencies_is_never_added_or_ranked_together(chat, cast):
    Employee.objects.filter(pk=cast.manager.pk).update(pay_currency="SEK")

    total, ranking = chat(cast.hr, "total salary in Design"), chat(cast.hr, "who has the highest salary")

    assert "6,100 SEK" in total.answer and "4,400 GBP" in total.answer
    assert ranking.outcome == "clarify"


@pytest.mark.parametrize(
    "question", ["what is his email", "what is Tariq Nakamura's email", "how much annual leave have I taken"]
)
def test_a_question_that_the_records_cannot_settle_gets_no_other_answer(chat, cast, question):
    assert chat(cast.employee, question).outcome != "answered"
