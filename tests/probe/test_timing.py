"""The probe's stopwatch and statistics, on a clock that the test moves."""

from itertools import chain, cycle
from types import SimpleNamespace

import pytest

from trtmatrix.probe import timing


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: clock.seconds))
    return clock


def measured(clock, milliseconds, measure=timing.measure_latency):
    def stopwatch():
        taken = next(milliseconds)
        clock.seconds += taken / 1000
        return taken

    job = SimpleNamespace(metrics={}, begin=lambda stage: None)
    measure(job, stopwatch)
    return [job.metrics[name] for name in ("latency_ms", "latency_spread_ms", "latency_runs")]


def test_the_warm_up_and_an_outlier_move_neither_the_median_nor_the_spread(clock):
    assert measured(clock, chain([150, 60], cycle([3, 4, 4, 5, 5, 5, 5, 6, 6, 60])))[:2] == [5, 2]


def test_a_slow_model_runs_ten_times_after_its_warm_up(clock):
    assert measured(clock, chain([9000], cycle([2000]))) == [2000, 0, 10]


@pytest.fixture
def cores(clock, monkeypatch):
    """The cores that the thread may use. The control loop takes 1 ms."""
    cores = SimpleNamespace(allowed={0, 1, 2})
    monkeypatch.setattr(timing.os, "sched_getaffinity", lambda _: cores.allowed)
    monkeypatch.setattr(timing.os, "sched_setaffinity", lambda _, chosen: setattr(cores, "allowed", chosen))
    monkeypatch.setattr(timing, "_SCHEDULER_STATISTICS", "absent")
    monkeypatch.setattr(timing, "_control_loop", lambda: setattr(clock, "seconds", clock.seconds + 0.001))
    return cores


@pytest.mark.parametrize("core", [0, 1, 2])
@pytest.mark.parametrize("second", [0.5, 3, 5.5])
def test_on_the_cpu_half_a_quiet_second_on_one_core_is_enough(clock, cores, core, second):
    times = iter(lambda: 5 if cores.allowed == {core} and 0 < clock.seconds - second < 0.5 else 7, None)
    assert measured(clock, times, timing.measure_cpu_latency)[:2] == [5, 0]
    assert cores.allowed == {0, 1, 2}


def test_on_the_cpu_no_single_run_decides(clock, cores):
    times = chain([9000, 100], cycle([2000]))
    assert measured(clock, times, timing.measure_cpu_latency) == [2000, 1900, 10]


def test_a_thread_that_may_not_move_is_timed_where_it_is(clock, cores, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(timing.os, "sched_setaffinity", refuse)
    assert measured(clock, cycle([5]), timing.measure_cpu_latency)[0] == 5


@pytest.mark.parametrize(("less_waiting", "kernel_tells", "expected"), [(1, 1, 4), (1, 0, 10), (0, 1, 10)])
def test_waiting_for_a_core_is_left_out(clock, tmp_path, monkeypatch, less_waiting, kernel_tells, expected):
    file = tmp_path / "schedstat"

    def run():
        clock.seconds += 0.010
        file.write_text("900 7000000 4\n")

    if kernel_tells:
        file.write_text("100 1000000 3\n")
    monkeypatch.setattr(timing, "_SCHEDULER_STATISTICS", file)
    with timing.stopwatch_of(run, less_waiting) as stopwatch:
        assert stopwatch() == pytest.approx(expected)
