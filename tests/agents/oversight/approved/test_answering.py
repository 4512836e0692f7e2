import pytest
from django.utils import timezone

from agents import services as chat
from agents.channels.api.serializers import RunSerializer
from agents.core.candidates import Candidate
from agents.core.plan import Tier
from agents.core.steps import choices_of
from agents.display.rendering import render_answer
from agents.oversight.approved import finding, services, watching
from agents.oversight.review import approved_steps as steps
from agents.oversight.review.masking import Mask
from agents.reasoners.planning import ranker
from hrassist.employees.access import Viewer
from hrassist.ml import encoders
from policies.services import PolicyFile
from tests.assistant.conftest import HANDBOOK
from tests.publishing import import_files
from tests.scripted_model import final

TEXT = "Yes, up to 3 days a week. We have changed this in March: see https://example.com/dogs. <b>*Woof*</b> [7]"


@pytest.mark.parametrize("reasoner", ["builtin", "model"])
def test_other_words_get_the_approved_answer_with_its_badge_and_no_model_call(cast, approve, request, reasoner):
    if reasoner == "model":
        request.getfixturevalue("model")
    import_files([PolicyFile("g.md", "g.md", b"# Guide\n\n## Dogs\n\nTea is free. Dogs may come 3 days.")], actor=None)
    answer = approve(text=TEXT, passages=list(services.passages_in_force()))
    run = chat.ask(cast.colleague.user, "Is it OK to bring my dog to the office?")
    services.retire(answer, actor=cast.hr.user)

    data = RunSerializer(run).data
    assert [step["action"] for step in data["steps"]] == ["screen", "plan", "approved_answer", "answer"]
    assert (data["outcome"], data["reasoner"], data["usage"]["model_calls"]) == ("answered", reasoner, 0)
    assert data["approved"] == [{"question": answer.question, "approved_on": str(timezone.localdate())}]
    assert [item["quote"] for item in data["citations"]] == ["Dogs may come 3 days."]
    html = render_answer(run)
    assert 'href="https://example.com/dogs"' in html
    assert "&lt;b&gt;*Woof*&lt;/b&gt; [7]" in html


def test_the_rest_of_a_message_is_answered_beside_it(cast, approve, labelled):
    approve()
    run = chat.ask(
        cast.employee.user,
        labelled("record who=me show=manager && none | Who is my manager? || Can I bring my dog to the office?"),
    )
    assert run.answer.index("Odile Marchetti") < run.answer.index("Yes, on Fridays.")
    assert len(steps.badges(run)) == 1


@pytest.mark.parametrize(
    "question",
    ["How many sick days do I have left?", "What would I get for selling 3 days?", "Book me annual leave next Monday"],
)
def test_records_sums_and_requests_never_get_one_and_hr_is_told_so(cast, hr, question):
    page = hr.post("/admin/approved/approvedanswer/add/", {"question": question, "text": "Plenty."}, follow=True)
    assert "will not get this answer" in page.text
    run = chat.ask(cast.employee.user, question)
    assert "Plenty" not in run.answer
    assert steps.badges(run) == []


@pytest.mark.parametrize("question", ["Can I bring my child to the office?", "Where is the office?"])
def test_a_near_miss_is_not_given_it_outright(cast, approve, question):
    approve()
    assert steps.badges(chat.ask(cast.employee.user, question)) == []


def test_one_in_doubt_is_offered_without_a_model_or_a_badge_and_checked_again_when_taken(
    cast, approve, model, monkeypatch
):
    answer = approve()
    monkeypatch.setattr(finding, "odds", lambda question, among: [0.4] * len(among))
    run = chat.ask(cast.employee.user, "What are the rules on pets?")
    assert [(item.label, item.preview) for item in choices_of(run)] == [(answer.question, answer.text)]
    assert (steps.badges(run), model.requests) == ([], [])
    assert len(steps.badges(chat.choose_now(run, 1))) == 1
    services.retire(answer, actor=cast.hr.user)
    assert "Fridays" not in chat.choose_now(run, 1).answer


def test_a_models_answer_gets_no_badge_from_one_that_was_only_fetched_for_it(cast, approve, model, monkeypatch):
    lesser = Candidate(label="Dogs", intent="approved", odds=0.2, values={"answer": approve().pk})
    best = Candidate(label="A greeting", intent="greeting", odds=0.7)
    monkeypatch.setattr(ranker, "rank", lambda request: (Tier.SURE, [best, lesser]))
    model.script(final("Hello!"))
    run = chat.ask(cast.employee.user, "Hello")
    assert run.steps.filter(action=steps.ACTION).exists() and (run.answer, steps.badges(run)) == ("Hello!", [])


def test_a_follow_up_gets_none(cast, approve, labelled):
    approve("And for contractors?")
    first = chat.ask(cast.employee.user, labelled("none | Is there a gym?"))
    run = chat.ask(cast.employee.user, labelled("> none | And for contractors?"), first.conversation)
    assert "Fridays" not in run.answer


def test_without_the_models_only_hrs_own_wordings_are_sure(approve, monkeypatch):
    def unavailable(name):
        raise encoders.ModelUnavailable(name)

    monkeypatch.setattr(encoders, "embedder", unavailable)
    answer = approve("Are dogs allowed?", other_wordings="Is the site dog-friendly?")
    [own], [near] = (finding.odds(text, [answer]) for text in ("is the site dog friendly", "Dogs allowed on Mondays?"))
    assert own > ranker.SURE > near > ranker.WORTH_OFFERING


def test_a_correction_is_repeated_to_its_asker_alone_until_the_policies_change(cast):
    question, text = "Is there a shower in the office?", "Yes, in the basement."
    services.send_correction(chat.ask(cast.employee.user, question), text, actor=cast.hr.user)
    again = chat.ask(cast.employee.user, "Does the office have a shower?")
    assert (again.outcome, again.answer.endswith(text)) == ("answered", True)
    assert "basement" not in Mask(again).text(again.answer)
    assert "basement" not in chat.ask(cast.colleague.user, question).answer
    import_files([PolicyFile("g.md", "g.md", b"# Guide\n\nTea is free.")], actor=None)
    assert "basement" not in chat.ask(cast.employee.user, question).answer


def test_a_badge_that_a_release_stored_is_still_shown(run):
    memo = {"part": 0, "answer": 7, "on": "2026-03-02"}
    run.steps.create(number=1, action="approved_answer", action_input={"question": "Dogs?"}, data={"memo": memo})
    assert [(badge.question, str(badge.approved_on)) for badge in steps.badges(run)] == [("Dogs?", "2026-03-02")]


def test_an_answer_without_sources_is_withheld_once_a_policy_answers_its_question(cast, hr, approve):
    def upload(name, text):
        import_files([PolicyFile(name, name, text.encode())], actor=None)
        watching.check_due()
        return bool(finding.answers(Viewer.of(cast.employee.user), answer.question))

    import_files([PolicyFile("handbook.md", "handbook.md", HANDBOOK.encode())], actor=None)
    answer = approve(text="No, never.")
    watching.check_due()
    assert upload("tea.md", "# Kitchen\n\n## Tea\n\nTea and coffee are free.\n")
    assert not upload("dogs.md", "# Office\n\n## Dogs\n\nYou may bring your dog to the office on Fridays.\n")
    assert "Source changed" in hr.get("/admin/approved/approvedanswer/").text
    hr.post(f"/admin/approved/approvedanswer/{answer.pk}/", {"question": answer.question, "text": "On Fridays."})
    assert upload("bikes.md", "# Travel\n\n## Bicycles\n\nThe bicycle shed opens at seven.\n")
