"""The typed, immutable result of explaining two texts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

FORMAT_VERSION = 1
DIFFERENCE_KINDS = ("opposite", "changed", "more_specific", "more_general", "added", "omitted")
COLUMNS = tuple(
    f"vrnn_{name}"
    for name in ("similarity", "coverage_a", "coverage_b", "differences", "summary", "error")
)

T = TypeVar("T")


class Sides(NamedTuple, Generic[T]):
    a: T
    b: T


@dataclass(frozen=True)
class Chunk:
    text: str
    span: tuple[int, int]  # Half-open, in code points.


@dataclass(frozen=True)
class Text:
    text: str = ""
    chunks: tuple[Chunk, ...] = ()

    def runs(self, chunks: tuple[int, ...]) -> list[str]:
        """The text of each run of neighbouring chunks."""
        firsts = (self.chunks[i].span[0] for i in chunks if i - 1 not in chunks)
        lasts = (self.chunks[i].span[1] for i in chunks if i + 1 not in chunks)
        return [self.text[start:stop] for start, stop in zip(firsts, lasts, strict=True)]

    def phrase(self, chunks: tuple[int, ...]) -> str:
        return " ... ".join(self.runs(chunks))


@dataclass(frozen=True)
class Link:
    a: tuple[int, ...]  # Chunk numbers.
    b: tuple[int, ...]
    type: str
    tags: tuple[str, ...]
    score: int
    confidence: float  # That both the link and its type are right.

    @property
    def kind(self) -> str | None:
        """The difference that the link makes, as b relative to a."""
        if self.type == "EQUI":
            return "changed" if self.tags else None
        return {"OPPO": "opposite", "SPE1": "more_general", "SPE2": "more_specific"}.get(
            self.type, "changed"
        )


@dataclass(frozen=True)
class Difference:
    kind: str
    a: str | None
    b: str | None


@dataclass(frozen=True)
class RowError:
    line: int
    message: str


class Meta(Mapping[str, Any]):
    """A read-only mapping that, unlike MappingProxyType, can be pickled."""

    def __init__(self, values: Mapping[str, Any] | None = None):
        self._values = dict(values or {})

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """When `error` is set, the pair could not be explained and `similarity` is None."""

    model: str
    id: str = "1"
    error: RowError | None = None
    meta: Mapping[str, Any] = field(default_factory=Meta, hash=False)
    similarity: float | None = None
    coverage: Sides[float] = Sides(0.0, 0.0)
    a: Text = Text()
    b: Text = Text()
    links: tuple[Link, ...] = ()
    unaligned: Sides[tuple[int, ...]] = Sides[tuple[int, ...]]((), ())
    differences: tuple[Difference, ...] = ()
    summary: str = ""
    probabilities: tuple[tuple[float, ...], ...] = field(
        default=(), repr=False
    )  # [chunk of a][of b]

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format=json` prints."""
        if self.error:
            return {"id": self.id, "error": dict(vars(self.error))}
        a, b = (
            {
                "text": side.text,
                "chunks": [{"text": c.text, "span": list(c.span)} for c in side.chunks],
            }
            for side in (self.a, self.b)
        )
        return {
            "format_version": FORMAT_VERSION, "model": self.model, "id": self.id, "error": None,
            "meta": dict(self.meta), "similarity": self.similarity,
            "coverage": self.coverage._asdict(), "a": a, "b": b,
            "links": [vars(x) | {"a": list(x.a), "b": list(x.b), "tags": list(x.tags)} for x in self.links],
            "unaligned": {"a": list(self.unaligned.a), "b": list(self.unaligned.b)},
            "differences": [dict(vars(difference)) for difference in self.differences],
            "summary": self.summary,
        }  # fmt: skip

    def to_row(self) -> dict[str, Any]:
        """The columns that `--format=csv` adds."""
        if self.error:
            return dict.fromkeys(COLUMNS) | {
                "vrnn_error": f"line {self.error.line}: {self.error.message}"
            }
        listed = "; ".join(
            f"{d.kind}: {' -> '.join(filter(None, (d.a, d.b)))}" for d in self.differences
        )
        return dict(
            zip(COLUMNS, (self.similarity, *self.coverage, listed, self.summary, None), strict=True)
        )

    def __str__(self) -> str:
        from vrnn_jax.render.terminal import format_explanation

        return format_explanation(self)

    def _repr_html_(self) -> str:
        from vrnn_jax.render.page import page_parts

        return "".join(page_parts([self], fragment=True))
