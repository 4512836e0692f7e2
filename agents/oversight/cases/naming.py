"""Whom a matter is kept from: those whom the employee chose, and the subject of a confidential report."""

import re

from django.db.models import Exists, OuterRef, Q, Value

from agents.models import Outcome, Run, Step
from agents.oversight.cases.models import Case, Message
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


# What shows that a sentence is said to someone.
SPOKEN = r"(?<!\w)(you|your|please|thanks)(?!\w)"


def _any_of(words: set[str]) -> str:
    return rf"(?<!\w)({'|'.join(sorted(map(re.escape, words)))})(?!\w)"


def _whole_names(user: User) -> set[str]:
    employee = getattr(user, "employee", None)
    return {" ".join(name.split()) for name in (user.name, employee.name if employee else "")}


def _name_parts(user: User) -> set[str]:
    parts = {part for name in _whole_names(user) for part in LETTERS.findall(name)}
    return {part for part in parts if len(part) > 1 and part.lower() not in NO_NAMES}


def _only_addresses(user: User) -> Q:
    """The `text` has the name once, set off by a comma, in a question, an exclamation or a sentence said to them."""
    if not (parts := _name_parts(user)):
        return Q(pk__in=[])
    part, within = _any_of(parts), r"[^.!?\n]*"
    name = rf"{part}( {part})*"
    last = rf", *{name} *[?!]|{SPOKEN}{within}, *{name} *(\.|\n|$)"
    first = rf"(^|[.!?\n] *){name}, (?!(my|our|who) ){within}(\?|{SPOKEN})"
    twice = rf"{part}\W+(?!{part})\w(.|\n)*{part}"
    return Q(text__iregex=f"{last}|{first}") & ~Q(text__iregex=f"{twice}|{THEIR_MANAGER}")


def _names(user: User, reporter: str) -> Q:
    """The condition on rows with a `text`, whose writer the prefix `reporter` leads to."""
    employee = getattr(user, "employee", None)
    whole, parts = _whole_names(user), _name_parts(user)
    everyday = {part.capitalize() for part in parts if part.lower() in EVERYDAY}
    identifiers = {user.email, *(name for name in whole if " " in name)}
    if employee:
        # An id of digits alone would match days and amounts.
        identifiers |= {employee.email, "" if employee.employee_id.isdigit() else employee.employee_id}
    named = Q(pk__in=[])
    if words := (identifiers | {part for part in parts if part.lower() not in EVERYDAY}) - {""}:
        # The look back at the first name keeps "Dear Ana Lopez" from matching at "Lopez".
        greeted = "".join(f"(?<!{word} {re.escape(name.split()[0])} )" for word in ADDRESSES for name in whole if name)
        named |= Q(text__iregex=_any_of(words)) & Q(text__iregex=NOT_ADDRESSED + greeted + _any_of(words))
    if everyday:
        plain = NOT_A_MONTH + _any_of(everyday) + NOT_A_VERB
        named |= Q(text__regex=plain) & Q(text__iregex=NOT_ADDRESSED + _any_of(everyday))
    if employee:
        named |= Q(**{f"{reporter}employee__manager": employee}, text__iregex=THEIR_MANAGER)
    return named


def is_named(user: User, text: str, *, reporter: User) -> bool:
    return User.objects.filter(pk=reporter.pk).annotate(text=Value(text)).filter(_names(user, "")).exists()


def kept_from(user: User, path: str = "") -> Q:
    """The condition on conversations, which `path` leads to, with a case that is noted as closed to the user."""
    return Q(**{f"{path}pk__in": Case.objects.filter(kept_from=user).values("conversation")})


def about(user: User, path: str = "") -> Q:
    """The condition on conversations whose report names the user. It is meant for confidential ones.

    It reads the text each time, so it also holds for someone who gets the role later. Until HR first answers, the
    employee may still be saying whom it is about, so a name counts unless they only address that person. After
    that, only a new disclosure counts.
    """

    def in_report(conversation: str) -> Q:
        here, when = OuterRef(conversation), OuterRef("created_at")
        has_answered = Message.objects.filter(case__conversation=here, author=user, created_at__lt=when)
        has_ended = Case.objects.filter(conversation=here, report_until__lt=when)
        return Q(~Exists(has_answered), ~Exists(has_ended))

    before = {"created_at__lt": OuterRef("created_at")}
    here = OuterRef("case__conversation")
    run_follows = Q(Exists(Case.objects.filter(conversation=OuterRef("conversation"), **before)))
    message_follows = Q(Exists(Message.objects.filter(case__conversation=here, **before))) | Q(
        Exists(Run.objects.filter(conversation=here, **before))
    )
    addresses = _only_addresses(user)
    screened = Step.objects.filter(run=OuterRef("pk"), action="screen", data__result__outcome=Outcome.ESCALATED.value)
    # Row by row, so that a page matches the pattern against its own conversations and not every confidential one.
    asked = Run.objects.filter(
        _names(user, "conversation__user__"),
        (in_report("conversation") & ~(run_follows & addresses)) | Q(Exists(screened)),
        conversation=OuterRef(f"{path}pk"),
    )
    written = Message.objects.filter(
        _names(user, "author__"),
        in_report("case__conversation") & ~(message_follows & addresses),
        case__conversation=OuterRef(f"{path}pk"),
        is_from_hr=False,
    )
    return Q(Exists(asked)) | Q(Exists(written))
