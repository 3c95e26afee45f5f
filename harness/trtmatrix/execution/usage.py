"""What the cache holds: each entry with its kind, its files and when it was last used."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from trtmatrix.execution.cache import named_by

_DIGEST = re.compile(r"[0-9a-f]{12}")
_BLOCK = 512


class File(NamedTuple):
    """Hard links to one file are equal."""

    device: int
    inode: int
    size: int
    links: int


@dataclass(frozen=True)
class Entry:
    kind: str
    path: Path
    files: tuple[File, ...]
    used: float

    @property
    def evictable(self) -> bool:
        """What trtmatrix named for its content. Locks are small, and without one a pin needs the index."""
        fetched = self.kind == "huggingface" and (self.path / ".cache").is_dir()
        return fetched or (self.kind != "locks" and bool(_DIGEST.search(self.path.name)))


def entries_in(folders: Iterable[Path]) -> list[Entry]:
    """A live run may add and remove files meanwhile."""
    entries = []
    for folder in folders:
        for path in folder.glob("*/*" if folder.name == "huggingface" else "*"):
            with suppress(FileNotFoundError):
                entries.append(Entry(folder.name, path, tuple(_files(str(path))), path.lstat().st_mtime))
    return entries


def oldest_first(entries: list[Entry]) -> list[Entry]:
    """A log, a made model or an output is as recent as the last outcome that names it."""
    needed: dict[str, float] = {}
    for entry in entries:
        if entry.kind == "outcomes":
            for name in named_by(entry.path):
                needed[name] = max(needed.get(name, 0), entry.used)
    return sorted(
        entries, key=lambda each: (max(each.used, needed.get(each.path.name, 0)), each.kind != "outcomes")
    )


def links_in(entries: Iterable[Entry]) -> Counter[File]:
    return Counter(file for entry in entries for file in entry.files)


def size_of(entries: Iterable[Entry]) -> int:
    return sum(file.size for file in links_in(entries))


def shared_size_of(entries: Iterable[Entry]) -> int:
    """Of files that are also linked from elsewhere, as uv links wheels' files from its own cache."""
    return sum(file.size for file, links in links_in(entries).items() if links < file.links)


def _files(path: str) -> Iterator[File]:
    found = os.lstat(path)
    folder = stat.S_ISDIR(found.st_mode)
    yield File(found.st_dev, found.st_ino, found.st_blocks * _BLOCK, 1 if folder else found.st_nlink)
    for name in os.listdir(path) if folder else ():
        yield from _files(f"{path}/{name}")
