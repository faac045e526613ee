"""Runs ours and the peers one after another, each in its own process, and prints the ratios."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from absl import app, flags
from work import ENSEMBLE, L2

from vrnn_jax.config import Config
from vrnn_jax.files import cache_dir, write_json
from vrnn_jax.render.results import align_columns

_JSON = flags.DEFINE_string("json", None, "Also write the figures to this file.")
_ONLY = flags.DEFINE_list("only", None, "Run just these groups.")
_STREAM = flags.DEFINE_integer(
    "stream", 10_000, "Pairs in the smaller of explain's two growth runs."
)
_LONG_TRAINING = 100
_ROUNDS = 3

Figures = dict[str, Any]


class Race(NamedTuple):
    name: str
    target: float | None
    ours: Figures
    peer: Figures


def _process(*arguments: object, **environment: str) -> tuple[str, Figures]:
    """The output, wall time and peak memory of a Python process. Every one may use all cores."""
    print("running", *arguments, file=sys.stderr)
    threads = {"OMP_NUM_THREADS": str(os.cpu_count()), "MKL_NUM_THREADS": str(os.cpu_count())}
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=out,
            stderr=errors,
            env=os.environ | threads | environment,
        )
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - started
        out.seek(0), errors.seek(0)
        if status:
            raise SystemExit(errors.read())
        return out.read(), {
            "seconds": elapsed,
            "peak_mb": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
        }


def _task(script: str, *arguments: object) -> Figures:
    return json.loads(
        _process(Path(__file__).with_name(f"{script}.py"), *arguments)[0].splitlines()[-1]
    )


def _in_turns(*sides: Callable[[], Figures]) -> list[Figures]:
    """Each side's median run. They take turns, so that a machine's slow spell hits them all."""
    rounds = [[side() for side in sides] for _ in range(_ROUNDS)]
    by_side = zip(*rounds, strict=True)
    return [sorted(runs, key=lambda run: run["seconds"])[_ROUNDS // 2] for runs in by_side]


def _whole_processes(*commands: tuple[object, ...]) -> list[Figures]:
    """For each command, a first run with an empty cache, and then runs with a warm one."""
    data = {} if "VRNN_DATA_DIR" in os.environ else {"VRNN_DATA_DIR": str(cache_dir("data"))}
    with tempfile.TemporaryDirectory() as caches:

        def run(number: int) -> Figures:
            return _process(*commands[number], VRNN_CACHE_DIR=f"{caches}/{number}", **data)[1]

        sides = [partial(run, number) for number in range(len(commands))]
        colds = [side() for side in sides]
        return [
            cold
            | {
                "seconds": warm["seconds"],
                "cold_seconds": cold["seconds"],
                "compile_seconds": cold["seconds"] - warm["seconds"],
            }
            for cold, warm in zip(colds, _in_turns(*sides), strict=True)
        ]


def gradients(scratch: Path, notes: Figures) -> Iterator[Race]:
    for name, target, arch, method in (
        ("train_lin", 3, "h1_lin", "packed_chains"),
        ("train_tree", 3, "h2_tree", "trees_by_level"),
        ("train_recursive", 100, "h2_tree", "one_tree_at_a_time"),
    ):
        ours, peer = _in_turns(
            partial(_task, "ours", "loss_and_gradient", arch, scratch / arch),
            partial(_task, "peer_training", "loss_and_gradient", method, scratch / arch),
        )
        notes.setdefault(f"fold_gflops_{arch}", ours["gflops"])
        yield Race(name, target, ours, peer)


def processes(scratch: Path, notes: Figures) -> Iterator[Race]:
    train = (
        "-m",
        "vrnn_jax",
        "train",
        "--dataset=images2015",
        f"--out={scratch / 'run'}",
        "--overwrite",
    )
    for name, target, iterations in (
        ("train_process", 3, Config().maxiter),
        ("train_process_long", None, _LONG_TRAINING),
    ):
        ours = (*train, f"--seeds={ENSEMBLE}", f"--maxiter={iterations}", f"--l2={L2}")
        peer = (Path(__file__).with_name("peer_training.py"), "train_process", iterations)
        yield Race(name, target, *_whole_processes(ours, peer))
    commands = {"default_run": train} | {
        f"one_pair_{model}": (
            "-m",
            "vrnn_jax",
            "explain",
            f"--model={model}",
            "The central bank raised rates by 0.5%",
            "Rates were cut by the bank",
        )
        for model in ("fast", "best")
    }
    for name, command in commands.items():
        notes |= {
            f"{name}_{key}": value
            for key, value in _whole_processes(command)[0].items()
            if key != "compile_seconds"
        }


def explaining(_: Path, notes: Figures) -> Iterator[Race]:
    yield Race(
        "explain_fast", 3, _task("ours", "explain", "fast"), _task("peer_explaining", "cosine")
    )
    best = _task("ours", "explain", "best")
    yield Race("explain_best", 3, best, _task("peer_explaining", "word_aligner"))
    peak = _task("ours", "peak")
    notes |= {
        "devices": peak["devices"],
        "matmul_peak_gflops": peak["gflops"],
        "encoder_layers_gflops": peak["encoder_gflops"],
        "explain_best_useful_gflops": peak["useful_gflop_per_pair"] / best["seconds"],
        "parsed_sentences_per_second": _task("ours", "parse")["per_second"],
    }


def scoring(_: Path, notes: Figures) -> Iterator[Race]:
    figures = _task("ours", "score")
    yield Race(
        "score", 100, figures, {"seconds": figures["peer_seconds"], "peak_mb": figures["peak_mb"]}
    )


def growth(_: Path, notes: Figures) -> Iterator[Race]:
    for name, task, size in (
        ("train", "train_on_copies", 4),
        ("explain", "explain_stream", _STREAM.value),
    ):
        small, large = (_task("ours", task, size * factor) for factor in (1, 10))
        notes[f"{name}_time_for_10x_pairs"] = large["seconds"] / small["seconds"]
        notes[f"{name}_memory_for_10x_pairs"] = large["peak_mb"] / small["peak_mb"]
    yield from ()


GROUPS: dict[str, Callable[[Path, Figures], Iterator[Race]]] = {
    group.__name__: group for group in (gradients, processes, explaining, scoring, growth)
}


def _row(race: Race) -> list[str]:
    ours, peer = race.ours, race.peer
    return [
        race.name, f"{peer['seconds'] / ours['seconds']:.2f}x", f"{race.target}x" if race.target else "",
        f"{1000 * ours['seconds']:.2f}", f"{1000 * peer['seconds']:.2f}",
        f"{ours.get('compile_seconds', 0):.1f}", f"{ours['peak_mb']:.0f}", f"{peer['peak_mb']:.0f}",
    ]  # fmt: skip


def main(argv: list[str]) -> None:
    if argv[1:] or set(_ONLY.value or ()) - set(GROUPS):
        raise app.UsageError(f"--only takes some of {', '.join(GROUPS)}")
    if _JSON.value and not os.access(Path(_JSON.value).parent, os.W_OK):
        raise app.UsageError(f"can't write {_JSON.value}")
    notes: Figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        races = [
            race for name in _ONLY.value or GROUPS for race in GROUPS[name](Path(scratch), notes)
        ]
    if peak := notes.get("matmul_peak_gflops"):
        rates = [name for name in notes if "gflops" in name and "peak" not in name]
        notes |= {name.replace("gflops", "share_of_peak"): notes[name] / peak for name in rates}
    header = ["", "ratio", "target", "ours ms", "peer ms", "compile s", "ours MB", "peer MB"]
    print(*align_columns([header, *map(_row, races)]), sep="\n", end="\n\n")
    print(
        *align_columns([[k, v if isinstance(v, str) else f"{v:.2f}"] for k, v in notes.items()]),
        sep="\n",
    )
    if _JSON.value:
        ratios = {race.name: race.peer["seconds"] / race.ours["seconds"] for race in races}
        write_json(
            _JSON.value,
            {"ratios": ratios, "races": [race._asdict() for race in races], "notes": notes},
        )


if __name__ == "__main__":
    app.run(main)
