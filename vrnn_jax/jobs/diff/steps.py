"""Finds the steps of a procedure that have changed places.

The syntax model's parts of speech tell a command from a statement.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from vrnn_jax.documents.model import Role
from vrnn_jax.documents.sections import numbered_lists
from vrnn_jax.jobs.diff.pairing import Pairing
from vrnn_jax.jobs.diff.settings import SETTINGS
from vrnn_jax.jobs.diff.version import Version
from vrnn_jax.text.language import is_english
from vrnn_jax.text.word_diff import common_pairs

AreCommands = Callable[[Sequence[str]], list[bool]]

_Series = tuple[str, int]  # "list" or "paragraph", and the number of its first block.


def reordered_steps(
    a: Version, b: Version, pairings: Sequence[Pairing], are_commands: AreCommands
) -> Iterator[Pairing]:
    """The pairs that are out of order in a numbered list, or a paragraph, of commands."""
    old_series, new_series = _series(a), _series(b)
    by_series = defaultdict[tuple[_Series, _Series], list[Pairing]](list)
    for pairing in pairings:
        if pairing.a and pairing.b:
            old, new = old_series[pairing.a[0]], new_series[pairing.b[0]]
            if old and new:
                by_series[old, new].append(pairing)
    for (_, (kind, _)), steps in by_series.items():
        old_places = [step.a.start for step in steps]
        if old_places == sorted(old_places):
            continue
        # The parser knows only English. In another language, any numbered list may be a procedure.
        if not (_is_a_procedure(b, steps, are_commands) if is_english() else kind == "list"):
            continue
        in_order = {n for n, _ in common_pairs(old_places, sorted(old_places))}
        displaced = [step for n, step in enumerate(steps) if n not in in_order]
        yield from [step for step in steps if step.moved] or displaced


def _series(version: Version) -> list[_Series | None]:
    """For each statement, the numbered list or else the paragraph whose order it follows."""
    series: dict[int, _Series] = {
        number: ("paragraph", number)
        for number, block in enumerate(version.document.blocks)
        if block.role is Role.PARAGRAPH
    }
    for items in numbered_lists(version.document):
        series |= dict.fromkeys(items, ("list", items[0]))
    return [series.get(block) for block in version.blocks]


def _is_a_procedure(new: Version, steps: Sequence[Pairing], are_commands: AreCommands) -> bool:
    asked = steps[: SETTINGS.most_steps_parsed]
    commands = are_commands([new.part(step.b).live for step in asked])
    return sum(commands) >= SETTINGS.least_command_share * len(commands)
