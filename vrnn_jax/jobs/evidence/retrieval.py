"""Picks the passages of the sources that bear on a statement, by their words and their meaning.

Candidates come from an inverted index and from the cosine of sentence vectors. They are picked
greedily, each for the words that the others leave uncovered, until the judge's window is full. What
room is left goes to the best passage's surroundings, and to others on the same subject, such as a
later correction. The judge reads them in the sources' order, with their headings and column names.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from vrnn_jax.documents.excerpts import Excerpt, excerpt
from vrnn_jax.documents.statements import Statements
from vrnn_jax.jobs.evidence.settings import SETTINGS, EvidenceSettings
from vrnn_jax.jobs.evidence.sources import Sources
from vrnn_jax.jobs.evidence.windows import PieceStarts, windows
from vrnn_jax.system.progress import Progress
from vrnn_jax.text.index import WordIndex
from vrnn_jax.text.language import current_languages
from vrnn_jax.text.pronouns import has_pronoun
from vrnn_jax.text.search import stem, stems_of, words_of
from vrnn_jax.text.spans import Span

_GAP = "..."  # Between passages that are not neighbours, so that no pronoun reaches across.
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Encoders(NamedTuple):
    """What retrieval needs of a model."""

    piece_starts: PieceStarts
    sentence_vectors: Callable[[Sequence[str]], np.ndarray]
    salience: Callable[[Sequence[str]], np.ndarray]  # How much each word says, from 0 to 1.


class SourcePassage(NamedTuple):
    """A statement of the sources, or a part of a very long one."""

    sentence: int
    span: Span


class Sought(NamedTuple):
    """A statement for which evidence is wanted."""

    statement: str
    context: str = ""  # Says whom its pronoun means.
    question: str = ""


class Retrieved(NamedTuple):
    premise: str  # All that fits the window, in the sources' order.
    best: list[SourcePassage]  # Those that cover the statement, best first.
    widened: Callable[[], str]  # The same with more room. Only training asks for it.


def is_terse(statement: str) -> bool:
    return len(words_of(statement)) <= SETTINGS.terse_words


def _terms(text: str) -> list[str]:
    """The stems by which a passage is found. A key such as OutdoorSeating counts as words too."""
    spaced = _CAMEL_CASE.sub(" ", text)
    return stems_of(text if spaced == text else f"{text} {spaced}")


class Retriever:
    """An index of some sources. Inside it, passages go by their numbers."""

    def __init__(self, sources: Sources, encoders: Encoders, settings: EvidenceSettings = SETTINGS):
        self.sources = sources
        self._encoders = encoders
        self._settings = settings
        self.passages = [
            SourcePassage(sentence, part)
            for sentence, (source, number) in enumerate(sources.places)
            for part in self._parts(sources.documents[source], number)
        ]
        self._source_of = [sources.places[passage.sentence][0] for passage in self.passages]
        self._text = cache(self._text_of)
        self._text_after = cache(self._text_after_of)
        self._size = cache(self._size_of)
        self._vectors = dict[int, np.ndarray]()
        is_translated = current_languages().differ
        most = settings.most_embedded_across_languages if is_translated else settings.most_embedded
        are_few = len(self.passages) <= most
        self._searched_by_meaning = range(len(self.passages) if are_few else 0)
        with Progress("indexing", len(self.passages), "passages") as progress:
            self.index = WordIndex(self._all_terms(progress), self._source_of)

    def retrieve(self, wanted: Sequence[Sought]) -> list[Retrieved]:
        sizes = accumulate(map(self._size, range(len(self.passages))))
        if not wanted or all(size <= self._settings.premise_pieces for size in sizes):
            return [self._retrieve(sought, None) for sought in wanted]  # All of it is read.
        texts = [
            f"{question} {statement}" if question and is_terse(statement) else statement
            for statement, _, question in wanted
        ]
        vectors = self._embed(self._searched_by_meaning, texts)
        return [self._retrieve(x, vector) for x, vector in zip(wanted, vectors, strict=True)]

    def excerpt(self, passage: SourcePassage, after: SourcePassage | None = None) -> Excerpt:
        """The passage with its labels, unless it is read `after` one that has the same."""
        source, _, labels = self.sources.placed(passage.sentence)
        is_said = after is not None and self.sources.placed(after.sentence)[2] == labels
        return excerpt(source, passage.span, () if is_said else labels, with_notes=True)

    def _parts(self, source: Statements, number: int) -> Iterable[Span]:
        start, stop = span = source.spans[number]
        most = self._settings.premise_pieces
        if stop - start <= 2 * most:  # So few characters are not worth counting in pieces.
            return [span]
        return windows(source.plain, span, self._encoders.piece_starts, most)

    def _all_terms(self, progress: Progress) -> Iterator[list[str]]:
        for number in range(len(self.passages)):
            progress.update()
            yield _terms(self._text_of(number))

    def _text_of(self, number: int) -> str:
        return self.excerpt(self.passages[number]).text

    def _text_after_of(self, before: int, number: int) -> str:
        return self.excerpt(self.passages[number], self.passages[before]).text

    def _size_of(self, number: int) -> int:
        before = self.passages[number - 1] if number else None
        text = self.excerpt(self.passages[number], before).text
        return self._pieces(text) + 1

    def _pieces(self, text: str) -> int:
        return len(self._encoders.piece_starts(text))

    def _embed(self, numbers: Iterable[int], texts: Sequence[str] = ()) -> np.ndarray:
        """Keeps the passages' vectors, and returns those of `texts`, which share their batches."""
        new = [number for number in numbers if number not in self._vectors]
        if not (new or texts):
            return np.zeros(0)
        vectors = self._encoders.sentence_vectors([*map(self._text, new), *texts])
        self._vectors.update(zip(new, vectors[: len(new)], strict=True))
        return vectors[len(new) :]

    def _cosines(self, numbers: Sequence[int], vector: np.ndarray | None) -> np.ndarray:
        if vector is None:
            return np.zeros(len(numbers))
        self._embed(numbers)
        return np.array([self._vectors[number] for number in numbers]) @ vector

    def _weighted_stems(self, sought: Sought) -> tuple[list[str], np.ndarray]:
        """The stems to look for. The less a statement says itself, the more its question counts."""
        words = words_of(sought.statement) or [sought.statement]
        names = [word for word in words_of(sought.context) if word[0].isupper()]
        asked = words_of(sought.question)
        stems = [stem(word) for word in words + names + asked]
        shares = np.repeat(
            [1, 1 / (1 + len(names)), 1 if is_terse(sought.statement) else 2 / len(words)],
            [len(words), len(names), len(asked)],
        )
        weights = self._encoders.salience(words + names + asked) * shares
        weights = weights * np.sqrt([self.index.weight(term) for term in stems])
        return stems, weights / weights.sum()

    def _retrieve(self, sought: Sought, vector: np.ndarray | None) -> Retrieved:
        settings = self._settings
        stems, weights = self._weighted_stems(sought)
        by_words, source_shares = self.index.search(stems, settings.candidates_by_words)
        shortlist = set(by_words) or {0}
        if self._searched_by_meaning:
            cosines = self._cosines(self._searched_by_meaning, vector)
            shortlist.update(np.argsort(-cosines)[: settings.candidates_by_meaning].tolist())
        neighbours = {number + step for number in shortlist for step in (-1, 1)}
        candidates = sorted(shortlist | {n for n in neighbours if 0 <= n < len(self.passages)})

        all_terms = [_terms(self._text(number)) for number in candidates]
        matches = np.array([[term in terms for term in stems] for terms in map(set, all_terms)])
        word_pairs = set(pairwise(stems))
        shared_pairs = [len(word_pairs.intersection(pairwise(terms))) for terms in all_terms]
        worth = (
            settings.shared_words_gain * matches @ weights
            + settings.word_pairs_gain * (np.array(shared_pairs) / len(stems))
            + settings.cosine_gain * self._cosines(candidates, vector)
            + settings.source_gain * source_shares[[self._source_of[i] for i in candidates]]
        )
        length = self._pieces(sought.statement)
        asked = self._pieces(f"{sought.question} {sought.context}")
        room = max(settings.premise_pieces, 2 * length)
        # A long statement and question leave less of the window to the premise.
        taken = length + min(asked, settings.question_pieces + settings.context_pieces)
        wide_room = max(room, min(settings.wide_premise_pieces, settings.pair_pieces - taken))
        chosen, best = self._fill(np.array(candidates), matches * weights, worth, room)

        def widened() -> str:
            widely, _ = self._fill(np.array(candidates), matches * weights, worth, wide_room)
            # Passages that stand apart repeat their labels, and so take more room than was counted.
            while len(widely) > len(chosen) and self._pieces(self._premise(widely)) > wide_room:
                widely.pop()
            return self._premise(widely)

        shown = [self.passages[number] for number in best[: settings.most_shown]]
        return Retrieved(self._premise(chosen), shown, widened)

    def _fill(
        self, candidates: np.ndarray, matched: np.ndarray, worth: np.ndarray, room: int
    ) -> tuple[list[int], list[int]]:
        """Chooses passages until `room` is full. Returns them all, and those that add much.

        `matched` is [candidate, stem], and has the stem's weight where the candidate has it.
        """
        chosen: list[int] = []
        best: list[int] = []
        covered = np.zeros(matched.shape[1])
        sizes = np.array([self._size(number) for number in candidates])
        is_open = np.ones(len(candidates), bool)
        is_beside = np.zeros(len(candidates), bool)
        while is_open.any():
            uncovered = np.maximum(matched - covered, 0).sum(1)
            new_words_gain = self._settings.further_words_gain if chosen else 1
            gains = new_words_gain * uncovered + worth + self._settings.neighbour_gain * is_beside
            winner = int(np.where(is_open, gains, -np.inf).argmax())
            number = int(candidates[winner])
            taken = [number]
            if not chosen:
                # A statement that draws on many passages needs the room for those.
                share = uncovered[winner] / (matched.max(0).sum() or 1)
                worth = worth + share**2 * self._surroundings(candidates, number)
                if self._needs_antecedent(number, room):
                    taken.append(number - 1)
            if not chosen or uncovered[winner] >= self._settings.least_gain_shown:
                best += taken
            chosen += taken
            distances = np.abs(candidates[:, None] - taken).min(1)
            covered = np.maximum(covered, matched[distances == 0].max(0))
            room -= sum(map(self._size, taken))
            is_beside |= distances == 1
            is_open &= (distances > 0) & (sizes <= room)
        return chosen, best

    def _surroundings(self, candidates: np.ndarray, best: int) -> np.ndarray:
        """What each candidate gains by standing near the best passage, in the same source."""
        by_distance = dict(enumerate(self._settings.surroundings_gains, 1))
        return np.array(
            [
                by_distance.get(abs(number - best), 0.0)
                if self._source_of[number] == self._source_of[best]
                else 0.0
                for number in candidates.tolist()
            ]
        )

    def _needs_antecedent(self, number: int, room: int) -> bool:
        """Whether a passage has a pronoun, and the one before it fits beside it."""
        return (
            self._follows(number - 1, number)
            and has_pronoun(self.sources.text(self.passages[number].sentence))
            and self._size(number - 1) + self._size(number) <= room
        )

    def _follows(self, first: int, second: int) -> bool:
        return 0 <= first == second - 1 and self._source_of[first] == self._source_of[second]

    def _premise(self, chosen: list[int]) -> str:
        ordered = sorted(chosen)
        lines = [self._text(ordered[0])]
        for before, number in pairwise(ordered):
            if not self._follows(before, number):
                lines.append(_GAP)
            lines.append(self._text_after(before, number))
        return "\n\n".join(lines)
