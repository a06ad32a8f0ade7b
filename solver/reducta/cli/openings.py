"""The lines with which a command says how its file was read.

Each kind of question leaves out the choices that make no difference to its answer.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reducta.problems.problem import Problem

Opening = Callable[["Problem"], list[str]]


def for_reducts(problem: "Problem") -> list[str]:
    """Every choice that decides what a reduct means."""
    return problem.summary_lines()


def for_values(problem: "Problem") -> list[str]:
    """For a question that takes measurements as they are, so that no cuts are made or described."""
    return problem.summary_lines(of_values=True)


def for_approximations(problem: "Problem") -> list[str]:
    """How objects are compared, with any cuts, but not what a reduct would have to keep."""
    return problem.lines_for_approximations()
