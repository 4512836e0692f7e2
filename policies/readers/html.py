"""Web pages: finds the main content, then leaves the rest to `markup`."""

import codecs
import re

from lxml import etree

from hrassist.errors import Refusal
from hrassist.files.text_files import decode
from policies.readers import css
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
    *("title", "script", "style", "noscript", "template", "nav", "svg", "canvas", "iframe", "object"),
    *("select", "textarea", "dialog", "audio", "video"),
}
_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar", "doc-toc"}
_AROUND_CONTENT = {
    *("nav", "navbar", "navigation", "menu", "breadcrumb", "breadcrumbs", "toc", "table-of-contents", "footer"),
    *("sidebar", "site-header", "site-footer", "cookie-banner", "skip-link", "headerlink", "sr-only"),
}
_HIDING = {("display", "none"), ("visibility", "hidden"), ("visibility", "collapse"), ("mso-hide", "all")}
_ZERO = re.compile(r"0(?:\.0+)?[a-z%]*")
_BOLD_WEIGHT = re.compile(r"bold|[6-9]00")


def read(data: bytes, filename: str) -> list[Block]:
    title, source = split_front_matter(_decode(data, filename))
    root = _parse(source, filename)
    if root is None:
        return []
    page_title = one_line(root.findtext("head/title") or "")
    _apply_styles(root, filename)
    if (head := root.find("head")) is not None:
        # The parser leaves tags that are newer than itself, such as <main>, in a head that was never closed.
        head.tag = "div"
    for element in [element for element in root.iter() if _is_dropped(element)]:
        _remove(element)
    main = next((e for e in root.iter() if e.tag == "main" or e.get("role") == "main"), root)
    if (page := root.find(".//div[@id='main-content'][@class='wiki-content group']")) is not None:
        # Confluence puts the author, attachments and comments around this, and the space's name before the title.
        main, title = page, [Block(Kind.HEADING, page_title.split(" : ", 1)[-1], 0)]
    blocks = blocks_from_html(etree.tostring(main, encoding="unicode", method="html", with_tail=False), filename)
    if not title and page_title and len(main.findall(".//h1")) != 1:
        title = [Block(Kind.HEADING, page_title, 0)]
    return title + blocks


def as_shown(source: str, filename: str) -> str:
    """HTML without the parts that its styles hide or strike out."""
    if (root := _parse(source, filename)) is None:
        return ""
    _apply_styles(root, filename)
    return etree.tostring(root, encoding="unicode", method="html")


def _apply_styles(root: etree._Element, filename: str) -> None:
    styles = css.styles(root, filename)
    # A tab or a folded section is hidden only until it is clicked, and some pages until their script has run.
    opened = {
        name.removeprefix("#")
        for element in root.iter()
        for attribute in ("aria-controls", "data-target", "data-bs-target")
        for name in element.get(attribute, "").split()
    }
    for element in list(root.iter()):
        style = styles.get(element, {})
        can_open = element.tag in ("html", "body") or element.get("id") in opened or element.get("role") == "tabpanel"
        if "line-through" in style.get("text-decoration", "") or (_is_hidden(element, style) and not can_open):
            _remove(element)
        elif element.tag in ("span", "b", "font") and style.get("vertical-align") == "super":
            element.tag = "sup"
        elif element.tag in ("span", "b") and "font-weight" in style:
            element.tag = "b" if _BOLD_WEIGHT.match(style["font-weight"]) else "span"


def _is_hidden(element: etree._Element, style: css.Style) -> bool:
    if element.get("hidden") not in (None, "until-found") or element.get("aria-hidden") == "true":
        return True
    # Layouts set the type of a container to nothing, and give its children a size again.
    is_sizeless = _ZERO.fullmatch(style.get("font-size", "")) and not (
        len(element) and not (element.text or "").strip()
    )
    return bool(_HIDING & set(style.items()) or is_sizeless or _ZERO.fullmatch(style.get("opacity", "")))


def _remove(element: etree._Element) -> None:
    """A cell stays, so that the others keep their columns."""
    spans = {name: element.get(name, "1") for name in ("colspan", "rowspan")}
    element.clear(keep_tail=True)
    if element.tag in ("td", "th"):
        element.attrib.update(spans)
    else:
        element.tag = "span"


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


def _is_dropped(element: etree._Element) -> bool:
    if element.tag in _NOT_CONTENT or element.get("role") in _ROLES:
        return True
    if element.tag == "button":
        # The button of a folding section is its heading.
        return element.get("aria-expanded") is None
    if element.tag in ("header", "footer", "aside"):
        is_inside = next(element.iterancestors("main", "article", "section"), None) is not None
        return not is_inside and element.find(".//h1") is None
    names = {*element.get("class", "").lower().split(), element.get("id", "").lower()}
    is_wrapper = element.tag in ("div", "ul", "ol", "a", "span", "td")
    return is_wrapper and bool(names & _AROUND_CONTENT) and next(element.iter("h1", "main"), None) is None
