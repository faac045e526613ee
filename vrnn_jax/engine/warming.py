"""Runs every network in every shape that it has, so that no later text waits for the compiler."""

from collections.abc import Sequence

from vrnn_jax.arrays import judgements, pieces
from vrnn_jax.arrays.grids import SHAPES, Shape
from vrnn_jax.arrays.reviews import REVIEW_SHAPES, Side
from vrnn_jax.engine import parser
from vrnn_jax.engine.core import Engine
from vrnn_jax.runtime import dispatch
from vrnn_jax.text.readings import Reading
from vrnn_jax.types import ROOT, Sentence, spans_from_starts


def _filling(shape: Shape) -> Sentence:
    chunks = spans_from_starts(range(shape.chunks), shape.words)
    return Sentence(("a",) * shape.words, chunks, (ROOT, *range(shape.words - 1)))


def _calls(ladder: Sequence[int], lone_ladder: Sequence[int]) -> list[list[int]]:
    """The lengths for each call: every lone shape, and then too many sequences to go alone."""
    crowd = range(ladder[0] - dispatch.threads(), ladder[0])
    return [*([length] for length in lone_ladder), [*crowd, *ladder]]


def warm_up(engine: Engine) -> None:
    aligner, word = engine.aligner, _filling(Shape(0, 1, 1))
    engine.parser.parse([("a",) * length for length in parser.LENGTHS], aligner.needs_trees)
    engine.parser.are_commands(["a"])
    list(aligner.raw_grids([(_filling(shape), word) for shape in SHAPES]))
    marks_and_word, encoder_calls = 5, _calls(pieces.LENGTHS, pieces.LONE_LENGTHS)
    for lengths in encoder_calls:
        aligner.read_pieces([(_filling(Shape(0, n - marks_and_word, 1)), word) for n in lengths])
    if reviewer := engine.reviewer:
        long = (_filling(shape) for shape in REVIEW_SHAPES)
        first, *others = (Side(Reading(x.tokens), x.chunks) for x in (word, *long))
        list(reviewer.review([(first, other) for other in others]))
    judges = [*engine.judges.values(), *filter(None, [reviewer.judge if reviewer else None])]
    for number, judge in enumerate(judges):
        # Judges on one backbone share its programs, and each has only its weights to load.
        is_compiled = any(other.backbone is judge.backbone for other in judges[:number])
        calls = _calls(judgements.LENGTHS, judgements.LONE_LENGTHS)
        for lengths in calls[: 1 if is_compiled else None]:
            judge.warm_up(lengths)
    if engine.judges:
        for lengths in encoder_calls:
            engine.sentence_encoder(["a " * (length - 2) for length in lengths])
