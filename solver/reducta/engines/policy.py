"""What `auto` means: the engine that suits a task, by the size, density and costs of its clauses.

The shared code describes its task in one of the records below, and `choose` holds every decision.
A choice never changes an answer, only how soon it comes. But a work folder records the engine that
lists, so a change to that choice stops older folders from resuming under `auto`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, assert_never, overload

import numpy as np

from reducta.engines import registry
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.protocol import Engine
from reducta.engines.registry import ILP, SAT, SEARCH
from reducta.engines.weights import are_weighted
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.presolve.pipeline import Component
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.demands import plain_count
from reducta_encodings.sets.store import ClauseStore

# From this share of the items in the average clause, the linear relaxation is weak and cores are
# large, while each item that the search chooses leaves far fewer clauses unmet.
DENSE = 0.15
# From this share a reduct has so few items that the search wins even where prices prune most.
_VERY_DENSE = 0.3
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
# Clauses of up to this mean length give MaxSAT small cores, as in vertex cover and domination.
_SHORT_CLAUSE = 8
# Up to this mean length MaxSAT may still win where prices do not, so it gets a share of the time.
_FAIRLY_SHORT_CLAUSE = 16
# With up to this many items and a mean length from this up, and so with few pairs, the tree of the
# search by prices is small, while cores are large.
_SMALL_TREE_ITEMS, _FEW_PAIRS = 128, 2.9
# In a graph of up to this many vertices, a search for independent sets ends within minutes.
_SMALL_GRAPH = 320
# Prices need some bits below the unit of the costs, and have only so many in all.
_DEAREST_PRICED = 1 << 22
# Local search on lists is quicker than on bitsets, unless they are dense or this long in all.
_ENTRIES_WALKED_ON_LISTS = 2_000_000
# With fewer items for each clause than this, a shortlist would have most of them.
_ITEMS_FOR_A_SHORTLIST = 4
# Below this many entries presolve takes less than a turn of local search. And unless some item
# costs this many times another, its cost says little about whether an item matters.
_ENTRIES_FOR_A_FIRST_WALK, _SPREAD_COSTS = 3000, 4
# Presolve works on the shortest clauses. This many for each item are a fair sample of those.
_SHORTEST_PER_ITEM = 4
# With more sets of a reduct's size than this, a search that proofs do not guide may never end.
_SETS_IN_REACH = 1e12
# Demands with at most this many plain clauses each, on average, lose little by being written so.
_PLAIN_PER_DEMAND = 6


class Listing(NamedTuple):
    """List or count the reducts of these components, as one of `lists` such tasks in a row."""

    components: Sequence[Component]
    lists: int = 1


class ListingMinima(NamedTuple):
    """List every cheapest reduct, after the engine named `prover` has found the least cost.

    It `is_wide` if some component does not suit bitsets.
    """

    prover: str
    weighted: bool
    is_wide: bool = False


class ListingByProofs(NamedTuple):
    """List sets of about `size` with no matrix, by a proof for each part. With None, search."""

    encoding: Encoding
    size: int


class ListingWithoutMatrix(NamedTuple):
    """List within a limit where the clauses are too many to build, and are learned on the way."""


class Auditing(NamedTuple):
    """Look for a reduct beyond the known ones, which `sat` gets in `Part.known`."""

    sparse: bool = False


class Minimizing(NamedTuple):
    """Minimize these components with one engine. With None, each is a task of its own."""

    components: Sequence[Component]


class MinimizingComponent(NamedTuple):
    """Minimize one component."""

    incumbent: Incumbent


class MinimizingWithoutMatrix(NamedTuple):
    """Minimize where the clauses are too many to build, and are found as they are needed."""

    incumbent: Incumbent


class Learning(NamedTuple):
    """Minimize in a single run that learns clauses on the way. With None, solve in rounds."""

    incumbent: Incumbent


class Confirming(NamedTuple):
    """Prove what HiGHS has found in floating point. With None, `ilp` goes on with its own tree."""

    incumbent: Incumbent


# Tasks that always get an engine, and tasks that have another way to go on if they get None.
Task = (
    Listing
    | ListingMinima
    | ListingWithoutMatrix
    | Auditing
    | MinimizingComponent
    | MinimizingWithoutMatrix
)
OptionalTask = ListingByProofs | Minimizing | Learning | Confirming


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
        case ListingMinima(prover, weighted, is_wide):
            if named or is_wide:
                return named or SEARCH
            engine = registry.find(prover)
            if engine is not None and engine.lister:
                return engine
            # A prover that cannot list would solve anew for each reduct.
            return SEARCH if weighted else SAT
        case ListingByProofs(encoding, size):
            has_many = encoding.has_demands and not has_few_plain_clauses(encoding)
            if has_many and is_vast(encoding.items, size):
                return named or ILP
            return ILP if named is ILP and not encoding.has_demands else None
        case ListingWithoutMatrix():
            # A matrix that is too large to build is dense, which suits the search.
            return named or SEARCH
        case Auditing(sparse):
            # Only SAT can block the known reducts, and need not find them all again. But it needs
            # bitsets, and on sparse clauses the search finds them sooner than they are read.
            return named or (SEARCH if sparse else SAT)
        case Minimizing(components):
            return named or (ILP if _is_small(components) else None)
        case MinimizingComponent(incumbent):
            if named:
                return named
            if suits_bitsets(incumbent.clauses, incumbent.costs) or is_small_graph(incumbent):
                return SEARCH
            # Unequal costs split MaxSAT's cores again and again, but do not trouble a relaxation.
            if _mean_size(incumbent) <= _SHORT_CLAUSE and not incumbent.weighted:
                return SEARCH if _has_a_small_tree(incumbent) else SAT
            return SEARCH if can_price(incumbent) else ILP
        case MinimizingWithoutMatrix(incumbent):
            # A matrix that is too large to build comes from many objects, and so is dense. But if
            # some objects are close, their short clauses make the relaxation strong.
            has_demands = incumbent.oracle is not None and incumbent.oracle.has_demands
            return named or (ILP if has_demands or incumbent.takes_demands else SEARCH)
        case Learning(incumbent):
            # Rounds pay where presolve can shrink each: with short clauses, or with free items.
            engine = choose(requested, MinimizingWithoutMatrix(incumbent))
            suits = incumbent.takes_demands or (incumbent.costs.all() and _stays_dense(incumbent))
            return engine if engine.learns_clauses and suits else None
        case Confirming(incumbent):
            # With blocked reducts the tree goes on, because the search cannot look past them.
            engine = choose(requested, MinimizingComponent(incumbent))
            return None if incumbent.blocked or engine is ILP else engine
        case _:
            assert_never(task)


def suits_bitsets(clauses: ClauseStore, costs: Array) -> bool:
    """Whether a minimum is best found by the search on bitsets, to which presolve adds nothing.

    With costs and more items than clauses, most items are too dear to matter, and prices show it.
    """
    if clauses.items <= _ONE_WORD or clauses.density >= _VERY_DENSE:
        return True
    return clauses.density >= DENSE and (len(clauses) > clauses.items or not are_weighted(costs))


def is_vast(items: int, size: int) -> bool:
    """Whether there are too many sets of about this size for a search to be sure of an end."""
    sets = math.lgamma(items + 1) - math.lgamma(size + 1) - math.lgamma(items - size + 1)
    return items > _ONE_WORD and sets > math.log(_SETS_IN_REACH)


def needs_a_first_reduct(requested: str, encoding: Encoding, max_size: int) -> bool:
    """Whether a list within a size should start from a reduct that a minimizer finds.

    A registered engine does its own listing.
    """
    if registry.find(requested) not in (None, SAT, SEARCH):
        return False
    if not is_vast(encoding.items, min(max_size, encoding.items // 2)):
        return False
    matrix = encoding.build_if_compact()
    return matrix is None or not suits_bitsets(matrix.clauses, np.ones(encoding.items, np.int64))


def has_few_plain_clauses(encoding: Encoding) -> bool:
    """Whether this has demands in memory, whose plain clauses are not many more."""
    held = encoding.held_demands() if encoding.has_demands else None
    return held is not None and plain_count(held) <= _PLAIN_PER_DEMAND * len(held.needed)


def suits_guidance(engine: Engine, clauses: ClauseStore, costs: Array) -> bool:
    """Whether a component is listed within a limit by the search, with proofs to guide it.

    A registered engine does its own listing.
    """
    return engine in (SAT, ILP, SEARCH) and not suits_bitsets(clauses, costs)


def prover_of_parts(requested: str, has_size_and_costs: bool) -> str:
    """The `engine` option for the many small proofs that guide a list.

    The search starts soonest, but cannot price under a limit on size.
    """
    if requested in (SAT.name, ILP.name):
        return requested
    return registry.AUTO if has_size_and_costs else SEARCH.name


def _is_unhindered(incumbent: Incumbent) -> bool:
    """Whether every cheaper set that meets the known clauses is a better answer."""
    limited = incumbent.weighted and incumbent.max_size is not None
    return incumbent.oracle is None and not incumbent.blocked and not limited


def can_price(incumbent: Incumbent) -> bool:
    """Whether the search by prices can take this question."""
    return _is_unhindered(incumbent) and incumbent.costs.max() < _DEAREST_PRICED


def is_small_graph(incumbent: Incumbent) -> bool:
    """Whether this is the vertex cover of a small graph, with no costs."""
    is_graph = not incumbent.weighted and bool((incumbent.clauses.sizes == 2).all())
    return is_graph and incumbent.items <= _SMALL_GRAPH and _is_unhindered(incumbent)


def is_tiny(incumbent: Incumbent) -> bool:
    """Whether a component is proved in less time than one turn of local search takes."""
    return incumbent.items <= _SMALL_ITEMS and len(incumbent.clauses) <= _SMALL_CLAUSES


def suits_cores(incumbent: Incumbent) -> bool:
    """Whether MaxSAT should have a share of the time, where another prover leads."""
    return _mean_size(incumbent) <= _FAIRLY_SHORT_CLAUSE


def walks_on_lists(incumbent: Incumbent) -> bool:
    """Whether local search should work on lists, and not on bitsets."""
    clauses = incumbent.clauses
    if incumbent.oracle is not None or suits_bitsets(clauses, incumbent.costs):
        return False
    return clauses.thin or clauses.entries <= _ENTRIES_WALKED_ON_LISTS


def suits_shortlists(incumbent: Incumbent) -> bool:
    """Whether local search should also work on the few items that prices favour."""
    is_wide = incumbent.items > _ITEMS_FOR_A_SHORTLIST * len(incumbent.clauses)
    is_plain = can_price(incumbent) and not incumbent.takes_demands
    return is_wide and is_plain and walks_on_lists(incumbent)


def suits_a_first_walk(clauses: ClauseStore, costs: Array, max_size: int | None) -> bool:
    """Whether local search should try the cheapest items before presolve.

    A small problem is proved before the compiled walk would have loaded.
    """
    if max_size is not None or clauses.entries < _ENTRIES_FOR_A_FIRST_WALK:
        return False
    is_wide = clauses.items > _ITEMS_FOR_A_SHORTLIST * len(clauses)
    is_spread = costs.max() < _DEAREST_PRICED and costs.max() > _SPREAD_COSTS * costs.min() > 0
    return is_wide and bool(is_spread)


def _mean_size(incumbent: Incumbent) -> float:
    return incumbent.clauses.entries / len(incumbent.clauses)


def _has_a_small_tree(incumbent: Incumbent) -> bool:
    is_small = incumbent.items <= _SMALL_TREE_ITEMS and _mean_size(incumbent) >= _FEW_PAIRS
    return is_small and can_price(incumbent)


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
