"""The typed, immutable result of explaining two texts, and the parts that all results share.

Users' pickles name this module, so it lies here and not in `results`.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args

from vrnn_jax.results.errors import RowPart

FORMAT_VERSION = 1  # Of the results as JSON.
Verdict = Literal["same", "unsure", "different"]
DifferenceKind = Literal["opposite", "changed", "more_specific", "more_general", "added", "omitted"]
DIFFERENCE_KINDS: tuple[DifferenceKind, ...] = get_args(DifferenceKind)
_KIND_OF_LINK: dict[str, DifferenceKind] = {
    "OPPO": "opposite",
    "SPE1": "more_general",
    "SPE2": "more_specific",
}
DOUBTFUL = 0.6  # A finding of less confidence is worded as doubtful.

T = TypeVar("T")


class Sides(NamedTuple, Generic[T]):
    """One value for each of the two texts."""

    a: T
    b: T


@dataclass(frozen=True)
class Chunk:
    """A phrase: the unit that links join."""

    text: str
    span: tuple[int, int]  # Half-open, in code points.


@dataclass(frozen=True)
class Text:
    """One of the two texts, cut into chunks and tokens."""

    text: str = ""
    chunks: tuple[Chunk, ...] = ()
    tokens: tuple[tuple[int, int], ...] = ()  # Spans.

    def token(self, number: int) -> str:
        start, stop = self.tokens[number]
        return self.text[start:stop]

    def runs(self, chunks: tuple[int, ...]) -> list[str]:
        """The text of each run of neighbouring chunks."""
        firsts = (self.chunks[i].span[0] for i in chunks if i - 1 not in chunks)
        lasts = (self.chunks[i].span[1] for i in chunks if i + 1 not in chunks)
        return [self.text[start:stop] for start, stop in zip(firsts, lasts, strict=True)]

    def phrase(self, chunks: tuple[int, ...]) -> str:
        """The text of these chunks, with dots for what lies between them."""
        return " ... ".join(self.runs(chunks))


@dataclass(frozen=True)
class Link:
    """Chunks of a that match chunks of b, with the SemEval task's labels for the match."""

    a: tuple[int, ...]  # Chunk numbers.
    b: tuple[int, ...]
    type: str
    tags: tuple[str, ...]
    score: int  # From 0, unrelated, to 5, equivalent.
    confidence: float  # That both the link and its type are right.

    @property
    def kind(self) -> DifferenceKind | None:
        """The difference that the link makes, as b relative to a."""
        if self.type == "EQUI":
            return "changed" if self.tags else None
        return _KIND_OF_LINK.get(self.type, "changed")


@dataclass(frozen=True)
class Difference:
    """A phrase whose meaning differs. A side is None where only the other text has it."""

    kind: DifferenceKind
    a: str | None
    b: str | None
    confidence: float | None = None  # That the meaning does differ here.

    @property
    def doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < DOUBTFUL


@dataclass(frozen=True)
class Rewording:
    """Two phrases that say the same in other words."""

    a: str
    b: str
    confidence: float  # That the two mean the same here.


@dataclass(frozen=True)
class WordLink:
    """A token of a that matches a token of b."""

    a: int  # Token numbers.
    b: int
    confidence: float


class Entailment(NamedTuple):
    """Whether each text follows from the other."""

    a_to_b: float  # The probability that b follows from a.
    b_to_a: float


@dataclass(frozen=True)
class RowError:
    """Why one row of many has no result."""

    line: int
    message: str
    texts: tuple[str, ...] = field(default=(), repr=False, compare=False)  # The row's, in short.
    part: RowPart = field(default="b", repr=False, compare=False)  # The one at fault.


class Meta(Mapping[str, Any]):
    """A row's other cells. It is read-only and, unlike MappingProxyType, can be pickled."""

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


def json_value(value: object) -> Any:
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


def _as_json(part: Chunk | Link | Difference | Rewording | WordLink) -> dict[str, Any]:
    values = {member.name: getattr(part, member.name) for member in fields(part)}
    return {
        name: list(value) if isinstance(value, tuple) else value for name, value in values.items()
    }


def _text_as_json(text: Text) -> dict[str, Any]:
    return {
        "text": text.text,
        "chunks": [_as_json(chunk) for chunk in text.chunks],
        "tokens": [list(span) for span in text.tokens],
    }


