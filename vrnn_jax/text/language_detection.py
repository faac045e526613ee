"""Tells which language a text is in.

It is cut into passages. The English dictionary settles most of them, and py3langid names the
language of the rest. A text that is too short to tell takes the language of its neighbours.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.text.function_words import FUNCTION_WORDS
from vrnn_jax.text.language import ENGLISH, KNOWN_LANGUAGES, UNDETERMINED, Languages
from vrnn_jax.text.scripts import LETTERS, UNSPACED
from vrnn_jax.text.typos import is_word

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_PASSAGE = re.compile(r"\S.{0,250}\S{0,50}|\S", re.DOTALL)  # Two or three sentences.
# An address, a path or an identifier is in no language.
_NO_PROSE = re.compile(r"(?<!\S)(?=\S*?(?:[a-zA-Z][_@/\\.=][\w/]|[a-z][A-Z]|\d[a-z]))[!-~]+(?!\S)")
_WORD = re.compile(rf"{UNSPACED}|{LETTERS}")
_SHORTEST_TELLING_WORD = 3  # "A", "in" and "to" are words of many languages.
_DIALECTS = {"arz": "ar", "ary": "ar", "wuu": "zh", "yue": "zh", "uzs": "uz", "hbo": "he"}
_NO_LANGUAGE = "zxx"
_LEAST_PART = 0.25  # Of a text. With this share in other languages, it is not English.

# These were chosen on development texts in English and in twelve other languages.
_ENGLISH_FUNCTION_WORDS = 0.2  # With this share of them, not even the dictionary is needed.
_MOST_UNKNOWN_SHARE = 0.15  # Of the words of an English passage: its names and its typos.
_FEWEST_ENGLISH_WORDS = 4
_MOST_ENGLISH = 0.01  # The probability of English, for a passage in another language.
_LEAST_FOR_A_RARE_LANGUAGE = 0.9  # Its probability. A few words look like many a dialect.
_ENOUGH_TO_NAME = 6  # Unknown words. If no language is likely even then, it has no name here.
_LIKELY = 0.4
_CLOSE_LANGUAGES = 3  # On a few words, so many may share the probability of one.
_MOST_SHARED_WORDS = 0.4  # Two texts that share more of their words are in one language.


class _Standard(NamedTuple):
    """What it takes to say that a passage is in another language."""

    evidence: float  # Its unknown words, plus twice the probability of the language.
    other_script: int  # Or so many bytes of another script, which is a fair measure across them.


_BY_ITSELF = _Standard(evidence=2.8, other_script=12)
# Where no neighbour is surely English, less will do.
_WITHOUT_NEIGHBOURS = _Standard(evidence=1.6, other_script=4)


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # Slow to load.

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _ranked(passage: str) -> dict[str, float]:
    """The probability of each language, likeliest first."""
    chances = Counter[str]()
    for name, chance in _identifier().rank(passage.encode(errors="replace").decode()):
        chances[_DIALECTS.get(name, name)] += chance
    return dict(chances.most_common())


def _named(chances: dict[str, float]) -> str:
    code = next(
        code
        for code, chance in chances.items()
        if code in KNOWN_LANGUAGES or chance >= _LEAST_FOR_A_RARE_LANGUAGE
    )
    return UNDETERMINED if code in (ENGLISH, _NO_LANGUAGE) else code


def _is_latin(word: str) -> bool:
    return word.isascii() or "LATIN" in unicodedata.name(word[0], "")


@lru_cache(4096)
def _language_of_passage(passage: str, standard: _Standard) -> str | None:
    words = _WORD.findall(passage)
    telling = [word for word in words if len(word) >= _SHORTEST_TELLING_WORD]
    function_words = len(FUNCTION_WORDS.intersection(map(str.lower, telling)))
    if function_words > max(1, _ENGLISH_FUNCTION_WORDS * len(words)):
        return ENGLISH

    words = _WORD.findall(_NO_PROSE.sub(" ", passage))
    # A lone letter of an alphabet is a symbol, as in a formula.
    others = [x for x in words if not _is_latin(x) and (x[1:] or re.match(UNSPACED, x))]
    words = [word for word in words if _is_latin(word) and word[1:]]
    # Where no spaces part the words, each letter was counted as one, and a word has two or three.
    other_words = sum(1 / 2.5 if re.match(UNSPACED, word) else 1 for word in others)
    if others and other_words >= _LEAST_PART * (len(words) + other_words):
        is_enough = len("".join(others).encode()) >= standard.other_script
        return _named(_ranked(re.sub("[A-Za-z]", "", passage))) if is_enough else None

    if len(set(words)) < 2:
        return None
    unknown = {word for word in words if not is_word(word)}
    english = ENGLISH if len(words) >= _FEWEST_ENGLISH_WORDS else None
    if function_words and len(unknown) <= _MOST_UNKNOWN_SHARE * len(words):
        return english
    if not unknown and passage.isascii():
        return None
    chances = _ranked(passage)
    likeliest, chance = next(iter(chances.items()))
    if likeliest == ENGLISH:
        return english
    if likeliest == _NO_LANGUAGE or chances[ENGLISH] > _MOST_ENGLISH:
        return None
    # A word with a capital may be a name, except where all nouns have one.
    evidence = len(unknown) if likeliest == "de" else sum(map(str.islower, unknown))
    if not any(map(str.islower, words)) and likeliest != "de":
        return None
    if evidence >= _ENOUGH_TO_NAME and chance < _LIKELY:
        return UNDETERMINED
    with_its_kin = sum(islice(chances.values(), _CLOSE_LANGUAGES))
    return _named(chances) if evidence + 2 * with_its_kin >= standard.evidence else None


def language_of_all(texts: Iterable[tuple[str | None, int]]) -> str | None:
    """The language of several texts together, from the language and the length of each."""
    lengths = Counter[str]()
    for language, length in texts:
        if language:
            lengths[language] += length
    english = lengths.pop(ENGLISH, 0)
    if lengths and lengths.total() >= _LEAST_PART * (english + lengths.total()):
        return lengths.most_common(1)[0][0]
    return ENGLISH if english else None


def detected(text: str, standard: _Standard = _BY_ITSELF) -> str | None:
    """The code of the text's language, or None if it is too short to tell."""
    passages = _PASSAGE.findall(" ".join(text.split()))
    return language_of_all((_language_of_passage(x, standard), len(x)) for x in passages)


