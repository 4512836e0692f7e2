"""One sentence for many rows with the same fault."""

from collections.abc import Collection
from itertools import islice

EXAMPLES = 10


def counted(kind: str, examples: Collection[str]) -> str:
    """Such as "Rows that were skipped: 2 (row 3, row 8)", without a full stop."""
    more = f" and {len(examples) - EXAMPLES:,} more" if len(examples) > EXAMPLES else ""
    return f"{kind}: {len(examples):,} ({', '.join(islice(examples, EXAMPLES))}{more})"
