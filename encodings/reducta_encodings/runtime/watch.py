"""Deadlines, cancellation and progress.

Long work runs in short slices and calls `poll` between them. Work that cannot be sliced, such as
a native solver, goes through `in_background`. Nothing else stops anything.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from numbers import Real
from typing import NamedTuple, TypeVar

from reducta_encodings.runtime.errors import InputError, Stopped

T = TypeVar("T")

# A thread that waits looks up this often, which is too soon for a person to notice.
POLL_SECONDS = 0.05
# A stop is promised within two seconds. A solver has the first to give up, and half of the second
# goes to writing what was found.
_GRACE_SECONDS = 1.0
OVERTIME_SECONDS = 0.5


class Progress(NamedTuple):
    """One report to the listener of a `Watch`.

    Attributes:
        phase: What is going on, in words for a person, such as "Comparing objects".
        found: How many reducts or rules have been found so far, or None if the phase finds none.
        share: An estimate of the share of the phase that is done, from 0 to 1, or None.
        total: An estimate of how many the phase would find in all, or None.
        cost: In a search for a minimum, the cost of the best reduct so far, or None.
        bound: In such a search, a cost that no reduct is below, or None.

    Example:
        >>> import pandas as pd
        >>> import reducta
        >>> table = reducta.Table(pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}))
        >>> reports = []
        >>> with reducta.Watch.within(None, reports.append).active():
        ...     _ = reducta.core(table)
        >>> reports[0].phase
        'Comparing objects'
    """

    phase: str
    found: int | None = None
    share: float | None = None
    total: int | None = None
    cost: int | float | None = None
    bound: int | float | None = None


class _Clock:
    """The time for deadlines. It stands still during a compile, which a stop would only waste."""

    def __init__(self) -> None:
        self._skipped = 0.0
        self.paused_at: float | None = None

    def now(self) -> float:
        """Seconds since some fixed moment, less those spent paused."""
        return (self.paused_at or time.monotonic()) - self._skipped

    def pause(self) -> None:
        """Stand still."""
        self.paused_at = time.monotonic()

    def resume(self) -> None:
        """Go on from the time of the pause."""
        self._skipped += time.monotonic() - (self.paused_at or time.monotonic())
        self.paused_at = None


clock = _Clock()


def _checked_seconds(seconds: object) -> float:
    if isinstance(seconds, bool) or not isinstance(seconds, Real):
        raise InputError(f"the time limit must be an int or a float of seconds, not {seconds!r}")
    if seconds < 0 or seconds != seconds:  # Only NaN differs from itself.
        raise InputError(f"the time limit must be 0 or more seconds, not {seconds}")
    try:
        return float(seconds)
    except OverflowError:  # An integer too large for a float is a time that never comes.
        return float("inf")


@dataclass
class Watch:
    """A deadline, a way to cancel, and a listener for progress, for any number of calls.

    A watch governs the work that is done inside its `active` block. That includes the work of a
    lazy list that was made earlier, and excludes what such a list does after the block. Make one
    with `within`, so that it also obeys the watch that is active at the time. Work that is stopped
    returns what it has, or raises `Stopped` if it has nothing.

    Attributes:
        deadline: When the work must stop, on reducta's own clock, which leaves out compiling.
        listener: Is called with each `Progress`, in whichever thread does the work.
        parent: The outer watch, whose deadline and cancelling also count.
        cancelled: Set this to True, from any thread, to stop the work.

    Example:
        >>> import pandas as pd
        >>> import reducta
        >>> table = reducta.Table(pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}))
        >>> with reducta.Watch.within(60).active() as watch:
        ...     len(reducta.core(table))
        2
        >>> watch.cancelled = True
        >>> watch.seconds_left()
        0.0
    """

    deadline: float = float("inf")
    listener: Callable[[Progress], None] | None = None
    parent: "Watch | None" = None
    cancelled: bool = False
    _open_blocks: int = field(default=0, init=False, repr=False, compare=False)

    @classmethod
    def within(
        cls, seconds: float | None, listener: Callable[[Progress], None] | None = None
    ) -> "Watch":
        """Make a watch under the active one, if there is any.

        Args:
            seconds: The time from now to the deadline, or None for no deadline of its own.
            listener: Is told of progress, in place of the listener of any outer watch.

        Returns:
            The watch. Its time is running, but it governs nothing outside its `active` block.

        Raises:
            InputError: If the time is negative or not a number.

        Example:
            >>> with Watch.within(10).active():
            ...     Watch.within(3600).seconds_left() <= 10
            True
        """
        if seconds is None:
            return Watch(listener=listener, parent=_current.get())
        return Watch(clock.now() + _checked_seconds(seconds), listener, _current.get())

    def seconds_left(self) -> float:
        """The time to the nearest deadline, its own or an outer one; 0 or less once stopped."""
        own = 0.0 if self.cancelled else self.deadline - clock.now()
        parent = self.parent  # Read once, because another thread may change it.
        return min(own, parent.seconds_left()) if parent else own

    def report(self, progress: Progress) -> None:
        """Tell the nearest listener, if there is one."""
        if self.listener:
            self.listener(progress)
        elif parent := self.parent:
            parent.report(progress)

    @contextmanager
    def active(self) -> Iterator["Watch"]:
        """Govern the work that this thread asks for in a `with` block, which is given the watch."""
        token = _current.set(self)
        self._open_blocks += 1
        try:
            yield self
        finally:
            self._open_blocks -= 1
            _current.reset(token)


_current: ContextVar[Watch | None] = ContextVar("watch", default=None)


class Overtime(Watch):
    """The active watch, with a short extension in which to deliver what was found.

    The extension starts when the stop is first noticed, so a result that the deadline cut short
    has all of it.
    """

    @staticmethod
    def granted() -> AbstractContextManager[Watch]:
        """Govern a `with` block. Inside another such block, the two share one extension."""
        watch = _current.get()
        return (watch if isinstance(watch, Overtime) else Overtime(parent=watch)).active()

    def seconds_left(self) -> float:
        """The time until the extension is over."""
        if self.deadline == float("inf"):
            regular = super().seconds_left()
            if regular > 0:
                return regular + OVERTIME_SECONDS
            self.deadline = clock.now() + OVERTIME_SECONDS
        return self.deadline - clock.now()


class Deferred(Watch):
    """The watch of a lazy list, whose work is done when somebody asks for the next entry.

    Its own limit counts from now. Its outer watch is that of whoever is asking, and between
    requests it has none, so that tasks which run ahead outlive a block that has ended.
    """

    def __init__(self, seconds: float | None) -> None:
        made = Watch.within(seconds)
        super().__init__(made.deadline)
        self._made_under = made.parent

    def _asker(self) -> Watch | None:
        watch = _current.get()
        if watch is None:
            # A new thread starts with no watch, but the block that made the list may be open.
            watch = self._made_under
            while watch and not watch._open_blocks:
                watch = watch.parent
        if isinstance(watch, Overtime):  # Overtime is for delivering, not for more work.
            watch = watch.parent
        return watch

    @contextmanager
    def resumed(self) -> Iterator[None]:
        """Govern one stretch of the list's work. The block must not hold a `yield`."""
        before, asker = self.parent, self._asker()
        if asker is not self:
            self.parent = asker
        try:
            with self.active():
                yield
        finally:
            self.parent = before


