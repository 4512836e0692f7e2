import pytest

from hrassist.system.audit.erasing import erase_details
from hrassist.system.audit.models import AuditEntry
from hrassist.system.audit.services import record

LIST = "/admin/agents/run/"
TRAIL = "/admin/audit/auditentry/"


def listed(client, url, **query):
    return list(client.get(url, query).context["cl"].result_list)


@pytest.mark.parametrize(
    "query",
    [
        {"q": "bicycle"},
        {"q": "basement"},
        {"q": "Bicycles park"},
        {"outcome": "not_found", "feedback": "", "from": ""},
        {"feedback": "down"},
        {"reasoner": "model"},
        {"from": "2024-05-06", "to": "2024-05-06"},
    ],
)
def test_transcripts_can_be_searched_and_filtered(hr, cast, make_run, query):
    make_run()
    wanted = make_run(
        "Where can I park a bicycle?",
        user=cast.colleague.user,
        answer="In the basement.",
        outcome="not_found",
        feedback="down",
        reasoner="model",
        created_at="2024-05-06T23:30Z",
    )
    assert listed(hr, LIST, **query) == [wanted]


def test_a_transcript_reads_from_question_through_steps_to_answer_and_sources(hr, make_run):
    cited = {"document": "Deleted handbook", "section": "Pay", "quote": "the 25th", "passage": "We pay monthly."}
    html = hr.get(f"{LIST}{make_run(citations=[{**cited, 'url': '/'}]).pk}/").text
    story = [
        "When is payday?",
        "37 ms",
        "410 tokens in, 22 out",
        "This is in the documents.",
        "Searched the policies",
        "One passage matches.",
        "<strong>25th</strong>",
        "Deleted handbook",
        "We pay monthly.",
    ]
    assert sorted(story, key=html.index) == story


def test_every_opening_is_audited_and_links_back(hr, cast, make_run):
    run = make_run()
    hr.get(LIST)
    for _ in range(2):
        hr.get(f"{LIST}{run.pk}/")
    openings = AuditEntry.objects.filter(event="transcript.opened")
    assert list(openings.values_list("actor_id", "run_id")) == [(cast.hr.user.pk, run.pk)] * 2
    trail = hr.get(TRAIL).text
    assert "Henrike Abara opened a transcript." in trail and "Tariq" not in trail
    assert f"{LIST}{run.pk}/" in trail


def test_a_matter_referred_to_a_person_is_read_only_by_opening_it(hr, make_run):
    run = make_run("Someone keeps threatening me", outcome="escalated")
    assert "threatening" not in hr.get(LIST).text + hr.get("/admin/").text
    assert "threatening" in hr.get(f"{LIST}{run.pk}/").text


def test_a_long_conversation_opens_at_the_chosen_question_for_the_same_queries(hr, make_run, count_queries):
    first = make_run("Question 0")
    hr.get(f"{LIST}{first.pk}/")  # The first visit loads the employees' names.
    few = count_queries(hr, f"{LIST}{first.pk}/")
    *_, last = [make_run(f"Question {number}", conversation=first.conversation) for number in range(1, 25)]
    assert count_queries(hr, f"{LIST}{first.pk}/") == few
    html = hr.get(f"{LIST}{last.pk}/").text
    assert "Question 24" in html
    assert "Question 0" not in html


def test_the_audit_trail_can_be_searched_and_filtered(hr, cast):
    cast.colleague.user.name = "Zoë Lind"
    given = record("role.granted", actor=None, subject=cast.colleague.user, role="hr")
    assert listed(hr, TRAIL, q="Zoë") == listed(hr, TRAIL, event="role.granted") == [given]
    assert listed(hr, TRAIL, to="2001-01-01") == []
    assert "The system gave the HR role to Zoë Lind." in hr.get(TRAIL).text


def test_unknown_and_erased_entries_still_read_as_sentences(hr, cast):
    record("desk.moved", actor=cast.hr.user, subject=cast.employee)
    erased = record("password.set", actor=cast.manager.user, subject=cast.manager.user)
    erase_details(AuditEntry.objects.filter(pk=erased.pk), actor=None, reason="Asked for")
    html = hr.get(TRAIL).text
    assert "Henrike Abara: Desk moved (Tariq Whitlock (E2))." in html
    assert "Password set. The details were erased." in html
    assert hr.get(f"{TRAIL}{erased.pk}/").status_code == 200
