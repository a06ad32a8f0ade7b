"""Rules and their model as JSON, which is both what `rules` prints and what `predict` reads.

The file has plain values only, so opening one runs no code. Numbers that must keep their digits
are text. Any change to what is read here needs a new `VERSION`, and the old one must still open.
"""

import json
import math
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar, get_args

from reducta.common.names import Names
from reducta.data.conditions import Condition
from reducta.data.matching import Matching
from reducta.data.numerals import Notation, exact, is_plain
from reducta.data.schema import ColumnKind, ColumnSchema, Schema
from reducta.io.readers.naming import naming
from reducta.io.readers.pasted import trace_of_pasting
from reducta.learning.model import DecisionClass, Model, Rule
from reducta.learning.rule_sets.calibration import Calibration
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.watch import poll

T = TypeVar("T")
VERSION = 1
# Tells a model from the many other files of JSON that have rules and a version.
FORMAT = "reducta-rules"

_NUMBERS = ("tolerance", "above", "up_to")
_SCALES = ("fired_scale", "partial_scale")
# No table has more rows, and a count this size is still exact as a float.
_MOST_ROWS = 2**53
# A fitted scale's numbers lie well within these, and far outside them the votes overflow.
_LEAST_SCALE, _MOST_SMOOTHING, _MOST_POWER = 1e-3, 1e3, 16
# A unit is a currency or a short word. The limit keeps the pattern that strips it small.
_LONGEST_UNIT = 20
_HOW_TO_MAKE = "the rules command writes one when the name of its output ends in .json"
_WORDS = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def rule_entry(rule: Rule) -> dict[str, Any]:
    """A rule as JSON. Its `conditions` are for people, and its `terms` are what is read back."""
    entry: dict[str, Any] = {
        "conditions": {str(term.column): term.label for term in rule.terms},
        "decision": rule.decisions[0] if len(rule.decisions) == 1 else list(rule.decisions),
        "support": rule.support,
        "coverage": rule.coverage,
        "confidence": rule.confidence,
        "terms": [dict(term.as_json) for term in rule.terms],
    }
    if rule.exceptions:
        entry["exceptions"] = dict(rule.exceptions)
    return entry


def model_fields(model: Model) -> dict[str, Any]:
    """The fields of the document that follow the rules."""
    schema = model.schema
    assert schema.decision is not None
    return {
        "classes": [
            {"name": each.name, "label": _plain_label(each), "rows": each.rows}
            for each in model.classes
        ],
        "scales": {
            name: [getattr(model, name).smoothing, getattr(model, name).power] for name in _SCALES
        },
        "schema": {
            "columns": list(map(_column_entry, schema.columns)),
            "decision": _column_entry(schema.decision),
            "index": None if schema.index is None else str(schema.index),
            "layout": list(model.layout),
        },
    }


def _plain_label(each: DecisionClass) -> Any:
    """The label itself where JSON has its type, so that loaded rules predict the same values."""
    is_number = isinstance(each.label, float) and math.isfinite(each.label)
    return each.label if is_number or isinstance(each.label, str | int) else each.name


def _column_entry(column: ColumnSchema) -> dict[str, Any]:
    tolerance = column.matching.tolerance
    return {
        "name": str(column.name),
        "kind": column.kind,
        "values": list(column.values),
        "edges": list(column.edges),
        "gaps": list(column.gaps),
        "notation": column.notation,
        "unit": list(column.unit),
        "lenient": column.lenient,
        "missing_matches_any": column.matching.missing_matches_any,
        "tolerance": None if tolerance is None else str(tolerance),
        **({"strays": column.strays} if column.strays else {}),
    }


class Loaded(NamedTuple):
    """What a file holds. `complete` is false if a stop or a limit left rules out."""

    rules: list[Rule]
    model: Model
    uncertain: int
    complete: bool
    reason: str | None


def loaded(text: str) -> Loaded:
    """The rules and the model in a document.

    Raises:
        InputError: If it is no model, is damaged, or is of a later version. The message says where.
    """
    document = _document(text)
    version = _count(document, "version", 1)
    if version > VERSION:
        raise InputError(
            f"it is a model of version {version}, and this reducta reads version {VERSION}; "
            "upgrade reducta"
        )
    model = _model(document)
    rules = []
    for number, entry in enumerate(_field(document, "rules", list)):
        poll()
        with naming(f"rule {number}"):
            rules.append(_rule(entry, model))
    uncertain, complete = _count(document, "uncertain", 0), _field(document, "complete", bool)
    reason = _text(document["reason"], "reason") if "reason" in document and not rules else None
    return Loaded(rules, model, uncertain, complete, reason)


