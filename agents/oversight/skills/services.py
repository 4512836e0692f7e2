"""Saving, approving and retiring skills."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from agents.models import Run
from agents.oversight.cases import confidential
from agents.oversight.review.masking import HIDDEN
from agents.oversight.skills import drafting, reading
from agents.oversight.skills.finding import MAX_QUESTION_CHARACTERS
from agents.oversight.skills.models import SKILLS, Skill
from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system import generations
from hrassist.system.audit import services as audit
from hrassist.text import words

MAX_APPROVED = 200
MAX_EXAMPLES = 10


def readable_skills(user: User) -> QuerySet[Skill]:
    """A draft is still an employee's question, so it is as closed as their run."""
    return Skill.objects.filter(Q(run=None) | Q(run__in=confidential.readable_runs(user).values("pk")))


def save_draft(run: Run, *, actor: User) -> Skill:
    _require_hr(actor)
    if not confidential.readable_runs(actor).filter(pk=run.pk).exists():
        raise Refusal(_("Only someone who may review this answer can save it as a skill."))
    recipe, example = drafting.draft(run)
    with transaction.atomic():
        defaults = {"name": _("New skill"), "examples": example, "recipe": recipe.model_dump()}
        skill, is_new = Skill.objects.get_or_create(run=run, defaults=defaults)
        if is_new:
            audit.record("skills.drafted", actor=actor, subject=skill, run_id=run.pk)
    return skill


@transaction.atomic
def approve(skill: Skill, *, name: str, examples: str, actor: User) -> None:
    """Put it to use under this wording. It also rewords an approved skill, and brings back a retired one."""
    _require_hr(actor)
    if skill.run and skill.run.conversation.is_confidential:
        raise Refusal(_("Nothing is copied from a confidential conversation."))
    if Skill.objects.filter(status=Skill.Status.APPROVED).exclude(pk=skill.pk).count() >= MAX_APPROVED:
        raise Refusal(_("At most %d skills can be in use; retire one first.") % MAX_APPROVED)
    worded = Skill(name=" ".join(name.split()), examples=examples)
    _check_wording(worded, skill.recipe.get("parameters", []))
    skill.name, skill.examples = worded.name, "\n".join(worded.example_lines)
    skill.status, skill.run = Skill.Status.APPROVED, None
    skill.save()
    generations.advance(SKILLS)
    audit.record("skills.approved", actor=actor, subject=skill, examples=skill.example_lines, recipe=skill.recipe)


@transaction.atomic
def retire(skill: Skill, *, actor: User) -> None:
    """A draft is deleted, since nobody has made its words their own."""
    _require_hr(actor)
    if skill.status == Skill.Status.DRAFT:
        audit.record("skills.discarded", actor=actor, subject=skill)
        skill.delete()
    elif skill.status == Skill.Status.APPROVED:
        skill.status = Skill.Status.RETIRED
        skill.save(update_fields=["status"])
        generations.advance(SKILLS)
        audit.record("skills.retired", actor=actor, subject=skill)


def _require_hr(actor: User) -> None:
    if not actor.is_hr:
        raise Refusal(_("Skills apply to the whole company, so only HR without limits can change them."))


def _check_wording(skill: Skill, parameters: list[str]) -> None:
    lines = skill.example_lines
    if not 0 < len(skill.name) <= 80:
        raise Refusal(_("Give the skill a name of at most 80 characters."))
    if not 0 < len(lines) <= MAX_EXAMPLES or max(map(len, lines)) > MAX_QUESTION_CHARACTERS:
        raise Refusal(
            _("Give 1 to %(count)d example questions of at most %(length)d characters each.")
            % {"count": MAX_EXAMPLES, "length": MAX_QUESTION_CHARACTERS}
        )
    if HIDDEN in f"{skill.name} {skill.examples}":
        raise Refusal(_("The wording still holds a masked word (%s); reword that part.") % HIDDEN)
    for line in lines:
        if set(reading.PLACEHOLDER.findall(line)) != set(parameters):
            wanted = ", ".join(f"{{{name}}}" for name in parameters) or _("none")
            raise Refusal(_("Each example must have exactly these parameters in braces: %s.") % wanted)
        if len(words.keys(reading.PLACEHOLDER.sub(" ", line))) < 3:
            raise Refusal(_("Write each example as a whole question."))
    for text in (skill.name, *lines):
        if any(slot.kind == "person" for slot in reading.slots(reading.PLACEHOLDER.sub(" ", text))):
            raise Refusal(_("A skill is for everyone, so its name and examples cannot name a person."))
