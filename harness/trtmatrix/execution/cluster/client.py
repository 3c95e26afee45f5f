"""A run's side of a cluster: the workers as they come and go, and the calls that it makes to each."""

import asyncio
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from distributed import Client

from trtmatrix.errors import HostFault
from trtmatrix.execution.cache.store import Cache
from trtmatrix.execution.cluster import protocol
from trtmatrix.execution.cluster.access import Access, is_loopback
from trtmatrix.execution.cluster.worker import call_session, start_session
from trtmatrix.execution.resources import RunResources, RunStopped
from trtmatrix.execution.runners.base import Runner, Unavailable, plugin_input_files
from trtmatrix.execution.step import Outcome, Step
from trtmatrix.facts.versions import numbers
from trtmatrix.models.model import Model, cached_digest
from trtmatrix.text import listed

_POLL_SECONDS = 0.25
_CONNECT_SECONDS = 10
_ANSWER_SECONDS = 120
_POLL_WORKERS_SECONDS = 0.5
# Dask's own limit is as long, but its scheduler looks only once in that time, so it can take twice as long.
_SILENCE_SECONDS = 300
_PING_SECONDS = 5
# About half a minute's worth. A limit in seconds would take a worker that pauses for one behind a firewall.
_UNANSWERED_HEARTBEATS = 60


class WorkerLost(Exception):
    """The worker is gone, which says nothing of the step that it had."""


def log_topic(client: Any) -> str:
    """Return the Dask topic on which a run receives its workers' messages."""
    return f"{protocol.PLUGIN_NAME}-{client.id}"


