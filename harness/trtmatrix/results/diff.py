"""Pairs the cells of two runs, or of two environments, and lists how they differ."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from trtmatrix.errors import BadInput
from trtmatrix.results.cell import Cell
from trtmatrix.results.changes import KINDS, Change
from trtmatrix.results.compare import compare
from trtmatrix.results.merge import merge
from trtmatrix.results.store import by_key
from trtmatrix.results.update import outdated_reason
from trtmatrix.tools import QUANTIZER
from trtmatrix.types import Key

Pair = tuple[Cell | None, Cell | None]


def diff(old: Iterable[Cell], new: Iterable[Cell]) -> list[Change]:
    """Return the changes from one run's cells to another's, the gravest first."""
    return changes_of(pair_runs(old, new))


def pair_runs(old: Iterable[Cell], new: Iterable[Cell]) -> list[Pair]:
    """Return each cell of one run with its counterpart in another."""
    before, after = by_key(old), by_key(new)
    return [pair for key in after | before for pair in _pair_by_gpu(before.get(key, ()), after.get(key, ()))]


def diff_environments(old: Iterable[Cell], first: str, new: Iterable[Cell], second: str) -> list[Change]:
    """Return the changes between two targets, or two quantizers, leaving out outdated old cells."""
    return changes_of(pair_environments(old, first, new, second))


def pair_environments(old: Iterable[Cell], first: str, new: Iterable[Cell], second: str) -> list[Pair]:
    """Return each cell of one environment with its counterpart in another, or raise BadInput."""
    old, new = [cell for cell in old if not cell.outdated], list(new)
    for role in ("environment", "quantizer"):
        before, after = _cells_of_environment(role, first, old), _cells_of_environment(role, second, new)
        if before.keys() & after.keys():
            return [
                pair
                for key in after | before
                for pair in _pair_across_environments(before.get(key, ()), after.get(key, ()))
            ]
    raise BadInput(
        f"{first} and {second} have no scenario on the same tool in common. Choose two releases of one tool,"
        " and `trtmatrix run` the same model on both first."
    )


def sort_changes(changes: Iterable[Change]) -> list[Change]:
    """Return the changes with the gravest kind first."""
    return sorted(changes, key=lambda change: KINDS.index(change.kind))


def fails_gate(changes: Iterable[Change], *, require_measured: bool, fail_slower: bool = False) -> bool:
    """Return whether there is a regression or, if those are asked for, an unmeasured or a slower cell."""
    failing = {"regressed": True, "not-measured": require_measured, "slower": fail_slower}
    return any(failing.get(change.kind) for change in changes)


def _cells_of_environment(role: str, name: str, cells: Iterable[Cell]) -> dict[Key, list[Cell]]:
    """Return one environment's cells by their keys, with the environment's name blanked out."""
    groups = by_key(cell for cell in cells if getattr(cell, role) == name)
    return {key._replace(**{role: ""}): group for key, group in groups.items()}


def _pair_across_environments(old: Sequence[Cell], new: Sequence[Cell]) -> Iterable[Pair]:
    """Pair the cells of two environments, even on different GPUs if each has only one."""
    return [(old[0], new[0])] if len(old) == len(new) == 1 else _pair_by_gpu(old, new)


def _pair_by_gpu(old: Sequence[Cell], new: Sequence[Cell]) -> Iterator[Pair]:
    """Pair old and new cells of the same GPU. One that reached no GPU stands in for a missing one."""
    before, after = _one_cell_per_gpu(old), _one_cell_per_gpu(new)
    # What was built with no GPU is expected of any. The reverse would hide a GPU that has gone.
    general, unreached = before.get(None), next((cell for cell in after.values() if cell.for_any_gpu), None)
    pairs = [
        (before.get(gpu, general), after.get(gpu, unreached)) for gpu in after | before if gpu is not None
    ]
    yield from pairs
    if None in after:
        stood_in = any(cell is after[None] for _, cell in pairs)
        if general or not stood_in:
            yield general, after[None]
    elif general and not general.for_any_gpu and not any(cell is general for cell, _ in pairs):
        yield general, None


def _one_cell_per_gpu(cells: Sequence[Cell]) -> dict[str | None, Cell]:
    """Return one cell for each GPU, merging duplicates so that a later one cannot hide a failure."""
    twice = len({cell.gpu for cell in cells}) < len(cells)
    return {cell.gpu: cell for cell in (merge([cells]) if twice else cells)}


def changes_of(pairs: Iterable[Pair]) -> list[Change]:
    """Return the changes of verdict and accuracy in the pairs, the gravest first."""
    return sort_changes(
        Change.between(before, after, kind, describe_circumstances(before, after))
        for before, after in pairs
        if (kind := compare(before, after))
    )


def describe_circumstances(before: Cell | None, after: Cell | None) -> str:
    """Return what else changed between two measurements: versions, inputs or the host."""
    if not (before and after and before.measured and after.measured) or after.missed:
        return ""
    if after.outdated:
        return f"The later verdict is outdated: {outdated_reason(after)}."
    moved = _describe_moves(_versions(before), _versions(after))
    if not moved and before.inputs != after.inputs:
        moved.append("The model, its options or a lock changed.")
    moved += [after.flaky_reason] if after.flaky_reason else []
    if before.gpu != after.gpu and not (before.for_any_gpu or after.for_any_gpu):
        moved.append(f"Before, it was measured with {before.gpu or 'no GPU'}.")
    elif before.host and after.host:
        # INT8 kernels round differently from one CPU to the next, and hosted runners come in several.
        hosts = ({"The CPU": host.cpu, "The driver": host.driver} for host in (before.host, after.host))
        moved += _describe_moves(*hosts)
    return " ".join(moved)


def _describe_moves(old: Mapping[str, str | None], new: Mapping[str, str | None]) -> list[str]:
    """Return a sentence for each value that both sides know and that differs."""
    known = (name for name in old if old[name] and new.get(name))
    return [f"{name} went from {old[name]} to {new[name]}." for name in known if old[name] != new[name]]


def _versions(cell: Cell) -> dict[str, str | None]:
    quantizer = cell.prepared_by.versions if cell.prepared_by else {}
    return {cell.tool: cell.versions.get(cell.tool), QUANTIZER: quantizer.get(QUANTIZER)}
