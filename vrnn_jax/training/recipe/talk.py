"""The stage that fits the small classifier which tells claims from talk and from refusals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from vrnn_jax.documents.opening import as_document
from vrnn_jax.documents.statements import statements
from vrnn_jax.jobs.check.talk import Act, act_features
from vrnn_jax.models.storage import saved
from vrnn_jax.training.judge.pairs import labelled_claims
from vrnn_jax.training.logistic import fit_logistic
from vrnn_jax.training.recipe import sets
from vrnn_jax.training.recipe.context import Built, Context
from vrnn_jax.training.recipe.order import Folders
from vrnn_jax.training.recipe.stages import Quota, TalkStage

_L2 = 5e-5  # Beside the mean log-loss.

Line = tuple[str, bool, Act]  # Its text, whether it is a heading, and what it does.


def _lines(name: str, quota: Quota, folders: Folders) -> Iterator[Line]:
    """Outside sets don't label talk, so only their faulty lines are known to be claims."""
    if sets.is_pattern(name):
        for example, act in sets.written_lines(name, "train", folders):
            text = statements(as_document(example.text, "b"))
            if len(text.spans) == 1:
                yield text.live(text.spans[0]), text.is_heading(0), act
        return
    claims = labelled_claims(sets.claim_examples(name, "train", folders))
    faulty = (claim.statement for claim in claims if claim.relation != "entailment")
    for statement in islice(faulty, quota.faulty):
        text = statement.text
        yield text.live(statement.span), text.is_heading(statement.number), Act.CLAIM


def build_talk(stage: TalkStage, context: Context) -> Built:
    assert context.init
    whole = context.open(context.init)
    engine = whole.in_other_languages if stage.multilingual else whole
    by_set = {name: list(_lines(name, x, context.folders)) for name, x in stage.claims.items()}
    lines = [line for of_set in by_set.values() for line in of_set]
    # Talk is rare here, and common in chats. So it is repeated until it is a quarter of the lines.
    counts = Counter(act for _, _, act in lines)
    repeats = {act: max(1, counts[Act.CLAIM] // (6 * count)) for act, count in counts.items()}
    features = act_features(engine.sentence_encoder, [line[:2] for line in lines])
    acts = np.array([act for _, _, act in lines])
    rows = np.repeat(np.arange(len(lines)), [repeats[act] for _, _, act in lines])
    zeros = np.zeros((features.shape[1], len(Act)))
    weights = fit_logistic(features[rows], acts[rows], zeros, _L2 * len(rows)).astype(np.float32)
    engine = replace(engine, talk=weights)
    whole = whole.taking_other_languages(engine) if stage.multilingual else engine
    model = whole.added_to(saved.read(context.init))
    figures = {"lines": {act.name.lower(): count for act, count in counts.items()}}
    return Built(model, figures, {f"claims/{name}": len(x) for name, x in by_set.items()})
