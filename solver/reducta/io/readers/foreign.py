"""Name the formats that are not read, and say how to convert them.

Without this, a FASTA file would pass for a table of one column, and a binary file would be blamed
on its encoding. A format is known by its content. Each sign is more than a table's first cells
could be by chance, and giving the format passes over all of them.
"""

import io
import re
import struct
import zipfile
from collections.abc import Callable
from itertools import pairwise
from typing import NoReturn

from reducta.common.dialect import option
from reducta.io.readers.opening import first_lines
from reducta.io.readers.source import Source
from reducta_encodings.runtime.errors import InputError

_SAVE = "save the table as CSV"
_UNPACK = "unpack it first; only gzip is unpacked when read"
_MATLAB = "in MATLAB, save the table as CSV with writetable or writematrix"
_NUMPY = "save the array as CSV with numpy.savetxt"
_SEQUENCES = "write a CSV file with a row for each sequence and a column for each position"
_VARIANTS = (
    "write the genotypes as a table, as bcftools query does, and read it with {transpose} "
    "if it has a row for each variant"
)
_PROGRAM = "give its covering constraints as DIMACS, WCNF or a list of clauses"
_EXPORT = "export one table as CSV"


def _with_pandas(function: str) -> str:
    return f"open it with pandas.{function}, and save it with to_csv or to_parquet"


