"""The work that both sides of a benchmark do, and how it is timed. It imports no framework."""

import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from random import Random
from typing import Any

from vrnn_jax.cli.allocator import keep_freed_memory
from vrnn_jax.corpus.datasets import PARTS, read_split

L2 = 0.01
ENSEMBLE = 8
TURN_SECONDS = 0.3


def median_seconds(call: Callable[[], object], budget: float = 3.0, least: int = 3) -> float:
    times: list[float] = []
    while len(times) < least or sum(times) < budget:
        times.append(seconds(call))
    return statistics.median(times)


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def text_pairs() -> list[tuple[str, str]]:
    """The 1,094 test pairs of 2016, as raw text."""
    pairs = (pair for name in PARTS["all2016"] for pair in read_split(name, "test"))
    texts = [(" ".join(pair.a.tokens), " ".join(pair.b.tokens)) for pair in pairs]
    return [(a.replace(" .", "."), b.replace(" .", ".")) for a, b in texts]


def varied(tokens: tuple[str, ...], words: list[str], rng: Random) -> tuple[str, ...]:
    """A third of the words replaced, so that copies of a corpus share no work."""
    return tuple(
        rng.choice(words) if token.isalpha() and rng.random() < 1 / 3 else token for token in tokens
    )


def peak_mb() -> float:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def serve(tasks: dict[str, Callable[..., dict[str, Any]]]) -> None:
    """Runs the task named on the command line, and prints its figures and peak memory.

    A task that races gives a "turn", which is timed once for each line of standard input.
    """
    keep_freed_memory()  # As the command does; the peers get the same benefit.
    report = sys.stdout
    with redirect_stdout(sys.stderr):
        figures = tasks[sys.argv[1]](*sys.argv[2:])
        if turn := figures.pop("turn", None):
            print("ready", file=report, flush=True)
            for _ in sys.stdin:
                print(turn(), file=report, flush=True)
    print(json.dumps(figures | {"peak_mb": peak_mb()}))
