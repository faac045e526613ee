"""Sentence vectors, for finding evidence by its meaning."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from vrnn_jax.models.aligner.contexts import Transformer
from vrnn_jax.nn import runtime
from vrnn_jax.nn.bert_weights import bert_weights
from vrnn_jax.text.encoder_files import EncoderFiles, open_encoder
from vrnn_jax.text.pretrained import Pretrained

_MOST_PIECES = 126  # The rest of a longer text is found by its words.
_TEXTS_AT_ONCE = 512  # Bounds the memory that their pieces' states take.


class SentenceEncoder:
    """Gives a text the mean of its pieces' states, which is what the encoder was trained to compare."""

    def __init__(self, files: EncoderFiles):
        self._files = files
        mesh = runtime.mesh()
        self._transformer = Transformer(
            files.sizes, {}, runtime.put(bert_weights(files), mesh), mesh
        )

    def _sequence(self, text: str) -> np.ndarray:
        """The text's rows of `nn.pieces.Pieces`: all on side a, and not told apart by word."""
        pieces = self._files.tokenizer.encode(text, add_special_tokens=False).ids[:_MOST_PIECES]
        marked = [self._files.start, *pieces, self._files.end]
        return np.array(
            [(piece, position, 0, 0) for position, piece in enumerate(marked)], np.int32
        )

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """[text, width] vectors of unit length."""
        means: list[np.ndarray] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            sequences = [self._sequence(text) for text in texts[start : start + _TEXTS_AT_ONCE]]
            means += [states.mean(0) for states in self._transformer.sentence_states(sequences)]
        return np.array(means) / np.linalg.norm(means, axis=1, keepdims=True)


def mean_word_vectors(files: EncoderFiles, texts: Sequence[str]) -> np.ndarray:
    """[text, width] vectors of unit length, with no transformer: the means of the pieces' embeddings."""
    means = [files.embeddings[files.pieces(text)].mean(0) for text in texts]
    return np.array(means) / np.linalg.norm(means, axis=1, keepdims=True)


@cache
def open_sentence_encoder(source: Pretrained) -> SentenceEncoder:
    """The process's one copy of an encoder that no aligner shares."""
    return SentenceEncoder(open_encoder(source=source))
