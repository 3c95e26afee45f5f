"""Errors that end a command, each with its exit code."""

import difflib
from collections.abc import Iterable

INTERRUPTED = 130


class Failure(Exception):
    """Shown to the user as one message, with no traceback."""

    exit_code: int


class BadInput(Failure):
    """Something that the user typed or supplied cannot be used."""

    exit_code = 2


class HostFault(Failure):
    """This machine, its network or a package index let us down."""

    exit_code = 3


def unknown(kind: str, given: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and offer the nearest one or else the choices."""
    given = given if len(given) <= 200 else f"{given[:197]}..."  # difflib takes quadratic time.
    names = {name.lower(): name for name in known}
    message = f'unknown {kind} "{given}".'
    if close := difflib.get_close_matches(given.lower(), names, n=1):
        return f'{message} Did you mean "{names[close[0]]}"?'
    shown = list(names.values())[:16]
    if not shown:
        return f"{message} There are none."
    return f"{message} Choose from: {', '.join(shown)}{', ...' if len(names) > len(shown) else '.'}"
