"""What is checked: a text's statements with their citations, and the sources."""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vrnn_jax.documents.citations import CitationMarker, cites_by_number, read_citations
from vrnn_jax.documents.languages import prose_of, statements_in
from vrnn_jax.documents.model import Document, Role, trimmed
from vrnn_jax.documents.opening import as_document
from vrnn_jax.documents.rows.row import Row, question_of, sources_of
from vrnn_jax.documents.statements import Label, Statements
from vrnn_jax.jobs.check.numbering import numbering_of
from vrnn_jax.jobs.check.source_lists import SourceList, read_sources
from vrnn_jax.jobs.evidence.sources import Sources
from vrnn_jax.jobs.evidence.statement import Statement
from vrnn_jax.results.errors import InputError, at_fault
from vrnn_jax.text.language import ENGLISH, Languages, reading_in
from vrnn_jax.text.language_detection import detected, foreign_among, settled
from vrnn_jax.text.notation import in_english_notation
from vrnn_jax.text.search import words_of
from vrnn_jax.text.spans import Span

# A lead-in that speaks of the text itself, and not of its subject.
_ABOUT_THE_TEXT = re.compile(r"\b(?:here is|here's|here are|following|summary)\b", re.IGNORECASE)

_SAMPLE = 1000  # Characters of sources that have too few words to show their language.


class ClaimToCheck(NamedTuple):
    statement: Statement
    sources: Sources
    markers: Sequence[CitationMarker]
    among: int  # How many claims its text has.
    languages: Languages


class CheckInput(NamedTuple):
    """One text with its sources."""

    sources: Sources
    text: Statements
    claims: list[Statement]  # Those that have words. The judge may yet find some to be talk.
    markers: dict[int, list[CitationMarker]]  # By the numbers of their statements.
    question: str
    languages: Languages
    unresolved: Sequence[Span] = ()  # Citations of which it can't be told what they cite.

    def claims_to_check(self) -> list[ClaimToCheck]:
        among = len(self.claims)
        return [
            ClaimToCheck(
                claim, self.sources, self.markers.get(claim.number, ()), among, self.languages
            )
            for claim in self.claims
        ]


def read_row(row: Row, without: Collection[str] = ()) -> CheckInput:
    """`without` has the real paths of files that are no sources, though a folder holds them."""
    # A text that lies among its sources must not support itself.
    with at_fault("a"):
        given = sources_of(row)
        sources = read_sources(given, {*without, *_real_paths(row.b)})
    are_listed = isinstance(given, list | tuple) and all(isinstance(x, str) for x in given)
    return read_claims(sources, row.b, question_of(row), are_listed, row.language)


def _real_paths(text: object) -> set[str]:
    if isinstance(text, Document):
        return {os.path.realpath(text.name)} if text.name else set()
    return {os.path.realpath(text)} if isinstance(text, os.PathLike) else set()


def read_claims(
    listed: SourceList,
    given: object,
    question: str = "",
    are_listed: bool = True,
    language: str | None = None,
) -> CheckInput:
    """If the text cites by number, passages that the sources number become sources of their own."""
    document = as_document(given, "b")
    prose = prose_of(document)
    around = "" if listed.language else f"{prose} {question} {listed.opening(_SAMPLE)}"
    languages = settled(listed.language, detected(prose), around, language)
    sources: Sources = listed.read_in(languages.a)
    with reading_in(languages.a):
        passages, unclear = (
            numbering_of(sources) if cites_by_number(document) else (None, frozenset())
        )
    sources = passages or sources
    documents = [source.document for source in sources.documents]
    cited = read_citations(document, documents, unclear, are_listed)
    text = statements_in(cited.document, languages.b)
    worded = [i for i in range(len(text.spans)) if words_of(text.words(i))]
    if not worded:
        raise InputError("the text to check is empty")
    asked = in_english_notation(question, languages.b)
    claims = [Statement(text, i, _needed_labels(sources, text, i), asked) for i in worded]
    starts = [trimmed(text.plain, *text.spans[i])[0] for i in worded]
    markers = defaultdict(list)
    for marker in cited.markers:
        markers[worded[_cited_by(text, starts, marker)]].append(marker)
    if languages.are_english and not language:
        # The English judge must not clear a single sentence that it can't read.
        in_prose = (text.live(claim.span) for claim in claims if not text.code(claim.span))
        languages = languages._replace(b=foreign_among(in_prose) or ENGLISH)
    return CheckInput(sources, text, claims, dict(markers), question, languages, cited.unresolved)


def _cited_by(text: Statements, starts: list[int], marker: CitationMarker) -> int:
    """The sentence that a marker follows, unless it opens a line that has one."""
    at, raw = marker.span[0], text.document.text
    before = bisect_right(starts, at) - 1
    opens_a_line = not text.plain[raw.rfind("\n", 0, at) + 1 : at].strip()
    leads = before + 1 < len(starts) and "\n" not in raw[at : starts[before + 1]]
    return before + 1 if before < 0 or (opens_a_line and leads) else before


def _needed_labels(sources: Sources, text: Statements, number: int) -> list[Label]:
    """The labels that a claim is read with: one that its sentence starts in, and those that the
    sources have too."""
    span = text.spans[number]
    labels = text.labels(span)
    goes_on = text.live(span)[:1].islower() or text.cells(span)
    return [
        label
        for n, label in enumerate(labels, 1)
        if sources.has_label(label)
        or (n == len(labels) and goes_on and not _is_about_the_text(label))
    ]


def _is_about_the_text(label: Label) -> bool:
    return label.role is Role.HEADING or bool(_ABOUT_THE_TEXT.search(label.text))
