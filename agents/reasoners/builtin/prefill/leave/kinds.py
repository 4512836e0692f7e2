"""Which of HR's kinds of leave the reader's `kind` is."""

from agents.tools.base import Request
from hrassist.employees.linking.lexicon import groups_in
from hrassist.schedule.leave.kinds import is_holiday
from hrassist.schedule.leave.models import LeaveKind
from hrassist.text import words

SURE = 0.7
# Pieces of the names that HR may have given each kind.
NAMES = {
    "bereavement": ("bereave", "compassion", "funeral"),
    "parental": ("parent", "matern", "patern", "adopt"),
    "unpaid": ("unpaid", "without pay"),
    "marriage": ("marri", "wedding"),
    "carer": ("care", "depend", "family"),
    "study": ("study", "exam", "educat"),
    "in_lieu": ("lieu", "toil", "compensat", "comp "),
}
_GENERAL = frozenset(words.content("leave time day"))


def read(request: Request, label: str) -> str | None:
    """The reader's kind. It is empty for ordinary holiday, and None when in doubt."""
    odds = dict(request.understood.options.get(f"{label}.kind", {"": 1.0}))
    odds[""] = odds.get("", 0) + odds.pop("annual", 0)
    return next((kind for kind, value in odds.items() if value >= SURE), None)


def named(text: str, offered: list[LeaveKind]) -> list[LeaveKind]:
    """Those whose name, or a synonym of it, the text holds."""
    said, groups = set(words.content(text)), set(groups_in(text, "leave"))
    exact = [kind for kind in offered if (own := set(words.content(kind.label)) - _GENERAL) and own <= said]
    return exact or [kind for kind in offered if groups & set(groups_in(kind.label, "leave")[:1])]


def chosen(request: Request, label: str, offered: list[LeaveKind]) -> tuple[str | None, str]:
    """The key of one of HR's kinds, or else None and perhaps a reason."""
    kind, by_name = read(request, label), named(request.text, offered)
    fitting = [each for each in offered if is_kind(each, kind or "")] if kind is not None else []
    # The reader does not know the company's own kinds, such as casual leave, so their names count first.
    own = [each for each in by_name if not any(is_kind(each, known) for known in ("", "sick", *NAMES))]
    found = own or [each for each in fitting if each in by_name] or fitting
    if kind == "" and not own and by_name and not any(map(is_holiday, by_name)):
        found = []
    if len(found) == 1:
        return found[0].key, ""
    if kind and not found:
        name = "such" if kind == "other" else kind.replace("in_", "")
        return None, f"HR lists no {name} leave, so ask them if none of these fits."
    return None, ""


def is_kind(kind: LeaveKind, name: str) -> bool:
    if name in ("", "sick"):
        return kind.is_sickness if name else is_holiday(kind) and not is_kind(kind, "unpaid")
    return any(piece in f"{kind.label.lower()} " for piece in NAMES.get(name, ()))
