"""What one run has on this machine: a scratch folder and child processes, none of which outlive it."""

import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from trtmatrix.errors import BadInput, HostFault
from trtmatrix.files import is_utf8
from trtmatrix.warden import warded

Process = subprocess.Popen[bytes]

_GRACE = 3.0


class Stopped(Exception):
    """The run is over, so nothing more may start."""


class Workplace:
    def __init__(self, cache: Path, scratch: Path, say: Callable[[str], None]) -> None:
        self.cache = cache
        self.say = say
        self.stopped = False
        self._scratch = scratch
        self._processes: set[Process] = set()
        self._aborts: set[Callable[[], None]] = set()
        self._guard = threading.Lock()

    def new_folder(self) -> Path:
        """On the cache's file system, so that what is made in it can be moved there at once."""
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def run(self, command: Sequence[str], folder: Path) -> str | None:
        """Runs a command to its end. Returns what it printed if it failed."""
        process = self.start(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        output = process.communicate()[0].decode(errors="replace")
        self.end(process)
        return output if process.returncode else None

    def start(self, command: Sequence[str], **options: Any) -> Process:
        """In a session of its own, where the terminal's Ctrl-C cannot pass for a crash."""
        with self._guard:
            if self.stopped:
                raise Stopped
            process = subprocess.Popen(warded(list(command)), start_new_session=True, **options)
            self._processes.add(process)
            return process

    def end(self, process: Process) -> None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                if process.poll() is None:
                    os.killpg(process.pid, number)
                    process.wait(_GRACE)
        with self._guard:
            self._processes.discard(process)

    @contextmanager
    def aborted_by(self, abort: Callable[[], None]) -> Iterator[None]:
        """For what is not a process of ours: `abort` is called if the run stops meanwhile."""
        with self._guard:
            if self.stopped:
                raise Stopped
            self._aborts.add(abort)
        try:
            yield
        finally:
            with self._guard:
                self._aborts.discard(abort)

    def stop(self) -> None:
        with self._guard:
            self.stopped = True
            running, aborts = list(self._processes), list(self._aborts)
        for abort in aborts:
            abort()
        for process in running:
            process.terminate()
        for process in running:
            self.end(process)

    @contextmanager
    def exclusively(self, name: str) -> Iterator[None]:
        """Keeps out other threads and other runs that ask for the same name."""
        lock = FileLock(self.cache / "guards" / name)
        while not lock.is_locked:
            if self.stopped:
                raise Stopped
            with suppress(Timeout):
                lock.acquire(0.2)
        try:
            yield
        finally:
            lock.release()


def sweep_scratch(cache: Path) -> bool:
    """Removes the folders that killed runs no longer hold. Says whether any run is alive."""
    alive = False
    for folder in (cache / "scratch").glob("*/"):
        try:
            with FileLock(folder / "held", timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
        except Timeout:
            alive = True
        except OSError:  # Another user's run may be alive. One that has just ended is not.
            alive |= folder.is_dir()
    return alive


@contextmanager
def open_workplace(cache: Path, say: Callable[[str], None]) -> Iterator[Workplace]:
    advice = "Set TRTMATRIX_CACHE to another folder"
    if not is_utf8(cache):
        raise BadInput(f"the cache's path, {cache}, is not UTF-8, which uv and the tools need. {advice}.")
    try:
        (cache / "scratch").mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "guards" / "scratch"):
            sweep_scratch(cache)
            scratch = Path(tempfile.mkdtemp(dir=cache / "scratch"))
            held = FileLock(scratch / "held")
            held.acquire()
    except OSError as error:
        raise HostFault(f"the cache, {cache}, cannot be written: {error.strerror}. {advice}.") from error
    workplace = Workplace(cache, scratch, say)
    try:
        yield workplace
    finally:
        workplace.stop()
        shutil.rmtree(scratch, ignore_errors=True)
        held.release()