def seconds_left() -> float:
    """The time to the nearest deadline of the active watch; infinite if there is none."""
    watch = _current.get()
    return watch.seconds_left() if watch else float("inf")


def poll(progress: Progress | None = None) -> None:
    """Report progress, and raise `Stopped` if the time is up."""
    watch = _current.get()
    if watch is None:
        return
    if progress:
        watch.report(progress)
    if watch.seconds_left() <= 0:
        raise Stopped


def result_of(future: "Future[T]", meanwhile: Callable[[], bool] | None = None) -> T:
    """Wait for a future while polling. `meanwhile` returns whether it found work to do."""
    while not future.done():
        poll()
        if not (meanwhile and meanwhile()):
            with suppress(TimeoutError):
                return future.result(timeout=POLL_SECONDS)
    return future.result()


def in_background(
    work: Callable[[], T],
    interrupt: Callable[[], None] | None = None,
    meanwhile: Callable[[], bool] | None = None,
) -> T:
    """Run `work` in a thread, so that this one stays free to see Ctrl-C and the deadline.

    Args:
        work: What to run. On a stop it is cancelled, so that its next `poll` raises.
        interrupt: Makes work that does not poll give up. On a stop it is called until `work`
            returns. If that takes over a second, the work is left to wind down alone.
        meanwhile: Is called while waiting, and returns whether it found something to do.

    Returns:
        What `work` returns. What it raises is raised here.

    Raises:
        Stopped: If the time is up first.
    """
    future: Future[T] = Future()
    watch = Watch.within(None)

    def run() -> None:
        try:
            with watch.active():
                future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    try:
        return result_of(future, meanwhile)
    finally:
        watch.cancelled = not future.done()
        give_up = time.monotonic() + _GRACE_SECONDS
        while interrupt and not future.done() and time.monotonic() < give_up:
            interrupt()
            wait([future], timeout=POLL_SECONDS)
