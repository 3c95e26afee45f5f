"""What a look-up returns. These fields are its JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from trtmatrix.results.operator_table import Summary

# Keys with their values: a question, or a stack that answers one.
Stack = Mapping[str, str]

# From best to worst. Where all is well, `stock` and `upgraded` say more than `supported`.
Status = Literal["supported", "stock", "upgraded", "unknown", "unsupported", "known-to-fail"]
Basis = Literal["documented", "reported", "measured"]

RANK: dict[Status, int] = {status: rank for rank, status in enumerate(get_args(Status))}


@dataclass(frozen=True)
class Reason:
    status: Status
    keys: tuple[str, ...]
    text: str
    sources: tuple[str, ...] = ()
    basis: Basis = "documented"


@dataclass(frozen=True)
class Entry:
    """What is known of one release, device or operator."""

    title: str
    values: Mapping[str, str | tuple[str, ...]]
    sources: tuple[str, ...]
    verified: bool = True
    basis: Basis = "documented"


@dataclass(frozen=True)
class Nearby:
    stack: Stack
    status: Status


@dataclass(frozen=True)
class Measurement:
    scenario: str
    environment: str
    tool: str
    provider: str | None
    device: str | None
    quantizer: str | None
    status: str
    stage: str | None
    message: str
    cause: str | None
    date: str | None


@dataclass(frozen=True)
class Answer:
    compatible: bool | None
    status: Status | None
    query: Stack
    reasons: tuple[Reason, ...]
    nearest: tuple[Nearby, ...]
    facts: tuple[Entry, ...]
    measured: tuple[Measurement, ...]
    operator_cases: tuple[Summary, ...] = ()


def worst(reasons: Iterable[Reason]) -> Status:
    return max((each.status for each in reasons), key=RANK.__getitem__, default="supported")


def compatible(status: Status) -> bool | None:
    return None if status == "unknown" else RANK[status] < RANK["unknown"]
