"""Signs that a question is a sum, which depend on this company's tables and units and so are in no example."""

from agents.reasoners.builtin.prefill.sums import asked as questions
from agents.reasoners.builtin.prefill.sums.choosing import COMMON, LOSING
from hrassist.text import words
from policies.audiences import PARTS
from policies.models import Rule, RuleQuerySet, Version
from policies.rules import lookups
from policies.rules.variables import variables_of

STRONG = 200.0


def evidence(text: str) -> float:
    """What to multiply the router's odds of "calculation" by: STRONG if a formula here fits the question, else 1."""
    asked = questions.read(text)
    if not asked.says(r"\b(?:i|my|they's)\b"):
        return 1.0
    held = {field.unit for field in lookups.balances_in_keys(asked.balances)}
    is_count = asked.says(r"\bhow (?:many|much)\b")
    if asked.wants in ("days", "hours") and held == {"days", "hours"} - {asked.wants}:
        return STRONG if _open_rules().filter(defines=f"leave_in_{asked.wants}").exists() else 1.0
    if held and is_count and asked.says(LOSING):
        return STRONG if _open_rules().filter(defines="leave_lost").exists() else 1.0
    distances = {given.unit for given in asked.figures} & {"miles", "kilometres"}
    if distances and asked.wants == "money" and asked.says(r"\b(?:what|how much) (?!did|have|was)"):
        taken = {item.unit for rule in _open_rules() for item in variables_of(rule).values()}
        return STRONG if distances & taken else 1.0
    if asked.says(r"\b(?:what(?:'?s| is)|how (?:big|large|much) is) my\b") and not asked.figures:
        said = set(words.content(asked.text)) - COMMON
        titles = _open_rules().filter(clause__contains=" | ").values_list("title", flat=True)
        if said and any(said == set(words.content(title)) - COMMON for title in titles) and not held:
            return STRONG
    return 1.0


def _open_rules() -> RuleQuerySet:
    """The formulas of documents that everyone may read, since the odds are shown to whoever asks."""
    unrestricted = {f"document__{part}": "" for part in PARTS}
    versions = Version.objects.in_force().filter(document__hr_only=False, document__managers_only=False, **unrestricted)
    return Rule.objects.formulas().filter(chunk__version__in=versions).usable()
