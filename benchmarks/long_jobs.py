"""What resuming costs and what workers gain, on counting the reducts of sonar in three bins."""

import heapq
import tempfile
import time
from concurrent.futures import Future
from functools import partial
from types import SimpleNamespace
from unittest import mock

import reducta
from benchmarks.common import agree, heading, once, options, public, ratio, row, seconds
from reducta.common.names import counted
from reducta.engines.estimating import foresight

# What a task costs the coordinating process and its worker, beside the work itself.
MESSAGE_SECONDS = 0.001


class SimulatedCluster:
    """Runs each task here and now, and keeps the clock that so many workers would have kept."""

    def __init__(self, workers):
        self._free = [0.0] * workers
        self._left_at = time.perf_counter()
        self.now = self.work = 0.0

    def time(self):
        """The time on that clock, with what the coordinator has done since its last task."""
        return self.now + time.perf_counter() - self._left_at

    def nthreads(self):
        return {"all": len(self._free)}

    def run(self, function, *arguments, on_error):
        return {"all": function(*arguments)}

    def get_executor(self, pure):
        return self

    def submit(self, function, *arguments, pure=None):
        self.now = self.time() + MESSAGE_SECONDS
        duration, result = once(partial(function, *arguments))
        self._left_at = time.perf_counter()
        if pure is not None:  # the clauses, which travel once
            return result
        end = max(self.now, heapq.heappop(self._free)) + duration + MESSAGE_SECONDS
        heapq.heappush(self._free, end)
        self.work += duration
        future = Future()
        future.set_result(result)

        def collect(timeout=None):
            self.now = max(self.now, end)
            return result

        future.result, future.done = collect, lambda: end <= self.now
        return future


def main():
    arguments = options(__doc__, ["local", "dask", "simulated"])
    problem = public(arguments.data, "sonar", discretize="quantile")
    reducta.count_reducts(problem, time_limit=0.5)
    count = partial(reducta.count_reducts, problem, threads=1)
    base, expected = once(count)
    heading(f"Counting {expected.count:,} reducts", "Way", "Time", "Speed-up")
    row("One thread", seconds(base), "")

    def measure(way, **running):
        duration, found = once(partial(count, **running))
        agree(found.by_item == expected.by_item, True)
        if way:
            row(way, seconds(duration), f"{base / duration:.2f}x")

    if "local" in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            measure("One thread, `--work-dir`", work_dir=folder)
        measure("Two threads", threads=2)
    for workers in (1, 2) if "dask" in arguments.only else ():
        from distributed import Client

        with Client(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as client:
            count(executor=client, time_limit=3)
            time.sleep(1)
            measure(counted(workers, "Dask worker"), executor=client)
    for workers in (64, 1024) if "simulated" in arguments.only else ():
        cluster = SimulatedCluster(workers)
        # The estimate beside a count takes a share of the run, which must be the simulated run.
        with mock.patch.object(foresight, "clock", SimpleNamespace(now=cluster.time)):
            measure(None, executor=cluster)
        row(f"{workers:,} workers, simulated", seconds(cluster.now), ratio(base / cluster.now))


if __name__ == "__main__":
    main()
