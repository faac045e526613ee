"""A BERT encoder's word pieces, their embeddings and its sizes."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from vrnn_jax.text.pretrained import MINILM, Checkpoint, Pretrained, folder_for


class BertSizes(NamedTuple):
    """The shape of a BERT encoder, from its config.json."""

    layers: int
    heads: int
    width: int
    epsilon: float  # Of its layer norms.

    @classmethod
    def of(cls, source: Pretrained) -> "BertSizes":
        config = dict(source.config)
        return cls(
            layers=config["num_hidden_layers"],
            heads=config["num_attention_heads"],
            width=config["hidden_size"],
            epsilon=config["layer_norm_eps"],
        )


class EncoderFiles(Checkpoint):
    """A BERT checkpoint, with its word embeddings."""

    def __init__(self, source: Pretrained, folder: str | None):
        super().__init__(source, folder)
        self.sizes = BertSizes.of(source)

    def read_embeddings(self) -> np.ndarray:
        return self.tensors(["embeddings.word_embeddings.weight"])[0]

    @cached_property
    def embeddings(self) -> np.ndarray:
        """Kept in memory, for looking up single words."""
        return self.read_embeddings()

    def pieces(self, word: str) -> list[int]:
        """The ids of the word's pieces. There is always at least one."""
        encodable = word.encode(errors="replace").decode()
        return self.tokenizer.encode(encodable, add_special_tokens=False).ids or [self.unknown]


def open_encoder(folder: str | None = None, source: Pretrained = MINILM) -> EncoderFiles:
    """The encoder's files, opened once per process. `folder` stands in for the hub, for MiniLM."""
    return _open(source, folder_for(source, folder))


_open = cache(EncoderFiles)
