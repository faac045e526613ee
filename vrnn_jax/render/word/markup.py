"""The few pieces of WordprocessingML that a redline writes."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from vrnn_jax.documents.formats.xml import Element, child, name_of
from vrnn_jax.render.plain import for_xml

AUTHOR = "vrnn-jax"
_WRAPPERS = ("sdt", "sdtContent", "customXml")
_FIRST_ID = 10**6  # Bookmarks and comments take their numbers from the same series.


def element(name: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(x) for key, x in attributes.items()})


def text_run(text: str) -> Any:
    run = element("r")
    run.text = for_xml(text)
    return run


def children(parent: Element, *names: str) -> Iterator[Element]:
    """Also those inside content controls."""
    for x in parent:
        if name_of(x) in names:
            yield x
        elif name_of(x) in _WRAPPERS:
            yield from children(x, *names)


def remove(node: Element) -> None:
    if (parent := node.getparent()) is not None:
        parent.remove(node)


def mark_properties(paragraph: Element) -> Element:
    """Of its end, which is tracked like a character."""
    properties = paragraph.get_or_add_pPr()
    if (found := child(properties, "rPr")) is None:
        found = properties.insert_element_before(element("rPr"), "w:sectPr", "w:pPrChange")
    return found


class Tracker:
    """`kind` is "ins" or "del"."""

    def __init__(self) -> None:
        self._ids = count(_FIRST_ID)

    def revision(self, kind: str) -> Element:
        return element(kind, id=next(self._ids), author=AUTHOR)

    def run(self, run: Element, kind: str) -> Element:
        """Returns what now stands in its place."""
        before = run.getprevious()
        if before is not None and name_of(before) == kind:
            before.append(run)
            revision = before
        else:
            revision = self.revision(kind)
            if run.getparent() is not None:
                run.addprevious(revision)
            revision.append(run)
        for text in run.findall(qn("w:t")) if kind == "del" else ():
            text.tag = qn("w:delText")
        return revision

    def paragraph_end(self, paragraph: Element, kind: str) -> None:
        mark_properties(paragraph).insert(0, self.revision(kind))

    def row(self, row: Element, kind: str) -> None:
        row.get_or_add_trPr().append(self.revision(kind))

    def old_properties(self, paragraph: Element, old: Element) -> None:
        """Rejecting gives the paragraph these."""
        properties = paragraph.get_or_add_pPr()
        if child(properties, "pPrChange") is None:
            properties.append(change := self.revision("pPrChange"))
            change.append(old)
