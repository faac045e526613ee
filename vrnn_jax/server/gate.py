"""The request and the reply of /v1/gate."""

from typing import Any

from pydantic import BaseModel, Field, StrictFloat, StrictInt
from starlette.responses import Response

from vrnn_jax.documents.rows.row import Row
from vrnn_jax.render.gate.keeper import USUAL_FAIL_ON, GateKeeper
from vrnn_jax.results.claims import Check
from vrnn_jax.results.errors import ConfigError, InputError
from vrnn_jax.server.bodies import MOST_ROWS, SourcesAndText
from vrnn_jax.server.replies import as_json
from vrnn_jax.server.tasks import Task


class GateRow(SourcesAndText):
    id: str | int | None = Field(None, description="By default, its place from 1.")


class GateOrder(BaseModel):
    rows: list[GateRow] = Field(min_length=1, max_length=MOST_ROWS)
    fail_on: list[str] | str = list(USUAL_FAIL_ON)
    max_failures: StrictInt | StrictFloat | str = Field(0, description="A count, or as in 5%.")
    baseline: list[dict[str, Any]] | None = Field(None, description="An earlier reply's results.")


class GateReply(BaseModel):
    passed: bool
    report: str = Field(description="The totals and the failing rows, for a log.")
    junit: str
    fail_on: list[str]
    allowed: int = Field(description="The rows that may fail.")
    rows: list[dict[str, Any]] = Field(description="Each row's new and known findings.")
    mended: list[dict[str, Any]] | None
    results: list[dict[str, Any]] = Field(description="As /v1/check gives them.")


def keeper_of(order: GateOrder) -> GateKeeper:
    try:
        return GateKeeper(order.fail_on, order.max_failures, order.baseline)
    except ConfigError as error:  # Here it is the request's fault, and not the server's.
        raise InputError(error.message) from None


def task_of(order: GateOrder) -> Task:
    rows = [
        Row(
            str(number if row.id is None else row.id),
            number,
            row.a,
            row.b,
            question=row.question,
            language=row.language,
        )
        for number, row in enumerate(order.rows, 1)
    ]
    return Task("check", ("a", "b"), rows, is_table=True)


def reply_of(keeper: GateKeeper, results: list[Check]) -> Response:
    for result in results:
        keeper.add(result)
    report = keeper.report()
    texts = {"report": str(report), "junit": report.to_junit()}
    return as_json(report.to_dict() | texts | {"results": [x.to_dict() for x in results]})
