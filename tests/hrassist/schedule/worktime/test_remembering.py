from agents.services import ask
from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.schedule.worktime.models import Preference
from hrassist.system.audit.models import AuditContent
from tests.scripted_model import call, calls, final, own_manager


def kept(employee):
    return sorted(map(str, employee.preferences.all()))


def test_preferences_are_remembered_replaced_listed_and_forgotten_in_chat(cast):
    user = cast.employee.user
    assert "No meetings before 10:00" in ask(user, "No meetings before 10, and keep Fridays free").answer
    ask(user, "no meetings before 9:30")
    assert "only word my replies in English" in ask(user, "Answer me in German").answer
    assert kept(cast.employee) == ["German", "No meetings before 09:30", "No meetings on Fridays"]
    assert "German" in ask(user, "What do you remember about me?").answer
    assert "nothing saved" in ask(cast.colleague.user, "What do you remember about me?").answer
    ask(user, "Meetings on Fridays are fine again")
    assert kept(cast.employee) == ["German", "No meetings before 09:30"]
    assert "I have forgotten" in ask(user, "Forget my preferences").answer
    assert kept(cast.employee) == []
    audited = str(list(AuditContent.objects.filter(entry__event__startswith="worktime").values_list("details")))
    assert "language" in audited
    assert "German" not in audited


def test_a_model_saves_the_language_and_is_then_told_it(cast, model):
    model.script(calls(call("my_preferences")))
    answer = ask(cast.employee.user, "Answer me in German").answer
    assert kept(cast.employee) == ["German"]
    assert "only word my replies" not in answer
    model.script(own_manager(), final("Odile Marchetti."))
    ask(cast.employee.user, "Who is my manager?")
    assert "answered in German" in model.requests[-1].body["messages"][0]["content"]


def test_a_reasoner_cannot_save_what_the_employee_did_not_say(cast):
    context = ToolContext(Viewer.of(cast.employee.user), message="What does the handbook say about Fridays?")
    result = registry.call("my_preferences", {"part": "keep Fridays free"}, context)
    assert (result.outcome, result.effects) == ("clarify", [])


def test_the_tool_itself_writes_nothing(cast):
    result = registry.call("my_preferences", {}, ToolContext(Viewer.of(cast.employee.user), message="I work 8 to 4"))
    assert result.effects
    assert not Preference.objects.exists()


def test_an_account_without_a_record_is_told_why(db):
    context = ToolContext(Viewer.of(User.objects.create(username="root")), message="I work 8 to 4")
    assert "no employee record" in registry.call("my_preferences", {}, context).reply


def test_a_preference_beside_a_question_is_saved_and_the_question_answered(cast):
    user, manager = cast.employee.user, cast.employee.manager.name
    assert manager in ask(user, "No meetings before 10. Who is my manager?").answer
    assert manager in ask(user, "Who is my manager? Keep Fridays free.").answer
    assert kept(cast.employee) == ["No meetings before 10:00", "No meetings on Fridays"]
