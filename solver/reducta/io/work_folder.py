"""The folder in which a long job records its progress. docs/long-jobs.md gives the format.

`state.json` is replaced atomically and is the only truth. It says how many bytes of each data
file count, and their checksum, so whatever a killed run appended after that is cut off and any
other change is noticed.
"""

import hashlib
import json
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reducta.common.dialect import option
from reducta.common.long_bytes import LongBytes
from reducta.io.files import draft
from reducta_encodings.runtime.errors import InputError
from reducta_encodings.runtime.watch import poll

FORMAT = 2
_SAVE_SECONDS = 0.5  # a save syncs the disk, so work that ends within this time is saved together
_CHECKED_AT_ONCE = 1 << 24  # bytes read between two looks at the clock
_STATE_FILE = "state.json"


def fingerprint(*pieces: object) -> str:
    """A digest of bytes, whole or as `LongBytes`, and of values that have a stable `repr`."""
    digest = hashlib.sha256()
    for piece in pieces:
        if not isinstance(piece, LongBytes):
            data = piece if isinstance(piece, bytes) else repr(piece).encode()
            piece = LongBytes(len(data), [data])
        digest.update(b"%d:" % piece.length)
        for part in piece.parts:
            digest.update(part)
    return digest.hexdigest()


def _start_again() -> str:
    return f"use another {option('work_dir')} to start again"


class WorkFolder:
    """Named pieces of work, each with a JSON state and a file of bytes that only grows."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._fingerprint: str | None = None
        self._states: dict[str, Any] = {}
        self._lengths: dict[str, int] = {}
        self._checksums: dict[str, int] = {}
        self._unsaved: dict[str, Callable[[], Any]] = {}
        self._saved_at = time.monotonic()

    def claim(self, job: str, hint: str = "") -> None:
        """Take up the folder for the job with this fingerprint, or refuse it unchanged.

        `hint` is added to the message that refuses the folder of another job.
        """
        if saved := self._saved():
            if saved["fingerprint"] != job:
                raise InputError(
                    f"{self._path} holds work on other data or options; "
                    f"{hint}use another {option('work_dir')}"
                )
            self._states, self._lengths = saved["states"], saved["lengths"]
            self._checksums = saved.get("checksums", {})
            for name in self._lengths:
                self._require_intact(name)
        self._fingerprint = job
        self.save()

    def stamp(self) -> bytes:
        """What is on the disk at this moment, as a value that changes whenever a run saves work."""
        file = self._path / _STATE_FILE
        return file.read_bytes() if file.exists() else b""

    def _saved(self) -> dict[str, Any] | None:
        file = self._path / _STATE_FILE
        if not file.exists():
            return None
        try:
            saved: dict[str, Any] = json.loads(file.read_bytes())
            version = saved["format"]
            intact = saved.pop("checksum", None) == fingerprint(json.dumps(saved))
        except (ValueError, KeyError, TypeError, RecursionError):
            version, intact = FORMAT, False
        if version not in range(1, FORMAT + 1):
            raise InputError(f"{self._path} has format {version}; this reducta reads 1 to {FORMAT}")
        if not intact:
            raise InputError(f"{file} is damaged, or is not a work folder's state")
        return saved

    def forget_unchecked(self) -> None:
        """Drop the pieces whose data is `unchecked`, so that they are worked out again."""
        for name in list(filter(self.unchecked, self._lengths)):
            del self._states[name], self._lengths[name]

    def _data(self, name: str) -> Path:
        return self._path / f"{name}.data"

    def state(self, name: str) -> Any:
        """The state last recorded under a name, or None."""
        return self._unsaved[name]() if name in self._unsaved else self._states.get(name)

    def length(self, name: str) -> int:
        """How many bytes have been recorded under a name."""
        return self._lengths.get(name, 0)

    def record(self, name: str, state: Callable[[], Any], data: bytes = b"") -> None:
        """Note finished work. Work that ends within half a second is saved together.

        Args:
            name: The piece of work.
            state: Gives its state, as JSON values. It is called only when the state is needed.
            data: What to append to its bytes.
        """
        length = self.length(name)
        if data:
            with self._data(name).open("ab") as stream:
                stream.truncate(length)
                stream.write(data)
        # Cleared while the two are out of step, so that Ctrl-C just here saves nothing.
        job, self._fingerprint = self._fingerprint, None
        if data:
            self._lengths[name] = length + len(data)
            self._checksums[name] = zlib.crc32(data, self._checksums.get(name, 0))
        self._unsaved[name] = state
        self._fingerprint = job
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    def read(self, name: str, length: int, step: int) -> Iterator[bytes]:
        """The first `length` bytes in pieces of `step`, once the file is seen to be intact."""
        self._require_intact(name)
        return self._pieces(name, length, step)

    def _pieces(self, name: str, length: int, step: int) -> Iterator[bytes]:
        if length:
            with self._data(name).open("rb") as stream:
                for start in range(0, length, step):
                    poll()
                    yield stream.read(min(step, length - start))

    def read_all(self, name: str) -> bytes:
        """All the bytes recorded under a name, once the file is seen to be intact."""
        return b"".join(self.read(name, self.length(name), _CHECKED_AT_ONCE))

    def _checksum(self, name: str) -> int:
        checksum = 0
        for piece in self._pieces(name, self.length(name), _CHECKED_AT_ONCE):
            checksum = zlib.crc32(piece, checksum)
        return checksum

    def _require_intact(self, name: str) -> None:
        file, length = self._data(name), self.length(name)
        if length and (not file.is_file() or file.stat().st_size < length):
            raise InputError(f"{file} is missing or cut short; {_start_again()}")
        if name in self._checksums and self._checksum(name) != self._checksums[name]:
            raise self.damaged(name)

    def damaged(self, name: str) -> InputError:
        """The error for a data file that does not hold what was written to it."""
        return InputError(f"{self._data(name)} is damaged: its data has changed; {_start_again()}")

    def unchecked(self, name: str) -> bool:
        """Whether this data comes from format 1, and must be checked by what it means."""
        return name in self._lengths and name not in self._checksums

    def vouch_for(self, name: str) -> None:
        """Give `unchecked` data that has proved right its checksum."""
        self._checksums[name] = self._checksum(name)

    def save(self) -> None:
        """Make all that was recorded safe on the disk, unless the folder is not claimed."""
        if self._fingerprint is None:
            return
        for name, state in self._unsaved.items():
            self._states[name] = state()
            if name in self._lengths:
                with self._data(name).open("ab") as stream:
                    os.fsync(stream.fileno())
        self._unsaved = {}
        saved = {
            "format": FORMAT,
            "fingerprint": self._fingerprint,
            "states": self._states,
            "lengths": self._lengths,
            "checksums": self._checksums,
        }
        saved["checksum"] = fingerprint(json.dumps(saved))
        with draft(self._path / _STATE_FILE, only_writer=True, sync=True) as written:
            written.stream.write(json.dumps(saved).encode())
        self._saved_at = time.monotonic()


@contextmanager
def work_folder(path: str | os.PathLike[str] | None) -> Iterator[WorkFolder | None]:
    """The folder, locked against a second run. The system frees the lock if this one is killed."""
    if path is None:
        yield None
        return
    from filelock import FileLock, Timeout

    lock = FileLock(Path(path) / "lock", timeout=0, thread_local=False)
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is using {path}") from None
    except OSError as error:
        raise InputError(f"cannot use {path} as a work folder: {error.strerror}") from None
    folder = WorkFolder(Path(path))
    try:
        yield folder
    finally:
        try:
            folder.save()
        finally:
            lock.release()
