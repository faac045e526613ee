"""The hand-set numbers of `diff`. Those for judging single edits are in `explain.settings`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DiffSettings:
    """Every number of `diff` that was set by hand, with its reason."""

    # How alike two statements are, from 0 to 1.
    # Two sentences that share only their document's subject have this cosine, so it counts as 0.
    unrelated_cosine: float = 0.35
    # Statements whose cosines with all the others are held in memory at one time.
    cosine_rows: int = 256

    # Pairing sections.
    # The least score of two sections: about the share of the smaller one that the other has.
    least_section_score: float = 0.4
    # What one title adds to that. It is enough by itself, as all of a section may be rewritten.
    same_title_bonus: float = 0.4
    # Each new statement proposes the sections of this many old ones. Few will do: a section has
    # many statements.
    section_candidates: int = 2

    # Pairing statements. The less their places say for a pair, the more their words must.
    # The least likeness in a small gap between unchanged statements.
    least_in_place: float = 0.25
    # The least in sections that answer each other.
    least_in_section: float = 0.36
    # The least anywhere else.
    least_elsewhere: float = 0.55
    # A pair is ranked by its likeness less this share of its least, so that place decides between
    # partners that are about as alike.
    place_weight: float = 1 / 3
    # A gap with no more possible pairs (six by six) is small enough for place to mean something.
    small_gap: int = 36
    # In two sections with no more possible pairs (40 by 40), it is cheap to try each one.
    small_section: int = 1600
    # Beyond those, only so many old statements are tried for a new one, or the work is quadratic.
    statement_candidates: int = 6
    # A neighbour joins a pair only if it adds this much likeness, and so not for one common word.
    least_gain: float = 0.02
    # One statement may split into this many, as when a sentence becomes a list.
    longest_split: int = 12
    # Where both sides have several, a longer run would swallow separate changes.
    longest_run: int = 4
    # Up to this many statements are paired by place alone. More are likelier to be new text.
    most_guessed: int = 4
    # Below this similarity, from 0 to 5, a sentence in another's place is not its revision.
    least_guess_similarity: float = 1.0

    # Rules.
    # A series is a procedure, whose order matters, if this share of it is commands.
    least_command_share: float = 0.5
    # The parser is asked about so many statements of a series. They show what the rest are.
    most_steps_parsed: int = 40
    # A reason quotes this many words of a clause: enough to recognise it.
    quoted_clause_words: int = 8
    # A shorter word with other capitals may be another symbol, as Gbps and GBps, or mmHg.
    shortest_name: int = 5
    # A name in mixed case has a part of so many letters. A chemical formula has none.
    shortest_hump: int = 3

    # Places.
    # A clause that opens with a sentence of no more words has that as its title.
    longest_clause_title: int = 5

    # What the readers have missed.
    # Up to this many differences are listed. With more, a person opens the files anyway.
    most_leftovers: int = 100
    # Pictures whose bytes differ are unpacked, to see if their pixels do, unless there are more
    # than this. A scanned page takes a good part of a second.
    most_unpacked: int = 200
    # A reason quotes this many characters of a text: two or three lines.
    longest_leftover_quote: int = 200
    # Two unread texts are versions of one if they are this alike, from 0 to 100.
    least_leftover_likeness: float = 50
    # Only so many characters of each are compared for that, since the work is quadratic.
    longest_leftover_compared: int = 1000
    # A token of up to so many characters may be found inside another change's words by chance.
    longest_stray_token: int = 4
    # A word is looked for in two halves only up to this length, which few words reach.
    longest_broken_word: int = 30
    # To place a difference, so many pieces before it are looked for in the text, by this many
    # characters each: enough to be unique, and few enough to hold no link or footnote mark.
    most_landmarks: int = 20
    landmark_length: int = 40

    # In another language, the words that have this share of the worst blame show the harmful edits.
    least_share_of_blame: float = 0.5

    # `meaning_changed`.
    # Of a difference that was not read, and so may mean anything or nothing.
    unread: float = 0.5
    # Of what a rule has settled. Rules, too, misread a text now and then.
    certain: float = 0.99
    # The share that is only for saying something new, which counts for more than leaving out.
    news_weight: float = 0.3

    @property
    def added(self) -> float:
        """The `meaning_changed` of a new statement."""
        return self.certain

    @property
    def removed(self) -> float:
        """The `meaning_changed` of a statement that is gone, which says nothing new."""
        return self.certain * (1 - self.news_weight)


SETTINGS = DiffSettings()
