"""A check, a diff or a mark for the terminal: what matters first, and the rest in short."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator

from vrnn_jax.render.names import (
    change_name,
    check_headline,
    diff_headline,
    percent,
    place_of,
    places_of,
    problem_name,
    source_of,
)
from vrnn_jax.render.plain import flat, painted, printable
from vrnn_jax.render.redline import inline
from vrnn_jax.results.changes import OF_MEANING, Change, Diff
from vrnn_jax.results.claims import Check
from vrnn_jax.results.marks import Mark

_COLOURS = {
    "supported": "32", "contradicted": "31", "unsupported": "35", "unsure": "33",
    "changed": "33", "added": "32", "removed": "31",
    "correct": "32", "partial": "33", "contradictory": "31", "incorrect": "35", "given": "32", "missed": "35",
}  # fmt: skip
_OLD, _NEW = "31", "32"
_CONTEXT = 3  # Words around each edit of a change that keeps the meaning.


def _wrapped(label: str, text: str, width: int) -> str:
    return textwrap.fill(
        flat(text), width, initial_indent=label, subsequent_indent=" " * len(label)
    )


def format_check(result: Check, colour: bool, width: int) -> str:
    lines = []
    for claim in result.faulty:
        heading = flat(
            f"{claim.verdict.upper()}, {place_of(claim)} (support {percent(claim.support or 0)})"
        )
        lines += [
            painted(heading, f"1;{_COLOURS[claim.verdict]}", colour),
            _wrapped("  ", claim.text, width),
        ]
        for problem in claim.problems:
            there = f'the source has "{problem.a.text}"' if problem.a else "not in the source"
            said = f'"{problem.b.text}": {there} ({problem_name(problem)})'
            lines.append(painted(_wrapped("  - ", said, width), "1", colour))
        lines += [
            _wrapped("  > ", f"{x.text} [{source_of(result, x)}]", width) for x in claim.evidence
        ]
        lines.append("")
    headline = _wrapped("", check_headline(result), width)
    return "\n".join([*lines, painted(headline, f"1;{_COLOURS[str(result.verdict)]}", colour)])


def _shortened(text: str, keep_start: bool, keep_end: bool) -> str:
    words = list(re.finditer(r"\S+", text))
    if len(words) <= 2 * _CONTEXT + 1:
        return text
    start, end = text[: words[_CONTEXT].start()], text[words[-_CONTEXT - 1].end() :]
    return f"{start * keep_start}...{end * keep_end}"


def _marked_up(change: Change) -> Iterator[tuple[str, str | None]]:
    """As `git diff --word-diff` does, so that it reads without colour too."""
    pieces = inline(change)
    for number, (old, new, kind) in enumerate(pieces):
        if kind is None:
            text, whole = max(old, new, key=len), change.kind in (*OF_MEANING, "moved")
            yield text if whole else _shortened(text, number > 0, number + 1 < len(pieces)), None
        for text, marks, code in ((old, "[--]", _OLD), (new, "{++}", _NEW)):
            if kind and text.strip():
                before, after = (" " * end.isspace() for end in (text[0], text[-1]))
                yield before + marks[:2] + text.strip() + marks[2:] + after, code


def _redline(change: Change, colour: bool, width: int) -> str:
    lines, used, spaced = [" "], 1, True
    for text, paint in _marked_up(change):
        for gap, word in re.findall(r"(\s*)(\S+)", text):
            space = " " * (spaced or bool(gap))
            if space and used > 1 and used + 1 + len(word) > width:
                lines.append(" ")
                used = 1
            lines[-1] += space + painted(printable(word), paint, colour)
            used, spaced = used + len(space + word), False
        spaced = spaced or text[-1:].isspace()
    return "\n".join(lines)


def format_diff(result: Diff, colour: bool, width: int) -> str:
    lines = []
    counts = Counter(change.kind in OF_MEANING for change in result.changes)
    for matters, title in ((True, "Changes of meaning"), (False, "The same meaning")):
        lines += [painted(f"{title} ({counts[matters]})", "1;4", colour), ""] * bool(
            counts[matters]
        )
        for change in (x for x in result.changes if (x.kind in OF_MEANING) == matters):
            places = flat(places_of(change))
            code = f"1;{_COLOURS[change.kind]}" if matters else "2"
            lines += [
                painted(f"{change_name(change)}, {places}", code, colour),
                _redline(change, colour, width),
            ]
            lines += [""] * matters
    if counts[False]:
        lines.append("")
    return "\n".join([*lines, painted(_wrapped("", diff_headline(result), width), "1", colour)])


def format_mark(result: Mark, colour: bool, width: int) -> str:
    lines = [_wrapped("", result.b.text, width) or "(blank)"]
    for point in result.points:
        said = f' <- "{point.b.text}"' if point.b else ""
        line = _wrapped(f"  {point.verdict:<14}", point.text + said, width)
        lines.append(painted(line, _COLOURS[point.verdict], colour))
    review = " Read this one yourself." * result.needs_review
    headline = (
        f"{str(result.verdict).capitalize()}, mark {result.mark:.2f}. {result.feedback}{review}"
    )
    code = f"1;{_COLOURS[str(result.verdict)]}"
    return "\n".join([*lines, painted(_wrapped("", headline, width), code, colour)])
