"""`train --recipe`, on a tiny pretrained model that only the recipe names."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, python
from safetensors.numpy import load_file, save_file

import vrnn_jax
from vrnn_jax.cli.main import main
from vrnn_jax.jobs.evidence.queries import encoders_of
from vrnn_jax.jobs.model import engine_of
from vrnn_jax.models.storage import saved
from vrnn_jax.text.pretrained import JUDGE, TOKENIZER, WEIGHTS, locate_file
from vrnn_jax.training import adam
from vrnn_jax.training.recipe.mixture import PairMaker
from vrnn_jax.training.recipe.order import Folders, make_order, read_recipe
from vrnn_jax.training.recipe.stages import Mixture

RECORDED_BESIDES = ("seed", "files", "examples")
COMMIT = "a" * 40
SIZES = {"num_hidden_layers": 4, "num_attention_heads": 2, "hidden_size": 32}
CLAIMS = "".join(
    f"=== note\nVoss sold {n} sheep.\n---\n+ Voss had sheep.\nx Voss had ⟦goats⟧.\n~ Hello!\n"
    for n in range(2, 42)
)
JUDGE_STAGE = f"""
[stages.judge]
kind = "judge"
jobs = ["check", "mark"]
pretrained = "test/tiny@{COMMIT}"
adapted_layers = 1
epochs = 5
learning_rate = 0.01
batches_per_step = 1
checkpoints = 2
compare = [1]
train.claims."claims.txt" = {{ sound = 16, faulty = 12 }}
dev.claims."claims.txt" = {{}}
"""
TALK_STAGE = """
[stages.talk]
kind = "talk"
claims."claims.txt" = {}
"""


def write_recipe(folder, text):
    (folder / "claims.txt").write_text(CLAIMS, encoding="utf-8")
    (folder / "recipe.toml").write_text(text)
    return "train", f"--recipe={folder / 'recipe.toml'}", f"--out={folder / 'run'}"


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """The hub's cache, with the real models and a corner of the judge's tensors as another."""
    from huggingface_hub.constants import HF_HUB_CACHE

    def corner(tensor):
        narrow = (slice({768: 32, 3072: 64}.get(size)) for size in tensor.shape)
        return np.ascontiguousarray(tensor[tuple(narrow)])

    cache = tmp_path_factory.mktemp("hub")
    folder = cache / f"models--test--tiny/snapshots/{COMMIT}"
    folder.mkdir(parents=True)
    tensors = load_file(locate_file(JUDGE, WEIGHTS))
    save_file({name: corner(x) for name, x in tensors.items()}, folder / WEIGHTS)
    shutil.copy(locate_file(JUDGE, TOKENIZER), folder)
    config = json.loads(locate_file(JUDGE, "config.json").read_text()) | SIZES
    config["id2label"] = {"0": "CONTRADICTION", "1": "NEUTRAL", "2": "ENTAILMENT"}
    (folder / "config.json").write_text(json.dumps(config))
    vrnn_jax.load("fast")
    for real in Path(HF_HUB_CACHE).glob("models--*"):
        (cache / real.name).symlink_to(real)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cache))
        yield folder


@pytest.fixture(scope="module")
def trained(hub, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    assert main([*write_recipe(folder, JUDGE_STAGE + TALK_STAGE), "--init=fast"]) == 0
    return folder / "run"


def test_a_set_may_be_entered_later_and_repeated(tmp_path):
    write_recipe(tmp_path, "")
    engine = engine_of(vrnn_jax.load("fast"))
    judge = engine.judges["check"]
    maker = PairMaker(judge.files, encoders_of(engine, judge), Folders(tmp_path), 0, tmp_path)

    def pieces(**quota):
        [pairs] = maker.by_set(Mixture(claims={"claims.txt": quota}), "train").values()
        return [pair.encoded.ids.tolist() for pair in pairs]

    assert pieces(skip=6, times=2) == pieces()[6:] * 2 != []


def test_another_judge_learns_to_check(trained):
    model = vrnn_jax.load(trained)
    sound, faulty = (
        model.check("Voss sold 5 sheep.", f"Voss had {x}.") for x in ("sheep", "goats")
    )
    assert sound.verdict == "supported" and faulty.verdict in ("unsupported", "contradicted")
    assert engine_of(model).judges["check"].files.source.repository == "test/tiny"
    assert sorted(os.listdir(trained)) == ["metrics.json", "model"]


def test_the_model_records_its_recipe_and_its_data(trained):
    model = saved.read(trained)
    record = model.settings["recipe"]["judge"]
    assert record["learning_rate"] == 0.01 and record["files"].keys() == {"claims.txt"}
    assert record["examples"] == {"claims/claims.txt": 28}
    assert {"claims.txt", *saved.trained_on("fast")} == set(model.settings["trained_on"])
    assert model.arrays["judges"].keys() == {"check"}  # Marking shares its adapters.


def test_the_better_checkpoint_is_chosen(trained):
    figures = json.loads((trained / "metrics.json").read_text())["stages"]["judge"]
    by_checkpoint = {int(n): sets["claims/claims.txt"] for n, sets in figures["auc"].items()}
    assert by_checkpoint.keys() == {1, 10}
    assert by_checkpoint[figures["checkpoint"]] == max(by_checkpoint.values())


def test_an_interrupted_run_ends_as_an_unbroken_one(cli, trained, tmp_path, monkeypatch):
    flags = *write_recipe(tmp_path, JUDGE_STAGE + TALK_STAGE), "--init=fast"
    save = adam._save

    def save_and_stop(path, done, state):
        save(path, done, state)
        if done == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(adam, "_save", save_and_stop)
        assert cli(*flags).status == 130
    assert "resuming after stage 3" in cli(*flags).err
    assert saved.weights_digest(tmp_path / "run") == saved.weights_digest(trained)
    assert "exists already" in cli(*flags).err


def test_a_stage_goes_on_from_adapters_and_learns_from_a_teacher(cli, trained, tmp_path):
    stage = JUDGE_STAGE.replace('["check", "mark"]', '["check"]').replace("0.01", "1e-7")
    stage = stage.replace("epochs = 5", f'start = "mark"\nteacher = "{trained.as_posix()}"')
    flags = write_recipe(tmp_path, TALK_STAGE + stage)
    assert "asking the teacher" in cli(*flags, f"--init={trained}", "--stages=judge").err
    judges = saved.read(tmp_path / "run").arrays["judges"]
    old, new = (judges[job]["layers"]["expand"]["up"] for job in ("mark", "check"))
    assert np.abs(old).max() > 1e-4 and new == pytest.approx(old, abs=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("adapted_layers = 1", "adapted_layers = 5", "only 4 layers"),
        ("epochs = 5", "epochs = 0", "stages.judge.judge.epochs"),
        ("epochs = 5", "epocs = 5", "epocs"),
        ("epochs = 5", "epochs = ", "not TOML"),
        ("epochs = 5", 'start = "diff"', "no adapters for diff"),
        ("epochs = 5", 'refusals = ["other.txt"]', "not among dev's claims"),
        ("epochs = 5", "train.points.scientsbank.skip = 9", "skip, with no effect on points"),
        ("epochs = 5", "dev.edits.paws.wide = 0.5", "paws has wide, with no effect"),
        ("[stages.judge]", TALK_STAGE.replace("{}", "{times = 2}") + "[stages.judge]", "has times"),
        (COMMIT, "main", "40 digits"),
        ('train.claims."claims', 'train.claims."absent', "absent.txt"),
        ('train.claims."claims.txt"', "train.claims.absent", "outside/absent"),
        ('train.claims."claims.txt"', 'train.points."claims.txt"', "claims.txt, line 1"),
    ],
)
def test_a_recipe_that_cannot_work_is_refused(cli, hub, tmp_path, old, new, words):
    result = cli(*write_recipe(tmp_path, JUDGE_STAGE.replace(old, new)), "--init=fast")
    assert result.status and words in result.err and not (tmp_path / "run/model").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "name one with --init"),
        (["--init=fast", "--stages=marker"], "only judge"),
        (["--init=fast", "--epochs=3"], "--epochs does not go with --recipe"),
    ],
)
def test_flags_that_do_not_fit_the_recipe_are_refused(cli, tmp_path, flags, words):
    result = cli(*write_recipe(tmp_path, JUDGE_STAGE), *flags)
    assert result.status == 2 and words in result.err and not (tmp_path / "run").exists()


def test_a_bad_recipe_is_refused_without_jax(tmp_path):
    flags = write_recipe(tmp_path, JUDGE_STAGE.replace("epochs", "epocs"))
    result = python("-X", "importtime", "-m", "vrnn_jax", *flags)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 2 and "pydantic" in imported and "jax" not in imported


@pytest.mark.parametrize(
    ("change", "words"),
    [({"conv_kernel_size": 3}, "conv_kernel_size is 3"), ({"id2label": {"0": "yes"}}, "labels")],
)
def test_a_model_of_another_build_is_refused(cli, hub, tmp_path, change, words):
    other = hub.with_name("b" * 40)
    other.mkdir(exist_ok=True)
    config = json.loads((hub / "config.json").read_text()) | change
    (other / "config.json").write_text(json.dumps(config))
    flags = write_recipe(tmp_path, JUDGE_STAGE.replace(COMMIT, other.name))
    assert words in cli(*flags, "--init=fast").err


@pytest.mark.parametrize("name", ["best", "fast", "multilingual", "syntax"])
def test_a_shipped_recipe_is_valid(name):
    path = ROOT / f"configs/{name}.toml"
    init = "best" if name == "multilingual" else None
    assert make_order(read_recipe(path), [], init, Folders(path.parent)).stages
    assert f"# Command:  vrnn-jax train --recipe=configs/{name}.toml" in path.read_text()


@pytest.mark.parametrize(
    ("model", "recipe", "names"),
    [
        ("best", "best", ["claims", "points", "refusals", "more", "restated", "talk"]),
        (
            "best",
            "multilingual",
            ["multilingual_judge", "multilingual_answers", "multilingual_talk"],
        ),
        ("fast", "fast", ["judge", "talk"]),
    ],
)
def test_the_shipped_judges_were_built_by_the_recipe(model, recipe, names):
    stages = read_recipe(ROOT / f"configs/{recipe}.toml").stages
    records = saved.read(model).settings["recipe"]
    for name in names:
        recorded = {key: x for key, x in records[name].items() if key not in RECORDED_BESIDES}
        assert type(stages[name]).model_validate(recorded) == stages[name]
