"""The hand-set numbers of `check`. Its thresholds are fitted, and are saved with the judge."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CheckSettings:
    # Of a claim in a text that repeats its sources whole. Not quite 1, as a reader can misread.
    support_of_a_copy: float = 0.999

    # A line that is likelier a claim than not is checked, whatever the judge says.
    least_chance_of_a_claim: float = 0.5

    # A phrase is named beside the worst one if it has this share of the worst one's blame.
    least_share_of_blame: float = 0.5
    # The passage to show beside a fault is found by this many tokens on each side of it.
    tokens_around_a_fault: int = 5
    # Where the judge sees no clash, a phrase whose link scores no more than this is simply new.
    hardly_alike_score: int = 2

    # A blamed figure's rival in the source is the one that has the same words around it.
    words_around_a_figure: int = 3
    weight_of_what_is_counted: float = 2.0  # It says most of what the figure is about.
    weight_of_a_distant_word: float = 0.1
    weight_of_the_same_kind: float = 0.3  # Enough by itself: two prices are rivals, two counts not.
    least_fit_of_a_rival: float = 0.2

    # Lists of sources are kept with their indexes, since many texts come with the same ones.
    most_source_lists_kept: int = 8


SETTINGS = CheckSettings()
