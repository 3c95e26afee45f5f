"""Shrinks a case for as long as it fails in the same way, and remembers the smallest."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from trtmatrix.results.cell import Cell
from trtmatrix.triage.reduce import search
from trtmatrix.triage.reduce.case import Case
from trtmatrix.triage.reduce.cutting import Cutter
from trtmatrix.triage.reduce.rounds import Rounds
from trtmatrix.triage.reduce.sameness import fails_alike, has_wrong_numbers, holders_in, names_in
from trtmatrix.triage.reduce.suspects import named_by
from trtmatrix.triage.reduce.wiring import Nodes

Label = TypeVar("Label")


class Failing(NamedTuple):
    case: Case
    cell: Cell


class Shrinker:
    def __init__(self, start: Failing, rounds: Rounds, improved: Callable[[Failing], None]) -> None:
        self._rounds, self._improved = rounds, improved
        self._first, self._names = start.cell, names_in(start.case.model)
        self._holders = holders_in(start.case.model)
        self._current = self._best = start

    def shrink(self) -> None:
        self._cut_down()
        while self._current.case.size > len(self._current.case.model.graph.node):
            from trtmatrix.triage.reduce import bodies  # It imports all of onnx.

            cutter = Cutter(self._current.case, self._rounds)
            moves = (each for way in (bodies.opened, bodies.thinned) for each in way(cutter))
            if not self._first_failing((None, each) for each in moves if each.model.graph.output):
                return
            self._cut_down()

    def _is_alike(self, case: Case, cell: Cell) -> bool:
        return fails_alike(self._first, cell, self._names | names_in(case.model), self._holders)

    def _first_failing(
        self, candidates: Iterable[tuple[Label, Case]], confirm: Callable[[Cell], bool] = lambda _: True
    ) -> tuple[Label] | None:
        """The order decides, not the time, so the result is the same however many run side by side."""
        waiting = iter(candidates)
        while batch := list(islice(waiting, self._rounds.width)):
            cells = self._rounds.cells([case for _, case in batch])
            for (label, case), cell in zip(batch, cells, strict=True):
                if cell and self._is_alike(case, cell) and confirm(cell):
                    self._current = Failing(case, cell)
                    if case.size < self._best.case.size:
                        self._best = self._current
                        self._improved(self._best)
                    return (label,)
        return None

    def _cut_down(self) -> None:
        """Takes nodes from the main graph."""
        cutter, cell = Cutter(self._current.case, self._rounds), self._current.cell
        wiring, kept = cutter.wiring, frozenset(cutter.wiring.order)
        passed: set[Nodes] = set()
        was_wrong = _wrong_tensors(cutter, cell, self._rounds)

        def attempt(sets: Iterable[Iterable[int]], fold: bool) -> Nodes | None:
            nonlocal kept
            offered: list[Nodes] = []

            def candidates() -> Iterator[tuple[Nodes, Case]]:
                for wanted in filter(None, map(frozenset, sets)):
                    nodes = cutter.closed(wanted, fold=fold)
                    if len(nodes) < len(kept) and nodes not in passed and nodes not in offered:
                        offered.append(nodes)
                        yield nodes, cutter.cut(nodes)

            found = self._first_failing(candidates(), was_wrong)
            passed.update(offered[: offered.index(found[0])] if found else offered)
            kept = found[0] if found else kept
            return kept if found else None

        def items(wanted: Callable[[int], bool]) -> list[int]:
            """A QuantizeLinear comes and goes with its DequantizeLinear."""
            return [
                each
                for each in wiring.order
                if each in kept and wanted(each) and not wiring.dequantizers(each)
            ]

        if cell.accuracy and cell.accuracy.output in wiring.maker:
            attempt([wiring.upstream([wiring.maker[cell.accuracy.output]])], fold=False)
        else:
            suspects = named_by(wiring, cell.node, cell.operator, cell.message)
            # A passing candidate can cost a whole build, so the likeliest is not made to wait for one.
            if not attempt([suspects[:1]], fold=True):
                attempt(search.guesses(wiring, suspects, kept), fold=False)
        search.minimize(items(wiring.computes), partial(attempt, fold=False))
        search.minimize(items(lambda _: True), partial(attempt, fold=True))


def _wrong_tensors(cutter: Cutter, first: Cell, rounds: Rounds) -> Callable[[Cell], bool]:
    """Tells whether a cut's wrong output leads to the first one, and is wrong with no cut before it."""
    wiring = cutter.wiring
    if not first.accuracy or not has_wrong_numbers(first) or first.accuracy.output not in wiring.maker:
        return lambda _: True
    known = {first.accuracy.output: True}
    sources = wiring.upstream([wiring.maker[first.accuracy.output]])

    def was_wrong(cell: Cell) -> bool:
        assert cell.accuracy
        name = cell.accuracy.output
        if name not in known:
            known[name] = False
            if wiring.maker[name] in sources:
                (whole,) = rounds.cells([cutter.cut(wiring.upstream([wiring.maker[name]]), [name])])
                known[name] = whole is not None and fails_alike(first, whole, ())
        return known[name]

    return was_wrong
