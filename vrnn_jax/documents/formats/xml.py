"""XML as the office formats use it."""

from typing import Any

from lxml import etree

Element = Any


def parse(data: bytes) -> Element:
    """libxml2 itself refuses elements that are nested more than 256 deep."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(data, parser)


def name_of(element: Element) -> str:
    """Without its namespace."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """In whatever namespace."""
    for key, value in () if element is None else element.items():
        if key.rpartition("}")[2] == name:
            return value
    return default


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = None if element is None else next(element.iterchildren(f"{{*}}{name}"), None)
    return element


def count_of(value: str | None, default: int = 1) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 10 else default
