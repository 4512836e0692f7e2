from collections.abc import Mapping
from functools import cache

from spellchecker import SpellChecker


@cache
def english() -> Mapping[str, int]:
    """English words, and how often each occurs in a large body of everyday speech."""
    return SpellChecker(language="en").word_frequency.dictionary
