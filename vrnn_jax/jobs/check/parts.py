"""Finds the evidence for claims, and applies the rules to them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from vrnn_jax.jobs.check.addresses import invented_addresses
from vrnn_jax.jobs.check.citations import Scope, scopes
from vrnn_jax.jobs.check.inputs import ClaimToCheck
from vrnn_jax.jobs.check.quotations import invented_quotations
from vrnn_jax.jobs.evidence import rules
from vrnn_jax.jobs.evidence.queries import Query, claim_queries
from vrnn_jax.jobs.evidence.retrieval import Encoders
from vrnn_jax.jobs.evidence.sources import Sources
from vrnn_jax.results.claims import Evidence
from vrnn_jax.text.language import current_languages
from vrnn_jax.text.language_detection import detected
from vrnn_jax.text.spans import Span


class ClaimPart(NamedTuple):
    """A claim, or a part of a very long one, beside its evidence in one scope of the sources."""

    claim: int  # Its place in the list of claims.
    scope: Scope
    evidence: tuple[Evidence, ...]  # As users see it.
    query: Query | None  # None if the claim is a copy of its evidence, and needs no judge.


class Invention(NamedTuple):
    """An address or a quotation that neither the sources nor the question have."""

    span: Span  # In the text, since a link's target is not among the tokens.
    reason: str


class RuleFlags(NamedTuple):
    """What the rules found in a part. Each set holds tokens of the part."""

    is_copy: bool = False
    another_value: rules.Tokens = frozenset()
    unfounded: rules.Tokens = frozenset()
    underivable: rules.Tokens = frozenset()
    inventions: tuple[Invention, ...] = ()


def retrieve(claims: Sequence[ClaimToCheck], encoders: Encoders) -> list[ClaimPart]:
    """The parts of each claim, in each scope that its citations call for."""
    by_sources = defaultdict[tuple[Sources, Scope], list[int]](list)
    for number, claim in enumerate(claims):
        for scope in scopes(claim.markers, len(claim.sources.documents)):
            by_sources[claim.sources, scope].append(number)

    parts = []
    for (all_sources, scope), numbers in by_sources.items():
        sources = all_sources.only(scope)
        to_judge = {}
        for number in numbers:
            statement = claims[number].statement
            if (original := statement.copied_from(sources)) is None:
                to_judge[number] = statement
            else:
                parts.append(ClaimPart(number, scope, (sources.evidence(original),), None))
        all_queries = claim_queries(sources, list(to_judge.values()), encoders)
        for number, queries in zip(to_judge, all_queries, strict=True):
            for query in queries:
                evidence = tuple(sources.evidence(*passage) for passage in query.best)
                parts.append(ClaimPart(number, scope, evidence, query))
    return parts


def apply_rules(part: ClaimPart) -> RuleFlags:
    if part.query is None:
        return RuleFlags(is_copy=True)
    return RuleFlags(
        another_value=rules.another_value(part.query),
        unfounded=rules.unfounded_figures(part.query),
        underivable=rules.underivable_figures(part.query),
        inventions=_inventions(part.query),
    )


def _inventions(query: Query) -> tuple[Invention, ...]:
    """All the sources are searched, whichever the claim cites."""
    statement, sources = query.statement, query.retriever.sources.documents
    given = statement.text, query.excerpt.span, sources, statement.question
    addresses = list(invented_addresses(*given))
    quotations = list(invented_quotations(*given))
    if quotations and detected(query.pair.premise) not in (None, current_languages().b):
        quotations = []  # They may be translated, and no translation is word for word.
    return (
        *(Invention(span, "no source has this address") for span in addresses),
        *(Invention(span, "no source has this quotation word for word") for span in quotations),
    )
