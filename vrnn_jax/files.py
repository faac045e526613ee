"""Reading text as people save it, and writing files that appear only when complete."""

import codecs
import hashlib
import json
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import platformdirs

from vrnn_jax.errors import InputError

PathLike = str | os.PathLike[str]

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# The 2015 headlines are UTF-8 that was cut after the first byte of a dash or a curly quote.
_CUT_UTF8 = re.compile(rb" \xe2\s")


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# For streams, which can't be read twice: bytes that are not UTF-8 are taken as Windows-1252.
OR_WINDOWS = "vrnn-windows-1252"
codecs.register_error(OR_WINDOWS, _as_windows_1252)


def cache_dir(name: str) -> Path:
    """A folder of the user's cache that only the user can write."""
    root = Path(os.environ.get("VRNN_CACHE_DIR") or platformdirs.user_cache_dir("vrnn-jax"))
    try:
        (root / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"can't create the cache folder {root / name}: {error.strerror}. "
            "Set VRNN_CACHE_DIR to a folder that you can write."
        ) from None
    return root / name


def open_binary(path: PathLike) -> IO[bytes]:
    try:
        return open(path, "rb")
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None


def declared_encoding(head: bytes) -> str | None:
    """The encoding that a byte-order mark, or UTF-16's zero bytes, give away."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0:400:2].count(0), head[1:400:2].count(0)
    if max(even, odd) > len(head[:400]) // 4 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def decode_lines(data: bytes, name: PathLike) -> list[str]:
    """Lines of UTF-8, UTF-16 or Windows-1252 text, with any line ending."""
    encoding = declared_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        fallback = encoding or ("utf-8" if _CUT_UTF8.search(data) else "cp1252")
        text = data.decode(fallback, errors="replace")
    if "\0" in text:
        raise InputError(f"{name} is not a text file")
    lines = re.split(r"\r*\n|\r", text.rstrip("\x1a"))
    return [line.lstrip("\ufeff") for line in (lines if lines[-1] else lines[:-1])]


def read_lines(path: PathLike) -> list[str]:
    with open_binary(path) as stream:
        return decode_lines(stream.read(), path)


def sha256(path: PathLike) -> str:
    digest = hashlib.sha256()
    with open_binary(path) as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def fingerprint(*parts: object) -> str:
    """A short digest of values whose repr is stable."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


@contextmanager
def atomic_path(path: PathLike, folder: bool = False) -> Iterator[Path]:
    """Yields a hidden sibling to fill, which takes the place of `path` only on success."""
    target = Path(os.path.realpath(path))
    if not folder and target.exists() and not (target.is_file() or target.is_dir()):
        yield target  # A device or a pipe can't be replaced by renaming.
        return
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    if not folder and target.is_dir():
        raise InputError(f"can't write {path}: it is a folder")
    try:
        partial.mkdir(parents=True) if folder else partial.touch()
    except OSError as error:
        raise InputError(f"can't write {path}: {error.strerror}") from None
    try:
        yield partial
        replaced = partial.with_suffix(".replaced")
        if folder and target.exists():
            target.rename(replaced)
        partial.replace(target)
        shutil.rmtree(replaced, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True) if folder else partial.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: PathLike, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, allow_nan=False) + "\n")


@contextmanager
def output_stream(path: str | None, inputs: Iterable[str | None] = ()) -> Iterator[IO[str]]:
    """Standard output, or a UTF-8 file that appears when complete and never replaces an input."""
    if path is None or path == "-":
        yield sys.stdout
        return
    if any(_same_file(name, path) for name in inputs if name):
        raise InputError(f"--output={path} is the input file; choose another name")
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as stream,
    ):
        yield stream


def _same_file(source: str, target: str) -> bool:
    try:
        read = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
        return os.path.isfile(target) and os.path.samestat(read, os.stat(target))
    except (OSError, ValueError):
        return False
