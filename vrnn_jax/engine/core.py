"""The engine: a model's networks, and the one way from texts to their output."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from vrnn_jax.decode.grid import Grid
from vrnn_jax.decode.links import Decoding, Group
from vrnn_jax.decode.passages import Passage, join
from vrnn_jax.engine.aligner import Aligner
from vrnn_jax.engine.labeller import Labeller
from vrnn_jax.engine.parser import ShippedParser, shipped_parser
from vrnn_jax.errors import InputError, ModelError
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.types import Pair, Sentence, spans_from_starts

_LONGEST_CHUNK = 16

Texts = tuple[Prepared, Prepared]


class Compared(NamedTuple):
    a: Sentence
    b: Sentence
    grid: Grid
    groups: list[Group]


class Engine:
    def __init__(self, name: str, network: Aligner | Labeller, encoder_dir: str | None = None):
        self.name, self.network, self._encoder_dir = name, network, encoder_dir

    @cached_property
    def parser(self) -> ShippedParser:
        return shipped_parser(self._encoder_dir)

    @property
    def aligner(self) -> Aligner:
        if not isinstance(self.network, Aligner):
            raise ModelError(
                f"the model {self.name} has the paper's head, which can't explain texts. "
                "Use best or fast, or train one with --head=match."
            )
        return self.network

    def compare(
        self, texts: Sequence[Texts], decoding: Decoding | None = None
    ) -> Iterator[Compared | InputError]:
        """For each pair of texts, its chunks and their links, or why it can't be read."""
        passages = self._chunked([side for pair in texts for side in pair])
        pairs = list(zip(passages[::2], passages[1::2], strict=True))
        problems = list(map(self._unreadable, pairs))
        readable = [pair for pair, problem in zip(pairs, problems, strict=True) if not problem]
        alignments = self.aligner.align(readable, decoding)
        for (a, b), problem in zip(pairs, problems, strict=True):
            yield problem or Compared(join(a), join(b), *next(alignments))

    def similarities(self, texts: Sequence[Texts]) -> Iterator[float]:
        if self.network.task == "sentences":
            whole = [
                Pair("", Sentence(a.tokenized.tokens), Sentence(b.tokenized.tokens))
                for a, b in texts
            ]
            yield from (pair.similarity or 0.0 for pair in self.predict(whole))
            return
        for compared in self.compare(texts):
            if isinstance(compared, InputError):
                raise compared
            yield compared.grid.similarity or 0.0

    def predict(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Answers to a corpus's pairs, which bring their own tokens and chunks."""
        if self.network.needs_trees:
            pairs = self.parser.with_syntax(pairs, chunks=False)
        return self.network.predict(pairs)

    def _unreadable(self, pair: tuple[Passage, Passage]) -> InputError | None:
        """Only a user's own chunk can be too long for the encoder."""
        sizes = (stop - start for side in pair for s in side for start, stop in s.chunks)
        if max(sizes) > _LONGEST_CHUNK:
            try:
                self.aligner.segments(*pair)
            except InputError as error:
                return error
        return None

    def _chunked(self, texts: list[Prepared]) -> list[Passage]:
        trees = self.network.needs_trees
        wanted = [
            text.tokenized.tokens[start:stop]
            for text in texts if text.chunks is None or trees
            for start, stop in text.tokenized.sentences
        ]  # fmt: skip
        parsed = dict(zip(wanted, self.parser.parse(wanted, trees), strict=True))

        def sentence(text: Prepared, start: int, stop: int) -> Sentence:
            tokens = text.tokenized.tokens[start:stop]
            found = parsed.get(tokens, Sentence(tokens))
            if text.chunks is None:
                starts = (i for span in found.chunks for i in range(*span, _LONGEST_CHUNK))
            else:
                starts = (i - start for i, _ in text.chunks)
            return Sentence(tokens, spans_from_starts(starts, len(tokens)), found.heads)

        return [tuple(sentence(x, *span) for span in x.tokenized.sentences) for x in texts]