class RemoteWorker:
    """A run's handle on one worker, which opens runners and runs steps there."""

    def __init__(self, client: Any, address: str, name: str, jobs: int, config: protocol.RunConfig) -> None:
        self.name, self.jobs, self.lost = name, jobs, False
        self.runners: dict[str, Runner | Unavailable] = {}
        """By environment, once the worker has answered."""
        self.unanswered = 0
        """The number of its heartbeats since it last answered the scheduler."""
        self._client, self._address = client, address
        self._sent: set[protocol.ContentId] = set()
        self._sending: dict[protocol.ContentId, threading.Lock] = {}
        self._token = f"session-{uuid.uuid4().hex}"
        self._session = self._submit(
            start_session, self._token, log_topic(client), config.model_dump_json(), key=self._token
        )
        self._reached: Future[None] = Future()
        self._pinging = asyncio.run_coroutine_threadsafe(self._ping_until_lost(), client.loop.asyncio_loop)

    def open(self, request: protocol.OpenRequest) -> Runner | Unavailable:
        """Have the worker open an environment, and return its runner or the reason why it has none."""
        # Dask fetches five results at a time, so those that cannot be had would hold up the other workers'.
        self._wait_for(self._reached)
        try:
            self._result(self._session)
            reply = self._call("open", request.model_dump_json(exclude_defaults=True))
        except HostFault as fault:
            return Unavailable(status="error", message=str(fault))
        if isinstance(info := protocol.OpenReply.model_validate_json(reply).runner, Unavailable):
            return info
        return Runner(request.name, info.machine, info.contents, info.pins, "", None, info.image)

    def do(self, step: Step, cache: Cache, resources: RunResources) -> Outcome:
        """Run a step on the worker: send the files that it lacks, and fetch what the step made."""
        plugin_files = plugin_input_files(step.plugins)
        paths = (path for file in plugin_files for path in file.files.values())
        digests = {path: cached_digest(path, cache.folder) for path in paths}
        request = protocol.StepRequest(
            environment=step.environment.name,
            tool=step.tool,
            action=step.action,
            options=dict(step.options),
            gpu=step.gpu,
            stack_check=None if step.stack_check is None else dict(step.stack_check),
            model=step.model.digest,
            data=step.data.digest if step.data else None,
            plugins=tuple(
                protocol.PluginLayout(
                    name=file.name,
                    companions=plugin.companions,
                    files={name: digests[path] for name, path in file.files.items()},
                )
                for plugin, file in zip(step.plugins, plugin_files, strict=True)
            ),
        )
        self._send(protocol.ContentId("model", step.model.digest), step.model)
        if step.data:
            self._send(protocol.ContentId("file", step.data.digest), step.data.path)
        for path, digest in digests.items():
            self._send(protocol.ContentId("file", digest), path)
        reply = protocol.StepReply.model_validate_json(self._call("run_step", request.model_dump_json()))
        outcome = reply.outcome
        if outcome.model:
            self._fetch(protocol.ContentId("model", outcome.model), cache, resources)
        for digest in filter(None, (outcome.outputs, outcome.engine)):
            self._fetch(protocol.ContentId("file", digest), cache, resources)
        return outcome.model_copy(update={"log": cache.keep_log(reply.log)})

    async def _ping_until_lost(self) -> None:
        """Have the scheduler connect to the worker again and again, as it must for a result."""
        while not self.lost:
            with suppress(Exception):  # However it fails, the worker has not answered.
                ping = self._client.scheduler.broadcast(msg={"op": "identity"}, workers=[self._address])
                await asyncio.wait_for(ping, _CONNECT_SECONDS)
                self.unanswered = 0
                if not self._reached.done():
                    self._reached.set_result(None)
            await asyncio.sleep(_PING_SECONDS)
        self._session.release()  # Ends its steps, and Dask's attempts to fetch this result.

    def _send(self, content: protocol.ContentId, source: Model | Path) -> None:
        """Send a model or a file to the worker, unless it has it."""
        with self._sending.setdefault(content, threading.Lock()):
            if content not in self._sent and not self._call("has", content):
                for index in count():
                    chunk = protocol.read_chunk(source, index)
                    self._call("receive_chunk", content, index, chunk)
                    if chunk.last:
                        break
            self._sent.add(content)

    def _fetch(self, content: protocol.ContentId, cache: Cache, resources: RunResources) -> None:
        """Copy a model or a file from the worker into the cache, unless that has it."""
        if not protocol.is_cached(content, cache):
            draft = resources.new_folder()
            for index in count():
                chunk = self._call("read_chunk", content, index)
                protocol.receive_chunk(content, chunk, draft, cache)
                if chunk.last:
                    break
        self._sent.add(content)

    def _call(self, method: str, *arguments: object) -> Any:
        """Call a method of this run's WorkerSession, and return the result."""
        future = self._submit(call_session, self._token, method, list(arguments))
        try:
            return self._result(future)
        finally:
            future.release()

    def _submit(self, *call: Any, **options: Any) -> Any:
        """Submit a Dask task to this worker alone, and return its future."""
        try:
            return self._client.submit(*call, workers=[self._address], pure=False, **options)
        except protocol.CONNECTION_ERRORS as error:
            raise WorkerLost from error

    def _wait_for(self, pending: Future[Any]) -> None:
        """Wait until `pending` is done. Raise WorkerLost if the worker goes first."""
        while not wait([pending], _POLL_SECONDS).done:
            if self.lost:
                raise WorkerLost

    def _result(self, future: Any) -> Any:
        """Wait for a task's result. Raise WorkerLost if the worker goes, where Dask would wait for ever."""

        async def result() -> Any:
            return await future

        # Future.result(timeout) would give up a transfer that is merely slow.
        pending = asyncio.run_coroutine_threadsafe(result(), self._client.loop.asyncio_loop)
        # It is never cancelled: Dask (2026.11) may be fetching other workers' results in the same transfer.
        self._wait_for(pending)
        try:
            return pending.result()
        except (*protocol.CONNECTION_ERRORS, RunStopped) as error:
            raise WorkerLost from error
        except HostFault:
            raise
        except Exception as error:  # The worker's own come as HostFault, so this one is Dask's.
            summary = f"{type(error).__name__}: {str(error).partition('. ')[0]}"
            raise HostFault(
                f"the cluster could not carry a call ({summary})."
                " The scheduler's machine needs the same trtmatrix and Dask as this one."
            ) from error


