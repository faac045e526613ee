"""A pretrained encoder as a saved model names it, and its files, checked against that name."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from vrnn_jax.results.errors import ModelError, UnavailableError
from vrnn_jax.results.messages import Message, Setting
from vrnn_jax.system.cache import remember
from vrnn_jax.system.hub import hub_file

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"


class Pretrained(NamedTuple):
    """Which encoder on the hub a model was trained on."""

    repository: str
    revision: str
    checksum: str  # See `Checkpoint.checksum`.
    config: tuple[tuple[str, Any], ...]  # From its config.json, which a user's folder may lack.

    @classmethod
    def from_json(cls, named: dict[str, Any]) -> "Pretrained":
        return cls(
            named["repository"],
            named["revision"],
            named["checksum"],
            tuple(named["config"].items()),
        )

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"config": dict(self.config)}


MINILM = Pretrained(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "664ec9cbe092502d8852d9ddc42a6aefcb78fda387c7cf51276de30c511c3d14",
    (
        ("num_hidden_layers", 6),
        ("num_attention_heads", 12),
        ("hidden_size", 384),
        ("layer_norm_eps", 1e-12),
    ),
)
JUDGE = Pretrained(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "26d0be09cdf9cb6c50949977b3b6ceb1ee7edfd68fbc37f4398198eee213bc59",
    (
        ("num_hidden_layers", 12),
        ("num_attention_heads", 12),
        ("hidden_size", 768),
        ("position_buckets", 256),
        ("max_position_embeddings", 512),
        ("layer_norm_eps", 1e-7),
        ("labels", "entailment neutral contradiction"),
    ),
)
MULTILINGUAL_MINILM = Pretrained(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "6828c58c10411e391e3571417307d7ec74baad6c4091edd6e79636b66c79597c",
    (
        ("num_hidden_layers", 12),
        ("num_attention_heads", 12),
        ("hidden_size", 384),
        ("layer_norm_eps", 1e-12),
    ),
)
# The setting by which a user names a folder in place of the hub.
_FOLDER_SETTINGS = {MINILM.repository: "encoder_dir", JUDGE.repository: "judge_dir"}
# The others' folders are named only in the environment.
_FOLDER_VARIABLES = {
    MINILM.repository: "VRNN_ENCODER_DIR",
    JUDGE.repository: "VRNN_JUDGE_DIR",
    "cross-encoder/nli-deberta-v3-xsmall": "VRNN_SMALL_JUDGE_DIR",
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": "VRNN_MULTILINGUAL_JUDGE_DIR",
    MULTILINGUAL_MINILM.repository: "VRNN_MULTILINGUAL_ENCODER_DIR",
}


def folder_for(source: Pretrained, given: str | None) -> str | None:
    """The folder that the user named for this encoder, by argument or in the environment."""
    if given and source.repository in _FOLDER_SETTINGS:
        return given
    return os.environ.get(_FOLDER_VARIABLES.get(source.repository, "")) or None


def locate_file(source: Pretrained, name: str, folder: str | None = None) -> Path:
    """The path of one of its files: in `folder`, or else fetched from the hub."""
    try:
        if not folder:
            return hub_file(source.repository, source.revision, name)
        if not (path := Path(folder).expanduser() / name).is_file():
            raise UnavailableError(f"{path} is missing.")
        return path
    except UnavailableError as error:
        raise UnavailableError(error.message, _advice(source)) from None


def _advice(source: Pretrained) -> str:
    if not (variable := _FOLDER_VARIABLES.get(source.repository)):
        return ""
    setting = _FOLDER_SETTINGS.get(source.repository)
    return Message(
        f" Download {WEIGHTS} and {TOKENIZER} from https://huggingface.co/{source.repository}/tree/"
        f"{source.revision} into a folder, and name it with ",
        *((Setting(setting), " or ") if setting else ()),
        f"{variable}.",
    )


class Checkpoint:
    """An encoder's tokenizer, and its tensors on request."""

    def __init__(self, source: Pretrained, folder: str | None, verify: bool = True):
        self.source = source
        self._weights = locate_file(source, WEIGHTS, folder)
        tokenizer_file = locate_file(source, TOKENIZER, folder)
        try:
            self.tokenizer = Tokenizer.from_file(str(tokenizer_file))
        except Exception as error:  # The library raises nothing narrower.
            raise ModelError(f"{tokenizer_file} is damaged ({error}); download it again") from None
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # A user's "[SEP]" is text.
        is_like_bert = self.tokenizer.token_to_id("[CLS]") is not None
        marks = ("[CLS]", "[SEP]", "[UNK]") if is_like_bert else ("<s>", "</s>", "<unk>")
        self.start, self.end, self.unknown = (self.tokenizer.token_to_id(x) or 0 for x in marks)
        if verify:
            self._verify([self._weights, tokenizer_file])

    def _verify(self, files: list[Path]) -> None:
        """The checksum is slow to work out, so it is remembered until a file changes."""
        stamps = [
            (str(path.resolve()), path.stat().st_size, path.stat().st_ctime_ns) for path in files
        ]
        checksum = remember("checked", stamps, lambda: self.checksum().encode()).decode()
        if checksum != self.source.checksum:
            raise ModelError(
                f"{self._weights.parent} does not hold the weights and tokenizer of "
                f"{self.source.repository}, which this model needs.",
                _advice(self.source),
            )

    @contextmanager
    def _archive(self) -> Iterator[safe_open]:
        try:
            with safe_open(self._weights, "np") as archive:
                yield archive
        except (SafetensorError, OSError, TypeError) as error:
            raise ModelError(f"{self._weights} is damaged ({error}); download it again") from None

    def tensors(self, names: list[str]) -> list[np.ndarray]:
        with self._archive() as archive:
            return [archive.get_tensor(name) for name in names]

    def rows(self, name: str, numbers: Iterable[int]) -> np.ndarray:
        """Some rows of a table that is too large to read whole for a few words."""
        with self._archive() as archive:
            table = archive.get_slice(name)
            return np.concatenate([table[n : n + 1] for n in numbers])

    def checksum(self) -> str:
        """A hash of the weights and vocabulary. Not of the files: a library may have resaved them."""
        digest = hashlib.sha256()
        with self._archive() as archive:
            for name in sorted(archive.keys()):
                if (tensor := archive.get_tensor(name)).dtype.kind == "f":
                    digest.update(name.encode())
                    digest.update(tensor.data)
        digest.update(json.dumps(sorted(self.tokenizer.get_vocab(False).items())).encode())
        return digest.hexdigest()


def checksum_of(source: Pretrained) -> str:
    """The checksum of a model on the hub that no saved model names yet."""
    return Checkpoint(source, None, verify=False).checksum()
