"""Web pages: finds the main content, then leaves the rest to `markup`."""

import codecs
import re

from lxml import etree

from hrassist.errors import Refusal
from hrassist.files.text_files import decode
from policies.readers.blocks import Block, Kind, one_line
from policies.readers.markup import blocks_from_html
from policies.readers.static_sites import split_front_matter

MAX_DEPTH = 200
MAX_ELEMENTS = 1_000_000

_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding) ?= ?["']?([\w-]{1,30})""", re.I)
_LEGACY = re.compile(r"cp\d|iso8859|iso2022|koi8|mac-|shift_jis|euc_|gb|big5|tis-")
# Browsers read these labels as their Windows supersets, and pages rely on it.
_SUPERSETS = {"iso8859-1": "cp1252", "iso8859-9": "cp1254", "shift_jis": "cp932", "gb2312": "gb18030"}
_NOT_CONTENT = {
    *("head", "title", "script", "style", "noscript", "template", "nav", "svg", "canvas", "iframe", "object"),
    *("select", "textarea", "dialog", "audio", "video"),
}
_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar", "doc-toc"}
_FURNITURE = {
    *("nav", "navbar", "navigation", "menu", "breadcrumb", "breadcrumbs", "toc", "table-of-contents", "footer"),
    *("sidebar", "site-header", "site-footer", "cookie-banner", "skip-link", "headerlink", "sr-only"),
}
_HIDDEN_STYLE = re.compile(
    r"(?:^|;)(?:display:none|visibility:hidden|mso-hide:all|(?:font-size|opacity):0[a-z]*(?:[;!]|$))"
)
_BOLD_STYLE = re.compile(r"font-weight:(?:bold|[6-9]00)")


def read(data: bytes, filename: str) -> list[Block]:
    title, source = split_front_matter(_decode(data, filename))
    root = _parse(source, filename)
    if root is None:
        return []
    page_title = one_line(root.findtext("head/title") or "")
    for element in [element for element in root.iter() if _is_dropped(element)]:
        element.clear(keep_tail=True)
        element.tag = "span"
    for element in root.iter("span", "b"):
        style = _style(element)
        if "line-through" in style:
            element.tag = "s"
        elif "font-weight" in style:
            element.tag = "b" if _BOLD_STYLE.search(style) else "span"
    main = next((e for e in root.iter() if e.tag == "main" or e.get("role") == "main"), root)
    if (page := root.find(".//div[@id='main-content'][@class='wiki-content group']")) is not None:
        # Confluence puts the author, attachments and comments around this, and the space's name before the title.
        main, title = page, [Block(Kind.HEADING, page_title.split(" : ", 1)[-1], 0)]
    blocks = blocks_from_html(etree.tostring(main, encoding="unicode", method="html", with_tail=False), filename)
    if not title and page_title and len(main.findall(".//h1")) != 1:
        title = [Block(Kind.HEADING, page_title, 0)]
    return title + blocks


def _decode(data: bytes, filename: str) -> str:
    """Valid UTF-8 wins over the declaration, which is often left behind when a page is saved again."""
    if declared := _CHARSET.search(data[:4096]):
        try:
            data.decode()
        except UnicodeDecodeError:
            data = _recoded(data, declared[1].decode())
    return decode(data, filename)


def _recoded(data: bytes, label: str) -> bytes:
    try:
        name = codecs.lookup(label).name
        return data.decode(_SUPERSETS.get(name, name)).encode() if _LEGACY.match(name) else data
    except (LookupError, UnicodeError):
        return data


def _parse(source: str, filename: str) -> etree._Element | None:
    if "<!ENTITY" in source:
        raise Refusal(f"{filename} declares XML entities, which web pages do not use.")
    if source.count("<") - source.count("</") > MAX_ELEMENTS:
        raise Refusal(f"{filename} holds more than the limit of {MAX_ELEMENTS:,} elements.")
    # The parser silently drops whatever lies past its own limits, so they are lifted above ours.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would also drop text after a stray closing tag, which browsers show.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", source).encode() or b" ", parser)
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")) if root is not None else ():
        depth += 1 if event == "start" else -1
        if depth > MAX_DEPTH:
            raise Refusal(f"{filename} nests its content more than {MAX_DEPTH} deep.")
    return root


def _style(element: etree._Element) -> str:
    return "".join(element.get("style", "").lower().split())


def _is_dropped(element: etree._Element) -> bool:
    if element.tag in _NOT_CONTENT or element.get("role") in _ROLES or _HIDDEN_STYLE.search(_style(element)):
        return True
    if element.get("hidden") not in (None, "until-found") or element.get("aria-hidden") == "true":
        return True
    if element.tag == "button":
        # The button of a folding section is its heading.
        return element.get("aria-expanded") is None
    if element.tag in ("header", "footer", "aside"):
        is_inside = next(element.iterancestors("main", "article", "section"), None) is not None
        return not is_inside and element.find(".//h1") is None
    names = {*element.get("class", "").lower().split(), element.get("id", "").lower()}
    is_wrapper = element.tag in ("div", "ul", "ol", "a", "span", "td")
    return is_wrapper and bool(names & _FURNITURE) and next(element.iter("h1", "main"), None) is None
