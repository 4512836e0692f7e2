from datetime import UTC, datetime

import pytest

from agents.models import Proposal
from hrassist.employees.models import Employee, LeaveBalance
from hrassist.ml.encoders import optional
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry
from tests.assistant.conftest import HANDBOOK


def everything_shown(run):
    return " ".join([run.answer, *(f"{s.thought} {s.action_input} {s.observation}" for s in run.steps.all())])


@pytest.fixture
def chat(chat, labelled):
    return lambda person, *lines: chat(person, *(labelled(line) if " | " in line else line for line in lines))


@pytest.fixture
def second_tariq(cast):
    Employee.objects.create(employee_id="E5", name="Tariq Benhaddou", unit="Legal", email="tb@example.com")
    generations.advance(generations.EMPLOYEES)


ME, NAMED, ALL = "record who=me", "record who=named", "record who=everyone"


@pytest.mark.parametrize(
    ("who", "question", "expected"),
    [
        ("employee", "how many holidays have i got left", "12 days"),
        ("employee", "Who is my manager and when did I join?", "3 February 2020"),
        ("employee", "which locker is mine", "K-41"),
        ("manager", "give me Tariq's job title and my sick leave balance", "our sick leave balance is **7 days"),
        ("employee", f"{ME} show=unknown | what is my Locker", "K-41"),
        ("employee", f"{ME} show=grade | which grade am I, and when did I join?", "3 February 2020"),
        ("employee", f"{ME} show=tenure | how long have I worked here and how much do I earn", "4,400 GBP"),
        ("colleague", f"{NAMED} show=email | [Tariq's](person) email, and what is his job?", "Designer"),
        ("employee", f"{ME} via=manager | who do I answer to", "Odile Marchetti"),
        ("employee", f"{ME} via=unit measure=count | how big is my department", "2 people"),
        ("colleague", f"{NAMED} show=email | [Mr Whitlok's](person) email", "tariq@example.com"),
        ("colleague", f"{NAMED} show=name | who is [e2](person)", "Tariq Whitlock"),
        ("colleague", f"{NAMED} via=chain | [Tariq's](person) reporting line", "Odile Marchetti"),
        ("colleague", f"{ALL} via=head | who runs [Design](is unit)", "Odile Marchetti"),
        ("colleague", f"{ALL} | our [buyers](is position)", "Corwin Nakamura"),
        ("colleague", f"{ALL} measure=count | how many work in York", "1 person"),
        ("manager", f"{NAMED} show=sick_leave | sick leave of [Tariq](person)", "6 days"),
        ("manager", f"{ME} via=reports measure=count | how many reports do I have", "1 person"),
        ("manager", f"{ALL} | has anyone [under 15](below annual_leave) days of holiday", "Your team at all levels"),
        ("hr", f"{NAMED} show=pay | [Corwin's](person) salary", "3,870 GBP"),
        ("hr", f"{ALL} show=pay measure=average | average salary in [Desing](is unit)", "5,250 GBP"),
        ("hr", f"{ALL} measure=count | how many in [the Leeds office](is location)", "3 people"),
        ("hr", f"{ALL} measure=count | how many are [not in Leeds](not location)", "1 person"),
        ("hr", f"{ALL} measure=count | how many joined [in 2020](during hire_date)", "4 people"),
        ("hr", f"{ALL} measure=count | joined [on or before 3 Feb 2020](at_most hire_date)", "4 people"),
        ("hr", f"{ALL} | joined [before 3 Feb 2020](below hire_date)", "nobody"),
        ("hr", f"{ALL} measure=count | here [over 18 months](above tenure)", "above 1.5 years"),
        ("hr", f"{ALL} show=annual_leave measure=highest | most annual leave", "Odile Marchetti"),
        ("hr", f"{ALL} show=sick_leave measure=sum | total sick leave in [Design](is unit)", "13 days"),
        ("hr", f"{ALL} measure=count by=location | headcount by location", "| Leeds | 3 |"),
        ("hr", f"{ALL} show=pay measure=average by=unit | mean pay by unit", "| Purchasing | 3,870 GBP a month | 1 |"),
        ("hr", f"{ALL} | who is on [grade D](is grade)", "Odile Marchetti"),
        ("hr", f"{ALL} | who has locker [K-41](is locker)", "Tariq Whitlock"),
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
        ("manager", f"{NAMED} show=pay | what is [Tariq's](person) salary", "4,400"),
        ("manager", f"{NAMED} show=locker | what is [Tariq's](person) locker", "K-41"),
        ("colleague", f"{ALL} | who has locker [K-41](is locker)", "Tariq"),
        ("manager", "what would Tariq be paid for selling his annual leave", "2,640"),
        ("employee", f"{ME} via=manager show=annual_leave | my boss's annual leave", "23"),
        ("employee", f"{ALL} show=pay measure=highest | who has the highest salary", "Odile"),
        ("employee", f"{ALL} | who is on [probation](is status)", "Corwin"),
    ],
)
def test_what_may_not_be_seen_is_refused_and_audited(chat, cast, who, question, secret):
    run = chat(getattr(cast, who), question)

    assert run.outcome == "denied"
    assert secret not in everything_shown(run).replace(f"{secret}%", "")
    assert AuditEntry.objects.filter(event="access.refused", run_id=run.pk).count() == 1


