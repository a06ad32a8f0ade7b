"""Data flows one way, so imports do too, and no module comes round to itself."""

import ast
import re
from functools import cache
from itertools import chain

import networkx as nx
import pytest

from helpers import ROOT

ENCODING_ROOMS = "runtime sets relations approximations kinds cutting presolve export"
ROOMS = (
    "version common errors data verify results working problems io engines questions learning api"
)
# A module may import its own room and those before it.
LAYERS = [
    *(f"reducta_encodings.{room}" for room in ENCODING_ROOMS.split()),
    *(f"reducta.{room}" for room in f"{ROOMS} mgrs reporting sklearn".split()),
    "reducta",
    "reducta.cli",
    "reducta.__main__",
]
MODULES = {
    ".".join(path.relative_to(ROOT / top).with_suffix("").parts).removesuffix(".__init__"): path
    for top in ("solver", "encodings")
    for path in (ROOT / top).rglob("*.py")
}


@cache
def tree_of(module):
    return ast.parse(MODULES[module].read_text())


def imports(module, annotations=True):
    """What a module imports, also inside functions, and perhaps for its annotations only."""
    statements = [
        node
        for node in tree_of(module).body
        if annotations
        or not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")
    ]
    for node in chain.from_iterable(map(ast.walk, statements)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def graph(annotations):
    edges = ((module, name) for module in MODULES for name in imports(module, annotations))
    return nx.DiGraph(edge for edge in edges if edge[1] in MODULES)


GRAPH = graph(annotations=True)


def room(module):
    return ".".join(module.split(".")[:2])


def test_imports_point_one_way():
    upward = [
        (module, name)
        for module, name in GRAPH.edges
        if name != "reducta_encodings" and LAYERS.index(room(name)) > LAYERS.index(room(module))
    ]
    assert upward == []


def test_there_is_no_circle():
    running = graph(annotations=False)
    assert running.number_of_edges() > 500
    assert [each for each in nx.strongly_connected_components(running) if len(each) > 1] == []


@pytest.mark.parametrize(
    ("importer", "barred"),
    [
        ("engines", ["data", "problems", "results", "io"]),
        ("questions", ["io.readers"]),
        ("verify", ["data"]),
    ],
)
def test_rooms_that_must_not_meet(importer, barred):
    prefixes = tuple(f"reducta.{name}." for name in barred)
    own = [edge for edge in GRAPH.edges if room(edge[0]) == f"reducta.{importer}"]
    assert own
    assert [edge for edge in own if edge[1].startswith(prefixes)] == []


@pytest.mark.parametrize(
    ("library", "users"),
    [
        ("numba", "reducta_encodings.runtime"),
        ("pandas", "reducta."),
        ("pyarrow", "reducta."),
        ("typer", "reducta.cli"),
    ],
)
def test_libraries_stay_in_their_place(library, users):
    found = [
        module
        for module in MODULES
        if any(name.split(".")[0] == library for name in imports(module))
    ]
    assert found
    assert all(module.startswith(users) for module in found)


def strings(module):
    """The texts in a module's code, without its docstrings."""
    tree = tree_of(module)
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and id(node) not in docstrings:
            yield node.value


def test_only_the_command_line_spells_flags():
    """Elsewhere a message must use `option`, so that Python's users read keywords."""
    library = [module for module in MODULES if room(module) != "reducta.cli"]
    library.remove("reducta.common.dialect")
    flags = [
        (module, text)
        for module in library
        for text in strings(module)
        if re.search(r"(?<![\w!-])--[a-z]", text)
    ]
    assert flags == []


def undocumented(body, prefix):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
            overload = any(getattr(each, "id", "") == "overload" for each in node.decorator_list)
            if not overload and not ast.get_docstring(node):
                yield f"{prefix}.{node.name}"
            if isinstance(node, ast.ClassDef):
                yield from undocumented(node.body, f"{prefix}.{node.name}")


def test_every_public_name_has_a_docstring():
    trees = {module: tree_of(module) for module in MODULES}
    assert [module for module, tree in trees.items() if not ast.get_docstring(tree)] == []
    assert [
        name for module, tree in trees.items() for name in undocumented(tree.body, module)
    ] == []
