"""What is marked: an answer, its references with their key points, and the question."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from vrnn_jax.documents.model import Document
from vrnn_jax.documents.opening import as_document, as_list
from vrnn_jax.documents.statements import Statements, statements
from vrnn_jax.errors import InputError
from vrnn_jax.jobs.marking.points import KeyPoint, key_points, without_asides, without_weights
from vrnn_jax.readers.rows import Row, question_of
from vrnn_jax.text.inputs import MAX_WORDS, is_missing
from vrnn_jax.text.search import words_of

_MOST_REFERENCES, _MOST_ANSWER_WORDS, _CHARACTERS_A_WORD = 10, 2000, 30
_ANOTHER_REFERENCE = re.compile(
    r"(?:ref|reference|referenceanswer|modelanswer)\d+|(?:alt|alternative|other)reference\d*"
)


class Reference(NamedTuple):
    text: Statements
    points: list[KeyPoint]

    @property
    def weights(self) -> list[float]:
        return [point.weight for point in self.points]

    @property
    def required(self) -> Statements:
        """The points as statements, without what an answer need not say."""
        live, spans = list(self.text.plain), [point.span for point in self.points]
        for start, stop in spans:
            live[start:stop] = without_asides(self.text.plain[start:stop])
        return Statements(replace(self.text.document, live="".join(live)), spans)


class Submission(NamedTuple):
    references: list[Reference]
    answer: Statements
    question: str

    def attempts(self) -> list["Attempt"]:
        return [Attempt(self, reference) for reference in self.references]


class Attempt(NamedTuple):
    """An answer beside one of its references."""

    submission: Submission
    reference: Reference


def _document(value: Any, name: str, side: str, most_words: int) -> Document:
    document = as_document("" if is_missing(value) else value, side)
    too_long = len(document.text) > _CHARACTERS_A_WORD * most_words
    if too_long or len(words_of(document.text)) > most_words:
        raise InputError(
            f"the {name} is over the limit of {most_words:,} words. For documents, use check"
        )
    return document


def read_references(value: Any) -> list[Reference]:
    given = as_list(value)
    if len(given) > _MOST_REFERENCES:
        raise InputError(f"there are {len(given)} references, and the limit is {_MOST_REFERENCES}")
    documents = [_document(x, "reference", "a", MAX_WORDS) for x in given]
    if not documents or not all(words_of(without_weights(x)) for x in documents):
        raise InputError("the reference is empty")
    references = [
        Reference(Statements(replace(x, live=without_weights(x)), []), key_points(x))
        for x in documents
    ]
    if not all(sum(point.weight for point in x.points) for x in references):
        raise InputError("the reference's weights add up to 0")
    return references


def references_of(row: Row) -> list[Any]:
    return [*as_list(row.a), *row.cells_named(_ANOTHER_REFERENCE)]


def read_submission(row: Row) -> Submission:
    return Submission(
        read_references(references_of(row)),
        statements(_document(row.b, "answer", "b", _MOST_ANSWER_WORDS)),
        _document(question_of(row), "question", "a", _MOST_ANSWER_WORDS).text,
    )
