"""Finds corpus files in the user's data folder, or downloads them with a checked hash."""

import logging
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vrnn_jax.errors import UnavailableError
from vrnn_jax.system.cache import cache_dir
from vrnn_jax.system.files import sha256
from vrnn_jax.system.progress import Progress

PACKAGED = Path(__file__).parent / "data"
_UPSTREAM = "https://raw.githubusercontent.com/"
_TIMEOUT_SECONDS = 20

log = logging.getLogger(__name__)


class Source(NamedTuple):
    sha256: str
    upstream: str


@cache
def sources() -> dict[str, Source]:
    rows = [line.split("\t") for line in (PACKAGED / "sources.tsv").read_text().splitlines()[1:]]
    return {name: Source(digest, upstream) for name, digest, upstream in rows}


def named_folder(data_dir: str | None) -> Path | None:
    folder = data_dir or os.environ.get("VRNN_DATA_DIR")
    return Path(folder).expanduser() if folder else None


def locate(name: str, data_dir: str | None = None) -> Path:
    """The path of a corpus file. A folder that the user named is never written to."""
    folder = named_folder(data_dir)
    if folder is None:
        return _download(name)
    path = folder / name
    if not path.is_file():
        raise UnavailableError(
            f"{path} is missing. Point --data_dir or VRNN_DATA_DIR at a folder that has {name}, "
            "or unset both to download it."
        )
    if sha256(path) != sources()[name].sha256:
        log.warning("%s differs from the published file, so figures may differ too", path)
    return path


def _download(name: str) -> Path:
    source, path = sources()[name], cache_dir("data") / name
    if path.is_file() and sha256(path) == source.sha256:
        return path
    import pooch

    url = f"{(os.environ.get('VRNN_MIRROR') or _UPSTREAM).rstrip('/')}/{source.upstream}"
    pooch.get_logger().setLevel(logging.WARNING)
    log.info("downloading %s", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with Progress(path.name, unit="B") as bar:
            downloader = pooch.HTTPDownloader(progressbar=bar, timeout=_TIMEOUT_SECONDS)
            pooch.retrieve(url, source.sha256, path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        cause = "its SHA-256 is wrong" if "SHA256" in str(error) else type(error).__name__
        raise UnavailableError(
            f"can't download {url} ({cause}). Try again, set VRNN_MIRROR to another base URL, "
            "or point --data_dir at a copy of the corpora."
        ) from None
    return path
