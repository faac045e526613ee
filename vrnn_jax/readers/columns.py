"""Works out which columns of a table hold the texts."""

import re
from collections.abc import Sequence

from vrnn_jax.errors import InputError

_STEM = r"(?:sentence|sent|text|s|question|q|phrase|string|doc|version|)"
_NUMBERED = (re.compile(_STEM + "[1a]"), re.compile(_STEM + "[2b]"))
_BY_ROLE = (
    re.compile(
        r"(?:reference|ref|source|src|original|premise|before|old|left|first|expected|gold|model|correct|document|article)(?:text|sentence|answer)?"
    ),
    re.compile(
        r"(?:student|candidate|generated|predicted|)(?:answer|response|summary|text)(?<!^text)|(?:hypothesis|candidate|after|new|right|second|target|revised|revision|edited|rewrite|output|prediction|paraphrase|claim|actual)(?:text|sentence)?"
    ),
)
_LONE = re.compile(r"(?:text|sentence|answer|response)s?")
_NUMBER = re.compile(r"[-+\d.,:/%\s]*|true|false", re.IGNORECASE)


def key(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


def id_column(names: Sequence[object]) -> int | None:
    return next((i for i, name in enumerate(names) if key(name) == "id"), None)


def _ambiguous(names: Sequence[object], count: int, why: str) -> InputError:
    listed = ", ".join(f"{i} ({name})" for i, name in enumerate(names, 1))
    example = "--columns=NAME" if count == 1 else "--columns=NAME,NAME"
    return InputError(
        f"{why}. Say which with {example} (columns= in Python), by name or by number: {listed}"
    )


def matches_by_name(names: Sequence[object], count: int) -> list[list[int]] | None:
    """For each wanted text, the columns whose header is a usual name for it."""
    options = [_NUMBERED, _BY_ROLE] if count == 2 else [_BY_ROLE[1:], _NUMBERED[1:], (_LONE,)]
    for patterns in options:
        found = [
            [i for i, name in enumerate(names) if pattern.fullmatch(key(name))]
            for pattern in patterns
        ]
        if all(found):
            return found
    return None


def chosen_columns(names: Sequence[object], wanted: Sequence[object], count: int) -> list[int]:
    """The user's choice: names in any letter case, or positions from 1."""
    if len(wanted) != count:
        raise InputError(
            f"--columns takes {'one column with --reference' if count == 1 else 'two columns'}, not {len(wanted)}"
        )
    positions = []
    for one in wanted:
        found = [i for i, name in enumerate(names) if name == one] or [
            i for i, name in enumerate(names) if key(name) == key(one)
        ]
        if not found and str(one).isdecimal() and 1 <= int(str(one)) <= len(names):
            found = [int(str(one)) - 1]
        if len(found) != 1:
            raise _ambiguous(
                names, count, f"there is {'more than one' if found else 'no'} column {one!r}"
            )
        positions += found
    if len(set(positions)) < count:
        raise _ambiguous(names, count, "--columns names one column twice")
    return positions


def text_columns(
    names: Sequence[object],
    sample: Sequence[Sequence[object]],
    count: int,
    wanted: Sequence[object] | None,
) -> list[int]:
    """By the user's choice, else by header, else as the only columns that hold words."""
    if wanted is not None:
        return chosen_columns(names, wanted, count)
    if found := matches_by_name(names, count):
        if any(len(positions) > 1 for positions in found):
            raise _ambiguous(names, count, "several columns could hold the texts")
        return [positions[0] for positions in found]
    candidates = [i for i in range(len(names)) if i != id_column(names)]
    if len(candidates) > count:
        candidates = [
            i
            for i in candidates
            if any(i < len(row) and not _NUMBER.fullmatch(str(row[i])) for row in sample)
        ]
    if len(candidates) < count:
        raise InputError(
            f"found {len(candidates)} of the {count} columns of text that are needed. To check one "
            "column against one text, use --reference; or name the columns with --columns"
        )
    if len(candidates) > count:
        raise _ambiguous(names, count, "can't tell which columns hold the texts")
    if count == 2 and _contradicts_names([key(names[i]) for i in candidates]):
        raise _ambiguous(names, count, "the header names one text and not the other")
    return candidates


def _contradicts_names(keys: Sequence[str]) -> bool:
    """As when `sentence1` is missing, and the column after `sentence2` would be taken for B."""
    numbered = any(pattern.fullmatch(name) for pattern in _NUMBERED for name in keys)
    return numbered or bool(_BY_ROLE[1].fullmatch(keys[0]) or _BY_ROLE[0].fullmatch(keys[1]))
