"""The one definition of "reads alike", by which every job settles a pair without a model."""

from enum import IntEnum

from vrnn_jax.text.inputs import Prepared, from_live_text
from vrnn_jax.text.readings import Reading, evidently_same, read_pair


class Likeness(IntEnum):
    UNSETTLED = 0
    RESPELLED = 1  # The same values and words, as "2 kg" and "2,000 g".
    IDENTICAL = 2  # But for markup, harmless letter case, and kinds of dash and quote.


def readings(a: Prepared, b: Prepared) -> tuple[Reading, Reading]:
    first, second = (
        Reading(
            x.tokenized.tokens,
            frozenset(stop - 1 for _, stop in x.tokenized.sentences),
            literal=x.literal,
            labels=x.labels,
        )
        for x in (a, b)
    )
    return read_pair(first, second)


def likeness(a: Prepared | str, b: Prepared | str) -> Likeness:
    """A string is live text: it has no markup left."""
    if a == b:
        return Likeness.IDENTICAL
    a, b = (from_live_text(x) if isinstance(x, str) else x for x in (a, b))
    if not (a.tokenized.tokens and b.tokenized.tokens):
        return (
            Likeness.UNSETTLED if a.tokenized.tokens or b.tokenized.tokens else Likeness.IDENTICAL
        )
    first, second = readings(a, b)
    if not evidently_same(first, second):
        return Likeness.UNSETTLED
    return Likeness.RESPELLED if first.respelled else Likeness.IDENTICAL


def reads_alike(a: Prepared | str, b: Prepared | str) -> bool:
    return likeness(a, b) > Likeness.UNSETTLED
