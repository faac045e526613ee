"""What `train-checker`, `train-differ` and `train-marker` share: each fits one job's weights, and adds them."""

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
        from vrnn_jax.experiment.judge.edits import train_edit_judge
        from vrnn_jax.experiment.judge.marking import train_marker
        from vrnn_jax.legacy.fit_checking import fit_checker
        from vrnn_jax.legacy.fit_marking import fit_marker

        engine = open_engine(flags.init, flags.encoder_dir, judge_dir=flags.judge_dir)
        if job == "mark" and (start := engine.judges.get("check")):
            judge, figures = train_marker(engine, start, flags.data_dir, flags.sample)
            engine.judges = {**engine.judges, "mark": judge}
        elif job == "diff":
            if not (start := engine.judges.get("explain")):
                raise ConfigError(
                    f"train-differ needs a model with a trained judge, not {flags.init}"
                )
            judge, figures = train_edit_judge(start, flags.data_dir, flags.sample)
            engine.judges = {**engine.judges, "diff": judge}
        else:
            # A trained judge would answer in the regression's place.
            engine.judges = {name: own for name, own in engine.judges.items() if name != job}
            reviewer = engine.require_reviewer(job)
            if job == "check":
                reviewer.checking, figures = fit_checker(engine, flags.data_dir, flags.sample)
            else:
                reviewer.marking, figures = fit_marker(engine, flags.data_dir, flags.sample)
        saved.save(folder / "model", engine.added_to(saved.read(flags.init)))
        write_json(folder / "metrics.json", figures)
    print(json.dumps(figures, indent=1))
