"""Reads lists of sources, and keeps the last few with their indexes."""

import threading
from collections.abc import Collection, Sequence

from vrnn_jax.documents.folders import expanded, read_all, version_of
from vrnn_jax.documents.languages import prose_of, statements_in
from vrnn_jax.documents.limits import MOST_SOURCE_CHARACTERS
from vrnn_jax.documents.model import Document
from vrnn_jax.jobs.check.settings import SETTINGS
from vrnn_jax.jobs.evidence.sources import Sources
from vrnn_jax.results.errors import InputError
from vrnn_jax.text.language import ENGLISH
from vrnn_jax.text.language_detection import detected, language_of_all


class SourceList(Sources):
    """Sources as a user gave them. Each is read in its own language, or else in its neighbours'."""

    def __init__(
        self, documents: Sequence[Document], unread: Sequence[str], language: str | None = None
    ):
        """A `language` holds for all of them."""
        self._given = documents
        self._in_other_languages: dict[str, SourceList] = {}
        own = [language or detected(prose_of(document)) for document in documents]
        lengths = (len(document.live) for document in documents)
        # None if they are too short to tell.
        self.language = language_of_all(zip(own, lengths, strict=True))
        read = [
            statements_in(document, its or self.language or ENGLISH)
            for document, its in zip(documents, own, strict=True)
        ]
        super().__init__(read, unread)

    def read_in(self, language: str) -> "SourceList":
        if language == (self.language or ENGLISH):
            return self
        if language not in self._in_other_languages:
            self._in_other_languages[language] = SourceList(self._given, self.unread, language)
        return self._in_other_languages[language]

    def opening(self, characters: int) -> str:
        return " ".join(prose_of(x)[:characters] for x in self._given[:characters])[:characters]


_kept: dict[tuple[object, ...], SourceList] = {}  # The last used comes last.
_keeping = threading.Lock()


def read_sources(given: object, without: Collection[str] = ()) -> SourceList:
    """Reads one source or a list of them. They are kept for as long as their files don't change."""
    listed = expanded(given, without)
    version = tuple(map(version_of, listed))
    with _keeping:
        sources = _kept.pop(version, None)
    if sources is None:
        documents, warnings = read_all(listed)
        sources = SourceList(documents, warnings)
        if not sources.places:
            empty = "the source is empty"
            raise InputError(" ".join([f"{empty}.", *warnings[:3]]) if warnings else empty)
    with _keeping:
        _kept[version] = sources
        while (
            len(_kept) > SETTINGS.most_source_lists_kept
            or _characters_kept() > MOST_SOURCE_CHARACTERS
        ):
            del _kept[next(iter(_kept))]
    return sources


def _characters_kept() -> int:
    return sum(len(source.plain) for sources in _kept.values() for source in sources.documents)
