"""Sends each pair of texts to the networks that can read its languages."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol, TypeVar

from vrnn_jax.results.messages import Message
from vrnn_jax.text.language import (
    ENGLISH,
    Languages,
    current_languages,
    name_of,
    reading_in,
)

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Engine


class HasLanguages(Protocol):
    @property
    def languages(self) -> Languages: ...


Question = TypeVar("Question", bound=HasLanguages)
Answer = TypeVar("Answer")


class Readers:
    """The engines of one run. A download that has failed is tried again only in the next run."""

    def __init__(self, engine: "Engine"):
        self.english = engine
        self.of = cache(engine.reading)

    @property
    def current(self) -> "Engine":
        return self.of(current_languages())

    def warnings(self, languages: Languages) -> tuple[str, ...]:
        """Why nothing is cleared in these languages, if that is so.

        It is a Python warning too, for a program that never looks at its results' warnings.
        """
        if not (why := self.of(languages).cannot_read):
            return ()
        names = [name_of(code) for code in dict.fromkeys(languages) if code != ENGLISH]
        message = Message(
            f"The text seems to be in {' and '.join(names)}, so nothing is cleared: ", why
        )
        warnings.warn(message, stacklevel=1)
        return (str(message),)


def answered_by_language(
    questions: Sequence[Question], answer: Callable[[Sequence[Question]], Iterable[Answer]]
) -> list[Answer]:
    """The answers, in order. `answer` is called once for each pair of languages, with them set."""
    numbers_by_languages = defaultdict[Languages, list[int]](list)
    for number, question in enumerate(questions):
        numbers_by_languages[question.languages].append(number)
    answers: dict[int, Answer] = {}
    for languages, numbers in numbers_by_languages.items():
        with reading_in(languages):
            answers.update(zip(numbers, answer([questions[i] for i in numbers]), strict=True))
    return [answers[number] for number in range(len(questions))]
