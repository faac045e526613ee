"""A finished task, or a reader's corrections, as a file."""

import io
import tempfile
from pathlib import Path

from starlette.responses import Response

from vrnn_jax.jobs.catalogue import JOBS
from vrnn_jax.render import writers
from vrnn_jax.render.spreadsheet import write_delimited
from vrnn_jax.server.bodies import Corrections
from vrnn_jax.server.tasks import Task

_EXTENSIONS = {"text": "txt", "json": "jsonl"}


def _attachment(data: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(data, media_type="application/octet-stream", headers=headers)


def result_file(task: Task, kind: str) -> Response:
    name = f"{task.job}.{_EXTENSIONS.get(kind, kind)}"
    results = zip(task.rows, task.results.result(), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        with path.open("w", encoding="utf-8", errors="replace", newline="") as out:
            writers.write(kind, JOBS[task.job].result_type, task.names, results, out)
        return _attachment(path.read_bytes(), name)


def corrections_file(given: Corrections) -> Response:
    """The labelled table that `train --init` and `evaluate` take."""
    if given.job == "mark":
        most = max((len(x.a) for x in given.rows), default=1)
        others = (f"reference{n}" for n in range(2, most + 1))
        header = ["question", "reference", *others, "answer", "label"]
        rows = [[x.question, *x.a, *[""] * (most - len(x.a)), x.b, x.label] for x in given.rows]
    else:
        header = ["a", "b", "label"]
        rows = [["\n\n".join(x.a), x.b, x.label] for x in given.rows]
    out = io.StringIO()
    write_delimited([header, *rows], out, ",", for_excel=True)
    return _attachment(out.getvalue().encode(errors="replace"), f"{given.job}-corrections.csv")
