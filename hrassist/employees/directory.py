"""Finding people by name. It holds only what everyone may see."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hrassist.employees.models import Employee
from hrassist.system import generations
from hrassist.text import calendar_names, words

LONGEST_NAME_WORDS = 6
HONORIFICS = frozenset(
    words.keys("mr mrs ms miss mx dr prof sir madam maam herr frau mme sr sra señor señora don doña san sama ji")
)


class Directory:
    def __init__(self) -> None:
        self.by_id: dict[str, int] = {}
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        current = Employee.objects.exclude(state=Employee.State.LEFT)
        for pk, employee_id, name in current.values_list("pk", "employee_id", "name").iterator():
            keys = words.keys(name)
            self.by_id[employee_id] = pk
            self._by_name[" ".join(keys)].append(pk)
            for key in set(keys):
                self._by_word[key].append(pk)
        self._spellings = list(self._by_word)

    def has_word(self, key: str) -> bool:
        return key in self._by_word

    def respell(self, key: str) -> str | None:
        """The name word that `key` is, or is one slip away from (such as a possessive with no apostrophe)."""
        for spelling in (key, key.removesuffix("s")):
            if spelling in self._by_word:
                return spelling
        if len(key) < 5:
            return None
        near = process.extract(key, self._spellings, scorer=OSA.distance, score_cutoff=1, limit=2)
        return near[0][0] if len(near) == 1 else None

    def named(self, keys: Sequence[str]) -> list[int]:
        """Those whose name is these words or, failing that, has them all."""
        if exact := self._by_name.get(" ".join(keys)):
            return exact
        return sorted(set.intersection(*(set(self._by_word.get(key, ())) for key in keys))) if keys else []

    def find(self, reference: str) -> list[int]:
        """Those whom an employee id, or all or part of a name, may mean."""
        bare = words.POSSESSIVE.sub("", reference.strip())
        for employee_id in (reference, bare, bare.upper()):
            if employee_id in self.by_id:
                return [self.by_id[employee_id]]
        keys = words.keys(reference)
        proper = [key for key in keys if key not in HONORIFICS and len(key) > 1]
        return self.named(keys) or self.named([self.respell(key) or key for key in proper])

    def names_in(self, text: str) -> Iterator[words.Word]:
        """The ids, full names, and single names that are written like one: "Mark's", but not "mark it"."""
        tokens, at = words.split(text), 0
        while at < len(tokens):
            first, length = tokens[at], 0
            for last in tokens[at : at + LONGEST_NAME_WORDS]:
                if not self.named([token.key for token in tokens[at : at + length + 1]]):
                    break
                length += 1
                if last.is_possessive:
                    break
            is_inside = text[: first.start].rstrip()[-1:].isalnum()
            is_like_name = first.is_possessive or (first.text.istitle() and is_inside)
            is_word = first.key in words.FUNCTION_WORDS or calendar_names.month_number(first.key) or len(first.key) < 2
            # A short number is far more often a quantity than somebody's id.
            is_id = first.key.upper() in self.by_id and len(first.key) > (4 if first.key.isdigit() else 1)
            if length > 1 or is_id or (length and is_like_name and not is_word):
                end = tokens[at + max(length, 1) - 1].end
                yield words.Word(text[first.start : end], first.start, end, words.fold(text[first.start : end]))
            at += max(length, 1)


directory = generations.Cached(Directory, generations.EMPLOYEES)
