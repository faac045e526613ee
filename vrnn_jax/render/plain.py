"""Makes a user's text safe to show in a terminal."""

import re

# Controls, the marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u2028\u2029\ud800-\udfff]")


def printable(text: str) -> str:
    """Shows each control character as its escape, as in `\\x1b`, so that none takes effect."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
