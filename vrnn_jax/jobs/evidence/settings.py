"""The hand-set numbers by which evidence is found, for `check` and `mark` alike.

They shape what the judge reads. So a change here is a change of model, and needs a new training.
"""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class EvidenceSettings:
    # Lengths in the judge's word pieces. Together they stay within its window.
    premise_pieces: int = 176  # Or twice the statement's length, if that is more.
    wide_premise_pieces: int = 368  # For some pairs in training, as long claims get long premises.
    pair_pieces: int = 470  # Of a wide pair. The rest of the window is for workings.
    statement_pieces: int = 112  # A longer statement is judged in parts.
    context_pieces: int = 40  # Enough to say whom a pronoun means.
    question_pieces: int = 56  # Of its end: a long question sets the scene first, and asks last.

    # A statement of this many words or fewer says little without its question.
    terse_words: int = 8

    # Candidates are few, so that choosing among them costs little beside the judge.
    candidates_by_words: int = 40
    candidates_by_meaning: int = 20
    # Embedding is slow. Of more passages, only those that the words shortlist are embedded.
    most_embedded: int = 1000
    most_embedded_across_languages: int = 20_000  # There, words find only names and figures.

    # What a passage is worth. The unit is the whole weight of the statement's words, where no
    # passage that is already chosen has them.
    further_words_gain: float = 4.0  # After the first passage. One missing word raises an alarm.
    shared_words_gain: float = 0.2  # Even if they are covered: it may say otherwise of them.
    word_pairs_gain: float = 0.4  # Words in the statement's own order suggest its origin.
    cosine_gain: float = 0.5  # Finds a paraphrase, which shares few words.
    neighbour_gain: float = 0.04  # Breaks ties in favour of unbroken text.
    # For the passages around the best one, by their distance from it. They say whether the source
    # asserts it: it may be an allegation, a plan, or corrected in the next line.
    surroundings_gains: tuple[float, ...] = (0.25, 0.12, 0.06)
    source_gain: float = 0.5  # Among look-alike sources, for the one with the telling words.

    # Users are shown only the passages that add something, and no more than they will read.
    least_gain_shown: float = 0.07
    most_shown: int = 5

    # Workings. With more operands, chance alone would lead to almost any figure.
    most_operands: int = 10
    most_workings_of_a_figure: int = 2
    # How far from the true value a rounded figure may lie: one from the source, and a result.
    most_rounding: Decimal = Decimal("0.1")
    most_rounding_of_a_result: Decimal = Decimal("0.03")

    # Bounds the time for a sentence that a source repeats endlessly.
    most_copies_tried: int = 200


SETTINGS = EvidenceSettings()
