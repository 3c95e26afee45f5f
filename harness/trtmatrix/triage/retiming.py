"""Times two cells again, in turns, to tell a change of speed from the noise of a shared host."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from trtmatrix.execution.session import Session
from trtmatrix.matrix.plan import PlannedCell
from trtmatrix.models.prepare import PreparedScenario
from trtmatrix.results import speed
from trtmatrix.results.cell import Cell

_LEAST_ROUNDS = 2


class TimedSide(NamedTuple):
    """A timed cell, with what it takes to measure it again, or None where that cannot be had."""

    cell: Cell
    again: tuple[PlannedCell, PreparedScenario] | None


class Retiming(NamedTuple):
    """What timing two cells again showed. Each has the metrics of its fastest repeat, if it has repeats."""

    before: Cell
    after: Cell
    kind: speed.SpeedKind | None
    both: bool = False
    """Whether `before` was timed again too."""
    doubt: str | None = None
    """Why the suspicion could be neither borne out nor dismissed."""


def time_again(session: Session, old: TimedSide, new: TimedSide) -> Retiming:
    """Time both sides for some rounds in a timed session, and stop early once they agree.

    Where the old side cannot be measured, its stored figure stands for it in every round.
    """
    olds: list[Cell] = []
    news: list[Cell] = []
    for number in range(1, speed.ROUNDS + 1):
        # Who goes first alternates, so that a host which slows down or warms up favours neither.
        for side, repeats in [(old, olds), (new, news)][:: 1 if number % 2 else -1]:
            repeats.append(session.measure([side.again])[0] if side.again else side.cell)
        if doubt := _why_not_comparable(olds, news):
            return Retiming(old.cell, new.cell, None, doubt=doubt)
        before, after = speed.with_best_timing(old.cell, olds), speed.with_best_timing(new.cell, news)
        kind = speed.change_in_rounds(olds, news) if old.again else speed.change_from_stored(before, after)
        if kind is None and number >= _LEAST_ROUNDS:
            break
    doubt = None if kind or old.again else _why_stored_figure_is_not_enough(before, after)
    return Retiming(before, after, kind, both=old.again is not None, doubt=doubt)


def _why_stored_figure_is_not_enough(stored: Cell, best: Cell) -> str | None:
    """Return why a difference from a stored figure is no change, or None if there is no difference."""
    plain, adjusted = speed.change_beyond_noise(stored, best), speed.change_at_equal_host_speed(stored, best)
    if plain and plain != adjusted:
        return f"the host itself is {plain} than it was"
    if adjusted == "slower":
        return "it is slower only once the host's own speed is allowed for"
    return "the stored figure may be from a busy moment" if plain else None


def _why_not_comparable(olds: list[Cell], news: list[Cell]) -> str | None:
    for cell in (*olds, *news):
        if not speed.latency_of(cell):
            return f"{cell.environment} gives {cell.status} with no latency here. {cell.message}".rstrip(". ")
    return "it was timed on another host" if len({cell.timed_on for cell in (*olds, *news)}) > 1 else None


class ReleaseTimings:
    """The latencies of a tool's releases, by their places in order, and what timing pairs again showed."""

    def __init__(self) -> None:
        self.sides: dict[int, TimedSide] = {}
        """Each with the lowest latency that it has had."""
        self._settled: dict[tuple[int, int], Retiming] = {}

    def settle(self, session: Session, on_pair: Callable[[int, int], None]) -> None:
        """Time neighbours again, until none is left that looks different or may hold a known change."""
        while pair := self._next_pair():
            on_pair(*pair)
            found = self._settled[pair] = time_again(session, *(self.sides[place] for place in pair))
            for place, cell in zip(pair, (found.before, found.after), strict=True):
                side = self.sides[place]
                if speed.are_comparable(side.cell, cell):
                    self.sides[place] = side._replace(cell=speed.with_best_timing(cell, [side.cell, cell]))

    def _next_pair(self) -> tuple[int, int] | None:
        pairs = [pair for pair in pairwise(sorted(self.sides)) if pair not in self._settled]
        for low, high in pairs:
            if speed.is_suspect(self.sides[low].cell, self.sides[high].cell):
                return low, high
        # A release that was disturbed can look like its slow neighbour, and hide the change.
        return next((pair for pair in pairs if any(_holds(span, pair) for span in self.changes())), None)

    def changes(self) -> dict[tuple[int, int], Retiming]:
        """Return the narrowest spans over which the speed changes. A gradual change spans several."""
        found = {span: retiming for span, retiming in self._settled.items() if retiming.kind}
        return {
            span: retiming
            for span, retiming in sorted(found.items())
            if not any(_holds(span, inner) and other.kind == retiming.kind for inner, other in found.items())
        }

    def steps_before(self, place: int) -> int:
        """Return how many times the speed changes between measured neighbours, up to that place."""
        neighbours = set(pairwise(sorted(self.sides)))
        return sum(high <= place for _, high in self.changes().keys() & neighbours)


def _holds(outer: tuple[int, int], inner: tuple[int, int]) -> bool:
    return outer != inner and outer[0] <= inner[0] and inner[1] <= outer[1]
