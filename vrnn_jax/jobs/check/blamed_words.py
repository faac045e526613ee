"""Finds the words at fault in a claim in another language, which the English parser can't read."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from vrnn_jax.jobs.check.settings import SETTINGS
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.text.spans import Span
from vrnn_jax.text.word_diff import differing_runs
from vrnn_jax.text.words import is_punctuation


def blamed_runs(claim: Prepared, blame: np.ndarray) -> Iterator[tuple[list[int], float]]:
    """The tokens of each run of blamed words, with its share of the worst blame."""
    tokens = claim.tokenized.tokens
    words = [i for i, token in enumerate(tokens) if not is_punctuation(token)]
    if not words or not blame[words].any():
        return
    shares = blame / blame[words].max()
    for is_blamed, run in groupby(words, lambda i: shares[i] >= SETTINGS.least_share_of_blame):
        if is_blamed:
            blamed = list(run)
            yield blamed, float(shares[blamed].max())


def span_of(text: Prepared, tokens: list[int]) -> Span:
    return text.tokenized.offsets[tokens[0]][0], text.tokenized.offsets[tokens[-1]][1]


def words_in_their_place(claim: Prepared, tokens: list[int], source: Prepared) -> Span:
    """What the source has where the claim has these tokens; or all of it, if that can't be told."""
    old, new = ([word.casefold() for word in x.tokenized.tokens] for x in (source, claim))
    runs = differing_runs(old, new)
    replaced = [i for run in runs if not set(tokens).isdisjoint(run.new) for i in run.old]
    is_near_copy = sum(len(run.new) for run in runs) <= len(new) / 2
    return span_of(source, replaced) if replaced and is_near_copy else (0, len(source.text))
