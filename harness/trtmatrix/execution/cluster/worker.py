"""What `trtmatrix scheduler` and `trtmatrix worker` run, and the functions that a run has a worker call."""

import asyncio
import os
import platform
import shutil
import signal
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import Empty
from typing import Any

import distributed
from distributed import Scheduler, SchedulerPlugin, Worker, get_worker
from distributed.comm.addressing import unparse_host_port

from trtmatrix.environments.images import ImageRecipe
from trtmatrix.errors import BadInput, Failure, HostFault
from trtmatrix.execution.bundle import probe_archive
from trtmatrix.execution.cache.store import Cache
from trtmatrix.execution.cluster import protocol
from trtmatrix.execution.cluster.access import LOOPBACK, Access, hidden_loopback
from trtmatrix.execution.cluster.protocol import (
    PLUGIN_NAME,
    ContentId,
    OpenReply,
    RunConfig,
    StepRequest,
    build_id,
    configure_dask,
    unreachable_error,
)
from trtmatrix.execution.host import this_machine
from trtmatrix.execution.resources import RunStopped, open_resources
from trtmatrix.execution.runners.base import Runner, Unavailable
from trtmatrix.execution.runners.docker.hosts import DockerHosts
from trtmatrix.execution.runners.local import venv_runner
from trtmatrix.execution.runners.select import open_or_explain
from trtmatrix.execution.scheduler import OutcomeQueue, Pool
from trtmatrix.execution.step import Outcome, Step
from trtmatrix.files import digest_of
from trtmatrix.matrix.load import NamedEnvironment
from trtmatrix.models.data import DataFile
from trtmatrix.models.model import stamp_of
from trtmatrix.models.plugins import Plugin, hash_plugin
from trtmatrix.text import counted

_NO_WEB = f"{LOOPBACK}:0"


class WorkerSession:
    """One run's runners, probes and scratch folder on a worker. Dask's threads call its methods."""

    def __init__(self, config: RunConfig, cache: Path, jobs: int, say: Callable[[str], None]) -> None:
        self._cache, self._reuse = Cache(cache), config.reuse
        self._runners: dict[str, tuple[NamedEnvironment, Runner]] = {}
        self._drafts: dict[ContentId, Path] = {}
        self._plugin_folders: dict[str, Path] = {}
        self._opening, self._copying = threading.Lock(), threading.Lock()
        self._steps = self._received = self._bytes = 0
        self._cleanup = ExitStack()
        self._resources = resources = self._cleanup.enter_context(open_resources(cache, say, "the worker"))
        self._docker = DockerHosts(config.mirrors, resources, required=config.docker_required)
        self._cleanup.callback(self._docker.close)
        self._pool = self._cleanup.enter_context(closing(Pool(self._cache, resources, jobs, config.limits)))

    def open(self, message: str) -> str:
        """Answer an OpenRequest with an OpenReply, both as JSON."""
        request = protocol.OpenRequest.model_validate_json(message)
        environment = NamedEnvironment(request.name, request.spec, None)

        def make() -> Runner:
            if not request.docker:
                return venv_runner(environment, request.lock, self._resources)
            with self._opening:
                image = ImageRecipe(request.name, request.spec, request.lock, request.base)
                return self._docker.runner(image)

        runner = open_or_explain(make)
        if isinstance(runner, Unavailable):
            return OpenReply(runner=runner).model_dump_json()
        self._runners[request.name] = environment, runner
        info = protocol.RunnerInfo(
            machine=runner.machine, contents=runner.contents, pins=dict(runner.pins), image=runner.image
        )
        return OpenReply(runner=info).model_dump_json()

    def has(self, content: ContentId) -> bool:
        """Return whether the worker's cache has that model or file."""
        return protocol.is_cached(content, self._cache)

    def receive_chunk(self, content: ContentId, index: int, chunk: protocol.Chunk) -> None:
        """Store the next chunk of a model or file that the run is sending."""
        if index == 0:
            self._drafts[content] = self._resources.new_folder()
        protocol.receive_chunk(content, chunk, self._drafts[content], self._cache)
        self._received += chunk.last
        self._bytes += len(chunk.data)

    def read_chunk(self, content: ContentId, index: int) -> protocol.Chunk:
        """Return one chunk of a cached model or file that the run is fetching."""
        digest = content.digest
        source = self._cache.model(digest) if content.kind == "model" else self._cache.file(digest)
        return protocol.read_chunk(source, index)

    def run_step(self, message: str) -> str:
        """Answer a StepRequest with a StepReply, both as JSON, from the cache or by running the step."""
        request = StepRequest.model_validate_json(message)
        environment, runner = self._runners[request.environment]
        data = self._cache.file(request.data) if request.data else None
        step = Step(
            environment,
            request.tool,
            request.action,
            self._cache.model(request.model),
            request.options,
            DataFile(data, stamp_of(data), data.name, {}) if data else None,
            tuple(map(self._lay_out_plugin, request.plugins)),
            request.gpu,
            request.stack_check,
        )
        if step.model.digest != request.model:
            raise HostFault("its copy of the model changed during the run. Run it again.")
        key = step.key(runner.digest)
        outcome = (self._cache.recall(key) if self._reuse else None) or self._run_in_pool(key, runner, step)
        self._steps += 1
        log = (self._cache.folder / outcome.log).read_bytes().decode() if outcome.log else ""
        return protocol.StepReply(outcome=outcome, log=log).model_dump_json()

    def close(self) -> str:
        """End the session's probes and containers, and return a line on what it did."""
        self._cleanup.close()
        received = f"{counted(self._received, 'file')} received ({self._bytes:,} bytes)"
        return f"{counted(self._steps, 'step')} done, {received}"

    def _run_in_pool(self, key: str, runner: Runner, step: Step) -> Outcome:
        finished = OutcomeQueue()
        self._pool.submit(key, runner, step, finished)
        while not self._resources.stopped:
            with suppress(Empty):
                _, outcome = finished.get(timeout=0.5)
                if isinstance(outcome, Exception):
                    raise outcome
                return outcome
        raise RunStopped

    def _lay_out_plugin(self, copy: protocol.PluginLayout) -> Plugin:
        """Copy a plugin and its companion files from the cache into a folder, under their own names."""
        layout = digest_of(copy.files)
        with self._copying:
            if layout not in self._plugin_folders:
                folder = self._resources.new_folder()
                for name, digest in copy.files.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(self._cache.file(digest), folder / name)
                self._plugin_folders[layout] = folder
        return hash_plugin(self._plugin_folders[layout] / copy.name, copy.companions, self._cache.folder)


