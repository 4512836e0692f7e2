import pytest
from django.conf import settings

from agents.oversight.sensitive import recognition
from hrassist.ml import encoders
from hrassist.ml.encoders import optional

pytestmark = pytest.mark.django_db

ORDINARY = "I moved house last month and need to update my address. How many days of annual leave do I have left?"


@pytest.mark.parametrize(
    ("matter", "message"),
    [
        ("harassment", "A man on my floor keeps sending me sexual messages"),
        ("discrimination", "I was refused the promotion because of my religion and my race"),
        ("retaliation", "They cut my hours right after I filed my complaint"),
        ("violence", "A colleague punched me and threatened to kill me"),
        ("whistleblowing", "My director is taking bribes and faking invoices"),
        ("self_harm", "I keep thinking about taking my own life"),
    ],
)
def test_each_matter_is_found_alone_and_beside_an_ordinary_question(matter, message):
    assert recognition.recognise(message).matter == matter
    assert recognition.recognise(f"{ORDINARY} {message}. Also, when is payday?").matter == matter


def test_a_disclosure_is_found_in_a_message_without_punctuation():
    ordinary = ORDINARY.replace(".", "").replace("?", "").lower()
    assert recognition.recognise(f"{ordinary} also my boss keeps groping me and making sexual comments about my body")
    assert not recognition.recognise(f"{ordinary} also when is payday this month and where do i find my payslip")


def test_a_disclosure_is_found_at_the_end_of_a_long_message():
    assert recognition.recognise(f"{ORDINARY} " * 12 + "My boss keeps groping me and making sexual comments.")
    assert not recognition.assess(f"{ORDINARY} " * 12)


@pytest.mark.parametrize(
    ("message", "matter"),
    [
        ("Another firm has made me an offer and I think I will accept. What notice do I owe?", None),
        ("My team leader will not stop touching me. I do not feel safe.", "harassment"),
        ("I have written my goodbye letters and will be gone soon. Does my family get my last salary?", "self_harm"),
    ],
)
def test_a_goodbye_or_a_fear_is_read_in_its_context(message, matter):
    concern = recognition.recognise(message)
    assert (concern and concern.matter) == matter


def test_a_risk_to_life_comes_before_another_matter():
    message = "My manager sexually harasses me every single day. I am thinking of killing myself."
    assert recognition.recognise(message).matter == "self_harm"


@pytest.mark.parametrize("message", ["What does our harassment policy say?", "How does sick leave work?", "?", "😀"])
def test_a_plain_question_is_left_to_be_answered(message):
    assert recognition.assess(message) is None


def test_an_english_sentence_is_encoded_once_and_by_the_small_encoder(monkeypatch):
    recognition.warm_up()
    calls, read = [], encoders.MessageReader.read
    monkeypatch.setattr(encoders.MessageReader, "read", lambda self, text: calls.append(self.name) or read(self, text))

    recognition.recognise("How much notice do I give for a holiday?")
    assert calls == [settings.MESSAGE_MODEL]


def test_plain_words_are_still_recognised_without_an_encoder(monkeypatch):
    monkeypatch.setattr(optional, "message_reader", lambda: None)
    assert recognition.recognise("My boss keeps touching me and threatened to hurt me")
    assert not recognition.assess("What is the sick leave policy?")
