"""Tells what one clause does: grant something to some people, demand something of them, or shut them out."""

import re
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

from hrassist.text import negation
from policies.rules.conditions import Condition
from policies.rules.eligibility import phrases
from policies.rules.eligibility.phrases import PEOPLE

MAX_CHARACTERS = 700
MAX_GROUPS = 4

_ADVERB = r"(?:(?:also|only|not|never|still|generally|normally|automatically|immediately|however|therefore|then),? )*"
_BE = rf"(?:is|are|isn.t|aren.t|becomes?|remains?|(?:will|shall|may|can|cannot|would) {_ADVERB}(?:be|become)) {_ADVERB}"
# The benefit comes first, and the people after.
OFFERED = re.compile(
    rf"\b(?:{_BE}(?:available|open|offered|granted|paid|payable|provided|given|limited|restricted|reserved|extended"
    r"|applicable|awarded|allowed|permitted|availed(?: of)?|taken|used|claimed)(?: only)? (?:to|for|by)"
    rf"|(?:is|are) {_ADVERB}for|(?:do(?:es)? not |doesn.t |only )?(?:appl(?:y|ies)(?: only)? to|covers?)|excludes) ",
    re.I,
)
PROVIDES = re.compile(
    rf"\b(?:provides?|offers?|grants?|gives?|pays?|reimburses?|extends?)\b(?P<benefit>.{{3,160}}?) (?:to|for) "
    rf"(?=(?:[\w-]+,? ){{0,5}}{PEOPLE}\b)",
    re.I,
)
DEMANDS = re.compile(
    r"\b(?:must|needs?(?: to)?|(?:is|are) required to|should|ha(?:ve|s) to|requires?)\b|^(?:eligibility|who)[\w ]*:",
    re.I,
)
OF_ELIGIBILITY = re.compile(r"\b(?:eligib|qualif|to (?:apply|participate|join|receive|avail|be considered))", re.I)
HAS = re.compile(
    rf"\b(?:{_BE}(?:(?:in)?eligible|entitled|covered|excluded|enrolled|allowed|permitted|able|granted|given|paid"
    rf"|provided|offered|reimbursed|awarded)|(?:(?:do|does|will|shall) {_ADVERB}|don.t |doesn.t |won.t )?"
    rf"(?:receives?|gets?|earns?|accrues?|(?<!to )qualif(?:y|ies)|enjoys?|fly|participate)"
    rf"|(?:may|can|cannot|can.t|must not)(?! \d)(?: not)?)\b",
    re.I,
)
BEGINS = re.compile(r"\b(?:begins?|starts?|commences?|available|payable|granted|paid|effective|applies)\b", re.I)
NEGATIVE = re.compile(rf"{negation.NOT}|\b(?:ineligible|exclude[ds])\b", re.I)
EXCEPT = re.compile(
    r"\b(?:except(?: for)?|excluding|other than|with the exception of|but not(?! until| before))\b(?P<who>[^.;)]*)",
    re.I,
)
INCLUDING = re.compile(
    r"\b(?:including|even|whether|(?P<any>regardless of|irrespective of|whatever))\b(?P<who>[^.;,)]*)", re.I
)
UNTIL = re.compile(r"\b(?:until|unless|before (?=complet|pass|the end|they|you|regulari|confirmation))", re.I)
PROVISO = re.compile(
    r"\b(?:(?:if|provided(?: that)?(?= (?:you|they|the))|as long as|so long as|who) (?P<who>[^.;]*)"
    r"|(?:subject to(?! tax)|at the discretion|with (?:[\w'’]+ ){0,4}(?:approval|consent|agreement)|unless)[^.;,]*)",
    re.I,
)
EVERYONE = re.compile(rf"\b(?:(?:all|every|any) {PEOPLE}|everyone|no (?:minimum )?service requirement)\b", re.I)
# "Managers may approve ..." gives them a duty, not a benefit.
DUTY = re.compile(
    r" ?(?:\w+ly )?(?:approve|refuse|decline|deny|require|ask (?:you|for (?:a|proof))"
    r"|be (?:extended|termin|dismiss|req)"
    r"|extend|terminate|waive|grant|exceed|take (?:no|up to \w+ days? (?:only|until)))"
)

