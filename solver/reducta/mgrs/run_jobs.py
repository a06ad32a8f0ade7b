"""`run_jobs`: check batch jobs, and give a batch that runs them."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from reducta.common.choices import UpdateMethod
from reducta.common.dialect import option
from reducta.common.names import one_of
from reducta.engines.parallel.workers import thread_count
from reducta.io.files import require_file_name
from reducta.io.readers.naming import naming
from reducta.mgrs.job_file import load
from reducta.mgrs.job_runner import JobRunner
from reducta.mgrs.jobs import Batch
from reducta.mgrs.plan import universes
from reducta.mgrs.working import require_explainable
from reducta.problems.problem import InputWarning
from reducta.problems.table import Table
from reducta.problems.targets import as_precision
from reducta_encodings.runtime.watch import Deferred


def _as_texts(paths: Any) -> list[str]:
    """The path of each job, from one path or several."""
    paths = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    for path in paths:
        require_file_name(path, "run_jobs")
    return list(map(os.fspath, paths))


def run_jobs(
    paths: Iterable[str | os.PathLike[str]],
    *,
    method: UpdateMethod = "auto",
    precision: float = 1,
    sizes_only: bool = False,
    explain: bool = False,
    threads: int | None = None,
    time_limit: float | None = None,
    executor: Any = None,
    work_dir: str | os.PathLike[str] | None = None,
) -> Batch:
    r"""Check every TOML job, reading each table once. Iterate over the result to run them.

    Args:
        paths: The job files. Each names a table, granulations, and steps that change those or
            the rows.
        method: How steps are computed, which never changes their results. See `MGRS`.
        precision: That of the jobs which state none. See `MGRS`.
        sizes_only: Print and convert the snapshots without their lists of objects.
        explain: Give each snapshot the working of its step.
        threads: How many jobs run at once; by default, one for each core.
        time_limit: Seconds from this call after which the batch ends, marked as `stopped`.
        executor: A Dask client or a `concurrent.futures` executor to run the jobs on.
        work_dir: A folder in which to record finished jobs, so that they do not run again.

    Returns:
        A `Batch`, which yields a `Snapshot` for each job and step, in the order given.

    Raises:
        InputError: If a job or its table cannot be used. No job has run then.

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
        >>> [(snapshot.step, snapshot.granulations) for snapshot in batch]
        [(0, [['a']]), (1, [['a', 'b']])]
    """
    one_of(method, get_args(UpdateMethod), "method")
    thread_count(threads)  # A bad count is refused before any table is read.
    if work_dir is not None:
        require_file_name(work_dir, option("work_dir"))
    watch = Deferred(time_limit)
    tables: dict[tuple[Path, str], Table] = {}
    as_precision(precision)  # A bad one is refused here, or it would be blamed on the first job.
    jobs = [load(path, tables, precision) for path in _as_texts(paths)]
    for job in jobs:
        for note in job.notes:
            warnings.warn(note, InputWarning, stacklevel=2)
        if explain:
            with naming(job.name):
                for step, universe in zip(job.plan, universes(job.universe, job.plan), strict=True):
                    require_explainable(universe.count, len(step.members))
    return Batch(JobRunner(jobs, method, threads, executor, work_dir), sizes_only, explain, watch)
