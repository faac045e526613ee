"""Converts a DeBERTa classifier's published tensors to the pytree that `nn.deberta` reads."""

from typing import Any

import numpy as np

from vrnn_jax.store.bert import affine, layer_weights
from vrnn_jax.text.pretrained import Checkpoint


def deberta_weights(files: Checkpoint, layers: int) -> dict[str, Any]:
    [distances] = files.tensors(["deberta.encoder.rel_embeddings.weight"])
    return {
        "norm": affine(files, "deberta.embeddings.LayerNorm"),
        "distances": distances.astype(np.float32),
        "distance_norm": affine(files, "deberta.encoder.LayerNorm"),
        "layers": (
            layer_weights(files, f"deberta.encoder.layer.{n}", "_proj") for n in range(layers)
        ),
        "top": {"pooler": affine(files, "pooler.dense"), "classifier": affine(files, "classifier")},
    }
