"""Turns examples into training pairs, by the way that `check` itself takes.

Most sets label whole texts. A faulty text without marked spans is therefore used only if its fault
can be placed: it has no more claims left to suspect than it has faulty sentences.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from vrnn_jax.jobs.check.inputs import read_claims
from vrnn_jax.jobs.check.source_lists import read_sources
from vrnn_jax.jobs.evidence.queries import Query, claim_queries
from vrnn_jax.jobs.evidence.retrieval import Encoders
from vrnn_jax.jobs.evidence.sources import Sources
from vrnn_jax.jobs.evidence.statement import Statement
from vrnn_jax.models.judge.backbone import Outputs
from vrnn_jax.models.judge.batches import EncodedPair
from vrnn_jax.models.judge.encoding import encode
from vrnn_jax.results.errors import InputError
from vrnn_jax.text.language import Languages, reading_in
from vrnn_jax.text.pretrained import Checkpoint
from vrnn_jax.text.search import sort_key
from vrnn_jax.text.spans import Span
from vrnn_jax.training.data.claims import ClaimExample, Relation, from_variants
from vrnn_jax.training.data.edits.variants import read_variants
from vrnn_jax.training.data.outside import shuffled_place

_SOURCES_KEPT = 512  # Many texts share a source, and reading one is slow.

# Of several claims of which one at least is faulty, those to learn from.
Suspects = Callable[[Sources, list[Statement]], list[Statement]]


class LabelledClaim(NamedTuple):
    """One claim of a text, with its label and the characters of the text that are at fault."""

    sources: Sources
    statement: Statement
    relation: Relation
    spans: tuple[Span, ...] = ()
    languages: Languages = Languages()


class TrainingPair(NamedTuple):
    """A premise and a statement as the judge reads them, with the right answer."""

    encoded: EncodedPair
    relation: Relation
    blamed: np.ndarray  # [piece] All false for a faulty statement whose fault is not marked.
    family: int = 0  # Shared by a fault and its sound twin, which are best learned from together.
    taught: Outputs | None = None  # What a teacher made of it.

    @classmethod
    def without_spans(cls, encoded: EncodedPair, relation: Relation) -> "TrainingPair":
        return cls(encoded, relation, np.zeros(len(encoded.ids), bool))


def _overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(span[0] < stop and start < span[1] for start, stop in others)


def _relation(example: ClaimExample, claim: Statement) -> Relation:
    """A claim of a faulty text is sound if the marked faults all lie elsewhere."""
    if example.spans and not _overlaps(claim.span, example.spans):
        return "entailment"
    return example.relation


def _identity(example: ClaimExample, claim: Statement) -> Hashable:
    return example.source, claim.question, sort_key(claim.excerpt().text)


def labelled_claims(
    examples: Iterable[ClaimExample], suspects: Suspects = lambda *_: []
) -> Iterator[LabelledClaim]:
    """The examples' claims, each once, but for those that the judge is never asked about."""
    sources_of = lru_cache(_SOURCES_KEPT)(read_sources)
    seen: dict[Hashable, Relation] = {}
    for example in examples:
        try:
            listed = sources_of(example.source)
            given = read_claims(listed, example.text, example.question)
        except InputError:  # A few rows of the public sets are empty.
            continue
        sources, claims = listed.read_in(given.languages.a), given.claims
        asked = [claim for claim in claims if claim.copied_from(sources) is None]
        if not (example.is_sound or example.spans):
            asked = [
                claim for claim in asked if seen.get(_identity(example, claim)) != "entailment"
            ]
            if len(asked) > max(1, round(example.faulty_share * len(claims))):
                with reading_in(given.languages):
                    asked = suspects(sources, asked)
        for claim in asked:
            if (identity := _identity(example, claim)) not in seen:
                seen[identity] = _relation(example, claim)
                yield LabelledClaim(sources, claim, seen[identity], example.spans, given.languages)


def _pairs(
    files: Checkpoint, claim: LabelledClaim, parts: list[Query], wide_share: float
) -> Iterator[TrainingPair]:
    """A pair for each part of a claim, but for parts of a faulty claim that may be sound."""
    statement = claim.statement
    family = shuffled_place((claim.sources.text(0), statement.question, statement.number))
    is_wide = Random(family).random() < wide_share
    for part in parts:
        places = (part.excerpt.in_document(*span) for span in part.pair.statement.tokenized.offsets)
        # A label's words stand for the whole statement, and are not at fault themselves.
        by_token = np.array(
            [_overlaps(place, claim.spans) and place != part.excerpt.span for place in places]
            + [False]  # For the pieces outside the statement, whose token is -1.
        )
        encoded = encode(files, part.wide_pair if is_wide else part.pair)
        if len(parts) == 1 or claim.relation == "entailment" or by_token.any():
            yield TrainingPair(encoded, claim.relation, by_token[encoded.tokens], family)


def training_pairs(
    files: Checkpoint, encoders: Encoders, claims: Sequence[LabelledClaim], wide_share: float = 0.0
) -> Iterator[TrainingPair]:
    """Each claim with the evidence that `check` finds for it, grouped by source."""
    by_sources = defaultdict(list)
    for claim in claims:
        by_sources[claim.sources, claim.languages].append(claim)
    for (sources, languages), of_sources in by_sources.items():
        with reading_in(languages):
            queries = claim_queries(sources, [claim.statement for claim in of_sources], encoders)
            asked = zip(of_sources, queries, strict=True)
            pairs = [x for claim, parts in asked for x in _pairs(files, claim, parts, wide_share)]
        yield from pairs


def edit_pairs(
    files: Checkpoint, encoders: Encoders, count: int, rng: Random
) -> list[TrainingPair]:
    """A sample of the project's own one-word edits and rewordings."""
    edits = list(from_variants(read_variants("train")))
    claims = list(labelled_claims(rng.sample(edits, min(count, len(edits)))))
    return list(training_pairs(files, encoders, claims))
