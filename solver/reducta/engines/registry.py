"""The engines by name.

The built-in ones are described here but imported only when they run. So naming them loads neither
NumPy nor a solver, and a run pays for no engine that it does not use.
"""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from reducta.common.dialect import option
from reducta.common.names import one_of
from reducta.engines.protocol import Engine
from reducta_encodings.runtime.errors import InputError

# No engine has this name. It leaves the choice to `policy.choose`.
AUTO = "auto"


def _imported_on_use(path: str) -> Callable[..., Any]:
    """The function or class at `module:name`, as a function that imports it when it is called."""

    def call(*arguments: Any) -> Any:
        return resolve_name(path)(*arguments)

    return call


SAT = Engine(
    "sat",
    lister=_imported_on_use("reducta.engines.solvers.sat:Sat"),
    minimizer=_imported_on_use("reducta.engines.minimum.minimizers:minimize_by_maxsat"),
    lists_within_size=True,
    takes_blocked=True,
)
ILP = Engine(
    "ilp",
    minimizer=_imported_on_use("reducta.engines.minimum.minimizers:minimize_by_ilp"),
    takes_blocked=True,
    learns_clauses=True,
    takes_demands=True,
)
SEARCH = Engine(
    "search",
    lister=_imported_on_use("reducta.engines.sparse.choice:search"),
    minimizer=_imported_on_use("reducta.engines.minimum.minimizers:minimize_by_search"),
    lists_within_size=True,
    lists_within_budget=True,
    gains_from_threads=True,
    learns_clauses=True,
)

_engines = {engine.name: engine for engine in (SAT, ILP, SEARCH)}


def register(engine: Engine) -> None:
    """Make an engine available by its name, in Python and on the command line.

    Raises:
        ValueError: If the name is taken, or the engine neither lists nor minimizes.
    """
    if engine.name in names():
        raise ValueError(f"the engine name {engine.name!r} is taken")
    if engine.lister is None and engine.minimizer is None:
        raise ValueError(f"the engine {engine.name!r} needs a lister or a minimizer")
    _engines[engine.name] = engine


def names() -> list[str]:
    """The values that the `engine` option takes: `auto`, and then each engine's name."""
    return [AUTO, *_engines]


def find(name: str) -> Engine | None:
    """The engine of this name, or None for `auto`.

    Raises:
        InputError: If there is no such engine.
    """
    return _engines.get(one_of(name, names(), option("engine")))


def require_listing(name: str) -> None:
    """Raise `InputError` unless this is `auto`, or an engine that can list and count."""
    engine = find(name)
    if engine is not None and engine.lister is None:
        others = " or ".join(each.name for each in _engines.values() if each.lister)
        raise InputError(f"the {name} engine only minimizes; to list or count, use {others}")


def require_listing_minima(name: str) -> None:
    """Raise `InputError` unless this is `auto`, or an engine that can find every minimum."""
    engine = find(name)
    able = [each for each in _engines.values() if each.lister or each.takes_blocked]
    if engine is not None and engine not in able:
        others = " or ".join(each.name for each in able)
        raise InputError(f"the {name} engine finds only one minimum; for all of them, use {others}")
