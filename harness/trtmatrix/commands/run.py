"""What `trtmatrix run` does with its arguments: plan, check, measure, report."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from trtmatrix import paths
from trtmatrix.commands.overrides import repeat_command
from trtmatrix.commands.recording import Unselected, list_cells, save_run
from trtmatrix.commands.selecting import (
    ChosenScenario,
    RunArgs,
    check_plugin_scopes,
    choose_scenarios,
    plan_chosen,
    prepare_chosen,
    subject_arguments,
)
from trtmatrix.errors import INTERRUPTED, BadInput, Failure, HostFault
from trtmatrix.execution.cell import Labels
from trtmatrix.execution.keep import KeepFolder
from trtmatrix.execution.runners.select import Placement
from trtmatrix.execution.scheduler import Work
from trtmatrix.execution.session import Session, Settings, open_session, usable_targets
from trtmatrix.knowledge.cell_causes import with_causes
from trtmatrix.matrix.load import Matrix, describe_choice, find_matrix
from trtmatrix.matrix.names import matches
from trtmatrix.matrix.plan import PlannedCell, declared_keys
from trtmatrix.models.prepare import PreparedScenario
from trtmatrix.report import speed, terminal
from trtmatrix.report.console import progress, say, terminal_width
from trtmatrix.report.folder import check_can_be_folder, check_folder, where_reported
from trtmatrix.results import store
from trtmatrix.results.cell import Cell
from trtmatrix.results.owners import CellOwners
from trtmatrix.text import counted, listed
from trtmatrix.tools import TOOLS, stages_of
from trtmatrix.types import STAGES, Key, Requirement


def run(args: RunArgs, settings: Settings) -> int:
    """Plan the cells, measure them, save and print the results, and return the exit code."""
    if args.keep:
        check_can_be_folder(args.keep, "--keep")
    matrix = find_matrix(args.matrix)
    say(describe_choice(matrix, args.matrix))
    selected = choose_scenarios(args, matrix)
    planned = plan_chosen(matrix, selected, args.selection, given=bool(args.models))
    if not planned:
        raise BadInput(
            "the matrix excludes every cell of this selection. `trtmatrix list` shows what it has."
        )
    if args.selection.gpus and all(TOOLS[cell.tool].variants != "gpu-architectures" for cell in planned):
        say("--gpu has no effect: it is for TensorRT-RTX, and no target has that.")
    as_declared = _is_as_declared(args, matrix, planned, settings.placement)
    folder = args.out or (matrix.results if as_declared else None) or paths.OWN_RESULTS
    owners = CellOwners(folder, matrix)
    if args.accept and not as_declared and (owners.is_own or not args.out):
        why = "takes the matrix's own cells, and this run has others"
        why = "would change the bundled results" if paths.is_bundled_elsewhere(matrix.document.path) else why
        raise BadInput(
            f"--accept {why}. To make this run a baseline for `trtmatrix diff`,"
            " give --out a folder of its own."
        )
    owners.refuse_conflicts(check_folder(folder).cells, planned)
    chosen = {cell.scenario: selected[cell.scenario] for cell in planned}
    check_plugin_scopes(chosen, matrix, [cell.target.name for cell in planned])
    prepared = prepare_chosen(args, matrix, chosen, settings.cache)

    settings = with_keep_folder(settings, args.keep, chosen, prepared)
    subjects = {name: subject_arguments(args, name, each, prepared[name]) for name, each in chosen.items()}
    matrices = (owners.name,) if as_declared and owners.name else ()
    cells, interrupted = measure_plan(matrix, planned, prepared, subjects, settings, matrices)
    unselected = _unselected(args, matrix, planned) if args.accept and not interrupted else None
    try:
        if cells:
            save_run(folder, cells, owners, settings.cache, as_declared=as_declared, accept_except=unselected)
    finally:
        _show(cells, folder, args.as_json)
    if kept := {file for cell in cells for file in cell.kept}:
        say(f"Kept {counted(len(kept), 'file')} in {args.keep}")
    if cells:
        say(f"Full report: {where_reported(folder)}")
    _tell_of_heavy_targets(args, matrix, selected)
    if interrupted:
        say(f"Interrupted after {len(cells)} of {counted(len(planned), 'cell')}. Run it again to go on.")
        return INTERRUPTED
    return _exit_code(cells, args.require, chosen)


def with_keep_folder(
    settings: Settings,
    folder: Path | None,
    chosen: Mapping[str, ChosenScenario],
    prepared: Mapping[str, PreparedScenario | Failure],
) -> Settings:
    """Return the settings with the folder of --keep, from which the run's own inputs are never removed."""
    if not folder:
        return settings
    inputs = {Path(each.scenario.model) for each in chosen.values()}
    inputs |= {
        file for ready in prepared.values() if isinstance(ready, PreparedScenario) for file in ready.files
    }
    return replace(settings, keep=KeepFolder(folder, frozenset(map(os.path.realpath, inputs))))