class WorkerPlugin(distributed.WorkerPlugin):
    """The Dask plugin that holds a worker's sessions, and closes each, then calls `tidy`, as its run ends."""

    name = PLUGIN_NAME

    def __init__(
        self,
        cache: Path,
        jobs: int,
        mirrors: Mapping[str, str],
        say: Callable[[str], None],
        tidy: Callable[[], None],
    ) -> None:
        self.cache, self.jobs, self.mirrors, self.say = cache, jobs, mirrors, say
        self._tidy = tidy
        self.sessions: dict[object, WorkerSession] = {}
        self._endings: list[threading.Thread] = []

    def transition(self, key: object, start: str, finish: str, **_: Any) -> None:
        """Close a run's session when Dask forgets the task that started it."""
        # A run holds the result of `start_session`. However the run ends, the scheduler then lets go of that.
        if finish == "forgotten" and key in self.sessions:
            self._close_session(key)

    async def teardown(self, worker: Worker) -> None:
        """Close all sessions as the worker shuts down."""
        for key in list(self.sessions):
            self._close_session(key)
        for ending in self._endings:
            await asyncio.to_thread(ending.join)

    def _close_session(self, key: object) -> None:
        session = self.sessions.pop(key)

        def end() -> None:
            summary = session.close()
            self._tidy()
            self.say(f"A run ended: {summary}")

        self._endings = [thread for thread in self._endings if thread.is_alive()]
        self._endings.append(threading.Thread(target=end))
        self._endings[-1].start()


def start_session(token: str, topic: str, message: str) -> None:
    """Start a run's session on this worker. `token` is this task's key, and messages go to `topic`."""
    worker, plugin = get_worker(), _get_plugin()

    def say(text: str) -> None:
        plugin.say(text)
        worker.log_event(topic, f"{worker.name}: {text}")

    with _as_host_fault():
        config = RunConfig.model_validate_json(message)
        config = config.model_copy(update={"mirrors": {**config.mirrors, **plugin.mirrors}})
        plugin.sessions[token] = WorkerSession(config, plugin.cache, plugin.jobs, say)


def call_session(token: str, method: str, arguments: list[object]) -> object:
    """Call a method of the session with that token. Raise RunStopped if it has ended."""
    if (session := _get_plugin().sessions.get(token)) is None:
        raise RunStopped
    with _as_host_fault():
        return getattr(session, method)(*arguments)


