"""Takes back a pass that owes nothing to the sources.

The judge has learned to pass talk, so it also passes "Something went wrong", which reads like a
claim. What it passes about as well beside an unrelated sentence was not checked, and is talk.
"""

import math
import re
from collections.abc import Sequence

import numpy as np

from vrnn_jax.jobs.check.findings import PartFinding
from vrnn_jax.jobs.check.talk import Act
from vrnn_jax.jobs.evidence.queries import Query
from vrnn_jax.jobs.evidence.retrieval import is_terse
from vrnn_jax.models.judge.interface import EntailmentPair, Judge
from vrnn_jax.text.function_words import content_words
from vrnn_jax.text.language import is_english
from vrnn_jax.text.search import word_overlap, words_of

_UNRELATED = "A kite is red."
_LEAST_GAIN = math.log(2)  # Evidence that counts at least doubles the odds.
# Of its content words. A statement that shares more with its evidence is about it, and is spared
# the second question.
_MOST_SHARED = 0.5
_YES_OR_NO = re.compile(r"(?:yes|no)(?:[,.!]|$)", re.IGNORECASE)


def _may_be_talk(query: Query) -> bool:
    text = query.pair.statement.text
    if query.statement.question and (
        _YES_OR_NO.match(text) or (not is_english() and is_terse(text))
    ):
        return False  # In another language, any short answer may be a yes or a no.
    words = " ".join(content_words(words_of(text)))
    return word_overlap(query.pair.premise, words) <= _MOST_SHARED


def _without_evidence(pair: EntailmentPair) -> EntailmentPair:
    return pair._replace(premise=_UNRELATED, key_passages=[_UNRELATED], source_stems=())


def grounded(judge: Judge, findings: Sequence[PartFinding], acts: np.ndarray) -> list[PartFinding]:
    """The findings, in which a line that passes whatever the sources say is no claim.

    `acts` has the chances of each act for each finding.
    """
    suspects = {
        number: _without_evidence(query.pair)
        for number, finding in enumerate(findings)
        if (query := finding.part.query)
        and finding.act is Act.CLAIM
        and finding.support >= judge.calibration.supported
        and _may_be_talk(query)
    }
    kept = list(findings)
    for number, without in zip(suspects, judge.score(list(suspects.values())), strict=True):
        finding = findings[number]
        if finding.scores and finding.scores.logit - without.logit < _LEAST_GAIN:
            act = max(Act.TALK, Act.REFUSAL, key=lambda act: acts[number, act])
            kept[number] = finding._replace(support=1.0, act=act)
    return kept
