"""`report`: one self-contained HTML page, to send to a colleague or to show in a notebook."""

import os
import warnings
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from reducta.api.inputs import Costs, costs_from
from reducta.common.names import Selection
from reducta.io.files import draft, require_file_name, require_writable
from reducta.problems.covering import Covering
from reducta.problems.problem import InputWarning, Problem
from reducta.questions.question import Question, require_seed
from reducta.reporting import order
from reducta.reporting.findings import gather
from reducta.reporting.page import render
from reducta_encodings.runtime.watch import Watch

# About as long as a person will wait for a page.
DEFAULT_SECONDS = 20
# Without a script a frame cannot take the height of its page, so it gets about a screen.
_FRAME_STYLE = "width: 100%; height: 44rem; border: 1px solid #d5dbe3"


@dataclass(frozen=True)
class Report:
    """What `report` returns. Reports with the same page are equal, and a notebook displays it.

    Attributes:
        html: The whole page.
        partial: The sections that the time limit cut short.

    Example:
        >>> import reducta
        >>> reducta.report(reducta.Clauses([["a", "b"]])).partial
        []
    """

    html: str = field(repr=False)
    partial: list[str] = field(hash=False)

    def summary(self) -> str:
        """That the page was made, and which sections are partial."""
        return (
            f"report written; partial: {', '.join(self.partial)}"
            if self.partial
            else "report written"
        )

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and the notebook's leave each other alone.
        page = escape(self.html)
        return f'<iframe sandbox title="Report" style="{_FRAME_STYLE}" srcdoc="{page}"></iframe>'


def report(
    problem: Problem,
    path: str | os.PathLike[str] | None = None,
    *,
    costs: Costs | None = None,
    given: Selection = (),
    without: Selection = (),
    max_size: int | None = None,
    threads: int | None = None,
    seed: int = 0,
    time_limit: float = DEFAULT_SECONDS,
) -> Report:
    """Make one self-contained HTML page about a problem.

    It opens with the question, the smallest or cheapest reduct, whether that holds on new rows,
    and any warning. Then come accuracy by size, the costs, the rules, and the evidence.

    Args:
        problem: Any problem.
        path: A file to write it to.
        costs: What each item costs: a mapping, a Series or the path of a file.
        given: Items that are in every answer, and free.
        without: Items that are never used.
        max_size: The most items in an answer.
        threads: How many threads may work; by default, one for each core.
        seed: Decides the folds, the shuffles and the other random choices.
        time_limit: About how many seconds it may take. A section that is cut short says so.

    Returns:
        The page, which a notebook displays.

    Raises:
        InputError: If the options cannot be used, or the file cannot be written.

    Example:
        >>> import reducta
        >>> reducta.report(reducta.Clauses([["a", "b"]])).html.split()[0]
        '<!DOCTYPE'
    """
    watch = Watch.within(time_limit)
    require_seed(seed)
    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        prices = costs_from(costs)
        question = Question(problem, given, without, max_size, prices)
        if path is not None:
            require_file_name(path, "report")
            require_writable(Path(path))
        problem = question.problem
        # The page cannot do without these, so they use up its time but are not stopped by it.
        summary = problem.summary()
        drawing = None
        if isinstance(problem, Covering):
            drawing = order.draw(problem.store, problem.objects)
        with watch.active():
            found = gather(question, prices, threads, seed)
    # Several sections may give the same warning. The caller and the page each get it once.
    given_once = {str(each.message): each.category for each in caught or ()}
    for message, category in given_once.items():
        warnings.warn(message, category, stacklevel=2)
    said = [message for message, category in given_once.items() if category is InputWarning]
    html = render(found, list(dict.fromkeys([*problem.notes, *said])), summary, drawing)
    if path is not None:
        with draft(Path(path)) as written:
            written.stream.write(html.encode(errors="replace"))
    return Report(html, found.partial)
