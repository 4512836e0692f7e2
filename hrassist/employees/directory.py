"""Finding people by name. It holds only what everyone may see."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hrassist.employees.models import Employee
from hrassist.system import generations
from hrassist.text import words

LONGEST_NAME_WORDS = 6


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
        if reference in self.by_id:
            return [self.by_id[reference]]
        return self.named([self.respell(key) or key for key in words.keys(reference)])

    def full_names_in(self, text: str) -> Iterator[str]:
        keys = words.keys(text)
        for start in range(len(keys)):
            for end in range(start + 2, min(start + LONGEST_NAME_WORDS, len(keys)) + 1):
                if (name := " ".join(keys[start:end])) in self._by_name:
                    yield name


directory = generations.Cached(Directory, generations.EMPLOYEES)
