from dataclasses import replace

from agents.models import Outcome
from agents.reasoners.builtin.prefill.sums import formulas
from agents.tools import registry
from agents.tools.base import Request, Result, ToolContext
from hrassist.employees.access import Viewer
from policies.answers import Clause
from policies.models import Chunk
from policies.search import Hit
from tests.labelled import understanding
from training.messages import parse_line


def request_of(person, question, after=None, options=""):
    """A question with marked spans, which may continue the result `after`.

    The search is taken as given: it finds the first passage that was published.
    """
    viewer, [part] = Viewer(person.user, person), parse_line(f"sum none {options} | {question}")
    request = Request(viewer, part.text, understanding(part), {**after.memory, "intent": "sum"} if after else {})
    chunk = Chunk.objects.earliest("pk")
    hit = Hit(chunk.pk, 0, 0, 0, "Guide", tuple(chunk.headings), chunk.text, 0)
    vars(request)["clauses"] = [Clause(hit, 0, len(chunk.text), 0.95)]
    return request


def ask(person, question, after=None, options=""):
    """The result of the best candidate."""
    request = request_of(person, question, after, options)
    best = max(formulas.candidates(request), key=lambda item: item.fit, default=None)
    if best is None or best.fit < 0.62:
        return Result.say(Outcome.NOT_FOUND, "No candidate is sure.")
    results = []
    while move := formulas.work_out(replace(request, chosen=best.values), results):
        results.append(registry.call(move[1].tool, move[1].arguments, ToolContext(request.viewer)))
        if results[-1].outcome != Outcome.ANSWERED:
            break
    return results[-1]
