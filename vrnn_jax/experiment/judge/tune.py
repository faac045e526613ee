"""Goes on training a judge's adapters on a user's labelled texts."""

from collections.abc import Sequence
from random import Random

from vrnn_jax.compare.interface import Statement
from vrnn_jax.compare.queries import encoders_of, queries_for
from vrnn_jax.compare.sources import Sources
from vrnn_jax.corpus.claims.examples import Example, Relation
from vrnn_jax.corpus.claims.planted import from_variants
from vrnn_jax.corpus.edits.variants import read_variants
from vrnn_jax.documents.opening import as_list
from vrnn_jax.engine.core import Engine
from vrnn_jax.errors import InputError
from vrnn_jax.experiment.judge.fit import fit_adapters
from vrnn_jax.experiment.judge.pairs import TrainingPair, labelled_claims, training_pairs
from vrnn_jax.judge.cross_encoder import CrossEncoder
from vrnn_jax.readers.labelled_tables import Judgement
from vrnn_jax.train.adam import Plan

EPOCHS, LEARNING_RATE = 3, 0.0005
_MOST_REPEATS = 4
_MOST_REPLAYED = 100  # Of the project's own edits, so that it does not forget them.


def _example(judgement: Judgement) -> Example:
    """A score above the middle counts as supported."""
    spans = tuple((start, stop) for start, stop in judgement.spans or ())
    is_sound = not spans if judgement.value is None else judgement.value > 0.5
    relation: Relation = "entailment" if is_sound else "unsupported"
    return Example(tuple(as_list(judgement.row.a)), judgement.row.b, relation, spans)


def _balanced(pairs: Sequence[TrainingPair]) -> list[TrainingPair]:
    """Most claims are sound, and the judge must not learn to pass them for that reason."""
    sound = [x for x in pairs if x.relation == "entailment"]
    fewer, more = sorted((sound, [x for x in pairs if x.relation != "entailment"]), key=len)
    return more + fewer * min(_MOST_REPEATS, round(len(more) / max(len(fewer), 1)))


def tune_judge(
    engine: Engine, judge: CrossEncoder, judgements: Sequence[Judgement], plan: Plan
) -> CrossEncoder:
    encoders = encoders_of(engine, judge)

    def weakest(sources: Sources, claims: list[Statement]) -> list[Statement]:
        """A faulty text without spans is taken to be at fault where the judge doubts it most."""
        queries = [part for own in queries_for(sources, claims, encoders) for part in own]
        logits = [x.logit for x in judge.score([part.pair for part in queries])]
        return [queries[logits.index(min(logits))].statement]

    def pairs_of(examples: Sequence[Example]) -> list[TrainingPair]:
        return list(training_pairs(judge.files, encoders, [*labelled_claims(examples, weakest)]))

    if not (own := pairs_of(list(map(_example, judgements)))):
        raise InputError("every text is copied word for word, so there is nothing to learn")
    edits = list(from_variants(read_variants("train")))
    replayed = Random(plan.seed).sample(edits, min(_MOST_REPLAYED, len(own) // 2))
    params = fit_adapters(judge.files, judge.params, _balanced(own) + pairs_of(replayed), plan)
    return CrossEncoder(judge.files, params, judge.calibration)
