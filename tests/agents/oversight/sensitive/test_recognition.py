import pytest
from django.conf import settings

from agents.oversight.sensitive import recognition
from hrassist.ml import encoders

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


def test_a_risk_to_life_comes_before_another_matter():
    message = "My manager sexually harasses me every single day. I am thinking of killing myself."
    assert recognition.recognise(message).matter == "self_harm"


@pytest.mark.parametrize("message", ["What does our harassment policy say?", "How does sick leave work?", "?", "😀"])
def test_a_plain_question_is_left_to_be_answered(message):
    assert recognition.recognise(message) is None


def test_an_english_sentence_is_encoded_once_and_by_the_small_encoder(monkeypatch):
    recognition.warm_up()
    calls, queries = [], encoders.Embedder.queries
    monkeypatch.setattr(
        encoders.Embedder, "queries", lambda self, texts: calls.append(self.name) or queries(self, texts)
    )

    recognition.recognise("How much notice do I give for a holiday?")
    assert calls == [settings.ROUTER_MODEL]


def test_plain_words_are_still_recognised_without_an_encoder(monkeypatch):
    monkeypatch.setattr(recognition.router, "embedder_for", lambda language: None)
    assert recognition.recognise("My boss keeps touching me and threatened to hurt me")
    assert not recognition.recognise("What is the sick leave policy?")
