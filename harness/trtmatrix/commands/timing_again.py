"""Finds the cells that look slower or faster, and reports those that measuring again bears out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from trtmatrix.commands.confirming import OTHER_INPUTS, CellToMeasure, planned_again
from trtmatrix.commands.recording import list_cells
from trtmatrix.errors import BadInput, Failure
from trtmatrix.execution.cell import inputs_digest
from trtmatrix.execution.runners.interpreter import find_host
from trtmatrix.execution.session import Session, Settings, open_session
from trtmatrix.matrix.load import Matrix
from trtmatrix.report.console import say
from trtmatrix.results import speed
from trtmatrix.results.cell import Cell
from trtmatrix.results.changes import Change
from trtmatrix.results.diff import Pair, describe_circumstances
from trtmatrix.text import counted
from trtmatrix.triage.retiming import Retiming, TimedSide, time_again

Planner = Callable[[Cell], CellToMeasure]
"""Plans and prepares a stored cell anew, or raises Failure."""


def find_suspects(pairs: Iterable[Pair], *, expected: bool) -> list[tuple[Cell, Cell]]:
    """Return the pairs whose latencies look different, and say how many are from different hosts.

    If timed pairs are `expected`, it also says when there are none.
    """
    timed = [(old, new) for old, new in pairs if old and new and all(map(speed.latency_of, (old, new)))]
    if expected and not timed:
        say("No speed is compared: no cell has a latency on both sides, which takes --time and a run.")
    if apart := [new for old, new in timed if not speed.are_comparable(old, new)]:
        say(f"The speed of {counted(len(apart), 'cell')} is not compared: the two sides' hosts differ.")
    return [(old, new) for old, new in timed if speed.is_suspect(old, new)]


def planner_for(matrix: Matrix, settings: Settings, python: str | None = None) -> Planner:
    """Return a planner that reads a cell as `diff` does. `python` is the interpreter behind `host`."""
    return partial(planned_again, matrix=matrix, settings=settings, host=cache(partial(find_host, python)))


def settle_suspects(
    suspects: Sequence[tuple[Cell, Cell]], matrix: Matrix, settings: Settings, planner: Planner
) -> list[Retiming]:
    """Time the suspects again, say which could not be settled, and return what was found for each."""
    if not suspects:
        return []
    plans: dict[int, CellToMeasure | Failure] = {}
    for cell in (cell for pair in suspects for cell in pair):
        try:
            plans[id(cell)] = planner(cell)
        except Failure as failure:
            plans[id(cell)] = failure
    targets = {plan[0].target for plan in plans.values() if not isinstance(plan, Failure)}
    say(f"Timing {counted(len(suspects), 'cell')} again, to tell a change of speed from noise")
    # The timed step never comes from the cache. The others may: a model that is quantized anew can differ.
    with open_session(matrix, targets, replace(settings, timed=True, reuse=True), say) as session:
        found = [_settle(session, old, plans[id(old)], new, plans[id(new)]) for old, new in suspects]
    for doubt in dict.fromkeys(filter(None, (retiming.doubt for retiming in found))):
        tell_of_unsettled([retiming.after for retiming in found if retiming.doubt == doubt], doubt)
    return found


def tell_of_unsettled(cells: Sequence[Cell], reason: str) -> None:
    """Say that the cells' suspected changes of speed are not reported, and why."""
    if cells:
        say(f"Not reported: a possible change of speed of {list_cells(cells)}, as {reason.rstrip('.')}.")


def _settle(
    session: Session,
    old: Cell,
    old_plan: CellToMeasure | Failure,
    new: Cell,
    new_plan: CellToMeasure | Failure,
) -> Retiming:
    """Time one suspect again: both sides if this host can plan them and they differ, or else the new one."""
    old_plan, new_plan = _if_unchanged(old_plan, old, session), _if_unchanged(new_plan, new, session)
    if isinstance(new_plan, Failure):
        return Retiming(old, new, None, doubt=str(new_plan))
    # With equal inputs, only the stored figure knows the host as it was, with its driver and power mode.
    again = None if isinstance(old_plan, Failure) or old.inputs == new.inputs else old_plan
    return time_again(session, TimedSide(old, again), TimedSide(new, new_plan))


def _if_unchanged(plan: CellToMeasure | Failure, cell: Cell, session: Session) -> CellToMeasure | Failure:
    """Return the plan if it has the inputs that the cell was measured with, and otherwise the reason."""
    try:
        same = (
            isinstance(plan, Failure) or inputs_digest(*plan, session.matrix, session.runners) == cell.inputs
        )
    except Failure as failure:
        return failure
    return plan if same else BadInput(OTHER_INPUTS)


def speed_changes(retimings: Iterable[Retiming]) -> list[Change]:
    """Return a confirmed change for each suspicion that was borne out."""
    changes = []
    for found in retimings:
        if found.kind:
            note = f"{describe_circumstances(found.before, found.after)} {_describe_method(found)}"
            ratio = round(speed.latency_ratio(found.before, found.after), 3)
            change = Change.between(found.before, found.after, found.kind, note.strip())
            changes.append(change.model_copy(update={"confirmed": True, "ratio": ratio}))
    return changes


def _describe_method(found: Retiming) -> str:
    """Return which sides were timed again and, against a stored figure, what the host's own speed did."""
    if found.both:
        return "Both were timed again, in turns."
    text = "Only the later one was timed again; the earlier figure is the stored one."
    if host := speed.host_ratio(found.before, found.after):
        ratio = speed.latency_ratio(found.before, found.after) / host
        text += f" With the host's own change of speed allowed for, the ratio is {ratio:.2f}x."
    return text
