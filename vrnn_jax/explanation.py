"""The typed, immutable result of explaining two texts."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args

FORMAT_VERSION = 1
Verdict = Literal["same", "unsure", "different"]
DifferenceKind = Literal["opposite", "changed", "more_specific", "more_general", "added", "omitted"]
DIFFERENCE_KINDS: tuple[DifferenceKind, ...] = get_args(DifferenceKind)
_KIND_OF_LINK: dict[str, DifferenceKind] = {
    "OPPO": "opposite",
    "SPE1": "more_general",
    "SPE2": "more_specific",
}
DOUBTFUL = 0.6  # A finding of less confidence is worded as doubtful.
COLUMNS = tuple(
    f"vrnn_{name}"
    for name in (
        "similarity", "coverage_a", "coverage_b", "differences", "summary", "error",
        "verdict", "same_meaning", "a_to_b", "b_to_a", "rewordings", "warnings",
    )
)  # fmt: skip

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
    tokens: tuple[tuple[int, int], ...] = ()  # Spans.

    def token(self, number: int) -> str:
        return self.text[slice(*self.tokens[number])]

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
    def kind(self) -> DifferenceKind | None:
        """The difference that the link makes, as b relative to a."""
        if self.type == "EQUI":
            return "changed" if self.tags else None
        return _KIND_OF_LINK.get(self.type, "changed")


@dataclass(frozen=True)
class Difference:
    kind: DifferenceKind
    a: str | None
    b: str | None
    confidence: float | None = None  # That the meaning does differ here.

    @property
    def doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < DOUBTFUL


@dataclass(frozen=True)
class Rewording:
    a: str
    b: str
    confidence: float  # That the two mean the same here.


@dataclass(frozen=True)
class WordLink:
    a: int  # Token numbers.
    b: int
    confidence: float


class Entailment(NamedTuple):
    a_to_b: float  # The probability that b follows from a.
    b_to_a: float


@dataclass(frozen=True)
class RowError:
    line: int
    message: str
    texts: tuple[str, ...] = field(default=(), repr=False, compare=False)  # The row's, in short.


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


def json_value(value: Any) -> Any:
    """A user's own value as JSON can hold it: a date in ISO form, and anything odd as its text."""
    if isinstance(value, Mapping):
        return {str(key): json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_value(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return json_value(value.tolist()) if hasattr(value, "tolist") else str(value)


def _fields(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def _listed(difference: Difference) -> str:
    phrases = " -> ".join(filter(None, (difference.a, difference.b)))
    return f"{'perhaps ' * difference.doubtful}{difference.kind}: {phrases}"


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """When `error` is set, the pair could not be explained and `similarity` is None."""

    columns = COLUMNS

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
    # Pickles of release 1 lack the fields below, and fall back on these defaults.
    verdict: Verdict | None = None
    same_meaning: float | None = None
    entailment: Entailment | None = None
    word_links: tuple[WordLink, ...] | None = None
    rewordings: tuple[Rewording, ...] = ()
    warnings: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format=json` prints."""
        if self.error:
            return {
                "id": self.id,
                "error": {"line": self.error.line, "message": self.error.message},
            }
        a, b = (
            {
                "text": side.text,
                "chunks": [{"text": c.text, "span": list(c.span)} for c in side.chunks],
                "tokens": [list(span) for span in side.tokens],
            }
            for side in (self.a, self.b)
        )
        return {
            "format_version": FORMAT_VERSION, "model": self.model, "id": self.id, "error": None,
            "meta": json_value(self.meta), "similarity": self.similarity,
            "coverage": self.coverage._asdict(), "a": a, "b": b,
            "links": [vars(x) | {"a": list(x.a), "b": list(x.b), "tags": list(x.tags)} for x in self.links],
            "unaligned": {"a": list(self.unaligned.a), "b": list(self.unaligned.b)},
            "differences": [_fields(x) for x in self.differences],
            "summary": self.summary, "verdict": self.verdict, "same_meaning": self.same_meaning,
            "entailment": self.entailment and self.entailment._asdict(),
            "word_links": None if self.word_links is None else [_fields(x) for x in self.word_links],
            "rewordings": [_fields(x) for x in self.rewordings], "warnings": list(self.warnings),
        }  # fmt: skip

    def to_row(self) -> dict[str, Any]:
        """The columns that `--format=csv` adds."""
        if self.error:
            return dict.fromkeys(COLUMNS) | {
                "vrnn_error": f"line {self.error.line}: {self.error.message}"
            }
        differences = "; ".join(map(_listed, self.differences))
        reworded = "; ".join(f"{x.a} -> {x.b}" for x in self.rewordings)
        judged = (self.verdict, self.same_meaning, *(self.entailment or (None, None)))
        cells = (
            self.similarity,
            *self.coverage,
            differences,
            self.summary,
            None,
            *judged,
            reworded,
            " ".join(self.warnings),
        )
        return dict(zip(COLUMNS, cells, strict=True))

    def __str__(self) -> str:
        from vrnn_jax.render.writers import format_result

        return format_result(self)

    def _repr_html_(self) -> str:
        from vrnn_jax.render.page import page_parts

        return "".join(page_parts([self], fragment=True))
