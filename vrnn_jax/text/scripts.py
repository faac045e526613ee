"""Patterns for the words of any script, which Python's own classes of characters don't give."""

import unicodedata

_FIRST_MARK, _LAST_MARK = 0x300, 0x1AFF  # From accents to the scripts of South-East Asia.
# Vowel signs and accents. They belong to their word, though \w does not match them.
MARKS = "".join(
    character
    for character in map(chr, range(_FIRST_MARK, _LAST_MARK + 1))
    if unicodedata.category(character) in ("Mn", "Mc")
)
# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
UNSPACED_LETTERS = (
    "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46\u0e81-\u0eb0\u0eb2\u0eb3\u0ec0-\u0ec6\u1000-\u102a"
    "\u1780-\u17b3\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff"
)
# There each letter counts as a word.
UNSPACED = f"[{UNSPACED_LETTERS}][{MARKS}]*"
_LETTER = rf"[^\W\d_{UNSPACED_LETTERS}]"
LETTERS = f"{_LETTER}+(?:[{MARKS}]+{_LETTER}*)*"  # A word of any other script.
FULL_STOPS = "\u3002\uff01\uff1f\u0964\u061f\u06d4"  # Of Chinese, Japanese, Hindi and Arabic.
