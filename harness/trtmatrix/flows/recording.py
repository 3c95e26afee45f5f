"""Writes a results folder whole, for the commands that join or mark cells."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from trtmatrix.files import write_atomically
from trtmatrix.report.folder import update_folder
from trtmatrix.results import changes, store
from trtmatrix.results.cell import Cell


def write_folder(
    folder: Path, cells: Sequence[Cell], sources: Iterable[Path], cache: Path, compared: str | None = None
) -> None:
    """The logs are in `sources` or the cache. `compared` is the text of changes.json, for the reports."""
    for source in sources:
        store.copy_logs(cells, source, folder)
    store.write_cells(folder, cells, store.read_cells(folder), cache)
    if compared:
        write_atomically(folder / changes.FILE, compared)
    update_folder(folder, [], cache)
