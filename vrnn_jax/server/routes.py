"""The server's addresses."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, JSONResponse, Response

from vrnn_jax.jobs.catalogue import JOBS
from vrnn_jax.render import page
from vrnn_jax.results.changes import Affected, Diff, RedlineOptions
from vrnn_jax.results.errors import VrnnError
from vrnn_jax.server import bodies
from vrnn_jax.server.downloads import redline_options, result_file
from vrnn_jax.server.gate import GateOrder, GateReply, keeper_of, reply_of, task_of
from vrnn_jax.server.guard import Guard, refusal
from vrnn_jax.server.kept import KeptTasks
from vrnn_jax.server.lanes import Busy, Lanes
from vrnn_jax.server.marking import apply_the_tables_own
from vrnn_jax.server.orders import task_of_order, task_of_pair, task_of_test
from vrnn_jax.server.replies import REFUSALS, Health, as_json, failure, schema_of
from vrnn_jax.server.task_routes import A_FILE, add_task_routes
from vrnn_jax.server.tasks import Task
from vrnn_jax.server.wording import as_field_error
from vrnn_jax.version import __version__

_CLIENT_CHECK_SECONDS = 1  # How soon work stops, once its client has left.
_LONGEST_NOTE = 300  # Characters, since a header has little room.
_RETRY_SOON = {"Retry-After": "2"}  # Seconds.
_STATIC = Path(__file__).parent / "static"
# The system's own table may call a script plain text, as Windows can, and browsers then refuse it.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_FILES = {
    "/": _STATIC / "index.html",
    "/page.js": Path(page.__file__).parent / "templates" / "page.js",
    **{f"/{path.name}": path for path in _STATIC.iterdir() if path.suffix in (".js", ".css")},
}


def _explain_errors(app: FastAPI) -> None:
    """Gives every kind of failure the same shape, with a message in words."""

    @app.exception_handler(VrnnError)
    async def of_this_package(_: Request, error: VrnnError) -> Response:
        return failure(error)

    @app.exception_handler(HTTPException)
    async def of_http(_: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, error.detail, dict(error.headers or {}))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid" or len(first["loc"]) == 1:
            return refusal(400, "the body must be a JSON object, sent as application/json")
        return refusal(422, f"{first['loc'][1]}: {first['msg']}")

    @app.exception_handler(Busy)
    async def busy(*_: object) -> Response:
        return refusal(429, "too much is waiting; try again in a moment", _RETRY_SOON)


def _only_result(results: list[Any], only: Sequence[Affected] = ()) -> Response:
    [result] = results
    if result.error:
        raise as_field_error(result.error)
    if only and isinstance(result, Diff):
        result = result.only(*only)
    return as_json(result.to_dict())


def _add_jobs(app: FastAPI, lanes: Lanes) -> None:
    async def refusal_of(request: Request, task: Task) -> Response | None:
        """Runs the task. The reply is None if it has results."""
        lanes.submit(task)
        finished = asyncio.wrap_future(task.results)
        while not finished.done():
            await asyncio.wait([finished], timeout=_CLIENT_CHECK_SECONDS)
            if not finished.done() and await request.is_disconnected():
                task.cancel()
        if finished.cancelled():
            return refusal(499, "the client left")
        error = finished.exception()
        return failure(error) if error else None

    async def answer(
        request: Request, task: Task, reply: Callable[[list[Any]], Response] = _only_result
    ) -> Response:
        return await refusal_of(request, task) or reply(task.results.result())

    @app.post("/v1/explain", response_model=schema_of(JOBS["explain"].result_type))
    async def explain(body: bodies.TwoTexts, request: Request) -> Response:
        """Whether two short texts mean the same, which phrases match, and what differs."""
        return await answer(
            request, task_of_pair("explain", body.a, body.b, language=body.language)
        )

    @app.post("/v1/check", response_model=schema_of(JOBS["check"].result_type))
    async def check(body: bodies.SourcesAndText, request: Request) -> Response:
        """Whether the sources support each claim of the text."""
        return await answer(
            request, task_of_pair("check", body.a, body.b, body.question, body.language)
        )

    @app.post("/v1/gate", response_model=GateReply)
    async def gate(body: GateOrder, request: Request) -> Response:
        """Checks many texts, and says whether few enough of them fail."""
        keeper = await run_in_threadpool(keeper_of, body)
        return await answer(request, task_of(body), partial(reply_of, keeper))

    @app.post("/v1/diff", response_model=schema_of(JOBS["diff"].result_type))
    async def diff(body: bodies.TwoVersions, request: Request) -> Response:
        """Every edit between two versions, and which of them change the meaning."""
        reply = partial(_only_result, only=body.only)
        return await answer(
            request, task_of_pair("diff", body.a, body.b, language=body.language), reply
        )

    @app.post("/v1/redline", **A_FILE)
    async def redline(body: bodies.RedlineOrder, request: Request) -> Response:
        """The new version as a Word file, with tracked changes."""
        options = redline_options(body.author, body.comments)
        order = bodies.Order(job="diff", a=[body.a], b=body.b)
        task = await run_in_threadpool(task_of_order, order)
        if (reply := await answer(request, task)).status_code != HTTPStatus.OK:
            return reply
        return await run_in_threadpool(result_file, task, "docx", options)

    @app.post("/v1/mark", response_model=schema_of(JOBS["mark"].result_type))
    async def mark(body: bodies.ReferencesAndAnswer, request: Request) -> Response:
        """How much of the reference the answer gives."""
        return await answer(
            request, task_of_pair("mark", body.a, body.b, body.question, body.language)
        )

    @app.post("/v1/mark_test", **A_FILE)
    async def mark_test(body: bodies.SchemeAndResponses, request: Request) -> Response:
        """A whole test's marks, as the file that the command would write."""
        task = await run_in_threadpool(task_of_test, body)
        if refused := await refusal_of(request, task):
            return refused
        await run_in_threadpool(apply_the_tables_own, task)
        file = await run_in_threadpool(result_file, task, body.format, RedlineOptions())
        file.headers["Vrnn-Notes"] = json.dumps([note[:_LONGEST_NOTE] for note in task.notes])
        return file