@contextmanager
def _as_host_fault() -> Iterator[None]:
    """Raise any error as a HostFault, so that the run goes on with its other workers."""
    try:
        yield
    except RunStopped:
        raise
    except (Failure, OSError) as error:
        raise HostFault(str(error)) from None
    except Exception as error:
        raise HostFault(f"{type(error).__name__}: {error}") from None


def _get_plugin() -> WorkerPlugin:
    plugin = get_worker().plugins.get(PLUGIN_NAME)
    if not isinstance(plugin, WorkerPlugin):  # The worker is closing.
        raise RunStopped
    return plugin


class _WorkerLog(SchedulerPlugin):
    """The scheduler's plugin that prints a line as each worker joins or leaves."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._names: dict[str, object] = {}

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        self._names[worker] = scheduler.workers[worker].name
        self._say(f"{self._names[worker]} joined")

    def remove_worker(self, scheduler: Scheduler, worker: str, **_: object) -> None:
        self._say(f"{self._names.pop(worker, worker)} left")


async def run_scheduler(access: Access, say: Callable[[str], None]) -> None:
    """Run a Dask scheduler at the address until a signal ends it."""
    if loopback := hidden_loopback(access.host):
        raise BadInput(
            f"{access.host} is {loopback} on this machine (see /etc/hosts), where no other can connect."
            f" Give its IP address, 0.0.0.0 for all its interfaces, or {LOOPBACK} for this machine alone."
        )
    security = configure_dask(access)
    scheduler = Scheduler(
        host=access.address, security=security, dashboard_address=_NO_WEB, plugins=[_WorkerLog(say)]
    )
    try:
        await scheduler
    except (OSError, RuntimeError) as error:
        raise HostFault(f"cannot listen at {access.address}: {error.__cause__ or error}") from error
    say(f"Scheduler at {scheduler.address}")
    await _wait_until_closed(scheduler)


async def run_worker(access: Access, plugin: WorkerPlugin, patience: float) -> None:
    """Run a Dask worker until its scheduler goes. Wait `patience` seconds for that to answer at first."""
    jobs, say = plugin.jobs, plugin.say
    security, machine = configure_dask(access), this_machine()
    worker_info = {"release": build_id(), "jobs": jobs}
    probe_archive()  # Read now, in case trtmatrix is upgraded while this worker runs.
    name = f"{platform.node()}-{os.getpid()}"
    with tempfile.TemporaryDirectory() as folder:
        worker = Worker(
            access.address,
            security=security,
            # Left to itself, a worker listens on every interface, even for a scheduler on loopback.
            host=f"{access.scheme}://{unparse_host_port(_local_address(access))}",
            name=name,
            nthreads=jobs + 1,  # One answers for environments while the others measure.
            plugins=(plugin,),
            startup_information={PLUGIN_NAME: lambda _: worker_info},
            dashboard_address=_NO_WEB,
            local_directory=folder,
            memory_limit=0,  # Tools run in processes of their own, under the run's --memory.
            death_timeout=patience,
        )
        try:
            await worker
        except (OSError, RuntimeError, asyncio.TimeoutError) as error:
            raise unreachable_error(access, error) from error
        has = filter(None, (machine.machine, machine.l4t and f"L4T {machine.l4t}", machine.gpu or "no GPU"))
        say(f"{name} joined {access.address}: {', '.join(has)}, {counted(jobs, 'job')}")
        await _wait_until_closed(worker)
    raise HostFault(f"the scheduler at {access.address} has gone, or has let this worker go.")


def _local_address(access: Access) -> str:
    """Return the address of this host's interface that leads to the scheduler."""
    try:
        family, kind, *_, there = socket.getaddrinfo(access.host, access.port, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as route:
            route.connect(there)  # Nothing is sent.
            return str(route.getsockname()[0])
    except OSError as error:
        raise unreachable_error(access, error) from error


async def _wait_until_closed(node: Scheduler | Worker) -> None:
    """Wait until the scheduler or worker ends, and close it. Raise KeyboardInterrupt on a signal."""
    asked = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, asked.set)
    endings = [asyncio.create_task(asked.wait()), asyncio.create_task(node.finished())]  # type: ignore[no-untyped-call]
    await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
    # Dask (2026.11) can fail in its last steps, by cancelling twice an attempt to connect to a worker.
    with suppress(RuntimeError):
        await node.close()
    if asked.is_set():
        raise KeyboardInterrupt