def _listed(difference: Difference) -> str:
    hedge = "perhaps " if difference.doubtful else ""
    phrases = " -> ".join(phrase for phrase in (difference.a, difference.b) if phrase)
    return f"{hedge}{difference.kind}: {phrases}"


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """Whether `b` means the same as `a`, which of their phrases match, and what differs.

    When `error` is set, the pair could not be explained and `similarity` is None.
    """

    columns = (
        "vrnn_similarity",
        "vrnn_coverage_a",
        "vrnn_coverage_b",
        "vrnn_differences",
        "vrnn_summary",
        "vrnn_error",
        "vrnn_verdict",
        "vrnn_same_meaning",
        "vrnn_a_to_b",
        "vrnn_b_to_a",
        "vrnn_rewordings",
        "vrnn_warnings",
    )

    model: str
    id: str = "1"
    error: RowError | None = None
    meta: Mapping[str, Any] = field(default_factory=Meta, hash=False)
    similarity: float | None = None  # From 0 to 5.
    coverage: Sides[float] = Sides(0.0, 0.0)
    a: Text = Text()
    b: Text = Text()
    links: tuple[Link, ...] = ()
    unaligned: Sides[tuple[int, ...]] = Sides[tuple[int, ...]]((), ())
    differences: tuple[Difference, ...] = ()
    summary: str = ""
    # Of a link, by chunk of a and then by chunk of b.
    probabilities: tuple[tuple[float, ...], ...] = field(default=(), repr=False)
    # The oldest stored results lack the fields below, and fall back on these defaults.
    verdict: Verdict | None = None
    same_meaning: float | None = None
    entailment: Entailment | None = None
    word_links: tuple[WordLink, ...] | None = None
    rewordings: tuple[Rewording, ...] = ()
    warnings: tuple[str, ...] = ()
    language: str = "en"

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format=json` prints."""
        if self.error:
            return {
                "id": self.id,
                "error": {"line": self.error.line, "message": self.error.message},
            }
        word_links = None
        if self.word_links is not None:
            word_links = [_as_json(link) for link in self.word_links]
        return {
            "format_version": FORMAT_VERSION,
            "model": self.model,
            "id": self.id,
            "error": None,
            "meta": json_value(self.meta),
            "similarity": self.similarity,
            "coverage": self.coverage._asdict(),
            "a": _text_as_json(self.a),
            "b": _text_as_json(self.b),
            "links": [_as_json(link) for link in self.links],
            "unaligned": {"a": list(self.unaligned.a), "b": list(self.unaligned.b)},
            "differences": [_as_json(difference) for difference in self.differences],
            "summary": self.summary,
            "verdict": self.verdict,
            "same_meaning": self.same_meaning,
            "entailment": self.entailment._asdict() if self.entailment else None,
            "word_links": word_links,
            "rewordings": [_as_json(rewording) for rewording in self.rewordings],
            "warnings": list(self.warnings),
            "language": self.language,
        }

    def to_row(self) -> dict[str, Any]:
        """The columns that `--format=csv` adds."""
        blank = dict.fromkeys(self.columns)
        if self.error:
            return blank | {"vrnn_error": f"line {self.error.line}: {self.error.message}"}
        rewordings = (f"{rewording.a} -> {rewording.b}" for rewording in self.rewordings)
        return blank | {
            "vrnn_similarity": self.similarity,
            "vrnn_coverage_a": self.coverage.a,
            "vrnn_coverage_b": self.coverage.b,
            "vrnn_differences": "; ".join(map(_listed, self.differences)),
            "vrnn_summary": self.summary,
            "vrnn_verdict": self.verdict,
            "vrnn_same_meaning": self.same_meaning,
            "vrnn_a_to_b": self.entailment.a_to_b if self.entailment else None,
            "vrnn_b_to_a": self.entailment.b_to_a if self.entailment else None,
            "vrnn_rewordings": "; ".join(rewordings),
            "vrnn_warnings": " ".join(self.warnings),
        }

    def __str__(self) -> str:
        from vrnn_jax.render.writers import format_result

        return format_result(self)

    def _repr_html_(self) -> str:
        from vrnn_jax.render.page import page_parts

        return "".join(page_parts([self], fragment=True))
