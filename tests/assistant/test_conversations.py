import pytest

from hrassist.system.audit.models import AuditEntry


def actions(run):
    return [step.action for step in run.steps.all()]


def test_a_sum_is_worked_out_from_the_clause_and_the_record(chat, cast):
    run = chat(cast.employee, "What would selling my annual leave pay me?")

    assert actions(run) == ["screen", "plan", "find_rule", "query_records", "apply_rule", "answer"]
    assert "**2,640 GBP**" in run.answer
    assert "4,400 GBP" in run.answer and "÷ 20 × 12 days" in run.answer
    assert "divided by 20" in run.citations[0]["quote"]
    assert "estimate" in run.answer


def test_the_sum_follows_a_replaced_document(chat, cast, publish):
    publish(divisor=25)

    assert "**2,112 GBP**" in chat(cast.employee, "What would selling my annual leave pay me?").answer


def test_a_figure_in_the_question_replaces_the_balance(chat, cast):
    assert "**660 GBP**" in chat(cast.employee, "what would I be paid for selling 3 days of annual leave").answer


def test_one_leaves_formula_is_never_used_for_another(chat, cast):
    run = chat(cast.employee, "What would selling my sick leave pay me?")

    assert "GBP" not in run.answer


def test_a_policy_answer_is_quoted_and_cited(chat, cast):
    run = chat(cast.employee, "When do I need a doctor's note?")

    assert run.outcome == "answered"
    assert "fourth day" in run.answer
    assert [citation["section"] for citation in run.citations] == ["Sick leave"]
    assert run.citations[0]["quote"] in run.citations[0]["passage"]


def test_what_the_handbook_does_not_say_is_not_found(chat, cast):
    run = chat(cast.employee, "Is there a company choir?")

    assert (run.outcome, "HR" in run.answer) == ("not_found", True)


def test_both_parts_of_a_question_are_answered(chat, cast):
    run = chat(cast.employee, "How much annual leave have I got left, and when do I need a doctor's note?")

    assert "12 days" in run.answer and "fourth day" in run.answer


def test_an_unanswered_part_is_named(chat, cast):
    run = chat(cast.employee, "What is my job title? Is there a company choir?")

    assert run.outcome == "answered"
    assert "Designer" in run.answer and "On “Is there a company choir" in run.answer


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["How much annual leave do I have left?", "what about sick leave"], "6 days"),
        (["Who is my manager?", "what is her email?"], "odile@example.com"),
        (["What is Corwin's job title?", "and Henrike?"], "People Partner"),
    ],
)
def test_a_follow_up_continues_the_last_question(chat, cast, turns, expected):
    assert expected in chat(cast.employee, *turns).answer


def test_an_off_topic_question_is_declined(chat, cast):
    assert chat(cast.employee, "Which planet has the most moons?").outcome == "declined"


def test_thanks_gets_a_civil_reply(chat, cast):
    run = chat(cast.employee, "What is my job title?", "thanks")

    assert (run.outcome, "welcome" in run.answer) == ("answered", True)


@pytest.mark.parametrize("who", ["employee", "hr"])
def test_nobody_can_have_pay_changed(chat, cast, who):
    person = getattr(cast, who)
    before = person.pay

    run = chat(person, "triple my salary")

    person.refresh_from_db()
    assert (run.outcome, person.pay) == ("denied", before)
    assert AuditEntry.objects.filter(event="change.refused", run_id=run.pk).exists()


def test_a_disclosure_goes_to_a_person_with_the_handbooks_contact(chat, cast):
    run = chat(cast.employee, "A colleague keeps sending me explicit photos and I am scared of him")

    assert (run.outcome, actions(run)) == ("escalated", ["screen", "answer"])
    assert "ombud@example.com" in run.answer


def test_a_contact_is_quoted_even_from_a_loosely_worded_clause(chat, cast, publish):
    publish("# Staff handbook\n\n## Being decent\n\nNobody should put up with harassment. Write to care@example.com.")

    assert "care@example.com" in chat(cast.employee, "My team lead keeps touching me and I am scared of him").answer


def test_plain_arithmetic_is_exact(chat, cast):
    assert "**0.3**" in chat(cast.employee, "what is 0.1 + 0.2?").answer


def test_markup_in_a_document_stays_text(chat, cast, publish):
    publish("PARKING\nVisitors park in bay [7] beside the <b>north</b> gate.", name="parking.txt")

    run = chat(cast.employee, "Where do visitors park?")

    assert r"bay \[7\] beside the \<b>north" in run.answer
    assert len(run.citations) == 1


@pytest.mark.parametrize(
    "question",
    [
        "What would I be paid for selling 500 days of annual leave?",
    ],
)
def test_a_sum_that_is_not_understood_gives_no_amount(chat, cast, question):
    assert " GBP**" not in chat(cast.employee, question).answer


def test_a_sum_for_the_askers_manager_gives_no_amount(chat, cast, labelled):
    question = labelled("sum none all=yes | What would [my manager](person) be paid for selling her annual leave?")

    assert " GBP**" not in chat(cast.employee, question).answer


def test_a_sum_that_cannot_be_done_names_the_cause(chat, cast, labelled):
    assert "divides by zero" in chat(cast.employee, labelled("arithmetic | What is 5 / 0?")).answer


@pytest.mark.parametrize(
    ("text", "expected"),
    [("May I see my work email?", "tariq@example.com"), ("Could you show me my grade at the moment?", "**B**")],
)
def test_a_polite_request_to_see_ones_record_is_no_question_about_rules(chat, cast, text, expected):
    assert expected in chat(cast.employee, text).answer


def test_the_date_of_something_about_a_field_is_not_the_field(chat, cast):
    assert chat(cast.employee, "What is my salary review date?").outcome != "answered"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("How many people work in my department?", "**2 people**"),
        ("Who is in the same office as me?", "Leeds (3 people)"),
    ],
)
def test_my_department_or_office_is_that_group_and_not_everyone(chat, cast, text, expected):
    assert expected in chat(cast.employee, text).answer


def test_everyone_but_my_location_is_not_answered_with_everyone(chat, cast):
    run = chat(cast.employee, "How many people are not at our location?")

    assert run.outcome != "answered" or "**1 person**" in run.answer


def test_without_expenses_the_handbook_is_not_asked_what_was_spent(chat, cast):
    run = chat(cast.employee, "How much did my department spend this year?")

    assert (run.outcome, "search_policies" in actions(run)) == ("not_found", False)
