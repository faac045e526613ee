"""Turns the blame of words into phrases at fault, each beside what the source says there.

The aligner widens the blamed words to chunks, and finds the source's phrase for each.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vrnn_jax.jobs.check.blamed_words import blamed_runs, span_of, words_in_their_place
from vrnn_jax.jobs.check.cases import Case
from vrnn_jax.jobs.check.counterparts import has_figure_or_name, rival_figures, without_equal_ends
from vrnn_jax.jobs.check.findings import PartFinding
from vrnn_jax.jobs.check.miscitations import miscitations
from vrnn_jax.jobs.check.settings import SETTINGS
from vrnn_jax.jobs.check.whole_phrases import says_something, whole_phrase
from vrnn_jax.jobs.evidence.phrases import align, chunks_span
from vrnn_jax.jobs.evidence.queries import Query
from vrnn_jax.jobs.evidence.retrieval import SourcePassage, is_terse
from vrnn_jax.models.aligner.links import Group, has_words
from vrnn_jax.models.judge.interface import Calibration
from vrnn_jax.results.claims import Problem, ProblemKind
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.text.language import is_english
from vrnn_jax.text.search import stems_of
from vrnn_jax.text.spans import Span

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Compared, Engine

_KINDS: dict[str, ProblemKind] = {"OPPO": "opposite", "SPE2": "more_specific"}


class _DoubtedPart(NamedTuple):
    case: int
    finding: PartFinding
    query: Query
    passage: SourcePassage  # The one that it is aligned with,
    source: Prepared  # and its text.


class _Fault(NamedTuple):
    kind: ProblemKind
    span: Span  # In the claim,
    place: Span | None = None  # and in the passage.
    has_same_words: bool = False
    share: float = 1.0  # Of the worst phrase's blame.


def locate(
    engine: "Engine", cases: Sequence[Case], calibration: Calibration
) -> list[tuple[Problem, ...]]:
    """The problems of each case, worst first. Only the parts in doubt are aligned."""
    doubted = []
    for number, case in enumerate(cases):
        for finding in case.weakest_first:
            query = finding.part.query
            is_explained = case.is_only_miscited or finding.is_only_invented
            if query and finding.support < calibration.supported and not is_explained:
                passage = _nearest_passage(query, finding.blame)
                source = query.retriever.excerpt(passage).prepared()
                doubted.append(_DoubtedPart(number, finding, query, passage, source))
    if is_english():
        alignments = align(engine, [(part.source, part.query.pair.statement) for part in doubted])
        faults = list(map(_phrases_at_fault, doubted, alignments))
    else:
        faults = [list(_words_at_fault(part)) for part in doubted]
    problems: list[list[Problem]] = [list(_inventions(case)) for case in cases]
    for part, of_part in zip(doubted, faults, strict=True):
        problems[part.case] += _problems(part, of_part)
    return [(*x, *miscitations(case)) for x, case in zip(problems, cases, strict=True)]


def _inventions(case: Case) -> Iterator[Problem]:
    for finding in case.findings:
        for span, reason in finding.flags.inventions:
            assert finding.part.query
            quote = finding.part.query.statement.text.quote(*span)
            yield Problem("added", round(1 - finding.support, 3), quote, None, reason)


def _nearest_passage(query: Query, blame: np.ndarray) -> SourcePassage:
    """The passage that has most of the words around the fault."""
    tokens, worst = query.pair.statement.tokenized.tokens, int(blame.argmax())
    reach = SETTINGS.tokens_around_a_fault
    nearby = range(max(worst - reach, 0), min(worst + reach + 1, len(tokens)))
    # Only sound words count: a borrowed name would lead to the sentence that it came from.
    words = [tokens[i] for i in nearby if blame[i] < SETTINGS.least_share_of_blame * blame[worst]]
    # In another language a question's function words would count, and outweigh the claim.
    if is_terse(query.excerpt.text) and is_english():
        words.append(query.statement.question)
    around = set(stems_of(" ".join(words)))

    def shared(passage: SourcePassage) -> int:
        return len(around.intersection(stems_of(query.retriever.excerpt(passage).text)))

    return max(query.best, key=shared)


def _words_at_fault(part: _DoubtedPart) -> Iterator[_Fault]:
    claim, blame = part.query.pair.statement, part.finding.blame
    for tokens, share in blamed_runs(claim, blame):
        worst = claim.tokenized.offsets[tokens[int(blame[tokens].argmax())]]
        if figures := rival_figures(claim.text, worst, part.source.text):
            yield _Fault("changed", *figures, share=share)
        elif part.finding.clashes:
            place = words_in_their_place(claim, tokens, part.source)
            yield _Fault("changed", span_of(claim, tokens), place, share=share)
        else:
            yield _Fault("added", span_of(claim, tokens), share=share)


def _phrases_at_fault(part: _DoubtedPart, alignment: "Compared") -> list[_Fault]:
    faults = [
        _fault(part, alignment, chunks, link)._replace(share=share)
        for chunks, share, link in _blamed_phrases(part.finding, alignment)
    ]
    if all(fault.has_same_words for fault in faults):
        # The blamed words are in the source, so the fault is in what is said of them.
        faults = [fault._replace(place=(0, len(part.source.text))) for fault in faults]
    else:
        faults = [fault for fault in faults if not fault.has_same_words]
    return _as_whole_phrases(faults, part.query.pair.statement.text, part.source.text)


def _problems(part: _DoubtedPart, faults: Sequence[_Fault]) -> Iterator[Problem]:
    query = part.query

    def rank(fault: _Fault) -> tuple[bool, float]:
        is_precise = has_figure_or_name(query.pair.statement.text, fault.span, query.pair.premise)
        return not is_precise, -fault.share

    for fault in sorted(faults, key=rank):
        counterpart = None
        if fault.place:
            within = query.retriever.excerpt(part.passage).in_document(*fault.place)
            counterpart = query.retriever.sources.evidence(part.passage.sentence, within)
        yield Problem(
            fault.kind,
            round((1 - part.finding.support) * fault.share, 3),
            query.statement.text.quote(*query.excerpt.in_document(*fault.span)),
            counterpart,
        )


def _as_whole_phrases(faults: Sequence[_Fault], claim: str, source: str) -> list[_Fault]:
    """Widens each fault and its counterpart. One that then lies within another goes."""
    # A word such as "the", for which the source has no other, is only blamed for want of better.
    telling = [fault for fault in faults if fault.place or says_something(claim, fault.span)]
    widened = [
        fault._replace(
            span=whole_phrase(claim, fault.span),
            place=fault.place and whole_phrase(source, fault.place),
        )
        for fault in telling or faults
    ]
    kept: list[_Fault] = []
    for fault in sorted(widened, key=lambda fault: fault.span[0] - fault.span[1]):
        start, stop = fault.span
        if not any(other.span[0] <= start and stop <= other.span[1] for other in kept):
            kept.append(fault)
    return sorted(kept, key=lambda fault: fault.span)


def _blamed_phrases(
    finding: PartFinding, alignment: "Compared"
) -> Iterator[tuple[list[int], float, Group | None]]:
    """Runs of blamed chunks, each with its share of the worst blame, and its link if it has one."""
    by_token = finding.blame
    blame = np.array([by_token[start:stop].max() for start, stop in alignment.b.chunks]) + 1e-9
    is_wordy = has_words(alignment.b)
    if not is_wordy.any():
        is_wordy = np.ones(len(blame), bool)
    shares = np.minimum(blame / blame[is_wordy].max(), 1)
    link_of = {
        chunk: link
        for link in alignment.groups
        if link.score > SETTINGS.hardly_alike_score or finding.clashes
        for chunk in link.b
    }

    def kind_of_run(chunk: int) -> tuple[bool, Group | None]:
        return shares[chunk] >= SETTINGS.least_share_of_blame, link_of.get(chunk)

    for (is_blamed, link), run in groupby(range(len(shares)), kind_of_run):
        chunks = [chunk for chunk in run if is_wordy[chunk]]
        if is_blamed and chunks:
            yield chunks, float(shares[chunks].max()), link


def _fault(
    part: _DoubtedPart, alignment: "Compared", chunks: list[int], link: Group | None
) -> _Fault:
    claim, source = part.query.pair.statement, part.source
    span, offsets = chunks_span(claim, alignment.b, chunks), claim.tokenized.offsets
    tokens = [token for token, (start, _) in enumerate(offsets) if span[0] <= start < span[1]]
    worst = tokens[int(part.finding.blame[tokens].argmax())]
    if figures := rival_figures(claim.text, offsets[worst], source.text):
        return _Fault("changed", *figures)
    if not link:
        return _Fault("added", span)
    place = chunks_span(source, alignment.a, link.a)
    has_same_words = stems_of(source.text[slice(*place)]) == stems_of(claim.text[slice(*span)])
    span, place = without_equal_ends(claim.text, span, source.text, place)
    return _Fault(_KINDS.get(link.type, "changed"), span, place, has_same_words)
