"""Turns a saved model into one that runs."""

from typing import TYPE_CHECKING

from vrnn_jax.errors import ModelError, VrnnError
from vrnn_jax.files import PathLike, sha256
from vrnn_jax.store import saved
from vrnn_jax.text.encoder_files import open_encoder
from vrnn_jax.text.vectors import saved_vectors

if TYPE_CHECKING:
    from vrnn_jax.aligner import Aligner
    from vrnn_jax.labeller import Labeller


def open_model(
    name: PathLike, encoder_dir: str | None = None, vectors: str | None = None
) -> "Aligner | Labeller":
    model = saved.read(name)
    if model.kind not in ("match", "paper"):
        raise ModelError(f"{name} is a {model.kind} model, which does not compare texts")
    try:
        _check_zoo(name, model.settings["architecture"])
        table = saved_vectors(
            model.settings["vectors"], model.arrays.get("vectors", {}), vectors, encoder_dir
        )
        if model.kind == "paper":
            from vrnn_jax.labeller import Labeller

            return Labeller.from_saved(model, table)
        from vrnn_jax.aligner import Aligner

        return Aligner.from_saved(model, table, open_encoder(encoder_dir))
    except VrnnError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise saved.damaged(name, error) from None


def _check_zoo(name: PathLike, architecture: dict[str, str | None]) -> None:
    from vrnn_jax.models.zoo import registered

    for setting in ("arch", "cell"):
        if architecture[setting] not in (None, *registered(setting)):
            raise ModelError(
                f"the model {name} has {setting}={architecture[setting]}, which is not in the zoo: "
                "register it before you load the model"
            )


def no_matching_head(name: PathLike) -> ModelError:
    return ModelError(
        f"the model {name} has the paper's head, which can't explain texts. "
        "Use best or fast, or train one with --head=match."
    )


def open_aligner(
    name: PathLike, encoder_dir: str | None = None, vectors: str | None = None
) -> "Aligner":
    from vrnn_jax.aligner import Aligner

    model = open_model(name, encoder_dir, vectors)
    if not isinstance(model, Aligner):
        raise no_matching_head(name)
    return model


def weights_digest(name: PathLike) -> str:
    return sha256(saved.find(name) / "weights.npz")
