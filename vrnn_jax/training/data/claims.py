"""What the judge learns from: a text, its source, and what is known of its faults."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from rapidfuzz import fuzz

from vrnn_jax.text.language import reading_in
from vrnn_jax.text.language_detection import languages_of
from vrnn_jax.text.spans import Span
from vrnn_jax.training.data.edits.revised import Revised
from vrnn_jax.training.data.edits.variants import Variant, changed_words

# "unsupported" is either of the two before it.
Relation = Literal["entailment", "neutral", "contradiction", "unsupported"]


class ClaimExample(NamedTuple):
    source: Any  # A text. A user's row may have a tuple of texts, records or files.
    text: str
    relation: Relation
    spans: tuple[Span, ...] = ()  # The characters at fault, if they are known.
    faulty_share: float = 0.0  # Of its sentences, if that is known.
    question: str = ""

    @property
    def is_sound(self) -> bool:
        return self.relation == "entailment"


def from_variants(variants: Iterable[Variant]) -> Iterator[ClaimExample]:
    """Each rewording as a sound claim about its original, and each edit as a faulty one.

    An edit that only drops or adds words is left out: one text may still follow from the other.
    """
    for variant in variants:
        if variant.same:
            yield ClaimExample(variant.a, variant.b, "entailment")
        elif variant.blamed_a and variant.blamed_b:
            yield ClaimExample(variant.a, variant.b, "unsupported", variant.blamed_b)


def from_revisions(texts: Sequence[Revised]) -> Iterator[ClaimExample]:
    """Each new version as a claim about the old one. A rewording is one the other way round too.

    The fault of a changed version is where it departs from the sound one that is most like it.
    """
    sound = defaultdict[str, list[str]](list)
    for old, new, same in texts:
        sound[old] += [new] if same else []
    for old, new, same in texts:
        if same:
            yield ClaimExample(old, new, "entailment")
            yield ClaimExample(new, old, "entailment")
            continue
        nearest = max([old, *sound[old]], key=partial(fuzz.ratio, new))
        with reading_in(languages_of(nearest, new)):
            gone, come = changed_words(nearest, new)
        yield ClaimExample(old, new, "unsupported", tuple(come))
        if gone and come:  # Of two texts that differ by an addition, one may follow from the other.
            yield ClaimExample(new, old, "unsupported", tuple(gone) if nearest == old else ())
