"""The release number, and a digest of the code for caches that must not outlive it."""

from functools import cache
from pathlib import Path

__version__ = "0.1.0"

_PRESENTATION = ("cli", "render")


@cache
def code_fingerprint() -> str:
    """Covers everything that can change a trained model or a figure."""
    from vrnn_jax.files import fingerprint, sha256

    root = Path(__file__).parent
    paths = (path.relative_to(root) for path in sorted(root.rglob("*")) if path.is_file())
    relevant = (p for p in paths if p.parts[0] not in _PRESENTATION and p.suffix != ".pyc")
    return fingerprint([(path.as_posix(), sha256(root / path)) for path in relevant])
