"""Assesses statements with the trained judge. A statement is as good as its weakest part."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.compare.blame import Doubt, problems_of
from vrnn_jax.compare.conflicts import conflicting
from vrnn_jax.compare.interface import Assessment, Statement
from vrnn_jax.compare.queries import Query, encoders_of, queries_for
from vrnn_jax.compare.sources import Sources
from vrnn_jax.judge.interface import Judge, Scores
from vrnn_jax.results.claims import CheckVerdict, Problem

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine

_OF_A_COPY = 0.999


class Prepared(NamedTuple):
    sources: Sources
    copied: int | None  # The sentence of the sources that it repeats,
    parts: list[Query]  # or else what the judge is asked.


def scores_of(judge: Judge, parts: Sequence[Query]) -> list[Scores]:
    settled = list(map(conflicting, parts))
    judged = judge.score([part.pair for part, own in zip(parts, settled, strict=True) if not own])
    return [own or next(judged) for own in settled]


class JudgeAssessor:
    def __init__(self, engine: "Engine", judge: Judge):
        self._engine, self._judge = engine, judge

    def prepare(self, sources: Sources, statements: Sequence[Statement]) -> list[Prepared]:
        copies = [sources.copied(x.text, x.span) for x in statements]
        asked = [x for x, copied in zip(statements, copies, strict=True) if copied is None]
        parts = iter(queries_for(sources, asked, encoders_of(self._engine, self._judge)))
        return [Prepared(sources, x, next(parts) if x is None else []) for x in copies]

    def assess(self, prepared: Sequence[Prepared]) -> list[Assessment]:
        calibration, parts = self._judge.calibration, [part for x in prepared for part in x.parts]
        scores = scores_of(self._judge, parts)
        doubts = {
            n: Doubt(part, own, support)
            for n, (part, own) in enumerate(zip(parts, scores, strict=True))
            if (support := calibration.support(own)) < calibration.supported
        }
        problems = dict(zip(doubts, problems_of(self._engine, [*doubts.values()]), strict=True))
        answers = ((own, problems.get(n, [])) for n, own in enumerate(scores))
        return [self._assessment(x, list(islice(answers, len(x.parts)))) for x in prepared]

    def _assessment(
        self, prepared: Prepared, answers: list[tuple[Scores, list[Problem]]]
    ) -> Assessment:
        sources, copied, parts = prepared
        if copied is not None:
            return Assessment("supported", _OF_A_COPY, (sources.evidence(copied),))
        weakest = min((scores for scores, _ in answers), key=lambda x: x.logit)
        support = self._judge.calibration.support(weakest)
        passages = sorted({passage for part in parts for passage in part.best})
        problems = sorted((x for _, own in answers for x in own), key=lambda x: -x.confidence)
        return Assessment(
            self._verdict(support, weakest),
            support,
            tuple(sources.evidence(*passage) for passage in passages),
            tuple(problems),
            min(scores.entailment for scores, _ in answers),
        )

    def _verdict(self, support: float, scores: Scores) -> CheckVerdict:
        if support >= self._judge.calibration.supported:
            return "supported"
        if support >= 0.5:
            return "unsure"
        return "contradicted" if scores.leans_to_contradiction else "unsupported"
