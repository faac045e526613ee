"""The figures of `vrnn-jax evaluate` as Markdown."""

from collections.abc import Iterator
from typing import Any

from vrnn_jax.render.markdown import table
from vrnn_jax.render.runs import MEASURE_NAMES


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _interval(bounds: list[float]) -> str:
    return f"[{bounds[0]:.3f}, {bounds[1]:.3f}]"


def _precision_recall(title: str, rows: dict[str, Any]) -> str:
    cells = (
        [name, r["gold"], r["predicted"], _number(r["precision"]), _number(r["recall"])]
        for name, r in rows.items()
    )
    return table([title, "Gold", "Predicted", "Precision", "Recall"], cells)


def _blocks(figures: dict[str, Any]) -> Iterator[str]:
    if "everyday" in figures:
        yield table(
            ["Outside the task", "Rows", "Figure", "95% interval"],
            (
                [
                    name,
                    r["rows"],
                    _number(r["value"]),
                    _interval(r["interval"]) if "interval" in r else "",
                ]
                for name, r in figures["everyday"].items()
            ),
        )
    if "links" in figures:
        keys = ("protocol", "rule", "dataset", "system")
        yield table(
            [*map(str.title, keys), *MEASURE_NAMES.values(), "95% interval of Typ+Sco"],
            sorted(
                [
                    *(r[k] for k in keys),
                    *(_number(r[m]) for m in MEASURE_NAMES),
                    _interval(r["intervals"]["type_score"]),
                ]
                for r in figures["links"]
            ),
        )
        yield _precision_recall("Exact links by type (gold chunks)", figures["by_type"])
        yield _precision_recall("Pairs kept by --only (raw text)", figures["filters"])
        yield table(
            ["Protocol", "Links", "Wrong", "Wrong, of those that differ", "Calibration error"],
            (
                [name, r["links"], *map(_number, (r["wrong"], r["wrong_differences"], r["error"]))]
                for name, r in (
                    ("gold chunks", figures["calibration"]),
                    ("raw text", figures["raw_calibration"]),
                )
            ),
        )
    if "similarity" in figures:
        yield table(
            ["STS 2015", "Pairs", "Pearson", "95% interval", "Spearman", "Word overlap's Pearson"],
            (
                [
                    name,
                    r["pairs"],
                    _number(r["pearson"]),
                    _interval(r["interval"]),
                    _number(r["spearman"]),
                    _number(r["word_overlap"]),
                ]
                for name, r in figures["similarity"].items()
            ),
        )
    if "stress" in figures:
        yield from _stress(figures["stress"])


def _stress(stress: dict[str, Any]) -> Iterator[str]:
    yield f"Stress set: {stress['passed']} of {stress['cases']} pass, 95% interval {_interval(stress['interval'])}."
    yield table(
        ["Category", "Passed", "Cases"],
        ([name, *counts] for name, counts in stress["categories"].items()),
    )
    yield f"Antonyms typed OPPO: {stress['antonyms_typed_opposite']}."
    yield _precision_recall("Stress pairs kept by --only", {"opposite,changed": stress["filter"]})


def format_benchmarks(figures: dict[str, Any]) -> str:
    return "\n\n".join(_blocks(figures))
