"""Tunes a model for one job on a labelled table, and measures on held-out rows whether it helped."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from vrnn_jax.documents.rows.labelled import LabelledRow
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.check.inputs import read_row
from vrnn_jax.jobs.evidence.queries import encoders_of
from vrnn_jax.jobs.mark.submissions import read_submission
from vrnn_jax.models.engine import Engine
from vrnn_jax.models.judge.interface import JudgedJob
from vrnn_jax.results.errors import InputError
from vrnn_jax.text.language_detection import languages_of
from vrnn_jax.training.adam import Plan
from vrnn_jax.training.evaluation import tables
from vrnn_jax.training.evaluation.figures import Figures
from vrnn_jax.training.judge import tune as judge_tuning
from vrnn_jax.training.judge.edits import tune_edit_judge
from vrnn_jax.training.reviewer.tune import REVIEWER_PLAN, changed_sentences, tune_reviewer

_HELD_OUT = 0.25  # The least share of the rows on which tuning is measured.
_MOST_HELD_OUT = 0.5  # Rows are held out in whole groups, which may overshoot.
_SPLITS_TRIED = 50  # Random ones, until both parts have a mix of labels.

log = logging.getLogger(__name__)


class HeldOutSplit(NamedTuple):
    fit: list[LabelledRow]
    held_out: list[LabelledRow]
    grouped: bool  # Whether no source or question is in both parts.


def _draw(groups: Sequence[Sequence[int]], count: int, rng: Random) -> set[int]:
    """The numbers of about a quarter of `count` rows, in whole groups."""
    held = set[int]()
    for group in rng.sample(groups, len(groups)):
        if len(held) < _HELD_OUT * count and len(held) + len(group) <= _MOST_HELD_OUT * count:
            held.update(group)
    return held


def hold_out(rows: Sequence[LabelledRow], seed: int) -> HeldOutSplit:
    """Splits the rows so that each part has a mix of labels: by groups, or failing that by rows."""
    rng = Random(seed)
    for grouped in (True, False):
        groups = tables.groups_of(rows) if grouped else [[i] for i in range(len(rows))]
        for _ in range(_SPLITS_TRIED):
            held = _draw(groups, len(rows), rng)
            fit = [row for i, row in enumerate(rows) if i not in held]
            held_out = [row for i, row in enumerate(rows) if i in held]
            if len(held_out) >= _HELD_OUT * len(rows) and _is_mixed(fit) and _is_mixed(held_out):
                return HeldOutSplit(fit, held_out, grouped)
    raise InputError(
        "nearly all rows have the same label, so there is nothing to learn or to measure"
    )


def _is_mixed(rows: Sequence[LabelledRow]) -> bool:
    """Whether the rows differ in their labels or scores, or have only links."""
    kinds = {row.value == 1 if row.label else row.value for row in rows}
    return len(kinds) > 1 or kinds == {None}


def usual_plan(job: str) -> Plan:
    if job in ("check", "mark"):
        return judge_tuning.JUDGE_PLAN
    return REVIEWER_PLAN


def tuned(
    engine: Engine, job: str, rows: Sequence[LabelledRow], one_way: bool, plan: Plan
) -> Engine:
    """A new engine, in which the parts that `job` reads have trained on the rows.

    Rows in other languages train the multilingual judge, since that is what will read them.
    """
    english, others = list[LabelledRow](), list[LabelledRow]()
    for labelled in rows:
        (english if _is_english(job, labelled.row) else others).append(labelled)
    if others and engine.multilingual and job in ("check", "mark"):
        in_others = _tuned(engine.in_other_languages, job, others, one_way, plan)
        engine = engine.taking_other_languages(in_others)
    elif others and english:
        log.warning("%d rows teach nothing, since they are not in English", len(others))
    elif others:
        raise InputError(f"the model {engine.name} can be tuned for {job} only on English rows")
    return _tuned(engine, job, english, one_way, plan) if english else engine


def _is_english(job: str, row: Row) -> bool:
    if job == "check":
        return read_row(row).languages.are_english
    if job == "mark":
        return read_submission(row).languages.are_english
    return languages_of(str(row.a), str(row.b)).are_english


def _tuned(
    engine: Engine, job: str, rows: Sequence[LabelledRow], one_way: bool, plan: Plan
) -> Engine:
    judges = dict(engine.judges)
    if job in ("explain", "diff"):
        pairs = list(changed_sentences(engine, rows)) if job == "diff" else rows
        reviewer = tune_reviewer(engine, pairs, one_way, plan)
        if "explain" in judges and reviewer.judge:
            judges["explain"] = reviewer.judge
        if "diff" in judges and not one_way:
            judges["diff"] = tune_edit_judge(judges["diff"], pairs, plan)
        return replace(engine, reviewer=reviewer, judges=judges)
    judged: JudgedJob = "check" if job == "check" else "mark"
    judge = judges[judged]
    pairs_of = judge_tuning.claim_pairs if job == "check" else judge_tuning.answer_pairs
    examples = list(pairs_of(judge, encoders_of(engine, judge), rows))
    judges[judged] = judge_tuning.tune_judge(engine, judge, examples, plan)
    return replace(engine, judges=judges)


def tune(
    engine: Engine, job: str, rows: Sequence[LabelledRow], plan: Plan
) -> tuple[Engine, Figures]:
    """The tuned engine, and its figures before and after on rows that it never trains on."""
    fit, held_out, grouped = hold_out(rows, plan.seed)
    log.info("tuning on %d rows, and holding out %d", len(fit), len(held_out))
    one_way = tables.is_entailment(rows)
    before = tables.measures(job, tables.run_on(engine, job, held_out, one_way), one_way)
    result = tuned(engine, job, fit, one_way, plan)
    after = tables.measures(job, tables.run_on(result, job, held_out, one_way), one_way)

    def gain(name: str) -> Figures | None:
        def change(numbers: np.ndarray) -> float | None:
            old, new = before[name].of_model(numbers), after[name].of_model(numbers)
            return None if old is None or new is None else new - old

        return {"measure": name} | tables.estimate(change, held_out) if name in before else None

    return result, {
        "job": job,
        "init": engine.name,
        "rows": {"fit": len(fit), "held_out": len(held_out), "grouped": grouped},
        "measures": {
            name: {
                "before": tables.estimate(before[name].of_model, held_out),
                "after": tables.estimate(after[name].of_model, held_out),
                "word_overlap": before[name].baseline(held_out),
            }
            for name in before
        },
        "gain": gain(next(iter(before))),
        # A model that ranks no better may still have put its verdicts right.
        "verdict_gain": gain(tables.BALANCED_ACCURACY),
    }
