"""The diff job: a redline that knows which edits change the meaning.

1. **Pairing** (`pairing`) finds what became of each statement, with moves, splits and merges.
2. **Rules** (`revisions`) settle what is true by definition: cells, links, code, cross-references,
   defined terms and the order of steps.
3. **Judging.** Only pairs whose words differ are explained, as a whole and edit by edit.
4. **Changes** (`changes`) name what each revision is. Their edits come from a diff of the words,
   so no model can hide one. A replacement gets one verdict throughout (`replacements`), and
   `affects` says what each change touches.
5. **The witness** (`unread`) compares all that the two files hold. What differs there, and is in no
   change, becomes a doubtful change, so no reader can hide one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from vrnn_jax.documents.languages import prose_of, statements_in
from vrnn_jax.documents.opening import as_document
from vrnn_jax.documents.rows.row import Row
from vrnn_jax.documents.statements import Statements
from vrnn_jax.documents.warnings import distinct, warnings_of
from vrnn_jax.explanation import Explanation, Sides
from vrnn_jax.jobs.batches import answered_in_batches
from vrnn_jax.jobs.diff import other_languages
from vrnn_jax.jobs.diff.affects import affects_of
from vrnn_jax.jobs.diff.changes import RevisionCase, changes_of
from vrnn_jax.jobs.diff.likeness import SentenceVectors
from vrnn_jax.jobs.diff.replacements import with_one_verdict_each
from vrnn_jax.jobs.diff.revisions import Revision, revisions
from vrnn_jax.jobs.diff.unread.changes import witnessed
from vrnn_jax.jobs.diff.weighing import placed
from vrnn_jax.jobs.explain.pipeline import TextPair, explain_prepared
from vrnn_jax.jobs.explain.single_edits import JudgedEdit, judge_edits
from vrnn_jax.jobs.languages import Readers
from vrnn_jax.results.changes import Change, Diff
from vrnn_jax.results.errors import InputError, at_fault
from vrnn_jax.text.alike import readings
from vrnn_jax.text.language import ENGLISH, Languages, is_english, reading_in
from vrnn_jax.text.language_detection import foreign_among, languages_of

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Engine


class _Versions(NamedTuple):
    """As they were written. The revisions have them as they are read."""

    old: Statements
    new: Statements
    languages: Languages
    judged_in: set[Languages]  # An English document may have a clause in another language.


def diff_rows(engine: "Engine", rows: Iterable[Row]) -> Iterator[Diff]:
    """Compares the two versions in each row."""
    engine.require_reviewer("diff")
    readers = Readers(engine)
    return answered_in_batches(
        Diff(model=engine.name),
        rows,
        plan=partial(_find_revisions, readers),
        answer=lambda cases: _judge_revisions(readers.current, cases),
        finish=partial(_report, readers),
        label="comparing",
        unit="changes",
    )


def _find_revisions(readers: Readers, row: Row) -> tuple[_Versions, list[RevisionCase]]:
    """Reads the two versions, pairs their statements and applies the rules."""
    with at_fault("a"):
        a = as_document(row.a, "a")
    b = as_document(row.b, "b")
    languages = languages_of(prose_of(a), prose_of(b), given=row.language)
    old, new = statements_in(a, languages.a), statements_in(b, languages.b)
    if not (old.spans or new.spans):
        raise InputError("both texts are empty")
    engine = readers.of(languages)
    with reading_in(languages):
        revised = revisions(old, new, _sentence_vectors(engine), engine.parser.are_commands)
        cases = [RevisionCase(old, new, revision, languages) for revision in revised]
    if languages.are_english and not row.language:
        cases = [case._replace(languages=_own_languages(case.revision)) for case in cases]
    judged_in = {languages, *(case.languages for case in cases)}
    return _Versions(
        Statements(a, old.spans), Statements(b, new.spans), languages, judged_in
    ), cases


def _own_languages(revision: Revision) -> Languages:
    prose = (side.text for sides in revision.questions for side in sides if not side.code)
    language = foreign_among(prose) or ENGLISH
    return Languages(language, language)


def _sentence_vectors(engine: "Engine") -> SentenceVectors | None:
    """A model that is too quick to have a judge of sentences does without them, too."""
    if engine.judges.keys().isdisjoint(("explain", "diff")):
        return None
    # The encoder is loaded only when this is called, that is, if there is a choice of partners.
    return lambda texts: engine.sentence_encoder(texts)


def _judged_pairs(
    engine: "Engine", pairs: Sequence[TextPair]
) -> Iterator[tuple[Explanation, list[JudgedEdit]]]:
    if not is_english():
        return other_languages.judged_pairs(engine, pairs)
    edits = judge_edits(engine.judges.get("diff"), [readings(a, b) for a, b in pairs])
    return zip(explain_prepared(engine, pairs), edits, strict=True)


def _judge_revisions(engine: "Engine", cases: Sequence[RevisionCase]) -> list[list[Change]]:
    """The changes that each revision amounts to, once the model has answered its questions."""
    texts = {
        (case_number, question_number): pair
        for case_number, case in enumerate(cases)
        for question_number, pair in enumerate(_texts_to_judge(case.revision))
    }
    judged = _judged_pairs(engine, list(texts.values()))
    answered = list(cases)
    for (case_number, question_number), (explanation, pair_edits) in zip(
        texts, judged, strict=True
    ):
        case = answered[case_number]
        question = case.revision.questions[question_number]
        answered[case_number] = case._replace(
            explanations=(*case.explanations, explanation),
            judged_edits=(*case.judged_edits, *placed(question, pair_edits)),
        )
    return [changes_of(case) for case in answered]


def _texts_to_judge(revision: Revision) -> list[TextPair]:
    """Its questions as the model reads them, or none if a side of one has nothing to read."""
    pairs = [(old.prepared(), new.prepared()) for old, new in revision.questions]
    if all(text.tokenized.tokens for pair in pairs for text in pair):
        return pairs
    return []


def _report(
    readers: Readers, blank: Diff, versions: _Versions, by_revision: list[list[Change]]
) -> Diff:
    sides = Sides(versions.old, versions.new)
    unjudged = chain.from_iterable(map(readers.warnings, sorted(versions.judged_in)))
    judged = with_one_verdict_each([*chain.from_iterable(by_revision)])
    if is_english():  # `affects` goes by English words.
        judged = [replace(change, affects=affects_of(change, *sides)) for change in judged]
    changes, is_complete, warnings = witnessed(*sides, judged)
    return replace(
        blank,
        language=max(versions.judged_in, key=lambda x: (not x.are_english, x)).main,
        meaning_changed=max((change.meaning_changed for change in changes), default=0.0),
        changes=changes,
        a=sides.a.original,
        b=sides.b.original,
        versions=(sides.a.document, sides.b.document),
        warnings=distinct([*unjudged, *_warnings(sides.a, sides.b, is_complete), *warnings]),
    )


def _warnings(old: Statements, new: Statements, is_complete: bool) -> Iterator[str]:
    """With `is_complete`, what was not read has been compared all the same."""
    for side, unnamed, outcome in (
        (old, "the old version", "added"),
        (new, "the new version", "removed"),
    ):
        document = replace(side.document, unread=()) if is_complete else side.document
        yield from warnings_of(document, unnamed)
        if not side.spans:
            name = side.document.name or unnamed.capitalize()
            yield f"{name} is empty, so everything counts as {outcome}."
