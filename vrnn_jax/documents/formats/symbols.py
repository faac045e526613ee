"""The characters that symbol fonts show in place of the letters that are stored."""

import re
from functools import cache
from pathlib import Path

from vrnn_jax.documents.model import CHECKED, UNCHECKED

_PRIVATE = 0xF000  # Word stores a symbol font's codes from here on.
_WINGDINGS = {
    0x6F: UNCHECKED, 0x71: UNCHECKED, 0xA8: UNCHECKED, 0x78: CHECKED, 0xFD: CHECKED, 0xFE: CHECKED,
    0xFB: "\u2717", 0xFC: "\u2713", 0xA7: "\u25aa", 0xDF: "\u2190", 0xE0: "\u2192", 0x20: " ",
}  # fmt: skip


@cache
def _adobe_symbol() -> dict[int, str]:
    """From the font's metrics, which matplotlib ships, and Adobe's list of glyph names."""
    import matplotlib
    from fontTools.agl import toUnicode

    metrics = Path(matplotlib.get_data_path(), "fonts", "pdfcorefonts", "Symbol.afm")
    glyphs = re.findall(r"^C (\d+) ;.*? N (\w+) ;", metrics.read_text("latin-1"), re.MULTILINE)
    return {int(code): toUnicode(name) for code, name in glyphs}


def as_drawn(text: str, font: str) -> str:
    """A picture without a known character keeps a private one, so that a change of it shows."""
    name = font.strip("'\" ").casefold()
    if not name.startswith(("wingdings", "webdings")) and name not in ("symbol", "symbolmt"):
        return text
    known = _adobe_symbol() if name[0] == "s" else _WINGDINGS if name == "wingdings" else {32: " "}
    codes = (ord(x) - _PRIVATE * (_PRIVATE <= ord(x) < _PRIVATE + 256) for x in text)
    return "".join(known.get(x) or chr(x + _PRIVATE * (32 < x < 256)) for x in codes)
