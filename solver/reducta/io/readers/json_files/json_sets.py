"""Clauses in JSON, parsed by Arrow so that no Python object is made for each entry.

Arrow takes only the regular forms: lists that hold all texts or all whole numbers. Whatever else
the text is, the general parser reads it, or says what is wrong and where.
"""

import re
from typing import Any

import pyarrow as pa
import pyarrow.json

from reducta.io.readers.set_files.coded_lines import CodedLines

_OBJECT = re.compile(r'\s*+\{\s*+"clauses"\s*+:\s*+\[\s*+\[\s*+(")?')
_ONE_LIST = re.compile(r'\s*+\[\s*+\[\s*+(")?')
_LIST_A_LINE = re.compile(r'\s*+\[\s*+(")?')
_LARGEST_BLOCK = 2**31 - 1  # Arrow counts a block's bytes in 32 bits.


def own_clauses(text: str) -> CodedLines | None:
    """The clauses of an object that opens with them, as `matrix` writes it, and else None."""
    found = _OBJECT.match(text)
    return _parsed(text, found, whole=True, others="ignore") if found else None


def bare_lists(text: str) -> CodedLines | None:
    """The lists of a list, or of JSON Lines, and else None. Arrow reads only objects."""
    if found := _ONE_LIST.match(text):
        return _parsed(f'{{"clauses":{text}}}', found, whole=True, others="error")
    if found := _LIST_A_LINE.match(text):
        lines = text.strip().replace("\n", '}\n{"clauses":')
        return _parsed(f'{{"clauses":{lines}}}', found, whole=False, others="error")
    return None


def _parsed(text: str, opening: re.Match[str], whole: bool, others: str) -> CodedLines | None:
    """The lists under the key `clauses`: all in one object if `whole`, and else one in each."""
    clause = pa.list_(pa.string() if opening[1] else pa.int64())
    data = text.encode()
    reading = pyarrow.json.ReadOptions(False, min(len(data), _LARGEST_BLOCK))
    parsing = pyarrow.json.ParseOptions(
        pa.schema({"clauses": pa.list_(clause) if whole else clause}), whole, others
    )
    try:
        column: Any = pyarrow.json.read_json(pa.BufferReader(data), reading, parsing)["clauses"]
        column.validate(full=True)  # JSON can spell half of a character.
    except pa.ArrowInvalid:
        return None
    if whole and len(column) != 1:
        return None
    lists = column.combine_chunks().flatten() if whole else column.combine_chunks()
    return None if lists.null_count or lists.flatten().null_count else CodedLines.of_lists(lists)
