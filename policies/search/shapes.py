"""What encoders overlook in a table: that "grade B" is not "grade C"."""

import re

from hrassist.text import sentences


def names_row(question: str, line: str) -> bool:
    """Whether the question names a table row by its first cell, as "grade B" does, however short that is."""
    header, _, cell = line.partition(" | ")[0].partition(": ")
    if not cell or not sentences.is_table_row(line):
        return False
    name = rf"{re.escape(header)}\s+{re.escape(cell)}" if len(cell) < 2 or cell.isdigit() else re.escape(cell)
    return bool(re.search(rf"(?<!\w){name}(?!\w)", question, re.IGNORECASE))
