"""A clause's full number, such as "7.3(a)", from its own and those of the headings and clauses above it."""

from collections.abc import Iterable, Sequence

from policies.readers import Block, Kind
from policies.readers.numbering import parts_of


def of_heading(labels: Iterable[str]) -> str:
    """ "IV.B" from the labels of a heading path. A dotted label is already complete."""
    full = ""
    for label in filter(None, labels):
        own = label.strip("().: ")
        full = own if not full or len(parts_of(own)) > 1 or " " in own else f"{full}.{own}"
    return full


def of_blocks(blocks: Sequence[Block], heading: str) -> list[str]:
    """For each block of a section, the clause that it is or belongs to. Empty outside any clause."""
    numbers: list[str] = []
    # The open clauses: the depth and the full number of each.
    above: list[tuple[int, str]] = []
    for block in blocks:
        depth = block.level if block.kind == Kind.ITEM else 0
        is_complete = len(parts := parts_of(block.number)) > 1 or " " in block.number
        if block.kind != Kind.ROW:
            # "(a)" may be set no deeper than its "2.1".
            is_under = bool(parts) and not is_complete and not parts[0].isdigit()
            above = [
                (at, full) for at, full in above if at < depth or (is_under and at == depth and full[-1].isdigit())
            ]
        parent = above[-1][1] if above else ""
        if parts:
            own = block.number.strip("().: ")
            is_lettered = not own.isdigit()
            number = own if is_complete else f"{parent or heading}({own})" if parent or heading or is_lettered else own
            above.append((depth, number))
        numbers.append(above[-1][1] if above else "")
    return numbers


def section_name(headings: Sequence[str], labels: Sequence[str], clauses: Iterable[str] = ()) -> str:
    """As a citation shows it: "7.3 Jury service, clause 7.3(a)"."""
    name = " › ".join(numbered(headings, labels))
    # The steps of a plain list are no clauses.
    found = [clause for clause in dict.fromkeys(clauses) if len(parts_of(clause)) > 1 or " " in clause]
    found = [c for c in found if not any(c != other and c.startswith((f"{other}(", f"{other}.")) for other in found)]
    if not found:
        return name
    listed = ", ".join(found) if len(found) < 3 else f"{found[0]} to {found[-1]}"
    word = "" if " " in found[0] else "clause " if len(found) == 1 else "clauses "
    return f"{name}, {word}{listed}".removeprefix(", ")


def numbered(headings: Sequence[str], labels: Sequence[str]) -> list[str]:
    return [f"{label} {text}".lstrip() for label, text in zip(labels or [""] * len(headings), headings, strict=True)]


def within(text: str, line_numbers: Sequence[str], spans: Iterable[tuple[int, int]]) -> list[str]:
    """The numbers of a passage's lines that these stretches touch."""
    lines = (range(text.count("\n", 0, start), text.count("\n", 0, end) + 1) for start, end in spans)
    return [line_numbers[line] for span in lines for line in span if line < len(line_numbers)]
