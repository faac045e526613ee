"""Converts a DeBERTa classifier's published tensors to the pytree that `nn.deberta` reads."""

from functools import partial
from typing import Any

import numpy as np

from vrnn_jax.store.bert import layer_weights, published
from vrnn_jax.text.pretrained import Checkpoint

EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"


def label_order(files: Checkpoint) -> list[int]:
    """Where entailment, neutral and contradiction are among the classifier's outputs."""
    labels = dict(files.source.config)["labels"].split()
    return [labels.index(x) for x in ("entailment", "neutral", "contradiction")]


def _converted(matrices: Any, files: Checkpoint, *names: str) -> dict[str, np.ndarray]:
    w, b = published(files, *names)
    return {"w": w.astype(matrices if w.ndim == 2 else np.float32), "b": b.astype(np.float32)}


def deberta_weights(files: Checkpoint) -> dict[str, Any]:
    """All but the layers."""
    [distances] = files.tensors(["deberta.encoder.rel_embeddings.weight"])
    affine = partial(_converted, np.float32, files)
    return {
        "norm": affine("deberta.embeddings.LayerNorm"),
        "distances": distances.astype(np.float32),
        "distance_norm": affine("deberta.encoder.LayerNorm"),
        "top": {"pooler": affine("pooler.dense"), "classifier": affine("classifier")},
    }


def deberta_layer(files: Checkpoint, matrices: Any, number: int) -> dict[str, Any]:
    """`matrices` is the type of the large ones."""
    prefix = f"deberta.encoder.layer.{number}"
    return layer_weights(files, prefix, "_proj", partial(_converted, matrices))
