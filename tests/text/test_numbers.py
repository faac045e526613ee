"""What a number is, and when two phrases have different ones."""

from decimal import Decimal

import pytest

from vrnn_jax.text.alike import reads_alike
from vrnn_jax.text.conflicts import compare_quantities, digits_of, have_other_digits
from vrnn_jax.text.numerals import numeral_at
from vrnn_jax.text.quantities import find_quantities


@pytest.mark.parametrize(
    ("text", "values", "suffix", "stop"),
    [
        ("12kg of flour", ["12"], "kg", 1),
        ("4-6 days", ["4", "6"], "", 1),
        ("10^3 cells", ["1000"], "", 1),
        ("twenty-first time", ["21"], "st", 1),
        ("two and a half hours", ["2.5"], "", 4),
        ("2 1/2 hours", ["2.5"], "", 2),
        ("three quarters full", ["0.75"], "", 2),
    ],
)
def test_numerals_are_read_in_digits_and_in_words(text, values, suffix, stop):
    numeral = numeral_at(text.split(), 0)
    assert list(numeral.values) == [Decimal(value) for value in values]
    assert (numeral.suffix, numeral.stop) == (suffix, stop)


@pytest.mark.parametrize(
    ("a", "b"), [("It weighs 10^30 kg", "It weighs 5 kg"), ("It is 1000000000/3", "It is 5")]
)
def test_very_large_values_can_be_compared(a, b):
    assert not reads_alike(a, b)


@pytest.mark.parametrize(
    ("a", "b", "conflict", "other_digits"),
    [
        ("4 dead", "12 dead", True, True),
        ("4 dead", "12 soldiers", False, True),
        ("four dead", "twelve dead", True, False),
        ("4 dead", "four dead", False, False),
    ],
)
def test_a_conflict_needs_values_that_count_the_same_thing(a, b, conflict, other_digits):
    a, b = a.split(), b.split()
    assert bool(compare_quantities(a, b).conflicts) == conflict
    assert have_other_digits(digits_of(a), digits_of(b)) == other_digits


def test_a_quantity_takes_in_all_the_words_that_lead_to_its_numeral():
    [quantity] = find_quantities("the balance is minus $ a hundred".split())
    assert (quantity.start, quantity.values, quantity.is_money) == (3, (-100,), True)
