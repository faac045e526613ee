"""A diff as a Word document with tracked changes, and a comment on each change of meaning."""

import re
from pathlib import Path
from typing import Any

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from vrnn_jax.render.names import change_name, context_of
from vrnn_jax.render.plain import for_xml
from vrnn_jax.render.redline import stretch_pieces, stretches
from vrnn_jax.results.changes import OF_MEANING, Change, Diff

_AUTHOR = "vrnn-jax"
_PARAGRAPH_BREAK = re.compile(r"[ \t]*(?:\r?\n\s*){2,}")


class _Redliner:
    def __init__(self) -> None:
        self.document, self._revisions = docx.Document(), 0
        self.document.core_properties.author = _AUTHOR
        # Inserting before a last paragraph takes constant time, which appending does not.
        self._end = self.document.add_paragraph()
        self._paragraph = self._end.insert_paragraph_before()

    def _revision(self, tag: str) -> Any:
        self._revisions += 1
        return OxmlElement(tag, {qn("w:id"): str(10**6 + self._revisions), qn("w:author"): _AUTHOR})

    def write(self, text: str, tag: str | None = None) -> list[Any]:
        """The runs. `tag` is w:ins or w:del."""
        runs = []
        for number, part in enumerate(_PARAGRAPH_BREAK.split(text)):
            if number:
                if tag:
                    mark = OxmlElement("w:rPr")
                    mark.append(self._revision(tag))
                    self._paragraph._p.get_or_add_pPr().append(mark)
                self._paragraph = self._end.insert_paragraph_before()
            if part:
                runs.append(self._paragraph.add_run(for_xml(part.replace("\r\n", "\n"))))
                if tag:
                    self._track(runs[-1].element, tag)
        return runs

    def _track(self, run: Any, tag: str) -> None:
        run.addprevious(revision := self._revision(tag))
        revision.append(run)
        for text in run.findall(qn("w:t")) if tag == "w:del" else ():
            text.tag = qn("w:delText")

    def anchor(self) -> Any:
        """An empty run outside any revision, so that a comment outlives accepting or rejecting."""
        return self._paragraph.add_run()

    def save(self, path: Path) -> None:
        self._end._p.getparent().remove(self._end._p)
        self.document.save(str(path))


def _comment(change: Change) -> str:
    edits = (
        " \u2192 ".join(f'"{side.text}"' for side in (x.a, x.b) if side)
        + f" ({x.kind.replace('_', ' ')})"
        for x in change.edits
        if x.kind != "reworded"
    )
    contexts = dict.fromkeys(context_of(side) for side in (change.a, change.b) if side)
    under = " \u2192 ".join(x or "nothing" for x in contexts)
    where = f" Under: {under}." * any(contexts)
    return for_xml(
        " ".join(f"{change_name(change).capitalize()}.{where} {'; '.join(edits)}".split())
    )


def write_tracked(result: Diff, path: Path) -> None:
    """Accepting every change gives the new version's text, and rejecting them the old one's."""
    writer, commented = _Redliner(), set()
    for warning in result.warnings:
        writer.document.add_comment([writer.anchor()], for_xml(f"Warning: {warning}"), _AUTHOR)
    for stretch in stretches(result):
        change = None if stretch.number is None else result.changes[stretch.number]
        first = (
            writer.anchor()
            if change and change.kind in OF_MEANING and stretch.number not in commented
            else None
        )
        for old, new, kind in stretch_pieces(result, stretch):
            if kind is None and old.split() == new.split() and bool(old) == bool(new):
                writer.write(new)
            else:
                writer.write(old, "w:del")
                writer.write(new, "w:ins")
        if change and first:
            commented.add(stretch.number)
            writer.document.add_comment([first, writer.anchor()], _comment(change), _AUTHOR)
    writer.save(path)
