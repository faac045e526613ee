"""Runs the transformer for prediction, without padding, and on each distinct sentence once."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from jax.sharding import Mesh

from vrnn_jax.arrays.pieces import fill_batches, packed, pair_pieces
from vrnn_jax.models.pair_encoders import read_alone, read_together
from vrnn_jax.nn.layers import Params
from vrnn_jax.runtime import dispatch, programs
from vrnn_jax.text.encoder_files import BertSizes
from vrnn_jax.types import Sentence


def _alone(sizes: BertSizes, weights: tuple[Params, Params], batch: Any) -> Any:
    pieces, packing, _ = batch
    return read_alone(sizes, weights[1], pieces, packing)


def _together(sizes: BertSizes, weights: tuple[Params, Params], batch: Any) -> Any:
    (params, frozen), (pieces, packing, states) = weights, batch
    return read_together(sizes, params.get("encoder", {}), frozen, pieces, states, None, packing)


@cache
def _compiled(layers: Callable[..., Any], sizes: BertSizes, mesh: Mesh) -> Callable[..., Any]:
    return programs.for_batches(partial(layers, sizes), mesh, layers.__name__, sizes)


def _read(
    run: Callable[[Any], Any], mesh: Mesh, sequences: Sequence[np.ndarray], states: Sequence[Any]
) -> list[np.ndarray]:
    """[piece, width] for each sequence. `states` are the inputs, if they are not the pieces."""

    def build(length: int, numbers: list[int]) -> Any:
        pieces, packing = packed([sequences[i] for i in numbers], length)
        if not states:
            return pieces, packing, None
        inputs = np.concatenate([states[i] for i in numbers])
        return pieces, packing, np.pad(inputs, ((0, len(packing.places) - len(inputs)), (0, 0)))

    def split(numbers: list[int], outputs: np.ndarray) -> list[np.ndarray]:
        return np.split(outputs, np.cumsum([len(sequences[i]) for i in numbers]))[:-1]

    batches = fill_batches(list(map(len, sequences)))
    return list(dispatch.run_batches(batches, build, lambda _, batch: run(batch), split, mesh))


def piece_states(
    sizes: BertSizes,
    weights: tuple[Params, Params],
    pairs: Sequence[tuple[Sentence, Sentence]],
    pieces_of: Callable[[Sequence[str]], np.ndarray],
    mesh: Mesh,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each pair, its pieces' states after the lower layers and after all of them."""
    distinct = dict.fromkeys(side.tokens for pair in pairs for side in pair)
    pieces = {tokens: pieces_of(tokens) for tokens in distinct}
    lower, upper = (
        partial(_compiled(layers, sizes, mesh), weights) for layers in (_alone, _together)
    )
    alone = dict(zip(pieces, _read(lower, mesh, list(pieces.values()), ()), strict=True))
    middle = [np.concatenate([alone[a.tokens], alone[b.tokens]]) for a, b in pairs]
    joined = [pair_pieces(pieces[a.tokens], pieces[b.tokens]) for a, b in pairs]
    return list(zip(middle, _read(upper, mesh, joined, middle), strict=True))
