"""What listing and counting share: workers, the work folder and the choice of engine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

from reducta.engines import policy
from reducta.engines.listing import Enumeration
from reducta.engines.parallel.passing_threads import PassingThreads
from reducta.engines.parallel.workers import thread_count, workers_for
from reducta.io.work_folder import fingerprint, work_folder
from reducta.questions.question import Question
from reducta_encodings.presolve.pipeline import presolve

WorkDir = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Running:
    """The options that say how to run a question, none of which changes its answer.

    Raises:
        InputError: If `threads` is not a whole number from 1 up.
    """

    engine: str
    threads: int | None
    executor: Any = None
    work_dir: WorkDir = None

    def __post_init__(self) -> None:
        thread_count(self.threads)

    def for_lazy_list(self) -> Self:
        """The same, with threads that a list which is left unfinished does not keep alive."""
        count = thread_count(self.threads)
        if self.executor is None and count > 1:
            return replace(self, executor=PassingThreads(count))
        return self

    @contextmanager
    def enumeration(self, question: Question, purpose: str) -> Iterator[Enumeration]:
        """Build and presolve the matrix, and hold the workers and the work folder for a block.

        Args:
            question: Which reducts are wanted.
            purpose: `all` or `count`. A work folder for the one is refused for the other.

        Raises:
            InputError: If the work folder is in use, is damaged, or holds another job.
            NoReductError: If the choices leave no reduct.
            Stopped: If the time runs out.
        """
        with (
            work_folder(self.work_dir) as folder,
            workers_for(self.threads, self.executor) as workers,
        ):
            presolved = presolve(question.encoding().build_matrix().clauses)
            engine = policy.choose(self.engine, policy.Listing(presolved.components))
            if folder:
                # Parts are written in the components' own numbering, so that is part of the job.
                numbering = [component.twins for component in presolved.components]
                choices = sorted(question.given), sorted(question.without), question.max_size
                folder.claim(
                    fingerprint(
                        purpose, engine.name, choices, numbering, *question.problem.identity()
                    ),
                    question.problem.resume_hint(),
                )
            yield Enumeration(presolved, question.items, engine, workers, question.room, folder)
