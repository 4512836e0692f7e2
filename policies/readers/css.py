"""Works out which of a page's own style rules hide, strike, raise or embolden each element."""

import re
from collections.abc import Iterator
from typing import Any

import cssselect2
import tinycss2
from lxml import etree

from hrassist.errors import Refusal

MAX_RULES = 2_000

Style = dict[str, str]
_PROPERTIES = {
    *("display", "visibility", "opacity", "mso-hide", "font-size", "font-weight", "vertical-align"),
    *("text-decoration", "text-decoration-line"),
}
# The page is read as a wide screen shows it.
_OTHER_MEDIA = re.compile(r"max-|prefers-|portrait|^(?!.*\b(?:screen|all)\b).*\b(?:print|speech)\b|not (?:screen|all)")
_INLINE = (float("inf"), 0, 0)


def styles(root: etree._Element, filename: str) -> dict[etree._Element, Style]:
    """The winning declarations for each element that has any. Linked style sheets are never fetched."""
    matcher, count = cssselect2.Matcher(), 0
    for sheet in root.iter("style"):
        if not _OTHER_MEDIA.search(sheet.get("media", "").lower()):
            for selector, declarations in _rules(tinycss2.parse_stylesheet(sheet.text or "", True, True)):
                if (count := count + 1) > MAX_RULES:
                    raise Refusal(f"{filename} holds more than the limit of {MAX_RULES:,} style rules for its text.")
                matcher.add_selector(selector, declarations)
    found: dict[etree._Element, Style] = {}
    for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
        applied = [(weight, rules) for weight, _, pseudo, rules in matcher.match(wrapper) if not pseudo]
        if inline := wrapper.etree_element.get("style"):
            applied.append((_INLINE, _declarations(inline)))
        ranked = sorted((each for _, rules in applied for each in rules), key=lambda each: each[0])
        if ranked:
            found[wrapper.etree_element] = {name: value for _, name, value in ranked}
    return found


def _rules(nodes: list[Any], depth: int = 0) -> Iterator[tuple[Any, list[tuple[bool, str, str]]]]:
    for node in nodes:
        if node.type == "at-rule" and node.lower_at_keyword in ("media", "layer") and node.content and depth < 5:
            if not _OTHER_MEDIA.search(_text(node.prelude)):
                yield from _rules(tinycss2.parse_rule_list(node.content, True, True), depth + 1)
        elif node.type == "qualified-rule" and (declarations := _declarations(node.content)):
            try:
                selectors = cssselect2.compile_selector_list(node.prelude)
            except (cssselect2.SelectorError, RecursionError, SyntaxError, MemoryError):
                continue  # A browser also skips a rule that it does not understand.
            yield from ((selector, declarations) for selector in selectors)


def _declarations(source: Any) -> list[tuple[bool, str, str]]:
    """Whether each is important, its name and its value."""
    return [
        (node.important, node.lower_name.removesuffix("-line"), _text(node.value))
        for node in tinycss2.parse_declaration_list(source, True, True)
        if node.type == "declaration" and node.lower_name in _PROPERTIES
    ]


def _text(tokens: list[Any]) -> str:
    """Brackets can nest without limit, so only their first level is written out."""
    flat = [inner for token in tokens for inner in (getattr(token, "content", None) or [token])]
    plain = (token for token in flat if not hasattr(token, "content") and token.type != "function")
    return str(tinycss2.serialize(plain)).strip().lower()
