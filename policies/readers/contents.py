"""Drops contents lists, which match many questions and answer none."""

import re

from policies.readers.blocks import Block, Kind
from policies.readers.numbering import split_number

MAX_ENTRY_CHARACTERS = 250
MIN_UNLABELLED_ENTRIES = 3

_LABEL = re.compile(
    r"(?:table of )?contents?|toc|index|on this page|in this (?:document|section|guide)|inhalt(?:sverzeichnis)?"
    r"|[ií]ndice|(?:tabla de )?contenidos?|sommaire|table des matières|sumário|inhoud(?:sopgave)?"
    r"|(?:talaan ng )?(?:mga )?nilalaman",
    re.IGNORECASE,
)
_PAGE = re.compile(r"(?<=[\s.…])\d{1,4}$")
_LEADER = re.compile(r"(?:\. ?\. ?\.|…) ?\d{1,4}$")


def drop_contents(blocks: list[Block]) -> list[Block]:
    last_seen = {_key(block.text): at for at, block in enumerate(blocks) if len(block.text) <= MAX_ENTRY_CHARACTERS}
    last_seen.pop("", None)

    def points_ahead(at: int) -> bool:
        text = blocks[at].text
        return any(last_seen.get(_key(name), 0) > at for name in (text, _PAGE.sub("", text)))

    kept: list[Block] = []
    at = 0
    while at < len(blocks):
        is_labelled = bool(_LABEL.fullmatch(blocks[at].text.rstrip(": ")))
        start = end = at + is_labelled
        while end < len(blocks) and len(blocks[end].text) <= MAX_ENTRY_CHARACTERS:
            block = blocks[end]
            # Without a label, a list that names later sections may be the policy's own list of, say, kinds of leave.
            if not (_is_jump(block) or _LEADER.search(block.text) or (is_labelled and points_ahead(end))):
                break
            end += 1
        count = end - start
        # Dotted lines also lead to prices, and those name no later section.
        confirmed = sum(_is_jump(blocks[entry]) or points_ahead(entry) for entry in range(start, end))
        is_contents = count > 0 if is_labelled else count >= MIN_UNLABELLED_ENTRIES and 2 * confirmed >= count
        is_left_over = is_labelled and end < len(blocks) and blocks[end].kind == Kind.HEADING
        is_left_over = is_left_over and (blocks[at].kind != Kind.HEADING or blocks[end].level <= blocks[at].level)
        end = max(end, at + 1)
        if not (is_contents or is_left_over):
            kept += blocks[at:end]
        at = end
    return kept


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, split_number(text)[1].casefold()))


def _is_jump(block: Block) -> bool:
    """Nothing but a link to a place in the same document."""
    if block.kind == Kind.HEADING or not block.links or not all(link.url.startswith("#") for link in block.links):
        return False
    linked = _key(" ".join(link.text for link in block.links))
    return linked in (_key(block.text), _key(_PAGE.sub("", block.text)))
