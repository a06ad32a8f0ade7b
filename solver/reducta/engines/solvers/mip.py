"""Find a cheap reduct as an integer program, through PuLP and HiGHS.

HiGHS works in floating point. With costs of 1e12 beside small ones it calls dearer sets optimal,
so its answer is only ever offered to the incumbent. The proof comes from an exact engine.
"""

from typing import Any

import highspy
import numpy as np
import pulp

from reducta.engines.minimum.incumbent import Incumbent
from reducta_encodings.export.ilp import covering_program
from reducta_encodings.runtime.watch import Overtime, in_background, seconds_left

# HiGHS was right up to costs of 1e10, and takes one of 1e20 for infinite.
_LARGEST_COST = 10**9
# It finds its answers early. The rest of its tree would be a proof, which is of no use here.
_MOST_NODES = 100


class _Highs(pulp.HiGHS):  # type: ignore[misc]
    """PuLP 3 has no warm start for HiGHS, so both versions get one here."""

    def __init__(self, start: set[str], **options: Any) -> None:
        super().__init__(**options)
        self._start = start

    def callSolver(self, lp: Any, **options: Any) -> None:
        """Give HiGHS the start, once PuLP has built the model and just before it is solved."""
        if self._start:
            values = np.array([each.name in self._start for each in lp.variables()], np.float64)
            lp.solverModel.setSolution(len(values), np.arange(len(values), dtype=np.int32), values)
        super().callSolver(lp, **options)


def improve(incumbent: Incumbent) -> None:
    """Offer the incumbent the best set that HiGHS finds, also when the time runs out."""
    answers: list[list[int]] = []
    costs = [min(cost, incumbent.upper) for cost in incumbent.costs.tolist()]
    unit = max(1, max(costs) // _LARGEST_COST)

    def check_progress(_kind: Any, _message: str, state: Any, request: Any, _data: Any) -> None:
        request.user_interrupt = seconds_left() <= 0 or state.mip_node_count > _MOST_NODES

    def solve() -> None:
        program, taken = covering_program(
            incumbent.clauses,
            [cost / unit for cost in costs],
            incumbent.max_size,
            incumbent.blocked,
            incumbent.demands,
        )
        program.solve(
            _Highs(
                {taken[item].name for item in incumbent.best or ()},
                msg=False,
                threads=1,
                gapRel=0,
                timeLimit=max(0.0, seconds_left()),
                callbackTuple=(check_progress, None),
                callbacksToActivate=[highspy.cb.HighsCallbackType.kCallbackMipInterrupt],
            )
        )
        answers.append([item for item, each in enumerate(taken) if (each.varValue or 0) > 0.5])

    try:
        # `check_progress` stops HiGHS. An `interrupt` that does nothing is passed only so that a
        # stop waits a moment for the best set so far.
        in_background(solve, lambda: None)
    finally:
        with Overtime.granted():  # Pruning polls, and the time may be up.
            for chosen in answers:
                incumbent.offer(chosen)
