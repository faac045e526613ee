"""Works out a statement's figures from those of its evidence.

A working only says how a figure can be had. The judge reads it beside the evidence, and decides
whether that is what the statement says.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain, combinations, product
from typing import NamedTuple

from vrnn_jax.jobs.evidence.settings import SETTINGS
from vrnn_jax.text.figures import PERCENT, Figure, figures_in
from vrnn_jax.text.language import is_english
from vrnn_jax.text.search import stems_of

_COUNT = ""  # The kind of a figure without a currency or a percent sign.
_YEAR = "year"
# Prose gives the sign of an amount in a word: -$5 is "a loss of $5", and no "profit of $5".
_OUTGOING = re.compile(
    r"\b(?:loss(?:es)?|lost|deficit|negative|outflow|costs?|expen\w+|charges?|tax|\w*paid|\w*payments?"
    r"|spent|used|fell|fall|down|dropp?(?:ed)?|declined?|decreased?|lower)\b"
    r"(?<!before tax)(?<!after tax)",
    re.IGNORECASE,
)
_GAIN = re.compile(
    r"\b(?:profits?|net income|gain(?:s|ed)?|surplus|earned|inflow)\b", re.IGNORECASE
)


class Working(NamedTuple):
    shown: str  # As "80 → 100 is +25%".
    in_words: str  # For the judge.


class _Derivation(NamedTuple):
    """Its two texts have {} in the place of the result."""

    value: Decimal
    kind: str
    shown: str
    in_words: str

    def working(self, result: str) -> Working:
        return Working(self.shown.replace("{}", result), self.in_words.replace("{}", result) + ".")


def _is_amount(figure: Figure) -> bool:
    return figure.quantity.form == "number" and figure.value > 0


def _is_negative(figure: Figure) -> bool:
    return figure.quantity.form == "number" and figure.value < 0


def _size_of(figure: Figure) -> Figure:
    quantity = figure.quantity._replace(values=(-figure.value,))
    return figure._replace(text=figure.text.lstrip("-"), quantity=quantity)


def _rounds(claimed: Decimal, value: Decimal, most: Decimal) -> bool:
    last_digit = Decimal(10) ** int(claimed.normalize().as_tuple().exponent)
    return abs(claimed - value) <= min(last_digit / 2, most * value)


def _written(value: Decimal, kind: str) -> str:
    if kind == PERCENT:
        return f"{round(value, 1).normalize():,f}%"
    return f"{round(value, 2).normalize():,f}"


def _of_two_alike(x: Figure, y: Figure) -> Iterator[_Derivation]:
    """Mere arithmetic. Whether one figure rose to the other is for the judge to read."""
    low, high = sorted((x, y), key=lambda figure: figure.value)
    gap = high.value - low.value
    kind = _COUNT if x.kind == _YEAR else x.kind
    minus = f"{high.text} \u2212 {low.text} = {{}}"
    yield _Derivation(gap, kind, minus, f"{high.text} is {{}} more than {low.text}")
    if x.kind == _YEAR:
        return
    for start, end in ((x, y), (y, x)):
        sign, name = ("+", "more") if end is high else ("\u2212", "less")
        yield _Derivation(
            100 * gap / start.value,
            PERCENT,
            f"{start.text} \u2192 {end.text} is {sign}{{}}",
            f"{end.text} is {{}} {name} than {start.text}",
        )
    share = f"{low.text} is {{}} of {high.text}"
    yield _Derivation(100 * low.value / high.value, PERCENT, share, share)


def _of_two_unlike(rate: Figure, amount: Figure) -> Iterator[_Derivation]:
    if amount.kind in (PERCENT, _YEAR):
        return
    if rate.kind == PERCENT:
        part = amount.value * rate.value / 100
        for value, text in (
            (part, f"{rate.text} of {amount.text} is {{}}"),
            (amount.value - part, f"{amount.text} less {rate.text} is {{}}"),
            (amount.value + part, f"{amount.text} plus {rate.text} is {{}}"),
        ):
            yield _Derivation(value, amount.kind, text, text)
    elif rate.kind == _COUNT != amount.kind and rate.value > 1:
        times, each = f"{rate.text} \u00d7 {amount.text}", f"{amount.text} \u00f7 {rate.text}"
        said = f"{rate.text} times {amount.text} is {{}} in total"
        yield _Derivation(rate.value * amount.value, amount.kind, f"{times} = {{}}", said)
        said = f"{amount.text} divided by {rate.text} is {{}} each"
        yield _Derivation(amount.value / rate.value, amount.kind, f"{each} = {{}}", said)


def _of_a_series(series: Sequence[Figure]) -> Iterator[_Derivation]:
    total, kind = sum((x.value for x in series), Decimal()), series[0].kind
    added, listed = (joint.join(x.text for x in series) for joint in (" + ", " and "))
    if len(series) > 1 and kind != _YEAR:
        yield _Derivation(total, kind, f"{added} = {{}}", f"{listed} are {{}} in total")
        mean = f"({added}) \u00f7 {len(series)} = {{}}"
        yield _Derivation(total / len(series), kind, mean, f"{listed} are {{}} on average")


def _amounts(text: str) -> list[Figure]:
    """Those to calculate with. A plural, as in "hundreds of" or "in millions", is no exact number."""
    exact = (x for x in figures_in(text) if not (x.text.isalpha() and x.text.endswith("s")))
    return list(filter(_is_amount, exact))


def _derivations(passages: Sequence[str], premise: str) -> list[_Derivation]:
    """Figures are combined only if they share a passage, a currency, or what they count."""
    placed = [(number, figure) for number, text in enumerate(passages) for figure in _amounts(text)]
    placed = placed[: SETTINGS.most_operands]
    series = defaultdict[object, list[Figure]](list)
    for number, figure in placed:
        series[number, figure.kind].append(figure)
    for figure in _amounts(premise):
        if figure.subject:
            series[figure.subject, figure.kind].append(figure)
    alike = [
        (x, y)
        for (passage_of_x, x), (passage_of_y, y) in combinations(placed, 2)
        if x.kind == y.kind and (passage_of_x == passage_of_y or x.kind or x.subject == y.subject)
    ]
    return [
        *chain.from_iterable(_of_two_alike(x, y) for x, y in alike if x.value != y.value),
        *chain.from_iterable(_of_a_series(figures) for figures in (*series.values(), *alike)),
        *chain.from_iterable(_of_two_unlike(x, y) for (_, x), (_, y) in product(placed, placed)),
    ]


def _workings_of(
    figure: Figure, given: Sequence[Figure], derivations: Sequence[_Derivation]
) -> Iterator[Working]:
    """The ways to a figure: by rounding a given one, by a calculation, and by rounding that."""
    for exact in given:
        if exact.kind == figure.kind and _rounds(figure.value, exact.value, SETTINGS.most_rounding):
            yield Working(
                f"{exact.text} \u2248 {figure.text}", f"{exact.text} is about {figure.text}."
            )
    results = [result for result in derivations if result.kind == figure.kind]
    yield from (result.working(figure.text) for result in results if result.value == figure.value)
    for result in results:
        is_near = _rounds(figure.value, result.value, SETTINGS.most_rounding_of_a_result)
        if is_near and result.value != figure.value:
            yield result.working(f"{_written(result.value, result.kind)}, or about {figure.text}")


def _new_figures(statement: str, known: str) -> list[Figure]:
    """The statement's amounts that `known` has neither as they are, nor as bare numbers."""

    is_outgoing = bool(_OUTGOING.search(statement))

    def is_known(figure: Figure) -> bool:
        return any(
            figure.value == (-other.value if is_outgoing and _is_negative(other) else other.value)
            and (figure.kind == other.kind or _COUNT in (figure.kind, other.kind))
            for other in figures_in(known)
        )

    return [x for x in _amounts(statement) if x.kind != _YEAR and not is_known(x)]


