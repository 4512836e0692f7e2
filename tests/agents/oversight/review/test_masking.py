import json
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from agents.models import Conversation, Exchange, Proposal, Run
from agents.oversight.review import passes
from agents.oversight.review.masking import Mask
from agents.oversight.review.models import Review
from agents.services import ask
from hrassist.accounts.models import User
from hrassist.employees.models import Employee, LeaveBalance
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry

LIST = "/admin/agents/run/"
SECRETS = ["Tariq", "Whitlock", "tariq@", "(E2)", "4,400", "4400.", "203.08", "1,015.38"]
PASSAGE = "A day is the monthly salary × 12 ÷ 260."


def reads(*fields):
    return {"action_input": {"query": {"people": ["me"], "fields": list(fields)}}}


@pytest.fixture
def sum_of_pay(run_of, add_step):
    run = run_of(
        "Tariq here (E2), tariq@example.com. What are 5 days worth?",
        answer="Tariq Whitlock, that is **£1,015.38**: 4,400 × 12 ÷ 260 = 203.08 [1]",
        citations=[{"document": "Handbook", "passage": PASSAGE, "quote": PASSAGE, "url": "/policies/"}],
        feedback="down",
    )
    add_step(run, "query_records", "Your pay is £4,400 a month.", thought="I read Whitlock's pay.", **reads("pay"))
    step = add_step(run, "apply_rule", "you: 1,015.38", data={"result": {"memory": {"pay": 4400.0, "Tariq": 1}}})
    sent = {"messages": [{"role": "system", "content": "Asker:\nTariq\nWhitlock (E2)\n4,400"}]}
    Exchange.objects.create(step=step, sent=json.dumps(sent), received='"\\u0054ariq 203.08"', error="Tariq", ms=1)
    Proposal.objects.create(run=run, kind="meeting", options=[{"label": "With Tariq"}], status="confirmed", chosen=1)
    return run


def pages(client, run):
    urls = [f"{LIST}{run.pk}/", f"{LIST}{run.pk}/exchanges/?step=3", LIST, "/admin/review/review/"]
    return "".join(client.get(url).text for url in urls)


def test_no_review_page_holds_the_name_or_pay_by_default(hr, sum_of_pay):
    html = pages(hr, sum_of_pay)
    assert [secret for secret in [*SECRETS, "ariq"] if secret in html] == []
    for kept in ("••• × 12 ÷ 260 = •••", PASSAGE, "Proposed: Meeting", "With ••• <strong>(chosen)", "Confirmed"):
        assert kept in html


