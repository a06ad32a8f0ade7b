"""The `mgrs` commands, on multigranulation rough sets."""

import sys
from typing import Annotated

from typer import Argument

import reducta
from reducta.cli.formats import EXPLAINED, ExplainedFormat, Format, wants_working
from reducta.cli.group import Group
from reducta.cli.help_pages import QUESTION, RUNNING
from reducta.cli.openings import for_approximations
from reducta.cli.options import (
    Choosing,
    Common,
    Costs,
    Engine,
    Explain,
    Limit,
    Precision,
    SizesOnly,
    Spreading,
    TableFile,
    Targeting,
    WorkDir,
    under,
)
from reducta.cli.reading import ForGranulations, Reading
from reducta.cli.render import SORTED_UP_TO, show, show_batch, show_reducts
from reducta.cli.run import Run, running
from reducta.cli.values import names
from reducta.common import choices
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.watch import in_background

Granulations = Annotated[
    list[str],
    under(
        QUESTION,
        "--granulation -g COLUMNS",
        "Make one view of the rows from these columns, with commas between their names. Give "
        "it once for each view, and at least once.",
    ),
]

_ABOUT_VIEWS = "a number stands for a set of columns (a granulation), from 1 in the order of -g"


def _model(
    run: Run,
    file: str,
    granulations: list[str],
    targeting: Targeting,
    reading: Reading,
    precision: float = 1,
) -> "reducta.MGRS":
    """Read the file as a table, and make the model of these granulations and this target."""
    target = targeting.target(reading)
    reading.typed["as_"] = reading.typed["as_"] or "table"
    table = run.load(file, reading, items=names(granulations))
    run.describe(table, for_approximations)
    return reducta.MGRS(
        table, [names([each]) for each in granulations], target, precision=precision
    )


def approximate(
    file: TableFile,
    *,
    granulations: Granulations,
    targeting: Targeting,
    precision: Precision = 1,
    sizes_only: SizesOnly = False,
    explain: Explain = False,
    reading: ForGranulations,
    format: ExplainedFormat = None,
    common: Common,
) -> None:
    """Show which rows surely or possibly belong to a class, by several views.

    Each view is a set of columns (a granulation). For a set of rows (the target), this prints four
    sets. A row is surely in the target if some view says so (optimistic lower) or if all do
    (pessimistic lower). It is possibly in the target if all views allow that (optimistic upper) or
    if some view does (pessimistic upper).

    Use mgrs run to follow these sets as columns or rows change.

    Examples:
        reducta mgrs approximate table.csv -g a1,a2 -g a3 --where d=2
    """
    with running(common, format, EXPLAINED) as run:
        explain = wants_working(run.format, explain)
        model = _model(run, file, granulations, targeting, reading, precision)
        show(run, model.snapshot(sizes_only=sizes_only, explain=explain))


