"""What a result says about the documents behind it."""

from collections.abc import Iterable, Iterator

from vrnn_jax.documents.drafts import described
from vrnn_jax.documents.model import Document


def distinct(messages: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(messages))


def warnings_of(document: Document, unnamed: str) -> Iterator[str]:
    """A warning about what was not read. A string is called `unnamed`."""
    if document.unread:
        yield f"Not read in {document.name or unnamed}: {', '.join(described(document.unread))}."
