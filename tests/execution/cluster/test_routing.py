"""Which worker gets a step. The workers are stand-ins, for GPUs and boards that the tests do not have."""

from contextlib import closing
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock, call

import pytest

from making import adder, save
from trtmatrix.errors import HostFault
from trtmatrix.execution.cache.store import Cache
from trtmatrix.execution.cluster import client, protocol
from trtmatrix.execution.cluster import worker as desk
from trtmatrix.execution.cluster.access import Access
from trtmatrix.execution.cluster.client import WorkerLost
from trtmatrix.execution.cluster.executor import ClusterExecutor, ClusterRunnerSelector
from trtmatrix.execution.cluster.protocol import PLUGIN_NAME, OpenReply, build_id
from trtmatrix.execution.host import Machine
from trtmatrix.execution.runners.base import EnvironmentUnsupported, Runner, Unavailable
from trtmatrix.execution.runners.select import Placement, RunnerSelector
from trtmatrix.execution.scheduler import OutcomeQueue
from trtmatrix.execution.step import Outcome, Step
from trtmatrix.models.read import read_model

CAPABILITIES = {"cpu": None, "v100": "7.0", "t4": "7.5", "orin": "8.7", "b200": "10.0"}


@pytest.fixture
def route(tmp_path, monkeypatch):
    def route(workers, tool="tensorrt", **options):
        """`workers` has what each does with a GPU step, by KIND-N. Gives the outcome and who was asked."""
        asked, cache, finished = [], Cache(tmp_path), OutcomeQueue()

        class RemoteWorker:
            def __init__(self, client, address, name, jobs, config):
                self.name, self.jobs, self.lost, self.runners = name, jobs, False, {}
                self.unanswered = 0

            def open(self, request):
                kind = self.name.partition("-")[0]
                gpu = {"gpu": kind, "capability": CAPABILITIES[kind]} if CAPABILITIES[kind] else {}
                machine = Machine(os="", machine="", cpu="", features=None, memory=1, **gpu)
                return Runner(request.name, machine, "", {}, "", None)

            def do(self, *_):
                asked.append(self.name)
                if workers[self.name] == "lost":
                    raise WorkerLost
                if workers[self.name] == "doubtful":
                    return Outcome(status="pass", message=self.name, stack_fault="its stack is broken")
                return Outcome(status=workers[self.name], message=self.name)

        dask_client = Mock(status="running")
        worker_info = {"release": build_id(), "jobs": 1}
        listed = {name: {"name": name, "last_seen": 0, PLUGIN_NAME: worker_info} for name in workers}
        dask_client.sync.return_value = {"address": "tcp://127.0.0.1:1", "workers": listed}
        monkeypatch.setattr(client, "Client", Mock(return_value=dask_client))
        monkeypatch.setattr(client, "RemoteWorker", RemoteWorker)
        monkeypatch.setattr(protocol, "check_scheduler", AsyncMock())
        monkeypatch.setattr(protocol, "configure_dask", Mock())
        cluster = client.Cluster(Access("127.0.0.1", 1, None), None, print)
        environment = SimpleNamespace(name="trt", docker=False)
        step = Step(
            environment,
            tool,
            "measure",
            read_model(save(adder(), tmp_path / "m.onnx"), tmp_path),
            options,
            gpu=True,
        )
        with closing(ClusterExecutor(cluster, None, cache, None, reuse=False)) as executor:
            cluster.request([environment])
            runner = cluster.runner("trt")
            executor.submit("key", runner, step, finished)
            _, outcome = finished.get(timeout=60)
        for worker in cluster._lost:  # A verdict is remembered for the kind of machine that gave it alone.
            remembered = cache.recall(step.key(worker.runners["trt"].digest))
            assert not remembered or remembered.message.split("-")[0] == worker.name.split("-")[0]
        return outcome, asked

    return route


