"""Runs ours and the peers one after another, each in its own process, and prints the ratios."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from absl import app, flags
from work import CORES, ENSEMBLE, FIRST_PAIR, L2, TURNS, longer_pairs

from vrnn_jax.render.runs import align_columns
from vrnn_jax.system.cache import cache_dir
from vrnn_jax.system.files import write_json
from vrnn_jax.training.config import Config
from vrnn_jax.training.evaluation.figures import Figures

_JSON = flags.DEFINE_string("json", None, "Also write the figures to this file.")
_ONLY = flags.DEFINE_list("only", None, "Run just these groups.")
_STREAM = flags.DEFINE_integer(
    "stream", 2_000, "Pairs in the smaller of explain's two growth runs."
)
_LARGE_ENSEMBLE = 64
_ROUNDS = 3  # Turns of each side, of which the median counts.
_SHORT_ROUNDS = 9  # The same where a turn is under a second.
_MOST_SCORE_LOST = 0.01  # Of F1 Score against the peer, for a training time to count.


class Race(NamedTuple):
    name: str
    target: float | None  # How many times as quick as the peer we aim to be.
    ours: Figures
    peer: Figures


def _start(
    arguments: Sequence[object], environment: dict[str, str], **streams: Any
) -> subprocess.Popen[str]:
    """Every process may use all the cores that this one may."""
    print("running", *arguments, file=sys.stderr)
    threads = {"OMP_NUM_THREADS": str(CORES), "MKL_NUM_THREADS": str(CORES)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | threads | environment, text=True, **streams)


def _process(*arguments: object, **environment: str) -> tuple[str, Figures]:
    """The output, wall time and peak memory of a Python process."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        child = _start(arguments, environment, stdin=subprocess.DEVNULL, stdout=out, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - started
        out.seek(0)
        errors.seek(0)
        if status:
            raise SystemExit(errors.read())
        return out.read(), {
            "seconds": elapsed,
            "peak_mb": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
        }


def _task(script: str, *arguments: object, **environment: str) -> Figures:
    output, _ = _process(Path(__file__).with_name(f"{script}.py"), *arguments, **environment)
    return json.loads(output.splitlines()[-1])


def _in_turns(rounds: int, *tasks: tuple[Any, ...], **environment: str) -> list[Figures]:
    """Each task's median time. They take turns, so that a machine's slow spell hits them all."""
    with tempfile.TemporaryFile("w+") as errors, ExitStack() as running:

        def answer(child: subprocess.Popen[str]) -> str:
            if not (line := child.stdout.readline()):
                errors.seek(0)
                raise SystemExit(errors.read())
            return line

        def turn(child: subprocess.Popen[str]) -> float:
            print(file=child.stdin, flush=True)
            return float(answer(child))

        children = []
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        for script, *arguments in tasks:
            child = _start(
                [Path(__file__).with_name(f"{script}.py"), *arguments], environment, **pipes
            )
            children.append(running.enter_context(child))
            answer(child)
        times = zip(*([turn(child) for child in children] for _ in range(rounds)), strict=True)
        for child in children:
            child.stdin.close()
        return [
            json.loads(answer(child)) | {"seconds": median(turns), "turns": turns}
            for child, turns in zip(children, times, strict=True)
        ]


