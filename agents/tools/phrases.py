"""A request as a row of mentions from which a parser takes what it understands. The rest was not understood."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from agents.tools.base import Request, all_examples
from hrassist.employees.access import Viewer
from hrassist.employees.linking import Mention, link
from hrassist.system import generations
from hrassist.text import words
from policies import search


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(word.key for line in all_examples() for word in words.split(line) if word.text.islower())


def _new_linker() -> Callable[[str], list[Mention]]:
    """Links words to fields and people, with a cache: the screen, the router and each intent read the same message."""
    return lru_cache(maxsize=256)(lambda text: link(text, _everyday_words()))


_linker = generations.Cached(_new_linker, generations.EMPLOYEES)


def mentions(text: str) -> list[Mention]:
    return list(_linker()(text))


def spelled_out(viewer: Viewer, text: str) -> str:
    """The text with those of the handbook's abbreviations written out that the records do not know themselves."""
    for mention in reversed(mentions(text)):
        if mention.kind == "unknown" and len(mention.text) <= 6:
            text = text[: mention.start] + search.expand_query(viewer, mention.text) + text[mention.end :]
    return text


class Phrases:
    def __init__(self, request: Request) -> None:
        self.text = spelled_out(request.viewer, request.question)
        self.all = mentions(self.text)
        self.background = mentions(request.text.replace(request.question, " "))
        self._taken = {mention for mention in self.all if mention.means("filler")}

    def __iter__(self) -> Iterator[Mention]:
        """The mentions not yet taken, including those taken while iterating."""
        return (mention for mention in self.all if mention not in self._taken)

    def of_kind(self, kind: str) -> list[Mention]:
        return [mention for mention in self if mention.kind == kind]

    def has(self, *concepts: str) -> bool:
        return any(mention.means(*concepts) for mention in self.all)

    def take(self, *taken: Mention | None) -> None:
        self._taken.update(filter(None, taken))

    def take_all(self, *concepts: str) -> list[Mention]:
        found = [mention for mention in self if mention.means(*concepts)]
        self.take(*found)
        return found

    def after(self, mention: Mention) -> Mention | None:
        """The next mention not yet taken."""
        return next((other for other in self if other.start >= mention.end), None)

    def before(self, mention: Mention) -> Mention | None:
        return next((other for other in reversed(list(self)) if other.end <= mention.start), None)

    def neighbour(self, mention: Mention, step: int) -> Mention | None:
        """The mention right beside this one, filler included, unless punctuation parts them."""
        index = self.all.index(mention) + step
        if not 0 <= index < len(self.all):
            return None
        first, second = sorted((mention, self.all[index]), key=lambda item: item.start)
        return None if self.text[first.end : second.start].strip(" -'’") else self.all[index]
