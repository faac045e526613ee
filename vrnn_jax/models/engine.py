"""The engine: a model's networks, and the one way from texts to their output."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vrnn_jax.ists.pairs import Pair
from vrnn_jax.models.aligner.chunking import chunked
from vrnn_jax.models.aligner.grid import ChunkGrid
from vrnn_jax.models.aligner.links import Decoding, Group, decode
from vrnn_jax.models.aligner.passages import join
from vrnn_jax.models.aligner.runner import Aligner, Alignment, is_swapped
from vrnn_jax.models.embeddings import SentenceEncoder, mean_word_vectors, open_sentence_encoder
from vrnn_jax.models.judge.interface import Judge, JudgedJob
from vrnn_jax.models.judge.regression import ClaimRegression, PointRegression, Regression
from vrnn_jax.models.judge.storage import Judges, Regressions, with_judges
from vrnn_jax.models.judge.unsure import UnsureJudge
from vrnn_jax.models.multilingual import Multilingual, with_multilingual
from vrnn_jax.models.paper.runner import Labeller
from vrnn_jax.models.parser.runner import ShippedParser, shipped_parser
from vrnn_jax.models.reviewer.excerpts import AlignedPair, review_texts
from vrnn_jax.models.reviewer.opinions import (
    Opinion,
    ReviewSettings,
    respect_conflicts,
)
from vrnn_jax.models.reviewer.runner import Reviewer
from vrnn_jax.models.storage.saved import Saved
from vrnn_jax.nn import runtime
from vrnn_jax.results.errors import InputError, ModelError, UnavailableError
from vrnn_jax.results.messages import Setting
from vrnn_jax.text.alike import readings
from vrnn_jax.text.encoder_files import open_encoder
from vrnn_jax.text.inputs import Prepared
from vrnn_jax.text.language import KNOWN_LANGUAGES, Languages
from vrnn_jax.text.pretrained import Pretrained
from vrnn_jax.text.readings import Reading
from vrnn_jax.text.sentence import Sentence

if TYPE_CHECKING:
    from vrnn_jax.models.judge.second_opinion.judge import ChatJudge

Texts = tuple[Prepared, Prepared]


class Compared(NamedTuple):
    """Two texts in chunks, their links, and the reviewer's opinion if it was asked."""

    a: Sentence
    b: Sentence
    grid: ChunkGrid
    groups: list[Group]
    readings: tuple[Reading, Reading]
    opinion: Opinion | None

    def cut_rightly(self, group: Group) -> float:
        """Two like phrases are mostly cut rightly or wrongly together."""
        return min(self.a.cut_rightly(group.a), self.b.cut_rightly(group.b))


