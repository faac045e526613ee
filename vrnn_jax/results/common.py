"""What the results of all the jobs on documents share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from vrnn_jax.explanation import FORMAT_VERSION, Meta, RowError, json_value

DecidedBy = Literal["rule", "judge", "second_opinion"]

_LONGEST_LABEL = 70  # Characters. A lead-in may be a whole sentence, which would fill the line.
_ELLIPSIS = "..."
BETWEEN_HEADERS = " / "  # In the name of a column that has several.


def short_label(label: str) -> str:
    if len(label) <= _LONGEST_LABEL:
        return label
    return label[: _LONGEST_LABEL - len(_ELLIPSIS)] + _ELLIPSIS


class RowCell(NamedTuple):
    span: tuple[int, int]
    columns: range


class TableRow(NamedTuple):
    """Where a row of a table is in a text. A line that only rules others off has no cells."""

    span: tuple[int, int]
    table: int  # Rows of one table share this.
    cells: tuple[RowCell, ...]
    is_header: bool


@dataclass(frozen=True)
class Original:
    """A document's text, which spans index, and its file's name."""

    text: str = ""
    name: str | None = None
    rows: tuple[TableRow, ...] = field(default=(), repr=False, compare=False)  # For pages.


@dataclass(frozen=True)
class Quote:
    """A stretch of a document: its words, its half-open span in code points, and its place."""

    text: str
    span: tuple[int, int]
    # One of line, paragraph and page, from 1. A workbook has sheet and cell too.
    location: Mapping[str, int | str] = field(hash=False)
    # The labels that it stands under, outermost first.
    context: tuple[str, ...] = field(default=(), kw_only=True)
    # In a table: its row's first cell, and the name or else the number of each of its own columns.
    row: str | None = field(default=None, kw_only=True)
    columns: tuple[str, ...] = field(default=(), kw_only=True)

    def cell(self, columns: Sequence[str] | None = None) -> str:
        """Its place in a table, as in 'row "Keys", column "Fee"'. It is empty outside of one.

        Without `columns`, a column is named only if the quote lies in one.
        """
        if self.row is None:
            return ""
        if columns is None:
            columns = self.columns if len(self.columns) == 1 else ()
        row = f'row "{short_label(self.row)}"'
        names = ", ".join(f'"{short_label(name)}"' for name in columns)
        return f"{row}, column{'s' if len(columns) > 1 else ''} {names}" if names else row

    @property
    def with_its_cell(self) -> str:
        """Its words, and after them its place if that is in a table."""
        return f"{self.text} [{self.cell()}]" if self.row else self.text

    @property
    def where(self) -> str:
        """The location in words, such as "page 3" or "sheet Fees, cell B2"."""
        if "sheet" in self.location:
            named = (unit for unit in ("sheet", "cell") if unit in self.location)
            return ", ".join(f"{unit} {self.location[unit]}" for unit in named)
        return "".join(f"{unit} {number}" for unit, number in self.location.items())


@dataclass(frozen=True)
class Consultation:
    """Says that some of a pair's text went to a second opinion, and where."""

    url: str
    model: str
    asked: int  # Claims or key points. A reply from the cache counts too.
    error: str | None = None  # Why some of them got no answer.

    def __str__(self) -> str:
        return f"Text was sent for a second opinion to {self.model} at {self.url}."


def _as_json(value: object) -> Any:
    """A dataclass becomes an object, without the fields that its repr hides."""
    if is_dataclass(value):
        names = (member.name for member in fields(value) if member.repr)
        return {name: _as_json(getattr(value, name)) for name in names}
    if isinstance(value, tuple):
        return [_as_json(item) for item in value]
    return json_value(value)


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a job says of one pair. When `error` is set, the pair could not be read, and the
    job's own fields are empty."""

    columns: ClassVar[tuple[str, ...]]  # The keys of `to_row`, in order.

    model: str
    id: str = "1"
    error: RowError | None = None
    meta: Mapping[str, Any] = field(default_factory=Meta, hash=False)
    warnings: tuple[str, ...] = ()
    language: str = "en"

    @property
    def format_version(self) -> int:
        return FORMAT_VERSION

    def _cells(self) -> dict[str, object]:
        """The values of the job's own columns."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format=json` prints."""
        if self.error:
            return {"id": self.id, "error": _as_json(self.error)}
        return {"format_version": FORMAT_VERSION} | _as_json(self)

    def to_row(self) -> dict[str, Any]:
        """The columns that `--format=csv` adds."""
        blank = dict.fromkeys(self.columns)
        if self.error:
            return blank | {"vrnn_error": f"line {self.error.line}: {self.error.message}"}
        return blank | self._cells() | {"vrnn_warnings": " ".join(self.warnings)}

    def __str__(self) -> str:
        from vrnn_jax.render.writers import format_result

        return format_result(self)

    def _repr_html_(self) -> str:
        from vrnn_jax.render.page import page_parts

        return "".join(page_parts([self], fragment=True))
