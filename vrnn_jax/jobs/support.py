"""Gathers the signs that a claim is supported: the judge's answer, and how its words are covered."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from vrnn_jax.explanation import Explanation
from vrnn_jax.jobs.evidence import Found, Sources
from vrnn_jax.jobs.explain import explain_prepared
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.text.quantities import find_quantities, same_value
from vrnn_jax.text.readings import plain_word
from vrnn_jax.text.search import stem
from vrnn_jax.text.tokens import tokenize

if TYPE_CHECKING:
    from vrnn_jax.engine.core import Engine

SIGNS = (
    "bias", "entailed", "doubted", "contradicted", "edited", "new_share", "new_words", "new_figure",
    "outside_evidence", "outside_best", "new_word_pairs", "out_of_order", "stitched", "length",
)  # fmt: skip
_NEAR_COPY = 0.7  # The share of a claim's words that stand in one sentence, in the same order.


class Question(NamedTuple):
    sources: Sources
    claim: Prepared
    context: str


class Inquiry(NamedTuple):
    found: Found
    signs: dict[str, float] | None  # None for a claim that a source states word for word.
    entailment: float | None = None  # The judge's probabilities.
    contradiction: float | None = None
    comparison: Explanation | None = None  # With the best sentence, if the claim is a near copy.


def passage(sources: Sources, sentences: Sequence[int]) -> Prepared:
    text = "\n\n".join(sources.text(i) for i in sorted(sentences))
    return Prepared(text, tokenize(text), None)


def _spelling(text: Prepared) -> list[str]:
    return [
        x
        for x in (plain_word(token).casefold() for token in text.tokenized.tokens)
        if x not in ".,"
    ]


def inquire(engine: "Engine", questions: Sequence[Question]) -> list[Inquiry]:
    found = [x.sources.find(x.claim.text, x.context) for x in questions]
    best = [passage(x.sources, own.sentences[:1]) for x, own in zip(questions, found, strict=True)]
    asked = [n for n, x in enumerate(questions) if _spelling(x.claim) != _spelling(best[n])]
    premises = {n: passage(questions[n].sources, found[n].sentences) for n in asked}
    heard = dict(
        zip(
            asked,
            engine.entailment([(premises[n], questions[n].claim) for n in asked]),
            strict=True,
        )
    )
    # The judge alone accepts a look-alike word in a copied sentence. The reviewer knows better.
    near = [n for n in asked if _is_edited_copy(questions[n].sources, found[n])]
    compared = dict(
        zip(
            near,
            explain_prepared(engine, [(best[n], questions[n].claim) for n in near]),
            strict=True,
        )
    )
    return [
        Inquiry(
            own,
            _signs(questions[n], own, premises[n], heard[n], compared.get(n)),
            *heard[n],
            compared.get(n),
        )
        if n in heard
        else Inquiry(own._replace(sentences=own.sentences[:1]), None)
        for n, own in enumerate(found)
    ]


def _in_order(sources: Sources, found: Found) -> float:
    stems = list(map(stem, found.words))
    return LCSseq.similarity(stems, sources.stems[found.sentences[0]]) / len(stems)


def _is_edited_copy(sources: Sources, found: Found) -> bool:
    """It follows one sentence closely, and takes nothing from the others."""
    borrowed = float(found.weights @ (found.in_evidence - found.in_best))
    shorter = len(sources.words[found.sentences[0]]) > 2 * len(found.words)
    swapped = found.in_best.min() == 1 and not shorter
    return borrowed < 0.01 and not shorter and (swapped or _in_order(sources, found) >= _NEAR_COPY)


def _logit(chance: float) -> float:
    return math.log((chance + 1e-3) / (1 - chance + 1e-3))


def _has_new_figure(premise: Prepared, claim: Prepared, found: Found) -> bool:
    """One that the evidence does not give as a value, and that the sources never spell."""
    given, claimed = (
        find_quantities([plain_word(x) for x in text.tokenized.tokens]) for text in (premise, claim)
    )
    unspelled = any(
        x[0].isdigit() and match < 1 for x, match in zip(found.words, found.in_sources, strict=True)
    )
    return unspelled and any(
        not any(x.values == y.values or same_value(x, y) for y in given) for x in claimed
    )


def _signs(
    question: Question,
    found: Found,
    premise: Prepared,
    heard: tuple[float, float | None],
    comparison: Explanation | None,
) -> dict[str, float]:
    sources, (entailed, contradicted), weights = question.sources, heard, found.weights
    pairs = list(pairwise(map(stem, found.words)))
    new_pairs = sum(pair not in sources.word_pairs for pair in pairs) / max(len(pairs), 1)
    follows = comparison.entailment.a_to_b if comparison and comparison.entailment else 1.0
    outside = [
        1 - float(weights @ own) for own in (found.in_sources, found.in_evidence, found.in_best)
    ]
    values = (
        1.0,
        _logit(entailed) / 3,
        1 - entailed,
        contradicted or 0.0,
        min(_logit(follows), 0) / 3,
        4 * outside[0],
        math.log1p(float((weights / weights.max()) @ (1 - found.in_sources))),
        float(_has_new_figure(premise, question.claim, found)),
        4 * outside[1],
        2 * outside[2],
        2 * new_pairs,
        2 * (1 - _in_order(sources, found)),
        # Copied phrase by phrase, but not from one sentence.
        4 * (outside[2] - outside[0]) * (1 - new_pairs) ** 2,
        math.log(len(found.words) / 15),
    )
    return dict(zip(SIGNS, values, strict=True))


def support_of(signs: dict[str, float] | None, weights: dict[str, float]) -> float:
    if signs is None:
        return 0.999
    return float(1 / (1 + np.exp(-sum(weight * signs[name] for name, weight in weights.items()))))
