"""Our side of each benchmark. `run.py` starts one process for each."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from scipy.special import softmax
from work import (
    FIRST_PAIR,
    L2,
    TURN_SECONDS,
    both_ways,
    endless_pairs,
    longer_pairs,
    median_seconds,
    on_unseen,
    peak_mb,
    seconds,
    serve,
    summaries,
    unseen_pairs,
    varied,
    verdict_pairs,
)

import vrnn_jax
from vrnn_jax.ists.conllu import read_conllu
from vrnn_jax.ists.datasets import read_split
from vrnn_jax.ists.f1 import f1_from_totals, f1_scores, statistics
from vrnn_jax.ists.sources import locate
from vrnn_jax.models.judge.backbone import Backbone
from vrnn_jax.models.judge.batches import LENGTHS, without_features
from vrnn_jax.models.judge.cross_encoder import CrossEncoder
from vrnn_jax.models.paper.batches import slice_comparisons
from vrnn_jax.models.paper.network import PaperSpec
from vrnn_jax.models.parser.runner import shipped_parser
from vrnn_jax.models.warming import judge_calls
from vrnn_jax.models.zoo import ARCHITECTURES
from vrnn_jax.nn import runtime
from vrnn_jax.nn.forest import cut_tree
from vrnn_jax.nn.runtime import programs
from vrnn_jax.text.encoder_files import open_encoder
from vrnn_jax.text.pretrained import JUDGE
from vrnn_jax.text.vectors import PcaVectors
from vrnn_jax.training.evaluation.baselines import align_by_overlap
from vrnn_jax.training.paper.fit import Trainer, examples
from vrnn_jax.training.paper.objective import Slices, paper_objective
from vrnn_jax.training.prepare import load_dataset

_ITERATIONS = 10


def _distinct_nodes(phrases: list[Any], trees: bool) -> tuple[int, int]:
    """How many distinct subtrees are a node's child, and how many are whole phrases."""
    children = set()

    def subtree(words: list[int], parents: tuple[int, ...], node: int) -> Any:
        below = sorted(subtree(words, parents, i) for i, p in enumerate(parents) if p == node)
        children.update(below)
        return words[node], tuple(below)

    shaped = (
        (words, parents if trees else (*range(1, len(words)), -1)) for words, parents in phrases
    )
    roots = {subtree(words, parents, parents.index(-1)) for words, parents in shaped}
    return len(children), len(roots)


def loss_and_gradient(arch: str, handover: str) -> dict[str, Any]:
    """Also writes the weights, the data and our answer for the peer."""
    pairs = shipped_parser().with_syntax(read_split("images2015", "train"), chunks=False)
    data = examples(pairs, "gold", "weight")
    layers, trees = ARCHITECTURES[arch]
    sliced = slice_comparisons(data.comparisons, trees)
    table = PcaVectors.fit(open_encoder(), 50).table(sliced.words)
    targets = {name: sliced.spread(values / sliced.size) for name, values in data.targets.items()}
    objective = paper_objective(PaperSpec(arch))
    arguments = jax.device_put(
        (objective.init(0), table, Slices(sliced.slices, targets), np.float32(L2))
    )
    step = programs.jit(runtime.exact(objective.value_and_grad))  # Compiled as training does.
    turn = partial(median_seconds, lambda: jax.block_until_ready(step(*arguments)), TURN_SECONDS, 1)
    first = turn()
    loss, gradient = jax.device_get(step(*arguments))
    rows = {word: row for row, word in enumerate(sliced.words)}
    sides = [
        [
            (
                [rows[phrase.sentence.tokens[i]] for i in phrase.tokens],
                cut_tree(phrase.sentence.heads, phrase.tokens),
            )
            for phrase in side
        ]
        for side in zip(*data.comparisons, strict=True)
    ]
    shared = {
        "params": objective.unflatten(np.asarray(arguments[0])),
        "gradient": objective.unflatten(gradient),
        "loss": float(loss),
    }
    Path(handover).write_bytes(
        pickle.dumps(shared | {"table": table, "sides": sides, "targets": data.targets})
    )
    # Useful products, forward and backward: U for each distinct word, W for each node that sends,
    # and the second layer's U for each node. Shared nodes count once, and padding not at all.
    products = 0
    for side in sides:
        senders, roots = _distinct_nodes(side, trees)
        words = len({word for phrase, _ in side for word in phrase})
        products += 2 * words + 3 * (layers * senders + (layers - 1) * (senders + roots))
    return {"turn": turn, "compile_seconds": first - turn(), "gflop": products * 2 * 50 * 50 / 1e9}


def ensemble(arch: str, cell: str, seeds: str) -> dict[str, Any]:
    """The time of one member's L-BFGS iteration, compiled already."""
    config = vrnn_jax.Config(dataset="images2015", arch=arch, cell=cell, seeds=int(seeds))
    trainer = Trainer(config, load_dataset(config))
    solve = partial(trainer.solve, np.ones_like(trainer.in_dev), L2, _ITERATIONS)
    solve()
    return {"seconds": median_seconds(solve, 1.0, 2) / config.seeds / (_ITERATIONS + 1)}


def _ready(name: str) -> tuple[vrnn_jax.Model, dict[str, float]]:
    model = vrnn_jax.load(name)
    return model, {"compile_seconds": seconds(model.warm_up)}


def explain(name: str) -> dict[str, Any]:
    model, figures = _ready(name)
    parts = unseen_pairs() if name == "fast" else verdict_pairs()
    return figures | on_unseen(lambda pairs: list(model.explain_many(pairs)), parts)


def check(name: str) -> dict[str, Any]:
    model, figures = _ready(name)
    return figures | on_unseen(lambda rows: list(model.check_many(rows)), summaries())


