"""nltk's Treebank tokenizer, without the second that `import nltk` spends on everything else."""

import builtins
import sys
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any


def load_alone(name: str) -> ModuleType:
    """Runs one of nltk's modules and those it imports, privately and without any `__init__`."""
    spec = find_spec("nltk")
    assert spec and spec.origin
    root, loaded = Path(spec.origin).parent.parent, dict[str, ModuleType]()

    def load(name: str) -> ModuleType:
        if name not in loaded:
            module = loaded[name] = ModuleType(name)
            path = root.joinpath(*name.split("."))
            if path.is_dir():
                vars(module)["__getattr__"] = lambda child: load(f"{name}.{child}")
            else:
                vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_privately}
                SourceFileLoader(name, f"{path}.py").exec_module(module)
        return loaded[name]

    def import_privately(name: str, *arguments: Any) -> ModuleType:
        return load(name) if name.split(".")[0] == "nltk" else __import__(name, *arguments)

    return load(name)


@cache
def treebank_tokenizer() -> Any:
    if "nltk" not in sys.modules:
        try:
            tokenizer = load_alone("nltk.tokenize.treebank").TreebankWordTokenizer()
            tokenizer.tokenize("It's ready.")
            return tokenizer
        except Exception:  # Another release may be laid out otherwise, and the usual way works.
            pass
    from nltk.tokenize.treebank import TreebankWordTokenizer

    return TreebankWordTokenizer()
