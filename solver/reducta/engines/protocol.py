"""What an engine is, and what it must do.

An engine finds minimal hitting sets of clauses over the items 0, 1, 2 and so on. It may *list*
them, as a `Lister` (see `parts.py`), or *minimize*, as a `Minimizer`, or do both. It gets one
component at a time, after presolve. Names, given and excluded items, counting, threads, work
folders, progress and output are the shared code's work.

To add one, write either half in a file of its own and register it:

    register(Engine("mine", lister=MyLister, minimizer=minimize_my_way))

Every trait of `Engine` is off by default, and the shared code then makes up for it. So start with
none, and turn on those that the engine earns. `tests/toy_engine.py` is a whole example.

This module loads no NumPy, so that the command line's help can name the engines.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from reducta.engines.minimum.assistance import Assistant
    from reducta.engines.minimum.incumbent import Incumbent
    from reducta.engines.parallel.workers import Workers
    from reducta.engines.parts import Limits, Lister
    from reducta_encodings.sets.store import ClauseStore


class ListerFactory(Protocol):
    """What makes a `Lister`: as a rule, its class."""

    def __call__(self, clauses: "ClauseStore", limits: "Limits", /) -> "Lister":
        """Prepare to list the reducts of one component.

        Args:
            clauses: None is empty, and none holds another.
            limits: Only those limits that the engine's traits say it keeps.
        """


class Minimizer(Protocol):
    """A function that finds a cheapest reduct of one component, and proves it."""

    def __call__(
        self, incumbent: "Incumbent", workers: "Workers", assistant: "Assistant", /
    ) -> None:
        """Work until `incumbent.done`.

        The question is in the incumbent: `clauses`, `costs` and `max_size`. So is the answer. Hand
        each promising set to `incumbent.offer`, which checks and prunes it, and each proved lower
        bound to `incumbent.raise_bound`. Once nothing cheaper can exist, raise the bound to
        `incumbent.upper`. Call `poll` some tens of times a second, and let its `Stopped` through:
        the incumbent is then the partial answer, so every bound must be true when it is given.

        Args:
            incumbent: It is not yet done, and may already hold a reduct and a bound.
            workers: Where tasks may run. An engine is free to ignore them.
            assistant: Call its `after` with the effort of each stretch of work. It polls, shows
                progress, and lets local search and the bounds have their share of the time. An
                engine is free to ignore it.
        """


@dataclass(frozen=True)
class Engine:
    """An engine's name, what it can do, and its traits.

    Attributes:
        name: What users give as the `engine` option. Work folders record it.
        lister: Lists reducts. Without one, listing and counting are refused.
        minimizer: Finds a minimum. Without one, the lister goes through the cheaper reducts.
        lists_within_size: The lister keeps `Limits.max_size`. If not, its finds are filtered.
        lists_within_budget: The lister keeps `Limits.budget`. If not, all the cheapest reducts
            come from a minimizer that `takes_blocked`, or else from filtering.
        gains_from_threads: The lister releases the GIL. If not, it runs in parallel only on a
            cluster, since local threads would just queue.
        takes_blocked: The minimizer looks past the reducts in `Incumbent.blocked`.
        learns_clauses: The minimizer goes on rightly when `Incumbent.offer` refuses a set and adds
            clauses. If not, a problem with no matrix is solved in rounds, each on fixed clauses.
        takes_demands: The minimizer, which must learn clauses, heeds `Incumbent.demands`. If not,
            it gets the plain clauses that its answers fail.
    """

    name: str
    lister: ListerFactory | None = None
    minimizer: Minimizer | None = None
    lists_within_size: bool = False
    lists_within_budget: bool = False
    gains_from_threads: bool = False
    takes_blocked: bool = False
    learns_clauses: bool = False
    takes_demands: bool = False
