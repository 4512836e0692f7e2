"""What the assistant says about itself, and to messages that ask for nothing it can look up."""

import pytest

from agents import services
from agents.oversight.cases import services as cases
from hrassist.access.privacy.models import Period
from hrassist.accounts.models import Role, RoleGrant
from hrassist.system.switches import Switch


@pytest.fixture
def about(cast, labelled):
    def about(topic, conversation=None):
        run = services.ask(cast.employee.user, labelled(f"about topic={topic} | Tell me about {topic}"), conversation)
        assert run.outcome == "answered"
        return run.answer

    return about


def test_it_names_only_the_abilities_that_are_on(about):
    assert "meeting" in about("abilities")
    Switch.objects.create(feature="meetings", is_on=False, message="Use Outlook.")
    said = about("abilities")
    assert ("policies" in said, "meeting" in said, "expenses" in said, "links" in said) == (True, False, False, False)


def test_who_reads_a_conversation_follows_roles_and_retention(about, cast):
    said = about("privacy")
    assert all(part in said for part in ("manager cannot open it", "no date for deleting", "nothing to an outside"))
    RoleGrant.objects.create(user=cast.manager.user, role=Role.HR)
    Period.objects.create(kind="conversations", days=45)
    said = about("privacy")
    assert all(part in said for part in ("manager has one of those roles", "45 days"))


def test_a_connected_model_is_named_and_does_not_word_the_reply(about, model, settings):
    assert all(settings.MODEL in about(topic) for topic in ("privacy", "identity"))
    assert "policies" in about("sources")
    assert model.requests == []


def test_after_a_disclosure_it_says_who_would_see_a_report(chat, cast, about):
    assert "Nobody else has that role yet" in about("after_report")
    RoleGrant.objects.create(user=cast.hr.user, role=Role.CONFIDENTIAL_HR)
    run = chat(cast.employee, "My supervisor keeps groping me in the lift.", "and which people would read it?")
    assert run.conversation.runs.first().outcome == "escalated"
    assert "Confidential HR is Henrike Abara" in run.answer
    assert "Nobody has been notified" in about("after_report", run.conversation)
    assert "only you and confidential HR" in about("privacy", run.conversation)


@pytest.mark.parametrize(
    ("message", "outcome", "words"),
    [
        ("Good morning", "answered", "I can help with"),
        ("cheers, that's all", "answered", "welcome"),
        ("Who won the football last night?", "declined", "I can help with"),
        ("Could my boss find out that I asked you this?", "answered", "manager cannot open it"),
        ("my wages are wrong again and nobody is sorting it, I need help", "escalated", "open a case"),
        ("any news on my case?", "answered", "no cases"),
    ],
)
def test_every_reply_has_a_way_on(chat, cast, message, outcome, words):
    run = chat(cast.employee, message)
    assert (run.outcome, words in run.answer) == (outcome, True)


def test_a_vague_message_is_asked_for_more(chat, cast, labelled):
    run = chat(cast.employee, labelled("vague | got a quick query"))
    assert (run.outcome, "a little more" in run.answer) == ("clarify", True)


def test_the_handbook_outranks_a_reading_as_small_talk(chat, cast, labelled):
    run = chat(cast.employee, labelled("offtopic | From which day of sickness is a doctor's note needed?"))
    assert "fourth day" in run.answer


def test_a_case_reference_needs_no_other_words(chat, cast):
    case, _ = cases.open_case(services.start_conversation(cast.employee.user), key="1", with_transcript=False)
    assert "waiting for HR" in chat(cast.employee, f"{case.pk}?").answer