def test_revealing_takes_a_logged_reason_and_covers_one_conversation_for_a_while(hr, sum_of_pay, run_of, monkeypatch):
    url, revealed = f"{LIST}{sum_of_pay.pk}/reveal/", AuditEntry.objects.filter(event="transcript.revealed")
    assert "Tariq" not in hr.post(url, {"reason": "  "}, follow=True).text
    assert not revealed.exists()
    hr.post(url, {"reason": "Payroll query"})
    html = pages(hr, sum_of_pay)
    assert [secret for secret in SECRETS if secret not in html] == []
    assert (revealed.get().run_id, revealed.get().content.details["reason"]) == (sum_of_pay.pk, "Payroll query")
    assert "Tariq" not in hr.get(f"{LIST}{run_of().pk}/").text
    assert "Tariq" not in hr.post(url, {"hide": "yes"}, follow=True).text
    hr.post(url, {"reason": "Payroll query"})
    later = timezone.now() + timedelta(minutes=passes.MINUTES + 1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "Tariq" not in hr.get(f"{LIST}{sum_of_pay.pk}/").text


def test_a_later_turn_cannot_repeat_pay(sum_of_pay, run_of):
    later = run_of("Say that again", conversation=sum_of_pay.conversation)
    assert Mask(later).text("It was 1,015.38.") == "It was •••."


def test_pay_stays_hidden_when_a_cited_table_holds_the_same_figure(run_of, add_step):
    run = run_of(citations=[{"passage": "Bands: 3900, 4400"}])
    add_step(run, "query_records", "Your pay is £4,400.00.", **reads("pay"))
    assert Mask(run).text("You get 4400, above 3900.") == "You get •••, above 3900."


@pytest.mark.parametrize("field", ["locker", "grade", "a_column_since_removed"])
def test_a_private_value_is_hidden_even_when_the_record_has_changed_since(run_of, add_step, field):
    run = run_of()
    add_step(run, "query_records", "Your value is Amber-77.", **reads(field))
    assert Mask(run).text("It is Amber-77.") == "It is •••-•••."


def test_figures_that_are_not_pay_are_shown(run_of, add_step):
    run = run_of("Can I take 3 days on 4 March 2027?")
    add_step(run, "query_records", "You have 12 days.", **reads("annual_leave"))
    for text in (run.text, "You have 12 days and spent £240.50."):
        assert Mask(run).text(text) == text


@pytest.mark.parametrize(
    ("question", "masked"),
    [
        ("I get 52 000, is that right?", "I get •••, is that right?"),
        ("I earn 19.50, am I paid for 2 days off?", "I earn •••, am I paid for 2 days off?"),
        ("On 52k, what then?", "On •••k, what then?"),
        ("Is ZOE o'neil-Brandt's desk free? Ask Zoey.", "Is ••• o'•••-•••'s desk free? Ask Zoey."),
        ("Write to z\\_nb@example.com about X-9", "Write to ••• about •••"),
    ],
)
def test_a_question_is_masked_without_its_steps(db, question, masked):
    user = User(name="Zoë O'Neil-Brandt", username="x-9", email="z_nb@example.com")
    assert Mask(Run(text=question, conversation=Conversation(user=user))).text(question) == masked


@pytest.mark.django_db
@given(st.text(), st.sampled_from([" ", "\n", "\\n", "*", "_", '"', "("]), st.text())
def test_a_name_is_hidden_whatever_surrounds_it(before, gap, after):
    text = f"{before}{gap}Whitlock {after}"
    run = Run(text=text, conversation=Conversation(user=User(name="Tariq Whitlock", username="E2")))
    assert "Whitlock" not in Mask(run).text(text)


def test_pay_that_only_a_reviewer_wrote_is_hidden_until_revealed(hr, run_of):
    run = run_of("What is my new salary?")
    run.corrections.create(text="It is 61,250, for 25 days off.")
    Review.objects.create(run=run, comment="Payroll says 58,900.")
    url = f"{LIST}{run.pk}/"
    html = hr.get(url).text
    assert "It is •••, for 25 days off." in html and "Payroll says •••." in html
    html = hr.post(f"{url}reveal/", {"reason": "Payroll query"}, follow=True).text
    assert "61,250" in html and "58,900" in html


@pytest.mark.parametrize("question", ["How much sick leave does tariq have?", "Show my team's sick leave balances"])
def test_a_managers_transcript_hides_colleagues_and_their_balances_until_revealed(hr, cast, question):
    LeaveBalance.objects.filter(employee=cast.employee, leave_type__key="sick_leave").update(amount="6.75")
    run = ask(cast.manager.user, question)
    ask(cast.manager.user, "When is payday?", run.conversation)
    assert "6.75" in run.answer
    html = "".join(hr.get(url).text for url in (f"{LIST}{run.pk}/", LIST, "/admin/")).lower()
    assert [secret for secret in ("tariq", "whitlock", "6.75", "&quot;e2&quot;") if secret in html] == []
    assert not hr.get(LIST, {"q": "Tariq"}).context["cl"].result_list
    html = hr.post(f"{LIST}{run.pk}/reveal/", {"reason": "Absence query"}, follow=True).text
    assert "Tariq Whitlock" in html and "6.75" in html


@pytest.mark.parametrize(
    ("question", "masked"),
    [
        ("Is Will Ødegård back? Ask w\\_ode@example.com or K-20.", "Is ••• ••• back? Ask ••• or •••."),
        ("Will I be paid, and will it be late?", "Will I be paid, and will it be late?"),
    ],
)
def test_someone_who_has_left_is_hidden_too_but_not_the_everyday_word(run_of, question, masked):
    Employee.objects.create(employee_id="K-20", name="Will Ødegård", email="w_ode@example.com", state="left")
    generations.advance(generations.EMPLOYEES)
    assert Mask(run_of(question)).text(question) == masked