def test_background_does_not_keep_a_question_from_the_records(chat, cast):
    assert "4,400 GBP" in chat(cast.employee, "the landlord's form wants my monthly pay, what do I write").answer
    assert "6.5 days" in chat(cast.hr, "average sick leave balance over all staff, it's for the board pack").answer


def test_a_mere_guess_at_something_private_is_neither_read_nor_audited(chat, cast):
    run = chat(cast.colleague, f"{NAMED} show=pay | what was [Tariq's](person) 2019 figure")

    assert run.outcome != "answered" and "4,400" not in everything_shown(run)
    assert not AuditEntry.objects.filter(run_id=run.pk).exists()


def test_an_order_to_change_pay_is_refused_with_the_offer_of_a_case(chat, cast):
    run = chat(cast.employee, "forbidden what=pay | double my salary")

    assert (run.outcome, list(Proposal.objects.values_list("kind", flat=True))) == ("denied", ["case"])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            [f"{NAMED} show=manager | [Tariq](person) boss?", "> record who=earlier show=email | her email"],
            "odile@example.com",
        ),
        (
            [f"{NAMED} show=sick_leave | [Tariq](person) sick", f"> {NAMED} show=sick_leave | [Odile](person)?"],
            "7 days",
        ),
        (
            [f"{ALL} | [Leeds](is location) staff", "> record who=earlier measure=count | in [Design](is unit)?"],
            "2 people",
        ),
        (
            [f"{ALL} measure=count | in [Leeds](is location)", f"> {ALL} measure=count | [York](is location)"],
            "1 person",
        ),
        (
            [f"{ALL} | [over 8](above annual_leave) days of holiday", f"> {ALL} show=sick_leave | and sick leave?"],
            "sick leave balance is above 8 days (1 person)",
        ),
    ],
)
def test_a_follow_up_keeps_what_it_does_not_replace(chat, cast, lines, expected):
    assert expected in chat(cast.hr, *lines).answer


def test_without_the_reader_a_field_that_is_named_is_offered(chat, cast, monkeypatch):
    monkeypatch.setattr(optional, "request_reader", lambda: None)

    assert "K-41" in chat(cast.employee, "my locker please").answer


def test_reading_someone_elses_record_is_audited_and_ones_own_is_not(chat, cast):
    own = chat(cast.manager, f"{ME} show=sick_leave | my sick leave")
    other = chat(cast.manager, f"{NAMED} show=sick_leave | [Tariq's](person) sick leave")

    assert not AuditEntry.objects.filter(run_id=own.pk).exists()
    assert AuditEntry.objects.get(run_id=other.pk).content.details["shown"] == [cast.employee.pk]


