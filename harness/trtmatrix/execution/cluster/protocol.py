"""What a run and a worker send each other, and how Dask is set up."""

import asyncio
import concurrent.futures
import logging
import shutil
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, NamedTuple

import dask.config
from distributed import KilledWorker, Security, rpc
from distributed.client import ClosedClientError
from distributed.versions import VersionMismatchWarning
from pydantic import BaseModel, ConfigDict

from trtmatrix import paths
from trtmatrix.environments.locks import Lock
from trtmatrix.errors import HostFault
from trtmatrix.execution.cache.store import Cache
from trtmatrix.execution.cluster.access import Access, hidden_loopback
from trtmatrix.execution.host import Machine
from trtmatrix.execution.runners.base import Unavailable
from trtmatrix.execution.step import Action, Limits, Outcome
from trtmatrix.files import digest_of, file_digest
from trtmatrix.matrix.schema import Environment
from trtmatrix.models.model import Model
from trtmatrix.probe import job
from trtmatrix.tools import Tool

# Under this key a worker shows its `build_id()` and its number of jobs to the scheduler.
PLUGIN_NAME = "trtmatrix"
_CHUNK_BYTES = 4 << 20
_SINGLE = "file"


@cache
def build_id() -> str:
    """Return what must be equal on a run and its workers: trtmatrix's version and code, and Dask's."""
    code = {str(file.relative_to(paths.PACKAGE)): file_digest(file) for file in paths.PACKAGE.rglob("*.py")}
    return f"trtmatrix {version('trtmatrix')} ({digest_of(code)[:8]}) on distributed {version('distributed')}"


class ContentId(NamedTuple):
    """A model with its external data, or a single file, by its digest."""

    kind: Literal["model", "file"]
    digest: str


class ClusterMessage(BaseModel):
    """The base of the messages between a run and a worker, which go as JSON since Pythons may differ."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class RunConfig(ClusterMessage):
    """The settings that a run gives each worker once, for all its steps."""

    limits: Limits
    reuse: bool
    mirrors: dict[str, str]
    docker_required: bool


class OpenRequest(ClusterMessage):
    """A request that a worker open a runner for an environment, as the run has locked it."""

    name: str
    spec: Environment
    lock: Lock
    docker: bool
    base: str | None


class RunnerInfo(ClusterMessage):
    """What a run needs to know of a worker's runner."""

    machine: Machine
    contents: str
    pins: dict[str, str]
    image: str | None


class OpenReply(ClusterMessage):
    """A worker's runner for an environment, or the reason why it has none."""

    runner: RunnerInfo | Unavailable


class StepReply(ClusterMessage):
    """The outcome of a step that a worker ran, with the text of its log."""

    outcome: Outcome
    log: str


class PluginLayout(ClusterMessage):
    """How a worker is to lay out a plugin's files."""

    name: str
    companions: tuple[str, ...]
    files: dict[str, str]
    """The digest of each file, by its path in the copy. `name` is one of them."""


class StepRequest(ClusterMessage):
    """A request that a worker run a step, which names by digest the files that the worker has."""

    environment: str
    tool: Tool
    action: Action
    options: dict[str, Any]
    gpu: bool
    stack_check: dict[str, Any] | None
    model: str
    data: str | None
    plugins: tuple[PluginLayout, ...]


class Chunk(NamedTuple):
    """Part of a file on its way between a run and a worker, so that neither holds it all in memory."""

    name: str
    data: bytes
    last: bool


def is_cached(content: ContentId, cache: Cache) -> bool:
    """Return whether the cache has that model or file, undamaged."""
    return cache.has_model(content.digest) if content.kind == "model" else cache.has_file(content.digest)


