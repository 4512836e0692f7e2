"""The agent that follows a skill. It only proposes: the loop calls as the asker, and checks the answer."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.oversight.approved import finding as approved
from agents.oversight.skills import finding
from agents.oversight.skills.recipes import Filling, Recipe, RecipeStep, Unfilled, places_figures_alike
from agents.oversight.skills.wording import Faults
from agents.reasoners.planning import ranker
from agents.tools import registry
from agents.tools.base import Agent, Call, Intent, Privacy, Request, Result
from policies.models import Rule

INTENT = "skill"
# Short of certain, so that the other candidates are there to be offered if the skill meets something unforeseen.
FIT = 0.85
# A skill that may not quite suit the question is offered, unless another agent is sure.
FIT_IN_DOUBT = 0.25
WITHDRAWN = "HR has withdrawn those steps since I offered them. Please ask your question again."


def _candidates(request: Request) -> list[Candidate]:
    if request.before or (match := finding.find(request.text)) is None or Faults().of(match.skill):
        return []
    filling = Filling(request.text, match.values, {})
    for step in Recipe.model_validate(match.skill.recipe).steps:
        if step.tool not in registry.skill_steps() or _has_approved_answer(request, step, filling):
            return []
    # The run gets its own copy, so that a change to the skill cannot reach it halfway.
    values = {"name": match.skill.name, "recipe": match.skill.recipe, "values": match.values}
    fit = FIT if match.is_sure else FIT_IN_DOUBT
    return [Candidate(label=match.skill.name, fit=fit, values=values, preview="The steps that HR approved for this.")]


def _has_approved_answer(request: Request, step: RecipeStep, filling: Filling) -> bool:
    """HR's own answer outranks the handbook's."""
    if not registry.tools()[step.tool].answers_from_policies:
        return False
    found = approved.answers(request.viewer, filling.fill(step.arguments["question"]))
    return any(odds >= ranker.SURE for _answer, odds in found)


def _follow(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    steps, name = Recipe.model_validate(request.chosen["recipe"]).steps, request.chosen["name"]
    # A choice can be taken long after it was offered.
    if not results and not finding.is_approved(request.chosen["recipe"]):
        return f"HR has withdrawn the skill “{name}”.", Result.say(Outcome.NOT_FOUND, WITHDRAWN)
    if len(results) == len(steps):
        shown = [result for step, result in zip(steps, results, strict=True) if step.is_shown]
        reply = "\n\n".join(dict.fromkeys(result.reply for result in shown if result.reply))
        whole = Result(observation="As the steps gave it.", reply=reply, memory=shown[-1].memory)
        return (f"The skill “{name}” has no more steps, so I join their results.", whole) if len(shown) > 1 else None
    step = steps[len(results)]
    filling = Filling(request.text, request.chosen["values"], dict(enumerate(result.memory for result in results)))
    try:
        arguments = filling.fill(step.arguments)
        _check_formula(request, step, arguments)
    except Unfilled:
        missed = Result(outcome=Outcome.NOT_FOUND, observation="The skill does not suit this question.")
        return f"The next step of the skill “{name}” is not as HR approved it, so I stop.", missed
    thought = f"HR approved the skill “{name}” for this kind of question, so I take its next step."
    return thought, Call(step.tool, arguments)


def _check_formula(request: Request, step: RecipeStep, arguments: dict[str, Any]) -> None:
    if not step.formula:
        return
    rule = Rule.objects.visible_to(request.viewer).filter(pk=arguments["rule"], title=step.formula).first()
    if not rule or (step.checks_figures and not places_figures_alike(rule, request.text, arguments.get("figures", {}))):
        raise Unfilled


AGENT = Agent(
    name="skills",
    label=_("Skills"),
    # Its own steps only repeat those of the tools, each of which declares what is private.
    privacy=Privacy.OPEN,
    persona="Follows the steps that HR approved for a kind of question.",
    tools=[],
    intents=[
        Intent(
            INTENT,
            "a question that HR has a skill for",
            (),
            _follow,
            _candidates,
            ranks_itself=True,
            is_verbatim=True,
            spans_parts=True,
        )
    ],
    # A language model cannot call it.
    is_in_use=lambda: False,
)