def gains_that_are_losses(statement: str, known: str) -> list[Figure]:
    """The amounts that the statement calls a gain, and that `known` has only as negatives."""
    if not is_english() or _OUTGOING.search(statement) or not _GAIN.search(statement):
        return []
    given = {figure.value for figure in figures_in(known) if _is_negative(figure)}
    return [x for x in _new_figures(statement, known) if x.kind and -x.value in given]


def unfounded(statement: str, known: str) -> list[Figure]:
    """Sums of money and percentages that `known` lacks, at any scale that a table may give apart."""
    given = {value for figure in figures_in(known) for value in figure.quantity.values}

    def is_given_at_a_scale(figure: Figure) -> bool:
        scales = (1, 100) if figure.kind == PERCENT else (1, 10**3, 10**6, 10**9)
        return any(figure.value / scale in given for scale in scales)

    return [x for x in _new_figures(statement, known) if x.kind and not is_given_at_a_scale(x)]


def workings_for(statement: str, passages: Sequence[str], premise: str) -> tuple[Working, ...]:
    """`passages` are those that bear most on the statement, and `premise` is all the evidence."""
    if not (figures := _new_figures(statement, premise)):
        return ()
    given = [figure for text in passages for figure in _amounts(text)]
    operands = [figure for figure in given if figure.kind != _YEAR]
    if _OUTGOING.search(statement):
        given += [_size_of(x) for text in passages for x in figures_in(text) if _is_negative(x)]
    derivations = _derivations(passages, premise)
    workings: list[Working] = []
    for figure in figures:
        ways = list(dict.fromkeys(_workings_of(figure, given, derivations)))
        if not ways and figure.kind == PERCENT and len(operands) == 2:
            # There is little else to mean, so the judge is shown the right percentages.
            ratios = [x for x in derivations if x.kind == PERCENT and operands[0].kind != PERCENT]
            ways = [ratio.working(_written(ratio.value, PERCENT)) for ratio in ratios[::2]]
        workings += ways[: SETTINGS.most_workings_of_a_figure]
    return tuple(dict.fromkeys(workings))


def underivable(statement: str, premise: str) -> list[Figure]:
    """Figures of a kind that the evidence has none of, though it has several of other kinds.

    One of its own numbers with another unit is not among them.
    """
    given = [figure for figure in figures_in(premise) if figure.kind != _YEAR]
    if len(given) < 2:
        return []

    def is_of_a_new_kind(figure: Figure) -> bool:
        if any(figure.value == other.value for other in given):
            return False
        if figure.kind:
            return all(figure.kind != other.kind for other in given)
        counts_something_new = figure.subject and set(figure.subject).isdisjoint(stems_of(premise))
        return bool(counts_something_new) and all(other.kind for other in given)

    return list(filter(is_of_a_new_kind, _new_figures(statement, premise)))
