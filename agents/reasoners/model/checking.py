"""The second call, which judges a draft's claims by the words that they cite. It sees no message and has no tools."""

import json
import re
from dataclasses import dataclass, field

from agents.core.decision import Problem, Usage
from agents.core.scratchpad import Scratchpad
from agents.reasoners.model import calls, messages
from agents.reasoners.model.claims import Draft, as_source
from hrassist.ml.llm.replies import ModelFailure

VERDICT = re.compile(r"\W*(\d{1,3})\W+(?:(yes)\W*|no\b\W*(.*))", re.IGNORECASE)
MAX_REASON_CHARACTERS = 300


@dataclass(frozen=True)
class Check:
    problems: list[Problem] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    has_verdict: bool = True


def check(draft: Draft, pad: Scratchpad) -> Check:
    if not (claims := draft.claims):
        return Check()
    results = {f"R{number}": result.reply for number, result in draft.results.items()}
    data = {
        "sources": {f"P{number}": as_source(item) for number, item in draft.passages.items()} | results,
        "statements": [
            {"number": number, "text": claim.text, "cites": [*(f"P{mark}" for mark in claim.passages), *results]}
            for number, claim in enumerate(claims, 1)
        ],
    }
    asked = [
        {"role": "system", "content": messages.prompt("check").template},
        {"role": "user", "content": messages.fenced("data", json.dumps(data, ensure_ascii=False))},
    ]
    try:
        reply, usage = calls.complete(pad, asked, [])
    except ModelFailure as failure:
        return _without_verdict(str(failure), calls.usage_of(failure))
    lines = [VERDICT.fullmatch(line) for line in reply.text.splitlines() if line.strip("` ")]
    if [line and int(line[1]) for line in lines] != list(range(1, len(claims) + 1)):
        return _without_verdict("The check's reply was not one verdict for each claim.", usage)
    problems = [
        Problem("a claim is not borne out by what it cites", f"“{claim.text}” {line[3][:MAX_REASON_CHARACTERS]}")
        for claim, line in zip(claims, lines, strict=True)
        if line and not line[2]
    ]
    return Check(problems, usage)


def _without_verdict(cause: str, usage: Usage) -> Check:
    return Check([Problem("its claims could not be checked", cause)], usage, has_verdict=False)