class Cluster:
    """A run's connection to a Dask scheduler, with the workers that it can use."""

    def __init__(self, access: Access, config: protocol.RunConfig, say: Callable[[str], None]) -> None:
        self.change = threading.Condition()
        """Guards the workers, and is notified when one joins, answers or is lost."""
        self.workers: list[RemoteWorker] = []
        self.closed = False
        self._config, self._say = config, say
        self._requests: list[protocol.OpenRequest] = []
        self._seen: dict[str, RemoteWorker | None] = {}
        self._heartbeats: dict[RemoteWorker, tuple[float, float]] = {}
        """Each worker's last one: by the scheduler's clock, and when it was first reported, by ours."""
        self._refused: list[str] = []
        self._lost: list[RemoteWorker] = []
        security = protocol.configure_dask(access)
        asyncio.run(protocol.check_scheduler(access, security, _CONNECT_SECONDS))
        try:
            self._client: Any = Client(
                access.address, security=security, timeout=_CONNECT_SECONDS, set_as_default=False
            )
            self._client.subscribe_topic(log_topic(self._client), lambda event: say(event[1]))
            listening = self._poll_workers()
        except (*protocol.CONNECTION_ERRORS, RuntimeError) as error:
            raise protocol.unreachable_error(access, error) from error
        if not (access.tls or access.waived or is_loopback(urlsplit(listening).hostname or "")):
            say(
                f"Anyone who reaches {listening} can run code there. `trtmatrix scheduler` keeps to loopback."
            )
        threading.Thread(target=self._watch_workers, daemon=True).start()

    def request(self, environments: Iterable[protocol.OpenRequest]) -> None:
        """Have every worker open these environments. Those that may need a pull come last."""
        with self.change:
            known = {request.name for request in self._requests}
            new = [request for request in environments if request.name not in known]
            self._requests += sorted(new, key=lambda request: request.docker)
            self.change.notify_all()

    def runner(self, name: str) -> Runner | Unavailable:
        """Return the runner of the worker with the newest GPU, so that a cell keeps its GPU between runs."""
        with self.change:
            self.change.wait_for(lambda: all(name in worker.runners for worker in self.workers))
            answers = {worker.name: worker.runners[name] for worker in self.workers}
        if runners := [answer for answer in answers.values() if isinstance(answer, Runner)]:
            return max(runners, key=lambda runner: (numbers(runner.machine.capability or "0"), runner.digest))
        refusals = {worker: answer for worker, answer in answers.items() if isinstance(answer, Unavailable)}
        for worker, refusal in refusals.items():
            if refusal.status == "error":
                return Unavailable(status="error", message=f"{worker}: {refusal.message}")
        if self.closed or self._lost_workers_for(name):
            return self.no_worker_left(name)
        reasons = {refusal.message for refusal in refusals.values()}
        reasons |= {f"{listed(self._refused, 3)} refused"} if self._refused else set()
        message = f"no worker can take it: {'. '.join(sorted(reasons)) or 'none has joined'}"
        return Unavailable(status="skipped", message=message, needs_hardware=True)

    def no_worker_left(self, environment: str) -> Unavailable:
        """Return the error for an environment whose workers, or whose scheduler, the run has lost."""
        lost = f"{listed(self._lost_workers_for(environment), 3)}, and no other worker can take it"
        return Unavailable("error", f"the run lost {'its scheduler' if self.closed else lost}.")

    def drop(self, worker: RemoteWorker, reason: str = "") -> None:
        """Mark a worker as lost, so that it gets no more steps."""
        with self.change:
            self.closed |= self._client.status != "running"
            if not worker.lost:
                worker.lost = True
                self.workers.remove(worker)
                self._lost.append(worker)
                if not self.closed:
                    self._say(f"Lost the worker {worker.name}" + (reason and f": {reason}"))
                self.change.notify_all()

    def close(self) -> None:
        """Drop all workers and disconnect from the scheduler."""
        self._drop_all()
        with suppress(*protocol.CONNECTION_ERRORS):
            self._client.close(timeout=2)

    def _drop_all(self) -> None:
        with self.change:
            self.closed = True
            for worker in list(self.workers):
                self.drop(worker)
            self.change.notify_all()

    def _lost_workers_for(self, environment: str) -> list[str]:
        """Return the names of the lost workers that had not refused the environment."""
        answers = ((worker.name, worker.runners.get(environment)) for worker in self._lost)
        return [name for name, answer in answers if not isinstance(answer, Unavailable)]

    def _watch_workers(self) -> None:
        with suppress(Exception):  # However polling fails, nothing may be left waiting for it.
            while not self.closed:
                time.sleep(_POLL_WORKERS_SECONDS)
                self._poll_workers()
        self._drop_all()

    def _poll_workers(self) -> str:
        """Admit new workers and drop those that are gone. Return the scheduler's own address."""
        # Client.scheduler_info() would hide that the scheduler has gone.
        identity = self._client.sync(
            self._client.scheduler.identity, n_workers=-1, callback_timeout=_ANSWER_SECONDS
        )
        described = identity["workers"]
        workers = {f"{address} {info['name']}": (address, info) for address, info in described.items()}
        with self.change:
            for key, worker in self._seen.items():
                if worker and key in workers:
                    self._check_heartbeat(worker, *workers[key])
                elif worker:
                    self.drop(worker)
            for key in workers.keys() - self._seen.keys() if not self.closed else ():
                self._seen[key] = self._admit(*workers[key])
        return str(identity["address"])

    def _check_heartbeat(self, worker: RemoteWorker, address: str, described: dict[str, Any]) -> None:
        """Drop a worker that has long sent no heartbeat, or that sends them but cannot be reached."""
        if worker not in self._heartbeats or self._heartbeats[worker][0] != described["last_seen"]:
            self._heartbeats[worker] = described["last_seen"], time.monotonic()
            worker.unanswered += 1
        if time.monotonic() - self._heartbeats[worker][1] > _SILENCE_SECONDS:
            self.drop(worker)
        elif worker.unanswered > _UNANSWERED_HEARTBEATS:
            advice = "Let that through its firewall. In a container or WSL2, use the host's network."
            self.drop(worker, f"the scheduler cannot connect to it at {address}. {advice}")

    def _admit(self, address: str, described: dict[str, Any]) -> RemoteWorker | None:
        """Add a worker that has just joined, or refuse it if it has another build of trtmatrix."""
        name, worker_info = str(described["name"]), described.get(protocol.PLUGIN_NAME) or {}
        if worker_info.get("release") != protocol.build_id():
            self._refused.append(name)
            self._say(
                f"Refused the worker {name}: it has {worker_info['release']},"
                f" and this is {protocol.build_id()}. Install the same on both."
                if "release" in worker_info
                else f"Refused the worker {name}: it was not started by `trtmatrix worker`."
            )
            return None
        worker = RemoteWorker(self._client, address, name, worker_info["jobs"], self._config)
        self.workers.append(worker)
        threading.Thread(target=self._open_runners_on, args=(worker,), daemon=True).start()
        self.change.notify_all()
        return worker

    def _open_runners_on(self, worker: RemoteWorker) -> None:
        """Open each requested environment on the worker in turn, until the worker is lost."""
        try:
            while True:
                with self.change:
                    self.change.wait_for(lambda: worker.lost or len(worker.runners) < len(self._requests))
                    if worker.lost:
                        return
                    request = self._requests[len(worker.runners)]
                runner = worker.open(request)
                with self.change:
                    worker.runners[request.name] = runner
                    self.change.notify_all()
        except Exception:  # The worker is lost, or the client has closed. `runner` must not be left waiting.
            self.drop(worker)
