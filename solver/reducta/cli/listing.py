"""The commands on the whole set of reducts: to list them, to count them, and to draw some."""

import reducta
from reducta.cli.options import (
    Choosing,
    Common,
    Engine,
    File,
    Format,
    Limit,
    Reading,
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
    """
    with running(common, format) as run:
        problem = run.read(file, reading, items=names(choosing.given))
        options = run.search_keywords(choosing, engine, spreading) | strictness.keywords()
        show(run, reducta.count_reducts(problem, work_dir=work_dir, **options))


COMMANDS = {"all": all_, "count": count}
