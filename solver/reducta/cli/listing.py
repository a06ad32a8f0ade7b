"""The commands on the whole set of reducts: to list them, to count them, and to draw some."""

from collections.abc import Callable
from typing import Annotated

from typer import Option

import reducta
from reducta.cli.options import (
    Choosing,
    Common,
    Engine,
    File,
    Format,
    Limit,
    Reading,
    Seed,
    Spreading,
    Strictness,
    WorkDir,
    names,
)
from reducta.cli.render import SORTED_UP_TO, show, show_reducts
from reducta.cli.run import running


def all_(
    file: File,
    *,
    choosing: Choosing,
    strictness: Strictness,
    limit: Limit = None,
    reading: Reading,
    engine: Engine = "auto",
    spreading: Spreading,
    work_dir: WorkDir = None,
    format: Format = None,
    common: Common,
) -> None:
    """Every reduct, one on each line.

    \b
    reducta all table.csv --engine sat
    reducta all table.csv --max-size 5 --without biopsy -o reducts.jsonl
    """
    with running(common, format) as run:
        run.resume_in(work_dir)
        problem = run.read(file, reading, items=names(choosing.given))
        options = run.search_keywords(choosing, engine, spreading) | strictness.keywords()
        reducts = reducta.all_reducts(
            problem, limit=limit, work_dir=work_dir, sort_up_to=SORTED_UP_TO, **options
        )
        show_reducts(run, reducts)


def count(
    file: File,
    *,
    choosing: Choosing,
    strictness: Strictness,
    estimate: Annotated[
        bool, Option("--estimate", help="Estimate from random probes, with a 95% interval.")
    ] = False,
    margin: Annotated[
        float | None,
        Option("--margin", metavar="SHARE", help="Estimate to within this. Default: 0.02."),
    ] = None,
    probes: Annotated[
        int | None, Option("--probes", metavar="N", help="Or estimate from this many probes.")
    ] = None,
    seed: Seed = 0,
    reading: Reading,
    engine: Engine = "auto",
    spreading: Spreading,
    work_dir: WorkDir = None,
    format: Format = None,
    common: Common,
) -> None:
    """How many reducts there are, by size and by item.

    \b
    reducta count table.csv --discretize quantile --work-dir progress
    reducta count genes.csv --estimate --margin 0.05
    """
    with running(common, format) as run:
        problem = run.read(file, reading, items=names(choosing.given))
        options = run.search_keywords(choosing, engine, spreading) | strictness.keywords()
        options |= {"margin": margin, "probes": probes, "seed": seed, "work_dir": work_dir}
        show(run, reducta.count_reducts(problem, estimate=estimate, **options))


def sample(
    file: File,
    *,
    limit: Annotated[int, Option("--limit", metavar="N", help="How many to draw.")] = 10,
    diverse: Annotated[
        bool, Option("--diverse", help="Small reducts that overlap little, not typical ones.")
    ] = False,
    choosing: Choosing,
    strictness: Strictness,
    seed: Seed = 0,
    reading: Reading,
    spreading: Spreading,
    format: Format = None,
    common: Common,
) -> None:
    """Some reducts at random, one on each line.

    \b
    reducta sample genes.csv --limit 100 --seed 1
    reducta sample genes.csv --limit 5 --diverse
    """
    with running(common, format) as run:
        problem = run.read(file, reading, items=names(choosing.given))
        options = choosing.keywords() | strictness.keywords() | run.spread(spreading)
        drawn = reducta.sample_reducts(problem, limit, diverse=diverse, seed=seed, **options)
        show_reducts(run, drawn)


COMMANDS: dict[str, Callable[..., None]] = {"all": all_, "count": count, "sample": sample}
