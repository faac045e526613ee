"""Gives an old paragraph its style and its number in the new file, whose ids may differ."""

import re
from copy import deepcopy

from vrnn_jax.documents.formats.xml import Element, child, name_of
from vrnn_jax.render.word.files import Shape, WordFile
from vrnn_jax.render.word.markup import element, remove


def _pattern(shape: Shape) -> str:
    return re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]+", "A", re.sub(r"\d+", "1", shape.number)))


def _is_bullet(shape: Shape) -> bool:
    return bool(shape.number) and not re.search(r"\w", shape.number)


def plain_properties(paragraph: Element) -> Element:
    """A copy, as a record of a change may hold it."""
    properties = deepcopy(paragraph.pPr) if paragraph.pPr is not None else element("pPr")
    for x in [x for x in properties if name_of(x) in ("rPr", "sectPr", "pPrChange")]:
        remove(x)
    return properties


class Adopter:
    def __init__(self, old: WordFile, new: WordFile):
        self._old, self._new, self._lists = old, new, dict[str, str]()
        self._bullets = next((x.list_id for x in new.shapes.values() if _is_bullet(x)), None)

    def learn(self, old: Element, new: Element) -> None:
        """Two paragraphs that answer each other show which lists do."""
        before, after = self._old.shapes[old], self._new.shapes[new]
        if before.number and _pattern(before) == _pattern(after):
            self._lists.setdefault(before.list_id, after.list_id)

    def stand_alike(self, old: Element, new: Element) -> bool:
        before, after = self._old.shapes[old], self._new.shapes[new]
        in_one_list = self._lists.get(before.list_id, before.list_id and None) == after.list_id
        are_bullets = _is_bullet(before) and _is_bullet(after)
        same_place = (before.heading, before.level) == (after.heading, after.level)
        return same_place and (in_one_list or are_bullets)

    def adopted(self, paragraph: Element) -> tuple[Element, str]:
        """Its properties; and its number as text, if the new file has no list to count it."""
        properties, shape = plain_properties(paragraph), self._old.shapes[paragraph]
        if (style := child(properties, "pStyle")) is not None:
            properties.style = self._new.style_like(self._old, style)
        if not shape.number:
            return properties, ""
        if _is_bullet(shape) and properties.style and properties.numPr is None:
            return properties, ""
        list_id = self._lists.get(shape.list_id, self._bullets if _is_bullet(shape) else None)
        numbering = properties.get_or_add_numPr()
        numbering.get_or_add_ilvl().val = shape.level
        numbering.get_or_add_numId().val = int(list_id or 0)
        return properties, "" if list_id else f"{shape.number}\t"
