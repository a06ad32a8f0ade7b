"""What listing and counting share: workers, the work folder and the choice of engine."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from reducta.common.dialect import option
from reducta.common.status import Status
from reducta.engines import policy
from reducta.engines.listing import without_matrix
from reducta.engines.listing.by_proofs import ListByProofs
from reducta.engines.listing.enumeration import Enumeration, EnumerationOfMatrix
from reducta.engines.minimum.of_clauses import costs_in, presolve_for_minimum
from reducta.engines.minimum.of_encoding import find_minimum
from reducta.engines.parallel.passing_threads import PassingThreads
from reducta.engines.parallel.workers import Workers, thread_count, workers_for
from reducta.engines.weights import are_weighted
from reducta.io.files import require_file_name
from reducta.io.work_folder import fingerprint, work_folder
from reducta.questions.on_loss import enumeration_by_loss, on_loss
from reducta.questions.question import NoReductError, Question
from reducta_encodings.presolve.pipeline import Presolved, presolve
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.sets.store import ClauseStore

WorkDir = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Running:
    """The options that say how to run a question, none of which changes its answer.

    Raises:
        InputError: If `threads` is not a whole number from 1 up, or `work_dir` is no name.
    """

    engine: str
    threads: int | None
    executor: Any = None
    work_dir: WorkDir = None

    def __post_init__(self) -> None:
        thread_count(self.threads)
        if self.work_dir is not None:
            require_file_name(self.work_dir, option("work_dir"))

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
            yield EnumerationOfMatrix(
                presolved, question.items, engine, workers, question.room, folder
            )

    def first_within_size(self, question: Question, workers: Workers) -> list[int] | None:
        """A reduct within the size, where a lister alone might never meet one; else None.

        Raises:
            NoReductError: If the choices leave no reduct.
            Stopped: If the time runs out.
        """
        size, encoding = question.room, question.encoding()
        if size is None or size >= question.items or on_loss(question, self.engine):
            return None
        if not policy.needs_a_first_reduct(self.engine, encoding, size):
            return None
        ones = np.ones(question.items, np.int64)
        first = find_minimum(encoding, ones, size, self.engine, workers, good_enough=size)
        if first.status is Status.NO:
            raise NoReductError(question.why_too_large())
        if first.reduct is None:
            raise Stopped
        return first.reduct

    def enumeration_from(
        self, known: list[int], question: Question, workers: Workers, prover: str | None = None
    ) -> Enumeration | ListByProofs:
        """Prepare to list within a limit, when one reduct within it is known.

        Args:
            known: That reduct, without the given items.
            question: Which reducts are wanted, and what each item costs.
            workers: Where tasks run.
            prover: The name of the engine that has proved it cheapest, to list the cheapest with
                `cheapest_batches`. With None, list all within the size with `batches`.

        Raises:
            Stopped: If the time runs out.
        """
        encoding, costs = question.encoding(), question.costs
        engine = policy.choose(self.engine, policy.ListingByProofs(encoding, len(known)))
        if engine and (encoding.has_demands or _does_without_matrix(question)):
            return ListByProofs(encoding, engine, question.room, known)
        take_apart = partial(presolve)
        if prover is not None:
            take_apart = partial(presolve_for_minimum, costs=costs, max_size=question.room)
        # Proofs can guide only a search that has the matrix.
        is_vast = policy.is_vast(question.items, len(known))
        wants_matrix = is_vast and policy.has_few_plain_clauses(encoding)
        if not wants_matrix and (learning := self._without_matrix(question, take_apart, workers)):
            learning.known = known
            return learning
        presolved = take_apart(encoding.build_matrix().clauses)
        task: policy.Task = policy.Listing(presolved.components)
        if prover is not None:
            is_wide = not all(
                policy.suits_bitsets(each.clauses, costs_in(each, costs))
                for each in presolved.components
            )
            task = policy.ListingMinima(prover, are_weighted(costs), is_wide)
        engine = policy.choose(self.engine, task)
        return EnumerationOfMatrix(
            presolved, question.items, engine, workers, question.room, known=known
        )

    def _without_matrix(
        self, question: Question, take_apart: Callable[[ClauseStore], Presolved], workers: Workers
    ) -> Enumeration | None:
        """An enumeration by the loss or by learned clauses; None if the matrix is better."""
        encoding, whole = question.encoding(), question.problem.encoding
        engine = policy.choose(self.engine, policy.ListingWithoutMatrix())
        if engine.lister is None or not _does_without_matrix(question):
            return None
        if by_loss := enumeration_by_loss(question, self.engine, workers):
            return by_loss
        patience = without_matrix.checks_for_a_matrix(whole)
        return without_matrix.EnumerationWithoutMatrix(
            encoding, take_apart, engine, workers, question.room, patience
        )


def _does_without_matrix(question: Question) -> bool:
    """Whether the matrix is neither built nor compact. If so, the core is found without it."""
    whole = question.problem.encoding
    if not without_matrix.needs_no_matrix(whole):
        return False
    if whole.found_core is None:
        whole.found_core = without_matrix.core_of(whole)
    return True
