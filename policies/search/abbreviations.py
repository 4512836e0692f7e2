"""The company's abbreviations: those its documents define, and the initials of its headings and capitalised terms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from hrassist.text.words import LETTERS, keys
from policies.search.dictionary import english

MAX_LETTERS = 6

_JOINERS = ("of", "and", "for", "from", "in", "on", "to", "at", "the", "&")
_ARTICLES = ("the", "a", "an", "your", "our", "all", "any", "this")
# A spelling dictionary admits too many pairs of letters, and too little everyday shorthand.
_TWO_LETTER_WORDS = (
    "ad ah am an as at be by do dr eg eh ex go ha he hi hm hr id ie if im in is it kg km me mr ms my no of oh ok on "
    "or pc pm re so to tv ty uh um up ur us vs we ya yo"
)
_SHORTHAND = "app asap bot btw cant dont etc faq fyi hrs ive mrs pdf pls plz thx url"

_PART = re.compile(rf"{LETTERS.pattern}(?:['’]s)?|&")
_SHORT_IN_BRACKETS = re.compile(r"\((?:the |or )?[\"“]?([A-Z][A-Za-z]{0,4}[A-Z])s?[\"”]?\)")
_LONG_IN_BRACKETS = re.compile(r"\b([A-Z]{2,6}) \(([^()\n]{5,80})\)")
_CAPITALISED = re.compile(rf"\b[A-Z][a-z]+(?:[ -](?:(?:{'|'.join(_JOINERS)}) )?[A-Z][a-z]+)+")
_JOINER = re.compile(f" (?:{'|'.join(_JOINERS)}) ")
_TOKEN = re.compile(r"(?<![\w'’@-])(?<!\w\.)[A-Za-z]{2,7}(?![\w@]|\.\w|['’](?!s\b)\w)")


class Glossary:
    """What one document teaches. Keys are lower-case abbreviations; values count the mentions of each meaning."""

    def __init__(self) -> None:
        self.defined: dict[str, Counter[str]] = defaultdict(Counter)
        self.guessed: dict[str, Counter[str]] = defaultdict(Counter)
        self.short_words: set[str] = set()

    def learn(self, headings: Sequence[str], text: str) -> None:
        everything = "\n".join([*headings, text])
        self.short_words.update(word for word in set(keys(everything)) if len(word) <= MAX_LETTERS + 1)
        for short, meaning in _definitions(everything):
            self.defined[short.lower()][meaning] += 1
        for term in (*map(_without_article, headings), *_capitalised_terms(text)):
            if all(character.isalpha() or character in " -&'’" for character in term):
                for short in _initials(_PART.findall(term)):
                    self.guessed[short][term] += 1


def expand(text: str, glossaries: Sequence[Glossary], *, keep_defined: bool = False) -> str:
    """Spell abbreviations out. `keep_defined` adds the short form after a meaning, since passages use it too."""

    def spell_out(match: re.Match[str]) -> str:
        token = match[0]
        forms = [token, token[:-1]] if token[-1] in "sS" and len(token) > 2 else [token]
        for form in forms:
            if meaning := _likeliest([glossary.defined.get(form.lower()) for glossary in glossaries]):
                if meaning.casefold() in text.casefold():
                    return token
                # "IT" is the department, but "it" is a word, and so is "IT" in a message written all in capitals.
                if (form.isupper() and not (text.isupper() and " " in text)) or not _is_english(token):
                    return f"{meaning} ({form.upper()})" if keep_defined else meaning
        if any(token.lower() in glossary.short_words for glossary in glossaries):
            return token
        for form in forms:
            meaning = _likeliest([glossary.guessed.get(form.lower()) for glossary in glossaries])
            if meaning and not _is_english(token):
                return meaning
        return token

    return _TOKEN.sub(spell_out, text)


def _likeliest(counts: list[Counter[str] | None]) -> str:
    """The meaning mentioned most. A tie gives none, because a wrong guess would answer another question."""
    mentions: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for count in filter(None, counts):
        for meaning, times in count.items():
            mentions[spelling.setdefault(meaning.casefold(), meaning)] += times
    best = mentions.most_common(2)
    return best[0][0] if best and (len(best) == 1 or best[0][1] > best[1][1]) else ""


def _initials(parts: Sequence[str]) -> set[str]:
    """With and without the joining words: "Leave of Absence" may be LOA or LA."""
    if len(parts) < 2 or parts[0].lower() in _JOINERS:
        return set()
    choices = (parts, [part for part in parts if part.lower() not in _JOINERS])
    return {"".join(part[0] for part in choice).lower() for choice in choices if 2 <= len(choice) <= MAX_LETTERS}


def _capitalised_terms(text: str) -> Iterator[str]:
    """A run of capitals may be two terms joined by "and", or begin with a word that merely opens the sentence."""
    for match in _CAPITALISED.finditer(text):
        terms = [match[0], *_JOINER.split(match[0])]
        if not text[max(0, match.start() - 2) : match.start()].strip(" \n.!?:-"):
            terms.append(match[0].partition(" ")[2])
        yield from dict.fromkeys(map(_without_article, terms))


def _without_article(term: str) -> str:
    first, _, rest = term.partition(" ")
    return rest if first.lower() in _ARTICLES else term


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    for match in _SHORT_IN_BRACKETS.finditer(text):
        before = text[max(0, match.start() - 120) : match.start()].rpartition("\n")[2].rstrip()
        parts = list(_PART.finditer(before))
        for size in range(2, len(parts) + 1):
            if match[1].lower() in _initials([part[0] for part in parts[-size:]]):
                yield match[1], before[parts[-size].start() : parts[-1].end()]
                break
    for short, meaning in _LONG_IN_BRACKETS.findall(text):
        if short.lower() in _initials(_PART.findall(meaning)):
            yield short, meaning


def _is_english(token: str) -> bool:
    return token.lower() in short_english_words()


@cache
def short_english_words() -> frozenset[str]:
    dictionary = (word for word in english() if 2 < len(word) <= MAX_LETTERS + 1)
    return frozenset((*_TWO_LETTER_WORDS.split(), *_SHORTHAND.split(), *dictionary))
