"""Transcript search by whole words. Without a logged reason it finds nothing that the mask would hide."""

import re
import unicodedata

from django.db import connection
from django.db.models import BooleanField, Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL

from agents.models import Outcome, Run
from agents.oversight.review import colleagues
from agents.oversight.review.colleagues import name_parts
from agents.oversight.review.private import private_steps
from agents.oversight.review.word_index import VECTOR
from hrassist.accounts.models import User
from hrassist.text.words import unaccented

MAX_CHARACTERS = 200
MAX_TERMS = 12
MAX_PEOPLE = 500
# With more matches than this, walking back from the newest run fills a page sooner than sorting them all.
COMMON = 3000
TERM = re.compile(r"[^\W_]+")


def has_figure(query: str) -> bool:
    return any(char.isdigit() for char in query)


def matching(runs: QuerySet[Run], query: str, *, has_reason: bool = False) -> QuerySet[Run]:
    query = unicodedata.normalize("NFC", query[:MAX_CHARACTERS]).strip()
    if not query:
        return runs
    terms = [_forms(term) for term in TERM.findall(query.lower())[:MAX_TERMS]]
    if not terms or (has_figure(query) and not has_reason):
        return runs.none()
    found = (_sqlite if connection.vendor == "sqlite" else _postgresql)(terms, has_reason)
    if has_reason:
        people = _people_named(query)
        return runs.filter(found | Q(conversation__user__in=people)) if people else runs.filter(found)
    if not colleagues.names().words.isdisjoint(unaccented(form) for forms in terms for form in forms):
        return runs.none()
    # A personal matter is read only by opening it, which is logged.
    runs = runs.filter(conversation__is_confidential=False).exclude(outcome=Outcome.ESCALATED)
    # A word that is part of the asker's own name is hidden in their runs, so it cannot be found there either.
    return runs.filter(found).exclude(
        conversation__user__in=_people_with({unaccented(form) for t in terms for form in t})
    )


def _forms(term: str) -> list[str]:
    """The word, singular and plural."""
    return [term, term.removesuffix("s") if term.endswith("s") else f"{term}s"] if len(term) > 2 else [term]


def _identities() -> QuerySet[User, tuple[int, str, str, str]]:
    return User.objects.values_list("pk", "name", "username", "email")


def _people_with(words: set[str]) -> list[int]:
    found = []
    for pk, name, username, email in _identities():
        identity = f"{name} {username.partition('@')[0]} {email.partition('@')[0]}"
        is_possible = not identity.isascii() or any(word in identity.lower() for word in words)
        if is_possible and not words.isdisjoint(name_parts(identity) | set(TERM.findall(unaccented(identity)))):
            found.append(pk)
    return found


def _people_named(query: str) -> list[int]:
    wanted, parts = unaccented(query), set() if has_figure(query) else name_parts(query)
    return [
        pk
        for pk, name, username, email in _identities()
        if wanted in (unaccented(username), unaccented(email)) or (parts and parts <= name_parts(name))
    ][:MAX_PEOPLE]


def _sqlite(terms: list[list[str]], has_reason: bool) -> Q:
    words = " AND ".join("(" + " OR ".join(f'"{form}"' for form in forms) + ")" for forms in terms)
    match = words if has_reason else f"{{question answer}}: ({words})"
    hits = "SELECT rowid FROM review_words WHERE review_words MATCH %s"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM ({hits} LIMIT {COMMON})", [match])
        is_common = cursor.fetchone()[0] == COMMON
    if is_common:
        key = "SELECT id FROM review_word_keys WHERE run_id = agents_run.id"
        return Q(RawSQL(f"({key}) IN ({hits})", [match], BooleanField()))
    return Q(pk__in=RawSQL(f"SELECT run_id FROM review_word_keys WHERE id IN ({hits})", [match]))


def _postgresql(terms: list[list[str]], has_reason: bool) -> Q:
    words = " & ".join("(" + " | ".join(f"'{form}'" for form in forms) + ")" for forms in terms)

    def within(text: str) -> Q:
        return Q(RawSQL(f"{VECTOR.format(text=text)} @@ to_tsquery('simple', %s)", [words], BooleanField()))

    anywhere = within("agents_run.text || ' ' || agents_run.answer")
    is_private = Exists(private_steps().filter(run=OuterRef("pk")))
    return anywhere if has_reason else anywhere & (within("agents_run.text") | ~Q(is_private))
