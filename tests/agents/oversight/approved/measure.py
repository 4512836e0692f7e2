"""Run as a module, this reports how paraphrases and near misses fare, for each half of the questions."""

import os
import tomllib
from pathlib import Path

QUESTIONS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text())["questions"]
HALVES = {"tuning": QUESTIONS[::2], "held out": QUESTIONS[1::2]}


def matched(entries, kind, similarity):
    return [text for entry in entries for text in entry[kind] if similarity(text, [entry["approved"]])]


def main():
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hrassist.settings")
    django.setup()
    from agents.oversight.approved import matching

    def vectors_alone(text, phrases):
        return matching._cosine(text, phrases[0]) >= 0.85

    for half, entries in HALVES.items():
        for name, similarity in (("matcher", matching.similarity), ("cosine of 0.85 alone", vectors_alone)):
            for kind in ("same", "other"):
                total = sum(len(entry[kind]) for entry in entries)
                print(f"{half}, {name}: {len(matched(entries, kind, similarity))} of {total} “{kind}” matched")


if __name__ == "__main__":
    main()
