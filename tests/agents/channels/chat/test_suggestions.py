from agents.channels.chat.suggestions import for_viewer
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from policies.models import Rule


def test_suggestions_use_the_companys_leave_types_and_ready_sections(cast, make_chunk):
    make_chunk("Bicycle parking is in the shed.", "2.1 Bicycle Parking")
    make_chunk("The scope is everyone.", "Scope")
    make_chunk("Lock up.", "Before you go")
    make_chunk("Scooter parking is in the yard.", "Scooter parking", status="replaced")
    assert set(for_viewer(Viewer.of(cast.employee.user))) == {
        "How much annual leave do I have left?",
        "What does the handbook say about bicycle parking?",
        "Who is my manager?",
        "Set up a meeting with my manager next week",
    }


def test_only_a_manager_is_offered_a_team_question(cast):
    assert "Who reports to me?" in for_viewer(Viewer.of(cast.manager.user))
    assert "Who reports to me?" not in for_viewer(Viewer.of(cast.colleague.user))


def test_nothing_is_suggested_without_a_record_or_documents(db):
    assert for_viewer(Viewer.of(User.objects.create(username="root"))) == []


def test_only_rules_of_current_documents_are_suggested(cast, make_chunk):
    Rule.objects.create(chunk=make_chunk("A tenth of pay."), title="Standby Duty", variables={"leave": {}})
    Rule.objects.create(
        chunk=make_chunk("A fifth of pay.", status="replaced"), title="Night Duty", variables={"leave": {}}
    )
    about_duty = [text for text in for_viewer(Viewer.of(cast.employee.user)) if "duty" in text]
    assert about_duty == ["How much would I get for standby duty?"]


def test_a_subject_that_runs_through_the_library_comes_last(cast, make_chunk):
    make_chunk("Visitor badges are blue.", "Visitor badges")
    make_chunk("Hand in visitor badges at six.", "Reception")
    make_chunk("Long-stay parking is in the yard.", "Long-stay parking")
    assert [text for text in for_viewer(Viewer.of(cast.employee.user)) if "handbook say" in text] == [
        "What does the handbook say about long-stay parking?",
        "What does the handbook say about visitor badges?",
    ]