def read_chunk(source: Model | Path, index: int) -> Chunk:
    """Return the chunk with that index of a single file, or of a model and then its external data."""
    if isinstance(source, Path):
        files = {_SINGLE: source}
    else:
        beside = {str(Path(job.MODEL).parent / name): file for name, file in source.beside.items()}
        files = {job.MODEL: source.path} | beside
    for number, (name, path) in enumerate(files.items(), 1):
        count = max(-(-path.stat().st_size // _CHUNK_BYTES), 1)
        if index < count:
            with path.open("rb") as file:
                file.seek(index * _CHUNK_BYTES)
                return Chunk(name, file.read(_CHUNK_BYTES), number == len(files) and index == count - 1)
        index -= count
    raise HostFault("a file changed while it was being sent. Run it again.")


def receive_chunk(content: ContentId, chunk: Chunk, draft: Path, cache: Cache) -> None:
    """Append a chunk in the `draft` folder. After the last, move it into the cache and check its digest."""
    try:
        (draft / chunk.name).parent.mkdir(parents=True, exist_ok=True)
        with (draft / chunk.name).open("ab") as file:
            file.write(chunk.data)
        if not chunk.last:
            return
        kept = cache.keep_model(draft) if content.kind == "model" else cache.keep_file(draft / _SINGLE)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    shutil.rmtree(draft, ignore_errors=True)
    if kept != content.digest:
        raise HostFault("a file changed while it was being sent. Run it again.")


# How Dask says that the other side has gone.
CONNECTION_ERRORS = (
    OSError,
    KilledWorker,
    ClosedClientError,
    asyncio.TimeoutError,
    concurrent.futures.CancelledError,
)


def configure_dask(access: Access) -> Security:
    """Turn off Dask's logs, web routes and work stealing, and return its TLS settings."""
    # Dask logs a traceback for every connection that ends. We say what matters of that ourselves.
    logging.disable()
    warnings.simplefilter("ignore", VersionMismatchWarning)
    dask.config.set(
        {
            # Each process has a web server, with no TLS, which cannot be turned off.
            "distributed.scheduler.http.routes": [],
            "distributed.worker.http.routes": [],
            "distributed.worker.profile.enabled": False,
            "distributed.scheduler.work-stealing": False,
            "distributed.scheduler.active-memory-manager.start": False,
        }
    )
    if access.tls is None:
        return Security(require_encryption=False)
    files = {
        f"tls_{role}_{part}": str(file)
        for role in ("client", "scheduler", "worker")
        for part, file in (("cert", access.tls.certificate), ("key", access.tls.key))
    }
    return Security(require_encryption=True, tls_ca_file=str(access.tls.authority), **files)


async def check_scheduler(access: Access, security: Security, seconds: float) -> None:
    """Raise HostFault unless a scheduler answers. On anything else Dask's Client would wait for ever."""
    try:
        # The shorter limit is for connecting, so that its reason is heard.
        async with rpc(
            access.address, timeout=seconds, connection_args=security.get_connection_args("client")
        ) as scheduler:
            kind = (await asyncio.wait_for(scheduler.identity(), seconds + 2))["type"]
    except Exception as error:  # Dask takes any bytes for its protocol, and fails in any way.
        raise unreachable_error(access, error) from error
    if kind != "Scheduler":
        raise unreachable_error(access, OSError(f"that is a Dask {kind.lower()}"))


def unreachable_error(access: Access, error: BaseException) -> HostFault:
    """Return the error that says why no scheduler answers at the address, and what to check."""
    timeouts = TimeoutError, asyncio.TimeoutError, asyncio.CancelledError
    while error.__cause__ and not isinstance(error.__cause__, timeouts):
        error = error.__cause__
    hint = "that both sides have certificates of one authority" if access.tls else "whether it needs TLS"
    reason = str(error).rpartition(">: ")[2] or "it timed out"
    if not isinstance(error, (*CONNECTION_ERRORS, RuntimeError)):
        reason = "something else does"
    advice = f"Check that `trtmatrix scheduler` runs there, and {hint}."
    if loopback := hidden_loopback(access.host):
        advice += (
            f" {access.host} is {loopback} on this machine, so try the address that the scheduler printed."
        )
    return HostFault(f"no scheduler answers at {access.address} ({reason}). {advice}")
