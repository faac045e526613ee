"""Usage: vrnn-jax train-checker --init=MODEL --out=DIR [FLAGS]

Fits the weights and thresholds by which `check` rules on a claim, on development data, and adds
them to a model that has a reviewer.
"""

from collections.abc import Sequence

from vrnn_jax.cli.refit import refit


def main(argv: Sequence[str]) -> None:
    refit("check", __doc__, 250, argv)
