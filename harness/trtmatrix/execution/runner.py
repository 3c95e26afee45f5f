"""A runner is an environment on a machine; a link is one probe that it has started there."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from trtmatrix.errors import HostFault
from trtmatrix.execution.bundle import probe_digest
from trtmatrix.execution.host import Machine
from trtmatrix.files import digest_of
from trtmatrix.probe.channel import Message
from trtmatrix.words import Tool

# For the probe, under either runner. In another locale a tool fails on printing a node's name.
VARIABLES = {"ORT_DISABLE_TELEMETRY": "1", "LC_ALL": "C.UTF-8"}


class ProbeLost(HostFault):
    """The probe itself is gone, which says nothing of the job that it had."""


class Obstacle(Exception):
    """The host lacks what an environment needs, so its cells are skipped."""


@dataclass(frozen=True)
class Parcel:
    """A file that a job reads, with those that belong beside it."""

    digest: str
    path: Path
    name: str
    """What a copy of the file is called."""
    beside: tuple[str, ...] = ()


class Link(Protocol):
    places: Mapping[str, str]
    """Paths on the probe's side, each with the name that stands for it in logs."""

    def path_of(self, parcel: Parcel) -> str: ...

    def scratch_for(self, scratch: Path) -> str: ...

    def receive(self, seconds: float) -> Message | None: ...

    def ask(
        self, request: Message, parcels: Sequence[Parcel], scratch: Path, seconds: float
    ) -> Message | None:
        """Does a job, and leaves what it made in `scratch`. Raises EOFError if the probe is gone."""

    def last_words(self) -> str: ...

    def close(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Runner:
    name: str
    machine: Machine
    contents: str
    """The digest of what is installed."""
    pins: Mapping[str, str]
    """The versions that the probe must find."""
    repair: str
    """What to do if it finds others."""
    connect: Callable[[Tool, int], Link] | None
    """Starts a probe for a tool, given the bytes of memory that a job may use. None where a worker does."""
    image: str | None = None

    @cached_property
    def digest(self) -> str:
        return digest_of([self.contents, self.pins, probe_digest(), self.machine.identity])
