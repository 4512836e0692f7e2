"""Matches a question's words to merchants and categories.

It knows only the expenses that the viewer may see, so a name found only in other people's is like any unknown word.
"""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources

from django.db.models import Max
from rapidfuzz import process
from rapidfuzz.distance import OSA

from hrassist.employees.access import Viewer
from hrassist.expenses.models import Expense
from hrassist.ml.encoders import optional
from hrassist.system import generations
from hrassist.text import words

Key = tuple[str, ...]
LONGEST_NAME_WORDS = 6
REMEMBERED_VIEWERS = 32
# Categories beyond these are still found by spelling.
EMBEDDED_CATEGORIES = 200
# Unrelated single words reach about 0.5 with a small sentence encoder.
SIMILAR = 0.62
LEGAL_FORMS = frozenset(("inc", "ltd", "llc", "plc", "gmbh", "ag", "bv", "sa", "co", "corp", "com", "limited", "pty"))


@dataclass(frozen=True)
class Match:
    term: str
    # As stored; none if nothing fits.
    names: tuple[str, ...] = ()
    is_by_meaning: bool = False
    # Longer names that were not counted, as "Uber Eats" beside "Uber".
    similar: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.names[0] if len({key_of(name) for name in self.names}) == 1 else self.term


def key_of(text: str) -> Key:
    keys = [key for key in words.keys(text) if key not in ("and", "the")]
    return tuple(key[:-3] + "y" if key.endswith("ies") else key.removesuffix("s") or key for key in keys)


class Spellings:
    """Names by their words, whole or in part."""

    def __init__(self, names: Iterable[str]) -> None:
        self.all = sorted(filter(None, names))
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._by_word: dict[str, list[tuple[Key, str]]] = defaultdict(list)
        for name in self.all:
            key = key_of(name)
            # Card statements add a branch number or a legal form to the name.
            bare = key[:1] + tuple(word for word in key[1:] if word not in LEGAL_FORMS and not word.isdigit())
            for spelling in {"".join(key), "".join(bare)}:
                self._whole[spelling].append(name)
            for word in set(key):
                self._by_word[word].append((key, name))
        self._spellings = sorted({*self._whole, *self._by_word})

    def whole(self, key: Key) -> list[str]:
        return self._whole.get("".join(key), []) if key else []

    def containing(self, key: Key) -> list[str]:
        return [name for whole, name in self._by_word.get(key[0], ()) if key in _runs(whole)] if key else []

    def misspelt(self, key: Key) -> list[str]:
        typed = "".join(key)
        if len(typed) < 4:
            return []
        near = process.extract(typed, self._spellings, scorer=OSA.distance, score_cutoff=1 + (len(typed) > 7))
        # One changed letter makes another short word, so in those only a swap or a dropped letter is a slip.
        fitting = [
            (distance, spelling)
            for spelling, distance, _ in near
            if spelling[0] == typed[0] and (len(typed) > 4 or len(spelling) > 4 or sorted(typed) == sorted(spelling))
        ]
        best = [spelling for distance, spelling in fitting if distance == fitting[0][0]]
        return self.whole((best[0],)) or self.containing((best[0],)) if len(best) == 1 else []


class Names:
    def __init__(self, viewer: Viewer) -> None:
        visible = Expense.objects.visible_to(viewer)
        found = list(visible.values_list("merchant", "category", "currency").annotate(Max("date")))
        self.merchants = Spellings({row[0] for row in found})
        self.categories = Spellings({row[1] for row in found})
        self.currencies = {row[2] for row in found}
        self.last_day = max((row[3] for row in found), default=None)

    def merchant(self, term: str) -> Match:
        key = key_of(term)
        longer = self.merchants.containing(key)
        if whole := self.merchants.whole(key):
            return Match(term, tuple(whole), similar=tuple(name for name in longer if name not in whole))
        return Match(term, tuple(longer or self.merchants.misspelt(key)))

    def is_merchant(self, term: str) -> bool:
        return bool(self.merchants.whole(key_of(term)))

    def category(self, term: str) -> Match:
        key = key_of(term)
        if whole := self.categories.whole(key):
            return Match(term, tuple(whole))
        if kind := kind_of(key):
            found = self._of_kind(kind)
        elif found := self.categories.containing(key) or self.categories.misspelt(key):
            return Match(term, tuple(found))
        elif nearest := _nearest(term, self.categories.all[:EMBEDDED_CATEGORIES]):
            found = [nearest]
        elif nearest := _nearest(term, [kind["names"][0] for kind in _kinds().values()]):
            found = self._of_kind(_kind_by_name()[key_of(nearest)])
        return Match(term, tuple(found), is_by_meaning=True)

    def _of_kind(self, kind: str) -> list[str]:
        """The categories of this kind or a narrower one; failing that, of the nearest wider kind."""
        kinds = {name: _kinds_in(name) for name in self.categories.all}
        if found := [name for name, own in kinds.items() if any(kind in _widening(each) for each in own)]:
            return found
        for wider in _widening(kind):
            if found := [name for name, own in kinds.items() if wider in own]:
                return found
        return []


def names_for(viewer: Viewer) -> Names:
    return _names()(viewer, viewer.limit or viewer.is_hr, viewer.user.is_active)


def kind_of(key: Key) -> str | None:
    """The general kind of spending that these words name, forgiving one slip in a long word."""
    if key in _kind_by_name() or len(key) != 1 or len(key[0]) < 6:
        return _kind_by_name().get(key)
    singles = [name[0] for name in _kind_by_name() if len(name) == 1 and name[0][:2] == key[0][:2]]
    near = process.extractOne(key[0], singles, scorer=OSA.distance, score_cutoff=1)
    return _kind_by_name()[near[0],] if near else None


def _fresh_names() -> Callable[[Viewer, object, bool], Names]:
    # The role and the account's state are in the key because they change without an import.
    return lru_cache(REMEMBERED_VIEWERS)(lambda viewer, reach, is_active: Names(viewer))


_names = generations.Cached(_fresh_names, generations.EMPLOYEES, generations.EXPENSES)


@cache
def _kinds() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(resources.files(__package__).joinpath("categories.toml").read_text("utf-8"))


@cache
def _kind_by_name() -> dict[Key, str]:
    return {key_of(name): kind for kind, entry in _kinds().items() for name in entry["names"]}


def _widening(kind: str) -> list[str]:
    wider = _kinds()[kind].get("within")
    return [kind, *(_widening(str(wider)) if wider else [])]


def _kinds_in(category: str) -> set[str]:
    """The narrowest kinds of spending that a category names: "Travel - Hotels" is lodging, and not all of travel."""
    named = {kind for run in _runs(key_of(category)) if (kind := _kind_by_name().get(run))}
    narrow = named - {wider for kind in named for wider in _widening(kind)[1:]}
    return narrow - {"travel"} or narrow


def _runs(key: Key) -> set[Key]:
    return {key[start : start + length] for start in range(len(key)) for length in range(1, LONGEST_NAME_WORDS + 1)}


def _nearest(term: str, options: list[str]) -> str | None:
    if not options or (embedder := optional.embedder()) is None:
        return None
    vectors = embedder.queries([term, *options])
    scores = vectors[1:] @ vectors[0]
    return options[int(scores.argmax())] if scores.max() >= SIMILAR else None
