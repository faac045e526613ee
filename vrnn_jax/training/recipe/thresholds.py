"""Gives each job of a new judge its thresholds, from the development sets that the recipe names."""

from collections.abc import Mapping, Sequence
from random import Random

from scipy.special import logit

from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.evidence.retrieval import Encoders
from vrnn_jax.jobs.explain.both_ways import opinions
from vrnn_jax.jobs.explain.pipeline import Texts, read_texts
from vrnn_jax.jobs.explain.single_edits import logits_of
from vrnn_jax.jobs.languages import answered_by_language
from vrnn_jax.models.judge.cross_encoder import CrossEncoder
from vrnn_jax.models.judge.interface import Calibration, JudgedJob
from vrnn_jax.training.judge import calibration
from vrnn_jax.training.judge.answers import for_answers, scored_answers
from vrnn_jax.training.judge.calibration import Logits, ScoredPairs
from vrnn_jax.training.judge.edits import labelled_edits
from vrnn_jax.training.recipe import sets
from vrnn_jax.training.recipe.context import Context
from vrnn_jax.training.recipe.stages import JudgeStage


def calibration_for(
    job: JudgedJob,
    judge: CrossEncoder,
    stage: JudgeStage,
    dev: Mapping[str, ScoredPairs],
    encoders: Encoders,
    context: Context,
) -> Calibration:
    """`explain` needs none in English, since its reviewer has its own."""
    if job == "check" and stage.dev.claims:
        claims = [dev[f"claims/{name}"] for name in stage.dev.claims]
        shift = calibration.best_shift(scored.logits for scored in claims)
        of_claims = Calibration(
            shift,
            calibration.least_supported((scored.logits for scored in claims), shift),
            least_contradiction=calibration.least_contradiction(claims),
            honest_refusal=calibration.least_honest(
                (dev[f"claims/{name}"].logits for name in stage.refusals), shift
            ),
        )
        answers = [
            scored_answers(
                judge, encoders, sets.claim_examples(name, "dev", context.folders)[:most], of_claims
            )
            for name, most in stage.answers.items()
        ]
        return for_answers(answers, of_claims) if answers else of_claims
    if job == "mark" and stage.dev.points:
        return calibration.for_points([dev[f"points/{name}"] for name in stage.dev.points])
    if job == "diff" and stage.dev.edits:
        by_set = [_edit_logits(judge, name, context) for name in stage.dev.edits]
        one_sided = [x for _, of_set in by_set for x in of_set]
        return calibration.for_edits([logits for logits, _ in by_set], one_sided)
    if job == "explain" and stage.pairs:
        pairs = [_pair_logits(judge, encoders, *named, context) for named in stage.pairs.items()]
        shift = calibration.best_shift(pairs)
        return Calibration(shift, calibration.least_supported(pairs, shift))
    return Calibration()


def _pair_logits(
    judge: CrossEncoder, encoders: Encoders, name: str, most: int, context: Context
) -> Logits:
    def logits(block: Sequence[Texts]) -> list[float]:
        judged = opinions(judge, encoders, [(texts.a, texts.b) for texts in block])
        return [float(logit(opinion.same)) for opinion in judged]

    revised = sets.revisions(name, "dev", context.folders, Random(context.seed))[:most]
    pairs = [read_texts(Row("", 0, text.old, text.new))[0] for text in revised]
    return Logits.of(answered_by_language(pairs, logits), [text.same for text in revised])


def _edit_logits(judge: CrossEncoder, name: str, context: Context) -> tuple[Logits, list[float]]:
    """Of both directions together, as `diff` weighs an edit; and those of one-sided changes."""
    texts = sets.revisions(name, "dev", context.folders, Random(context.seed))
    edits, are_harmless = zip(*labelled_edits(texts), strict=True)
    logits = logits_of(judge, edits)
    known = zip(edits, are_harmless, logits, strict=True)
    one_sided = [x for edit, is_harmless, x in known if edit.is_one_sided and not is_harmless]
    return Logits.of(logits, are_harmless), one_sided
