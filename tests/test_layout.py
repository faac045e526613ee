"""The rules of docs/architecture.md."""

import ast

from conftest import ROOT

import vrnn_jax

PACKAGE = ROOT / "vrnn_jax"
# A package imports only from its own row and the rows before it.
ROWS = (
    "errors types version explanation results",
    "system",
    "text",
    "readers",
    "documents",
    "corpus metrics decode arrays store",
    "runtime",
    "nn models train",
    "config",
    "judge",
    "engine",
    "compare",
    "jobs legacy",
    "render",
    "experiment reproduce",
    "server",
    "api cli __init__ __main__",
)
RANK = {name: rank for rank, row in enumerate(ROWS) for name in row.split()}
WITH_JAX = {"runtime", "nn", "models", "train", "judge", "engine", "experiment", "reproduce"}
TREES = {
    path.relative_to(PACKAGE).with_suffix("").parts: ast.parse(path.read_text("utf-8"))
    for path in PACKAGE.rglob("*.py")
}


def imports(node):
    """Every imported name, except in the methods by which a result shows itself."""
    if isinstance(node, ast.Import):
        yield from (alias.name.split(".") for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level
        yield from ([*node.module.split("."), alias.name] for alias in node.names)
    elif getattr(node, "name", "") not in ("__str__", "_repr_html_", "to_docx"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def test_imports_go_one_way():
    wrong = [
        (module, name)
        for module, tree in TREES.items()
        for name in imports(tree)
        if name[0] == "vrnn_jax" and RANK[name[1]] > RANK[module[0]]
    ]
    assert not wrong


def test_only_some_packages_import_jax():
    users = {module[0] for module, tree in TREES.items() for x in imports(tree) if x[0] == "jax"}
    assert "nn" in users and users <= WITH_JAX


def test_the_top_is_small_and_hides_no_function():
    top = {module[0] for module in TREES if len(module) == 1} - {"__init__", "__main__"}
    assert len(top) <= 6
    assert {module[0] for module in TREES}.isdisjoint(vrnn_jax.__all__)