@pytest.mark.parametrize(
    ("workers", "asked", "status"),
    [
        ({"cpu": "fail", "t4": "fail", "b200": "pass", "orin": "fail"}, ["b200"], "pass"),
        ({"t4": "pass", "b200": "fail"}, ["b200"], "fail"),
        ({"cpu": "fail", "t4": "pass", "b200": "lost"}, ["b200", "t4"], "pass"),
        ({"t4": "pass", "b200": "error"}, ["b200", "t4"], "pass"),
        ({"t4": "fail", "b200": "doubtful"}, ["b200", "t4"], "fail"),
        ({"b200": "doubtful"}, ["b200"], "pass"),
        ({"cpu": "pass", "b200": "lost"}, ["b200"], "error"),
        ({"t4": "skipped", "b200": "lost"}, ["b200", "t4"], "error"),
        ({"t4": "lost", "b200": "skipped"}, ["b200", "t4"], "error"),
        ({"t4": "skipped", "b200": "error"}, ["b200", "t4"], "error"),
    ],
)
def test_a_gpu_step_goes_to_the_newest_gpu_that_is_left(route, workers, asked, status):
    outcome, really_asked = route(workers)
    assert (really_asked, outcome.status) == (asked, status)


def test_timed_steps_go_to_one_worker_while_it_lasts(route):
    workers = dict.fromkeys(("t4-3", "t4-2", "t4-1", "t4-4"), "pass")
    assert [route(workers, time=True)[1] for _ in range(3)] == [["t4-1"]] * 3
    assert route(workers | {"t4-1": "lost"}, time=True)[1] == ["t4-1", "t4-2"]


def test_a_gpu_that_is_too_old_for_the_tool_never_takes_over(route):
    outcome, asked = route({"v100": "fail", "t4": "lost"}, "tensorrt-rtx")
    assert (asked, outcome.message) == (["t4"], "the run lost t4, and no other worker can take it.")


def test_what_one_board_skips_is_offered_to_all_the_others(route):
    nanos = {f"orin-{number}": "skipped" for number in range(5)}
    outcome, asked = route(nanos | {"t4": "pass"})
    assert (outcome.status, sorted(asked)) == ("pass", [*nanos, "t4"])
    outcome, asked = route({"orin": "skipped", "t4": "skipped"})
    assert (outcome.status, outcome.message, asked) == ("skipped", "orin", ["orin", "t4"])


def test_a_step_takes_down_three_workers_at_most(route):
    outcome, asked = route({f"orin-{number}": "lost" for number in range(5)})
    assert (outcome.status, len(asked)) == ("error", 3)


def test_sick_workers_cannot_keep_a_step_from_a_sound_one(route):
    outcome, asked = route({f"orin-{number}": "error" for number in range(4)} | {"t4": "pass"})
    assert (outcome.status, len(asked)) == ("pass", 5)


def test_whatever_goes_wrong_on_a_worker_is_that_workers_fault(monkeypatch):
    monkeypatch.setattr(desk, "_get_plugin", lambda: SimpleNamespace(sessions={"token": {}}))
    with pytest.raises(HostFault, match="KeyError: 'absent'"):
        desk.call_session("token", "pop", ["absent"])


def test_no_worker_is_asked_for_an_environment_that_no_host_can_run(bundled, monkeypatch):
    def refuse(*_):
        raise EnvironmentUnsupported("its versions do not fit")

    monkeypatch.setattr(RunnerSelector, "check", refuse)
    cluster, environment = Mock(), bundled.environments["ort-1.32"]
    runners = ClusterRunnerSelector(RunnerSelector(Placement(), (), None), cluster)
    runners.announce([environment])
    refusal = runners.open(environment)
    assert (refusal.status, refusal.needs_hardware) == ("skipped", False)
    assert cluster.mock_calls == [call.request([])]


def test_a_workers_reason_for_having_no_runner_survives_the_journey():
    reason = Unavailable(status="skipped", message="needs a GPU", needs_hardware=True)
    assert OpenReply.model_validate_json(OpenReply(runner=reason).model_dump_json()).runner == reason
