"""Measures a model's latency: warm-up, repeated runs, and their median and spread."""

import itertools
import os
import random
import statistics
import time
from contextlib import contextmanager, suppress
from typing import Any, Callable, Iterator, List, Optional, Set

from .job import Job

Stopwatch = Callable[[], float]
"""Runs the model once, and returns the milliseconds that it took."""

# The warm-up, and the ten runs that the blocks make at least, are trtexec's defaults.
_WARM_UP_SECONDS = 0.2
_BLOCKS = 10
_BLOCK_SECONDS = 0.1
_CPU_SECONDS = 6
_CONTROL_SECONDS = 0.02
_CONTROL_ROUNDS = 20000
# Its second field is the nanoseconds that the thread has waited on a run queue.
_SCHEDULER_STATISTICS = "/proc/thread-self/schedstat"


def measure_latency(job: Job, stopwatch: Stopwatch) -> None:
    """Warm the model up, run it for a second and at least ten times, and put the figures in the metrics."""
    _run_for(job, stopwatch, _WARM_UP_SECONDS)
    runs = [run for _ in range(_BLOCKS) for run in _run_for(job, stopwatch, _BLOCK_SECONDS)]
    _record(job, runs, len(runs))


def measure_cpu_latency(job: Job, stopwatch: Stopwatch) -> None:
    """Run the model for six seconds on each core in turn, and put its fastest runs' figures in the metrics.

    Other work on the same physical core or cache, as of another virtual machine, adds up to half to a run
    for seconds on end, and shows in no counter. A fixed loop between the runs tells the core's clock speed.
    """
    _run_for(job, stopwatch, _WARM_UP_SECONDS)
    blocks: List[List[float]] = []
    controls: List[float] = []
    end = time.perf_counter() + _CPU_SECONDS
    with stopwatch_of(_control_loop, less_waiting=True) as control, _changing_cores() as change_core:
        while len(blocks) < _BLOCKS or time.perf_counter() < end:
            change_core()
            blocks.append(_run_for(job, stopwatch, _BLOCK_SECONDS))
            controls += _run_for(job, control, _CONTROL_SECONDS)
    runs = [run for block in blocks for run in block]
    _record(job, _fastest(runs), len(runs))
    job.metrics["control_ms"] = statistics.median(_fastest(controls))


def _fastest(runs: List[float]) -> List[float]:
    """Return the fastest hundredth of the runs, and at least three, so that no single one decides."""
    return sorted(runs)[: max(len(runs) // 100, 3)]


def _record(job: Job, counted: List[float], number_of_runs: int) -> None:
    counted, quarter = sorted(counted), len(counted) // 4
    job.metrics.update(
        latency_ms=statistics.median(counted),
        latency_spread_ms=counted[-1 - quarter] - counted[quarter],
        latency_runs=number_of_runs,
    )


@contextmanager
def _changing_cores() -> Iterator[Callable[[], None]]:
    """Yield a function that moves this thread to the next of its cores, and free the thread afterwards."""
    allowed = os.sched_getaffinity(0)
    # In no order, since the time may not reach to all, and neighbouring numbers tend to be cores of a kind.
    cores = itertools.cycle(random.Random(0).sample(sorted(allowed), len(allowed)))

    def keep_to(chosen: Set[int]) -> None:
        with suppress(OSError):  # A sandbox may forbid it, and a core may go offline.
            os.sched_setaffinity(0, chosen)

    try:
        yield lambda: keep_to({next(cores)})
    finally:
        keep_to(allowed)


def _run_for(job: Job, stopwatch: Stopwatch, seconds: float) -> List[float]:
    """Use the stopwatch until the time is up, and at least once. The job's time limit starts anew."""
    job.begin("run")
    end = time.perf_counter() + seconds
    runs = [stopwatch()]
    while time.perf_counter() < end:
        runs.append(stopwatch())
    return runs


def _control_loop() -> None:
    total = 0
    for number in range(_CONTROL_ROUNDS):
        total += number * number


@contextmanager
def stopwatch_of(run: Callable[[], Any], less_waiting: bool) -> Iterator[Stopwatch]:
    """Yield a stopwatch that times `run` by the clock.

    `less_waiting` is for work that is all done on this thread. It leaves out the time for which the thread
    was ready and another had its core, where the kernel tells that.
    """
    statistics_file = _open_scheduler_statistics() if less_waiting else None

    def waited() -> float:
        """Return the seconds for which this thread has waited for a core so far."""
        return 0.0 if statistics_file is None else int(os.pread(statistics_file, 128, 0).split()[1]) / 1e9

    def stopwatch() -> float:
        # The clock is read outside, so that no wait is taken off which it did not count.
        start, waited_before = time.perf_counter(), waited()
        run()
        waiting = waited() - waited_before
        return max(time.perf_counter() - start - waiting, 0.0) * 1000

    try:
        yield stopwatch
    finally:
        if statistics_file is not None:
            os.close(statistics_file)


def _open_scheduler_statistics() -> Optional[int]:
    try:
        return os.open(_SCHEDULER_STATISTICS, os.O_RDONLY)
    except OSError:
        return None
