"""A question as the searches on a loss take it, and which questions they are the best way to."""

import numpy as np

from reducta.engines.parallel.workers import Workers
from reducta.engines.registry import AUTO
from reducta.engines.tradeoff.ground import Ground
from reducta.engines.tradeoff.listing import EnumerationByLoss
from reducta.problems.approximate import Approximate
from reducta.questions.question import Question
from reducta_encodings.kinds.losses.loss import Loss
from reducta_encodings.sets.store import flags_of


def ground_of(question: Question, loss: Loss) -> Ground:
    """The question's choices and costs, about this loss. The given items must fit its size."""
    candidates = np.flatnonzero(~flags_of([*question.given, *question.without], question.items))
    costs = question.costs.copy()
    costs[question.given] = 0
    size = question.items if question.max_size is None else min(question.items, question.max_size)
    return Ground(loss, list(question.given), candidates, costs, int(size))


def on_loss(question: Question, engine: str = AUTO) -> tuple[Ground, int] | None:
    """The ground and the loss that is allowed, if there is one and no engine has been named.

    Raises:
        NoReductError: If too many items are given, or the excluded ones are needed.
        Stopped: If the time runs out.
    """
    problem = question.problem
    if engine != AUTO or not isinstance(problem, Approximate) or problem.is_exact:
        return None
    question.encoding()  # This tells whether the choices leave any answer.
    return ground_of(question, problem.gauge.loss), problem.allowed


def enumeration_by_loss(
    question: Question, engine: str, workers: Workers
) -> EnumerationByLoss | None:
    """A list straight from the loss, if `on_loss` applies and the matrix is not soon built.

    Raises:
        NoReductError: If too many items are given, or the excluded ones are needed.
        Stopped: If the time runs out.
    """
    direct, encoding = on_loss(question, engine), question.encoding()
    if direct is None or encoding.build_if_compact() is not None:
        return None
    return EnumerationByLoss(encoding, *direct, workers)
