"""Share the time between proving a minimum and improving its two ends.

A proof may take for ever, and has little to show until it ends. So it stops every few milliseconds
to tell the assistant its effort, and the assistant gives a share of that to the *helpers*: local
search and the relaxations, of which each component has a `Team`. They also work on the components
whose proofs have yet to begin. A stop at any moment then leaves a good answer. Effort is counted in
work, not by the clock, so a run repeats.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from reducta.engines import policy
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.minimum.team import Team
from reducta.engines.parallel.workers import Workers
from reducta_encodings.runtime.watch import poll, result_of

# All efforts are in seconds. The helpers get their turns after this much of a proof. Finding whose
# turn it is looks at every open component, so with very many the stretch is longer.
_STRETCH, _STRETCH_PER_COMPONENT = 0.004, 2e-5
# The standing is a sum over the open components. With more than this many, that takes longer than a
# helper's turn, and is reported only once in a stretch.
_MANY_COMPONENTS = 200
# Eager helpers go before any proof, with a stretch for each of up to this many components.
_FIRST_TEAMS = 20
# With the helpers on another thread, a stretch is long enough to repay handing the work over.
_STRETCH_BESIDE = 0.03
# Most proofs on bitsets or on small problems end within this, and so never load a helper.
_PATIENCE = 0.25


class Standing(NamedTuple):
    """How a search for a minimum stands after a turn.

    Attributes:
        upper: The cost of the best reduct, or None if there is none yet.
        lower: The bound.
        effort: What the turn took, the proof's part included.
    """

    upper: int | None
    lower: int
    effort: float


Listener = Callable[[Standing], None]


def only_poll(_: Standing) -> None:
    """The `Listener` for work whose standing nobody follows."""
    poll()


def _work_beside(team: Team) -> None:
    """On a core of its own, local search has just as much time as the proof."""
    while team.is_owed:
        team.work(share=1.0)


class Assistant:
    """Improves the reducts and the bounds of some components while an engine proves them.

    Args:
        incumbents: The components' incumbents.
        listener: Is told their joint standing after each turn, and must poll.
        workers: With several local threads, the helpers run beside a proof that has only one.
        eager: Whether the helpers start at once. Otherwise they wait until a proof has shown that
            it is not short.
        engines_run: Takes the name of each engine that is set to work. Often the first reduct and
            the first bound meet without one.
    """

    def __init__(
        self,
        incumbents: Sequence[Incumbent],
        listener: Listener = only_poll,
        workers: Workers | None = None,
        eager: bool = False,
        engines_run: set[str] | None = None,
    ) -> None:
        self.engines_run = set() if engines_run is None else engines_run
        self._open = list(incumbents)
        self._settled_cost = 0
        self._listener = listener
        self._workers = workers or Workers()
        self._patience = 0.0 if eager else _PATIENCE
        # The proofs' effort of which the helpers have yet to get their share.
        self._unpaid = _STRETCH * min(len(self._open), _FIRST_TEAMS) if eager else 0.0
        self._teams: dict[Incumbent, Team] = {}
        self._priced: set[Incumbent] = set()  # those whose proofs make the bound by prices
        self._beside: tuple[Team, Future[None]] | None = None

    @property
    def has_started(self) -> bool:
        """Whether the helpers are getting their turns."""
        return self._patience <= 0

    def give_head_start(self, effort: float) -> None:
        """Let the proofs have this many seconds of effort before the helpers' next turn."""
        self._unpaid -= effort

    def attend(
        self,
        incumbent: Incumbent,
        proof: Iterator[float],
        most: float = math.inf,
        has_prices: bool = False,
    ) -> None:
        """Run a proof on one thread in turns with the helpers, until the incumbent is done.

        Args:
            incumbent: What the proof is about.
            proof: Works for a moment, and yields the effort. It may end before the incumbent does.
            most: The most effort to give it.
            has_prices: Whether it makes the bound by prices itself.

        Raises:
            Stopped: If the time runs out.
        """
        if has_prices:
            self._priced.add(incumbent)
        # An oracle remembers its last answers, so only one thread may ask it.
        has_core = self._workers.count > 1 and self._workers.in_process and not incumbent.oracle
        spent = 0.0
        while not incumbent.done and spent < most and (effort := next(proof, None)) is not None:
            spent += effort
            if not incumbent.done:
                self.after(effort, beside=has_core and spent > _PATIENCE)

    def after(self, effort: float, beside: bool = False) -> None:
        """Give the helpers their share of a proof's effort, in seconds, and report.

        With `beside` they work on another thread, until the next call.

        Raises:
            Stopped: If the time runs out.
        """
        self._patience -= effort
        self._unpaid += effort
        stretch = _STRETCH_BESIDE if beside else _STRETCH
        if self._unpaid < stretch + _STRETCH_PER_COMPONENT * len(self._open):
            poll()
            return
        effort, self._unpaid = self._unpaid, 0.0
        self._wait_for_team_beside()
        self.report(effort)
        if not self.has_started:
            return
        needy = heapq.nlargest(_MANY_COMPONENTS, self._worth_helping(), key=self._need)
        while effort > 0 and (team := self._neediest(needy)):
            # A long stretch goes in pieces to several components, if there are several.
            piece = effort if beside or len(self._open) == 1 else min(effort, _STRETCH)
            effort -= piece
            team.pay(piece)
            team.exchange()
            if beside:
                self._beside = team, self._workers.submit(_work_beside, team)
            else:
                self._work_here(team)

    def _wait_for_team_beside(self) -> None:
        """Take over what a team has found on another thread, if one is at work."""
        if self._beside is not None:
            team, work = self._beside
            result_of(work)
            team.exchange()
            self._beside = None

    def _work_here(self, team: Team) -> None:
        while True:
            try:
                walked = team.work()
            finally:
                team.exchange()
            if len(self._open) > _MANY_COMPONENTS:
                poll()
            else:
                self.report(walked)
            if not team.is_owed:
                return

    def _worth_helping(self) -> list[Incumbent]:
        """The open components, less the tiny ones if those would take many turns in all."""
        if len(self._open) <= _FIRST_TEAMS:
            return self._open
        return [each for each in self._open if not policy.is_tiny(each)]

    def _need(self, incumbent: Incumbent) -> float:
        """A component's size, over the attention that it has had."""
        attention = self._teams[incumbent].attention if incumbent in self._teams else 0.0
        return incumbent.clauses.entries / (_STRETCH + attention)

    def _neediest(self, among: Sequence[Incumbent]) -> Team | None:
        """The team of the one of these open components that has the most need."""
        incumbent = max((each for each in among if not each.done), key=self._need, default=None)
        if incumbent is None:
            return None
        if incumbent not in self._teams:
            self._teams[incumbent] = Team(incumbent, needs_prices=incumbent not in self._priced)
        return self._teams[incumbent]

    def report(self, effort: float = 0.0) -> None:
        """Tell the listener the standing, after so much more effort."""
        still_open = []
        for incumbent in self._open:
            if incumbent.settled and incumbent.best is not None:
                self._settled_cost += incumbent.upper
                self._teams.pop(incumbent, None)
            else:
                still_open.append(incumbent)
        self._open = still_open
        upper = None
        if all(each.best is not None for each in still_open):
            upper = self._settled_cost + sum(each.upper for each in still_open)
        lower = self._settled_cost + sum(each.lower for each in still_open)
        self._listener(Standing(upper, lower, effort))
