"""The hand-set numbers of `explain`. Those that are fitted are saved with the reviewer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ExplainSettings:
    """Every number of `explain` that was set by hand, with its reason."""

    # Streaming.
    # Rows in the first block: few, so that results start soon.
    first_block_rows: int = 32
    # Rows in each later block: many, so that the networks' batches are full.
    block_rows: int = 2048
    # A block of long texts ends at this many tokens, which bounds its memory.
    block_tokens: int = 40_000

    # Making the links agree with the verdict.
    # The aligner's EQUI stands unless the reviewer is all but sure that the link is to blame.
    guilty_blame: float = 0.98
    # A link with under this share of the worst blame is not what makes the texts differ.
    innocent_share: float = 0.05
    # It becomes EQUI only if the aligner gives that this chance, because the reviewer may blame
    # only one of two words that swap roles.
    least_equivalence: float = 0.05
    # A difference with this share of the worst blame explains the verdict, so no other is needed.
    plausible_share: float = 0.25
    # Two chunks whose word links add up to no more than this are linked only by noise.
    least_word_links: float = 0.2

    # Judging single edits.
    # From this many tokens on both sides, the judge may overlook one changed word.
    long_text_tokens: int = 30
    # Pairs whose edits share the judge's batches. More would hold back the first result.
    pairs_at_once: int = 64
    # A harmful edit puts `same_meaning` this far below the least that is called same.
    below_same: float = 0.01
    # Tokens on either side of an edit: enough for its phrase, and too few for it to get lost.
    context_tokens: int = 6
    # Edits with no more tokens than this between them leave each other no context, so are one.
    near_tokens: int = 2
    # Where over this share of the words differs, the text was rewritten, and all is one edit.
    rewritten_share: float = 0.45
    # An edit of more tokens is a rewriting, which only the verdict on the whole can judge.
    longest_window: int = 100
    # Where no judge can weigh a word that comes or goes, the chance that it changes the meaning.
    one_sided_change: float = 0.99

    # The summary.
    # It names this many differences and counts the rest, so that it stays one short sentence.
    most_clauses: int = 3
    # Characters of a quoted phrase, for the same reason.
    longest_quote: int = 60


SETTINGS = ExplainSettings()
