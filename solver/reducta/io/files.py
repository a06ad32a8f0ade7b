"""Check the name of a file, and write a file whole or not at all."""

import gzip
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, cast

from reducta_encodings.runtime.errors import InputError

# A draft's name adds to the file's own, and a name may have only 255 bytes of up to four a letter.
_NAME_CHARACTERS = 50
# The level of the gzip program. Python's default is several times slower, for little gain.
_GZIP_LEVEL = 6


class NotReplacedError(OSError):
    """A finished file could not take its place. The message says where it is instead."""


def require_file_name(path: object, function: str) -> None:
    """Raise `InputError`, naming the function, unless this can be the name of a file."""
    if not isinstance(path, str | os.PathLike):
        hint = "; for a DataFrame, use Table" if function == "read" else ""
        raise InputError(f"{function} takes a file's name, not {type(path).__name__}{hint}")
    if "\0" in str(path):
        raise InputError("a file's name cannot hold a zero character")
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        raise InputError(f"no file can have the name {os.fspath(path)!a}") from None


def is_special(path: Path) -> bool:
    """Whether the path is a device or a pipe, which can be written but not replaced."""
    return path.exists() and not path.is_file()


def _require_place(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")
    if not is_special(path) and not os.access(folder := path.resolve().parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied in {folder}")


def require_writable(path: Path) -> None:
    """Refuse before the work a place that could not take a file after it.

    Raises:
        InputError: If the folder or a permission is missing, or another program holds the file.
    """
    _require_place(path)
    if path.is_file():
        try:
            # On Windows, only trying shows that a program such as Excel has the file open.
            path.open("r+b").close()
        except PermissionError:
            raise InputError(
                f"cannot write {path}: it is open in another program, or protected; "
                "close it, or choose another name"
            ) from None


class Draft:
    """A file being written. Change `destination` to have it appear under another name."""

    def __init__(self, stream: BinaryIO, destination: Path) -> None:
        self.stream = stream
        self.destination = destination


def _put_in_place(finished: Path, destination: Path) -> None:
    """If the destination cannot be replaced, the work is kept under a free name beside it."""
    try:
        finished.replace(destination)
    except OSError as error:
        names = (destination.with_stem(f"{destination.stem}-{number}") for number in count(2))
        with suppress(OSError):
            finished = finished.rename(next(name for name in names if not os.path.lexists(name)))
        raise NotReplacedError(
            f"cannot replace {destination}, which may be open in another program "
            f"({error.strerror}); the result is in {finished}"
        ) from error


def _packing(stream: BinaryIO, name: str) -> AbstractContextManager[BinaryIO]:
    """The stream, through gzip if the file's name asks for that."""
    if name.lower().endswith(".gz"):
        return cast(BinaryIO, gzip.GzipFile("", "wb", _GZIP_LEVEL, stream))
    return nullcontext(stream)


@contextmanager
def draft(path: Path, *, only_writer: bool = False, sync: bool = False) -> Iterator[Draft]:
    """Write beside `path`, and take its place only on success.

    Args:
        path: The file to write. It is gzipped if its name ends in `.gz`.
        only_writer: No other run writes this path. One draft's name is then used again and
            again, so that killed runs leave no litter.
        sync: Wait until the bytes are on the disk.

    Raises:
        InputError: If the folder or a permission is missing.
        NotReplacedError: If the finished file had to take another name.
    """
    _require_place(path)
    name = path.name  # That of a link counts, and not that of the file behind it.
    if is_special(path):
        with path.open("wb") as stream, _packing(stream, name) as packed:
            yield Draft(packed, path)
        return
    path = path.resolve()
    mark = "" if only_writer else uuid.uuid4().hex
    temporary = path.with_name(f".{path.name[:_NAME_CHARACTERS]}.{mark}draft")
    try:
        with temporary.open("wb") as stream:
            if path.exists():
                shutil.copymode(path, temporary)
            with _packing(stream, name) as packed:
                yield (written := Draft(packed, path))
            if sync:
                stream.flush()
                os.fsync(stream.fileno())
        _put_in_place(temporary, written.destination)
    except NotReplacedError:
        raise  # The draft may be the only copy of the result.
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
