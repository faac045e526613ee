"""The one way through `check`, whatever the judge."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from typing import TYPE_CHECKING

from vrnn_jax.documents.rows.row import Row
from vrnn_jax.jobs.batches import answered_in_batches
from vrnn_jax.jobs.check.blame import locate
from vrnn_jax.jobs.check.cases import gather
from vrnn_jax.jobs.check.decide import decide
from vrnn_jax.jobs.check.findings import score, weigh
from vrnn_jax.jobs.check.grounding import grounded
from vrnn_jax.jobs.check.inputs import CheckInput, ClaimToCheck, read_row
from vrnn_jax.jobs.check.parts import apply_rules, retrieve
from vrnn_jax.jobs.check.result import CheckedClaim, check_result
from vrnn_jax.jobs.check.second_opinion import by_claim, decider, reconsider
from vrnn_jax.jobs.check.talk import speech_acts
from vrnn_jax.jobs.evidence.queries import encoders_of
from vrnn_jax.jobs.languages import Readers
from vrnn_jax.models.judge.interface import Judge
from vrnn_jax.results.claims import Check

if TYPE_CHECKING:
    from vrnn_jax.models.engine import Engine


def check_claims(
    engine: "Engine", judge: Judge, claims: Sequence[ClaimToCheck]
) -> list[CheckedClaim]:
    """Checks a batch of claims, which may come from many texts."""
    calibration = judge.calibration
    parts = retrieve(claims, encoders_of(engine, judge))
    flags = [apply_rules(part) for part in parts]
    scores = score(judge, parts)
    acts = speech_acts(engine, [part.query for part in parts])
    findings = [
        weigh(*known, calibration) for known in zip(parts, flags, scores, acts, strict=True)
    ]
    findings = grounded(judge, findings, acts)
    cases = gather(claims, findings, calibration)
    if second_judge := engine.second_judges.get("check"):
        findings = reconsider(second_judge, claims, cases, findings, calibration)
        cases = gather(claims, findings, calibration)
    verdicts = [decide(case, calibration) for case in cases]
    problems = locate(engine, cases, calibration)
    of_claims = by_claim(len(claims), findings)
    deciders = [decider(*x, calibration) for x in zip(claims, cases, of_claims, strict=True)]
    seconds = [[x.second for x in of_claim if x.second] for of_claim in of_claims]
    known = zip(cases, verdicts, problems, deciders, seconds, strict=True)
    return list(starmap(CheckedClaim, known))


def check_rows(
    engine: "Engine",
    rows: Iterable[Row],
    question: str | None = None,
    without: Collection[str] = (),
) -> Iterator[Check]:
    """Streams a result for each row.

    `without` has the real paths of files that are no sources, though a folder holds them.
    """
    engine.judge_for("check")  # A model without one is refused at once.
    readers = Readers(engine)

    def read(row: Row) -> tuple[CheckInput, list[ClaimToCheck]]:
        given = read_row(row if question is None else row._replace(question=question), without)
        return given, given.claims_to_check()

    def check(claims: Sequence[ClaimToCheck]) -> list[CheckedClaim]:
        return check_claims(readers.current, readers.current.judge_for("check"), claims)

    def finish(blank: Check, given: CheckInput, checked: list[CheckedClaim]) -> Check:
        blank = replace(blank, warnings=readers.warnings(given.languages))
        judge = readers.current.judge_for("check")
        return check_result(judge, engine.second_judges.get("check"), blank, given, checked)

    blank = Check(model=engine.name)
    return answered_in_batches(blank, rows, read, check, finish, "checking", "claims")
