"""The process: signals, exit codes, and a short way for `lookup`."""

import gc
import signal
import sys
from collections.abc import Sequence

from trtmatrix.errors import INTERRUPTED, Failure, HostFault
from trtmatrix.report.text import printable


def main() -> None:
    gc.set_threshold(100_000)  # Imports and cells make many objects and few cycles.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # As it is under nohup.
            signal.signal(number, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        _dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (Failure, OSError) as error:
        print(*map(printable, str(error).split("\n")), sep="\n", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, Failure) else HostFault.exit_code)
    except Exception:
        # Python's own exit code, 1, would read as a missed --require.
        sys.excepthook(*sys.exc_info())
        sys.exit(HostFault.exit_code)


def look_up(terms: Sequence[str], as_json: bool) -> None:
    from trtmatrix.knowledge.lookup.ask import answer
    from trtmatrix.knowledge.lookup.query import pairs_in, read_query
    from trtmatrix.report.lookup import print_answer

    print_answer(answer(read_query(pairs_in(terms))), as_json)


def _dispatch(arguments: Sequence[str]) -> None:
    terms = [each for each in arguments[1:] if each != "--json"]
    # Typer 0.29 and the pydantic that it imports take longer to start than a look-up may take in all.
    if list(arguments[:1]) == ["lookup"] and not any(each.startswith("-") for each in terms):
        look_up(terms, "--json" in arguments)
    else:
        from trtmatrix.cli.app import app

        app(prog_name="trtmatrix")
