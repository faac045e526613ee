"""Usage: vrnn-jax train-differ --init=MODEL --out=DIR [FLAGS]

Trains the adapters by which `diff` judges a single edit, and adds them to a model.
"""

from collections.abc import Sequence

from vrnn_jax.cli.refit import refit


def main(argv: Sequence[str]) -> None:
    refit("diff", __doc__, 10_000, argv)
