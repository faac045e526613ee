"""The closed class of English words that stand for something said before."""

from vrnn_jax.text.language import is_english
from vrnn_jax.text.search import words_of

_PRONOUNS = frozenset(
    "he him his she her hers it its they them their theirs this these those".split()  # noqa: SIM905
)


def has_pronoun(text: str) -> bool:
    """A word in capitals, such as "IT", is a name."""
    pronouns = (word for word in words_of(text) if word.lower() in _PRONOUNS)
    return is_english() and not all(map(str.isupper, pronouns))
