"""The result of comparing two versions of a document."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from vrnn_jax.explanation import DifferenceKind
from vrnn_jax.results.common import Original, Quote, Result
from vrnn_jax.results.errors import ConfigError
from vrnn_jax.results.messages import Setting

ChangeKind = Literal["changed", "added", "removed", "reworded", "moved", "formatting"]
EditKind = DifferenceKind | Literal["reworded"]
CHANGE_KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)
OF_MEANING: tuple[ChangeKind, ...] = ("changed", "added", "removed")  # They change what it says.
Affected = Literal["amount", "time", "duty", "negation", "party", "scope"]
AFFECTED: tuple[Affected, ...] = get_args(Affected)
REDLINE_AUTHOR = "vrnn-jax"
_LONGEST_AUTHOR = 255  # Characters. The name is repeated on every tracked change.


@dataclass(frozen=True)
class RedlineOptions:
    """Whose name is on a Word redline's changes and comments, and whether it has comments."""

    author: str = REDLINE_AUTHOR
    comments: bool = True

    def __post_init__(self) -> None:
        name = self.author
        if not (isinstance(name, str) and name.strip() and len(name) <= _LONGEST_AUTHOR):
            raise ConfigError(
                Setting("author"), f" must be a name of 1 to {_LONGEST_AUTHOR} characters"
            )


def in_order(affected: Collection[str]) -> tuple[Affected, ...]:
    """Those of `AFFECTED` that are among these."""
    return tuple(name for name in AFFECTED if name in affected)


@dataclass(frozen=True)
class Edit:
    """Words that differ within a change. A side is None where words are only added or removed."""

    kind: EditKind
    a: Quote | None
    b: Quote | None
    starts: tuple[int, int] = field(repr=False)  # Even on a missing side, to show it inline.
    meaning_changed: float | None = None  # A probability. Older stored results lack it.


@dataclass(frozen=True)
class Change:
    """A passage that differs between the old version, `a`, and the new one, `b`."""

    kind: ChangeKind
    meaning_changed: float  # A probability.
    a: Quote | None
    b: Quote | None
    edits: tuple[Edit, ...] = ()
    doubtful: bool = False  # It is called changed because it could not be called the same.
    section: str = ""  # As the new version names it, if that has it.
    whole_section: bool = False  # All of that section was added, or removed.
    reason: str = ""  # Why it is a change, where its words don't show that.
    affects: tuple[Affected, ...] = ()  # What a change of meaning touches.
    place: str = ""  # As a reader would cite it, such as "Copyright, clause 2".

    @property
    def is_unread(self) -> bool:
        """It lies outside the two texts. Its quotes are empty, and its reason says what it is."""
        return not any(side and side.text for side in (self.a, self.b))

    @property
    def cell(self) -> str:
        """In a table, its row and the columns of the edits that make it what it is."""
        row = self.b or self.a
        edits = [edit for edit in self.edits if edit.kind != "reworded"] or self.edits
        sides = (edit.b or edit.a for edit in edits)
        columns = dict.fromkeys(name for side in sides if side for name in side.columns)
        return row.cell(list(columns) or None) if row else ""


def _listed(edit: Edit | Change) -> str:
    if isinstance(edit, Change) and edit.is_unread:
        return f"{edit.kind}: {edit.reason}"
    *others, last = (side for side in (edit.a, edit.b) if side)
    sides = " -> ".join([*(side.text for side in others), last.with_its_cell])
    return f"{edit.kind}: {sides}"


@dataclass(frozen=True, kw_only=True)
class Diff(Result):
    """Every change from the old version, `a`, to the new one, `b`."""

    columns = (
        "vrnn_meaning_changed",
        *(f"vrnn_{kind}" for kind in CHANGE_KINDS),
        "vrnn_edits",
        "vrnn_error",
        "vrnn_warnings",
        "vrnn_affects",
    )

    meaning_changed: float | None = None
    changes: tuple[Change, ...] = ()
    a: Original = Original()
    b: Original = Original()
    filtered_by: tuple[Affected, ...] = ()  # What `only` was asked for.
    left_out: tuple[Change, ...] = field(default=(), repr=False)  # What `only` did not keep.
    # The two documents, for the Word redline. They are no part of a stored result.
    versions: tuple[Any, ...] = field(default=(), repr=False, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "versions"}

    def only(self, *affected: Affected) -> "Diff":
        """The result with only the changes that affect one of these, such as "amount" or "duty".

        A difference in something that could not be read stays, since it may affect anything. So
        does every change of meaning in another language than English.
        """
        if not affected or not set(affected) <= set(AFFECTED):
            given = ",".join(map(str, affected))
            raise ConfigError(Setting("only", given), f" must be among {', '.join(AFFECTED)}")
        if self.error:
            return self

        def is_kept(change: Change) -> bool:
            is_unlabelled = change.is_unread or self.language != "en"
            may_affect_anything = is_unlabelled and change.kind in OF_MEANING
            return may_affect_anything or not set(affected).isdisjoint(change.affects)

        kept = tuple(filter(is_kept, self.changes))
        return replace(
            self,
            meaning_changed=max((change.meaning_changed for change in kept), default=0.0),
            changes=kept,
            filtered_by=in_order(affected),
            left_out=(*self.left_out, *(change for change in self.changes if not is_kept(change))),
        )

    @property
    def affects(self) -> tuple[Affected, ...]:
        """All that its changes affect."""
        return in_order({name for change in self.changes for name in change.affects})

    def to_docx(self, *, author: str = REDLINE_AUTHOR, comments: bool = True) -> bytes:
        """The new version as a Word file, with tracked changes and comments by `author`.

        Raises InputError, naming the place, if Word can't track a change.
        """
        from vrnn_jax.render.word.saving import tracked_docx

        return tracked_docx(self, RedlineOptions(author, comments))

    @property
    def outcomes(self) -> set[str]:
        """The kinds of its changes, which are what `--fail_on` looks for."""
        return {change.kind for change in self.changes}

    def _cells(self) -> dict[str, object]:
        counts = Counter(change.kind for change in self.changes)
        meaning_first = sorted(self.changes, key=lambda change: change.kind not in OF_MEANING)
        edits = (edit for change in meaning_first for edit in change.edits or (change,))
        return {
            "vrnn_meaning_changed": self.meaning_changed,
            **{f"vrnn_{kind}": counts[kind] for kind in CHANGE_KINDS},
            "vrnn_edits": "; ".join(map(_listed, edits)),
            "vrnn_affects": ", ".join(self.affects),
        }