def reducts(
    file: TableFile,
    *,
    granulations: Granulations,
    keep: Annotated[
        list[str],
        under(
            QUESTION,
            "--keep NAMES",
            "Keep these approximations unchanged. You must give one or more of "
            "'optimistic-lower', 'optimistic-upper', 'pessimistic-lower' and 'pessimistic-upper'.",
        ),
    ],
    of: Annotated[
        choices.ReductOf,
        under(
            QUESTION,
            "--of WHAT",
            "Choose among the views ('granulations', the default) or among their columns "
            "('attributes').",
        ),
    ] = "granulations",
    find: Annotated[
        choices.Find,
        under(
            QUESTION,
            "--find WHICH",
            "Find every answer ('all', the default), a smallest or cheapest one ('minimum'), or "
            "any one quickly ('heuristic').",
        ),
    ] = "all",
    targeting: Targeting,
    costs: Costs = None,
    choosing: Choosing,
    limit: Limit = None,
    reading: ForGranulations,
    engine: Engine = "auto",
    spreading: Spreading,
    format: Format = None,
    common: Common,
) -> None:
    """Find which views, or which columns, an approximation really needs.

    Each view is a set of columns (a granulation), and the views are numbered from 1. Each line that
    this prints is a choice of views that gives the same approximations as all of them do, and has
    none to spare. --given, --without and --costs name views by their numbers. With --of attributes,
    all of this is about columns.

    Use mgrs approximate to see the approximations themselves.

    Examples:
        reducta mgrs reducts table.csv -g a1 -g a2 -g a3 --keep optimistic-lower
        reducta mgrs reducts table.csv -g a,b --keep optimistic-upper --of attributes
    """
    with running(common, format) as run:
        if costs and find == "all":
            raise InputError(
                "--costs does not go with --find all; give --find minimum or heuristic"
            )
        if limit is not None and find != "all":
            raise InputError(f"--limit does not go with --find {find}, which gives one answer")
        run.protect(costs)
        problem = _model(run, file, granulations, targeting, reading).problem(names(keep) or [], of)
        if of == "granulations":
            run.say(_ABOUT_VIEWS)
        if find == "heuristic":
            show(run, reducta.heuristic(problem, costs, **choosing.keywords()))
            return
        options = run.search_keywords(choosing, engine, spreading)
        if find == "minimum":
            show(run, reducta.minimum_reduct(problem, costs, **options))
        else:
            found = reducta.all_reducts(problem, limit=limit, sort_up_to=SORTED_UP_TO, **options)
            show_reducts(run, found)


def run_jobs(
    jobs: Annotated[
        list[str],
        Argument(
            metavar="JOB...",
            help="These are job files in TOML, as the manual's page on multigranulation describes.",
        ),
    ],
    *,
    method: Annotated[
        choices.UpdateMethod,
        under(
            RUNNING,
            "--method METHOD",
            "Compute each step anew ('static'), from the last one ('incremental'), by the "
            "published rule for switching between these ('paper'), or as seems quickest ('auto', "
            "the default). The results are the same.",
        ),
    ] = "auto",
    precision: Precision = 1,
    sizes_only: SizesOnly = False,
    explain: Explain = False,
    spreading: Spreading,
    work_dir: WorkDir = None,
    format: ExplainedFormat = None,
    common: Common,
) -> None:
    """Follow the approximations as columns or rows come and go.

    A job file names a table, its views (granulations), a target, and steps that add or delete
    columns or rows. This prints the approximations after each step: as text on a terminal, and
    otherwise as JSON Lines. With --work-dir, give -o too.

    Use mgrs approximate for a table that does not change.

    Examples:
        reducta mgrs run job.toml
        reducta mgrs run first.toml second.toml -o results.jsonl
    """
    with running(common, format, EXPLAINED) as run:
        run.resume_in(work_dir)
        options = run.spread(spreading)
        options |= {"precision": precision, "work_dir": work_dir}
        options |= {"sizes_only": sizes_only, "explain": wants_working(run.format, explain)}
        load = reducta.run_jobs  # This imports the library, which no time limit should cut short.
        batch = in_background(lambda: load(jobs, method=method, **options))
        tables = dict.fromkeys(job.table for job in batch.jobs)
        run.protect(*jobs, *(table.source["file"] for table in tables))
        run.protect(*(file for job in batch.jobs for file in job.files))
        for table in tables:
            run.describe(table, for_approximations)
        show_batch(run, batch, "text" if run.output is None and sys.stdout.isatty() else "jsonl")


app = Group(
    """Approximate a class by several sets of columns at once.

    Each set of columns is one view of the rows (a granulation), such as one doctor's tests. These
    commands combine what the views say (multigranulation rough sets).

    Examples:
        reducta mgrs approximate table.csv -g a1,a2 -g a3
        reducta mgrs run job.toml
    """
)
app.add_commands("Commands", {"approximate": approximate, "reducts": reducts, "run": run_jobs})
