"""Keeps every core or device busy with batches, while Python builds the next and reads the last."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import jax
import numpy as np
from jax.sharding import Mesh, PartitionSpec

from vrnn_jax import programs, runtime
from vrnn_jax.arrays.batching import by_shape

_MOST_THREADS = 8

T = TypeVar("T")
R = TypeVar("R")


def threads() -> int:
    """How many programs to run at once. XLA can't spread small products over a CPU's cores."""
    if jax.device_count() > 1 or jax.default_backend() != "cpu":
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def side_by_side(run: Callable[[T], Any], inputs: Iterable[T]) -> Iterator[Any]:
    """Starts `run` on every input, and gives NumPy copies of the outputs as they arrive, in order."""
    if threads() == 1:
        return map(runtime.fetch, [run(x) for x in inputs])  # JAX queues them on the device.
    pool = ThreadPoolExecutor(threads() + 1)  # One may be waiting for the interpreter.
    try:
        return map(runtime.fetch, pool.map(lambda x: jax.block_until_ready(run(x)), inputs))
    except BaseException:  # An interrupted command should not wait for the rest.
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    finally:
        pool.shutdown(wait=False)


def compile_for_batches(
    function: Callable[[Any, Any], Any], mesh: Mesh, *name: object
) -> Callable[[Any, Any], Any]:
    """Compiles `function(params, batch)` so that each device takes one of several joined batches."""
    if mesh.size == 1:
        return programs.jit(runtime.exact(function), *name)
    rows = PartitionSpec(runtime.DATA)
    specs: dict[str, Any] = {"in_specs": (PartitionSpec(), rows), "out_specs": rows}
    return jax.jit(jax.shard_map(runtime.exact(function), mesh=mesh, **specs, check_vma=False))


def run_batches(
    batches: Sequence[tuple[T, list[int]]],
    build: Callable[[T, list[int]], Any],
    run: Callable[[T, Any], Any],
    split: Callable[[list[int], Any], Iterable[R]],
    mesh: Mesh,
) -> Iterator[R]:
    """A result for each item, in order. A batch is a shape, and the numbers of its items."""
    rounds = [
        (shape, [batches[i][1] for i in own[start : start + mesh.size]])
        for shape, own in by_shape([shape for shape, _ in batches]).items()
        for start in range(0, len(own), mesh.size)
    ]
    rounds.sort(key=lambda one: min(map(min, one[1])))

    def inputs(shape: T, groups: list[list[int]]) -> tuple[T, Any]:
        arrays = [build(shape, numbers) for numbers in groups]
        if mesh.size == 1:
            return shape, arrays[0]
        arrays += arrays[-1:] * (mesh.size - len(groups))
        joined = jax.tree.map(lambda *parts: np.concatenate(parts), *arrays)
        return shape, runtime.put(joined, mesh, runtime.DATA)

    finished = side_by_side(lambda x: run(*x), (inputs(*one) for one in rounds))
    ready, due = dict[int, R](), 0
    for (_, groups), outputs in zip(rounds, finished, strict=True):
        leaves, structure = jax.tree.flatten(outputs)
        by_device = zip(*(np.split(leaf, mesh.size) for leaf in leaves), strict=True)
        for numbers, parts in zip(groups, by_device, strict=False):
            ready.update(
                zip(numbers, split(numbers, jax.tree.unflatten(structure, parts)), strict=True)
            )
        while due in ready:
            yield ready.pop(due)
            due += 1
