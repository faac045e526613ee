"""The pretrained encoder's files: from the Hugging Face hub at a pinned revision, or a folder."""

import logging
import os
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from vrnn_jax.errors import ModelError, UnavailableError

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
WIDTH, VOCABULARY = 384, 30522

log = logging.getLogger(__name__)


class EncoderFiles:
    """MiniLM's word pieces, their embeddings, and its other tensors on request."""

    def __init__(self, weights: Path, tokenizer: Path):
        self._weights = weights
        self.embeddings = self.tensors(["embeddings.word_embeddings.weight"])[0]
        # Tells this file from any other, for caches.
        self.stamp = (str(weights.resolve()), weights.stat().st_mtime_ns)
        if self.embeddings.shape != (VOCABULARY, WIDTH):
            raise ModelError(f"{weights} does not hold the weights of {REPOSITORY}")
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except Exception as error:  # The library raises nothing narrower.
            raise ModelError(f"{tokenizer} is damaged ({error}); download it again") from None
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A user's "[SEP]" is text.
        self.start, self.end, self._unknown = (
            self._tokenizer.token_to_id(name) or 0 for name in ("[CLS]", "[SEP]", "[UNK]")
        )

    def tensors(self, names: list[str]) -> list[np.ndarray]:
        try:
            with safe_open(self._weights, "np") as archive:
                return [archive.get_tensor(name) for name in names]
        except (SafetensorError, OSError) as error:
            raise ModelError(f"{self._weights} is damaged ({error}); download it again") from None

    def pieces(self, word: str) -> list[int]:
        """At least one piece id."""
        encodable = word.encode(errors="replace").decode()
        return self._tokenizer.encode(encodable, add_special_tokens=False).ids or [self._unknown]


def open_encoder(folder: str | None = None) -> EncoderFiles:
    return _open(folder or os.environ.get("VRNN_ENCODER_DIR") or None)


@cache
def _open(folder: str | None) -> EncoderFiles:
    return EncoderFiles(encoder_file(WEIGHTS, folder), encoder_file(TOKENIZER, folder))


def encoder_file(name: str, folder: str | None = None) -> Path:
    advice = (
        f"Download {WEIGHTS} and {TOKENIZER} from https://huggingface.co/{REPOSITORY}/tree/"
        f"{REVISION} into a folder, and name it with --encoder_dir or VRNN_ENCODER_DIR."
    )
    if folder:
        path = Path(folder).expanduser() / name
        if not path.is_file():
            raise UnavailableError(f"{path} is missing. {advice}")
        return path
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's documented layout, since the hub's client is slow to import.
    repository = f"models--{REPOSITORY.replace('/', '--')}"
    if (cached := Path(HF_HUB_CACHE, repository, "snapshots", REVISION, name)).is_file():
        return cached
    from huggingface_hub import hf_hub_download

    log.info("downloading %s of %s (once)", name, REPOSITORY)
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # The errors depend on the hub's HTTP client.
        raise UnavailableError(
            f"the encoder is not cached and can't be downloaded ({type(error).__name__}). {advice}"
        ) from None
