"""The explain job: whether two short texts mean the same, which phrases match, and what differs.

1. **Readings** (`text.readings`). Markup goes, and typos and equal quantities are spelled alike on
   both sides. Quantities and symbols that differ are marked as conflicts. Texts that now read
   alike (`text.alike`) are the same, and reach neither judge nor reviewer.
2. **The aligner** links the chunks, and **the judge** reads the pair in both directions.
3. **The reviewer** reads each word's states from the judge's layers, or in `fast` from two vanilla
   RNNs. It links words, says how far each is to blame, and corrects the judge's answer for each
   direction. `same_meaning` is the product of the two, with Platt's scaling, and a conflict
   overrules it. A second matching head on its states has a fixed share in the chunk links.
4. **A second look** (`long_sentences`) judges each edit of a long pair by itself.
5. **Agreement** (`verdicts`) names the verdict, and makes the links fit it.
6. **The description** (`description`) restates all that as differences and a summary.

`Engine.compare` takes the first three steps. In other languages, `both_ways` replaces steps 3 and 4.
"""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.documents.model import Document
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.documents.short_texts import prepare
from vrnn_jax.documents.warnings import distinct, warnings_of
from vrnn_jax.explanation import Explanation, Meta
from vrnn_jax.ists.pairs import Pair, TokenLink
from vrnn_jax.jobs.batches import AnsweredRow, BlockLimits, FailedRow, answered_rows
from vrnn_jax.jobs.evidence.queries import encoders_of
from vrnn_jax.jobs.explain.both_ways import opinions, thresholds_of
from vrnn_jax.jobs.explain.description import describe
from vrnn_jax.jobs.explain.long_sentences import with_edits_judged
from vrnn_jax.jobs.explain.settings import SETTINGS
from vrnn_jax.jobs.languages import Readers, answered_by_language
from vrnn_jax.models.aligner.links import Decoding, with_unaligned
from vrnn_jax.results.errors import ConfigError, InputError, at_fault
from vrnn_jax.results.messages import Message, Setting
from vrnn_jax.text.inputs import Prepared, TextInput
from vrnn_jax.text.language import ENGLISH, Languages, name_of
from vrnn_jax.text.language_detection import languages_of
from vrnn_jax.text.sentence import Sentence

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Compared, Engine

TextPair = tuple[Prepared, Prepared]

_ENGLISH_LINKS = (
    "The phrase links and the similarity are made for English, and are less sure in {}."
)


class Texts(NamedTuple):
    a: Prepared
    b: Prepared
    languages: Languages


TEXT_BLOCKS = BlockLimits[Texts](
    first_rows=SETTINGS.first_block_rows,
    rows=SETTINGS.block_rows,
    size=SETTINGS.block_tokens,
    size_of=lambda texts: len(texts.a.tokenized.tokens) + len(texts.b.tokenized.tokens),
)


class Analysed(NamedTuple):
    """An explanation, and the tokens and chunks behind it."""

    explanation: Explanation
    a: Sentence = Sentence(())
    b: Sentence = Sentence(())

    @property
    def token_links(self) -> list[TokenLink]:
        return [
            TokenLink(
                self.a.chunk_tokens(link.a),
                self.b.chunk_tokens(link.b),
                link.type,
                link.score,
                link.tags,
            )
            for link in self.explanation.links
        ]

    def as_pair(self) -> Pair:
        """The same answer in the form of the SemEval task."""
        return with_unaligned(Pair(self.explanation.id, self.a, self.b), self.token_links)


def explain_rows(
    engine: "Engine", rows: Iterable[Row], threshold: float | None = None
) -> Iterator[Explanation]:
    """An explanation of the two texts in each row."""
    return (analysed.explanation for analysed in analyse(engine, rows, threshold))


def analyse(
    engine: "Engine", rows: Iterable[Row], threshold: float | None = None
) -> Iterator[Analysed]:
    """Explains each row. The arguments are checked now, and the rows are read as they are needed."""
    decoding = _decoding(engine, threshold)
    _warn_if_without_judge(engine)

    readers = Readers(engine)

    def compare(block: Sequence[Texts]) -> Iterator["Compared | InputError"]:
        others = [texts for texts in block if not texts.languages.are_english]
        in_others = iter(
            answered_by_language(others, partial(_in_other_languages, readers, decoding))
        )
        english = [(a, b) for a, b, languages in block if languages.are_english]
        in_english = with_edits_judged(engine, engine.compare(english, decoding))
        return (next(in_english if texts.languages.are_english else in_others) for texts in block)

    compared_rows = answered_rows(rows, read_texts, compare, TEXT_BLOCKS)
    return (_analysed(readers, entry, decoding) for entry in compared_rows)


