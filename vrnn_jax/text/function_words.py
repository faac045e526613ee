"""The closed classes of English that only hold a sentence together. All other words are content.

Negations, quantifiers and modal verbs are left out on purpose: they always say something.
"""

import re
from collections.abc import Sequence

from vrnn_jax.text.language import is_english
from vrnn_jax.text.search import has_words

FUNCTION_WORDS = frozenset(
    """a an the this that these those such it its they them their he him his she her we us our you
    your i me my one there then who whom whose which what 's s be am is are was were been being do
    does did have has had having 're 've 'm to of in on at by for from with as into onto upon up out
    and both either so""".split()  # noqa: SIM905
)
_COMPOUND_CONJUNCTIONS = re.compile(r"\bin order (?=(?:to|that|for)\b)|(?<=whether) or not\b")


def content_words(words: Sequence[str]) -> list[str]:
    """The words that are neither function words nor punctuation, in lower case.

    In another language every word counts.
    """
    if not is_english():
        return [word.casefold() for word in words if has_words(word)]
    text = _COMPOUND_CONJUNCTIONS.sub("", " ".join(words).casefold())
    return [word for word in text.split() if word not in FUNCTION_WORDS and has_words(word)]
