"""Progress on standard error: a bar on a terminal, a line now and then in a log.

The library is silent until the command line calls `enable`.
"""

import sys
import time
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

_LOG_EVERY_SECONDS = 15
_enabled = False

R = TypeVar("R")


def enable(on: bool = True) -> None:
    global _enabled
    _enabled = on


class Watcher:
    """Follows the work of one thread from another. It may pause it, or stop it by raising."""

    def before_batch(self) -> None:
        pass

    def advanced(self, done: int, total: int) -> None:
        pass


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Progress:
    """Counts work done. It has the methods that pooch expects of a progress bar."""

    def __init__(
        self, label: str, total: int | None = None, unit: str = "it", log_each: bool = False
    ):
        self.label, self.total, self.unit, self.done = label, total, unit, 0
        self._pause = -1 if log_each else _LOG_EVERY_SECONDS
        self._logged_at = time.monotonic()
        self._bar: Any = None
        if _enabled and sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(
                desc=label, total=total, unit=unit, unit_scale=unit == "B",
                leave=False, delay=0.5,
            )  # fmt: skip

    def update(self, count: int = 1, note: str = "") -> None:
        self.done += count
        if self.total and (watching := watcher.get()):
            watching.advanced(self.done, self.total)
        if self._bar is not None:
            self._bar.total = self.total
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(count)
        elif _enabled and time.monotonic() - self._logged_at > self._pause:
            self._logged_at = time.monotonic()
            of_total = f"/{self.total}" if self.total else ""
            print(f"{self.label}: {self.done}{of_total} {self.unit} {note}", file=sys.stderr)

    def reset(self) -> None:
        self.done = 0
        if self._bar is not None:
            self._bar.reset()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def counted(label: str, results: Iterable[R], total: int) -> list[R]:
    found = []
    with Progress(label, total, "pairs") as progress:
        for result in results:
            found.append(result)
            progress.update()
    return found
