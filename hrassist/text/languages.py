"""Tells a text's language. English gets the benefit of the doubt, because anything else loads larger models."""

import re
import unicodedata
from functools import cache, lru_cache
from string import ascii_lowercase

from babel import Locale
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from spellchecker import SpellChecker

from hrassist.text.words import FUNCTION_WORDS, LETTERS, unaccented

ENGLISH, FILIPINO = "en", "tl"
SAMPLE_CHARACTERS = 600
# The detector's lead over English, in log odds, that a text with few foreign words needs.
CLEAR_LEAD = 6.0


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LANGUAGES = _set(
    "ar bg bn ca cs da de el en es et fa fi fr gu he hi hr hu id it ja kn ko lt lv ml mr nl no pa pl pt ro ru sk sl sr "
    "sv sw ta te th tl tr uk ur vi zh"
)
# Taglish borrows its nouns and verbs from English, so only these small words give it away.
_FILIPINO = _set(
    "akin aking ako akong ang ano anong araw ba bakit bang bawal daw dito gaano gusto hanggang ilan ilang ito iyon "
    "kailan kailangan kami kaming kapag kasi kay kayo kelan ko kong kumusta kung lang magkano mayroon meron mga naman "
    "namin nang nasaan natin ng ngayon nila niya nya paano pag pano po puwede pwede pwedeng sa saan sahod salamat si "
    "sino sweldo tayo wala walang yan yung"
)
_FILIPINO_AND_OTHERS = _set("sa si po ko ba bang kay kami lang ng ang ano dito sino ito tayo yan nang kung kong pag")
# Frequent words of other languages in Latin script that are not everyday English.
_FOREIGN = _set(
    "al como con cual cuales cuando cuanta cuantas cuanto cuantos de debo del donde el en es esta gracias hay hola la "
    "las los mi mis para por puedo que quien quiero se si su tengo tiene un una y "
    "auf bei bekomme bin bitte danke darf das dem den der des ein eine einen fur gibt habe hallo ich ist kann mein "
    "meine meinem meinen mir mit muss nicht sind und viel viele von wann welche wer werden wie wieviel wird wo zu zum "
    "au aux avec bonjour ce combien dans dois du est et il je le les merci mes mon ou peut peux puis quand quel quelle "
    "quelles quels qui sont suis sur une vous da das dos em eu meu minha na nao os posso qual quando quanto quantos "
    "quem tenho um uma che chi della devo di gli mia mio quanti sono een heb het hoe hoeveel ik krijg mijn van voor "
    "wanneer wat czy ile jak jaki jest kiedy mam moge moj nie sie att det har hur jag och hvor hvad jeg ikke "
    "nous avons sans moi votre notre nos cette pas ces wir unsere nach oder sich kein haben "
    "tenemos nuestro nuestra temos nosso nossa voce welk welke zijn niet "
    "ada apa apakah bagaimana berapa bisa dan kapan saya untuk yang bir icin kac nasil nedir"
)
_ADDRESS = re.compile(r"\S*(?:@|://|www\.)\S*")
_WORD = re.compile(rf"{LETTERS.pattern}(?:['’]{LETTERS.pattern})?")


@lru_cache(maxsize=512)
def detect(text: str) -> str:
    """An ISO 639-1 code. Terse or misspelt English is "en", and so is text without words. Taglish is "tl"."""
    text = unicodedata.normalize("NFC", text[:SAMPLE_CHARACTERS])
    text = _ADDRESS.sub(" ", text)
    written = _WORD.findall(text)
    if not text.isascii():
        other_script = sum(len(word) for word in written if "\u036f" < word[0] < "\u1e00" or word[0] > "\u2c00")
        if other_script > 0.3 * sum(map(len, written)):
            return _likeliest(" ".join(word for word in text.split() if not word.isascii()))[0]
    # Capitals amid lower case are abbreviations, which belong to no language.
    written = [word for word in written if text.isupper() or not word[:2].isupper() or len(word) == 1]
    keys = [_plain(word) for word in written]
    english = sum(key in FUNCTION_WORDS and len(key) > 2 for key in keys) + ("i" in keys) / 2
    foreign = sum(key in _FOREIGN for key in keys)
    filipino = [key for key in keys if key in _FILIPINO]
    is_filipino = not _FILIPINO_AND_OTHERS.issuperset(filipino) or (len(set(filipino)) > 1 and not foreign)
    if is_filipino and len(filipino) > max(english / 2, foreign / 1.5, len(keys) / 12):
        return FILIPINO
    if english > foreign and english >= len(keys) / 8:
        return ENGLISH
    return FILIPINO if _is_english_with_a_filipino_particle(keys, foreign) else _by_vocabulary(text, written, foreign)


def names() -> dict[str, str]:
    """The English name of each language that `detect` can give, by its code."""
    return {code: Locale(ENGLISH).languages[code] for code in _LANGUAGES} | {FILIPINO: "Filipino"}


def _is_english_with_a_filipino_particle(keys: list[str], foreign: int) -> bool:
    """For example "payday po", or "paid ba maternity leave"."""
    if foreign or not {"po", "ba", "ko"} & set(keys):
        return False
    return len(keys) > 1 and all(key in _FILIPINO or key in english_words() for key in keys)


def _by_vocabulary(text: str, written: list[str], foreign: int) -> str:
    rest = [word for word in written if len(word) > 2 and _plain(word) not in _FOREIGN]
    unknown = [word for word in rest if word.lower().replace("’", "'") not in english_words()]
    strange = [word for word in unknown if not _is_typo(word.lower())]
    known = len(rest) - len(unknown)
    # Capitalised words may be names: "Ana de la Cruz".
    uncapitalised = sum(word.islower() for word in strange)
    accented = sum(word.islower() and not word.isascii() for word in written)
    if len(written) > 1 and not foreign and all(word.istitle() for word in written):
        return ENGLISH
    if foreign:
        is_doubtful = foreign + accented + uncapitalised + len(unknown) / 2 > known
    else:
        is_doubtful = len(strange) + 2 * accented > 2 * known + (known == 1)
    if not is_doubtful:
        return ENGLISH
    language, lead = _likeliest(text)
    if language == FILIPINO and not strange:
        return ENGLISH
    return language if lead >= CLEAR_LEAD or (foreign and foreign + len(strange) > 1) else ENGLISH


def _likeliest(text: str) -> tuple[str, float]:
    scores = dict(_detector().rank(text))
    language = max(scores, key=lambda code: scores[code])
    lead = scores[language] - scores[ENGLISH]
    return (language if lead > 0 else ENGLISH), lead


def _is_typo(word: str) -> bool:
    """One slip away from an English word."""
    if not word.isascii() or len(word) > 20:
        return False
    dictionary = english_words()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        slips = [head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
        slips += [head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])]
        if not dictionary.isdisjoint(slips):
            return True
    return False


@lru_cache(maxsize=50_000)
def _plain(word: str) -> str:
    return "".join(filter(str.isalpha, unaccented(word)))


@cache
def english_words() -> frozenset[str]:
    return frozenset(SpellChecker(language="en"))


@cache
def _detector() -> LanguageIdentifier:
    detector = LanguageIdentifier.from_model_file(MODEL_FILE)
    detector.set_languages(sorted(_LANGUAGES & set(detector.labels)))
    # A copy without the other languages' tables, which are most of the model's memory.
    tables = (detector.nb_ptc, detector.nb_pc, detector.nb_classes, detector.tk_nextmove, detector.tk_output)
    return LanguageIdentifier(*tables, tk_row=detector.tk_row)
