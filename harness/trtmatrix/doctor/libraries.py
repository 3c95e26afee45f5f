"""The versions of CUDA and cuDNN that files give away. Nothing is loaded."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from trtmatrix.facts.versions import cut, major, numbers

_SYSTEM = ("usr/local/cuda*/lib64", "usr/local/cuda*/targets/*/lib", "usr/lib/*-linux-gnu", "usr/lib64")


def system_folders(root: Path) -> list[Path]:
    return [folder for pattern in _SYSTEM for folder in sorted(root.glob(pattern))]


def cuda_in(folders: Iterable[Path]) -> tuple[str, ...]:
    return _versions(folders, r"nvidia_cuda_runtime(?:_cu[0-9]+)?-|libcudart\.so\.", 2)


def cudnn_in(folders: Iterable[Path]) -> tuple[str, ...]:
    return _versions(folders, r"nvidia_cudnn(?:_cu[0-9]+)?-|libcudnn\.so\.", 3)


def _versions(folders: Iterable[Path], prefix: str, count: int) -> tuple[str, ...]:
    """From the names of wheels' metadata and of shared libraries."""
    found: list[str] = []
    for folder in folders:
        with suppress(OSError):
            names = (re.match(rf"(?:{prefix})([0-9]+(\.[0-9]+)*)", each.name) for each in folder.iterdir())
            here = sorted((each[1] for each in names if each), key=numbers, reverse=True)
            found += [cut(each, count) for each in here if not any(_links_to(each, own) for own in here)]
    return tuple(dict.fromkeys(found))


def _links_to(short: str, full: str) -> bool:
    """Beside libcudart.so.11.8.89 lies the link libcudart.so.11.0, which is no second version."""
    return major(short) == major(full) and len(numbers(short)) < len(numbers(full))
