"""`python launch/train.py FLAGS` is `vrnn-jax train FLAGS`."""

import sys

from vrnn_jax.cli.main import run

if __name__ == "__main__":
    sys.argv.insert(1, "train")
    run()
