"""Usage: vrnn-jax train [FLAGS]

Trains a model, prints its results beside the baselines, and writes the run's folder.
"""

import logging
from collections.abc import Sequence
from dataclasses import fields

from vrnn_jax.cli.flags import Flags
from vrnn_jax.config import Config
from vrnn_jax.render.runs import format_run

log = logging.getLogger(__name__)


def parse_config(argv: Sequence[str]) -> tuple[Config, Flags]:
    flags = Flags(__doc__)
    for setting in fields(Config):
        rules = setting.metadata
        flags.add(setting.name, rules["kind"], setting.default, rules["help"], rules["choices"])
    flags.add_cluster(device=False)
    flags.parse(argv)
    return Config(
        **{setting.name: getattr(flags, setting.name) for setting in fields(Config)}
    ), flags


def main(argv: Sequence[str]) -> None:
    config, flags = parse_config(argv)
    flags.join_cluster()
    from vrnn_jax import runtime
    from vrnn_jax.experiment.run import run_experiment

    run = run_experiment(config)
    if runtime.is_writer():
        print(format_run(run.metrics))
        log.info("saved the run in %s", run.out)
