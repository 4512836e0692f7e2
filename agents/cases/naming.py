"""Whether a matter is about the person who would review it. In doubt it is: a colleague can take it instead."""

import re

from django.db.models import Exists, F, OuterRef, Q

from agents.cases.models import Case, Message
from agents.models import Run
from hrassist.accounts.models import User
from hrassist.text.words import LETTERS

# The patterns use only what Python, which matches for SQLite, and PostgreSQL read alike.
THEIR_MANAGER = r"(?<!\w)(my|our) (own |line |direct |immediate )?(manager|boss|supervisor|team lead(er)?)(?!\w)"
# Greeting or thanking the person who answered does not make a case theirs.
ADDRESSES = ("hi", "hello", "hey", "dear", "thanks", "thank you", "good morning", "good afternoon", "cheers")
NOT_ADDRESSED = "".join(f"(?<!{words} )(?<!{words}, )" for words in ADDRESSES)
# Names that are everyday words too count alone only with a capital, and not as a question's first word or a month.
EVERYDAY = frozenset(
    re.findall(
        r"\w+",
        "april august best bill black brown case chase cook dawn day drew early faith field frank grace grant gray"
        " green guy hall hill holiday hope hunt jan job joy june king lane law little long love march mark max may"
        " miles page park pat penny price ray rich rob rose short small strong sue summer ward weeks west white will"
        " winter wood young",
    )
)
NOT_A_MONTH = "".join(f"(?<!{word} )" for word in ("in", "of", "until", "since", "next", "last", "this", "[0-9]"))
NOT_A_VERB = r"(?! (I|you|we|my|our|the|it|this|that|there|they|HR|[0-9]+)(?!\w))"
NO_NAMES = frozenset(re.findall(r"\w+", "admin administrator hr team the van von der den del de la le al el mr ms dr"))


def _any_of(words: set[str]) -> str:
    return rf"(?<!\w)({'|'.join(sorted(map(re.escape, words)))})(?!\w)"


def _names(user: User, reporter: str) -> Q:
    """The condition on rows with a `text`, whose writer `reporter` leads to."""
    employee = getattr(user, "employee", None)
    whole = {" ".join(name.split()) for name in (user.name, employee.name if employee else "")}
    parts = {part for name in whole for part in LETTERS.findall(name) if len(part) > 1 and part.lower() not in NO_NAMES}
    everyday = {part.capitalize() for part in parts if part.lower() in EVERYDAY}
    marks = {user.email, *(name for name in whole if " " in name)}
    if employee:
        # An id of digits alone would match days and amounts.
        marks |= {employee.email, "" if employee.employee_id.isdigit() else employee.employee_id}
    named = Q(pk__in=[])
    if words := (marks | {part for part in parts if part.lower() not in EVERYDAY}) - {""}:
        # The look back at the first name keeps "Dear Ana Lopez" from matching at "Lopez".
        greeted = "".join(f"(?<!{word} {re.escape(name.split()[0])} )" for word in ADDRESSES for name in whole if name)
        named |= Q(text__iregex=_any_of(words)) & Q(text__iregex=NOT_ADDRESSED + greeted + _any_of(words))
    if everyday:
        plain = NOT_A_MONTH + _any_of(everyday) + NOT_A_VERB
        named |= Q(text__regex=plain) & Q(text__iregex=NOT_ADDRESSED + _any_of(everyday))
    if employee:
        named |= Q(**{f"{reporter}__employee__manager": employee}, text__iregex=THEIR_MANAGER)
    return named


def about(user: User, path: str = "") -> Q:
    """The condition on conversations, which `path` leads to, that hold a case or a confidential matter about the user.

    It reads the text each time, so it also holds for someone who gets a role later.
    """
    # Row by row, so that a page matches the pattern against its own conversations and not every confidential one.
    runs = Run.objects.filter(_names(user, "conversation__user"), conversation=OuterRef(f"{path}pk"))
    return in_a_case(user, path) | (Q(**{f"{path}is_confidential": True}) & Q(Exists(runs)))


def in_a_case(user: User, path: str = "") -> Q:
    """The part of `about` that can hold for a conversation that is not confidential."""
    written = Message.objects.filter(_names(user, "author"), is_from_hr=False).values("case__conversation")
    # Chosen by id first, so that the database does not match the pattern against every question ever asked.
    attached = Run.objects.filter(
        _names(user, "conversation__user"),
        conversation__in=Case.objects.filter(transcript_until__isnull=False).values("conversation"),
        conversation__cases__transcript_until__gte=F("created_at"),
    )
    return Q(**{f"{path}pk__in": written}) | Q(**{f"{path}pk__in": attached.values("conversation")})
