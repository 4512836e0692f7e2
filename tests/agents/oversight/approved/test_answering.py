import pytest
from django.utils import timezone

from agents import services as chat
from agents.channels.api.serializers import RunSerializer
from agents.display.rendering import render_answer
from agents.oversight.approved import answering, matching, services, watching
from agents.oversight.review import approved_steps as steps
from hrassist.employees.access import Viewer
from hrassist.ml import encoders
from policies.services import PolicyFile, import_files
from tests.agents.oversight.approved import measure

TEXT = "Yes, up to 3 days a week. We have changed this in March: see https://example.com/dogs. <b>*Woof*</b> [7]"


@pytest.mark.parametrize("reasoner", ["builtin", "model"])
def test_other_words_get_the_approved_answer_with_its_badge_and_no_model_call(cast, approve, request, reasoner):
    if reasoner == "model":
        request.getfixturevalue("model")
    import_files([PolicyFile("g.md", "g.md", b"# Guide\n\n## Dogs\n\nTea is free. Dogs may come 3 days.")], actor=None)
    answer = approve(text=TEXT, passages=list(services.passages_in_force()))
    run = chat.ask(cast.colleague.user, "Are dogs allowed at work?")
    services.retire(answer, actor=cast.hr.user)

    data = RunSerializer(run).data
    assert [step["action"] for step in data["steps"]] == ["screen", "plan", "approved_answer", "answer"]
    assert (data["outcome"], data["reasoner"], data["usage"]["model_calls"]) == ("answered", reasoner, 0)
    assert data["approved"] == [{"question": answer.question, "approved_on": str(timezone.localdate())}]
    assert [item["quote"] for item in data["citations"]] == ["Dogs may come 3 days."]
    html = render_answer(run)
    assert 'href="https://example.com/dogs"' in html
    assert "&lt;b&gt;*Woof*&lt;/b&gt; [7]" in html


def test_the_rest_of_a_message_is_answered_beside_it(cast, approve):
    approve()
    run = chat.ask(cast.employee.user, "Who is my manager? Can I bring my dog to the office?")
    assert run.answer.index("Odile Marchetti") < run.answer.index("Yes, on Fridays.")
    assert len(steps.badges(run)) == 1


@pytest.mark.parametrize(
    "question", ["How many sick days do I have left?", "What is 12 * 30?", "Book me annual leave next Monday"]
)
def test_records_sums_and_requests_never_get_one_and_hr_is_told_so(cast, hr, question):
    page = hr.post("/admin/approved/approvedanswer/add/", {"question": question, "text": "Plenty."}, follow=True)
    assert "will not get this answer" in page.text
    run = chat.ask(cast.employee.user, question)
    assert "Plenty" not in run.answer
    assert steps.badges(run) == []


def test_nothing_is_matched_while_there_are_no_approved_answers(cast, monkeypatch):
    monkeypatch.setattr(
        "agents.oversight.approved.answering.is_general", lambda part: pytest.fail("looked for a match")
    )
    assert chat.ask(cast.employee.user, "Who is my manager?").outcome == "answered"


def test_no_near_miss_matches_and_most_paraphrases_do():
    assert measure.matched(measure.QUESTIONS, "other", matching.similarity) == []
    assert len(measure.matched(measure.QUESTIONS, "same", matching.similarity)) >= 36


@pytest.mark.parametrize(
    ("approved", "asked"),
    [
        ("How much notice must I give?", "How much notice must the company give?"),
        ("Can I receive a tip?", "Can I give a tip?"),
        ("Can I work abroad?", "Can I go abroad?"),
        ("Is there a pension plan?", "Is there a pension plan in the US?"),
        ("Can I move from Leeds to York?", "Can I move from York to Leeds?"),
        ("Is study leave paid?", "Is study leave unpaid?"),
        ("Can I wear shorts?", "I am a lab technician. Can I wear shorts?"),
    ],
)
def test_another_party_direction_or_circumstance_is_another_question(approved, asked):
    assert matching.similarity(asked, [approved]) == matching.similarity(approved, [asked]) == 0


def test_without_the_model_only_hrs_own_wordings_match(monkeypatch):
    def unavailable(name):
        raise encoders.ModelUnavailable(name)

    monkeypatch.setattr(encoders, "embedder", unavailable)
    phrases = ["Are dogs allowed?", "Is the site dog-friendly?"]
    assert matching.similarity("is the site dog friendly", phrases) == 1
    assert matching.similarity("Are dogs permitted?", phrases) == 0


def test_an_answer_without_sources_is_withheld_once_a_policy_answers_its_question(cast, hr, approve):
    def upload(name, text):
        import_files([PolicyFile(name, name, text.encode())], actor=None)
        watching.check_due()
        return answering.find(Viewer.of(cast.employee.user), answer.question) is not None

    answer = approve(text="No, never.")
    watching.check_due()
    assert upload("tea.md", "# Kitchen\n\n## Tea\n\nTea and coffee are free.\n")
    assert not upload("dogs.md", "# Office\n\n## Dogs\n\nYou may bring your dog to the office on Fridays.\n")
    assert "Source changed" in hr.get("/admin/approved/approvedanswer/").text
    hr.post(f"/admin/approved/approvedanswer/{answer.pk}/", {"question": answer.question, "text": "On Fridays."})
    assert upload("bikes.md", "# Travel\n\n## Bicycles\n\nThe bicycle shed opens at seven.\n")