@dataclass(frozen=True, eq=False)
class Engine:
    """The parts of a loaded model. Training makes a new one with `dataclasses.replace`."""

    name: str
    network: Aligner | Labeller
    encoder_dir: str | None = None
    reviewer: Reviewer | None = None
    judges: Judges = field(default_factory=dict)  # The reviewer reads that of `explain`.
    regressions: Regressions = field(default_factory=dict)  # For jobs without a trained judge.
    talk: np.ndarray | None = None  # The weights that tell talk from claims.
    without_judge: str = ""  # Why the judge can't be had, if that is why there is no reviewer.
    second_judges: Mapping[str, "ChatJudge"] = field(default_factory=dict)  # By job. Never saved.
    multilingual: Multilingual | None = None
    # These two are set only in what `reading` gives for other languages.
    sentence_source: Pretrained | None = None  # In place of the aligner's encoder.
    cannot_read: str = ""  # Why it has no judge for them.

    @cached_property
    def parser(self) -> ShippedParser:
        return shipped_parser(self.encoder_dir)

    @cached_property
    def sentence_encoder(self) -> SentenceEncoder:
        if self.sentence_source:
            return open_sentence_encoder(self.sentence_source)
        return SentenceEncoder(self.aligner.encoder)

    def search_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Sentence vectors for finding evidence. A model that is built for speed runs no transformer."""
        if self.sentence_source or self.aligner.spec.has_transformer:
            return self.sentence_encoder(texts)
        return mean_word_vectors(self.aligner.encoder, texts)

    @cached_property
    def in_other_languages(self) -> "Engine":
        """The same engine, with its multilingual parts in the place of the English ones."""
        judges, talk, encoder = self.multilingual or Multilingual()
        return replace(self, judges=judges, regressions={}, talk=talk, sentence_source=encoder)

    def taking_other_languages(self, other: "Engine") -> "Engine":
        """A copy whose multilingual parts are those of `other`, which was `in_other_languages`."""
        assert other.sentence_source
        parts = Multilingual(other.judges, other.talk, other.sentence_source)
        return replace(self, multilingual=parts)

    def reading(self, languages: Languages) -> "Engine":
        """The engine for texts in these languages. What it needs is fetched now."""
        if languages.are_english:
            return self
        if not self.multilingual:
            why = f"the model {self.name} knows only English."
        elif not KNOWN_LANGUAGES.issuperset(languages):
            why = f"the model {self.name} does not know it."
        else:
            try:
                _ = [judge.files for judge in self.multilingual.judges.values()]
                open_encoder(source=self.multilingual.encoder)
            except UnavailableError as error:
                why = error.message
            else:
                return self.in_other_languages
        return replace(self, judges={}, regressions={}, talk=None, cannot_read=why)

    @property
    def aligner(self) -> Aligner:
        if not isinstance(self.network, Aligner):
            raise ModelError(
                f"the model {self.name} has the paper's head, which can't explain texts. "
                "Use best or fast, or train one with ",
                Setting("head", "match"),
                ".",
            )
        return self.network

    @property
    def review_settings(self) -> ReviewSettings | None:
        return self.reviewer.settings if self.reviewer else None

    def require_reviewer(self, job: str) -> Reviewer:
        if self.reviewer is None:
            why = (
                self.without_judge
                or "It has no reviewer: use best or fast, or add one with train --recipe."
            )
            raise ModelError(
                f"the model {self.name} can't {job}, because it gives no verdicts. ", why
            )
        return self.reviewer

    def judge_for(self, job: JudgedJob) -> Judge:
        """The trained judge for a job, or else its regression."""
        if job in self.judges:
            return self.judges[job]
        if self.cannot_read:
            return UnsureJudge(job)
        self.require_reviewer(job)
        if job not in self.regressions:
            raise ModelError(
                f"the model {self.name} can't {job}: it has no judge for that, so use best or fast"
            )
        return self._regression_judges[job]

    @cached_property
    def _regression_judges(self) -> dict[str, Judge]:
        kinds: dict[str, Callable[[Engine, Regression], Judge]] = {
            "check": ClaimRegression,
            "mark": PointRegression,
        }
        return {job: kinds[job](self, weights) for job, weights in self.regressions.items()}

    def added_to(self, origin: Saved) -> Saved:
        """`origin`, with this engine's reviewer, judges and weights for talk."""
        model = self.reviewer.added_to(origin) if self.reviewer else origin
        if self.talk is not None:
            model = model._replace(arrays=model.arrays | {"talk": {"weights": self.talk}})
        if self.multilingual:
            model = with_multilingual(model, self.multilingual)
        return with_judges(model, self.judges)

    def compare(
        self, texts: Sequence[Texts], decoding: Decoding | None = None, review: bool = True
    ) -> Iterator[Compared | InputError]:
        """For each pair of texts, its chunks, their links and an opinion; or why it can't be read."""
        runtime.refuse_fork()
        sides = [side for pair in texts for side in pair]
        passages = chunked(self.parser, sides, self.network.needs_trees)
        pairs = dict(enumerate(zip(passages[::2], passages[1::2], strict=True)))
        # Each pair is worked on in one canonical order, so that swapping it mirrors the answer.
        swapped = {number for number, (a, b) in pairs.items() if is_swapped(a, b)}
        segments, refusals = {}, {}
        for number, (a, b) in pairs.items():
            try:
                segments[number] = self.aligner.segments(*((b, a) if number in swapped else (a, b)))
            except InputError as error:  # Only a user's own chunk can be too long.
                refusals[number] = error

        grids = self.aligner.grids(list(segments.values()))
        read, aligned = {}, []
        for number, grid in zip(segments, grids, strict=True):
            read[number] = readings(*texts[number])  # Here, while the aligner runs.
            in_order = read[number][::-1] if number in swapped else read[number]
            aligned.append(AlignedPair(segments[number], in_order, grid))
        if review and self.reviewer:
            reviews: Iterator[tuple[Opinion | None, ChunkGrid]] = review_texts(
                self.reviewer, aligned
            )
        else:
            reviews = ((None, pair.grid) for pair in aligned)

        for number, (a, b) in pairs.items():
            if number in refusals:
                yield refusals[number]
                continue
            opinion, grid = next(reviews)
            alignment = Alignment(grid, decode(grid, decoding or self.aligner.decoding))
            if number in swapped:
                alignment = alignment.mirrored()
            if opinion:
                opinion = opinion.mirrored() if number in swapped else opinion
                opinion = respect_conflicts(opinion, *read[number])
            yield Compared(join(a), join(b), *alignment, read[number], opinion)

    def similarities(self, texts: Sequence[Texts]) -> Iterator[float]:
        if self.network.task == "sentences":
            whole = [
                Pair("", Sentence(a.tokenized.tokens), Sentence(b.tokenized.tokens))
                for a, b in texts
            ]
            yield from (pair.similarity or 0.0 for pair in self.predict(whole))
            return
        for compared in self.compare(texts, review=False):  # The reviewer has no say in them.
            if isinstance(compared, InputError):
                raise compared
            yield compared.grid.similarity or 0.0

    def predict(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Answers to a corpus's pairs, which bring their own tokens and chunks."""
        runtime.refuse_fork()
        if self.network.needs_trees:
            pairs = self.parser.with_syntax(pairs, chunks=False)
        return self.network.predict(pairs)
