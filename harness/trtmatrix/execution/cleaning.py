"""Removes what trtmatrix made, and nothing else."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from trtmatrix.environments.images import LABEL
from trtmatrix.errors import HostFault
from trtmatrix.execution.usage import Entry, entries_in, links_in, oldest_first, size_of
from trtmatrix.execution.workplace import sweep_scratch
from trtmatrix.files import remove

if TYPE_CHECKING:
    from trtmatrix.execution.containers.engine import Engine

# TRTMATRIX_CACHE may name a folder that holds other things too.
_OURS = (
    "builtin",
    "cases",
    "copies",
    "digests",
    "environments",
    "files",
    "huggingface",
    "locks",
    "logs",
    "models",
    "outcomes",
)

Removed = tuple[str, str]


class InUse(HostFault):
    """A live run has the cache."""


def our_folders(cache: Path) -> list[Path]:
    if not (cache / "guards").is_dir():  # No run has used it, so folders of those names are someone else's.
        return []
    return [cache / name for name in _OURS if (cache / name).is_dir() and not (cache / name).is_symlink()]


def clean_cache(cache: Path, *, dry_run: bool) -> list[Removed]:
    with _alone(cache) as folders:
        for folder in () if dry_run else folders:
            shutil.rmtree(folder)
    return [("folder", str(folder)) for folder in folders]


def trim_cache(cache: Path, cap: int) -> list[Entry]:
    """Removes what was used longest ago until the rest takes that many bytes at most."""
    removed = []
    with _alone(cache) as folders:
        entries = entries_in(folders)
        links, size = links_in(entries), size_of(entries)
        for entry in oldest_first(entries) if size > cap else ():
            if size > cap and entry.evictable:
                remove(entry.path)
                removed.append(entry)
                links.subtract(entry.files)
                size -= sum(file.size for file in set(entry.files) if not links[file])
    return removed


@contextmanager
def _alone(cache: Path) -> Iterator[list[Path]]:
    """Our folders, while no run is alive and none can start."""
    if not (cache / "guards").is_dir():
        yield []
        return
    with FileLock(cache / "guards" / "scratch"):
        if sweep_scratch(cache):
            raise InUse(f"a run is using {cache}. Clean it when that has ended.")
        yield our_folders(cache)


def clean_engines(
    addresses: Iterable[str | None], say: Callable[[str], None], *, dry_run: bool
) -> list[Removed]:
    from trtmatrix.execution.containers.engine import Engine  # A run with a cap need not import docker.

    removed = []
    for address in addresses:
        try:
            engine = Engine(address)
            with engine.calling("could not be cleaned"):
                for kind, name, delete in _leftovers(engine):
                    try:
                        with engine.calling(f"kept {name}"):
                            if not dry_run:
                                delete()
                        removed.append((kind, name))
                    except HostFault as fault:
                        say(str(fault))
        except HostFault as fault:
            say(str(fault))
    return removed


def _leftovers(engine: "Engine") -> Iterator[tuple[str, str, Callable[[], object]]]:
    for container in engine.idle_containers():
        yield "container", container["Id"][:12], partial(engine.remove, container["Id"])
    for volume in engine.idle_volumes():
        yield "volume", volume, partial(engine.api.remove_volume, volume)
    # An image that a user built on one of ours has our label too, but not our name.
    for image in engine.api.images(filters={"label": f"{LABEL}=image"}):
        for tag in image["RepoTags"] or ():
            if tag.startswith(f"{LABEL}/"):
                yield "image", tag, partial(engine.api.remove_image, tag)
