"""Whether one cell is slower than another. `docs/timing.md` has the rules in words."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from trtmatrix.results.cell import Cell
from trtmatrix.results.compare import repeats

SpeedKind = Literal["slower", "faster"]

# Fresh processes of one release differ by up to a tenth on a shared host, however steady each is.
LEAST_RATIO = 1.15
# One figure may be off by that tenth, so a smaller difference is already worth measuring again.
_SUSPECT_RATIO = 1.07
# Less than this is lost in the cost of calling the tool from Python.
_LEAST_MS = 0.02
# A disturbance only adds time, so a stored figure is never too low. It has been 1.43 times too high.
_FASTER_THAN_STORED_RATIO = 1.5
ROUNDS = 4


class Latency(NamedTuple):
    """The latency of a cell that passed, in milliseconds, with its spread and the host's control loop."""

    median: float
    spread: float
    control: float | None


def latency_of(cell: Cell | None) -> Latency | None:
    """Return the cell's latency, or None unless the latest run timed it and it passed."""
    if not (cell and cell.timed_on and cell.metrics and cell.metrics.latency_ms):
        return None
    if cell.status != "pass" or cell.missed or cell.outdated:
        return None
    return Latency(cell.metrics.latency_ms, cell.metrics.latency_spread_ms or 0, cell.metrics.control_ms)


def _latency(cell: Cell) -> Latency:
    latency = latency_of(cell)
    assert latency
    return latency


def are_comparable(before: Cell | None, after: Cell | None) -> bool:
    """Return whether both cells have a latency, from the same host."""
    if not (before and after and latency_of(before) and latency_of(after)):
        return False
    return before.timed_on == after.timed_on


def latency_ratio(before: Cell, after: Cell) -> float:
    """Return how many times as long a run takes in `after`. Both must have a latency."""
    return _latency(after).median / _latency(before).median


def is_suspect(before: Cell, after: Cell) -> bool:
    """Return whether one figure of each side suggests a change. Only measuring again can bear it out."""
    return are_comparable(before, after) and bool(
        _suggested_change(before, after) or change_at_equal_host_speed(before, after)
    )


def _suggested_change(before: Cell, after: Cell) -> SpeedKind | None:
    return _direction(_latency(before).median, _latency(after).median, _SUSPECT_RATIO, 0)


def change_beyond_noise(before: Cell, after: Cell, host: float = 1) -> SpeedKind | None:
    """Return the change between two comparable cells, if it is large and exceeds their spreads.

    `host` is how many times as slow the host is taken to have been for `after`.
    """
    old, new = _latency(before), _latency(after)
    return _direction(old.median * host, new.median, LEAST_RATIO, (old.spread + new.spread) / 2)


def host_ratio(before: Cell, after: Cell) -> float | None:
    """Return how many times as slow the host itself was for `after`.

    That is known for cells on the CPU whose control loop ran on the same Python.
    """
    old, new = _latency(before).control, _latency(after).control
    same_python = before.versions.get("python") == after.versions.get("python")
    return new / old if old and new and same_python else None


def change_at_equal_host_speed(before: Cell, after: Cell) -> SpeedKind | None:
    """Return the change beyond the noise that is left once the host's own, if known, is allowed for."""
    return change_beyond_noise(before, after, host_ratio(before, after) or 1)


def stands_out(before: Cell, after: Cell) -> bool:
    """Return whether two single, comparable figures differ by more than noise and the host explain."""
    kind = change_beyond_noise(before, after)
    return bool(kind) and kind == change_at_equal_host_speed(before, after)


def change_from_stored(stored: Cell, best: Cell) -> SpeedKind | None:
    """Return the change from a figure that cannot be measured again to the fastest of some repeats.

    The host's speed is allowed for. Not every model follows it, so the plain figures must suggest the same.
    """
    kind = change_at_equal_host_speed(stored, best)
    if kind == "faster" and latency_ratio(best, stored) < _FASTER_THAN_STORED_RATIO:
        return None
    return kind if kind == _suggested_change(stored, best) else None


def _direction(old: float, new: float, ratio: float, noise: float) -> SpeedKind | None:
    if abs(new - old) <= max(noise, _LEAST_MS) or max(old, new) < ratio * min(old, new):
        return None
    return "slower" if new > old else "faster"


def with_best_timing(cell: Cell, timings: Sequence[Cell]) -> Cell:
    """Return the cell with the metrics of its fastest repeat, since a disturbance only ever adds time."""
    best = min(timings, key=lambda timing: _latency(timing).median)
    return cell.model_copy(update={"metrics": best.metrics, "timed_on": best.timed_on})


def change_in_rounds(olds: Sequence[Cell], news: Sequence[Cell]) -> SpeedKind | None:
    """Return the change that the fastest of each side shows, if at most one round does not suggest it."""
    kind = change_beyond_noise(with_best_timing(olds[0], olds), with_best_timing(news[0], news))
    dissenting = sum(_suggested_change(old, new) != kind for old, new in zip(olds, news, strict=True))
    return kind if dissenting <= 1 else None


def with_accepted_metrics(stored: Iterable[Cell], fresh: Iterable[Cell]) -> list[Cell]:
    """Return the stored cells, with the fresh one in place of each whose latency is out of date.

    That is so where it is another host's, or has moved beyond the noise. A cell that was stored before there
    were metrics takes its engine's size.
    """
    by_identity = {cell.identity: cell for cell in fresh}

    def latest(cell: Cell) -> Cell:
        new = by_identity.get(cell.identity)
        if new and new.metrics and new.metrics.engine_bytes and not cell.metrics and repeats(cell, new):
            return cell.model_copy(update={"metrics": new.metrics})
        if not (new and latency_of(new) and latency_of(cell)):
            return cell
        if are_comparable(cell, new) and not (stands_out(cell, new) or change_from_stored(cell, new)):
            return cell
        return new.model_copy(update={"matrices": cell.matrices})

    return list(map(latest, stored))
