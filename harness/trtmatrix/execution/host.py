"""Describes the machines that probes run on, and chooses how many jobs this one runs at once."""

import hmac
import math
import os
import platform
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from trtmatrix.facts.gpus import find_device
from trtmatrix.facts.releases import JetsonModule, releases
from trtmatrix.facts.versions import numbers
from trtmatrix.probe import hardware
from trtmatrix.results.cell import Host
from trtmatrix.tools import TOOLS, Tool

_MEMORY_A_JOB = 4 << 30
_MOST_JOBS = 8
_MACHINE_ID_LENGTH = 32


class Machine(BaseModel, frozen=True):
    """The operating system, CPU, memory and GPU of a machine that probes run on."""

    os: str
    machine: str
    cpu: str
    features: str | None
    """Virtual machines share a CPU's name but not its instructions, which decide how INT8 kernels round."""
    memory: int
    l4t: str | None = None
    module: str | None = None
    """A Jetson's module with its memory, such as "Orin Nano 8GB". A container cannot see it."""
    gpu: str | None = None
    gpu_id: str | None = None
    capability: str | None = None
    driver: str | None = None
    cuda: str | None = None
    """The newest that the driver takes."""

    @property
    def host(self) -> Host:
        """Return the part that a cell records."""
        return Host.model_validate(self.model_dump(include=set(Host.model_fields)))

    @property
    def identity(self) -> dict[str, object]:
        """Return the fields that can change a verdict, for the cache's keys."""
        return self.model_dump(exclude={"memory", "gpu_id"})

    def runs(self, tool: Tool) -> bool:
        """Return whether it has a GPU that the tool can use."""
        return self.capability is not None and numbers(self.capability) >= TOOLS[tool].oldest_gpu


@cache
def this_machine() -> Machine:
    """Return the description of the machine that trtmatrix runs on."""
    seen = Machine.model_validate(hardware.describe())
    return seen.model_copy(update={"module": name_module(read_board(), seen.memory)}) if seen.l4t else seen


@dataclass(frozen=True)
class Board:
    """A board as its device tree describes it. CUDA names only a Jetson's family."""

    name: str | None
    """Its model, or the Jetson module's name where the model does not say which one it is."""
    soc: str | None


def read_board(root: Path = Path("/")) -> Board:
    """Return this machine's board. The model is free text, such as "Jetson-AGX", so `compatible` decides."""
    name, compatible = (_read_device_tree(root, each) for each in ("model", "compatible"))
    soc = re.search(r"nvidia,(tegra[0-9]+)", compatible)
    modules = (
        each for each in releases().modules if each.compatible and re.search(each.compatible, compatible)
    )
    if soc and (module := next(modules, None)) and module != find_device(name):
        name = module.name
    return Board(name or None, soc[1] if soc else None)


def name_module(board: Board, memory: int) -> str | None:
    """Return a Jetson's module and size, given the bytes that Linux has, or None if the board names none."""
    module = find_device(board.name or "")
    # A module's sizes double, and its firmware keeps a part: Linux may see 6.3 of an Orin Nano's 8 GB.
    size = 2 ** math.ceil(math.log2(memory / 2**30))
    return f"{module.name} {size}GB" if isinstance(module, JetsonModule) else None


def _read_device_tree(root: Path, name: str) -> str:
    """Return a property of the board's device tree, or "" if there is none."""
    for folder in ("proc/device-tree", "sys/firmware/devicetree/base"):
        with suppress(OSError):
            return (root / folder / name).read_text("utf-8", "replace").replace("\0", " ").strip()
    return ""


def host_code(machine: Machine, engine: str | None) -> str:
    """Return a code that is equal where times can be compared, and from which no name can be worked out.

    `engine` is the address of the Docker engine that runs the probe, if that may be another machine's.
    """
    described = "\n".join(["trtmatrix", engine or "", machine.cpu, machine.gpu_id or ""])
    return hmac.digest(_host_secret(), described.encode(errors="replace"), "sha256").hex()[:12]


@cache
def _host_secret() -> bytes:
    """Return random bytes that are this machine's own, for good or else until it starts again."""
    with suppress(OSError):
        if len(machine_id := Path("/etc/machine-id").read_bytes().strip()) == _MACHINE_ID_LENGTH:
            return machine_id + os.fsencode(platform.node())  # Machines from one disk image may share it.
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_bytes()
    return os.urandom(16)


def default_jobs() -> int:
    """Return how many jobs to run at once by default, from the cores and the memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    return max(1, min(cores, this_machine().memory // _MEMORY_A_JOB, _MOST_JOBS))
