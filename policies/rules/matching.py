"""Which of a passage's rules a question means. The search has found the passage; the reranker reads its sentences."""

import math
import re
from collections.abc import Sequence

from hrassist.ml.encoders import optional
from hrassist.text import negation, sentences, words
from policies.models import Chunk, Rule
from policies.passages.chunking import embedded_text
from policies.search.ranking import RERANKER_TOKENS

# In logits: how far a paragraph without a rule must lead to be as likely as a rule, since it may only introduce one.
RULE_LEAD = 2.0
# What each word in common counts for: without the reranker, and between sentences, which it was not trained on.
LOGITS_A_WORD = 2.0


def weigh(question: str, rules: Sequence[Rule]) -> tuple[list[float], float]:
    """For rules of one passage: a weight for each, and one for none of them. The greatest is 1."""
    chunk = rules[0].chunk
    lines = list(filter(None, chunk.text.split("\n")))
    used = [text for rule in rules for text in (rule.clause, *rule.sources)]
    others = [line for line in lines if not any(line in text or text in line for text in used)]
    # The columns of one table share their clause, and differ in their titles.
    own = [rule.title if rule.expression and sentences.is_table_row(rule.clause) else rule.clause for rule in rules]
    homes = [next((line for line in lines if rule.clause in line), text) for rule, text in zip(rules, own, strict=True)]
    scores = _scores(question, chunk, list(dict.fromkeys([*own, *homes, *others])))
    # A paragraph says best what its rules are for. Their own sentences only tell them from each other.
    pairs = list(zip(own, homes, strict=True))
    close = {text: scores[text] + _in_common(question, text) for text in own}
    best = {home: max(close[text] for text, same in pairs if same == home) for home in homes}
    logits = [scores[home] + close[text] - best[home] for text, home in pairs]
    logits.append(max((scores[text] for text in others), default=-math.inf) - RULE_LEAD)
    *weights, neither = (math.exp(logit - max(logits)) for logit in logits)
    return weights, neither


def covers_columns(question: str, rule: Rule) -> bool:
    """Whether the clause names each column of the passage's tables that the question does."""
    headers = [set(words.content(header)) for header in set(re.findall(r"\| ([^|:\n]+): ", rule.chunk.text))]
    asked, own = set(words.content(question)), set(words.content(rule.clause))
    return all(header <= own for header in headers if header <= asked)


def names_an_exclusion(question: str, rule: Rule) -> bool:
    """Whether the question speaks of what another sentence leaves out: "Your commute does not count"."""
    asked, own = set(words.content(question)), set(words.content(f"{rule.chunk.section} {rule.clause}"))
    for sentence in sentences.split(rule.chunk.text):
        if sentence.text not in rule.clause and (denial := negation.find(sentence.text)):
            subject = set(words.content(sentence.text[: denial.start()].rpartition(":")[2])) - own
            if subject and len(subject & asked) >= len(subject) / 2:
                return True
    return False


def _in_common(question: str, text: str) -> float:
    return LOGITS_A_WORD * len(set(words.content(question)) & set(words.content(text)))


def _scores(question: str, chunk: Chunk, texts: list[str]) -> dict[str, float]:
    if len(texts) == 1 or (reranker := optional.reranker()) is None:
        return {text: _in_common(question, text) for text in texts}
    shown = [embedded_text(chunk.version.shown_title, chunk.headings, text) for text in texts]
    return dict(zip(texts, reranker.scores(question, shown, RERANKER_TOKENS).tolist(), strict=True))
