"""The statements of all the sources in one series, and which of them a statement merely copies."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from vrnn_jax.documents.excerpts import excerpt
from vrnn_jax.documents.limits import MOST_DOCUMENT_WORDS
from vrnn_jax.documents.model import Content, Role
from vrnn_jax.documents.size import count_words
from vrnn_jax.documents.statements import Label, Statements
from vrnn_jax.jobs.evidence.settings import SETTINGS
from vrnn_jax.jobs.evidence.windows import PieceStarts
from vrnn_jax.results.claims import Evidence
from vrnn_jax.text.alike import reads_alike
from vrnn_jax.text.language import Languages
from vrnn_jax.text.search import has_words, sort_key
from vrnn_jax.text.spans import Span

if TYPE_CHECKING:
    from vrnn_jax.jobs.evidence.retrieval import Retriever


def _filled_columns(text: Statements, span: Span) -> list[range | None]:
    return [cell.columns for cell in text.cells(span) if text.live(cell.span)]


class Sources:
    """The statements that have words are numbered through all the documents, as sentences."""

    def __init__(
        self,
        documents: Sequence[Statements],
        unread: Sequence[str] = (),
        only: Collection[int] | None = None,
    ):
        """`unread` warns of files that were left out. With `only`, the rest count as empty."""
        self.documents = documents
        self.unread = unread
        # For each sentence: its document, and its number there.
        self.places = [
            (n, i)
            for n in (range(len(documents)) if only is None else sorted(only))
            for i in range(len(documents[n].spans))
            if has_words(documents[n].words(i))
        ]
        # Kept for later texts. Each judge cuts passages by its own pieces.
        self.retrievers: dict[tuple[PieceStarts, Languages], Retriever] = {}
        self._last_compared: tuple[Statements | None, bool] = None, False

    def only(self, numbers: Collection[int] | None) -> "Sources":
        """Some of them, under the numbers that they have among all."""
        return self if numbers is None else Sources(self.documents, only=numbers)

    @cached_property
    def are_long(self) -> bool:
        """Whether together they pass the limit of one document."""
        counts = (
            count_words(source.document.text, MOST_DOCUMENT_WORDS) for source in self.documents
        )
        return any(total > MOST_DOCUMENT_WORDS for total in accumulate(counts))

    @cached_property
    def with_hidden_text(self) -> frozenset[int]:
        """The numbers of the sources that hold text which they don't show."""
        unshown = (Content.HIDDEN, Content.COMMENT, Content.MARKUP_COMMENT)
        return frozenset(
            number
            for number, source in enumerate(self.documents)
            if any(thing.content in unshown for thing in source.document.unread)
        )

    @cached_property
    def _labels(self) -> set[str]:
        return {label for source in self.documents for label in source.all_labels}

    def evidence(self, sentence: int, within: Span | None = None) -> Evidence:
        source, number = self.places[sentence]
        span = within or self.documents[source].spans[number]
        return Evidence(**vars(self.documents[source].quote(*span)), source=source)

    def text(self, sentence: int) -> str:
        source, number = self.places[sentence]
        return self.documents[source].words(number)

    def placed(self, sentence: int) -> tuple[Statements, Span, list[Label]]:
        number, place = self.places[sentence]
        source = self.documents[number]
        return source, source.spans[place], source.labels(source.spans[place])

    def has_label(self, label: Label) -> bool:
        return label.text.casefold() in self._labels

    @cached_property
    def _by_words(self) -> dict[int, list[int]]:
        """By hash, since the keys of a large folder would take gigabytes."""
        sentences = defaultdict(list)
        for sentence in range(len(self.places)):
            sentences[hash(sort_key(self.text(sentence)))].append(sentence)
        return sentences

    def are_all_in(self, text: Statements) -> bool:
        """Whether the text has every sentence of the sources, in their order."""
        if len(text.spans) < len(self.places):
            return False
        compared, has_all = self._last_compared  # Each claim of a text asks this.
        if text is not compared:
            remaining = (sort_key(text.words(number)) for number in range(len(text.spans)))
            has_all = all(sort_key(self.text(n)) in remaining for n in range(len(self.places)))
            self._last_compared = text, has_all
        return has_all

    def copied(self, text: Statements, span: Span) -> int | None:
        """A sentence that reads like the claim, and is completed by the same labels.

        A heading completes nothing, but one that the sources have too must stand over it.
        """
        labels = {sort_key(label.text) for label in text.labels(span)}
        shared = {sort_key(label.text) for label in text.labels(span) if self.has_label(label)}
        alike = self._by_words.get(hash(sort_key(text.plain[slice(*span)])), [])
        for sentence in alike[: SETTINGS.most_copies_tried]:
            source, place, its_labels = self.placed(sentence)
            needed = {
                sort_key(label.text) for label in its_labels if label.role is not Role.HEADING
            }
            if (
                needed <= labels
                and shared <= {sort_key(label.text) for label in its_labels}
                and _filled_columns(text, span) == _filled_columns(source, place)
                and set(text.links(span)) <= set(source.links(place))
                and reads_alike(excerpt(source, place).prepared(), excerpt(text, span).prepared())
            ):
                return sentence
        return None
