"""Weighs the judge's scores and the rules' flags into one support for each part of a claim."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vrnn_jax.jobs.check.parts import ClaimPart, RuleFlags
from vrnn_jax.jobs.check.settings import SETTINGS
from vrnn_jax.jobs.check.talk import Act
from vrnn_jax.jobs.evidence.rules import Tokens
from vrnn_jax.jobs.evidence.second_opinion import SecondVerdict
from vrnn_jax.models.judge.interface import Calibration, Judge, Scores, log_odds


class PartFinding(NamedTuple):
    """All that is known of one part."""

    part: ClaimPart
    flags: RuleFlags
    scores: Scores | None  # The judge's own, as it gave them. None for a copy.
    support: float
    flagged: Tokens = frozenset()  # The tokens for which a rule held the support down.
    act: Act = Act.CLAIM
    is_only_invented: bool = False  # Its inventions are all that is known to be wrong with it.
    second: SecondVerdict | None = None  # If a second judge was asked.

    @property
    def second_scores(self) -> Scores | None:
        """The second judge's, if its verdict counts."""
        return self.second.scores if self.second and self.second.counts else None

    @property
    def blame(self) -> np.ndarray:
        """For each token: by the rule that held the support down, or else by the judge."""
        assert self.scores
        if self.flagged:
            return np.isin(range(len(self.scores.blame)), list(self.flagged)).astype(float)
        if self.second_scores and self.second_scores.blame.any():
            return self.second_scores.blame
        return self.scores.blame

    @property
    def clashes(self) -> bool:
        """Whether the evidence says otherwise, rather than nothing."""
        if self.is_only_invented:
            return False
        if self.flagged:
            return bool(self.flags.another_value)
        scores = self.second_scores or self.scores
        return scores is not None and scores.leans_to_contradiction

    def surely_clashes(self, calibration: Calibration) -> bool:
        """Whether that is beyond the doubt that mere silence often leaves the judge in."""
        if not self.clashes or self.flagged or self.second_scores or self.scores is None:
            return self.clashes
        return calibration.is_contradiction(self.scores)


def score(judge: Judge, parts: Sequence[ClaimPart]) -> list[Scores | None]:
    """The judge's scores of each part that is no copy."""
    pairs = {number: part.query.pair for number, part in enumerate(parts) if part.query}
    scores = dict(zip(pairs, judge.score(list(pairs.values())), strict=True))
    return [scores.get(number) for number in range(len(parts))]


def weigh(
    part: ClaimPart,
    flags: RuleFlags,
    scores: Scores | None,
    acts: np.ndarray,
    calibration: Calibration,
) -> PartFinding:
    """`acts` has the chance of each `Act`."""
    finding = _weigh_meaning(part, flags, scores, acts, calibration)
    if not flags.inventions:
        return finding
    # Even a greeting or a refusal may not send the reader to an address that was made up.
    ruled_out = finding._replace(support=min(finding.support, calibration.ruled_out), act=Act.CLAIM)
    invented = _invented_tokens(part, flags)
    if finding.support < calibration.faulty and int(finding.blame.argmax()) not in invented:
        return ruled_out  # It has another fault too, whose blame stays.
    return ruled_out._replace(is_only_invented=True)


def _invented_tokens(part: ClaimPart, flags: RuleFlags) -> Tokens:
    assert part.query
    offsets = part.query.pair.statement.tokenized.offsets
    starts = (part.query.excerpt.in_document(*span)[0] for span in offsets)
    return Tokens(
        token
        for token, at in enumerate(starts)
        for (start, stop), _ in flags.inventions
        if start <= at < stop
    )


def _weigh_meaning(
    part: ClaimPart,
    flags: RuleFlags,
    scores: Scores | None,
    acts: np.ndarray,
    calibration: Calibration,
) -> PartFinding:
    if scores is None:
        return PartFinding(part, flags, None, SETTINGS.support_of_a_copy)
    support = calibration.support(scores)
    if flags.another_value:
        support = min(support, calibration.ruled_out)
        return PartFinding(part, flags, scores, support, flags.another_value)
    if _claims_nothing(scores, acts, calibration):
        act = Act.REFUSAL if acts.argmax() == Act.REFUSAL else Act.TALK
        if act is Act.REFUSAL and support < calibration.honest_refusal:
            return PartFinding(part, flags, scores, calibration.middle_of_doubt)
        return PartFinding(part, flags, scores, 1.0, act=act)
    if flags.unfounded and support >= calibration.supported:
        # The judge can't calculate, so it may not clear a figure to which no working leads.
        return PartFinding(part, flags, scores, calibration.middle_of_doubt, flags.unfounded)
    return PartFinding(part, flags, scores, support)


def _claims_nothing(scores: Scores, acts: np.ndarray, calibration: Calibration) -> bool:
    """Whether a line is talk or an honest refusal.

    The judge must agree, so that nothing false hides in talk. It has learned to pass talk and
    honest refusals, and to fail the denial of what the evidence says.
    """
    if acts[Act.CLAIM] >= SETTINGS.least_chance_of_a_claim:
        return False
    surely_talk = log_odds(max(float(acts[Act.TALK]), 0.5))
    return scores.logit + calibration.shift + surely_talk >= 0
