"""Words as they are compared: without case, accents or endings."""

import re
import threading
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import Stemmer

WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:['’][^\W\d_]+)*")
# For names and other places where a digit or an apostrophe parts two words.
LETTERS = re.compile(r"[^\W\d_]+")
POSSESSIVE = re.compile(r"['’]s$")

FUNCTION_WORDS = frozenset(
    """
    a about after again all also am an and any anybody anyone anything are arent as at be because been before being
    both but by can cannot cant could did didnt do does doesnt doing dont during each for from get gets getting got had
    has have havent having he her here hers him his how hows i id if ill im in into is isnt it its ive just may me might
    mine much many must my myself no nor not of off ok okay on or our ours out please pls plz s shall she should so some
    still such than that thats the their theirs them then there theres these they this those to too u up ur us very was
    we were weve what whats when whens where wheres whether which while who whom whos whose why will with wont would you
    your yours
    """.split()  # noqa: SIM905
)

_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
# Anything but spaces and punctuation, since `\w` leaves out the vowel signs of Indian scripts.
_WORD_IN_ANY_SCRIPT = re.compile(r"[^\s!-/:-@\[-`{-¿\u2000-\u206f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20]+")

_local = threading.local()


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    # Folded, without apostrophes or a possessive ending.
    key: str

    @property
    def is_possessive(self) -> bool:
        return bool(POSSESSIVE.search(self.text))


def fold(text: str) -> str:
    """Lower case without accents or apostrophes, the words one space apart."""
    return " ".join(keys(text))


def unaccented(text: str) -> str:
    """Lower case without accents. Punctuation and spacing stay."""
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))


def keys(text: str) -> list[str]:
    """The `Word.key` of each word."""
    return [_key(word) for word in WORD.findall(unicodedata.normalize("NFC", text))]


def split(text: str) -> list[Word]:
    return [Word(match[0], match.start(), match.end(), _key(match[0])) for match in WORD.finditer(text)]


def content(text: str) -> list[str]:
    """The stems of the words that carry the text's subject."""
    return [stem(key) for key in keys(text) if key not in FUNCTION_WORDS]


def search_terms(text: str, language: str) -> list[str]:
    """Stems where the language has a stemmer, and pairs of characters where it is written without spaces."""
    pairs = [run[at : at + 2] for run in _UNSPACED_SCRIPT.findall(text) for at in range(max(len(run) - 1, 1))]
    spaced = _WORD_IN_ANY_SCRIPT.findall(_UNSPACED_SCRIPT.sub(" ", text).lower())
    try:
        return [*Stemmer.Stemmer(language, 0).stemWords(spaced), *pairs]
    except KeyError:
        return [*spaced, *pairs]


@lru_cache(maxsize=100_000)
def stem(key: str) -> str:
    if not hasattr(_local, "stemmer"):  # A stemmer must not be shared between threads.
        _local.stemmer = Stemmer.Stemmer("english")
    return _local.stemmer.stemWord(key)


@lru_cache(maxsize=100_000)
def _key(word: str) -> str:
    return re.sub("['’]", "", unaccented(POSSESSIVE.sub("", word.casefold())))
