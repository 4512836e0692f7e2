"""SmartArt, whose words are kept in a part of their own."""

from lxml.etree import _Element as Element

from policies.readers.blocks import Block, Kind, one_line
from policies.readers.word.styles import integer

DIAGRAM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def diagram_blocks(data: Element) -> list[Block]:
    """A SmartArt diagram as a list, each shape under the one that it belongs to."""
    texts = {
        point.get("modelId"): one_line(" ".join("".join(line.itertext()) for line in point.iter(_DRAWING + "p")))
        for point in data.iter(DIAGRAM + "pt")
        if point.get("type", "node") in ("node", "asst", "doc")
    }
    joins = [join for join in data.iter(DIAGRAM + "cxn") if join.get("type", "parOf") == "parOf"]
    children: dict[str | None, list[str | None]] = {}
    for join in sorted(joins, key=lambda join: integer(join.get("srcOrd"))):
        children.setdefault(join.get("srcId"), []).append(join.get("destId"))
    placed = {join.get("destId") for join in joins}
    waiting = [(key, 1) for key in reversed(texts) if key not in placed]
    blocks = []
    while waiting:
        key, depth = waiting.pop()
        if text := texts.get(key):
            blocks.append(Block(Kind.ITEM, text, depth))
        waiting += [(child, depth + bool(text)) for child in reversed(children.pop(key, []))]
    return blocks