def _document(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and (fix := trace_of_pasting(text, error.pos)):
            raise InputError(f"line {error.lineno}: not valid JSON: {fix}") from None
        if text.lstrip().startswith("{") and f'"{FORMAT}"' in text:
            raise InputError(f"the model is damaged or cut short ({error})") from None
        raise InputError(
            f"it is not a model of rules, since it is not JSON ({error}); {_HOW_TO_MAKE}"
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            f"it is not a model of rules, since its 'format' is not '{FORMAT}'; {_HOW_TO_MAKE}"
        )
    return document


def _field(entry: Any, key: str, kind: type[T]) -> T:
    value = entry.get(key) if isinstance(entry, dict) else None
    if type(value) is not kind:
        raise InputError(f"'{key}' must be {_WORDS[kind]}")
    return value


def _text(value: Any, key: str) -> str:
    # JSON can spell half of a surrogate pair, which is no text.
    if not isinstance(value, str) or value.encode(errors="replace").decode() != value:
        raise InputError(f"'{key}' must hold text")
    return value


def _texts(entry: Any, key: str) -> tuple[str, ...]:
    return tuple(_text(value, key) for value in _field(entry, key, list))


def _count(entry: Any, key: str, least: int) -> int:
    if not least <= (count := _field(entry, key, int)) <= _MOST_ROWS:
        raise InputError(f"'{key}' must be a count from {least} up")
    return count


def _number(value: Any, key: str) -> Decimal:
    if not isinstance(value, str | int | float) or not is_plain(str(value)):
        raise InputError(f"'{key}' must hold a number")
    return exact(str(value))


def _tolerance(value: Any) -> Decimal:
    if not 0 <= (width := _number(value, "tolerance")) < math.inf:
        raise InputError("'tolerance' must be a finite number, from 0 up")
    return width


def _choice(entry: Any, key: str, choices: Any) -> Any:
    if (value := _field(entry, key, str)) not in get_args(choices):
        raise InputError(f"'{key}' must be one of {', '.join(get_args(choices))}")
    return value


def _model(document: dict[str, Any]) -> Model:
    with naming("classes"):
        classes = tuple(map(_class, _field(document, "classes", list)))
        Names([each.name for each in classes], "decision").require_distinct()
    with naming("schema"):
        entry = _field(document, "schema", dict)
        index = None if entry.get("index") is None else _text(entry["index"], "index")
        columns = tuple(map(_column, _field(entry, "columns", list)))
        decision = _column(_field(entry, "decision", dict))
        layout = _texts(entry, "layout")
        Names([each.name for each in columns], "column").require_distinct()
    if not classes or len(classes) != len(decision.values) or decision.kind == "intervals":
        raise InputError("there must be a class for each value of the decision, and one at least")
    with naming("scales"):
        scales = _field(document, "scales", dict)
        fired, partial = (_scale(_field(scales, name, list)) for name in _SCALES)
    return Model(Schema(columns, decision, index), classes, fired, partial, layout)


def _class(entry: Any) -> DecisionClass:
    name = _text(_field(entry, "name", str), "name")
    label = entry.get("label")
    if not isinstance(label, int) and not (isinstance(label, float) and math.isfinite(label)):
        label = _text(label, "label")
    return DecisionClass(name, label, _count(entry, "rows", 1))


def _scale(numbers: list[Any]) -> Calibration:
    if len(numbers) != 2 or not all(isinstance(each, int | float) for each in numbers):
        raise InputError("a scale must be two numbers")
    smoothing, power = numbers
    if not (_LEAST_SCALE <= smoothing <= _MOST_SMOOTHING and _LEAST_SCALE <= power <= _MOST_POWER):
        raise InputError(f"the scale {numbers} is out of range")
    return Calibration(smoothing, power)


def _column(entry: Any) -> ColumnSchema:
    name = _text(_field(entry, "name", str), "name")
    with naming(f"column '{name}'"):
        kind = _choice(entry, "kind", ColumnKind)
        values, edges, unit = (_texts(entry, key) for key in ("values", "edges", "unit"))
        strays = _count(entry, "strays", 0) if "strays" in entry else 0
        if strays and (kind != "number" or strays > len(values)):
            raise InputError("'strays' must count the words that end a numeric column's 'values'")
        key, rising = "edges", edges
        if kind == "number":
            key, rising = "values", values[: len(values) - strays]
        numbers = [_number(text, key) for text in rising]
        if numbers != sorted(numbers):
            raise InputError(f"'{key}' must be in rising order")
        if len(unit) != 2 or any(len(each) > _LONGEST_UNIT or "\\" in each for each in unit):
            raise InputError("'unit' must have what stands before a number, and what stands after")
        tolerance = entry.get("tolerance")
        if tolerance is not None and kind != "number":
            raise InputError("'tolerance' needs a column of numbers")
        matching = Matching(
            _field(entry, "missing_matches_any", bool),
            None if tolerance is None else _tolerance(tolerance),
        )
        return ColumnSchema(
            name,
            kind,
            values,
            edges,
            _texts(entry, "gaps"),
            _choice(entry, "notation", Notation),
            (unit[0], unit[1]),
            _field(entry, "lenient", bool),
            matching,
            strays,
        )


def _rule(entry: Any, model: Model) -> Rule:
    terms = tuple(map(_term, _field(entry, "terms", list)))
    if isinstance(entry.get("decision"), list) and entry["decision"]:
        decisions = _texts(entry, "decision")
    else:
        decisions = (_text(entry.get("decision"), "decision"),)
    support = _count(entry, "support", 1)
    others = _field(entry, "exceptions", dict) if "exceptions" in entry else {}
    exceptions = tuple((name, _count(others, name, 1)) for name in others)
    if len({*decisions, *others}) < len(decisions) + len(others):
        raise InputError("it names a decision twice")
    rows = sum(each.rows for each in model.classes if each.name in decisions)
    return Rule(terms, decisions, support, support / max(rows, support), exceptions)


def _term(entry: Any) -> Condition:
    column = _text(_field(entry, "column", str), "column")
    if strangers := entry.keys() - {"column", "value", "missing", *_NUMBERS}:
        raise InputError(f"a term has the unknown key '{min(strangers)}'")
    numbers = {key: _number(entry[key], key) for key in _NUMBERS if key in entry}
    if "tolerance" in entry:
        numbers["tolerance"] = _tolerance(entry["tolerance"])
    value = _text(entry["value"], "value") if "value" in entry else None
    missing = _field(entry, "missing", bool) if "missing" in entry else False
    is_interval = "above" in numbers or "up_to" in numbers
    if sum([value is not None, missing, is_interval]) > 1:
        raise InputError("a term may ask for only one of a value, a gap and an interval")
    if "tolerance" in numbers and value is None:
        raise InputError("'tolerance' goes with a value")
    return Condition(column, value, missing=missing, **numbers)
