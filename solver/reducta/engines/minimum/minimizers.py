"""The built-in `Minimizer`s: which proof each engine runs, and what it runs beside.

A proof here is a generator that works for a moment and yields the effort, in seconds. So two can
share a thread, and the assistant gets its turns between theirs. Each is imported when it is
needed, since some load a solver.
"""

from collections.abc import Iterator
from contextlib import suppress

from reducta.engines import policy
from reducta.engines.minimum.assistance import Assistant
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.parallel.workers import Workers
from reducta.engines.registry import AUTO
from reducta.engines.running import settle
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.watch import Watch, seconds_left

# Seconds of effort for the ILP's own tree before another engine is asked, which is about what
# loading that takes.
_BRIEF_PROOF = 0.3
# HiGHS can look for a good reduct for this many seconds, in which nothing else improves.
_MOST_MIP_SECONDS = 5.0
# MaxSAT joins a proof by prices after this many seconds, when most of those are over. On a graph
# it joins at once, as it then often needs only a moment.
_CORES_AFTER_PRICES = 0.5
# A proof by prices that has lasted this long may well not end, so the bound gets half of the time.
_RISING_AFTER_PRICES = 2.0


def _by_cores(incumbent: Incumbent) -> Iterator[float]:
    from reducta.engines.solvers import maxsat

    yield from maxsat.proving(incumbent)


def _together(
    leader: Iterator[float], other: Iterator[float], head_start: float, share: float
) -> Iterator[float]:
    """Two proofs in turns. After the leader's head start, the other gets a `share` of its time."""
    credit = -head_start * share
    for effort in leader:
        yield effort
        credit += effort * share
        while credit > 0 and (effort := next(other, 0.0)):
            credit -= effort
            yield effort


def minimize_by_maxsat(incumbent: Incumbent, workers: Workers, assistant: Assistant) -> None:
    """The `sat` engine."""
    assistant.attend(incumbent, _by_cores(incumbent))


def minimize_by_search(incumbent: Incumbent, workers: Workers, assistant: Assistant) -> None:
    """The `search` engine, which has a compiled search for each shape of clauses."""
    on_bitsets = policy.suits_bitsets(incumbent.clauses, incumbent.costs)
    if policy.is_small_graph(incumbent):
        from reducta.engines.dense import independent_sets

        proof = independent_sets.proving(incumbent)
        assistant.attend(incumbent, _together(proof, _by_cores(incumbent), 0.0, share=0.25))
    elif policy.can_price(incumbent) and not on_bitsets:
        from reducta.engines.priced.rising import raising
        from reducta.engines.priced.tree import PricedTree

        proof = PricedTree(incumbent).proving()
        proof = _together(proof, raising(incumbent), _RISING_AFTER_PRICES, share=1.0)
        if policy.suits_cores(incumbent):
            proof = _together(proof, _by_cores(incumbent), _CORES_AFTER_PRICES, share=1.0)
        assistant.attend(incumbent, proof, has_prices=True)
    else:
        from reducta.engines.dense.bounded_search import minimize_on_bitsets

        minimize_on_bitsets(incumbent, workers, assistant)


def minimize_by_ilp(incumbent: Incumbent, workers: Workers, assistant: Assistant) -> None:
    """The `ilp` engine: find a cheap reduct in floating point, and prove it in integers.

    Until local search has started, reducts come from HiGHS, through PuLP. Where another engine
    proves sooner than the tree of `branch_and_bound`, that is asked.
    """
    from reducta.engines.solvers.branch_and_bound import BranchAndBound

    tree = BranchAndBound(incumbent)
    assistant.attend(incumbent, tree.bounding())
    if not assistant.has_started and not incumbent.done and incumbent.oracle is None:
        from reducta.engines.solvers.mip import improve  # PuLP is slow to load.

        # Half of the time stays for the proof.
        seconds = min(_MOST_MIP_SECONDS, max(0.0, seconds_left() / 2))
        with suppress(Stopped), Watch.within(seconds).active():
            improve(incumbent)
        assistant.attend(incumbent, tree.proving(), most=_BRIEF_PROOF)
        if prover := policy.choose(AUTO, policy.Confirming(incumbent)):
            settle(incumbent, prover, workers, assistant)
    assistant.attend(incumbent, tree.proving())
