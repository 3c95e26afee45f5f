"""trtmatrix diff"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from trtmatrix import places
from trtmatrix.cli.groups import running_options, with_groups
from trtmatrix.cli.options import HostPython, Json, MatrixFile, option
from trtmatrix.errors import BadInput, unknown

if TYPE_CHECKING:
    from trtmatrix.execution.session import Settings
    from trtmatrix.results.cell import Cell

_SIDE = "A results folder, an environment, or DIR:ENVIRONMENT."


class _Side(NamedTuple):
    folder: Path
    cells: "list[Cell]"
    environment: str | None


@with_groups(settings=running_options)
def command(
    *,
    old: Annotated[str, typer.Argument(metavar="OLD", help=_SIDE, show_default=False)],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The same.", show_default=False)],
    require_measured: Annotated[
        bool, option("--require-measured", help="Exit 1 too if OLD measured a cell and NEW did not.")
    ] = False,
    no_confirm: Annotated[
        bool, option("--no-confirm", help="Measure nothing; a suspected regression counts as it is.")
    ] = False,
    record: Annotated[
        bool, option("--record", help="Write changes.json into NEW, and mark its cells confirmed or flaky.")
    ] = False,
    matrix: MatrixFile = None,
    python: HostPython = None,
    settings: "Settings",
    as_json: Json = False,
) -> None:
    """Show what changed between two results folders, or between two environments.

    A suspected regression is measured again. Exit 1 for a regression.
    """
    from trtmatrix.report.changes import render
    from trtmatrix.report.progress import say
    from trtmatrix.report.wrapping import terminal_width
    from trtmatrix.results import changes, confirm
    from trtmatrix.results.diff import diff, diff_environments, fails

    before, after = _read(old, matrix), _read(new, matrix)
    if before.environment and after.environment:
        found = diff_environments(before.cells, before.environment, after.cells, after.environment)
    elif before.environment or after.environment:
        raise BadInput(f"{old} and {new} are not of one kind. Name two folders, or two environments.")
    else:
        found = diff(before.cells, after.cells)
    if not any(cell.measured for cell in before.cells):
        say(f"{old} holds no measurement, so nothing can have regressed or be missed.")
    if record and after.environment:
        raise BadInput("--record is for two folders. Leave it out to compare environments.")

    if no_confirm or not any(map(confirm.is_open, found)):
        found = confirm.trusting(found, "--no-confirm was given")
    else:
        from trtmatrix.flows.confirming import measure_again
        from trtmatrix.matrix.load import find_matrix

        found = measure_again(found, find_matrix(matrix), settings, python=python)
    if record:
        from trtmatrix.flows.recording import write_folder
        from trtmatrix.results.store import read_cells

        cells = confirm.marked(read_cells(after.folder), found)
        write_folder(after.folder, cells, [], settings.cache, changes.document(found))
    if as_json:
        sys.stdout.buffer.write(changes.document(found).encode())
    else:
        print(render(found, terminal_width()))
    raise typer.Exit(int(fails(found, require_measured=require_measured)))


def _read(text: str, matrix: Path | None) -> _Side:
    from trtmatrix.knowledge.cell_causes import with_fresh_causes
    from trtmatrix.results.store import read_results

    place, colon, name = text.rpartition(":")
    if Path(text).exists() or "/" in name:
        folder, cells = read_results(Path(text))
        return _Side(folder, with_fresh_causes(cells, folder), None)
    folder, cells = read_results(Path(place) if colon else _usual_folder(matrix))
    names = {each.lower(): each for cell in cells for each in (cell.environment, cell.quantizer) if each}
    if (environment := names.get(name.strip().lower())) is None:
        start = "" if colon else f"{text} is no folder, and "
        raise BadInput(f"{start}in {folder} it is an {unknown('environment', name, names.values())}")
    own = [cell for cell in cells if environment in (cell.environment, cell.quantizer)]
    if not any(cell.measured for cell in own):
        raise BadInput(f"{folder} has no measurement of {environment}: {own[0].message}")
    return _Side(folder, with_fresh_causes(own, folder), environment)


def _usual_folder(chosen: Path | None) -> Path:
    """Where `run` puts its results by default or, before any run, the bundled ones."""
    from trtmatrix.matrix.load import find_matrix

    matrix = find_matrix(chosen)
    if matrix.results and not (places.is_borrowed(matrix.document.path) and places.OWN_RESULTS.exists()):
        return matrix.results
    return places.OWN_RESULTS
