"""Faults of the network, with a real scheduler and workers on loopback."""

import asyncio
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import dask.config
import pytest
from distributed import Scheduler, Worker, rpc

from clustering import cluster_of
from driving import wait_for
from trtmatrix.errors import BadInput, HostFault
from trtmatrix.execution.cluster import client, protocol
from trtmatrix.execution.cluster.access import Access
from trtmatrix.execution.cluster.worker import WorkerPlugin, WorkerSession, run_scheduler, run_worker
from trtmatrix.execution.runners.base import Unavailable
from trtmatrix.execution.step import Limits

REQUEST = SimpleNamespace(name="ort", docker=False, model_dump_json=lambda **_: "")
ANSWER = Unavailable(status="skipped", message="it answered")
until = partial(wait_for, seconds=20, pause=0.01)


@pytest.fixture(autouse=True)
def logs_restored():
    yield
    logging.disable(logging.NOTSET)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Has a scheduler, whose workers give ANSWER for every environment."""
    monkeypatch.setattr(WorkerSession, "open", lambda *_: protocol.OpenReply(runner=ANSWER).model_dump_json())
    for name in ("_POLL_SECONDS", "_POLL_WORKERS_SECONDS", "_PING_SECONDS"):
        monkeypatch.setattr(client, name, 0.02)
    monkeypatch.setattr("distributed.scheduler.heartbeat_interval", lambda _: 0.02)
    protocol.configure_dask(Access("127.0.0.1", 0, None))
    loop, said = asyncio.new_event_loop(), []
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def run(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result(20)

    def start(kind, *arguments, **options):
        async def started():
            return await kind(
                *arguments, host="tcp://127.0.0.1:0", dashboard_address="127.0.0.1:0", **options
            )

        node = run(started())
        stack.callback(lambda: run(node.close()))
        return node

    def join(name, **options):
        described = {"release": protocol.build_id(), "jobs": 1}
        return start(
            Worker,
            scheduler.address,
            name=name,
            plugins=(WorkerPlugin(tmp_path / name, 1, {}, print, lambda: None),),
            startup_information={protocol.PLUGIN_NAME: lambda _: described},
            local_directory=tmp_path,
            heartbeat_interval="20ms",
            **options,
        )

    def connect():
        config = protocol.RunConfig(limits=Limits(10, None), reuse=True, mirrors={}, docker_required=False)
        cluster = client.Cluster(Access("127.0.0.1", scheduler.port, None), config, said.append)
        stack.callback(cluster.close)
        return cluster, {worker.name: worker for worker in cluster.workers}

    with ExitStack() as stack:
        stack.callback(loop.call_soon_threadsafe, loop.stop)
        scheduler = start(Scheduler)
        yield SimpleNamespace(join=join, connect=connect, said=said, loop=loop, scheduler=scheduler)


def test_a_worker_that_the_scheduler_cannot_reach_is_dropped_with_its_address(lab, monkeypatch):
    monkeypatch.setattr(client, "_UNANSWERED_HEARTBEATS", 25)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        lab.join("walled", contact_address=address)
        sound = lab.join("sound")
        cluster, workers = lab.connect()
        cluster.request([REQUEST])
        until(lambda: lab.said and workers["sound"].runners)
    assert cluster.workers == [workers["sound"]]
    assert f"Lost the worker walled: the scheduler cannot connect to it at {address}." in lab.said[0]
    assert "firewall" in lab.said[0]

    # The other stops taking connections in the midst of the run.
    monkeypatch.setattr(client, "_CONNECT_SECONDS", 0.1)
    lab.loop.call_soon_threadsafe(sound.listeners[0].stop)
    lab.loop.call_soon_threadsafe(lab.scheduler.rpc.remove, sound.address)
    until(lambda: workers["sound"].lost)
    until(lambda: not sound.plugins[protocol.PLUGIN_NAME].sessions)
    assert "sound: the scheduler cannot connect" in lab.said[1]


def test_losing_a_worker_spares_those_whose_results_travel_with_its_own(lab):
    lab.join("lost"), lab.join("sound")
    cluster, workers = lab.connect()
    assert [worker.open(REQUEST) for worker in workers.values()] == [ANSWER] * 2
    # While all of Dask's transfers are taken, it gathers the results that are due into one.
    dask_client = cluster._client
    dask_client._gather_semaphore = transfers = asyncio.Semaphore(0)
    with ThreadPoolExecutor() as pool:
        lost, sound = (pool.submit(workers[name].open, REQUEST) for name in ("lost", "sound"))
        until(lambda: len(dask_client._gather_keys or ()) == 2)
        cluster.drop(workers["lost"])
        assert isinstance(lost.exception(20), client.WorkerLost)
        dask_client.loop.add_callback(transfers.release)
        assert sound.result(20) == ANSWER


@pytest.mark.heavy
def test_a_scheduler_ends_cleanly_while_it_tries_to_reach_a_worker(new_trtmatrix):
    async def interrupt(cluster, silent):
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        options = {"host": "tcp://127.0.0.1", "dashboard_address": "127.0.0.1:0", "contact_address": address}
        async with Worker(cluster.address, **options), rpc(cluster.address) as scheduler:
            ping = asyncio.create_task(scheduler.broadcast(msg={"op": "identity"}))
            with (await asyncio.to_thread(silent.accept))[0]:
                cluster.scheduler.process.terminate()
                assert await asyncio.to_thread(cluster.scheduler.ended) == 130
            await asyncio.gather(ping, return_exceptions=True)

    with cluster_of(new_trtmatrix) as cluster, socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(20)
        asyncio.run(interrupt(cluster, silent))


@pytest.fixture
def debian(monkeypatch):
    """Gives an address under the host's own name, which leads to loopback. Its port is taken, and closed."""
    resolve = socket.getaddrinfo

    def resolve_as_debian(host, *arguments, **options):
        return resolve("127.0.1.1" if host == "lab-server" else host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_as_debian)
    monkeypatch.setattr(
        "distributed.worker.get_ip", lambda *_: "127.0.0.1"
    )  # It would ask the real resolver.
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        closed.bind(("127.0.1.1", 0))
        yield Access("lab-server", closed.getsockname()[1], None, waived=True)


def test_a_scheduler_refuses_a_name_that_leads_to_loopback(debian):
    with pytest.raises(BadInput, match=r"lab-server is 127\.0\.1\.1 on this machine.*0\.0\.0\.0"):
        asyncio.run(run_scheduler(debian, print))


def test_a_worker_and_a_run_are_told_that_the_name_led_to_loopback(debian, tmp_path):
    advice = r"no scheduler answers .*lab-server is 127\.0\.1\.1 on this machine"
    with pytest.raises(HostFault, match=advice):
        asyncio.run(run_worker(debian, WorkerPlugin(tmp_path, 1, {}, print, lambda: None), 0.2))
    with pytest.raises(HostFault, match=advice):
        asyncio.run(protocol.check_scheduler(debian, protocol.configure_dask(debian), 0.1))
