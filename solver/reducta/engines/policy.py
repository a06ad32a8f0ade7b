"""What `auto` means: the engine that suits a task, by the size, density and costs of its clauses.

The shared code describes its task in one of the records below, and `choose` holds every decision.
A choice never changes an answer, only how soon it comes. But a work folder records the engine that
lists, so a change to that choice stops older folders from resuming under `auto`.
"""

from collections.abc import Sequence
from typing import NamedTuple, assert_never, overload

import numpy as np

from reducta.engines import registry
from reducta.engines.incumbent import Incumbent
from reducta.engines.protocol import Engine
from reducta.engines.registry import ILP, SAT, SEARCH
from reducta_encodings.presolve.pipeline import Component

# From this share of the items in the average clause, the linear relaxation is weak and cores are
# large, while each item that the search chooses leaves far fewer clauses unmet.
DENSE = 0.15
# A solver is done with a small problem before the compiled search would have loaded. Small means
# few clauses in all, and in each component either few items or few ways to pick one from each
# clause. Either keeps the reducts few.
_SMALL_CLAUSES = 200
_SMALL_ITEMS = 20
_FEW_REDUCTS = 10_000
# Loading the search is paid once, and starting a SAT solver once for each list. Past this many
# lists in a row, the solvers cost more.
_FEW_LISTS = 30
# With at most this many items a clause is one machine word, where the search is at its fastest.
_ONE_WORD = 64
# Clauses of up to this mean length give MaxSAT small cores, as in vertex cover.
_SHORT_CLAUSE = 4
# Presolve works on the shortest clauses. This many for each item are a fair sample of those.
_SHORTEST_PER_ITEM = 4


class Listing(NamedTuple):
    """List or count the reducts of these components, as one of `lists` such tasks in a row."""

    components: Sequence[Component]
    lists: int = 1


class ListingMinima(NamedTuple):
    """List every cheapest reduct, after the engine named `prover` has found the least cost."""

    prover: str
    weighted: bool


class Auditing(NamedTuple):
    """Look for a reduct beyond the known ones, which the lister gets in `Part.known`."""


class Minimizing(NamedTuple):
    """Minimize these components with one engine. With None, each is a task of its own."""

    components: Sequence[Component]


class MinimizingComponent(NamedTuple):
    """Minimize one component."""

    incumbent: Incumbent


class MinimizingWithoutMatrix(NamedTuple):
    """Minimize where the clauses are too many to build, and are found as they are needed."""


class Learning(NamedTuple):
    """Minimize in a single run that learns clauses on the way. With None, solve in rounds."""

    incumbent: Incumbent


class Confirming(NamedTuple):
    """Prove what HiGHS has found in floating point. With None, `ilp` goes on with its own tree."""

    incumbent: Incumbent


# Tasks that always get an engine, and tasks that have another way to go on if they get None.
Task = Listing | ListingMinima | Auditing | MinimizingComponent | MinimizingWithoutMatrix
OptionalTask = Minimizing | Learning | Confirming


@overload
def choose(requested: str, task: Task) -> Engine: ...
@overload
def choose(requested: str, task: OptionalTask) -> Engine | None: ...
def choose(requested: str, task: Task | OptionalTask) -> Engine | None:
    """The engine for a task: the one that the user named or, for `auto`, the one that suits it.

    Args:
        requested: The value of the `engine` option.
        task: What is to be done.

    Raises:
        InputError: If no engine has the requested name.
    """
    named = registry.find(requested)
    match task:
        case Listing(components, lists):
            return named or (SAT if lists <= _FEW_LISTS and _is_small(components) else SEARCH)
        case ListingMinima(prover, weighted):
            engine = named or registry.find(prover)
            if engine is not None and (named or engine.lister):
                return engine
            # A prover that cannot list would solve anew for each reduct.
            return SEARCH if weighted else SAT
        case Auditing():
            # Only SAT can block the known reducts, and need not find them all again.
            return named or SAT
        case Minimizing(components):
            return named or (ILP if _is_small(components) else None)
        case MinimizingComponent(incumbent):
            if named:
                return named
            if incumbent.items <= _ONE_WORD or incumbent.density >= DENSE:
                return SEARCH
            # Unequal costs split MaxSAT's cores again and again, but do not trouble a relaxation.
            short = incumbent.density * incumbent.items <= _SHORT_CLAUSE
            return SAT if short and not incumbent.weighted else ILP
        case MinimizingWithoutMatrix():
            # A matrix that is too large to build comes from many objects, and so is dense.
            return named or SEARCH
        case Learning(incumbent):
            # Rounds pay where presolve can shrink each: with short clauses, or with free items.
            engine = choose(requested, MinimizingWithoutMatrix())
            suits = engine.learns_clauses and incumbent.costs.all() and _stays_dense(incumbent)
            return engine if suits else None
        case Confirming(incumbent):
            # With blocked reducts the tree goes on, because the search cannot look past them.
            engine = choose(requested, MinimizingComponent(incumbent))
            return None if incumbent.blocked or engine is ILP else engine
        case _:
            assert_never(task)


def _is_small(components: Sequence[Component]) -> bool:
    if sum(len(each.clauses) for each in components) > _SMALL_CLAUSES:
        return False
    return all(
        each.items <= _SMALL_ITEMS or np.log(each.clauses.sizes).sum() < np.log(_FEW_REDUCTS)
        for each in components
    )


def _stays_dense(incumbent: Incumbent) -> bool:
    """Whether there are clauses, and even the shortest of them are long."""
    shortest = np.sort(incumbent.clauses.sizes)[: _SHORTEST_PER_ITEM * incumbent.items]
    return len(shortest) > 0 and bool(shortest.mean() >= DENSE * incumbent.items)
