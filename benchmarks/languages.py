"""Scores `check` and `mark` in other languages, beside the untrained judge and word overlap.

    python benchmarks/languages.py MODEL SET=ROWS ...

A SET is xnli, xparade, mlqe_critical, saf_de or doc_answers_multi. Each is scored on its test file,
but for the last, which has only the development file that the thresholds were chosen on.
The languages are detected, as they are for a user. The untrained judge takes the same pipeline.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np

import vrnn_jax
from vrnn_jax.documents.opening import as_list
from vrnn_jax.jobs.model import Model, engine_of
from vrnn_jax.models.judge.cross_encoder import CrossEncoder
from vrnn_jax.results.claims import FLAGGED
from vrnn_jax.text.language import reading_in
from vrnn_jax.text.search import word_overlap
from vrnn_jax.training.data.outside import read_outside
from vrnn_jax.training.data.public import as_examples
from vrnn_jax.training.evaluation.labels import auc


def untrained(model):
    engine = engine_of(model)
    judge = CrossEncoder(engine.multilingual.judges["check"].backbone)
    parts = engine.multilingual._replace(judges={"check": judge, "mark": judge}, talk=None)
    return Model(replace(engine, multilingual=parts), None)


def overlap(source, text, language):
    with reading_in(language):
        return word_overlap("\n".join(as_list(source)), text)


def rows_by_language(name, most):
    """As many rows of each language, or pair of languages."""
    by_language = defaultdict(list)
    for row in read_outside(name, "dev" if name == "doc_answers_multi" else "test"):
        by_language[row["lang"]].append(row)
    return {code: rows[: most // len(by_language)] for code, rows in sorted(by_language.items())}


def score_check(models, name, most):
    aucs, verdicts, every = defaultdict(dict), defaultdict(list), defaultdict(list)
    for code, rows in rows_by_language(name, most).items():
        examples = list(as_examples(rows))
        truth = [example.is_sound for example in examples]
        asked = [{"source": x.source, "answer": x.text, "question": x.question} for x in examples]
        results = {system: list(model.check_many(asked)) for system, model in models.items()}
        scores = {system: [x.support or 0 for x in checks] for system, checks in results.items()}
        scores["word overlap"] = [overlap(x.source, x.text, code[-2:]) for x in examples]
        for system, values in scores.items():
            aucs[system][code] = auc(truth, values)
            every[system] += values
        every["truth"] += truth
        for is_sound, result in zip(truth, results["ours"], strict=True):
            verdicts["sound" if is_sound else "faulty"].append(result.verdict)
    for system, by_language in aucs.items():
        known = {code: round(x, 3) for code, x in by_language.items() if x is not None}
        together, mean = auc(every["truth"], every[system]), np.mean(list(known.values()))
        print(f"{name}, {system}: AUC {together:.3f}; mean by language {mean:.3f} {known}")
    for kind, given in verdicts.items():
        supported, flagged = (np.isin(given, names).mean() for names in (["supported"], FLAGGED))
        print(f"{name}, {len(given)} {kind}: {supported:.2f} supported, {flagged:.2f} flagged")


def score_mark(models, name, most):
    rows = read_outside(name, "test", most=most)
    asked = [{"reference": x["a"], "answer": x["b"], "question": x["question"]} for x in rows]
    scores = {system: [x.mark or 0 for x in m.mark_many(asked)] for system, m in models.items()}
    scores["word overlap"] = [overlap(row["b"], row["a"], row["lang"]) for row in rows]
    for system, marks in scores.items():
        correlation = np.corrcoef(marks, [row["score"] for row in rows])[0, 1]
        print(f"{name}, {system}: Pearson's correlation {correlation:.3f} on {len(rows)} rows")


if __name__ == "__main__":
    ours = vrnn_jax.load(sys.argv[1])
    for argument in sys.argv[2:]:
        name, _, most = argument.partition("=")
        score = score_mark if name == "saf_de" else score_check
        score({"ours": ours, "untrained": untrained(ours)}, name, int(most))
