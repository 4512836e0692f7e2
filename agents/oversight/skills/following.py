"""Follows a skill in place of planning. It only proposes: the loop calls as the asker, and checks the answer."""

from typing import Any

from agents.core import answer
from agents.core.decision import Decision
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep, result_of
from agents.models import Outcome
from agents.oversight.approved import answering as approved
from agents.oversight.skills import matching
from agents.oversight.skills.recipes import Filling, Recipe, RecipeStep, Unfilled, places_figures_alike
from agents.oversight.skills.state import ChosenSkill, SkillState
from agents.tools import registry
from agents.tools.base import Call, Result, Standing
from policies.models import Rule


def decide(pad: Scratchpad) -> Decision | None:
    """None leaves the question to the reasoner: no skill fits, or the one that did has met something unforeseen."""
    if any(step.action in (OwnStep.PLAN, OwnStep.ANSWER) for step in pad.steps):
        return None
    own = [(step, state) for step in pad.steps if (state := SkillState.of(step))]
    if own and own[0][1].chosen:
        chosen = own[0][1].chosen
    elif match := matching.find(pad.run.text):
        chosen = ChosenSkill(id=match.skill.pk, name=match.skill.name, recipe=match.skill.recipe, values=match.values)
    else:
        return None
    results = {state.place: result for step, state in own if state.place is not None and (result := result_of(step))}
    try:
        return _next(pad, chosen, results)
    except Unfilled:
        return None


def _next(pad: Scratchpad, chosen: ChosenSkill, results: dict[int, Result]) -> Decision | None:
    steps, name = Recipe.model_validate(chosen.recipe).steps, chosen.name
    memories = {place: result.memory for place, result in results.items() if result.outcome == Outcome.ANSWERED}
    replies: list[Result] = []
    memory: dict[str, Any] = {}
    is_refused = False
    for place, step in enumerate(steps):
        if is_refused:  # What only led up to the refused reply is left out; the question's other parts go on.
            is_refused = not step.is_shown
            continue
        if (result := results.get(place)) is None:
            arguments = Filling(pad.run.text, chosen.values, memories).fill(step.arguments)
            if step.tool not in registry.skill_steps() or not _is_as_approved(pad, step, arguments):
                return None
            state = SkillState(skill=chosen.id, place=place)
            if not results:
                state = state.model_copy(update={"chosen": chosen})
            thought = f"HR approved the skill “{name}” for this kind of question, so I take its next step."
            return Decision(thought, Call(step.tool, arguments), state)
        is_refusal = result.outcome in (Outcome.DENIED, Outcome.DECLINED) and result.standing != Standing.TENTATIVE
        if not is_refusal and (result.outcome != Outcome.ANSWERED or (step.is_shown and not result.reply)):
            return None
        if is_refusal or step.is_shown:
            replies.append(result)
            intent = registry.skill_steps()[step.tool].intent
            memory = {"question": pad.run.text, **result.memory, "intent": intent, "asked_back": False}
        is_refused = is_refusal and not step.is_shown
    thought = f"The skill “{name}” has no more steps, so I put the answer together."
    return Decision(thought, answer.compose(replies), SkillState(skill=chosen.id, memory=memory))


def _is_as_approved(pad: Scratchpad, step: RecipeStep, arguments: dict[str, Any]) -> bool:
    if registry.tools()[step.tool].answers_from_policies:
        # HR's own answer outranks the handbook's, and planning is the way to it.
        return approved.find(pad.viewer, arguments["question"]) is None
    if not step.formula:
        return True
    rule = Rule.objects.visible_to(pad.viewer).filter(pk=arguments["rule"], title=step.formula).first()
    if rule is None:
        return False
    return not step.checks_figures or places_figures_alike(rule, pad.run.text, arguments.get("figures") or {})