def _describe_the_token(app: FastAPI, is_required: bool) -> None:
    """Adds it to /openapi.json, since FastAPI does not see what the guard asks for."""
    description = app.openapi()
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}] if is_required else [{"token": []}, {}]


def create_app(
    lanes: Lanes,
    ready: threading.Event,
    on_loopback: bool,
    token: str | None,
    stopping: threading.Event | None = None,
) -> FastAPI:
    """The whole application. `/health` says 200 once `ready` is set, and `stopping` ends uploads."""
    kept = KeptTasks()

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        yield
        kept.cancel_all()  # Nobody could fetch their results any more.
        await run_in_threadpool(lanes.close)

    # The interactive docs are left out, since they load their scripts from a network.
    app = FastAPI(
        title="vrnn-jax",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses=REFUSALS,
    )
    app.add_middleware(Guard, on_loopback=on_loopback, token=token, stopping=stopping)
    _explain_errors(app)
    _add_jobs(app, lanes)
    add_task_routes(app, lanes, kept)

    @app.get("/health", response_model=Health, openapi_extra={"security": []})
    async def health() -> Response:
        """200 once nothing is left to compile, and 503 until then."""
        if not ready.is_set():
            return refusal(503, "the model is getting ready", _RETRY_SOON)
        return JSONResponse({"status": "ready", "version": __version__})

    async def file(request: Request) -> Response:
        path = _FILES[request.scope["path"]]
        return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix])

    for address in _FILES:
        app.add_route(address, file, include_in_schema=False)
    _describe_the_token(app, is_required=bool(token))
    return app
