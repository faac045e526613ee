"""Usage: vrnn-jax train-marker --init=MODEL --out=DIR [FLAGS]

Trains how `mark` judges a key point, and adds that to a model. A model with a trained judge gets
adapters for marking, and an interrupted run resumes. Any other needs a reviewer, and gets a regression.
"""

from collections.abc import Sequence

from vrnn_jax.cli.refit import refit


def main(argv: Sequence[str]) -> None:
    refit("mark", __doc__, 3000, argv)