# A pattern for a file's first bytes, what such a file is, and what to do about it.
_BINARY = [
    (rb"MATLAB (5\.0|7\.3) MAT-file", "a MATLAB file", _MATLAB),
    (rb"\x89HDF\r\n\x1a\n", "an HDF5 file", _with_pandas("read_hdf")),
    (rb"CDF[\x01\x02\x05]", "a NetCDF file", _SAVE),
    (rb"\x93NUMPY", "a NumPy file", _NUMPY),
    (rb"\x80[\x02-\x05]", "a Python pickle", f"if you trust it, {_with_pandas('read_pickle')}"),
    (
        rb"RD[XAB][23]\n[XAB]\n|[XB]\n\x00{0,3}[\x02\x03]\x00|A\n[23]\n\d{6}\n(131840|197888)\n",
        "an R data file",
        "in R, save the table with write.csv",
    ),
    (rb"\$FL[23]@\(#\)", "an SPSS file", _with_pandas("read_spss")),
    (rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00", "a Stata file", _with_pandas("read_stata")),
    (
        rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
        "a SAS file",
        _with_pandas("read_sas"),
    ),
    (rb"SQLite format 3\x00", "an SQLite database", _EXPORT),
    (rb".{8}DUCK.\x00", "a DuckDB database", _EXPORT),
    (rb"\x00\x01\x00\x00Standard (Jet|ACE) DB", "an Access database", _EXPORT),
    (rb"ARROW1\x00|FEA1\x00", "a Feather (Arrow) file", _with_pandas("read_feather")),
    (rb"\xff{4}...\x00", "an Arrow stream", "save the table as Parquet"),
    (rb"ORC.{0,64}\x00", "an ORC file", _with_pandas("read_orc")),
    (rb"Obj\x01", "an Avro file", "save the table as Parquet or CSV"),
    (rb"BCF\x02", "a BCF file of variants", _VARIANTS),
    (rb"\x6c\x1b\x01", "a PLINK file of genotypes", "write them as text with PLINK's recode A"),
    (rb"%PDF-\d\.\d", "a PDF document", f"copy its table into a spreadsheet, and {_SAVE}"),
    (rb"\{\\rtf1", "an RTF document", "save it as plain text"),
    (rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a.{0,64}\x00", "an image", "give the table as CSV"),
    (rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", "a bzip2 archive", _UNPACK),
    (rb"\xfd7zXZ\x00", "an xz archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard (zstd) archive", _UNPACK),
    (rb"\x04\x22\x4d\x18", "an LZ4 archive", _UNPACK),
    (rb"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", _UNPACK),
    (rb"Rar!\x1a\x07", "a RAR archive", _UNPACK),
    (rb".{257}ustar(\x0000|  \x00)", "a tar archive", _UNPACK),
]
# The same for a text's first lines, which are trimmed, with the empty ones left out.
_TEXT = [
    (r"##fileformat=VCF|(##.*+\n)++#CHROM\tPOS\t", "a VCF file of variants", _VARIANTS),
    (r"@.*+\n[A-Za-z.]++\n\+.*+\n[!-~]++(\n@|\Z)", "a FASTQ file of reads", _SEQUENCES),
    (r"@(HD\tVN|SQ\tSN):", "a SAM file of reads", _SEQUENCES),
    (r"(?i:#NEXUS)\n", "a NEXUS file", _SEQUENCES),
    (r"CLUSTAL.*alignment\n|# STOCKHOLM \d", "a sequence alignment", _SEQUENCES),
    (r"LOCUS {2,}\S++ ++\d++ (bp|aa) ", "a GenBank file", _SEQUENCES),
    (
        r"(.*+\n)*?(?i:\*\*ATTRIBUTES)\n",
        "an ISF file of jMAF or ROSE",
        "save the rows under **EXAMPLES as CSV, below a header of the attributes' names",
    ),
    (
        r"%%?MatrixMarket\s",
        "a Matrix Market file",
        "open it with scipy.io.mmread, and save the full matrix as CSV",
    ),
    (r"# Created by Octave.*+\n# name: ", "an Octave file", "save the matrix with csvwrite"),
    (
        r"(?i:(<!--(?s:.*?)-->\s*+)?+(<!DOCTYPE html|<html(>\s*+<|\s++[\w:]++=)))",
        "an HTML page",
        _with_pandas("read_html"),
    ),
    (r"<\?xml\s|<!DOCTYPE\s", "an XML document", _with_pandas("read_xml")),
    (
        r"(c.*+\n)*+p (edge|col|td|tw|ds) \d++ \d++\n",
        "a DIMACS graph",
        "for its vertex covers, list its edges, one on each line, and give {as_clauses}",
    ),
    (
        r"(\\.*+\n)*+(?i:(minimi[sz]e|maximi[sz]e)\s(.*+\n)*?(subject to|s\.t\.|st)\n)",
        "a linear program in LP format",
        _PROGRAM,
    ),
    (r"(\*.*+\n)*+NAME\b.*+\nROWS\n", "a linear program in MPS format", _PROGRAM),
    (r"\* #variable= ", "a pseudo-Boolean (OPB) program", _PROGRAM),
]
_SIGN_BYTES = 512  # tar's sign lies farthest in
_CLOSING_CHARACTERS = 1000  # room for a closing tag and the empty lines after it
_ZIP = b"PK\x03\x04"


def _refuse(what: str, remedy: str) -> NoReturn:
    """A remedy leaves a gap for each option, since its spelling depends on who is asking."""
    remedy = remedy.format(as_clauses=option("as", "clauses"), transpose=option("transpose", True))
    raise InputError(f"it is {what}, a format that is not read; {remedy}")


def refuse_binary(data: bytes) -> None:
    """Raise `InputError` if these bytes are of a known binary format that is not read."""
    start = data[:_SIGN_BYTES]
    for sign, what, remedy in _BINARY:
        if re.match(sign, start, re.DOTALL):
            _refuse(what, remedy)
    if _is_matlab_4(start):
        _refuse("a MATLAB file", _MATLAB)
    if start.startswith(_ZIP):
        _refuse_zip(data)


def _is_matlab_4(start: bytes) -> bool:
    """Version 4 has no sign. It opens with five numbers that describe a matrix, and its name."""
    for byte_order in "<>":
        header = struct.Struct(f"{byte_order}5I")
        if len(start) > header.size:
            kind, _, _, is_complex, name_length = header.unpack_from(start)
            name = start[header.size :][:name_length]
            known_kind = re.fullmatch(r"[0-4]0[0-5][0-2]", f"{kind:04}")
            if known_kind and is_complex <= 1 and re.fullmatch(rb"\w+\x00", name):
                return True
    return False


def _refuse_zip(data: bytes) -> None:
    """Workbooks are zip archives too. A broken archive is left to their reader."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [name.replace("\\", "/").lstrip("/").lower() for name in archive.namelist()]
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return
    if "word/document.xml" in names or b"opendocument.text" in data[:_SIGN_BYTES]:
        _refuse("a word processor's document", f"copy its table into a spreadsheet, and {_SAVE}")
    if "content.xml" in names or any(name.startswith("xl/") for name in names):
        return
    if all(name.endswith(".npy") for name in names):
        _refuse("a NumPy archive", _NUMPY)
    if any(name.endswith(".iwa") for name in names):
        _refuse("a document of Apple's Numbers", "export it as Excel or CSV")
    _refuse("a zip archive that is no workbook", _UNPACK)


def refuse_text(source: Source) -> None:
    """Raise `InputError` if this text is of a known format that is not read."""
    lines = [line for _, line in first_lines(source.text)]
    if not lines:
        return
    start = "\n".join(lines)
    for sign, what, remedy in _TEXT:
        if re.match(sign, start):
            _refuse(what, remedy)
    if tag := _outer_tag(start, source.text[-_CLOSING_CHARACTERS:]):
        if tag.lower() in ("html", "body", "div", "table"):
            _refuse("an HTML page", _with_pandas("read_html"))
        _refuse("an XML document", _with_pandas("read_xml"))
    for fits, what, remedy in _BY_LINES:
        if fits(lines):
            _refuse(what, remedy)
    # Beside UCI's tables, a file with this ending describes them in prose.
    if source.suffix == ".names":
        _refuse("a C4.5 .names file", _C45)


def _outer_tag(start: str, end: str) -> str | None:
    """The name of the element that holds other elements and spans the text, if there is one."""
    opening = re.match(r"<([A-Za-z][\w:.-]*+)[^<>]*+>\s*+<", start)
    if opening and end.rstrip().endswith(f"</{opening[1]}>"):
        return opening[1]
    return None


def _is_fasta(lines: list[str]) -> bool:
    """Lines of `>name`, each above lines of residues. Words under a header `>50` are not that."""
    lines = [line for line in lines if not line.startswith(";")]
    if not lines or not lines[0].startswith(">"):
        return False
    residues = [line for line in lines if not line.startswith(">")]
    if not residues or not all(re.fullmatch(r"[A-Za-z*.?-]+", line) for line in residues):
        return False
    names = [line for line in lines if line.startswith(">")]
    if len(names) > 1:
        return len(set(names)) > 1
    # One sequence is wrapped at one width, which is far more than the length of most words.
    wrapped_evenly = len({len(line) for line in residues[:-1]}) <= 1
    plain_bases = len(residues) == 1 and re.fullmatch(r"(?i)[ACGTUN-]{4,}", residues[0])
    return bool(plain_bases) or (wrapped_evenly and len(residues[0]) >= _SHORTEST_SEQUENCE)


_SHORTEST_SEQUENCE = 20
_DECIMAL = r"[+-]?+[\d.]++(?:[eE][+-]?+\d++)?+"
_LIBSVM_LINE = re.compile(
    rf"{_DECIMAL}(?:,\d++)*+(?:\s++qid:\d++)?+(?:\s++\d{{1,18}}:{_DECIMAL})*+\s*+(?:#.*)?"
)


def _is_libsvm(lines: list[str]) -> bool:
    """Lines of a label and rising `index:value` pairs. Times of day are not that."""
    lines = [line for line in lines if not line.startswith("#")]
    if not all(map(_LIBSVM_LINE.fullmatch, lines)):
        return False
    rows = [re.findall(r"\s(\d+):(\S+)", line.partition("#")[0]) for line in lines]
    rising = all(int(a) < int(b) for row in rows for (a, _), (b, _) in pairwise(row))
    times = all(re.fullmatch(r"[0-5]\d", value) for row in rows for _, value in row)
    return rising and not times


def _is_c45_names(lines: list[str]) -> bool:
    """The classes, and then lines such as `age: continuous.`, with comments after a bar."""
    entries = [entry for line in lines if (entry := line.partition("|")[0].strip())]
    declarations = [re.fullmatch(r"[^:,;\t]++:\s*+(.+)\.", entry) for entry in entries[1:]]
    if len(declarations) < 2 or not entries[0].endswith("."):
        return False
    kinds = ("continuous", "discrete", "ignore", "label", "date", "time")
    return all(each and (each[1].startswith(kinds) or "," in each[1]) for each in declarations)


_C45 = "it only describes the columns, so give the .data file that goes with it"
_BY_LINES: list[tuple[Callable[[list[str]], bool], str, str]] = [
    (_is_fasta, "a FASTA file of sequences", _SEQUENCES),
    (
        _is_libsvm,
        "a LIBSVM (SVMlight) file",
        "open it with sklearn.datasets.load_svmlight_file, and save the full matrix as CSV",
    ),
    (_is_c45_names, "a C4.5 .names file", _C45),
]
