from agents.models import Outcome
from agents.tools import calculator
from agents.tools.base import Call, Request, Tool, ToolContext
from agents.tools.records.tool import query_records
from hrassist.employees.access import Viewer

TOOLS = {tool.name: tool for tool in (*calculator.AGENT.tools, Tool(query_records))}


def ask(person, question, after=None):
    """The calculator's last result for a question, which continues the result `after` if that is given."""
    viewer = Viewer(person.user, person)
    request = Request(viewer, question, question, after.memory if after else {}, after is not None)
    results = []
    while move := calculator.work_out(request, results):
        action = move[1]
        if not isinstance(action, Call):
            return action
        tool = TOOLS[action.tool]
        results.append(tool.function(ToolContext(viewer), **dict(tool.arguments(**action.arguments))))
        if results[-1].outcome != Outcome.ANSWERED:
            break
    return results[-1]
