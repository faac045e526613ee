"""What every judge offers: pairs of texts in, probabilities and blame out."""

import math
from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np

from vrnn_jax.text.inputs import Prepared

# Each job may have its own judge. That of `diff` is for single edits: whole sentences go to
# the judge of `explain`.
JudgedJob = Literal["check", "explain", "mark", "diff"]

_MOST_CLAIMS_ALLOWED_FOR = 30  # With more allowance, a long text's real faults would go unflagged.


class EntailmentPair(NamedTuple):
    """A statement, and the premise that may support it. A judge reads the parts that it needs."""

    premise: str
    statement: Prepared
    context: str = ""  # What stands before the statement. It is read, and not judged.
    source_stems: Container[str] = ()  # Of the whole text that the premise is drawn from.
    question: str = ""  # That both texts answer. It supports nothing by itself.
    key_passages: Sequence[str] = ()  # Of the premise: those that cover the statement, best first.
    whole_text: str = ""  # That the statement is a part of.


class Scores(NamedTuple):
    """A judge's own answer about one pair."""

    entailment: float  # The probability that the premise entails the statement,
    contradiction: float  # and that it contradicts it.
    blame: np.ndarray  # For each token of the statement, the probability that it is unsupported.
    logit: float  # The log-odds that the statement is sound, before calibration.
    quotes: Sequence[str] = ()  # What it says that the premise has, if it is a judge that quotes.
    failure: str = ""  # Why a judge behind a server gave no answer. The numbers then mean nothing.

    @property
    def leans_to_contradiction(self) -> bool:
        """Whether a contradiction is likelier than that the premise is silent."""
        return self.contradiction > 1 - self.entailment - self.contradiction


class Calibration(NamedTuple):
    """Turns a judge's logit into a support from 0 to 1, and divides that into three bands.

    It is chosen on development data, and saved with the judge.
    """

    shift: float = 0.0  # Added to the logit.
    supported: float = 0.5  # From this support on, a statement is supported.
    faulty: float = 0.5  # Below this it is faulty. Between the two, the judge is unsure.
    # The most support that a statement keeps when a rule finds another value in it. It is not
    # quite 0, as a reader can misread a text.
    ruled_out: float = 0.002
    # Among n claims, some sound one will be doubted by chance. So the odds below which a claim
    # is faulty are divided by n to this power. No claim is any the sooner supported.
    length_allowance: float = 0.0
    least_contradiction: float = 0.0  # The probability that it takes to call a fault that.
    # The support that it takes to pass a refusal. With less, it is unsure.
    honest_refusal: float = 0.0
    # The support with which a word that merely comes or goes is harmless. At 1 it never is.
    one_sided: float = 1.0

    @property
    def middle_of_doubt(self) -> float:
        """The support of what may be neither cleared nor faulted."""
        return (self.faulty + self.supported) / 2

    def support(self, scores: Scores) -> float:
        return float(1 / (1 + np.exp(-scores.logit - self.shift)))

    def among(self, claims: int) -> "Calibration":
        """The thresholds for one of so many claims."""
        allowance = min(claims, _MOST_CLAIMS_ALLOWED_FOR) ** self.length_allowance
        return self._replace(faulty=self.faulty / (self.faulty + (1 - self.faulty) * allowance))

    def is_contradiction(self, scores: Scores) -> bool:
        return scores.leans_to_contradiction and scores.contradiction >= self.least_contradiction


class Judge(Protocol):
    @property
    def calibration(self) -> Calibration: ...

    @property
    def reads_context(self) -> bool:
        """Whether a pair's `context`, such as the question behind a short answer, counts."""

    def piece_starts(self, text: str) -> list[int]:
        """The offset of each of the pieces in which the judge's window is measured."""

    def score(self, pairs: Sequence[EntailmentPair]) -> Iterator[Scores]:
        """The scores of each pair, in order."""


def log_odds(probability: float) -> float:
    """Smoothed, so that 0 and 1 give finite values."""
    return math.log((probability + 1e-3) / (1 - probability + 1e-3))