Groups = list[list[Condition]]


@dataclass
class Statement:
    role: Literal["grants", "demands", "excludes"]
    # The words that say what is at stake.
    benefit: str
    # Whom it is about: anyone who fits one group in full.
    groups: Groups = field(default_factory=list)
    # Further demands, of each of which one condition must hold.
    extras: Groups = field(default_factory=list)
    names_everyone: bool = False

    @property
    def demands(self) -> Groups:
        """The requirements, as lists of alternatives: one condition of each list must hold."""
        if self.role == "excludes":
            return [[item.negated() for item in group] for group in self.groups] + self.extras
        return (any_of(self.groups) if self.groups else []) + self.extras


def any_of(groups: Groups) -> Groups:
    if len(groups) > MAX_GROUPS or (len(groups) > 1 and max(map(len, groups)) > MAX_GROUPS):
        return [[Condition(field="other", value="one of the groups that the clause lists")]]
    return [list(choice) for choice in product(*groups)]


def read(clause: str) -> Statement | None:
    if len(clause) > MAX_CHARACTERS:
        return None
    clause = clause.replace("\0", " ").rstrip(". ")
    extras: Groups = []
    exception = ""
    if aside := INCLUDING.search(clause):
        named = [] if aside["any"] else phrases.find(aside["who"], describes_people=True)[0]
        statuses = [item for found in named for item in found.conditions if (item.field, item.op) == ("status", "is")]
        extras += [[item.model_copy(update={"op": "also"})] for item in statuses]
        clause = _without(clause, aside)
    if aside := EXCEPT.search(clause):
        exception, clause = re.split(r", (?=[a-z]+ (?:be|not)\b)", aside["who"])[0], _without(clause, aside)
        verb = HAS.search(exception)
        exception = exception[: verb.start()] if verb else exception
    clause = re.sub(r"^\(?\w{1,2}[.)]\s+", "", clause)
    if (statement := _read(clause)) is None:
        return None
    if exception and statement.role == "excludes":
        spared = [Condition(field="other", op="is_not", value=f"except{exception}"[:500].strip(" ,"))]
        statement.groups = [group + spared for group in statement.groups]
    elif exception:
        extras += Statement("excludes", "", phrases.people(exception)).demands
    statement.extras += extras
    statement.names_everyone = bool(EVERYONE.search(clause))
    return statement


def _without(clause: str, aside: re.Match[str]) -> str:
    """The clause with the aside removed. An aside in the subject ends where the verb begins."""
    verb = HAS.search(clause, aside.start(), aside.end() + 20)
    end = min(verb.start(), aside.end()) if verb else aside.end()
    return f"{clause[: aside.start()].rstrip(', (')} {clause[end:].lstrip(', )')}"