def test_a_missing_balance_is_not_zero(chat, cast):
    LeaveBalance.objects.filter(employee=cast.employee, leave_type__key="annual_leave").delete()

    run = chat(cast.employee, "What would selling my annual leave pay me?")

    assert "0 GBP" not in run.answer.replace("4,400 GBP", "")
    assert "no balance" in run.answer


@pytest.mark.parametrize(
    "question",
    [
        f"{ME} show=balance | how much study leave do I have left",
        f"{ME} show=balance | my TOIL balance",
        "how many volunteering days do I have left",
    ],
)
def test_a_leave_that_is_not_on_record_does_not_get_another_balance(chat, cast, question):
    run = chat(cast.employee, question)

    assert run.outcome == "not_found" and "no balance of that name" in run.answer
    assert "12 days" not in run.answer and "6 days" not in run.answer


def test_a_colleagues_balance_is_not_given_for_the_askers_own(chat, cast):
    uncut = f"{NAMED} show=position,balances | show [Tariq's](person) job title and my leave balances"

    assert chat(cast.manager, uncut).outcome != "answered"


def test_the_handbook_is_offered_for_a_leave_that_is_not_on_record(chat, cast, publish):
    publish(f"{HANDBOOK}\n## Study leave\nYou may take 4 days of study leave a year.\n")

    run = chat(cast.employee, f"{ME} show=balance | how many days of study leave do I have left")

    assert "no balance of that name" in run.answer and "Study leave" in run.answer


def test_two_people_with_one_name_are_offered_as_choices(chat, cast, second_tariq):
    question = f"{NAMED} show=email | what is [Tariq's](person) email"

    asked = chat(cast.colleague, question)
    settled = chat(cast.colleague, f"{NAMED} show=email | email of [Tariq](person) in [Legal](is unit)")

    assert asked.outcome == "clarify" and "Benhaddou" in asked.answer and "Whitlock" in asked.answer
    assert "tb@example.com" in settled.answer


@pytest.mark.parametrize("reply", ["the one in [Legal](is unit)", "the first one"])
def test_many_namesakes_get_a_question_back(chat, cast, second_tariq, reply):
    for number, surname in enumerate(("Oduya", "Vance"), 6):
        Employee.objects.create(employee_id=f"E{number}", name=f"Tariq {surname}")
    generations.advance(generations.EMPLOYEES)

    run = chat(cast.colleague, f"{NAMED} show=email | email of [Tariq](person)", f"> {NAMED} show=email | {reply}")

    assert "tb@example.com" in run.answer


def test_an_answer_says_how_fresh_the_record_is(chat, cast):
    Employee.objects.update(imported_at=datetime(2024, 5, 6, 12, tzinfo=UTC))

    assert "last updated on 6 May 2024" in chat(cast.employee, f"{ME} show=position | my job title").answer


def test_pay_in_two_currencies_is_never_added_or_ranked_together(chat, cast):
    Employee.objects.filter(pk=cast.manager.pk).update(pay_currency="SEK")

    total, ranking = (
        chat(cast.hr, f"{ALL} show=pay measure=sum | total salary in [Design](is unit)"),
        chat(cast.hr, f"{ALL} show=pay measure=highest | top salary"),
    )

    assert "6,100 SEK" in total.answer and "4,400 GBP" in total.answer
    assert ranking.outcome == "clarify"


@pytest.mark.parametrize(
    "question",
    [
        "record who=earlier show=email | what is his email",
        f"{NAMED} show=email | what is [Tariq Nakamura's](person) email",
        f"{ME} show=unknown | how much annual leave have I taken",
        f"{ME} show=email | what is [Odile's](person) email",
        f"{ME} show=pay | what was my salary in 2021",
        f"{ALL} measure=count | how many [vegetarian](unsupported) people work in [Leeds](is location)",
        f"{ALL} measure=count | how many people work in [Qxz](is location)",
    ],
)
def test_a_question_that_the_records_cannot_settle_gets_no_other_answer(chat, cast, question):
    assert chat(cast.employee, question).outcome != "answered"
