"""An explanation as an aligned table for the terminal."""

import textwrap
from functools import partial
from itertools import zip_longest

from wcwidth import width as display_width

from vrnn_jax.explanation import Explanation
from vrnn_jax.render.names import TYPE_NAMES, chances, kind_name, merged_differences, verdict_name
from vrnn_jax.render.plain import flat, painted, printable

_COLOURS = {"EQUI": "32", "OPPO": "1;31", "SPE1": "36", "SPE2": "34", "SIMI": "33", "REL": "35"}
_VERDICT_COLOURS = {"same": "1;32", "different": "1;31", "unsure": "1;33"}
_GAP = "  "


def format_explanation(result: Explanation, colour: bool, width: int) -> str:
    paint = partial(painted, colour=colour)

    def paragraph(label: str, text: str) -> str:
        return textwrap.fill(
            printable(text), width, initial_indent=label, subsequent_indent=" " * len(label)
        )

    lines = [paragraph("A: ", result.a.text), paragraph("B: ", result.b.text), ""]
    if result.links:
        rows: list[tuple[str, ...]] = [("A", "B", "Type", "Score", "Confidence")]
        for link in result.links:
            kind = f"{'_'.join((link.type, *link.tags))} {TYPE_NAMES[link.type]}"
            phrases = flat(result.a.phrase(link.a)), flat(result.b.phrase(link.b))
            rows.append((*phrases, kind, str(link.score), f"{link.confidence:.2f}"))
        codes = ["1", *(_COLOURS[link.type] for link in result.links)]
        lines += [
            paint(line, code)
            for row, code in zip(_table(rows, width), codes, strict=True)
            for line in row
        ]
        lines.append("")
    findings = [
        (
            x.a or "-",
            x.b or "-",
            kind_name(x),
            "" if x.confidence is None else f"{x.confidence:.2f}",
        )
        for x in merged_differences(result)
    ]
    findings += [(x.a, x.b, "reworded", f"{x.confidence:.2f}") for x in result.rewordings]
    if findings:
        rows = [("A", "B", "Change", "Confidence"), *(tuple(map(flat, row)) for row in findings)]
        lines += [
            paint(line, "1" * (not n)) for n, row in enumerate(_table(rows, width)) for line in row
        ]
        lines.append("")
    shares = f"matched: {result.coverage.a:.0%} of A, {result.coverage.b:.0%} of B"
    lines.append(f"Similarity {result.similarity:.1f} of 5 ({shares})")
    if result.verdict:
        verdict = paragraph("", f"{verdict_name(result)} ({chances(result)})")
        lines.append(paint(verdict, _VERDICT_COLOURS[result.verdict]))
    return "\n".join([*lines, paint(paragraph("", result.summary), "1")])


def _table(rows: list[tuple[str, ...]], width: int) -> list[list[str]]:
    """The lines of each row. The two columns of phrases wrap."""
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    room = max(12, (width - sum(widths[2:]) - 4 * len(_GAP)) // 2)
    wrapped = [
        [textwrap.wrap(cell, room) if i < 2 else [cell] for i, cell in enumerate(row)]
        for row in rows
    ]
    widths = [
        max(display_width(part) for row in wrapped for part in row[i] or [""])
        for i in range(len(widths))
    ]

    def line(cells: tuple[str, ...]) -> str:
        padding = [
            " " * (size - display_width(cell)) for cell, size in zip(cells, widths, strict=True)
        ]
        return _GAP.join(
            c + p if i < 3 else p + c for i, (c, p) in enumerate(zip(cells, padding, strict=True))
        ).rstrip()

    return [[line(cells) for cells in zip_longest(*row, fillvalue="")] for row in wrapped]
