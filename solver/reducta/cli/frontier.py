"""The command that shows what is lost with fewer items."""

from typing import Annotated

from typer import Option

import reducta
from reducta.cli.options import (
    Choosing,
    Common,
    Costs,
    File,
    Format,
    Measure,
    Reading,
    Threads,
    names,
)
from reducta.cli.render import show
from reducta.cli.run import running


def frontier(
    file: File,
    *,
    measure: Measure = None,
    costs: Costs = None,
    budget: Annotated[
        str | None, Option("--budget", metavar="COST", help="The most that a set may cost.")
    ] = None,
    choosing: Choosing,
    reading: Reading,
    threads: Threads = None,
    format: Format = None,
    common: Common,
) -> None:
    """The best set of each size, and what it loses, proved.

    \b
    reducta frontier table.csv --max-size 5
    reducta frontier table.csv --costs costs.csv --budget 100
    """
    with running(common, format) as run:
        problem = run.read(file, reading, costs, items=names(choosing.given))
        found = reducta.frontier(
            problem, costs, measure=measure, budget=budget, threads=threads, **choosing.keywords()
        )
        show(run, found)
