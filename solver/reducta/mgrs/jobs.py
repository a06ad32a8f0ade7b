"""`Batch`: the snapshots of some jobs, in order, and how the jobs ended."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from copy import copy
from typing import NamedTuple, Self
from weakref import WeakSet

from reducta.common.names import counted
from reducta.common.status import Status
from reducta.mgrs.explaining import Stage, working_of
from reducta.mgrs.job_file import Job
from reducta.mgrs.job_runner import Failed, JobRunner, Outcome
from reducta.mgrs.plan import universes
from reducta.mgrs.snapshot import ABOUT_APPROXIMATIONS, Snapshot
from reducta_encodings.approximations.granulation import APPROXIMATIONS
from reducta_encodings.runtime.watch import Deferred


class Failure(NamedTuple):
    """A job that ended with an error. A `Batch` lists these as its `failures`.

    Attributes:
        job: The path of the job's file.
        step: The step that failed, where 0 is the start. Those before it gave their snapshots.
        error: The error's type and message.

    Example:
        >>> failure = Failure("big.toml", 2, "MemoryError: no room")
        >>> f"{failure.job} got as far as step {failure.step - 1}"
        'big.toml got as far as step 1'
    """

    job: str
    step: int
    error: str


class Batch(Iterable[Snapshot]):
    r"""A `Snapshot` for each job and step, from `run_jobs`. Each loop runs the jobs anew.

    A job that fails raises nothing: its finished steps are yielded, and the other jobs go on. So
    look at `status` afterwards. Leaving a loop gives up its threads and its work folder. So does
    closing the batch, which is a context manager, for an iterator that is still held.

    Attributes:
        jobs: The checked jobs.
        failures: A `Failure` for each job that has ended with an error.
        stopped: Whether a time limit or Ctrl-C cut a job short.

    Example:
        >>> import pathlib, tempfile
        >>> import reducta
        >>> text = '''
        ... table = "table.csv"
        ... granulations = [["a"]]
        ... steps = [{ add = "b" }]
        ... '''
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = pathlib.Path(folder, "table.csv").write_text("a,b,d\n0,0,no\n0,1,yes\n")
        ...     job = pathlib.Path(folder, "job.toml")
        ...     _ = job.write_text(text)
        ...     batch = reducta.run_jobs([job])
        >>> with batch:
        ...     [snapshot.step for snapshot in batch]
        [0, 1]
        >>> batch, batch.status, batch.failures
        (<Batch: 1 of 1 job done>, <Status.COMPLETE: 'complete'>, [])
    """

    def __init__(self, runner: JobRunner, sizes_only: bool, explain: bool, watch: Deferred) -> None:
        self.jobs: list[Job] = runner.jobs
        self.failures: list[Failure] = []
        self.stopped = False
        self._finished = 0
        self._runner, self._watch = runner, watch
        self._sizes_only, self._explain = sizes_only, explain
        self._loops: WeakSet[Generator[Snapshot, None, None]] = WeakSet()

    @property
    def status(self) -> Status:
        """How the latest loop ended. `FAILED` outranks `STOPPED`, and unread jobs are `LIMITED`."""
        if self.failures:
            return Status.FAILED
        if self.stopped:
            return Status.STOPPED
        return Status.COMPLETE if self._finished == len(self.jobs) else Status.LIMITED

    @property
    def reason(self) -> None:
        """Always None, since every job has a snapshot to show. Other answers may give one."""
        return None

    def __iter__(self) -> Generator[Snapshot, None, None]:
        loop = self._loop()
        self._loops.add(loop)
        return loop

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Give up the rest of any loop, and with it the threads and the work folder."""
        for loop in list(self._loops):
            loop.close()

    def _loop(self) -> Generator[Snapshot, None, None]:
        self.failures = []
        self.stopped = False
        self._finished = 0
        watch = copy(self._watch)  # Each loop has its own, since leaving a loop cancels it.
        with closing(self._runner.outcomes()) as outcomes:
            try:
                for job in self.jobs:
                    with watch.resumed():
                        steps = iter(next(outcomes, ()))
                    yield from self._snapshots(job, steps, watch)
            finally:
                watch.cancelled = True  # The threads then drop what nobody will read.

    def _snapshots(self, job: Job, steps: Iterator[Outcome], watch: Deferred) -> Iterator[Snapshot]:
        before = earlier = None
        for step, universe in enumerate(universes(job.universe, job.plan)):
            with watch.resumed():
                outcome = next(steps, None)
            if outcome is None:
                self.stopped = True
                return
            if isinstance(outcome, Failed):
                self.failures.append(Failure(job.name, step, outcome.error))
                return
            bits = dict(zip(APPROXIMATIONS, outcome.bits, strict=True))
            stage, working = Stage(universe, job.plan[step].members), None
            if self._explain:
                working = working_of(earlier, stage, self._runner.method, outcome.method)
            yield Snapshot(
                universe,
                bits,
                stage.members,
                outcome.method,
                step,
                outcome.seconds,
                self._sizes_only,
                working,
                job.name,
                before,
            )
            before, earlier = (universe, bits), stage
        self._finished += 1

    def in_plain_words(self) -> str:
        """What the four approximations mean; or "" if a job has not ended well."""
        return ABOUT_APPROXIMATIONS if self.status is Status.COMPLETE else ""

    def summary(self) -> str:
        """One line that says how many jobs are done, and what failed."""
        facts = [f"{job}: step {step} failed: {error}" for job, step, error in self.failures]
        facts.append(f"{self._finished:,} of {counted(len(self.jobs), 'job')} done")
        if self._finished + len(self.failures) < len(self.jobs):
            facts.append("partial, stopped")
        return "; ".join(facts)

    def __repr__(self) -> str:
        if self.status is Status.LIMITED:
            return f"<Batch: {self._finished:,} of {counted(len(self.jobs), 'job')} read so far>"
        return f"<Batch: {self.summary()}>"