def _are_alike(a: str, b: str) -> bool:
    of_a, of_b = ({word for word in _WORD.findall(text) if word.islower()} for text in (a, b))
    return len(of_a & of_b) > _MOST_SHARED_WORDS * len(of_a | of_b)


def settled(of_a: str | None, of_b: str | None, around: str, given: str | None) -> Languages:
    """The languages of a pair, from what was detected of each side.

    `around` has both texts and their neighbours. A language that the user has `given` holds for
    both sides, unless just one of them is surely English.
    """
    if given:
        is_translated = (of_a == ENGLISH) != (of_b == ENGLISH) and None not in (of_a, of_b)
        a, b = (ENGLISH if is_translated and x == ENGLISH else given for x in (of_a, of_b))
        return Languages(a, b)
    shared = of_a or of_b or detected(around, _WITHOUT_NEIGHBOURS) or ENGLISH
    return Languages(of_a or shared, of_b or shared)


def languages_of(a: str, b: str, neighbours: str = "", given: str | None = None) -> Languages:
    of_a, of_b = detected(a), detected(b)
    if of_a and of_b and of_a != of_b and _are_alike(a, b):
        together = detected(f"{a} {b}")
        of_a = of_b = Languages(of_a, of_b).main if together in (None, ENGLISH) else together
    return settled(of_a, of_b, f"{a} {b} {neighbours}", given)


def foreign_among(sentences: Iterable[str]) -> str | None:
    """The language of the first of them that is surely not English."""
    return next((x for x in map(detected, sentences) if x not in (None, ENGLISH)), None)
