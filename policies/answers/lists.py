"""Keeps a lead-in together with the list or table that it introduces."""

from itertools import takewhile

from hrassist.text import sentences
from hrassist.text.sentences import Sentence
from policies.readers.lead_ins import is_lead_in
from policies.search import Hit, shapes


def is_item(passage: str, sentence: Sentence) -> bool:
    return passage.startswith("- ", passage.rfind("\n", 0, sentence.start) + 1)


def is_entry(passage: str, sentence: Sentence) -> bool:
    return is_item(passage, sentence) or sentences.is_table_row(sentence.text)


def introduced(hit: Hit, every: list[Sentence], lead_in: Sentence) -> list[Sentence]:
    """What the sentence introduces, as far as this passage has it. Empty if it is no lead-in."""
    if not is_lead_in(lead_in.text):
        return []
    after = [sentence for sentence in every if sentence.line > lead_in.line]
    entries = list(takewhile(lambda sentence: is_entry(hit.passage, sentence), after))
    if hit.line_numbers and (own := hit.line_numbers[lead_in.line]):
        # The next clause is no part of this one's list.
        inside = list(takewhile(lambda sentence: hit.line_numbers[sentence.line].startswith(own), entries))
        entries = inside or entries
    if entries or not after or every[every.index(lead_in) + 1] is not after[0]:
        return entries
    # A formula, an address, or the rows of a table with two columns.
    lines = list(takewhile(lambda sentence: not sentence.text.endswith((".", ":")), after))
    return lines or [sentence for sentence in after if sentence.line == after[0].line and lead_in.text.endswith(":")]


def completion(question: str, hit: Hit, every: list[Sentence], core: list[Sentence]) -> list[Sentence]:
    """What the core cannot be quoted without: all that its lead-ins introduce, and the lead-ins of its entries."""
    needed: list[Sentence] = []
    for sentence in every:
        entries = introduced(hit, every, sentence)
        if sentence in core:
            # A question about one row is answered by that row.
            needed += [row for row in entries if shapes.names_row(question, row.text)] or entries
        elif any(entry in core and is_entry(hit.passage, entry) for entry in entries):
            needed.append(sentence)
    return needed
