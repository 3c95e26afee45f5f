"""The process: signals, exit codes, and a short way for `lookup`."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TextIO

from trtmatrix.errors import INTERRUPTED, Failure, HostFault
from trtmatrix.text import printable


def main() -> None:
    gc.set_threshold(100_000)  # Imports and cells make many objects and few cycles.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # As it is under nohup.
            signal.signal(number, signal.default_int_handler)
    # A stream that the caller closed is None.
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        try:
            _dispatch(sys.argv[1:])
        finally:
            _flush_output()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (Failure, OSError) as error:
        with suppress(OSError):
            print(*map(printable, _worded(error).split("\n")), sep="\n", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, Failure) else HostFault.exit_code)
    except Exception:
        # Python's own exit code, 1, would read as a missed --require.
        sys.excepthook(*sys.exc_info())
        sys.exit(HostFault.exit_code)
    finally:
        _flushed(sys.stderr)


def _flush_output() -> None:
    if error := _flushed(sys.stdout):
        raise HostFault(f"standard output could not be written: {error.strerror}.")


def _flushed(stream: TextIO) -> OSError | None:
    """What cannot be written is dropped, or Python would try again at exit and make the exit code 120."""
    try:
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return error
    return None


def _worded(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return ": ".join(map(str, filter(None, (error.filename, error.strerror)))) + "."
    return str(error)


def look_up(terms: Sequence[str], as_json: bool) -> None:
    from trtmatrix.knowledge.lookup.ask import answer
    from trtmatrix.knowledge.lookup.query import pairs_in, read_query
    from trtmatrix.report.lookup import print_answer

    print_answer(answer(read_query(pairs_in(terms))), as_json)
    gc.freeze()  # Python's last collection would take a twentieth of the look-up's time.


def _dispatch(arguments: Sequence[str]) -> None:
    terms = [each for each in arguments[1:] if each != "--json"]
    # Typer 0.29 and the pydantic that it imports take longer to start than a look-up may take in all.
    if list(arguments[:1]) == ["lookup"] and not any(each.startswith("-") for each in terms):
        look_up(terms, "--json" in arguments)
    else:
        from trtmatrix.cli.app import app_for
        from trtmatrix.cli.claim import UNTIL_EXIT

        with UNTIL_EXIT:
            app_for(arguments)(prog_name="trtmatrix")
