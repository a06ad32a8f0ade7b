"""What listing and counting share: workers, the work folder and the choice of engine."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from reducta.engines import guided, policy, registry, without_matrix
from reducta.engines.listing import Enumeration
from reducta.engines.minimum import costs_in, presolve_for_minimum
from reducta.engines.parallel.passing_threads import PassingThreads
from reducta.engines.parallel.workers import Workers, thread_count, workers_for
from reducta.engines.weights import are_weighted
from reducta.io.work_folder import fingerprint, work_folder
from reducta.questions.on_loss import enumeration_by_loss
from reducta.questions.question import Question
from reducta_encodings.presolve.pipeline import Presolved, presolve
from reducta_encodings.sets.store import ClauseStore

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
        """Prepare to list or count, and hold the workers and the work folder for a block.

        The matrix is built and presolved, unless a size limit lets the work do without it. A work
        folder always needs it, since its parts are written in the numbering that presolve gives.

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
            limited = question.max_size is not None and question.max_size < question.items
            direct = None
            if limited and not folder:
                direct = self._without_matrix(question, presolve, workers)
            elif not folder and purpose == "all":
                direct = enumeration_by_loss(question, self.engine, workers)
            if direct:
                yield direct
                return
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

    def enumeration_of_minima(
        self, question: Question, prover: str, workers: Workers
    ) -> Enumeration:
        """Prepare to list the cheapest reducts, with `Enumeration.cheapest_batches`.

        Args:
            question: Which reducts are wanted, and what each item costs.
            prover: The name of the engine that has found the least cost.
            workers: Where tasks run.

        Raises:
            Stopped: If the time runs out.
        """
        take_apart = partial(presolve_for_minimum, costs=question.costs, max_size=question.room)
        if learning := self._without_matrix(question, take_apart, workers):
            return learning
        presolved = take_apart(question.encoding().build_matrix().clauses)
        task = policy.ListingMinima(prover, are_weighted(question.costs))
        engine = policy.choose(self.engine, task)
        needs_proofs = any(
            guided.suits_guidance(each.clauses, costs_in(each, question.costs))
            for each in presolved.components
        )
        is_auto_sat = self.engine == registry.AUTO and engine is registry.SAT
        if is_auto_sat and (needs_proofs or not _fits_sat(presolved)):
            engine = registry.SEARCH
        # A task on a cluster cannot be stopped, and a proof may take any time.
        if engine is registry.SEARCH and needs_proofs and not workers.remote:
            engine = guided.GUIDED_SEARCH
        return Enumeration(presolved, question.items, engine, workers, question.room)

    def _without_matrix(
        self, question: Question, take_apart: Callable[[ClauseStore], Presolved], workers: Workers
    ) -> Enumeration | None:
        """An enumeration by the loss or by learned clauses; None if the matrix is better."""
        encoding, whole = question.encoding(), question.problem.encoding
        engine = policy.choose(self.engine, policy.ListingWithoutMatrix())
        if engine.lister is None or not without_matrix.needs_no_matrix(whole):
            return None
        if whole.found_core is None:
            whole.found_core = without_matrix.core_of(whole)
        if by_loss := enumeration_by_loss(question, self.engine, workers):
            return by_loss
        patience = without_matrix.checks_for_a_matrix(whole)
        return without_matrix.EnumerationWithoutMatrix(
            encoding, take_apart, engine, workers, question.room, patience
        )


def _fits_sat(presolved: Presolved) -> bool:
    # This import loads PySAT, so it waits until that engine has been chosen.
    from reducta.engines.solvers.sat import can_list

    return all(can_list(component.clauses) for component in presolved.components)
