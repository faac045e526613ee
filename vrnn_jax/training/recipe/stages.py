"""What a recipe's stages may say. Each field is a key of a stage's table in the TOML file."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from vrnn_jax.models.judge.interface import JudgedJob

Share = Annotated[float, Field(ge=0, le=1)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Quota(_Table):
    """The most examples of each kind that a set gives. None is all that it has."""

    sound: NonNegativeInt | None = None
    faulty: NonNegativeInt | None = None
    wide: Share = 0.0  # The share of claims that are read with wide evidence.
    # Of a set of claims: texts to pass over, as an earlier stage took them.
    skip: NonNegativeInt = 0
    times: PositiveInt = 1  # How often each example comes in an epoch.


def _refuse(quotas: Mapping[str, Quota], keys: set[str], where: str) -> None:
    for name, quota in quotas.items():
        if given := quota.model_dump(include=keys, exclude_defaults=True):
            raise ValueError(f"{name} has {' and '.join(given)}, with no effect {where}")


class Mixture(_Table):
    """Sets, by the job whose way they take. A name is an outside set's, or a pattern of files."""

    claims: dict[str, Quota] = {}
    points: dict[str, Quota] = {}
    edits: dict[str, Quota] = {}

    @model_validator(mode="after")
    def _keys_have_an_effect(self) -> Self:
        _refuse(self.points, {"wide", "skip"}, "on points")
        _refuse(self.edits, {"wide", "skip"}, "on edits")
        return self


class AlignerStage(_Table):
    kind: Literal["aligner"]
    flags: dict[str, Any]  # Those of `vrnn-jax train`.


class JudgeStage(_Table):
    kind: Literal["judge"]
    jobs: list[JudgedJob] = Field(min_length=1)
    multilingual: bool = False  # It is the judge of other languages than English.
    start: JudgedJob | None = None  # Go on from this job's adapters, and not from new ones.
    kept: Share = 0.0  # Their share in the result. A mean with the new ones forgets less.
    pretrained: str | None = None  # REPOSITORY@COMMIT, if it is not the usual one.
    adapted_layers: PositiveInt = 6
    rank: PositiveInt = 16
    epochs: PositiveInt = 1
    learning_rate: PositiveFloat = 0.0005
    batches_per_step: PositiveInt = 2
    checkpoints: PositiveInt = 4  # In each epoch.
    compare: list[PositiveInt] = []  # The checkpoints that are rivals to the last.
    teacher: str | None = None  # A model whose judge the new one imitates,
    taught: Share = 1.0  # on this share of the pairs.
    train: Mixture
    dev: Mixture  # Chooses among the checkpoints, and sets the thresholds for single claims.
    answers: dict[str, PositiveInt] = {}  # Sets of whole answers, for `check`'s thresholds.
    refusals: list[str] = []  # Those of `dev`'s sets of claims that have false refusals.
    pairs: dict[str, PositiveInt] = {}  # Sets of two versions, for a multilingual `explain`'s.

    @model_validator(mode="after")
    def _refusals_are_in_dev(self) -> Self:
        if missing := [name for name in self.refusals if name not in self.dev.claims]:
            raise ValueError(f"refusals names {missing[0]}, which is not among dev's claims")
        return self


class TalkStage(_Table):
    kind: Literal["talk"]
    multilingual: bool = False
    claims: dict[str, Quota]

    @model_validator(mode="after")
    def _keys_have_an_effect(self) -> Self:
        _refuse(self.claims, {"sound", "wide", "skip", "times"}, "in a stage of talk")
        return self


class ReviewerStage(_Table):
    kind: Literal["reviewer"]
    judge: bool = True  # Read the judge's states, and not a vanilla RNN's.
    teacher: str | None = None  # A model whose reviewer labels what the data leaves open.
    blend: Share = 0.4  # The reviewer's share in chunk links and their types.
    epochs: PositiveInt = 5
    learning_rate: PositiveFloat = 0.002


class ParserStage(_Table):
    kind: Literal["parser"]
    epochs: PositiveInt = 14
    learning_rate: PositiveFloat = 0.004
    dev_only: bool = False


Stage = AlignerStage | JudgeStage | TalkStage | ReviewerStage | ParserStage
StageName = Annotated[str, Field(pattern=r"^[\w-]+$")]


class Recipe(_Table):
    seed: NonNegativeInt = 0
    stages: dict[StageName, Annotated[Stage, Field(discriminator="kind")]] = Field(min_length=1)
