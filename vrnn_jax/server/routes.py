"""The server's addresses."""

import asyncio
import json
import re
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response

from vrnn_jax.errors import InputError, VrnnError
from vrnn_jax.jobs.catalogue import JOBS
from vrnn_jax.jobs.marking.submissions import references_of
from vrnn_jax.readers.rows import question_of
from vrnn_jax.render import page
from vrnn_jax.server import bodies, downloads
from vrnn_jax.server.guard import Guard, refusal
from vrnn_jax.server.lanes import Busy, Cancelled, Lanes
from vrnn_jax.server.tasks import Task, texts_of
from vrnn_jax.version import __version__

_STATIC = Path(__file__).parent / "static"
_FILES = {
    "/": _STATIC / "index.html",
    "/page.js": Path(page.__file__).parent / "templates" / "page.js",
    **{f"/{path.name}": path for path in _STATIC.iterdir() if path.suffix in (".js", ".css")},
}
_KEPT_TASKS, _KEPT_SECONDS = 16, 3600  # Finished ones, for a reload or a download.
_FAILED = "the server failed on this request; its log says where"
_ABOUT_A = re.compile(r"text a|the (?:list of )?(?:source|reference)|there are \d+ references")


def _json(value: Any, status: int = 200) -> Response:
    """In ASCII, since a text may hold half of a surrogate pair."""
    return Response(json.dumps(value), status, media_type="application/json")


def _bad_row(message: str) -> bodies.FieldError:
    field = "a" if _ABOUT_A.match(message) else "question" if "the question" in message else "b"
    return bodies.FieldError(field, message)


def _failure(error: BaseException) -> tuple[int, dict[str, str]]:
    if not isinstance(error, VrnnError):
        return 500, {"message": _FAILED}
    field = {"field": error.field} if isinstance(error, bodies.FieldError) else {}
    return 400 if isinstance(error, InputError) else 409, {"message": str(error)} | field


def _explain_errors(app: FastAPI) -> None:
    @app.exception_handler(VrnnError)
    async def ours(_: Request, error: VrnnError) -> Response:
        status, described = _failure(error)
        return _json({"error": described}, status)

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
    async def busy(*_: Any) -> Response:
        return refusal(429, "too much is waiting; try again in a moment", {"Retry-After": "2"})


def _add_jobs(app: FastAPI, lanes: Lanes) -> None:
    async def answer(request: Request, task: Task) -> Response:
        lanes.submit(task)
        finished = asyncio.wrap_future(task.results)
        while not (await asyncio.wait([finished], timeout=1))[0]:
            if await request.is_disconnected():
                task.cancel()
        if finished.cancelled():
            return refusal(499, "the client left")
        if error := finished.exception():
            status, described = _failure(error)
            return _json({"error": described}, status)
        [result] = finished.result()
        if result.error:
            raise _bad_row(result.error.message)
        return _json(result.to_dict())

    @app.post("/v1/explain")
    async def explain(body: bodies.TwoTexts, request: Request) -> Response:
        """Whether two short texts mean the same, which phrases match, and what differs."""
        return await answer(request, bodies.one_pair("explain", body.a, body.b))

    @app.post("/v1/check")
    async def check(body: bodies.SourcesAndText, request: Request) -> Response:
        """Whether the sources support each claim of the text."""
        return await answer(request, bodies.one_pair("check", body.a, body.b, body.question))

    @app.post("/v1/diff")
    async def diff(body: bodies.TwoTexts, request: Request) -> Response:
        """Every edit between two versions, and which of them change the meaning."""
        return await answer(request, bodies.one_pair("diff", body.a, body.b))

    @app.post("/v1/mark")
    async def mark(body: bodies.ReferencesAndAnswer, request: Request) -> Response:
        """How much of the reference the answer gives."""
        return await answer(request, bodies.one_pair("mark", body.a, body.b, body.question))


