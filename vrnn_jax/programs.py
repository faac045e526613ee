"""Keeps traced programs by name, so that a command need not trace them again.

JAX's compile cache is keyed by the traced program, and tracing takes longer than a short run's
work. A name is only safe while all the code is the package's own, so only the command turns this on.
"""

import os
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from vrnn_jax.errors import InputError
from vrnn_jax.files import atomic_path, cache_dir, fingerprint
from vrnn_jax.version import code_fingerprint

# Callers keep the cores busy with whole programs, so splitting or fusing further only costs time.
_CPU_OPTIONS = {
    "xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT",
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
}

_enabled = False


def enable(on: bool = True) -> None:
    global _enabled
    _enabled = on


def jit(function: Callable[..., Any], *name: object) -> Callable[..., Any]:
    """`jax.jit(function)`, for results in plain tuples and dicts.

    `name` must hold all that the function depends on, beside the shapes of its arguments.
    """
    import jax

    options = _CPU_OPTIONS if jax.default_backend() == "cpu" else None
    caching = _enabled and jax.config.values["jax_enable_compilation_cache"]
    if not caching or jax.device_count() > 1:
        return jax.jit(function, compiler_options=options)
    loaded, lock = dict[Any, Any](), threading.Lock()

    def run(*arguments: Any) -> Any:
        leaves, structure = jax.tree.flatten(arguments)
        signature = (structure, *((leaf.shape, leaf.dtype) for leaf in leaves))

        def trace() -> Any:
            flat = jax.jit(lambda *leaves: function(*jax.tree.unflatten(structure, leaves)))
            return jax.export.export(flat)(*(jax.ShapeDtypeStruct(*x) for x in signature[1:]))

        with lock:
            if signature not in loaded:
                key = fingerprint(name, signature, _surroundings())
                loaded[signature] = jax.jit(
                    _load_or_trace(key, trace).call, compiler_options=options
                )
        return loaded[signature](*leaves)

    return run


def _surroundings() -> tuple[object, ...]:
    import jax

    settings = sorted(item for item in os.environ.items() if item[0].startswith("JAX_"))
    return code_fingerprint(), jax.__version__, jax.default_backend(), settings


def _load_or_trace(key: str, trace: Callable[[], Any]) -> Any:
    import jax

    path: Path | None = None
    with suppress(InputError, OSError, zlib.error):  # zlib's checksum finds a damaged entry.
        path = cache_dir("traced") / key
        return jax.export.deserialize(bytearray(zlib.decompress(path.read_bytes())))
    program = trace()
    if path:
        with suppress(InputError, OSError), atomic_path(path) as partial:
            partial.write_bytes(zlib.compress(program.serialize()))
    return program
