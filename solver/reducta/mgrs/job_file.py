"""Read a TOML job and check all of it, so that nothing runs until every job is sound."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reducta.api.read import read
from reducta.common.dialect import naming_options
from reducta.common.names import suggestion
from reducta.common.reading_options import ABOUT, Form
from reducta.io.files import require_file_name
from reducta.io.readers.naming import naming
from reducta.io.readers.pasted import trace_of_pasting
from reducta.io.readers.source import Source
from reducta.mgrs import steps
from reducta.mgrs.plan import Planned, Planner
from reducta.mgrs.universe import Universe
from reducta.problems.table import Table
from reducta.problems.targets import as_precision, targets_of
from reducta_encodings.runtime.errors import InputError

_NAME, _NAMES = (str, int), (str, int, list)
_JOB = {
    "table": (str,),
    "granulations": (list,),
    "target": (dict,),
    "precision": (float, int),
    "read": (dict,),
    "steps": (list,),
}
_TARGET = {"objects": (list,), "where": (dict,)}
_ACTIONS = {
    "add": _NAMES,
    "delete": _NAMES,
    "add_granulation": _NAMES,
    "remove_granulation": (int,),
    "add_objects": (str,),
    "update_objects": (str,),
    "delete_objects": _NAMES,
}
# The other keys of a step, and the actions that each goes with.
_DETAILS = {"only": (list, int), "target": (list,), "read": (dict,)}
_ADDING = ("add", "add_granulation")
_FROM_A_FILE = ("add_objects", "update_objects")
_GOES_WITH = {"only": ("add", "delete"), "target": _FROM_A_FILE, "read": _FROM_A_FILE}
# What TOML makes of each form of a reading option. Any other form is a choice among words.
_TYPED_AS: dict[Form, tuple[type, ...]] = {
    "flag": (bool,),
    "yes or no": (bool,),
    "number": (int,),
    "share": (float, int, str),
    "name": _NAME,
    "names": _NAMES,
    "words": (str, list),
    "widths": (dict, float, int),
}
_READ = {keyword.rstrip("_"): _TYPED_AS.get(about.form, (str,)) for keyword, about in ABOUT.items()}
# How many levels of lists a key's value may have, where that is more than one.
_DEPTHS = {"granulations": 2, "add": 2, "delete": 2}
_SECTIONS = ("target", "read")
_INTEGERS = range(-(2**63), 2**63)  # as TOML defines them, although Python reads any
_TOO_LONG = "a whole number has more than the 64 bits that TOML allows"
_TOO_DEEP = "its lists or tables are nested too deeply"
_KEY = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_DOTTED_KEY = re.compile(rf"\.(?:{_KEY}\.){{100}}")  # A job's keys have three parts at most.
_TOML_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
    bool: "true or false",
}


@dataclass(frozen=True)
class Job:
    """A job that has been checked, and is ready to run.

    Attributes:
        name: The path of its file.
        universe: The table that it names, with the sets of objects to approximate.
        plan: The start, and then each step.
        files: The files from which its steps take rows.
        notes: What was assumed in reading those.
    """

    name: str
    universe: Universe
    plan: list[Planned]
    files: list[Path]
    notes: list[str]

    @property
    def table(self) -> Table:
        """The table at the start."""
        return self.universe.fitted


def _checked(section: Any, types: Mapping[str, tuple[type, ...]]) -> dict[str, Any]:
    if not isinstance(section, dict):
        raise InputError("expected a table of keys")
    entries: dict[str, Any] = {}
    for written, value in section.items():
        key = written.replace("-", "_")
        if key in entries:
            raise InputError(f"the key '{key}' is given twice")
        if key not in types:
            raise InputError(f"unknown key '{key}'; {suggestion(key, list(types))}")
        if type(value) not in types[key]:
            raise InputError(
                f"{key}: expected {' or '.join(_TOML_WORDS[each] for each in types[key])}"
            )
        is_section = key == "steps" or (key in _SECTIONS and isinstance(value, dict))
        if not is_section:  # A section's keys are checked in their turn.
            with naming(key):
                _check_contents(value, _DEPTHS.get(key, 1))
        entries[key] = value
    return entries


def _check_contents(value: Any, depth: int) -> None:
    """Only plain values may lie `depth` lists or tables down."""
    if isinstance(value, int) and value not in _INTEGERS:
        raise InputError(_TOO_LONG)
    if isinstance(value, list | dict):
        if depth == 0:
            raise InputError(f"expected a name or a number, not {_TOML_WORDS[type(value)]}")
        for member in value.values() if isinstance(value, dict) else value:
            if isinstance(member, dict):
                raise InputError("a table of keys does not belong inside it")
            _check_contents(member, depth - 1)


def _parsed(text: str) -> dict[str, Any]:
    # Python's parser needs memory that grows with the square of a dotted key's length.
    if _LONG_DOTTED_KEY.search(text):
        raise InputError(_TOO_DEEP)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {_cause(text, error)}") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError:  # Python converts only so many digits.
        raise InputError(_TOO_LONG) from None


def _cause(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The parser's words, with advice if it failed on a trace of pasting."""
    # Before Python 3.14 only the message says where.
    if where := re.search(r"\(at line (\d+), column (\d+)\)$", str(error)):
        line, column = map(int, where.groups())
        if advice := trace_of_pasting(text.split("\n")[line - 1], column - 1):
            return f"{error}; {advice}"
    return str(error)


