"""Explanations as one self-contained HTML page, or as a fragment for a notebook."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, Template

from vrnn_jax.explanation import Explanation, Link
from vrnn_jax.jobs.differences import wordy
from vrnn_jax.render.names import TYPE_NAMES, VERDICT_NAMES, chances, kind_name
from vrnn_jax.render.plain import printable


class _Piece(NamedTuple):
    """A chunk, with the text between it and the chunk before."""

    before: str
    text: str
    number: int = 0  # Of its link, from 1.
    link: Link | None = None
    wordy: bool = True


def _pieces(result: Explanation, side: str) -> Iterator[_Piece]:
    text, position = getattr(result, side), 0
    links = {
        i: (number, link)
        for number, link in enumerate(result.links, 1)
        for i in getattr(link, side)
    }
    for i, chunk in enumerate(text.chunks):
        number, link = links.get(i, (0, None))
        yield _Piece(
            text.text[position : chunk.span[0]], chunk.text, number, link, bool(wordy(text, [i]))
        )
        position = chunk.span[1]


def _kinds(result: Explanation) -> str:
    """What the page's filter can find the pair by."""
    lone = {d.kind for d in result.differences} & {"added", "omitted"} | {result.verdict or ""}
    return (
        "error" if result.error else " ".join(sorted({link.type for link in result.links} | lone))
    )


def _visible(value: Any) -> Any:
    if type(value) is not str:
        return value
    return "\n".join(map(printable, value.replace("\r\n", "\n").replace("\t", " ").split("\n")))


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("vrnn_jax.render"),
        autoescape=True,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(
        "page.html",
        globals={
            "pieces": _pieces,
            "kinds": _kinds,
            "wordy": wordy,
            "names": TYPE_NAMES,
            "verdicts": VERDICT_NAMES,
            "chances": chances,
            "kind_name": kind_name,
        },
    )


def page_parts(results: Iterable[Explanation], fragment: bool = False) -> Iterator[str]:
    """The page in pieces, so that it can be written as the results arrive."""
    rest = iter(results)
    first = list(islice(rest, 2))
    return _template().generate(results=chain(first, rest), many=len(first) > 1, fragment=fragment)