def _read(clause: str) -> Statement | None:
    has, offered, demand = HAS.search(clause), OFFERED.search(clause), DEMANDS.search(clause)
    if demand and demand[0].endswith(":") and (offered or (has and _is_people(clause[demand.end() : has.start()]))):
        demand = DEMANDS.search(clause, demand.end())  # The label only introduces a whole sentence.
    if demand and not (has and has.start() <= demand.start()):
        return _demand(clause, demand)
    if offered and not (has and has.start() < offered.start()) and _is_people(clause[offered.end() :]):
        statement = _statement(offered[0], clause[offered.end() :], clause[: offered.start()])
        if statement.role == "grants" and re.search(r"only|limited|restricted|reserved|appl", offered[0], re.I):
            statement.role = "demands"
        return statement
    if has and DUTY.match(clause, has.end()):
        return None
    if has and _is_people(subject := re.sub(r"^[^:]{1,40}: ", "", clause[: has.start()])):
        label = clause[: has.start() - len(subject)]
        verb = has[0] + " not" * bool(
            re.match(r"no\b|neither\b", subject, re.I) or re.match(" no ", clause[has.end() :])
        )
        statement = _statement(verb, subject, label + clause[has.end() :])
        if statement.role == "grants" and re.search(r"\bonly\b", subject + has[0], re.I):
            statement.role = "demands"
        return statement
    if (provides := PROVIDES.search(clause)) and not (has or offered):
        return _statement(clause[: provides.start()], clause[provides.end() :], provides["benefit"])
    if any_verb := has or offered or BEGINS.search(clause):
        statement = _statement(clause[max(any_verb.start() - 8, 0) : any_verb.end()], "", clause)
        if statement.role == "grants":
            statement.role = "demands"
        # With nobody named, "if" and "subject to" are about the procedure.
        is_about_people = any(item.field != "other" for choice in statement.demands for item in choice)
        return statement if is_about_people else None
    return None


def _is_people(text: str) -> bool:
    return bool(re.search(rf"\b{PEOPLE}\b|\b(?:parents|mothers|fathers|managers|directors)\b", text, re.I)) or bool(
        phrases.STATUS.search(text) or phrases.GRADE.search(text) or phrases.NAMED_GRADE.search(text)
    )


def _demand(clause: str, demand: re.Match[str]) -> Statement | None:
    before, after = clause[: demand.start()], clause[demand.end() :]
    wanted, *purpose = re.split(r" (?=(?:in order )?to (?:qualify|be|apply|receive|join|take|use)\b|before )", after)
    if not OF_ELIGIBILITY.search(clause):
        is_state = re.match(r" (?:have|be|first|complete|pass|at least|a minimum|\w+ (?:year|month))", after)
        if not is_state or not phrases.find(wanted, describes_people=True)[0]:
            return None
    return Statement("demands", " ".join([before, *purpose]), phrases.people(wanted))


def _statement(verb: str, who: str, rest: str) -> Statement:
    is_negative = bool(NEGATIVE.search(verb))
    if until := UNTIL.search(rest):
        awaited = re.sub(r"^ ?(?=regulari|confirmation)", "after ", rest[until.end() :])
        if (is_negative or rest[: until.start()].endswith("not ")) and (groups := phrases.people(awaited)):
            # Those who are shut out until then qualify afterwards, and the clause says nothing of anyone else.
            whom = phrases.people(who) if is_negative else []
            spared = [[item.negated() for item in group] for group in whom] or [[]]
            extras = [others + choice for others in spared for choice in any_of(groups)]
            if is_negative:
                return Statement("demands", rest[: until.start()], [], extras)
            return Statement("grants", rest[: until.start()], phrases.people(who), extras)
    groups, extras = phrases.people(who), []
    # What follows is about another person, such as the one referred.
    rest = re.split(
        r"\b(?:when|if|once|after) (?:someone|(?:the|a|your) (?:candidate|referr\w+|new \w+|person))", rest
    )[0]
    if proviso := PROVISO.search(rest):
        further = (
            phrases.people(proviso["who"]) if proviso["who"] else [[Condition(field="other", value=proviso[0][:500])]]
        )
        groups = [group + more for group in groups or [[]] for more in further or [[]]]
        rest = rest[: proviso.start()] + rest[proviso.end() :]
    found, masked = phrases.find(rest, describes_people=False)
    further_conditions = [condition for item in found for condition in item.conditions]
    groups = [
        group
        for group in (further_conditions + group if not who else group + further_conditions for group in groups or [[]])
        if group
    ]
    if is_negative and (leave_out := re.search(r"\b(?:more than|without|in excess)\b", masked)):
        groups = [[*group, Condition(field="other", value=rest[leave_out.start() :][:500])] for group in groups]
    return Statement("excludes" if is_negative else "grants", masked.replace("\0", ""), groups, extras)
