"""An answer's Markdown as HTML.

Answers hold text from documents and language models, so raw HTML and images are off.
The only links are the citation marks, which lead to this site, and the addresses that the run's tools vouched for.
"""

import re
from collections.abc import Mapping
from typing import Any

from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, link
from markdown_it.token import Token

from agents.core.steps import result_of
from agents.display.charts import render_charts
from agents.display.tables import with_whole_tables
from agents.models import Run, Step
from agents.tools.markup import tables_in
from hrassist.text import sentences, words

CITATION_MARK = re.compile(r"\[([1-9][0-9]{0,2})\]")
MULTIPLICATION = re.compile(r"(?<=[0-9)])\*(?=[0-9(])")
LINKABLE = re.compile(r"https?://|mailto:|/(?![/\\])", re.IGNORECASE)
# Not after a figure or a bracket, where two stars raise to a power.
BOLD = re.compile(r"(?<![\w)*\\])\*\*(?!\s)((?:\\.|[^*\\\n])+)\*\*")
WRITTEN_LINK = re.compile(r"(?<!\\)\[((?:\\.|[^\[\]\\\n])+)\]\(((?:\\.|[^()\\\s])+)\)")
ESCAPED = re.compile(r"\\([\\`*_\[\]()<>|~&#])")


def render_answer(run: Run) -> SafeString:
    return mark_safe(render_text(run.answer, run) + render_charts(run))


def parse(text: str, run: Run) -> list[Token]:
    return _markdown.parse(text, {"citations": run.citations, "links": _vouched_links(run)})


def render_text(text: str, run: Run) -> SafeString:
    """Some of the run's answer, as safe HTML with no inline style. `[1]` becomes a link to its first citation."""
    tokens = with_whole_tables(parse(text, run), run.citations)
    for token in tokens:
        # Column alignment arrives as a style attribute, which a content security policy refuses.
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        for child in token.children or ():
            if child.type == "link_open" and not str(child.attrs["href"]).startswith("/"):
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return mark_safe(_markdown.renderer.render(tokens, _markdown.options, {}))


def plain_observation(step: Step) -> str:
    """What the step saw, without the Markdown that a tool wrote for the answer."""
    text = BOLD.sub(r"\1", step.observation)
    if (result := result_of(step)) and result.citations:
        return text  # Passages are stored as they were written, so a backslash in one is the document's own.
    return ESCAPED.sub(r"\1", WRITTEN_LINK.sub(r"\1 (\2)", text))


def unrepeated_quote(citation: Mapping[str, Any], run: Run) -> str:
    """The words to show with a source: none if the answer has them. It may have skipped some in the middle."""
    quote, said = str(citation.get("quote") or ""), words.fold(CITATION_MARK.sub("", run.answer))
    pieces = [sentence.text for sentence in sentences.split(quote)]
    ends = [" ".join(table[0][1]) if (table := tables_in([end])) else end for end in (*pieces[:1], *pieces[-1:])]
    return "" if all(words.fold(end) in said for end in ends) else quote.replace(" | ", "; ")


def citation_url(citation: Mapping[str, Any]) -> str:
    """The citation's address if it is on this site, otherwise empty."""
    url = str(citation.get("url") or "")
    return url if url.startswith("/") and url_has_allowed_host_and_scheme(url, None) else ""


def _vouched_links(run: Run) -> set[str]:
    """Read through `steps.all()`, so that a page which prefetches the steps pays no query for each run."""
    if "](" not in run.answer or not run.steps_done:
        return set()
    urls = (url for step in run.steps.all() if (result := result_of(step)) for url in result.links)
    return {url for url in urls if LINKABLE.match(url)}


def _vouched_link(state: StateInline, silent: bool) -> bool:
    if not state.env["links"] or state.src[state.pos] != "[":
        return False
    label_end = state.md.helpers.parseLinkLabel(state, state.pos, True)
    if label_end < 0 or not state.src.startswith("](", label_end):
        return False
    destination = state.md.helpers.parseLinkDestination(state.src, label_end + 2, state.posMax)
    return destination.ok and destination.str in state.env["links"] and link(state, silent)


def _citation_mark(state: StateInline, silent: bool) -> bool:
    match = CITATION_MARK.match(state.src, state.pos, state.posMax)
    if not match or (number := int(match[1])) > len(state.env["citations"]):
        return False
    citation = state.env["citations"][number - 1]
    if not (url := citation_url(citation)):
        return False
    if not silent:
        label = _("Source %(number)d: %(document)s") % {"number": number, "document": citation.get("document", "")}
        link = format_html('<a class="cite" href="{}" aria-label="{}">{}</a>', url, label, number)
        token = state.push("html_inline", "", 0)
        token.content, token.meta = link, {"number": number, "url": url}
    state.pos = match.end()
    return True


def _multiplication_sign(state: StateInline, silent: bool) -> bool:
    """Markdown would read 2*3*4 as an emphasised 3, and show it as 234."""
    if not MULTIPLICATION.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "*"
    state.pos += 1
    return True


_markdown = MarkdownIt("zero", {"breaks": True}).enable(
    ["list", "blockquote", "table", "heading", "fence", "emphasis", "backticks", "newline", "escape", "entity"]
)
_markdown.inline.ruler.before("emphasis", "citation_mark", _citation_mark)
_markdown.inline.ruler.before("emphasis", "vouched_link", _vouched_link)
_markdown.inline.ruler.before("emphasis", "multiplication_sign", _multiplication_sign)
_markdown.add_render_rule("table_open", lambda *arguments: '<div class="table" tabindex="0"><table>')
_markdown.add_render_rule("table_close", lambda *arguments: "</table></div>")
