"""One run of a command: its deadline, Ctrl-C, messages, output and exit status."""

import logging
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, cast, runtime_checkable

import typer

import reducta
from reducta.cli.formats import PLAIN, format_by_name
from reducta.cli.openings import Opening, for_reducts
from reducta.cli.options import Choosing, Common, Spreading
from reducta.cli.progress import ProgressLine
from reducta.cli.reading import Reading
from reducta.cli.statuses import BAD_INPUT, EXIT_STATUS, INTERRUPTED
from reducta.cli.streams import Outlet, ReaderGoneError, outlet_to, require_standard_output, tell
from reducta.common.dialect import naming_options
from reducta.common.interrupts import CompileCut
from reducta.common.status import Status
from reducta.io.files import NotReplacedError, draft, is_special, require_writable
from reducta_encodings.runtime.errors import InputError, Stopped
from reducta_encodings.runtime.watch import Watch, clock, in_background

if TYPE_CHECKING:
    from reducta.problems.problem import Problem

Writer = Callable[[BinaryIO], object]


class Ending(Protocol):
    """How the work ended, as a result, a list of reducts or a batch tells it."""

    @property
    def status(self) -> Status:
        """What the exit status follows from."""

    @property
    def stopped(self) -> bool:
        """Whether a stop left the output partial, even if some of the work failed too."""

    @property
    def reason(self) -> str | None:
        """Why there is nothing to show, if that is so."""

    def summary(self) -> str:
        """One line that says how far the answer can be trusted."""


@runtime_checkable
class _Explaining(Protocol):
    """An ending that can also say what its answer means."""

    def in_plain_words(self) -> str:
        """One sentence for a newcomer, or "" for none."""


class _LogRelay(logging.Handler):
    """Passes on what the library logs."""

    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        self._say = say

    def emit(self, record: logging.LogRecord) -> None:
        self._say(record.getMessage())


