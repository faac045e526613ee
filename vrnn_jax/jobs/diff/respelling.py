"""Spells alike what two statements say in two ways, so that no model can take it for a change.

Each stretch keeps its length, so no offset moves, and the edit is still shown.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from vrnn_jax.documents.statements import Statements
from vrnn_jax.jobs.diff.pairing import Pairing
from vrnn_jax.jobs.diff.settings import SETTINGS
from vrnn_jax.jobs.diff.short_forms import ShortForm, definitions, short_forms, uses
from vrnn_jax.jobs.diff.terms import DefinedTerms
from vrnn_jax.jobs.diff.version import Version, VersionPart
from vrnn_jax.text.language import is_english
from vrnn_jax.text.spans import Span
from vrnn_jax.text.typos import is_word

# A word of letters that is no part of an address, a path or a quantity.
_PLAIN_WORD = re.compile(r"(?<![\w/@.=:$-])(?<!\d\s)[A-Za-z]+(?![\w/@=(]|\.\w)")
_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Words that assert nothing: "please" where it opens a request, and those that only say "and".
_FILLER = re.compile(
    r"(?:\A\W*|[,;:.]\s+)(?P<courtesy>[Pp]lease,?|Kindly)\s+(?=[a-z])"
    r"|(?:\A\W*|\.\s+)(?P<opening>(?:Also|Moreover|Furthermore|Additionally|In\s+addition),)"
)
# Each names one person of either sex, as the word that it gives way to does.
_EITHER_SEX = {
    "their": r"his(?:\s+or\s+|/)her|her\s+or\s+his",
    "them": r"him(?:\s+or\s+|/)her",
    "they": r"he(?:\s+or\s+|/)she|s/he",
}


class Respelling(NamedTuple):
    span: Span
    text: str  # No longer than the span.


class Respelled(NamedTuple):
    """The two versions, and the pairs in which other words were found to say the same."""

    a: Statements
    b: Statements
    reworded: set[Pairing]


def respelled(
    a: Version, b: Version, pairings: Sequence[Pairing], terms: DefinedTerms
) -> Respelled:
    """Evens out short forms, the capitals of names, fillers and pronouns for either sex."""
    old_forms, new_forms = short_forms(a.document), short_forms(b.document)
    old_terms = DefinedTerms([a.document])
    in_a: list[Respelling] = []
    in_b: list[Respelling] = []
    reworded = set()
    for pairing in pairings:
        if not (pairing.a and pairing.b):
            continue
        old, new = a.part(pairing.a), b.part(pairing.b)
        if old.live == new.live or not is_english():
            continue
        old_words = [*_fillers(old, new), *_neutral_pronouns(old, new)]
        new_words = [*_fillers(new, old), *_neutral_pronouns(new, old)]
        new_words += _new_definitions(new, old, old_terms)
        for form in sorted(_shortened(old, new, new_forms) | _shortened(new, old, old_forms)):
            old_words += _as_one_name(old, form)
            new_words += _as_one_name(new, form)
        if old_words or new_words:
            reworded.add(pairing)
        in_a += [*_recased_names(old, new, terms), *old_words]
        in_b += new_words
    return Respelled(respell(a.statements, in_a), respell(b.statements, in_b), reworded)


def respell(statements: Statements, respellings: Sequence[Respelling]) -> Statements:
    """The statements with other live text in these places, padded with blanks in front."""
    if not respellings:
        return statements
    live = list(statements.plain)
    for (start, stop), text in respellings:
        live[start:stop] = text.rjust(stop - start)
    return Statements(replace(statements.document, live="".join(live)), statements.spans)


def _at(part: VersionPart, span: Span, text: str) -> Iterator[Respelling]:
    """A respelling of a span of the part, unless that is code, which counts letter for letter."""
    start = part.span[0]
    in_document = start + span[0], start + span[1]
    if not part.statements.code(in_document):
        yield Respelling(in_document, text)


def _shortened(long: VersionPart, short: VersionPart, forms: set[ShortForm]) -> set[ShortForm]:
    """Those of its own version's `forms` that `short` has where `long` has the full name."""

    def surplus(name: str, part: VersionPart, other: VersionPart) -> int:
        return len(uses(name, part.plain)) - len(uses(name, other.plain))

    long_text = long.live
    return {
        form
        for form in forms
        if form.long in long_text
        and surplus(form.long, long, short) > 0
        and surplus(form.short, short, long) > 0
    }


def _as_one_name(part: VersionPart, form: ShortForm) -> Iterator[Respelling]:
    shorter, longer = sorted(form, key=len)
    for span in uses(longer, part.plain):
        yield from _at(part, span, shorter)


def _new_definitions(
    new: VersionPart, old: VersionPart, terms: DefinedTerms
) -> Iterator[Respelling]:
    """Brackets that only bring in a short form, of which the old version knew nothing."""
    for form, brackets in definitions(new.plain):
        is_unknown = not uses(form.short, old.statements.plain)
        if form.long in old.live and is_unknown and form.short not in terms:
            yield from _at(new, brackets, "")


def _fillers(part: VersionPart, other: VersionPart) -> Iterator[Respelling]:
    matches = list(_FILLER.finditer(part.plain))
    if len(matches) != len(_FILLER.findall(other.plain)):
        for match in matches:
            yield from _at(part, match.span(str(match.lastgroup)), "")


def _neutral_pronouns(part: VersionPart, other: VersionPart) -> Iterator[Respelling]:
    """Reads "his or her" as "their" where the other side has that in its place."""
    for neutral, either in _EITHER_SEX.items():
        ours, theirs = (re.findall(rf"\b{neutral}\b", side.plain) for side in (part, other))
        if len(theirs) > len(ours):
            for match in re.finditer(rf"\b(?:{either})\b", part.plain):
                yield from _at(part, match.span(), neutral)


def _recased_names(old: VersionPart, new: VersionPart, terms: DefinedTerms) -> Iterator[Respelling]:
    """The names of `old` that `new` has with other capitals, spelled as there."""
    old_words = list(_PLAIN_WORD.finditer(old.plain))
    new_words = set(_PLAIN_WORD.findall(new.plain))
    come = {word.lower(): word for word in sorted(new_words - {match[0] for match in old_words})}
    for match in old_words:
        other = come.get(match[0].lower())
        if other and match[0] not in new_words and _are_one_name(match[0], other, terms):
            yield from _at(old, match.span(), other)


def _are_one_name(first: str, second: str, terms: DefinedTerms) -> bool:
    """Whether two words that differ only in case are one name, as Gitlab and GitLab are.

    Symbols (mW, NaHCO), identifiers (userId) and words (AIDS, aids) are told apart by their case.
    """
    if first[1:] == second[1:] or len(first) < SETTINGS.shortest_name:
        return False
    spellings = first, second
    if any(map(str.islower, spellings)) and any(word in terms for word in spellings):
        return False
    humps = [_HUMP.findall(word) for word in spellings]
    if any(len(parts) > 1 and parts[0].islower() and len(parts[0]) > 1 for parts in humps):
        return False
    if any(len(parts) > 1 and max(map(len, parts)) < SETTINGS.shortest_hump for parts in humps):
        return False
    has_humps_and_capitals = any(len(parts) > 1 for parts in humps) and not any(
        word.islower() or word.isupper() for word in spellings
    )
    return has_humps_and_capitals or not is_word(first)
