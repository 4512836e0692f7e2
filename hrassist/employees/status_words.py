"""What the usual status words mean until HR says otherwise."""

import re

from hrassist.employees.models import Employee, StatusWord
from hrassist.files.tables.headers import fold

State = Employee.State

# These stand in for a status when it was not the HR system that said someone has left.
MISSING = "Missing from the full list"
MARKED = "Marked as left by HR"
REPLACED = "Id given to someone else"
UNDONE = "Added by an import that was undone"
OWN_WORDS = (MISSING, MARKED, REPLACED, UNDONE)

_CLEAR = {
    State.ACTIVE: "active, employed, current, working, onboarding, notice period, on notice, serving notice, yes, y,"
    " true, aktiv, actif, activo, activa, ativo, ativa, attivo, actief, in dienst",
    State.ON_LEAVE: "on leave, leave, leave of absence, on leave of absence, loa, paid leave, unpaid leave, maternity"
    " leave, paternity leave, parental leave, sick leave, medical leave, sabbatical, career break, furlough,"
    " furloughed, elternzeit, mutterschutz, beurlaubt, en conge, excedencia",
    State.LEFT: "left, terminated, former, former employee, ex employee, separated, dismissed, retired, deceased,"
    " exited, offboarded, ausgetreten, ausgeschieden, sorti, desligado, cessato, uit dienst",
}
# Each can describe someone who still works here: SAP's "Inactive" covers leave, and notice is served after resigning.
_UNCLEAR = {"inactive", "inaktiv", "inactif", "inactivo", "suspended", "dormant", "resigned", "leaver", "withdrawn"}
_DEFAULTS = {word.strip(): state.value for state, words in _CLEAR.items() for word in words.split(",")}
# A clear word for leaving with its reason, such as "Terminated for cause" or "Voluntarily terminated".
_LEFT_BECAUSE = re.compile(
    r"(?:(?:in)?voluntar(?:y|ily) )?(?:terminated|termed|dismissed|separated)"
    r"(?: \(?(?:(?:for|with|without) cause|(?:in)?voluntar(?:y|ily)|resigned|retired|redundancy|misconduct)\)?)?"
)
_EMPLOYMENT_TYPE = re.compile(
    r"(?:(?:permanent|(?:on )?probation(?:ary)?|temp(?:orary)?|regular|fixed ?term|confirmed|(?:full|part) ?time|casual"
    r"|contract(?:or|ual)?|intern(?:ship)?|trainee|apprentice|seasonal|freelancer?|consultant|employee|salaried|hourly"
    r"|(?:non ?)?exempt|(?:un)?befristet|probezeit|vollzeit|teilzeit|cd[id]) ?)+"
)


def key_of(word: str) -> str:
    return " ".join(re.sub(r"[-_/,]", " ", fold(word)).split())[:200]


def is_employment_type(word: str) -> bool:
    return bool(_EMPLOYMENT_TYPE.fullmatch(key_of(word)))


def is_about_activity(word: str) -> bool:
    """Whether the word is a usual one for working, being away or having gone."""
    return bool(_usual(key := key_of(word))) or key in _UNCLEAR


def _usual(key: str) -> str:
    return State.LEFT.value if _LEFT_BECAUSE.fullmatch(key) else _DEFAULTS.get(key, "")


class Meanings(dict[str, str]):
    """The state by word, as HR mapped it or else by default. It is empty for a word that is unclear."""

    def __init__(self) -> None:
        self._mapped = dict(StatusWord.objects.values_list("key", "state"))
        super().__init__({"": "", **dict.fromkeys(OWN_WORDS, State.LEFT.value)})

    def __missing__(self, word: str) -> str:
        default = State.ACTIVE.value if is_employment_type(word) else _usual(key_of(word))
        self[word] = self._mapped.get(key_of(word), default)
        return self[word]
