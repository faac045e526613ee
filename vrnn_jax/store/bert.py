"""Converts a BERT encoder's published tensors to the pytree that `nn.transformer` reads."""

from typing import Any

import numpy as np

from vrnn_jax.text.encoder_files import EncoderFiles

_NAMES = {
    "attention_out": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


def transformer_weights(encoder: EncoderFiles) -> dict[str, Any]:
    def affine(*names: str) -> dict[str, np.ndarray]:
        w, b = (
            np.concatenate(encoder.tensors([f"{n}.{part}" for n in names]))
            for part in ("weight", "bias")
        )
        return {"w": np.ascontiguousarray(w.T), "b": b}

    def layer(prefix: str) -> dict[str, Any]:
        attention = affine(
            *(f"{prefix}.attention.self.{name}" for name in ("query", "key", "value"))
        )
        return {"query_key_value": attention} | {
            k: affine(f"{prefix}.{v}") for k, v in _NAMES.items()
        }

    positions, segments = encoder.tensors(
        ["embeddings.position_embeddings.weight", "embeddings.token_type_embeddings.weight"]
    )
    embedding = {
        "pieces": encoder.embeddings,
        "positions": positions + segments[0],  # Every sentence is a first segment here.
        "norm": affine("embeddings.LayerNorm"),
    }
    return {"embedding": embedding} | {
        f"layer{n + 1}": layer(f"encoder.layer.{n}") for n in range(encoder.sizes.layers)
    }
