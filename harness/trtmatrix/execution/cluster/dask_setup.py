"""What the run, the scheduler and the workers all tell Dask."""

import asyncio
import concurrent.futures
import logging
import warnings

import dask.config
from distributed import KilledWorker, Security, rpc
from distributed.client import ClosedClientError
from distributed.versions import VersionMismatchWarning

from trtmatrix.errors import HostFault
from trtmatrix.execution.cluster.access import Access

# How Dask says that the other side has gone.
LOSSES = (OSError, KilledWorker, ClosedClientError, asyncio.TimeoutError, concurrent.futures.CancelledError)


def set_up(access: Access) -> Security:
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


async def knock(access: Access, security: Security, seconds: float) -> None:
    """Dask's Client waits for ever on what is no scheduler, and then cannot be closed."""
    try:
        # The shorter limit is for connecting, so that its reason is heard.
        async with rpc(
            access.address, timeout=seconds, connection_args=security.get_connection_args("client")
        ) as scheduler:
            kind = (await asyncio.wait_for(scheduler.identity(), seconds + 2))["type"]
    except Exception as error:  # Dask takes any bytes for its protocol, and fails in any way.
        raise unreachable(access, error) from error
    if kind != "Scheduler":
        raise unreachable(access, OSError(f"that is a Dask {kind.lower()}"))


def unreachable(access: Access, error: BaseException) -> HostFault:
    timeouts = TimeoutError, asyncio.TimeoutError, asyncio.CancelledError
    while error.__cause__ and not isinstance(error.__cause__, timeouts):
        error = error.__cause__
    hint = "that both sides have certificates of one authority" if access.tls else "whether it needs TLS"
    reason = str(error).rpartition(">: ")[2] or "it timed out"
    if not isinstance(error, (*LOSSES, RuntimeError)):
        reason = "something else does"
    return HostFault(
        f"no scheduler answers at {access.address} ({reason})."
        f" Check that `trtmatrix scheduler` runs there, and {hint}."
    )