class Run:
    """What a command reads, says and writes goes through here.

    Attributes:
        output: The file after -o, or None for standard output.
        format: The format that --format or else that file's name asks for, if either does.
        status: How the work has ended so far.
        watch: The time limit, and Ctrl-C.
    """

    def __init__(
        self, common: Common, format: str | None, offered: tuple[str, ...], cleanup: ExitStack
    ) -> None:
        self.output = None if str(common.output) == "-" else common.output
        self.format = format
        if format is None and self.output and offered:
            self.format = format_by_name(self.output, offered)
        self.status = Status.COMPLETE
        self._resumable = self._described = False
        self._noted: set[str] = set()
        self._quiet, self._cleanup = common.quiet, cleanup
        self._progress = ProgressLine(live=sys.stderr.isatty())
        self.watch = Watch.within(common.time_limit, None if common.quiet else self._progress)
        cleanup.callback(self._progress.clear)

    def say(self, text: str, always: bool = False) -> None:
        """Put a line on standard error; under --quiet, only if it is `always` needed."""
        if always or not self._quiet:
            self._progress.clear()
            tell(text)

    def interrupt(self, *_: object) -> None:
        """The first Ctrl-C ends the work as a time limit would. A compile cannot, so it is cut."""
        if self.watch.cancelled:
            raise KeyboardInterrupt
        self.watch.cancelled = True
        if clock.paused_at:
            # Numba's half-made objects fail as they are freed, which is of no use to anyone.
            sys.unraisablehook = lambda _: None
            raise CompileCut

    def protect(self, *inputs: str | Path | None) -> None:
        """Refuse, before any work, an output that cannot be written or would replace an input."""
        if self.output is None:
            require_standard_output()
            return
        for path in (Path(each) for each in inputs if each):
            if path.is_file() and self.output.exists() and self.output.samefile(path):
                raise InputError(f"cannot write {self.output}: it is an input")
        require_writable(self.output)

    def load(
        self, file: str, reading: Reading, *other_inputs: Path | None, items: list[str] | None
    ) -> "Problem":
        """Check the output against the inputs, and read the file.

        `items` are the names that the user gave as items, so none of them is set aside.
        """
        self.protect(file, *other_inputs)
        keywords = reading.keywords()
        read = reducta.read  # This imports the readers, which no time limit should cut short.
        return in_background(lambda: read(file, **keywords).with_items(items))

    def read(
        self,
        file: str,
        reading: Reading,
        *other_inputs: Path | None,
        items: list[str] | None = None,
    ) -> "Problem":
        """`load` the file, and `describe` it."""
        problem = self.load(file, reading, *other_inputs, items=items)
        self.describe(problem)
        return problem

    def describe(self, problem: "Problem", opening: Opening = for_reducts) -> None:
        """Say how the data was read, in the `opening` that suits the command, with any notes."""
        if not self._quiet:
            first, *others = opening(problem)
            self.say(f"{problem.source.get('file')}: {first}")
            for line in others:
                self.say(f"  {line}")
            for note in problem.notes:
                self._note(note)
        self._described = True

    def _note(self, note: str) -> None:
        if note not in self._noted:
            self._noted.add(note)
            self.say(f"note: {note}")

    def show_warning(self, message: Warning | str, *_: object, **__: object) -> None:
        """Pass on a warning about costs or lists. Those about the data come with its summary."""
        if self._described and isinstance(message, reducta.InputWarning):
            self._note(str(message))

    def resume_in(self, work_dir: Path | None) -> None:
        """Prepare to write a list anew on each run in this work folder."""
        if work_dir and not self.output:
            raise InputError(
                "--work-dir needs -o FILE, since a resumed run writes the whole answer anew"
            )
        self._resumable = work_dir is not None

    def stopped_if(self, stopped: bool) -> None:
        """End with the status of a stop, if there was one and nothing has failed."""
        if stopped and self.status is not Status.FAILED:
            self.status = Status.STOPPED

    def spread(self, spreading: Spreading) -> dict[str, Any]:
        """The API's keywords for threads and the executor."""
        executor = None
        if spreading.scheduler is not None:
            from reducta.engines.parallel.workers import dask_client

            executor = self._cleanup.enter_context(dask_client(spreading.scheduler))
        return {"threads": spreading.threads, "executor": executor}

    def search_keywords(
        self, choosing: Choosing, engine: str, spreading: Spreading
    ) -> dict[str, Any]:
        """The API's keywords that every exact search takes."""
        return choosing.keywords() | {"engine": engine} | self.spread(spreading)

    def write(self, writer: Writer, ending: Ending | None, marks_partial: bool = False) -> None:
        """Write the result, and conclude from its `ending`.

        Args:
            writer: Writes UTF-8, and raises `Stopped` if it had to leave some out.
            ending: How the work ended, if that has not been said already.
            marks_partial: Whether the output itself says so when it is partial. If it cannot, a
                partial result never takes the name of a whole one.
        """
        self._progress.clear()
        try:
            if self.output is None:
                cut = self._wrote(writer, outlet_to(sys.stdout.buffer, sys.stdout.encoding))
            else:
                cut = self._wrote_file(writer, self.output, ending, marks_partial)
        except ReaderGoneError:
            # The reader has what it wanted, and the status is still that of the answer.
            cut, self._quiet = False, True
        if ending is not None:
            self.conclude(ending, cut)
        self.stopped_if(cut)
        if cut:
            self.say("stopped while writing, so the output holds only the first part", always=True)

    def _wrote(self, writer: Writer, outlet: Outlet) -> bool:
        """Returns whether a stop cut the output short. One before any output is passed on."""
        self._progress.muted = outlet.isatty()  # A live line would garble the results.
        try:
            writer(cast(BinaryIO, outlet))
        except Stopped:
            if not outlet.used:
                raise
            return True
        return False

    def _wrote_file(
        self, writer: Writer, path: Path, ending: Ending | None, marks_partial: bool
    ) -> bool:
        with draft(path, only_writer=self._resumable) as written:
            cut = self._wrote(writer, outlet_to(written.stream))
            partial = cut or (ending is not None and ending.stopped)
            aside = partial and not marks_partial and not is_special(path)
            if aside:
                written.destination = path.with_name(f"{path.name}.partial")
        if aside:
            self.say(f"the partial result is in {written.destination}", always=True)
        return cut

    def conclude(self, ending: Ending, cut: bool = False) -> None:
        """Take the status from the answer, and give its summary.

        Even a quiet run says why it failed, was stopped or `cut`, or has nothing to show.
        """
        self.status = ending.status
        if EXIT_STATUS[self.status] or cut or ending.reason or not self._quiet:
            with Watch().active():  # A summary is owed even after the deadline.
                if isinstance(ending, _Explaining) and (meaning := ending.in_plain_words()):
                    self.say(meaning)
                self.say(ending.summary(), always=True)

    def close_without_result(self) -> None:
        """After a stop that left nothing to write, give a reader of JSON a document to parse."""
        if self.output is None and self.format == "json":
            with suppress(OSError, ReaderGoneError):
                Outlet(sys.stdout.buffer).write(b'{"complete": false}\n')


@contextmanager
def running(
    common: Common, format: str | None = None, offered: tuple[str, ...] = PLAIN
) -> Iterator[Run]:
    """Turn every way that a command can end into a message and an exit status.

    Args:
        common: The options that every command has.
        format: The value of --format, if it was given.
        offered: The formats that the name after -o may ask for.
    """
    run = None
    try:
        with ExitStack() as cleanup:
            run = Run(common, format, offered, cleanup)
            logger = logging.getLogger("reducta")
            logger.setLevel(logging.INFO)
            relay = _LogRelay(run.say)
            logger.addHandler(relay)
            cleanup.callback(logger.removeHandler, relay)
            usual_handler = signal.signal(signal.SIGINT, run.interrupt)
            cleanup.callback(signal.signal, signal.SIGINT, usual_handler)
            cleanup.enter_context(warnings.catch_warnings(action="default"))
            warnings.showwarning = run.show_warning
            cleanup.enter_context(naming_options(as_flags=True))
            cleanup.enter_context(run.watch.active())
            yield run
        status = run.status
    except InputError as error:
        tell(f"error: {error}")
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        tell("interrupted; any output so far is partial")
        raise typer.Exit(INTERRUPTED) from None
    except Stopped:
        status = Status.STOPPED
        if run:
            run.close_without_result()
        tell("stopped before there was a result")
    except Exception as error:
        status = Status.FAILED
        tell(f"error: {_failure(error)}")
    if status is Status.STOPPED and run and run.watch.cancelled:
        raise typer.Exit(INTERRUPTED)
    raise typer.Exit(EXIT_STATUS[status])


def _failure(error: Exception) -> str:
    """What to tell the user of an error that is not their input's fault."""
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, NotReplacedError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}; the output is not complete"
    return f"failed while running: {type(error).__name__}: {error}"
