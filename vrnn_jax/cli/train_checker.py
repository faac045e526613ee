"""Usage: vrnn-jax train-checker --init=MODEL --out=DIR [FLAGS]

Fits the regression by which `check` rules on a claim without a trained judge, on development data,
and adds it to a model that has a reviewer. The new model has no trained judge.
"""

from collections.abc import Sequence

from vrnn_jax.cli.refit import refit


def main(argv: Sequence[str]) -> None:
    refit("check", __doc__, 250, argv)