def judge(precision: str) -> dict[str, Any]:
    encoder = CrossEncoder(Backbone(JUDGE, None, precision))

    def run(pairs: list[tuple[str, str]]) -> list[float]:
        sequences = [without_features(encoder.files.tokenizer.encode(*pair).ids) for pair in pairs]
        return [float(softmax(output.labels)[0]) for output in encoder.outputs(sequences)]

    compiling = seconds(lambda: [encoder.warm_up(lengths) for lengths in judge_calls()])
    return {"compile_seconds": compiling} | on_unseen(
        run, list(map(both_ways, verdict_pairs())), keep=True
    )


def other_lengths(name: str) -> dict[str, Any]:
    """After a first pair, how many times as long a text takes as its own repeat."""
    model = vrnn_jax.load(name)
    ratios = {}
    model.explain(*FIRST_PAIR)
    for a, b in longer_pairs():
        first, *repeats = (seconds(partial(model.explain, a, b)) for _ in range(4))
        ratios[len(a.split())] = first, median(repeats)
    return {
        "worst_ratio": max(first / repeat for first, repeat in ratios.values()),
        "longest_wait": max(first - repeat for first, repeat in ratios.values()),
    }


def explain_stream(count: str) -> dict[str, Any]:
    """One stream of ten times `count` pairs, and streams of `count` before, amid and after it."""
    model = vrnn_jax.load("fast")
    size = int(count)
    model.warm_up()  # Or the first short stream would pay for compiling, and flatter the long one.

    def take(stream: Iterator[Any], pairs: int) -> float:
        return seconds(lambda: sum(1 for _ in islice(stream, pairs)))

    long = model.explain_many(islice(endless_pairs(), 10 * size))
    short, peaks = [], []
    total = 0.0
    for tenths in (0, 5, 5):
        total += take(long, tenths * size)
        short.append(take(model.explain_many(islice(endless_pairs(), size)), size))
        peaks.append(peak_mb())
    return {"time": total / np.mean(short), "memory": peaks[-1] / peaks[0]}


def train_on_copies(copies: str) -> dict[str, Any]:
    """From sentences to trained weights, compiled already."""
    config = vrnn_jax.Config(dataset="images2015")
    rng = Random(0)
    dataset = load_dataset(config)
    pairs = dataset.train["images2015"]
    words = [word for pair in pairs for word in pair.a.tokens if word.isalpha()]
    many = [
        replace(
            pair,
            a=replace(pair.a, tokens=varied(pair.a.tokens, words, rng)),
            b=replace(pair.b, tokens=varied(pair.b.tokens, words, rng)),
        )
        for pair in pairs * int(copies)
    ]

    def train() -> None:
        trainer = Trainer(config, replace(dataset, train={"copies": many}))
        trainer.solve(np.ones_like(trainer.in_dev), L2, 50)

    train()
    return {"seconds": median_seconds(train, least=2)}


def score() -> dict[str, Any]:
    """1,000 resamples of a file: from per-pair statistics, and scored afresh."""
    gold = read_split("images2016", "test")
    system = [align_by_overlap(pair) for pair in gold]
    draws = np.random.default_rng(0).integers(len(gold), size=(1000, len(gold)))

    def from_statistics() -> np.ndarray:
        counts = np.array([np.bincount(draw, minlength=len(gold)) for draw in draws], float)
        return f1_from_totals(np.tensordot(counts, statistics(gold, system), 1))

    def afresh() -> np.ndarray:
        samples = (
            [[replace(side[i], id=str(n)) for n, i in enumerate(draw)] for side in (gold, system)]
            for draw in draws
        )
        return np.array([list(f1_scores(*sample).values()) for sample in samples])

    answers = []
    peer = seconds(lambda: answers.append(afresh()))
    np.testing.assert_allclose(from_statistics(), answers[0], atol=1e-9)
    return {"seconds": median_seconds(from_statistics, 1.0), "peer_seconds": peer}


def parse() -> dict[str, Any]:
    sentences = list(
        dict.fromkeys(tree.tokens for tree in read_conllu(locate("ud_ewt/en_ewt-ud-test.conllu")))
    )
    parser = shipped_parser()
    parser.parse(sentences)
    return {"per_second": len(sentences) / median_seconds(lambda: parser.parse(sentences))}


def peak() -> dict[str, Any]:
    """The best float32 matmul rate, and the rate of the judge's layers in float32 on full rows."""
    matrix = jnp.ones((2048, 2048))
    product = jax.jit(runtime.exact(jnp.matmul))
    product(matrix, matrix).block_until_ready()
    best = min(seconds(lambda: product(matrix, matrix).block_until_ready()) for _ in range(20))
    encoder = CrossEncoder(Backbone(JUDGE, None, "float32"))
    length = LENGTHS[0]
    sequences = [without_features([1000] * length)] * 48
    list(encoder.outputs(sequences))
    each = median_seconds(lambda: list(encoder.outputs(sequences)), 2.0)
    layers, _, width, *_ = encoder.backbone.sizes
    operations = len(sequences) * length * layers * 2 * (12 * width**2 + 4 * length * width)
    return {"gflops": 2 * 2048**3 / best / 1e9, "judge_gflops": operations / each / 1e9}


def machine() -> dict[str, Any]:
    return {"devices": runtime.describe_devices(), "precision": runtime.judge_precision()}


if __name__ == "__main__":
    tasks = (
        loss_and_gradient, ensemble, explain, check, judge, other_lengths, explain_stream,
        train_on_copies, score, parse, peak, machine,
    )  # fmt: skip
    serve({task.__name__: task for task in tasks})
