"""The statements of all the sources in one series, and which of them a statement merely copies."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from vrnn_jax.documents.excerpts import excerpt
from vrnn_jax.documents.model import Role
from vrnn_jax.documents.statements import Label, Statements
from vrnn_jax.results.claims import Evidence
from vrnn_jax.text.alike import reads_alike
from vrnn_jax.text.search import sort_key, words_of
from vrnn_jax.types import Span

_MOST_COPIES = 200


def _filled_columns(own: Statements, span: Span) -> list[range | None]:
    return [cell.columns for cell in own.cells(span) if own.live(cell.span)]


class Sources:
    def __init__(self, documents: Sequence[Statements]):
        self.documents = documents
        self.places = [
            (n, i)
            for n, x in enumerate(documents)
            for i in range(len(x.spans))
            if words_of(x.words(i))
        ]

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
        return any(label.text.casefold() in source.all_labels for source in self.documents)

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[int]]:
        found = defaultdict(list)
        for sentence in range(len(self.places)):
            found[sort_key(self.text(sentence))].append(sentence)
        return found

    def copied(self, text: Statements, span: Span) -> int | None:
        """A sentence that reads like the claim, and is completed by the same labels.

        A heading completes nothing, but one that the sources have too must stand over it.
        """
        labels = text.labels(span)
        shared = {sort_key(x.text) for x in labels if self.has_label(x)}
        for sentence in self._by_words.get(sort_key(text.plain[slice(*span)]), ())[:_MOST_COPIES]:
            source, place, theirs = self.placed(sentence)
            needed = {sort_key(x.text) for x in theirs if x.role is not Role.HEADING}
            if (
                needed <= {sort_key(x.text) for x in labels}
                and shared <= {sort_key(x.text) for x in theirs}
                and _filled_columns(text, span) == _filled_columns(source, place)
                and set(text.links(span)) <= set(source.links(place))
                and reads_alike(excerpt(source, place).prepared(), excerpt(text, span).prepared())
            ):
                return sentence
        return None
