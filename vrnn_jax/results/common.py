"""What the results of all the jobs on documents share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, ClassVar

from vrnn_jax.explanation import FORMAT_VERSION, Meta, RowError, json_value


@dataclass(frozen=True)
class Original:
    """A document's text, which spans index, and its file's name."""

    text: str = ""
    name: str | None = None


@dataclass(frozen=True)
class Quote:
    text: str
    span: tuple[int, int]
    location: Mapping[str, int] = field(hash=False)  # One of line, paragraph and page, from 1.
    # The labels that it stands under, outermost first. Older pickles fall back on the default.
    context: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def where(self) -> str:
        return "".join(f"{unit} {number}" for unit, number in self.location.items())


def _as_json(value: Any) -> Any:
    if is_dataclass(value):
        return {x.name: _as_json(getattr(value, x.name)) for x in fields(value) if x.repr}
    return [_as_json(x) for x in value] if isinstance(value, tuple) else json_value(value)


@dataclass(frozen=True, kw_only=True)
class Result:
    """When `error` is set, the pair could not be read, and the other fields are empty."""

    columns: ClassVar[tuple[str, ...]]

    model: str
    id: str = "1"
    error: RowError | None = None
    meta: Mapping[str, Any] = field(default_factory=Meta, hash=False)
    warnings: tuple[str, ...] = ()

    @property
    def format_version(self) -> int:
        return FORMAT_VERSION

    def _cells(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def _later_cells(self) -> tuple[Any, ...]:
        """Of the columns after the error and the warnings."""
        return ()

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format=json` prints."""
        if self.error:
            return {"id": self.id, "error": _as_json(self.error)}
        return {"format_version": FORMAT_VERSION} | _as_json(self)

    def to_row(self) -> dict[str, Any]:
        """The columns that `--format=csv` adds."""
        if self.error:
            return dict.fromkeys(self.columns) | {
                "vrnn_error": f"line {self.error.line}: {self.error.message}"
            }
        cells = (*self._cells(), None, " ".join(self.warnings), *self._later_cells())
        return dict(zip(self.columns, cells, strict=True))

    def __str__(self) -> str:
        from vrnn_jax.render.writers import format_result

        return format_result(self)

    def _repr_html_(self) -> str:
        from vrnn_jax.render.page import page_parts

        return "".join(page_parts([self], fragment=True))
