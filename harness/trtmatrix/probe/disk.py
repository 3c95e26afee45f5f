"""What a full disk does to a job. Tools seldom say so: they abort, or choke on a half-written file."""

import importlib.machinery
import importlib.util
import os
import re
from contextlib import suppress
from typing import Any

from .job import LOG

NO_SPACE = "No space left on device|Disk quota exceeded|File too large"

_LEAST_BYTES, _LEAST_FILES = 1 << 20, 16
_TAIL_BYTES = 1 << 20


def is_full(folder: str) -> bool:
    disk = os.statvfs(folder)
    # Some file systems have no limit of one kind, and give 0 for its total.
    return bool(
        (disk.f_blocks and disk.f_bavail * disk.f_frsize < _LEAST_BYTES)
        or (disk.f_files and disk.f_favail < _LEAST_FILES)
    )


def log_says_full(scratch: str) -> bool:
    """A quota does not show in the free space, and a tool that gives up may free what it took."""
    with suppress(OSError), open(os.path.join(scratch, LOG), "rb") as log:
        log.seek(max(0, os.fstat(log.fileno()).st_size - _TAIL_BYTES))
        return bool(re.search(NO_SPACE.encode(), log.read()))
    return False


def mend_bytecode_on_import() -> None:
    """On a full disk Python may cut a .pyc file short, and then fail on it at every import."""
    loader: Any = importlib.machinery.SourceFileLoader
    get_code = loader.get_code

    def mending(self: Any, name: str) -> Any:
        try:
            return get_code(self, name)
        except (EOFError, ValueError):
            with suppress(OSError):
                os.remove(importlib.util.cache_from_source(self.path))
            return self.source_to_code(self.get_data(self.path), self.path)

    loader.get_code = mending
