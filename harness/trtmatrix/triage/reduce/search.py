"""The order in which sets of nodes are tried: guesses first, then delta debugging."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from trtmatrix.triage.reduce.suspects import rarest
from trtmatrix.triage.reduce.wiring import Nodes, Wiring

Attempt = Callable[[Iterable[Iterable[int]]], Nodes | None]
"""Gives the first of the sets that still fails, with the nodes that it needs, if that is a smaller one."""

_FEW = 8


def guesses(wiring: Wiring, suspects: Sequence[int], nodes: Nodes) -> Iterator[Iterable[int]]:
    """Each suspect alone, then with more and more neighbours, then the rare operators."""
    yield from ([each] for each in suspects[:_FEW])
    yield from _around(wiring, frozenset(suspects), (0, 1, 2, 4))
    yield from _around(wiring, rarest(wiring, nodes), (0, 1))


def _around(wiring: Wiring, near: Nodes, distances: Sequence[int]) -> Iterator[Nodes]:
    for distance in range(distances[-1] + 1):
        if distance in distances:
            yield near
        near |= {other for each in near for other in (*wiring.parents(each), *wiring.children(each))}


def minimize(items: Sequence[int], attempt: Attempt) -> None:
    """Goes on until no single item can be taken. Neighbours are first kept or taken together."""
    parts, start = 2, 0
    while len(items) > 1:
        parts = min(parts, len(items))
        chunks = _split(items, parts)
        # After a success it goes on from the same place: what was needed before mostly still is.
        first = start * parts // len(items)
        if parts == 2:
            quarter = len(items) // 4
            alone = [[each] for each in items] if len(items) <= _FEW else []
            found = attempt([*alone, *chunks, items[quarter : len(items) - quarter]])
        else:
            found = attempt(
                set(items).difference(chunks[index % parts]) for index in range(first, first + parts)
            )
        if found is None:
            if parts == len(items):
                return
            parts *= 2
            continue
        left = [each for each in items if each in found]
        start = next((index for index, each in enumerate(items) if each not in found), 0)
        parts, items = 2 if 2 * len(left) <= len(items) + 1 else max(parts - 1, 2), left


def _split(items: Sequence[int], parts: int) -> list[Sequence[int]]:
    ends = [len(items) * index // parts for index in range(parts + 1)]
    return [items[start:end] for start, end in pairwise(ends)]
