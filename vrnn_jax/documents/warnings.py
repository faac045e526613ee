"""What a result says about the documents behind it."""

import warnings
from collections.abc import Iterable, Iterator

from vrnn_jax.documents.model import Document
from vrnn_jax.text.language import foreign_language

_ONLY_ENGLISH = "The models know only English, so the result is less sure."


def announced(found: Iterable[str]) -> tuple[str, ...]:
    """A program that never looks at its results' warnings still hears of another language."""
    sentences = tuple(dict.fromkeys(found))
    if any(x.endswith(_ONLY_ENGLISH) for x in sentences):
        warnings.warn(f"a text is not in English. {_ONLY_ENGLISH}", stacklevel=1)
    return sentences


def language_warnings(text: str, name: str) -> Iterator[str]:
    if language := foreign_language(text):
        yield f"{name} seems to be {language}. {_ONLY_ENGLISH}"


def warnings_of(document: Document, unnamed: str) -> Iterator[str]:
    """`unnamed` is what to call it if it is no file."""
    name = document.name or unnamed
    if document.unread:
        yield f"Not read in {name}: {', '.join(document.unread)}."
    pieces, at = [], 0
    for start, stop in document.code:
        pieces.append(document.live[at:start])
        at = stop
    prose = " ".join([*pieces, document.live[at:]])
    yield from language_warnings(prose, name if document.name else name[0].upper() + name[1:])
