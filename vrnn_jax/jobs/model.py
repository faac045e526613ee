"""The model that `vrnn_jax.load` hands to users."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vrnn_jax.documents.opening import DocumentInput
from vrnn_jax.documents.rows.objects import rows_from_python
from vrnn_jax.documents.rows.row import Row, in_language
from vrnn_jax.documents.short_texts import prepare
from vrnn_jax.explanation import Explanation
from vrnn_jax.ists.wa import format_pair, read_labelled
from vrnn_jax.jobs.batches import FailedRow, in_blocks, questions_of
from vrnn_jax.jobs.check.pipeline import check_rows
from vrnn_jax.jobs.diff.pipeline import diff_rows
from vrnn_jax.jobs.explain.pipeline import TEXT_BLOCKS, analyse_corpus, explain_rows, read_texts
from vrnn_jax.jobs.mark.classes import mark_class
from vrnn_jax.jobs.mark.marked_files import with_own_corrections
from vrnn_jax.jobs.mark.pipeline import mark_rows
from vrnn_jax.jobs.mark.responses import (
    answers_from_python,
    read_test,
    refuse_a_question,
    whole_test,
)
from vrnn_jax.models.judge.second_opinion.settings import SecondOpinion, require_client
from vrnn_jax.models.storage import saved
from vrnn_jax.results.changes import Diff
from vrnn_jax.results.claims import Check
from vrnn_jax.results.errors import ConfigError, InputError
from vrnn_jax.results.gradebook import Gradebook
from vrnn_jax.results.marks import Mark
from vrnn_jax.system.files import PathLike
from vrnn_jax.text.inputs import TextInput

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Engine

R = TypeVar("R", Explanation, Check, Diff, Mark)

_MOST_OPEN_MODELS = 8  # That the cache keeps alive, each with its weights in memory.
_loading = threading.Lock()


def _one_row(a: object, b: object, language: str | None) -> Iterator[Row]:
    return in_language([Row("1", 1, a, b)], language)


def _alone(results: Iterable[R]) -> R:
    """The result of a call with one pair, whose error is raised rather than returned."""
    [result] = results
    if result.error:
        raise InputError(result.error.message)
    return result


class Model:
    """A loaded model, from `vrnn_jax.load`. It is safe to call from several threads.

    Each job takes a `language`, an ISO 639-1 code, in place of the one that it would detect.
    """

    def __init__(self, engine: "Engine", loader: Callable[[], "Model"]):
        self.name = engine.name
        self._engine = engine
        self._loader = loader

    def __reduce__(self) -> tuple[Callable[[], "Model"], tuple[()]]:
        """A pickle says where the model is, and loads it from there."""
        return self._loader, ()

    def __repr__(self) -> str:
        return f"<vrnn_jax.Model {self.name}>"

    def explain(
        self,
        a: TextInput,
        b: TextInput,
        *,
        threshold: float | None = None,
        language: str | None = None,
    ) -> Explanation:
        """Each side is a string, a list of tokens, or a list of chunks (lists of tokens).

        `threshold` is the least probability of a link: raise it for fewer and surer links.
        """
        return _alone(explain_rows(self._engine, _one_row(a, b, language), threshold))

    def explain_many(
        self, pairs: Iterable[Any], *, columns: Sequence[str | int] | None = None,
        reference: TextInput | None = None, threshold: float | None = None,
        language: str | None = None,
    ) -> Iterator[Explanation]:  # fmt: skip
        """Streams a result for each 2-tuple, mapping or DataFrame row, in order.

        A bad pair gives a result whose `error` is set. With `reference`, each item is one text.
        """
        if reference is not None:
            prepare(reference, "a")
        rows = in_language(rows_from_python(pairs, columns, reference), language)
        return explain_rows(self._engine, rows, threshold)

    def check(
        self, source: DocumentInput | Sequence[DocumentInput], text: DocumentInput,
        question: str | None = None, *, language: str | None = None,
    ) -> Check:  # fmt: skip
        """Whether one source, or a list of them, supports each claim of `text`.

        A str is always text, and a pathlib.Path is a file or a folder of them. With the
        `question`, a short answer such as "Yes" is judged as the answer to it.
        """
        return _alone(check_rows(self._engine, _one_row(source, text, language), question))

    def check_many(
        self, pairs: Iterable[Any], *, columns: Sequence[str | int] | None = None,
        reference: DocumentInput | Sequence[DocumentInput] | None = None,
        question: str | None = None, language: str | None = None,
    ) -> Iterator[Check]:  # fmt: skip
        """Streams a result for each (source, text), as `explain_many` does.

        A mapping or a DataFrame may also have `question`, or the fields of ragas or DeepEval.
        """
        rows = in_language(rows_from_python(pairs, columns, reference, "check"), language)
        return check_rows(self._engine, rows, question)

    def diff(self, old: DocumentInput, new: DocumentInput, *, language: str | None = None) -> Diff:
        """Every edit between two versions, and which of them change the meaning."""
        return _alone(diff_rows(self._engine, _one_row(old, new, language)))

    def diff_many(
        self, pairs: Iterable[Any], *, columns: Sequence[str | int] | None = None,
        reference: DocumentInput | None = None, language: str | None = None,
    ) -> Iterator[Diff]:  # fmt: skip
        """Streams a result for each (old, new), as `explain_many` does."""
        rows = in_language(rows_from_python(pairs, columns, reference), language)
        return diff_rows(self._engine, rows)

    def mark(
        self, reference: DocumentInput | Sequence[DocumentInput], answer: DocumentInput | None,
        *, question: str | None = None, language: str | None = None,
    ) -> Mark:  # fmt: skip
        """How much of the reference, or of the nearest of several, the answer gives."""
        return _alone(mark_rows(self._engine, _one_row(reference, answer, language), question))

    def mark_many(
        self, pairs: Iterable[Any], *, columns: Sequence[str | int] | None = None,
        reference: DocumentInput | Sequence[DocumentInput] | None = None,
        question: str | None = None, language: str | None = None,
    ) -> Iterator[Mark]:  # fmt: skip
        """Streams a result for each (reference, answer), as `explain_many` does.

        A mapping or a DataFrame may also have `question`, `reference2`, `reference3` and so on.
        If `reference` is a whole test, it takes what `mark_test` takes, and streams its marks.
        """
        test = None
        with suppress(InputError):  # Each row's result will have the error.
            test = whole_test(reference)
        if test:
            refuse_a_question(question)
            rows = answers_from_python(test, pairs, columns)
        else:
            rows = rows_from_python(pairs, columns, reference)
        return with_own_corrections(mark_class(self._engine, in_language(rows, language), question))

    def mark_test(
        self, scheme: DocumentInput, responses: Any, *,
        columns: Sequence[str | int | None] | None = None, header: str = "auto",
        sheet: str | None = None, language: str | None = None,
    ) -> Gradebook:  # fmt: skip
        """Marks each question of a test. `responses` has a pupil a row, and is a pathlib.Path,
        a DataFrame or mappings.

        `columns` names each question's column, where the headers don't show which it is.
        """
        rows = answers_from_python(read_test(scheme), responses, columns, header, sheet)
        marks = mark_class(self._engine, in_language(rows, language))
        return Gradebook(tuple(with_own_corrections(marks)))

    def warm_up(self) -> None:
        """Compiles now for every length of text, so that no later call waits for that."""
        from vrnn_jax.models.warming import warm_up

        warm_up(self._engine)

    def predict_wa(self, path: PathLike) -> str:
        """The `.wa` text of this model's answers to a gold `.wa` file. It works with either head.

        Of the file, it uses the chunks, and the links too if it was trained on gold alignment.
        """
        pairs = read_labelled(path)
        if self._engine.network.task == "sentences":
            raise ConfigError(f"the model {self.name} scores whole sentences: use similarities()")
        if self._engine.review_settings and self._engine.review_settings.blend:
            results = analyse_corpus(self._engine, pairs, own_chunks=True)
            return "".join(format_pair(result.as_pair()) for result in results)
        return "".join(map(format_pair, self._engine.predict(pairs)))

    def similarities(
        self, pairs: Iterable[Any], *, columns: Sequence[str | int] | None = None,
        reference: TextInput | None = None,
    ) -> list[float]:  # fmt: skip
        """Overall similarity from 0 to 5, by an aligner or by a network trained on an STS set.

        It takes what `explain_many` takes, but a bad pair raises.
        """
        if self._engine.network.task not in ("sentences", "texts"):
            raise ConfigError(f"the model {self.name} labels chunks only: use predict_wa()")
        scores: list[float] = []
        rows = rows_from_python(pairs, columns, reference)
        for block in in_blocks(rows, read_texts, TEXT_BLOCKS):
            for entry in block:
                if isinstance(entry, FailedRow):
                    raise InputError(f"pair {entry.row.id}: {entry.error}")
            scores += self._engine.similarities([(a, b) for a, b, _ in questions_of(block)])
        return scores


def load(
    model: PathLike = "best",
    *,
    encoder_dir: PathLike | None = None,
    vectors: PathLike | None = None,
    judge_dir: PathLike | None = None,
    second_opinion: SecondOpinion | None = None,
) -> Model:
    """Opens "best", "fast" or a saved model's folder. Asking again gives the same object.

    `encoder_dir` holds MiniLM's files, and `judge_dir` the judge's. `vectors` says where the word
    vectors file that a model was trained with has moved to. With a `second_opinion`, `check` and
    `mark` send what they doubt to that server.
    """
    given = {"model": model, "encoder_dir": encoder_dir, "vectors": vectors, "judge_dir": judge_dir}
    for name, value in given.items():
        if not isinstance(value, str | os.PathLike) and (value is not None or name == "model"):
            raise ConfigError(f"{name} must be a str or a path, not {type(value).__name__}")
    if second_opinion is not None:
        if not isinstance(second_opinion, SecondOpinion):
            raise ConfigError("second_opinion must be a vrnn_jax.SecondOpinion(url, model=NAME)")
        require_client()
    folder = saved.find(model).resolve()
    # A model that is saved again under the same name must be opened again.
    stamps = tuple(path.stat().st_mtime_ns for path in sorted(folder.glob("*")))
    with _loading:
        opened = _load(
            model if isinstance(model, str) else Path(model),
            (folder, stamps),
            _as_str(encoder_dir),
            _as_str(vectors),
            _as_str(judge_dir),
        )
        return _with_second_opinion(opened, second_opinion) if second_opinion else opened


def _as_str(path: PathLike | None) -> str | None:
    return None if path is None else str(path)


@lru_cache(_MOST_OPEN_MODELS)
def _load(
    model: str | Path,
    _version: object,
    encoder_dir: str | None,
    vectors: str | None,
    judge_dir: str | None,
) -> Model:
    from vrnn_jax.models.loading import open_engine

    given = {"encoder_dir": encoder_dir, "vectors": vectors, "judge_dir": judge_dir}
    # A pickle may be opened in another folder, so it holds absolute paths.
    paths: dict[str, Any] = {
        name: os.path.abspath(os.path.expanduser(path)) for name, path in given.items() if path
    }
    where = model if model in saved.SHIPPED_ALIGNERS else saved.find(model).resolve()
    return Model(open_engine(model, encoder_dir, vectors, judge_dir), partial(load, where, **paths))


@lru_cache(_MOST_OPEN_MODELS)
def _with_second_opinion(model: Model, settings: SecondOpinion) -> Model:
    """It shares the weights of `model`."""
    from vrnn_jax.models.judge.second_opinion.client import ChatClient
    from vrnn_jax.models.judge.second_opinion.judge import ChatJudge

    client = ChatClient(settings)
    judges = {job: ChatJudge(client, job) for job in ("check", "mark")}
    loader: Callable[..., Model] = model._loader
    engine = replace(model._engine, second_judges=judges)
    return Model(engine, partial(loader, second_opinion=settings))


def engine_of(model: Model) -> "Engine":
    """The engine behind a model, for the server and the command line. It is not public API."""
    return model._engine
