"""nltk's Treebank tokenizer, imported on first use because nltk is slow to import."""

from functools import cache
from typing import Any


@cache
def treebank_tokenizer() -> Any:
    from nltk.tokenize.treebank import TreebankWordTokenizer

    return TreebankWordTokenizer()
