from agents.models import Outcome
from agents.reasoners.builtin.prefill.sums.next_action import work_out
from agents.tools import registry
from agents.tools.base import Call, Request, ToolContext
from hrassist.employees.access import Viewer


def ask(person, question, after=None):
    """The calculator's last result for a question, which continues the result `after` if that is given."""
    viewer = Viewer(person.user, person)
    request = Request(viewer, question, question, after.memory if after else {}, after is not None)
    results = []
    while move := work_out(request, results):
        action = move[1]
        if not isinstance(action, Call):
            return action
        results.append(registry.call(action.tool, action.arguments, ToolContext(viewer)))
        if results[-1].outcome != Outcome.ANSWERED:
            break
    return results[-1]