def _top_level(parsed: dict[str, Any]) -> dict[str, Any]:
    """The job's own keys. A section's key is often written here, so that gets its own message."""
    for written in parsed:
        key = written.replace("-", "_")
        if key in _TARGET or key in _READ:
            section = "target" if key in _TARGET else "read"
            raise InputError(f"the key '{written}' belongs in the table [{section}]")
    return _checked(parsed, _JOB)


def _read_options(section: Any) -> dict[str, Any]:
    with naming("read"):
        options = _checked(section, _READ)
        if options.pop("as", "table") != "table":
            raise InputError("as: a job needs a table")
    return options


def _file(job: str, key: str, name: str) -> Path:
    """The file that a job's key names."""
    if not name.strip():
        raise InputError(f"{key}: the name of a file is missing")
    with naming(key):
        require_file_name(name, "a job")
    return Path(job).parent / name


def _take(step: Any, planner: Planner, job: str) -> None:
    """Add a step to the plan."""
    step = _checked(step, _ACTIONS | _DETAILS)
    actions = [key for key in step if key in _ACTIONS]
    if len(actions) != 1:
        raise InputError(f"expected exactly one of the keys {', '.join(_ACTIONS)}")
    action, value = actions[0], step[actions[0]]
    for detail, takers in _GOES_WITH.items():
        if detail in step and action not in takers:
            raise InputError(f"{detail}: it goes with {' or '.join(takers)}, not {action}")
    if action == "add":
        planner.change_granulations(steps.add, value, step.get("only"))
    elif action == "delete":
        planner.change_granulations(steps.delete, value, step.get("only"))
    elif action == "add_granulation":
        planner.change_granulations(steps.add_granulation, value)
    elif action == "remove_granulation":
        planner.change_granulations(steps.remove_granulation, value)
    elif action == "delete_objects":
        planner.delete_objects(value)
    else:
        options = _read_options(step["read"]) if "read" in step else None
        take = planner.add_objects if action == "add_objects" else planner.update_objects
        take(_file(job, action, value), options, step.get("target"))


def _columns_named(job: dict[str, Any]) -> list[str]:
    """The columns that a job's granulations ever hold. The steps are checked later."""
    named = list(job["granulations"])
    for step in job.get("steps", []):
        if isinstance(step, dict):
            named += [value for key, value in step.items() if key.replace("-", "_") in _ADDING]
    for _ in range(_DEPTHS["add"]):
        named = [name for each in named for name in (each if isinstance(each, list) else [each])]
    return [name for name in named if isinstance(name, str)]


def load(path: str, tables: dict[tuple[Path, str], Table], precision: float = 1) -> Job:
    """Read a job, and check each of its steps against its table.

    Args:
        path: The job's file. Its table's path is relative to it.
        tables: The tables read so far, by file and options. Jobs that name the same share one.
        precision: That of a job which states none.

    Raises:
        InputError: If anything in the job is wrong, naming the key or the step.
    """
    with naming(path):
        job = _top_level(_parsed(Source(path).text))
        for key in ("table", "granulations"):
            if key not in job:
                raise InputError(f"the key '{key}' is missing")
        with naming("target"):
            target = _checked(job.get("target", {}), _TARGET)
            if "target" in job and len(target) != 1:
                raise InputError("expected either objects or where")
        options = _read_options(job.get("read", {}))
        if "objects" in target and "decision" not in options:
            options["no_decision"] = True
        file = _file(path, "table", job["table"])
        # Unlike Path.resolve, this leaves a loop of links for the reader to report.
        key_of_table = (
            Path(os.path.realpath(file)),
            json.dumps(options, sort_keys=True, default=str),
        )
        if key_of_table not in tables:
            # A job's keys are the keywords, so messages name those on the command line too.
            with naming("table"), naming_options(as_flags=False):
                tables[key_of_table] = read(file, as_="table", **options).as_table("a job")
        table = tables[key_of_table]
        if named := [name for name in _columns_named(job) if table.passed_over(name)]:
            key_of_table = key_of_table[0], f"{key_of_table[1]} {named}"
            table = tables[key_of_table] = tables.get(key_of_table) or table.with_items(named)
        with naming_options(as_flags=False):
            precision = float(as_precision(job.get("precision", precision)))
            chosen = next(iter(target.values()), None)
            with naming("target"):
                universe = Universe(table, *targets_of(table, chosen, precision), bool(target))
            members = steps.start(table, job["granulations"])
            planner = Planner(universe, members, target.get("where"), options)
            for number, step in enumerate(job.get("steps", []), 1):
                with naming(f"step {number}"):
                    _take(step, planner, path)
    return Job(path, universe, planner.plan, planner.files, planner.notes)
