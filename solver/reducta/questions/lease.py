"""A lazy list's hold on its work folder, which it gives up while nobody is reading the list.

A loop that is left early should free the folder, even if the list is still in a variable. But the
caller may also go on with the list later. It then takes the lock again, and can continue only if
no other run has changed the folder meanwhile.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from reducta.engines.listing.enumeration import Enumeration
from reducta.engines.parallel.journal import Store
from reducta.io.work_folder import WorkFolder, work_folder
from reducta_encodings.runtime.errors import InputError


class Lease:
    """The lock on the folder at `path`, while the list's enumeration is open."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        self._lock = ExitStack()
        self._folder: Store | None = None
        # The folder's state when the lock was given up. It is None while the lock is held.
        self._left_as: bytes | None = None

    def _state(self) -> bytes:
        return WorkFolder(Path(self._path)).stamp()

    @contextmanager
    def over(self, opening: AbstractContextManager[Enumeration]) -> Iterator[Enumeration]:
        """Open an enumeration whose block holds nothing but the folder, so it may end early."""
        enumeration = self._lock.enter_context(opening)
        self._folder = enumeration.store
        try:
            yield enumeration
        finally:
            self.release()
            self._folder = None

    def release(self) -> None:
        """Save the progress and unlock the folder, if it is held."""
        if self._folder is not None and self._left_as is None:
            with self._lock:
                self._folder.save()
                self._left_as = self._state()

    def renew(self) -> None:
        """Lock the folder again, if it was released.

        Raises:
            InputError: If another run is using the folder, or has used it meanwhile.
        """
        if self._left_as is None:
            return
        with ExitStack() as lock:
            lock.enter_context(work_folder(self._path))
            if self._state() != self._left_as:
                raise InputError(
                    f"another run has used {self._path} since this list was last read; "
                    "ask for the list again to go on from there"
                )
            self._lock, self._left_as = lock.pop_all(), None
