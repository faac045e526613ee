"""Training pairs for the adapters by which `diff` judges a single edit, and their tuning."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from vrnn_jax.documents.rows.labelled import LabelledRow
from vrnn_jax.documents.short_texts import prepare
from vrnn_jax.jobs.explain.single_edits import LocalEdit, local_edits
from vrnn_jax.models.judge.cross_encoder import CrossEncoder
from vrnn_jax.models.judge.encoding import encode
from vrnn_jax.results.errors import InputError
from vrnn_jax.text.alike import readings
from vrnn_jax.text.pretrained import Checkpoint
from vrnn_jax.training.adam import Plan
from vrnn_jax.training.data.edits.revised import Revised, written_revisions
from vrnn_jax.training.judge.fit import fit_adapters
from vrnn_jax.training.judge.pairs import TrainingPair
from vrnn_jax.training.judge.tune import JUDGE_PLAN

_MOST_REPLAYED = 100  # Of the project's own edits, so that it does not forget them.


def labelled_edits(texts: Iterable[Revised]) -> Iterator[tuple[LocalEdit, bool]]:
    """Each edit, and whether it is harmless. A change of meaning among several can't be placed."""
    for old, new, same in texts:
        try:
            edits = local_edits(*readings(prepare(old, "a"), prepare(new, "b")))
        except InputError:  # A few rows of the public sets are empty.
            continue
        if same or len(edits) == 1:
            yield from ((edit, same) for edit in edits if edit.needs_judging)


def window_pairs(
    files: Checkpoint, texts: Iterable[Revised], rng: Random
) -> Iterator[TrainingPair]:
    """A training pair for each distinct edit, in one of its two directions."""
    seen = set()
    for edit, same in labelled_edits(texts):
        if edit.windows in seen:
            continue
        seen.add(edit.windows)
        pair = rng.choice(edit.pairs)
        if edit.is_one_sided:  # The direction that decides is the one in which words are added.
            pair = min(edit.pairs, key=lambda direction: len(direction.premise))
        encoded = encode(files, pair)
        yield TrainingPair.without_spans(encoded, "entailment" if same else "unsupported")


def tune_edit_judge(judge: CrossEncoder, rows: Sequence[LabelledRow], plan: Plan) -> CrossEncoder:
    """A copy of the judge that has trained on a user's pairs of sentences, and on some of ours."""
    assert judge.params
    rng = Random(plan.seed)
    texts = [
        Revised(labelled.row.a, labelled.row.b, labelled.value > 0.5)
        for labelled in rows
        if labelled.value is not None
    ]
    if not (pairs := list(window_pairs(judge.files, texts, rng))):
        return judge
    replayed = rng.sample(written_revisions("train"), min(len(pairs), _MOST_REPLAYED))
    pairs += window_pairs(judge.files, replayed, rng)
    plan = plan._replace(epochs=min(plan.epochs, JUDGE_PLAN.epochs))
    params = fit_adapters(judge.backbone, judge.params, pairs, plan)
    return CrossEncoder(judge.backbone, params, judge.calibration)
