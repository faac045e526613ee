"""Makes a user's text safe to show in a terminal, or to store in XML."""

import re

# Controls, the marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u2028\u2029\ud800-\udfff]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Shows each control character as its escape, as in `\\x1b`, so that none takes effect."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def flat(text: str) -> str:
    """On one line."""
    return printable(" ".join(text.split()))


def painted(text: str, code: str | None, colour: bool) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if colour and code and text.strip() else text


def for_xml(text: str) -> str:
    """Shows as its escape each character that XML can't hold."""
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], text)
