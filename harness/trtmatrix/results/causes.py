"""Gives failing cells their causes, from the logs in a folder."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from trtmatrix.results import store
from trtmatrix.results.cell import Cell


def with_causes(cells: Iterable[Cell], *folders: Path) -> list[Cell]:
    """A cell's log is read from the first of the folders that has it."""
    return [_with_cause(cell, folders) if cell.failed else cell for cell in cells]


def with_fresh_causes(cells: Iterable[Cell], folder: Path) -> list[Cell]:
    """For comparing: a failing cell whose log did not come along no longer names one."""
    return with_causes(
        (
            cell.model_copy(update={"log": None})
            if cell.failed and cell.log and not (store.is_own_log(cell.log) and (folder / cell.log).is_file())
            else cell
            for cell in cells
        ),
        folder,
    )


def _with_cause(cell: Cell, folders: Iterable[Path]) -> Cell:
    # A run in which nothing fails does not pay for loading the catalogue.
    from trtmatrix.knowledge.cell_causes import cause_of

    log = ""
    for folder in folders if cell.log and store.is_own_log(cell.log) else ():
        with suppress(OSError):
            log = log or (folder / str(cell.log)).read_text("utf-8", "replace")
    return cell.model_copy(update={"cause": cause_of(cell, log)})
