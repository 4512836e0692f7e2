"""Chooses the words to quote: the best window, less unrelated lines, plus what introduces or qualifies it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile, takewhile

from hrassist.ml.encoders import optional
from hrassist.text import sentences
from hrassist.text.sentences import Sentence
from policies.answers import lists
from policies.passages import clause_numbers
from policies.passages.chunking import embedded_text
from policies.readers.lead_ins import is_lead_in
from policies.search import Found, Hit, ranking, shapes
from policies.search.ranking import Match

MAX_CHARACTERS = 780
# The room that a second passage's heading takes.
HEADING_CHARACTERS = 60
MAX_CONTINUATIONS = 4
# How far behind the best another window may score and still be quoted: in the same passage, and elsewhere.
SAME_PASSAGE_MARGIN = 6.0
ELSEWHERE_MARGIN = 1.5
LINE_MARGIN_LOGITS = 4.0
PARAGRAPH_MARGIN_LOGITS = 9.0

QUALIFIES = re.compile(
    r"(?:however|but|except|unless|only|otherwise|note|please note|exceptions?|this (?:does not|doesn.t|only|excludes)"
    r"|that said|provided|any excess)\b|.*\b(?:not eligible|ineligible|does not apply|excepted|exempt)\b",
    re.IGNORECASE,
)
CONTINUES = re.compile(r"(?:this|that|these|those|it|they|such|however|but|otherwise|so|then)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Extract:
    hit: Hit
    # Stretches of the passage, in order.
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def whole(cls, hit: Hit) -> "Extract":
        return cls(hit, ((0, len(hit.passage)),))

    @property
    def pieces(self) -> list[str]:
        return [self.hit.passage[start:end] for start, end in self.spans]

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]

    @property
    def quote(self) -> str:
        return self.hit.passage[self.start : self.end]

    @property
    def sentences(self) -> list[Sentence]:
        every = sentences.split(self.hit.passage)
        return [item for item in every if any(start <= item.start < end for start, end in self.spans)]

    @property
    def section(self) -> str:
        """With the numbers of its headings and clauses."""
        clauses = clause_numbers.within(self.hit.passage, self.hit.line_numbers, self.spans)
        return clause_numbers.section_name(self.hit.headings, self.hit.heading_numbers, clauses)

    def __len__(self) -> int:
        return sum(end - start for start, end in self.spans)


def extracts(found: Found) -> list[Extract]:
    """The right passage is found more surely than the right sentence, so its other likely windows are quoted too."""
    best, *others = found.matches
    beside = [match for match in others if match.row == best.row and best.score - match.score < SAME_PASSAGE_MARGIN]
    first = quote(found, [best, *beside])
    elsewhere = next((match for match in others if _is_worth_adding(found, match)), None)
    if elsewhere and len(first) + len(second := quote(found, [elsewhere])) <= MAX_CHARACTERS - HEADING_CHARACTERS:
        return [first, second]
    return [first]


def quote(found: Found, matches: list[Match]) -> Extract:
    """Matches in one passage, best first. The first is always quoted; the rest as far as there is room."""
    hit = found.hit(matches[0])
    every = sentences.split(hit.passage)
    windows = ([item for item in every if match.start <= item.start < match.end] for match in matches)
    cores = [_best_lines(found, hit, window) for window in windows]
    named = {item for item in every if shapes.names_row(found.query.text, item.text)}
    if named.intersection(item for core in cores for item in core):
        # Every window has a best row, but beside the row that was asked for those are noise.
        wanted = [
            [item for item in core if item in named or not sentences.is_table_row(item.text)] for core in cores[1:]
        ]
        cores = [cores[0], *filter(None, wanted)]
    return quote_sentences(found, hit, cores)


def quote_sentences(found: Found, hit: Hit, cores: list[list[Sentence]]) -> Extract:
    every = sentences.split(hit.passage)
    chosen: set[Sentence] = set()
    for core in cores:
        context = _context(core, every, hit.passage)
        # A rule is quoted with its exception, and a lead-in with its list, or not at all, whatever the length.
        core = [*core, *_exceptions(core, every, hit.passage), *lists.completion(found.query.text, hit, every, core)]
        for group in (core, *([item] for item in context)):
            if not chosen or sum(len(item.text) + 3 for item in chosen.union(group)) <= MAX_CHARACTERS:
                chosen.update(group)
            elif group is core:
                break
    return _of_sentences(hit, chosen)


def _of_sentences(hit: Hit, chosen: Collection[Sentence]) -> Extract:
    every = sentences.split(hit.passage)
    spans: list[tuple[int, int]] = []
    for number, item in enumerate(every):
        if item in chosen:
            start = spans.pop()[0] if number and every[number - 1] in chosen else item.start
            spans.append((start, item.end))
    return Extract(hit, tuple(spans))


def merged(extracts: list[Extract]) -> list[Extract]:
    """One extract for each passage."""
    by_chunk: dict[int, Extract] = {}
    for extract in extracts:
        if earlier := by_chunk.get(extract.hit.chunk_id):
            extract = _of_sentences(earlier.hit, [*earlier.sentences, *extract.sentences])
        by_chunk[extract.hit.chunk_id] = extract
    return list(by_chunk.values())


def continuation(found: Found, extract: Extract) -> Iterator[Extract]:
    """The rest of a list that was quoted whole, but goes on in the next passages, each of which repeats the lead-in."""
    hit, quoted, every = extract.hit, extract.sentences, sentences.split(extract.hit.passage)
    lead_ins = {
        item.text for item in quoted if is_lead_in(item.text) and {*lists.introduced(hit, every, item)} <= {*quoted}
    }
    if every[-1] not in quoted or not lead_ins:
        return
    own, is_empty_handed = found.index.rows_by_chunk[hit.chunk_id], every[-1].text.endswith(":")
    for row in range(own + 1, min(own + 1 + MAX_CONTINUATIONS, len(found.index.entries))):
        following = found.hit(Match(row, 0, 0, 0))
        if following.version_id != hit.version_id or following.headings[: len(hit.headings)] != hit.headings:
            return
        every = sentences.split(following.passage)
        if repeated := next((item for item in every if item.line == 0 and item.text in lead_ins), None):
            entries = lists.introduced(following, every, repeated)
        else:
            entries = [item for item in every if item.line == 0 and is_empty_handed]
        if entries:
            yield _of_sentences(following, entries)
        if not repeated or every[-1] not in entries:
            return


def _is_worth_adding(found: Found, match: Match) -> bool:
    """A close second that is as much about the question; a look-alike section on another subject is not."""
    best = found.matches[0]
    if match.row == best.row or not match.signs or best.score - match.score > ELSEWHERE_MARGIN:
        return False
    texts = [found.index.entries[item.row].text[item.start : item.end] for item in (match, best)]
    coverage = [found.query.coverage(found.index.entries[item.row].full_text) for item in (match, best)]
    return texts[0] != texts[1] and coverage[0] >= coverage[1] - 0.15


def _best_lines(found: Found, hit: Hit, window: list[Sentence]) -> list[Sentence]:
    """Of table rows, labelled clauses or paragraphs, only those that answer. A list stays together."""
    lines: dict[int, list[Sentence]] = {}
    for sentence in window:
        lines.setdefault(sentence.line, []).append(sentence)
    texts = [hit.passage[line[0].start : line[-1].end] for line in lines.values()]
    is_labelled = all(re.match(r"[^:.]{1,60}: ", text) for text in texts)
    if (
        len(lines) < 2
        or found.is_foreign
        or (not is_labelled and any(lists.is_item(hit.passage, item) for item in window))
    ):
        return window
    margin = LINE_MARGIN_LOGITS if is_labelled else PARAGRAPH_MARGIN_LOGITS
    coverage = [found.query.coverage(text) for text in texts]
    scores = [
        4 * share + 6 * shapes.names_row(found.query.text, text) for share, text in zip(coverage, texts, strict=True)
    ]
    if judge := optional.reranker():
        texts = [embedded_text(hit.document, hit.headings, text) for text in texts]
        logits = judge.scores(found.query.with_thread, texts, ranking.RERANKER_TOKENS)
        scores = [score + float(logit) for score, logit in zip(scores, logits, strict=True)]
    kept = [line for line, score in zip(lines.values(), scores, strict=True) if max(scores) - score < margin]
    return [sentence for line in kept for sentence in line]


def _exceptions(core: list[Sentence], every: list[Sentence], passage: str) -> list[Sentence]:
    """Qualifying sentences among the core, just after it or after the list it is in, with any list they introduce."""
    is_item = partial(lists.is_item, passage)
    first, last = every.index(core[0]), every.index(core[-1])
    nearby = [item for item in every[first : last + 4] if item.line <= core[-1].line + 1]
    nearby = [item for item in nearby if item.line == core[-1].line or not is_item(item)]
    if is_item(core[-1]) or core[-1].text.endswith(":"):
        nearby += list(dropwhile(is_item, every[last + 1 :]))[:1]
    found = [item for item in nearby if QUALIFIES.match(item.text)]
    lead_ins = [every.index(item) for item in found if item.text.endswith(":")]
    return found + [item for at in lead_ins for item in takewhile(is_item, every[at + 1 :])]


def _context(core: list[Sentence], every: list[Sentence], passage: str) -> list[Sentence]:
    """The neighbouring sentences that the quotation needs to make sense, the most needed first."""
    is_item = partial(lists.is_item, passage)
    before, after = every[: every.index(core[0])], every[every.index(core[-1]) + 1 :]
    needed = []
    if before and before[-1].line == core[0].line and CONTINUES.match(core[0].text):
        needed.append(before[-1])
    if is_item(core[0]) or sentences.is_table_row(core[0].text):
        prose = [item for item in before if not is_item(item) and not sentences.is_table_row(item.text)]
        needed += [item for item in prose[-1:] if item.text.endswith(":")]
    # A list that the quote introduces, or stops in the middle of, is finished.
    if core[-1].text.endswith(":") or (is_item(core[-1]) and any(item.text.endswith(":") for item in core)):
        for item in after:
            if not is_item(item) and not sentences.is_table_row(item.text):
                break
            needed.append(item)
    return needed