def _state(task: Task) -> dict[str, Any]:
    if task.cancelled.is_set():
        return {"state": "cancelled"}
    if not task.results.done():
        done, total = task.progress or (0, 0)
        state = "running" if task.results.running() else "waiting"
        return {"state": state, "done": done, "total": total}
    error = task.results.exception()
    if not (error or task.is_table) and (row_error := task.results.result()[0].error):
        error = _bad_row(row_error.message)
    if error and not isinstance(error, Cancelled):
        return {"state": "failed", "error": _failure(error)[1]}
    return {"state": "done", "formats": task.formats, "notes": task.notes}


def _add_tasks(app: FastAPI, lanes: Lanes, kept: dict[str, tuple[float, Task]]) -> None:
    """What the app uses: work that can be watched, cancelled, viewed and downloaded."""

    def find(name: str, finished: bool = False) -> Task:
        if name not in kept:
            raise HTTPException(404, "this result is no longer kept; run it again")
        if finished and _state(kept[name][1])["state"] != "done":
            raise HTTPException(409, "this task has no result")
        return kept[name][1]

    @app.post("/v1/tasks", status_code=202)
    async def start_task(order: bodies.Order) -> dict[str, str]:
        task = await run_in_threadpool(bodies.ordered, order)
        lanes.submit(task)
        over = [(name, at) for name, (at, x) in reversed(kept.items()) if x.results.done()]
        for rank, (name, at) in enumerate(over):
            if rank >= _KEPT_TASKS or time.monotonic() - at > _KEPT_SECONDS:
                del kept[name]
        kept[task.id] = time.monotonic(), task
        return {"id": task.id}

    @app.get("/v1/tasks/{name}")
    async def watch_task(name: str) -> Response:
        return _json(_state(find(name)))

    @app.delete("/v1/tasks/{name}", status_code=204)
    async def cancel_task(name: str) -> None:
        find(name).cancel()

    @app.get("/v1/tasks/{name}/view", response_class=HTMLResponse)
    def view_task(name: str) -> Response:
        task = find(name, finished=True)
        parts = page.page_parts(task.results.result(), True, JOBS[task.job].result_type)
        return HTMLResponse("".join(parts).encode(errors="replace"))

    @app.get("/v1/tasks/{name}/rows/{number}")
    def texts_of_row(name: str, number: int) -> Response:
        task = find(name, finished=True)
        if not 1 <= number <= len(task.rows):
            raise HTTPException(404, f"there is no row {number}")
        row, marking = task.rows[number - 1], task.job == "mark"
        a, question = (references_of(row), question_of(row)) if marking else (row.a, None)
        return _json({"a": texts_of(a), "b": "".join(texts_of(row.b)), "question": question})

    @app.get("/v1/tasks/{name}/files/{kind}")
    def download(name: str, kind: str) -> Response:
        task = find(name, finished=True)
        if kind not in task.formats:
            raise HTTPException(404, f"the formats are {', '.join(task.formats)}")
        return downloads.result_file(task, kind)

    @app.post("/v1/corrections")
    def labelled_table(given: bodies.Corrections) -> Response:
        return downloads.corrections_file(given)


def create_app(
    lanes: Lanes, ready: threading.Event, on_loopback: bool, token: str | None
) -> FastAPI:
    kept: dict[str, tuple[float, Task]] = {}

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        yield
        for _, task in kept.values():  # Nobody could fetch their results any more.
            task.cancel()
        await run_in_threadpool(lanes.close)

    # The interactive docs are left out, since they load their scripts from a network.
    app = FastAPI(
        title="vrnn-jax", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.add_middleware(Guard, on_loopback=on_loopback, token=token)
    _explain_errors(app)
    _add_jobs(app, lanes)
    _add_tasks(app, lanes, kept)

    @app.get("/health")
    async def health() -> Response:
        """200 once nothing is left to compile, and 503 until then."""
        if not ready.is_set():
            return refusal(503, "the model is getting ready", {"Retry-After": "2"})
        return JSONResponse({"status": "ready", "version": __version__})

    async def file(request: Request) -> Response:
        return FileResponse(_FILES[request.scope["path"]])

    for address in _FILES:
        app.add_route(address, file, include_in_schema=False)
    return app
