"""What a process printed, made fit for a message or a log."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def uncoloured(output: str) -> str:
    return _COLOUR.sub("", output)


def last_line(output: str) -> str:
    return "".join(output.strip().splitlines()[-1:])
