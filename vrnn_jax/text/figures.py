"""The quantities of a running text, each with its place there and what it counts."""

import re
from decimal import Decimal
from typing import NamedTuple

from vrnn_jax.text.language import cached_by_language
from vrnn_jax.text.numerals import without_thousands
from vrnn_jax.text.quantities import Quantity, find_quantities
from vrnn_jax.text.readings import plain_word
from vrnn_jax.text.search import stems_of
from vrnn_jax.text.spans import Span
from vrnn_jax.text.tokens import tokenize
from vrnn_jax.text.units import plain_unit

PERCENT = "percent"
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_HEADER = re.compile(r"([^;:.\n]+): *\Z")
_LONGEST_HEADER = 60  # Characters before a figure in which to look for its header.


class Figure(NamedTuple):
    """A quantity as it is written, with its sign of money or percent."""

    text: str
    span: Span  # Characters.
    quantity: Quantity
    header: str  # Its column or key, as in "Doors: 3".

    @property
    def value(self) -> Decimal:
        return self.quantity.values[0]

    @property
    def kind(self) -> str:
        """A currency, "percent" or "year"; a form such as "date"; or nothing, for a mere count."""
        unit = plain_unit(self.quantity.unit)
        if self.quantity.form != "number":
            return self.quantity.form
        if self.quantity.is_money or unit == PERCENT:
            return unit
        return "year" if _YEAR.fullmatch(self.text) else ""

    @property
    def subject(self) -> tuple[str, ...]:
        """The stems of its header, or else of the word after it."""
        return tuple(stems_of(self.header or self.quantity.unit))


@cached_by_language(4096)
def figures_in(text: str) -> tuple[Figure, ...]:
    """The text's figures, from left to right."""
    tokenized = tokenize(text)
    words = [without_thousands(plain_word(token), before_a_unit=True) for token in tokenized.tokens]
    figures = []
    for quantity in find_quantities(words):
        last = quantity.stop - 1
        if quantity.is_money or plain_unit(quantity.unit) == PERCENT:
            last += quantity.unit_tokens
        start, stop = tokenized.offsets[quantity.start][0], tokenized.offsets[last][1]
        header = _HEADER.search(text[max(start - _LONGEST_HEADER, 0) : start])
        figures.append(
            Figure(text[start:stop], (start, stop), quantity, header[1] if header else "")
        )
    return tuple(figures)
