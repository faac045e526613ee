"""What is marked: an answer, its references with their key points, and the question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from vrnn_jax.documents.languages import prose_of, statements_in, with_english_figures
from vrnn_jax.documents.model import Document
from vrnn_jax.documents.opening import as_document, as_list
from vrnn_jax.documents.rows.row import Row, question_of
from vrnn_jax.documents.statements import Statements
from vrnn_jax.jobs.mark.points import KeyPoint, without_asides
from vrnn_jax.jobs.mark.reading.marks import WEIGHT, value_of
from vrnn_jax.jobs.mark.reading.scheme import as_scheme, read_questions
from vrnn_jax.jobs.mark.settings import SETTINGS
from vrnn_jax.results.errors import InputError, at_fault
from vrnn_jax.results.schemes import Question, Scheme
from vrnn_jax.text.inputs import is_missing
from vrnn_jax.text.language import Languages, reading_in
from vrnn_jax.text.language_detection import languages_of
from vrnn_jax.text.search import words_of

_ANOTHER_REFERENCE = re.compile(
    r"(?:ref|reference|referenceanswer|modelanswer)\d+|(?:alt|alternative|other)reference\d*"
)


class Reference(NamedTuple):
    text: Statements
    points: list[KeyPoint]
    limits: tuple[float, ...] = ()  # The most marks of each group of points.

    @property
    def weights(self) -> list[float]:
        return [point.weight for point in self.points]

    @property
    def required(self) -> Statements:
        """The points as statements, without what an answer need not say."""
        live = list(self.text.plain)
        spans = [point.span for point in self.points]
        for start, stop in spans:
            live[start:stop] = without_asides(self.text.plain[start:stop])
        return Statements(replace(self.text.document, live="".join(live)), spans)


class Submission(NamedTuple):
    """An answer, with all that it is marked against."""

    references: list[Reference]
    answer: Statements
    question: str
    warnings: tuple[str, ...] = ()  # About the scheme.
    languages: Languages = Languages()

    def attempts(self) -> list["Attempt"]:
        return [Attempt(self, reference) for reference in self.references]


class Attempt(NamedTuple):
    """An answer beside one of its references."""

    submission: Submission
    reference: Reference

    @property
    def languages(self) -> Languages:
        return self.submission.languages


def bounded_document(
    value: object, name: str, side: str, most_words: int = SETTINGS.most_words
) -> Document:
    document = as_document("" if is_missing(value) else value, side)
    too_long = len(document.text) > SETTINGS.most_characters_a_word * most_words
    if too_long or len(words_of(document.text)) > most_words:
        raise InputError(
            f"the {name} is over the limit of {most_words:,} words. For documents, use check"
        )
    return document


@lru_cache(64)
def _reference(document: Document, language: str) -> tuple[Reference, Question]:
    with reading_in(language):
        document = with_english_figures(as_scheme(document), language)
        first, *others = read_questions(document)
    if others:
        numbers = ", ".join(read.question.number for read in (first, *others))
        raise InputError(
            f"the scheme has {len(others) + 1} questions ({numbers}), and an answer is marked "
            "against one: give that question's scheme, or a table with a column for each question"
        )
    text = Statements(first.within(document), [])
    return Reference(text, first.points, first.question.scheme.limits), first.question


def _documents(value: object) -> list[Document]:
    given = as_list(value)
    if len(given) > SETTINGS.most_references:
        raise InputError(
            f"there are {len(given)} references, and the limit is {SETTINGS.most_references}"
        )
    if not given:
        raise InputError("the reference is empty")
    return [bounded_document(text, "reference", "a") for text in given]


def read_references(value: object, language: str | None = None) -> list[Reference]:
    """As they read before any answer is known. `language` is the one that the user gave."""
    schemes = _documents(value)
    languages = languages_of(" ".join(map(prose_of, schemes)), "", given=language)
    return [_reference(scheme, languages.a)[0] for scheme in schemes]


def references_of(row: Row) -> list[object]:
    return [*as_list(row.a), *row.cells_named(_ANOTHER_REFERENCE)]


def read_submission(row: Row) -> Submission:
    with at_fault("a"):
        schemes = _documents(references_of(row))
    written = bounded_document(row.b, "answer", "b")
    with at_fault("question"):
        question = bounded_document(question_of(row), "question", "a").text
    wanted = " ".join(map(prose_of, schemes))
    languages = languages_of(wanted, prose_of(written), question, row.language)
    with at_fault("a"):
        references, headings = zip(*(_reference(x, languages.a) for x in schemes), strict=True)
    answer = statements_in(written, languages.b)
    warnings = _warnings(question, [heading.scheme for heading in headings])
    question = question or headings[0].text
    return Submission(list(references), answer, question, tuple(warnings), languages)


def _warnings(question: str, schemes: Sequence[Scheme]) -> Iterator[str]:
    for scheme in schemes:
        yield from (f'Not used in marking: "{note}".' for note in scheme.notes)
    stated = [found[0] for found in WEIGHT.finditer(question) if "mark" in found[0].lower()]
    total = sum(map(value_of, stated))
    if stated and all(scheme.out_of != total for scheme in schemes):
        yield f"The question's total is {total:g}, but the points add up to {schemes[0].out_of:g}."
