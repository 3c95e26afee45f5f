"""Installs a lock into a virtual environment in the cache, on first use."""

import os
import shutil
import sys
from pathlib import Path

from trtmatrix.environments.lock import Lock
from trtmatrix.environments.uv import complaint, uv_command
from trtmatrix.errors import HostFault
from trtmatrix.execution.integrity import damage_in
from trtmatrix.execution.workplace import Workplace
from trtmatrix.files import mark_used, read_sealed, remove, write_sealed

_AS_SHIPPED = "as-shipped.txt"


def venv_python(lock: Lock, cache: Path) -> Path:
    return cache / "environments" / lock.digest[:16] / "bin" / "python"


def search_path(python: Path) -> str:
    return os.pathsep.join((str(python.parent), *os.get_exec_path()))


def install(name: str, lock: Lock, workplace: Workplace) -> Path:
    """The environment's interpreter. It is made elsewhere and moved in, and made anew if it is damaged."""
    python = venv_python(lock, workplace.cache)
    home = python.parents[1]
    with workplace.exclusively(f"environment-{home.name}"):
        as_shipped = (read_sealed(home / _AS_SHIPPED) or "").splitlines()
        if damage := [each for each in damage_in(home, lock.packages) if each not in as_shipped]:
            workplace.say(
                f"Installing {name}" + (f" again: {damage[0]} is missing or altered" if home.exists() else "")
            )
            _install_at(home, name, lock, workplace)
        mark_used(home)
    return python


def _install_at(home: Path, name: str, lock: Lock, workplace: Workplace) -> None:
    folder = workplace.new_folder()
    own = lock.header.python == "{}.{}".format(*sys.version_info)
    interpreter = sys.executable if own else lock.header.python

    def attempt(*options: str) -> list[str]:
        remove(folder / "venv")
        _uv(name, folder, workplace, "venv", "venv", "--relocatable", "--no-project", "--python", interpreter)
        install_wheels(name, lock, folder, workplace, "--python=venv/bin/python", *options)
        return damage_in(folder / "venv", lock.packages, hash_all=home.exists())

    try:
        # Files are links into uv's cache, which so has the same damage. What remains is the wheels' own.
        if attempt() and (as_shipped := attempt("--no-cache")):
            write_sealed(folder / "venv" / _AS_SHIPPED, "\n".join(as_shipped))
        remove(home)
        home.parent.mkdir(exist_ok=True)
        (folder / "venv").rename(home)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def install_wheels(name: str, lock: Lock, folder: Path, workplace: Workplace, *destination: str) -> None:
    (folder / "lock.txt").write_text(lock.requirements, encoding="utf-8")
    _uv(
        name,
        folder,
        workplace,
        "pip",
        "install",
        *destination,
        "--no-deps",
        "--require-hashes",
        "-r",
        "lock.txt",
    )


def _uv(name: str, folder: Path, workplace: Workplace, *arguments: str) -> None:
    if (output := workplace.run(uv_command(*arguments), folder)) is not None:
        raise HostFault(f"{name} could not be installed: {complaint(output)}")
