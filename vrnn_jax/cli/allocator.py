"""XLA allocates its scratch space anew for every call, and glibc hands it back to the system each
time. On a CPU, the page faults that follow cost about a fifth of the run."""

import ctypes
import os
import platform

_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8  # From glibc's malloc.h.
_FEW_CORES = 8


def keep_freed_memory() -> None:
    """For the command's own process. A library should not change its host's allocator."""
    if platform.libc_ver()[0] != "glibc":
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_TRIM_THRESHOLD, 1 << 30)
    mallopt(_MMAP_MAX, 0)
    if (os.cpu_count() or 1) <= _FEW_CORES:  # More threads would queue for one arena's lock.
        mallopt(_ARENA_MAX, 1)
