"""The check job: does a text say only what its sources support?"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.decode.opinions import Checking
from vrnn_jax.documents.excerpts import Excerpt, excerpt
from vrnn_jax.documents.model import Role
from vrnn_jax.documents.opening import as_document, as_sources
from vrnn_jax.documents.statements import Label, Statements, statements
from vrnn_jax.documents.warnings import announced, warnings_of
from vrnn_jax.errors import InputError
from vrnn_jax.explanation import Explanation
from vrnn_jax.jobs.batches import answered_in_batches
from vrnn_jax.jobs.evidence import Sources
from vrnn_jax.jobs.explain import explain_prepared
from vrnn_jax.jobs.faults import Fault, find_faults
from vrnn_jax.jobs.support import JOINT, Inquiry, Question, inquire, passage, support_of
from vrnn_jax.readers.rows import Row
from vrnn_jax.results.claims import CHECK_VERDICTS, Check, Claim, Evidence, Problem
from vrnn_jax.text.search import words_of

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine

# A line that speaks of the text itself, and not of its subject.
_OF_THE_TEXT = r"\b(?:here is|here's|here are|following|summary)\b"
_LEAD_IN = re.compile(rf"(?:\W*(?:\w+\W+){{1,3}}|.*{_OF_THE_TEXT}.*):\W*", re.I | re.S)
_LONGEST_LEAD_IN, _LONGEST_TITLE = 20, 8


class Dossier(NamedTuple):
    sources: Sources
    text: Statements
    claims: list[int]  # The statements that are not skipped.

    def claim(self, number: int) -> Excerpt:
        """With the labels that its sentence starts in, or that the sources know too."""
        span = self.text.spans[number]
        labels = self.text.labels(span)
        goes_on = self.text.live(span)[:1].islower() or self.text.cells(span)
        needed = [
            label
            for n, label in enumerate(labels, 1)
            if self.sources.has_label(label)
            or (n == len(labels) and goes_on and not _is_about_the_text(label))
        ]
        return excerpt(self.text, span, needed)

    def questions(self) -> list[Question]:
        return [
            Question(
                self.sources,
                self.claim(i).prepared(),
                self.text.words(i - 1) if i else "",
                self.sources.copied(self.text, self.text.spans[i]),
            )
            for i in self.claims
        ]

    def warnings(self) -> Iterator[str]:
        several = len(self.sources.documents) > 1
        for n, source in enumerate(self.sources.documents, 1):
            yield from warnings_of(source.document, f"source {n}" if several else "the source")
        yield from warnings_of(self.text.document, "the text")


def _is_about_the_text(label: Label) -> bool:
    return label.role is Role.HEADING or bool(re.search(_OF_THE_TEXT, label.text, re.IGNORECASE))


class _Ruling(NamedTuple):
    inquiry: Inquiry
    support: float
    comparison: Explanation | None
    compared: list[int]  # The sentences of the sources that it is with.


def open_dossier(engine: "Engine", row: Row) -> Dossier:
    sources = Sources(list(map(statements, as_sources(row.a))), engine.lexicon)
    text = statements(as_document(row.b, "b"))
    worded = [i for i in range(len(text.spans)) if words_of(text.words(i))]
    for name, present in (("the source", sources.places), ("the text to check", worded)):
        if not present:
            raise InputError(f"{name} is empty")
    # A text of headings alone must not pass unread.
    return Dossier(sources, text, [i for i in worded if not _is_no_claim(text, i)] or worded)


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
    checking = engine.require_checking()

    def plan(row: Row) -> tuple[Dossier, list[Question]]:
        dossier = open_dossier(engine, row)
        return dossier, dossier.questions()

    def finish(blank: Check, dossier: Dossier, rulings: list[_Ruling]) -> Check:
        by_number = dict(zip(dossier.claims, rulings, strict=True))
        claims = tuple(
            _claim(dossier, i, by_number.get(i), checking) for i in range(len(dossier.text.spans))
        )
        return replace(
            blank,
            verdict=next(x for x in CHECK_VERDICTS if any(claim.verdict == x for claim in claims)),
            support=round(min(ruling.support for ruling in rulings), 4),
            claims=claims,
            sources=tuple(source.original for source in dossier.sources.documents),
            b=dossier.text.original,
            warnings=announced(dossier.warnings()),
        )

    return answered_in_batches(
        Check(model=engine.name),
        rows,
        plan,
        lambda own: _rule(engine, own, checking),
        finish,
        "checking",
        "claims",
    )


def _rule(engine: "Engine", questions: Sequence[Question], checking: Checking) -> list[_Ruling]:
    """A claim in doubt is also aligned with its best sentences, to find the phrases at fault."""
    rulings = [
        _Ruling(x, support_of(x.signs, checking.weights), x.comparison, x.found.sentences[:1])
        for x in inquire(engine, questions)
    ]
    wanted = [
        n for n, x in enumerate(rulings) if x.support < checking.supported and not x.comparison
    ]
    for n in wanted:
        rulings[n] = rulings[n]._replace(compared=sorted(rulings[n].inquiry.found.sentences[:2]))
    pairs = [
        (passage(questions[n].sources, rulings[n].compared), questions[n].claim) for n in wanted
    ]
    for n, comparison in zip(wanted, explain_prepared(engine, pairs, review=False), strict=True):
        rulings[n] = rulings[n]._replace(comparison=comparison)
    return rulings


def _evidence(sources: Sources, sentence: int, within: tuple[int, int] | None = None) -> Evidence:
    source, number = sources.places[sentence]
    span = within or sources.documents[source].spans[number]
    return Evidence(**vars(sources.documents[source].quote(*span)), source=source)


def _counterpart(sources: Sources, compared: Sequence[int], span: tuple[int, int]) -> Evidence:
    """`span` is within the passage of those sentences, and is cut to the one that it starts in."""
    start, stop = span
    for sentence, own in zip(compared, sources.excerpts(compared), strict=True):
        if start < len(own.text):
            return _evidence(sources, sentence, own.in_document(start, stop))
        start, stop = (at - len(own.text) - len(JOINT) for at in (start, stop))
    return _evidence(sources, compared[-1])


def _claim(dossier: Dossier, number: int, ruling: _Ruling | None, checking: Checking) -> Claim:
    start, stop = dossier.text.spans[number]
    quote = vars(dossier.text.quote(start, stop))
    if ruling is None:
        return Claim(**quote, verdict="skipped", support=None)
    found, support = ruling.inquiry.found, ruling.support
    faults: list[Fault] = []
    if support < checking.supported and ruling.comparison:
        faults = find_faults(ruling.comparison, found, ruling.inquiry.contradiction)
    problems = tuple(
        Problem(
            fault.kind,
            round((1 - support) * fault.share, 3),
            dossier.text.quote(*dossier.claim(number).in_document(*fault.b)),
            fault.a and _counterpart(dossier.sources, ruling.compared, fault.a),
        )
        for fault in faults
    )
    evidence = tuple(_evidence(dossier.sources, i) for i in sorted(found.sentences))
    verdict, entailment = _verdict(ruling, faults, checking), ruling.inquiry.entailment
    return Claim(
        **quote,
        verdict=verdict,
        support=round(support, 4),
        evidence=evidence,
        problems=problems,
        entailment=entailment and round(entailment, 4),
    )


def _verdict(ruling: _Ruling, faults: Sequence[Fault], checking: Checking) -> str:
    if ruling.support >= checking.supported:
        return "supported"
    if ruling.support >= checking.faulty:
        return "unsure"
    clashes = any(fault.kind in ("opposite", "changed") for fault in faults[:1])
    contradiction = ruling.inquiry.contradiction
    if contradiction is None or (clashes and ruling.inquiry.comparison):
        return "contradicted" if clashes else "unsupported"
    return "contradicted" if contradiction > 0.5 else "unsupported"