def measure_plan(
    matrix: Matrix,
    planned: Sequence[PlannedCell],
    prepared: Mapping[str, PreparedScenario | Failure],
    subjects: Mapping[str, list[str]],
    settings: Settings,
    matrices: tuple[str, ...] = (),
    beside: Callable[[Session], Iterable[Work[None]]] = lambda session: (),
) -> tuple[list[Cell], bool]:
    """Measure with a progress display. Return the finished cells in order, and whether Ctrl-C came.

    `subjects` has the arguments that name each scenario in its cells' repeat commands. `beside` gives
    other work for the same session.
    """
    labels = Labels(
        lambda cell, status: repeat_command(subjects[cell.scenario], cell, settings, status), matrices
    )
    pairs = [(cell, prepared[cell.scenario]) for cell in planned]
    finished: dict[Key, Cell] = {}
    interrupted = False
    try:
        with (
            progress(len(pairs)) as advance,
            open_session(matrix, usable_targets(pairs), settings, say) as session,
        ):

            def done(cell: Cell) -> None:
                finished[cell.key] = cell
                advance()

            session.measure(pairs, done, labels, beside(session))
    except KeyboardInterrupt:
        interrupted = True
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # A second Ctrl-C must not lose what is finished.
    in_order = (finished[cell.key] for cell in planned if cell.key in finished)
    return with_causes(in_order, settings.cache), interrupted


def _is_as_declared(
    args: RunArgs, matrix: Matrix, planned: Sequence[PlannedCell], placement: Placement
) -> bool:
    """Whether every cell is one that the user's matrix declares, with nothing overridden."""
    overridden = args.models or args.overrides.values or args.overrides.precisions or placement.base
    if overridden or paths.is_bundled_elsewhere(matrix.document.path):
        return False
    return {cell.key for cell in planned} <= set(declared_keys(matrix))


def _unselected(args: RunArgs, matrix: Matrix, planned: Sequence[PlannedCell]) -> Unselected:
    """Return the scenarios and targets that the arguments leave out by name."""
    scenarios = matrix.scenarios.keys() - {cell.scenario for cell in planned}
    targets = matrix.targets.keys() - {cell.target.name for cell in planned}
    return Unselected(
        scenarios if args.patterns or args.names else (), targets if args.selection.targets else ()
    )


def _tell_of_heavy_targets(args: RunArgs, matrix: Matrix, chosen: Mapping[str, ChosenScenario]) -> None:
    """Name the user's own environments that --require says nothing of, since only --all measures them."""
    if args.require and not args.selection.heavy and not paths.is_bundled_elsewhere(matrix.document.path):
        everything = plan_chosen(matrix, chosen, replace(args.selection, heavy=True), given=bool(args.models))
        named = {cell.key for cell in plan_chosen(matrix, chosen, args.selection, given=bool(args.models))}
        if left_out := [cell for cell in everything if cell.key not in named]:
            used = (environment for cell in left_out for environment in (cell.target, cell.quantizer))
            names = (environment.name for environment in used if environment and environment.spec.heavy)
            say(f"--require leaves out {counted(len(left_out), 'cell')} on {listed(names, 5)}. Add --all.")


def _show(cells: Sequence[Cell], folder: Path, as_json: bool) -> None:
    """Print the cells as a table or as JSON."""
    if as_json:
        sys.stdout.buffer.write(store.document(cells).encode())
    elif cells:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        print(terminal.render(cells, terminal_width(), folder, colour=colour))
        if any(cell.timed_on for cell in cells):
            print(f"\n{speed.render(cells, terminal_width())}")
    sys.stdout.flush()


def _exit_code(
    cells: Sequence[Cell], require: Requirement | None, chosen: Mapping[str, ChosenScenario]
) -> int:
    """Return the run's exit code, and name the cells that missed --require."""
    missed = [
        cell
        for cell in cells
        if require and not meets_requirement(cell, require, chosen[cell.scenario].scenario.expect)
    ]
    if missed:
        stage = " cleanly" if require == "pass" else f" {require}"
        say(f"{counted(len(missed), 'cell')} did not pass{stage}: {list_cells(missed)}")
    # A cell that was skipped after it had parsed does say something, and so does a missed `pass`.
    answered = any(cell.measured or meets_requirement(cell, "parse", {}) for cell in cells)
    if any(cell.status == "error" for cell in cells) or not (answered or (missed and require == "pass")):
        return HostFault.exit_code
    return 1 if missed else 0


def meets_requirement(cell: Cell, required: Requirement, expect: Mapping[str, str]) -> bool:
    """Return whether the cell got as far as --require asks, or did what its scenario expects."""
    expected = _expected_on(cell.environment, expect)
    if expected in (cell.status, f"{cell.stage}:{cell.status}"):
        return True
    if required == "pass":
        if cell.status != "skipped":
            return cell.status == "pass" and not cell.warning
        if cell.documented and cell.documented.verdict == "fails":
            return expected.rpartition(":")[2] == "fail"  # A prediction names no stage.
        return cell.needs_hardware and not cell.warning
    if cell.stage is None:
        return False
    # Loading a model in ONNX Runtime is all the building that it does.
    needed = "parse" if required == "build" and "build" not in stages_of(cell.tool) else required
    return STAGES.index(cell.stage) + (cell.status == "pass") > STAGES.index(needed)


def _expected_on(environment: str, expect: Mapping[str, str]) -> str:
    """Return the status expected on an environment. Its own name wins, and then the longest glob."""
    fitting = [pattern for pattern in expect if matches(environment, [pattern])]
    best = max(
        fitting, key=lambda pattern: (pattern.lower() == environment.lower(), len(pattern)), default=""
    )
    return expect.get(best, "")
