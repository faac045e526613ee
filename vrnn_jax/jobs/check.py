"""The check job: does a text say only what its sources support?"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from vrnn_jax.compare.assessment import JudgeAssessor
from vrnn_jax.compare.interface import Assessment, Assessor, Statement
from vrnn_jax.compare.sources import Sources
from vrnn_jax.documents.model import Role
from vrnn_jax.documents.opening import as_document, as_sources
from vrnn_jax.documents.statements import Label, Statements, statements
from vrnn_jax.documents.warnings import announced, warnings_of
from vrnn_jax.errors import InputError
from vrnn_jax.jobs.batches import answered_in_batches
from vrnn_jax.legacy.checking import RegressionAssessor
from vrnn_jax.readers.rows import Row
from vrnn_jax.results.claims import CHECK_VERDICTS, Check, Claim
from vrnn_jax.text.search import words_of

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine

# A line that speaks of the text itself, and not of its subject.
_OF_THE_TEXT = r"\b(?:here is|here's|here are|following|summary)\b"
_LEAD_IN = re.compile(rf"(?:\W*(?:\w+\W+){{1,3}}|.*{_OF_THE_TEXT}.*):\W*", re.I | re.S)
_LONGEST_LEAD_IN, _LONGEST_TITLE = 20, 8


class CheckInput(NamedTuple):
    sources: Sources
    text: Statements
    claims: list[Statement]  # The statements that are not skipped.

    def warnings(self) -> Iterator[str]:
        several = len(self.sources.documents) > 1
        for n, source in enumerate(self.sources.documents, 1):
            yield from warnings_of(source.document, f"source {n}" if several else "the source")
        yield from warnings_of(self.text.document, "the text")


def read_sources(given: Any) -> Sources:
    sources = Sources(list(map(statements, as_sources(given))))
    if not sources.places:
        raise InputError("the source is empty")
    return sources


def read_claims(sources: Sources, given: Any) -> CheckInput:
    text = statements(as_document(given, "b"))
    worded = [i for i in range(len(text.spans)) if words_of(text.words(i))]
    if not worded:
        raise InputError("the text to check is empty")
    # A text of headings alone must not pass unread.
    numbers = [i for i in worded if not _is_no_claim(text, i)] or worded
    claims = [Statement(text, i, _needed_labels(sources, text, i)) for i in numbers]
    return CheckInput(sources, text, claims)


def _needed_labels(sources: Sources, text: Statements, number: int) -> list[Label]:
    """Those that its sentence starts in, or that the sources know too."""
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
    return label.role is Role.HEADING or bool(re.search(_OF_THE_TEXT, label.text, re.IGNORECASE))


def _is_no_claim(text: Statements, number: int) -> bool:
    (start, stop), words = text.spans[number], words_of(text.words(number))
    raw = text.document.text[start:stop]
    if text.is_heading(number) or re.match(r"#{1,6} ", raw):
        return True
    if len(words) <= _LONGEST_LEAD_IN and _LEAD_IN.fullmatch(text.words(number).strip()):
        return True
    is_first_line = number == 0 and text.document.text[stop : stop + 1] in ("\n", "\r")
    in_title_case = all(x[0].isupper() or (x.isalpha() and len(x) < 4) for x in words)
    return (
        is_first_line
        and len(words) <= _LONGEST_TITLE
        and in_title_case
        and raw[-1] not in ".!?"
        and ":" not in raw
    )


def check_rows(engine: "Engine", rows: Iterable[Row]) -> Iterator[Check]:
    judge = engine.judges.get("check")
    assessor: Assessor[Any] = JudgeAssessor(engine, judge) if judge else RegressionAssessor(engine)

    def plan(row: Row) -> tuple[CheckInput, list[Any]]:
        given = read_claims(read_sources(row.a), row.b)
        return given, assessor.prepare(given.sources, given.claims)

    blank = Check(model=engine.name)
    return answered_in_batches(blank, rows, plan, assessor.assess, _result, "checking", "claims")


def _result(blank: Check, given: CheckInput, assessments: list[Assessment]) -> Check:
    """A text is as good as its worst claim."""
    by_span = {claim.span: x for claim, x in zip(given.claims, assessments, strict=True)}
    claims = (_claim(given.text, span, by_span.get(span)) for span in given.text.spans)
    return replace(
        blank,
        verdict=min((x.verdict for x in assessments), key=CHECK_VERDICTS.index),
        support=round(min(x.support for x in assessments), 4),
        claims=tuple(claims),
        sources=tuple(source.original for source in given.sources.documents),
        b=given.text.original,
        warnings=announced(given.warnings()),
    )


def _claim(text: Statements, span: tuple[int, int], found: Assessment | None) -> Claim:
    quote = vars(text.quote(*span))
    if found is None:
        return Claim(**quote, verdict="skipped", support=None)
    return Claim(
        **quote,
        verdict=found.verdict,
        support=round(found.support, 4),
        evidence=found.evidence,
        problems=found.problems,
        entailment=found.entailment and round(found.entailment, 4),
    )
