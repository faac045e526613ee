"""The model that `vrnn_jax.load` hands to users."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from vrnn_jax.aligner import Aligner
from vrnn_jax.corpus.rows import Row, rows_from_python
from vrnn_jax.corpus.wa import format_pair, read_labelled
from vrnn_jax.errors import ConfigError, InputError
from vrnn_jax.explanation import Explanation
from vrnn_jax.files import PathLike
from vrnn_jax.loading import no_matching_head
from vrnn_jax.pipeline import Analysed, analyse
from vrnn_jax.syntax import with_syntax
from vrnn_jax.text.encoder_files import open_encoder
from vrnn_jax.text.inputs import TextInput, prepare
from vrnn_jax.types import Pair, Sentence

if TYPE_CHECKING:
    from vrnn_jax.labeller import Labeller


class Model:
    """A loaded model, from `vrnn_jax.load`. It is safe to call from several threads."""

    def __init__(self, name: str, network: "Aligner | Labeller", encoder_dir: str | None = None):
        self.name, self._network, self._encoder_dir = name, network, encoder_dir

    def __repr__(self) -> str:
        return f"<vrnn_jax.Model {self.name}>"

    def explain(self, a: TextInput, b: TextInput, *, threshold: float | None = None) -> Explanation:
        """Each side is a string, a list of tokens, or a list of chunks (lists of tokens).

        `threshold` is the least probability of a link: raise it for fewer and surer links.
        """
        result = next(analyse_rows(self, [Row("1", 1, a, b)], threshold)).explanation
        if result.error:
            raise InputError(result.error.message)
        return result

    def explain_many(
        self, pairs: Iterable[Any], *, columns: Sequence[str | int] | None = None,
        reference: TextInput | None = None, threshold: float | None = None,
    ) -> Iterator[Explanation]:  # fmt: skip
        """Streams a result for each 2-tuple, mapping or DataFrame row, in order.

        A bad pair gives a result whose `error` is set. With `reference`, each item is one text.
        """
        if reference is not None:
            prepare(reference, "a")
        return (
            x.explanation
            for x in analyse_rows(self, rows_from_python(pairs, columns, reference), threshold)
        )

    def predict_wa(self, path: PathLike) -> str:
        """The `.wa` text of this model's answers to a gold `.wa` file. It works with either head.

        Of the file, it uses the chunks, and the links too if it was trained on gold alignment.
        """
        pairs = read_labelled(path)
        if self._network.needs_trees:
            pairs = with_syntax(pairs, open_encoder(self._encoder_dir), chunks=False)
        if getattr(self._network, "task", "") == "sentences":
            raise ConfigError(f"the model {self.name} scores whole sentences: use similarities()")
        return "".join(map(format_pair, self._network.predict(pairs)))

    def similarities(self, pairs: Iterable[tuple[str, str]]) -> list[float]:
        """Overall similarity from 0 to 5, by an aligner or by a network trained on an STS set."""
        if getattr(self._network, "task", "sentences") != "sentences":
            raise ConfigError(f"the model {self.name} labels chunks only: use predict_wa()")
        tokenized = [
            Pair(
                "",
                Sentence(prepare(a, "a").tokenized.tokens),
                Sentence(prepare(b, "b").tokenized.tokens),
            )
            for a, b in pairs
        ]
        if self._network.needs_trees or isinstance(self._network, Aligner):
            tokenized = with_syntax(tokenized, open_encoder(self._encoder_dir), chunks=True)
        return (
            [pair.similarity or 0.0 for pair in self._network.predict(tokenized)]
            if tokenized
            else []
        )


def analyse_rows(model: Model, rows: Iterable[Row], threshold: float | None) -> Iterator[Analysed]:
    if not isinstance(model._network, Aligner):
        raise no_matching_head(model.name)
    return analyse(model.name, model._network, rows, threshold)
