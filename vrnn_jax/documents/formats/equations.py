"""Writes Office's equations and MathML on one line, as people type them."""

import re
from collections.abc import Sequence

from vrnn_jax.documents.formats.xml import Element, attribute, child, name_of
from vrnn_jax.text.raised import shifted


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\d.]+|\w|[^\W\d]+|\([^()]*\)", text) else f"({text})"


def _scripted(base: str, below: str, above: str) -> str:
    return base + shifted(below, up=False) + shifted(above, up=True)


def _fraction(above: str, below: str) -> str:
    return f" {_grouped(above)}/{_grouped(below)} "


def _root(degree: str, of: str) -> str:
    return f"{shifted(degree, up=True)}\u221a{_grouped(of)}"


def office_math(element: Element) -> str:
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name == "del":
        return ""
    parts = [(name_of(x), office_math(x)) for x in element]
    part = dict.fromkeys(("e", "sub", "sup", "num", "den", "deg", "lim"), "") | {
        key: text.strip() for key, text in parts
    }

    def sign(key: str, default: str) -> str:
        return attribute(child(element, f"{name}Pr", key), "val", default)

    entries = [text for key, text in parts if key in ("e", "mr")]
    match name:
        case "f":
            return _fraction(part["num"], part["den"])
        case "sSub" | "sSup" | "sSubSup":
            return _scripted(part["e"], part["sub"], part["sup"])
        case "sPre":
            return _scripted("", part["sub"], part["sup"]) + part["e"]
        case "limLow" | "limUpp":
            return part["e"] + shifted(part["lim"], up=name == "limUpp")
        case "rad":
            return _root(part["deg"], part["e"])
        case "nary":
            return _scripted(sign("chr", "\u222b"), part["sub"], part["sup"]) + f" {part['e']}"
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(entries) + sign("endChr", ")")
        case "acc" | "bar":
            return _grouped(part["e"]) + sign("chr", "\u0302" if name == "acc" else "\u0305")
        case "m" | "eqArr" | "mr":
            return (", " if name == "mr" else "; ").join(entries)
    return (" " * (name in ("func", "oMathPara"))).join(text for _, text in parts)


def math_ml(name: str, parts: Sequence[str]) -> str:
    """An element, given the texts of its children."""
    first, second, third = [*(x.strip() for x in parts if x.strip()), "", "", ""][:3]
    match name:
        case "annotation" | "annotation-xml" | "mphantom":
            return ""
        case "mfrac":
            return _fraction(first, second)
        case "msup" | "mover":
            return _scripted(first, "", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripted(first, second, third)
        case "mroot":
            return _root(second, first)
        case "msqrt":
            return _root("", "".join(parts).strip())
    return {"mtable": "; ", "mtr": ", "}.get(name, "").join(x for x in parts if x.strip())
