"""A host as `doctor` saw it. These fields are the `host` of its JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Docker:
    version: str | None = None
    runtimes: tuple[str, ...] = ()
    fault: str | None = None
    """Why it does not answer."""
    gpu_obstacle: str | None = None
    """Why its containers get no GPU. It is asked only where the host has one."""


@dataclass(frozen=True, kw_only=True)
class Observed:
    os: str
    machine: str
    board: str | None = None
    soc: str | None = None
    l4t: str | None = None
    gpu: str | None = None
    capability: str | None = None
    driver: str | None = None
    driver_cuda: str | None = None
    """The newest CUDA that the driver takes."""
    cuda: tuple[str, ...] = ()
    """Every runtime in sight: the interpreter's wheels, then the system's."""
    cudnn: tuple[str, ...] = ()
    interpreter: str | None = None
    python: str | None = None
    tools: Mapping[str, str] = field(default_factory=dict)
    faults: Mapping[str, str] = field(default_factory=dict)
    """Tools that are installed and do not load."""
    providers: tuple[str, ...] = ()
    docker: Docker = Docker()
