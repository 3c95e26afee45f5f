"""What a process printed or a path holds, made fit for a message or a log."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def uncoloured(output: str) -> str:
    return _COLOUR.sub("", output)


def well_formed(text: str) -> str:
    """A path's bytes that are not UTF-8 become U+FFFD, since JSON has no form for them."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def last_line(output: str) -> str:
    return "".join(output.strip().splitlines()[-1:])
