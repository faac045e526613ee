"""Converts a BERT encoder's published tensors to the pytree that `nn.bert` reads."""

from collections.abc import Callable

import numpy as np

from vrnn_jax.nn.layers import Params
from vrnn_jax.text.encoder_files import EncoderFiles
from vrnn_jax.text.pretrained import Checkpoint

_PUBLISHED_NAMES = {
    "attention_out": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


def published(files: Checkpoint, *names: str) -> tuple[np.ndarray, np.ndarray]:
    """The weight and the bias of a layer. Several layers that read one input are joined into one."""
    weights = files.tensors([f"{name}.weight" for name in names])
    biases = files.tensors([f"{name}.bias" for name in names])
    if len(names) == 1:
        return weights[0], biases[0]
    return np.concatenate(weights), np.concatenate(biases)


def _in_by_out(files: Checkpoint, *names: str) -> Params:
    w, b = published(files, *names)
    return {"w": np.ascontiguousarray(w.T, np.float32), "b": b.astype(np.float32)}


def layer_weights(
    files: Checkpoint, prefix: str, suffix: str = "", convert: Callable[..., Params] = _in_by_out
) -> Params:
    """One transformer layer, whose tensors' names start with `prefix`.

    `suffix` ends the names of the query, key and value. `convert(files, *names)` reads a part.
    """
    attention = [f"{prefix}.attention.self.{part}{suffix}" for part in ("query", "key", "value")]
    weights = {"query_key_value": convert(files, *attention)}
    for name, published_name in _PUBLISHED_NAMES.items():
        weights[name] = convert(files, f"{prefix}.{published_name}")
    return weights


def bert_weights(encoder: EncoderFiles) -> Params:
    """The whole encoder: "embedding", then "layer1", "layer2" and so on."""
    positions, segments = encoder.tensors(
        ["embeddings.position_embeddings.weight", "embeddings.token_type_embeddings.weight"]
    )
    embedding = {
        "pieces": encoder.read_embeddings(),
        "positions": positions + segments[0],  # Every sentence is a first segment here.
        "norm": _in_by_out(encoder, "embeddings.LayerNorm"),
    }
    return {"embedding": embedding} | {
        f"layer{n + 1}": layer_weights(encoder, f"encoder.layer.{n}")
        for n in range(encoder.sizes.layers)
    }
