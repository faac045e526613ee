"""How often the judge is given the evidence that a person picked.

Usage: python benchmarks/retrieval.py

Each row of DeFacto's development file has an article, a one-sentence summary (corrected, if it was
faulty) and a quote that bears on it. The quote counts as found if the judge's window has four fifths of
its pairs of adjacent words. The baseline fills the same window with the start of the article.
"""

from itertools import pairwise

import numpy as np

import vrnn_jax
from vrnn_jax.jobs.check.source_lists import read_sources
from vrnn_jax.jobs.evidence.queries import encoders_of
from vrnn_jax.jobs.evidence.retrieval import Retriever, Sought
from vrnn_jax.jobs.evidence.settings import SETTINGS, EvidenceSettings
from vrnn_jax.jobs.model import engine_of
from vrnn_jax.text.search import stems_of
from vrnn_jax.training.data.outside import read_outside

ENOUGH = 0.8
METHODS = {"words": EvidenceSettings(cosine_gain=0), "words and meaning": SETTINGS}


def has_quote(premise: str, quote: str) -> bool:
    wanted, present = (set(pairwise(stems_of(x))) for x in (quote, premise))
    return len(wanted & present) >= ENOUGH * len(wanted)


def main() -> None:
    engine = engine_of(vrnn_jax.load("best"))
    encoders = encoders_of(engine, engine.judges["check"])
    hits = []
    for row in read_outside("defacto", "dev"):
        article, quote = row["a"], row["evidence"]
        if len(stems_of(quote)) < 2 or not has_quote(article, quote):
            continue
        sources, query = read_sources(article), Sought(row["corrected"] or row["b"])
        stop = [*encoders.piece_starts(article)[SETTINGS.premise_pieces :], len(article)][0]
        retrievers = (Retriever(sources, encoders, gains) for gains in METHODS.values())
        premises = [
            article[:stop],
            *(retriever.retrieve([query])[0].premise for retriever in retrievers),
        ]
        hits.append([has_quote(premise, quote) for premise in premises])
    for name, recall in zip(("the start", *METHODS), np.mean(hits, 0), strict=True):
        print(f"{name}: {recall:.3f} of {len(hits)}")


if __name__ == "__main__":
    main()