def _race(
    rounds: int, scratch: Path, ours: tuple[str, ...], *peers: tuple[Any, ...]
) -> list[Figures]:
    """A process of its own does our compiling first."""
    cache = {
        "JAX_COMPILATION_CACHE_DIR": str(scratch / "compiled"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    cold = _task("ours", *ours, **cache)
    warm, *theirs = _in_turns(rounds, ("ours", *ours), *peers, **cache)
    return [
        warm | {"compile_seconds": cold["compile_seconds"], "cold_mb": cold["peak_mb"]},
        *theirs,
    ]


def _whole_processes(*commands: tuple[object, ...]) -> list[Figures]:
    """For each command, a first run with an empty cache, and then runs with a warm one."""
    data = {} if "VRNN_DATA_DIR" in os.environ else {"VRNN_DATA_DIR": str(cache_dir("data"))}
    with tempfile.TemporaryDirectory() as caches:

        def run(number: int) -> Figures:
            printed, figures = _process(
                *commands[number], VRNN_CACHE_DIR=f"{caches}/{number}", **data
            )
            return figures | {"printed": printed}

        sides = [partial(run, number) for number in range(len(commands))]
        colds = [side() for side in sides]
        warm = zip(*([side()["seconds"] for side in sides] for _ in range(_ROUNDS)), strict=True)
        return [
            cold
            | {
                "seconds": each,
                "cold_seconds": cold["seconds"],
                "compile_seconds": cold["seconds"] - each,
            }
            for cold, each in zip(colds, map(median, warm), strict=True)
        ]


def gradients(scratch: Path, notes: Figures) -> Iterator[Race]:
    for name, target, arch, method in (
        ("train_lin", 4, "h1_lin", "packed_chains"),
        ("train_tree", 4, "h2_tree", "trees_by_level"),
        ("train_recursive", 100, "h2_tree", "one_tree_at_a_time"),
    ):
        ours, peer = _race(
            _SHORT_ROUNDS,
            scratch,
            ("loss_and_gradient", arch, str(scratch / arch)),
            ("peer_training", "loss_and_gradient", method, scratch / arch),
        )
        notes.setdefault(f"fold_gflops_{arch}", ours["gflop"] / ours["seconds"])
        notes.setdefault(f"fold_gflop_{arch}", ours["gflop"])
        yield Race(name, target, ours, peer)
    # An iteration counts as one evaluation, though its line search may take more.
    each = _task("ours", "ensemble", "h1_lin", "vanilla", _LARGE_ENSEMBLE)["seconds"]
    notes[f"ensemble_of_{_LARGE_ENSEMBLE}_gflops"] = notes["fold_gflop_h1_lin"] / each
    for cell in ("vanilla", "gru", "lstm"):
        notes[f"iteration_ms_{cell}"] = (
            1000 * _task("ours", "ensemble", "h1_lin", cell, 5)["seconds"]
        )


def adapters(scratch: Path, notes: Figures) -> Iterator[Race]:
    handover = scratch / "adapters"
    ours = "ours_adapters", "judge_gradients", handover
    peer = "peer_adapters", "judge_gradients", notes["precision"], handover
    yield Race("train_judge", 1.5, *_in_turns(_ROUNDS, ours, peer))


def processes(scratch: Path, notes: Figures) -> Iterator[Race]:
    out = scratch / "run"
    iterations = Config().maxiter
    train = ("-m", "vrnn_jax", "train", "--dataset=images2015", f"--out={out}", "--overwrite")
    ours, peer = _whole_processes(
        (*train, f"--seeds={ENSEMBLE}", f"--maxiter={iterations}", f"--l2={L2}"),
        (Path(__file__).with_name("peer_training.py"), "train_process", iterations),
    )
    notes["train_process_score"] = json.loads((out / "metrics.json").read_text())["results"][0][
        "score"
    ]
    notes["train_process_peer_score"] = json.loads(peer["printed"].splitlines()[-1])["score"]
    # The two start from other weights and search lines differently, so their scores are not equal.
    if notes["train_process_score"] < notes["train_process_peer_score"] - _MOST_SCORE_LOST:
        raise SystemExit(f"our model is worse than the peer's, so its time does not count: {notes}")
    yield Race("train_process", 3, ours, peer)


def _new_lengths(name: str, scratch: Path) -> float:
    """At worst, how many times as long a command takes for a longer text as for its repeat. Each
    length gets its own copy of a cache that has seen one short pair."""
    explain = ("-m", "vrnn_jax", "explain", f"--model={name}")
    seen = scratch / f"{name}-short"
    _process(*explain, *FIRST_PAIR, VRNN_CACHE_DIR=str(seen))
    ratios = []
    for pair in longer_pairs():
        cache = scratch / f"{name}-longer"
        shutil.copytree(seen, cache)
        first, *repeats = (
            _process(*explain, "--", *pair, VRNN_CACHE_DIR=str(cache))[1]["seconds"]
            for _ in range(3)
        )
        ratios.append(first / median(repeats))
        shutil.rmtree(cache)
    return max(ratios)


def waiting(scratch: Path, notes: Figures) -> Iterator[Race]:
    """One pair as a whole command, in units of importing JAX."""
    models = ("fast", "best")
    commands = (("-m", "vrnn_jax", "explain", f"--model={name}", *FIRST_PAIR) for name in models)
    unit, *timed = _whole_processes(("-c", "import jax"), *commands)
    notes["import_jax_seconds"] = unit["seconds"]
    for name, command in zip(models, timed, strict=True):
        notes[f"one_pair_{name}_warm_units"] = command["seconds"] / unit["seconds"]
        notes[f"one_pair_{name}_cold_units"] = command["cold_seconds"] / unit["seconds"]
        notes[f"new_length_{name}_worst_ratio"] = _new_lengths(name, scratch)
        for cache in ("cold", "warm"):
            later = _task("ours", "other_lengths", name, VRNN_CACHE_DIR=str(scratch / name))
            notes |= {
                f"other_lengths_{name}_{cache}_{figure}": later[figure]
                for figure in ("worst_ratio", "longest_wait")
            }
    yield from ()


def explaining(scratch: Path, notes: Figures) -> Iterator[Race]:
    peers = ("peer_explaining", "cosine"), ("peer_onnx", "cosine_int8")
    fast, cosine, int8 = _race(TURNS, scratch, ("explain", "fast"), *peers)
    yield Race("explain_fast", 4, fast, cosine)
    yield Race("explain_fast_int8", 1.5, fast, int8)
    peer = ("peer_explaining", "aligner_and_judge", notes["precision"])
    yield Race("explain_best", 1.5, *_race(TURNS, scratch, ("explain", "best"), peer))
    notes["parsed_sentences_per_second"] = _task("ours", "parse")["per_second"]


def judging(scratch: Path, notes: Figures) -> Iterator[Race]:
    peers = ("peer_explaining", "judge", "float32"), ("peer_onnx", "judge")
    ours, in_torch, in_onnx = _race(TURNS, scratch, ("judge", "float32"), *peers)
    for name, target, peer in (("judge_torch", 1.5, in_torch), ("judge_onnx", 1, in_onnx)):
        np.testing.assert_allclose(ours["answers"], peer["answers"], atol=2e-3)
        yield Race(name, target, ours, peer)
    if notes["precision"] == "bfloat16":
        halved, peer = _race(
            TURNS, scratch, ("judge", "bfloat16"), ("peer_explaining", "judge", "bfloat16")
        )
        np.testing.assert_allclose(halved["answers"], peer["answers"], atol=0.1)
        errors = np.abs(np.subtract(halved["answers"], ours["answers"]))
        notes |= {"bfloat16_mean_error": errors.mean(), "bfloat16_worst_error": errors.max()}
        yield Race("judge_torch_bfloat16", None, halved, peer)
    peak = _task("ours", "peak")
    notes |= {"matmul_peak_gflops": peak["gflops"], "judge_layers_gflops": peak["judge_gflops"]}


def checking(scratch: Path, notes: Figures) -> Iterator[Race]:
    usual = "peer_explaining", "check", notes["precision"]
    best, fast, peer = _race(TURNS, scratch, ("check", "best"), ("ours", "check", "fast"), usual)
    yield Race("check", 3.5, best, peer)
    yield Race("check_fast", 12, fast, peer)


def scoring(_: Path, notes: Figures) -> Iterator[Race]:
    figures = _task("ours", "score")
    yield Race(
        "score", 100, figures, {"seconds": figures["peer_seconds"], "peak_mb": figures["peak_mb"]}
    )


def growth(_: Path, notes: Figures) -> Iterator[Race]:
    small, large = (_task("ours", "train_on_copies", copies) for copies in (4, 40))
    notes["train_time_for_10x_pairs"] = large["seconds"] / small["seconds"]
    _task("ours", "explain_stream", 1)  # Fills the compile cache: compiling would hide the peak.
    stream = _task("ours", "explain_stream", _STREAM.value)
    notes |= {f"explain_{name}_for_10x_pairs": stream[name] for name in ("time", "memory")}
    notes["explain_stream_peak_mb"] = stream["peak_mb"]
    yield from ()


GROUPS: dict[str, Callable[[Path, Figures], Iterator[Race]]] = {
    group.__name__: group
    for group in (
        gradients, adapters, processes, waiting, explaining, judging, checking, scoring, growth,
    )
}  # fmt: skip


def _row(race: Race) -> list[str]:
    ours, peer = race.ours, race.peer
    return [
        race.name, f"{peer['seconds'] / ours['seconds']:.2f}x", f"{race.target}x" if race.target else "",
        f"{1000 * ours['seconds']:.2f}", f"{1000 * peer['seconds']:.2f}",
        f"{ours.get('compile_seconds', 0):.1f}", f"{ours['peak_mb']:.0f}", f"{peer['peak_mb']:.0f}",
    ]  # fmt: skip


def _save(races: list[Race], notes: Figures) -> None:
    if _JSON.value:
        ratios = {race.name: race.peer["seconds"] / race.ours["seconds"] for race in races}
        figures = {"ratios": ratios, "races": [race._asdict() for race in races], "notes": notes}
        write_json(_JSON.value, figures)


def main(argv: list[str]) -> None:
    if argv[1:] or set(_ONLY.value or ()) - set(GROUPS):
        raise app.UsageError(f"--only takes some of {', '.join(GROUPS)}")
    if _JSON.value and not os.access(Path(_JSON.value).parent, os.W_OK):
        raise app.UsageError(f"can't write {_JSON.value}")
    notes = _task("ours", "machine")
    del notes["peak_mb"]
    races: list[Race] = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in _ONLY.value or GROUPS:
            races += GROUPS[name](Path(scratch), notes)
            _save(races, notes)  # A later group's failure loses nothing.
    if peak := notes.get("matmul_peak_gflops"):
        rates = [name for name in notes if "gflops" in name and "peak" not in name]
        notes |= {name.replace("gflops", "share_of_peak"): notes[name] / peak for name in rates}
    header = ["", "ratio", "target", "ours ms", "peer ms", "compile s", "ours MB", "peer MB"]
    print(*align_columns([header, *map(_row, races)]), sep="\n", end="\n\n")
    print(
        *align_columns([[k, v if isinstance(v, str) else f"{v:.4g}"] for k, v in notes.items()]),
        sep="\n",
    )
    _save(races, notes)


if __name__ == "__main__":
    app.run(main)
