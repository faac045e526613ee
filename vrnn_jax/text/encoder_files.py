"""A BERT encoder's word pieces, their embeddings and its sizes."""

from functools import cache
from typing import NamedTuple

from vrnn_jax.text.pretrained import MINILM, Checkpoint, Pretrained, folder_for


class BertSizes(NamedTuple):
    layers: int
    heads: int
    width: int
    epsilon: float

    @classmethod
    def of(cls, source: Pretrained) -> "BertSizes":
        names = ("num_hidden_layers", "num_attention_heads", "hidden_size", "layer_norm_eps")
        return cls(*map(dict(source.config).__getitem__, names))


class EncoderFiles(Checkpoint):
    def __init__(self, source: Pretrained, folder: str | None):
        super().__init__(source, folder)
        self.sizes = BertSizes.of(source)
        [self.embeddings] = self.tensors(["embeddings.word_embeddings.weight"])

    def pieces(self, word: str) -> list[int]:
        """At least one piece id."""
        encodable = word.encode(errors="replace").decode()
        return self.tokenizer.encode(encodable, add_special_tokens=False).ids or [self.unknown]


def open_encoder(folder: str | None = None, source: Pretrained = MINILM) -> EncoderFiles:
    """`folder` stands in for the hub, if `source` is MiniLM."""
    return _open(source, folder_for(source, folder))


_open = cache(EncoderFiles)
