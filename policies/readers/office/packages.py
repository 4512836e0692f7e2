"""Edits to the XML inside an Office file."""

from lxml import etree

from policies.readers.office.rendering import LOWERED_AGAIN, RAISED


def parse(xml: bytes) -> etree._Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


def attribute(element: etree._Element, name: str) -> str:
    """By its local name: Strict and Transitional files, and each version of a format, have namespaces of their own."""
    return next((str(value) for key, value in element.items() if str(key).rpartition("}")[2] == name), "")


def remove(element: etree._Element) -> None:
    """The text after it stays."""
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return
    if previous is None:
        parent.text = (parent.text or "") + (element.tail or "")
    else:
        previous.tail = (previous.tail or "") + (element.tail or "")
    parent.remove(element)


def mark_raised(element: etree._Element) -> None:
    if element.text:
        element.text = RAISED + element.text + LOWERED_AGAIN
