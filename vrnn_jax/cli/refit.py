"""What `train-checker` and `train-marker` share: each fits one job's weights over a reviewer."""

import json
from collections.abc import Sequence

from vrnn_jax.cli.flags import Flags
from vrnn_jax.errors import ConfigError
from vrnn_jax.store import saved
from vrnn_jax.system.files import new_folder, write_json


def refit(job: str, usage: str, sample: int, argv: Sequence[str]) -> None:
    flags = Flags(usage)
    flags.add("init", str, None, "best, fast, or a model's folder.")
    flags.add("out", str, None, "A new folder for the model and its development figures.")
    flags.add("sample", int, sample, "The most rows of each set to fit on.")
    flags.add_folders(judge=True)
    flags.parse(argv)
    if not (flags.init and flags.out and flags.sample > 0):
        raise ConfigError(f"train-{job}er needs --init=MODEL, --out=DIR and a positive --sample")
    with new_folder(flags.out) as folder:
        from vrnn_jax.engine.loading import open_engine
        from vrnn_jax.experiment.fit_checker import fit_checker
        from vrnn_jax.experiment.fit_marker import fit_marker

        engine = open_engine(flags.init, flags.encoder_dir, judge_dir=flags.judge_dir)
        reviewer = engine.require_reviewer(job)
        if job == "check":
            engine.judge = None  # It would answer in the regression's place.
            reviewer.checking, figures = fit_checker(engine, flags.data_dir, flags.sample)
        else:
            reviewer.marking, figures = fit_marker(engine, flags.data_dir, flags.sample)
        saved.save(folder / "model", engine.added_to(saved.read(flags.init)))
        write_json(folder / "metrics.json", figures)
    print(json.dumps(figures, indent=1))
