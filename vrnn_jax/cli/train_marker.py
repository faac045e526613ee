"""Usage: vrnn-jax train-marker --init=MODEL --out=DIR [FLAGS]

Fits the weights by which `mark` rules on a key point, on SciEntsBank's training answers, and adds
them to a model that has a reviewer.
"""

from collections.abc import Sequence

from vrnn_jax.cli.refit import refit


def main(argv: Sequence[str]) -> None:
    refit("mark", __doc__, 3000, argv)
