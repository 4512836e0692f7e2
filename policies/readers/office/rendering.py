"""anydoc's document as HTML."""

from collections.abc import Sequence
from html import escape

import anydoc

from policies.readers.tables import Budget

# anydoc does not tell raised text from the rest, so it is put between these private-use characters beforehand.
RAISED, LOWERED_AGAIN = "\uf8f0", "\uf8f1"
# And it turns a tab into a space, so each tab is replaced by this one.
TAB = "\uf8f2"

_LIST_TYPES = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


class Renderer:
    def __init__(self, document: anydoc.Document, filename: str, *, has_speaker_notes: bool) -> None:
        self._notes = {note.id: note.blocks for note in document.notes}
        self._has_speaker_notes = has_speaker_notes
        self._budget = Budget(filename)

    def blocks(self, blocks: Sequence[anydoc.Block]) -> str:
        return "".join(map(self._block, blocks))

    def cell(self, cell: anydoc.Cell, tag: str = "td") -> str:
        return f'<{tag} colspan="{cell.col_span}" rowspan="{cell.row_span}">{self.blocks(cell.blocks)}</{tag}>'

    def _block(self, block: anydoc.Block, label: str = "") -> str:
        self._budget.spend(10)
        if block.list:
            return self._list(block.list)
        if block.table:
            return self._table(block.table)
        if block.kind == "block_quote":
            # On slides, this is how anydoc gives the speaker's notes.
            return "" if self._has_speaker_notes else self.blocks(block.blocks or ())
        tag = f"h{block.level}" if block.kind == "heading" else "p"
        return f"<{tag}>{escape(label)}{self._inlines(block.content or ())}{escape(block.text or '')}</{tag}>"

    def _list(self, entries: anydoc.List) -> str:
        parts = []
        for number, item in enumerate(entries.items, entries.start):
            blocks, style = item.blocks, _LIST_TYPES.get(entries.marker)
            if not blocks:
                continue
            label = f"{item.marker_label} " if item.marker_label and style else ""
            if blocks[0].kind == "heading" or (label[:1].isdigit() and "." in label.strip(". ")):
                # Numbered headings and clauses such as 2.1 are the document's outline, not a list in it.
                label = label or (f"{number}. " if style == "1" else "")
                parts.append(self._block(blocks[0], label) + self.blocks(blocks[1:]))
            elif any(word.isalpha() and len(word) > 3 for word in label.split()):
                # "Stage 1:" is part of what the item says.
                parts.append(f"<ul><li>{self._block(blocks[0], label)}{self.blocks(blocks[1:])}</li></ul>")
            elif style:
                parts.append(f'<ol type="{style}" start="{number}"><li>{self.blocks(blocks)}</li></ol>')
            else:
                parts.append(f"<ul><li>{self.blocks(blocks)}</li></ul>")
        return "".join(parts)

    def _table(self, table: anydoc.Table) -> str:
        rows = [[slot.cell for slot in row if slot.cell] for row in table.grid]
        if table.kind == "layout":
            return "".join(self.blocks(cell.blocks) for row in rows for cell in row)
        cells = (
            "".join(self.cell(cell, "th" if number < table.header_rows else "td") for cell in row)
            for number, row in enumerate(rows)
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"

    def _inlines(self, inlines: Sequence[anydoc.Inline]) -> str:
        html = "".join(map(self._inline, inlines)).replace(LOWERED_AGAIN + RAISED, "")
        # A note follows the whole paragraph, so that it never parts a figure from its unit.
        for inline in inlines:
            if inline.kind == "note_ref" and (note := self._notes.pop(inline.note_id or "", None)):
                html += f" (Note: {' '.join(self._inlines(block.content or ()).strip() for block in note)})"
        return html.replace(RAISED, "<sup>").replace(LOWERED_AGAIN, "</sup>")

    def _inline(self, inline: anydoc.Inline) -> str:
        if inline.kind == "link" and inline.target:
            return f'<a href="{escape(inline.target.value)}">{self._inlines(inline.content or ())}</a>'
        if inline.kind == "line_break":
            return "<br>"
        if inline.kind == "checkbox":
            return "☑ " if inline.checked else "☐ "
        text, style = escape(inline.text or "").replace(TAB, " "), inline.style
        self._budget.spend(len(text))
        if style and style.strike:
            return ""
        return f"<b>{text}</b>" if style and style.bold else text
