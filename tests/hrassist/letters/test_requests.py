"""From the message to the recipient's check."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agents import services as chat
from agents.core.steps import card_of
from agents.loop import proposals, runner
from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.access.company.services import set_switch
from hrassist.access.logins.services import grant_role
from hrassist.access.privacy import retention
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.letters import services
from hrassist.letters.models import Letter, Letterhead
from hrassist.system.audit.models import AuditEntry
from hrassist.system.mail import outbox
from hrassist.system.mail.models import Message
from tests.hrassist.letters.conftest import approved, change, requested, reword, words_of
from tests.hrassist.schedule.saying import say

VERIFY = "/letters/verify/"


def call(person, **arguments):
    return registry.call("draft_letter", arguments, ToolContext(Viewer.of(person.user)))


def opened(person, **arguments):
    return runner.run_inline(chat.open_card(person.user, "draft_letter", arguments))


def waiting(person):
    return [item.title for item in services.waiting(Viewer.of(User.objects.get(employee=person)))]


def test_a_letter_is_drafted_requested_approved_downloaded_and_checked(cast, labelled, signed_in, client):
    run = chat.ask(cast.employee.user, labelled("letter kind=pay | something on my salary for [Oak Lets](addressee)"))
    assert "To: Oak Lets" in run.answer and "4,400 GBP a month" in run.answer and not Letter.objects.exists()
    proposals.confirm(run.proposals.get(), 1)
    letter, own, hr = Letter.objects.get(), signed_in(cast.employee.user), signed_in(cast.hr.user)
    assert own.get(f"{letter.url}pdf/").status_code == 302 and letter.printed_code not in own.get(letter.url).text
    assert "No valid letter" in client.post(VERIFY, {"code": letter.code}).text
    assert waiting(cast.hr) == ["Tariq Whitlock: Proof of employment and pay"] and waiting(cast.manager) == []

    hr.post(letter.url, {"action": "approve", "seen": hr.get(letter.url).context["text"].digest, "comment": "Enjoy"})
    change(cast.employee, pay=9999)
    printed = words_of(own.get(f"{letter.url}pdf/").content)
    assert "since 3 February 2020" in printed and "4,400 GBP a month" in printed and letter.printed_code in printed

    page = client.post(VERIFY, {"code": f" {letter.printed_code.lower().replace('0', 'o')} "}).text
    shown = page.partition('class="letter-text">')[2].partition("</article>")[0]
    assert "4,400 GBP a month" in shown and not any(word in page for word in ("Henrike", "Enjoy", "9,999"))
    events = AuditEntry.objects.filter(event__startswith="letter.").order_by("pk").values_list("event", flat=True)
    assert [event[7:] for event in events] == ["requested", "opened", "approved", "downloaded", "verified"]


def test_a_follow_up_keeps_the_rest_of_the_card(cast):
    result = say(
        cast.employee, "letter kind=employment | proof for [Oak Lets](addressee)", "letter kind=pay | with pay"
    )
    assert result.card.values == {"kind": "pay", "addressee": "Oak Lets"}
    result = say(cast.employee, "letter kind=pay | pay letter", "letter | to [Elm Bank](addressee)")
    assert result.card.values == {"kind": "pay", "addressee": "Elm Bank"}


def test_a_travel_letter_asks_for_the_trip(cast):
    run = opened(cast.employee, kind="travel")
    assert [field.name for field in card_of(run).missing] == ["destination", "first_day", "last_day"]
    trip = {"destination": "Japan", "first_day": "2099-05-09", "last_day": "2099-05-02"}
    run = runner.run_inline(chat.edit_card(run, trip))
    assert (run.outcome, run.proposals.count()) == ("clarify", 0) and "before it begins" in card_of(run).fields[
        -1
    ].error
    run = runner.run_inline(chat.edit_card(run, {"last_day": "2099-05-20"}))
    assert "visit Japan from 9 May 2099 to 20 May 2099" in run.answer and run.proposals.get().kind == "letter"


def test_without_the_companys_name_the_employee_is_offered_hr(cast):
    Letterhead.objects.all().delete()
    run = opened(cast.employee, kind="employment")
    assert "company’s name" in run.answer and [item.kind for item in run.proposals.all()] == ["case"]


def test_a_letter_that_needs_no_approval_is_issued_at_once(cast):
    reword("{name} works here.", needs_approval=False)
    done = proposals.confirm(opened(cast.employee, kind="employment").proposals.get(), 1)
    assert "Download the PDF" in done.answer and Letter.objects.get().issued_on == timezone.localdate()
    assert requested(cast.employee, "pay").status == "pending"


def test_nothing_is_requested_or_approved_but_what_was_read(cast):
    run, letter = opened(cast.employee, kind="pay"), requested(cast.employee, "pay", addressee="Elm Bank")
    seen = services.as_of_today(letter).digest
    change(cast.employee, pay=4500)
    assert "has changed" in proposals.confirm(run.proposals.get(), 1).answer and Letter.objects.count() == 1
    with pytest.raises(Refusal, match="Read the letter again"):
        services.decide(letter, actor=cast.hr.user, approve=True, seen=seen)
    assert "4,500 GBP" in approved(letter, cast.hr).text["body"]


def test_only_hr_for_the_person_decides_and_never_on_their_own(cast):
    grant_role(cast.manager.user, "hr", actor=None, locations=["York"])
    cast.manager.user = User.objects.get(employee=cast.manager)
    in_leeds, in_york, own = requested(cast.employee), requested(cast.colleague), requested(cast.hr)
    for letter, person in ((in_leeds, cast.employee), (in_leeds, cast.manager), (own, cast.hr)):
        with pytest.raises(Refusal, match="Only HR"):
            approved(letter, person)
    assert waiting(cast.manager) == ["Corwin Nakamura: Proof of employment"] and len(waiting(cast.hr)) == 2
    assert approved(in_york, cast.manager).status == "issued"
    with pytest.raises(Refusal, match="no longer waiting"):
        services.decide(in_york, actor=cast.hr.user, approve=False)


def test_the_email_holds_only_a_link(cast, monkeypatch):
    monkeypatch.setattr(outbox, "is_configured", lambda: True)
    letter = approved(requested(cast.employee, "pay"), cast.hr)
    message = Message.objects.get(recipient=cast.employee.email)
    assert message.body == f"Your letter is ready.\n\n{outbox.absolute(letter.url)}\n"


def test_a_withdrawn_code_is_answered_like_a_wrong_one_and_guessing_is_limited(cast, client, monkeypatch):
    monkeypatch.setattr(services, "CHECKS_ALLOWED", 3)
    withdrawn, valid = (approved(requested(cast.employee), cast.hr) for _ in range(2))
    services.withdraw(withdrawn, actor=cast.employee.user)
    for code in (withdrawn.code, valid.code[:-1], "%"):
        assert "No valid letter" in client.post(VERIFY, {"code": code}).text
    assert client.post(VERIFY, {"code": valid.code}).status_code == 429


def test_requests_are_limited(cast, monkeypatch):
    monkeypatch.setattr(services, "LETTERS_PER_DAY", 2)
    requested(cast.employee)
    with pytest.raises(Refusal, match="already waiting"):
        requested(cast.employee)
    requested(cast.employee, "pay")
    with pytest.raises(Refusal, match="2 letters a day"):
        requested(cast.employee, addressee="Elm Bank")


def test_the_switches_stop_new_letters(cast):
    letter = requested(cast.employee)
    set_switch("pay", is_on=False, message="Ask payroll.", actor=cast.hr.user)
    assert call(cast.employee, kind="pay").reply == "Ask payroll." and call(cast.employee, kind="employment").offer
    set_switch("letters", is_on=False, message="Use the portal.", actor=cast.hr.user)
    assert call(cast.employee, kind="employment").reply == "Use the portal."
    assert approved(letter, cast.hr).status == "issued"


def test_retention_spares_a_letter_that_waits(cast):
    approved(requested(cast.employee), cast.hr)
    pending = requested(cast.employee)
    Letter.objects.update(created_at=timezone.now() - timedelta(days=40))
    retention.set_periods({"letters": 30}, actor=cast.hr.user)
    retention.purge()
    assert list(Letter.objects.all()) == [pending]