def _in_other_languages(
    readers: Readers, decoding: Decoding, block: Sequence[Texts]
) -> Iterator["Compared | InputError"]:
    """The links are the English aligner's, and the opinion is the multilingual judge's."""
    pairs = [(texts.a, texts.b) for texts in block]
    linked = readers.english.compare(pairs, decoding, review=False)
    engine = readers.current
    if not engine.reviewer:
        return linked
    judge = engine.judge_for("explain")
    return (
        compared if isinstance(compared, InputError) else compared._replace(opinion=opinion)
        for compared, opinion in zip(
            linked, opinions(judge, encoders_of(engine, judge), pairs), strict=True
        )
    )


def _decoding(engine: "Engine", threshold: float | None) -> Decoding:
    """The aligner's decoding, with the user's least probability of a link."""
    decoding = engine.aligner.decoding
    if threshold is None:
        return decoding
    if not (isinstance(threshold, Real) and 0 < float(threshold) < 1):
        raise ConfigError(
            Setting("threshold", repr(threshold)), " must be a number above 0 and below 1"
        )
    return decoding._replace(link=threshold)


def _warn_if_without_judge(engine: "Engine") -> None:
    if engine.without_judge:
        message = Message(
            f"{engine.name} gives no verdicts without its judge. ", engine.without_judge
        )
        warnings.warn(message, stacklevel=1)


def read_texts(row: Row) -> tuple[Texts, list[Texts]]:
    """The plan of a row: its two texts, which are also its one question for the model."""
    with at_fault("a"):
        a = prepare(row.a, "a")
    b = prepare(row.b, "b")
    languages = languages_of(a.text, b.text, given=row.language)
    if not languages.are_english:
        with at_fault("a"):
            a = prepare(row.a, "a", languages.a)
        b = prepare(row.b, "b", languages.b)
    texts = Texts(a, b, languages)
    return texts, [texts]


def _analysed(
    readers: Readers,
    entry: "AnsweredRow[Texts, Compared | InputError] | FailedRow",
    decoding: Decoding,
) -> Analysed:
    row = entry.row
    blank = Explanation(model=readers.english.name, id=row.id, meta=Meta(row.meta))
    if isinstance(entry, FailedRow):
        return Analysed(replace(blank, error=row.failure(entry.error)))
    [compared] = entry.answers
    if isinstance(compared, InputError):
        return Analysed(replace(blank, error=row.failure(compared)))
    a, b, languages = entry.plan
    engine = readers.of(languages)
    review = engine.review_settings
    if review and not languages.are_english:
        review = thresholds_of(engine.judge_for("explain").calibration)
    explanation = describe(blank, (a, b), compared, decoding, review)
    cautions = distinct([*readers.warnings(languages), *_warnings(row, languages)])
    explanation = replace(explanation, warnings=cautions, language=languages.main)
    return Analysed(explanation, compared.a, compared.b)


def _warnings(row: Row, languages: Languages) -> Iterator[str]:
    for given, side in zip((row.a, row.b), "AB", strict=True):
        if isinstance(given, Document):
            yield from warnings_of(given, f"text {side}")
    if not languages.are_english:
        yield _ENGLISH_LINKS.format(name_of(languages.main))


def analyse_corpus(engine: "Engine", pairs: Sequence[Pair], own_chunks: bool) -> list[Analysed]:
    """Explains a corpus's pairs from their tokens, and with `own_chunks` from their chunks too."""

    def as_input(sentence: Sentence) -> TextInput:
        if own_chunks:
            return [sentence.tokens[start:stop] for start, stop in sentence.chunks]
        return sentence.tokens

    rows = (
        Row(pair.id, n, as_input(pair.a), as_input(pair.b), language=ENGLISH)
        for n, pair in enumerate(pairs, 1)
    )
    results = list(analyse(engine, rows))
    for result in results:
        if error := result.explanation.error:
            raise InputError(f"pair {result.explanation.id}: {error.message}")
    return results


def explain_prepared(engine: "Engine", pairs: Sequence[TextPair]) -> Iterator[Explanation]:
    """Explains parts of documents, which bring no chunks of their own and so can always be read."""
    blank = Explanation(model=engine.name)
    decoding = engine.aligner.decoding
    for texts, compared in zip(pairs, engine.compare(pairs), strict=True):
        assert not isinstance(compared, InputError)
        yield describe(blank, texts, compared, decoding, engine.review_settings)
