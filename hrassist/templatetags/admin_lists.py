from typing import Any

from django import template
from django.utils.html import format_html, strip_tags
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst

register = template.Library()


@register.filter
def labelled(cells: list[SafeString], headers: list[dict[str, Any]]) -> list[SafeString]:
    """A row's cells, each with its column's name, which a phone shows in place of the table's head."""
    return [
        format_html('{} data-label="{}"{}', mark_safe(cell[:3]), _name(header), mark_safe(cell[3:]))
        for cell, header in zip(cells, headers, strict=True)
    ]


def _name(header: dict[str, Any]) -> str:
    return str(capfirst(strip_tags(str(header["text"]))))
