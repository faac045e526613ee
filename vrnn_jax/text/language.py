"""The languages of the two texts that a job is reading.

Stems, sentences, numerals and word lists all depend on them, far below the jobs. So a job sets
them for a stretch of its work, as `decimal` does its precision, and English is the default.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import NamedTuple, ParamSpec, TypeVar

from vrnn_jax.results.errors import ConfigError
from vrnn_jax.results.messages import Setting

P = ParamSpec("P")
T = TypeVar("T")

ENGLISH = "en"
UNDETERMINED = "und"  # Not English, and no language that can be named.
# Those of CC-100, on which the multilingual judge was pretrained.
KNOWN_LANGUAGES = frozenset(
    """af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he
    hi hr hu hy id is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my nb ne nl nn no
    om or pa pl ps pt ro ru sa sd si sk sl so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi
    zh""".split()  # noqa: SIM905
)


class Languages(NamedTuple):
    """The ISO 639-1 codes of side a, which is the source or the reference, and of side b."""

    a: str = ENGLISH
    b: str = ENGLISH

    @property
    def are_english(self) -> bool:
        return self.a == self.b == ENGLISH

    @property
    def differ(self) -> bool:
        return self.a != self.b

    @property
    def main(self) -> str:
        """The one that a result names: that of b, unless that is English."""
        return self.a if self.b == ENGLISH else self.b


_current = ContextVar("languages", default=Languages())  # noqa: B039
current_languages = _current.get


def is_english() -> bool:
    """Whether English word lists may be applied."""
    return current_languages().are_english


@contextmanager
def reading_in(languages: Languages | str) -> Iterator[None]:
    """Sets the languages. A generator must not yield inside it, since they would leak out."""
    token = _current.set(
        Languages(languages, languages) if isinstance(languages, str) else languages
    )
    try:
        yield
    finally:
        _current.reset(token)


def cached_by_language(most: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """As `lru_cache`, for a function whose result depends on the languages being read."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached = lru_cache(most)(lambda _, *args, **kwargs: function(*args, **kwargs))
        return wraps(function)(lambda *args, **kwargs: cached(current_languages(), *args, **kwargs))

    return decorate


def name_of(language: str) -> str:
    """Its name in English."""
    from babel import Locale

    if language == UNDETERMINED:
        return "another language"
    return str(Locale(ENGLISH).languages.get(language, language))


def checked_language(given: object) -> str | None:
    """The code that a user gave, without its region: "de" for "de-CH"."""
    if given is None:
        return None
    code = given.replace("_", "-").partition("-")[0].lower() if isinstance(given, str) else ""
    if code not in KNOWN_LANGUAGES and (len(code) != 2 or name_of(code) == code):
        raise ConfigError(Setting("language", str(given)), " must be an ISO 639-1 code, such as de")
    return code
