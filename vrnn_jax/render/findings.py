"""Groups a diff's changes into what a person works through: sections, and findings in them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from vrnn_jax.results.changes import CHANGE_KINDS, OF_MEANING, Change, Diff

_THROUGHOUT = 3  # Changes with one replacement, from which on it is shown once.

Numbered = tuple[int, Change]  # With its place in the result.


class Finding(NamedTuple):
    scope: Literal["one", "section", "throughout"]
    changes: list[Numbered]

    @property
    def first(self) -> Change:
        return self.changes[0][1]


class SectionFindings(NamedTuple):
    name: str
    findings: list[Finding]

    @property
    def summary(self) -> str:
        if [x.scope for x in self.findings] == ["section"]:
            return self.findings[0].first.kind
        counts = Counter[str]()
        for finding in self.findings:
            counts[finding.first.kind] += 1 if finding.scope == "section" else len(finding.changes)
        return ", ".join(f"{counts[kind]} {kind}" for kind in CHANGE_KINDS if counts[kind])


def replacement_of(change: Change) -> tuple[str, str] | None:
    """The one replacement that makes the change, if there is no other edit of its weight."""
    edits = [x for x in change.edits if x.kind != "reworded" or change.kind == "reworded"]
    texts = {(x.a.text if x.a else "", x.b.text if x.b else "") for x in edits}
    return texts.pop() if len(texts) == 1 and not change.reason else None


def _in_a_section(changes: Iterable[Numbered]) -> list[Finding]:
    findings = list[Finding]()
    for (_, is_whole), run in groupby(changes, lambda x: (x[1].kind, x[1].whole_section)):
        own = list(run)
        findings += (
            [Finding("section", own)]
            if is_whole and own[1:]
            else [Finding("one", [x]) for x in own]
        )
    return findings


def sections_of(result: Diff, of_meaning: bool) -> list[SectionFindings]:
    """Replacements that were made throughout come first, as a section of their own."""
    changes = [x for x in enumerate(result.changes) if (x[1].kind in OF_MEANING) == of_meaning]
    alike = defaultdict[Hashable, list[Numbered]](list)
    for numbered in changes:
        alike[replacement_of(numbered[1])].append(numbered)
    repeated = [own for key, own in alike.items() if key and len(own) >= _THROUGHOUT]
    shown = {number for own in repeated for number, _ in own}
    rest = groupby((x for x in changes if x[0] not in shown), lambda x: x[1].section)
    throughout = SectionFindings("Throughout", [Finding("throughout", own) for own in repeated])
    return [throughout] * bool(repeated) + [
        SectionFindings(name, _in_a_section(own)) for name, own in rest
    ]


def title_of(finding: Finding) -> str:
    """Of one that holds several changes."""
    count = len(finding.changes)
    if finding.scope == "section":
        return f"the whole section was {finding.first.kind} ({count} statements)"
    old, new = replacement_of(finding.first) or ("", "")
    said = (
        f'"{old}" became "{new}"'
        if old and new
        else f'"{old or new}" was {"dropped" if old else "added"}'
    )
    return f"{said} in {count} statements"
