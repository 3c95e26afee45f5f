"""Puts a run's cells into a results folder, with the reports on all that it then holds."""

from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from trtmatrix.errors import BadInput
from trtmatrix.files import digest_of
from trtmatrix.knowledge.cell_causes import with_causes
from trtmatrix.report import markdown, outputs
from trtmatrix.report.site import page
from trtmatrix.results import store
from trtmatrix.results.cell import Cell
from trtmatrix.words import Key


def check_folder(folder: Path) -> None:
    """Refuses, before anything is measured, a folder that could not take the results."""
    store.read_cells(folder)
    if (folder / markdown.FILE).exists() and not (folder / store.FILE).exists():
        raise BadInput(
            f"{folder / markdown.FILE} would be overwritten. Move it away, or choose another --out."
        )
    check_can_be_folder(folder, "--out")


def check_can_be_folder(folder: Path, flag: str) -> None:
    nearest = next(each for each in (folder.absolute(), *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise BadInput(f"{nearest} is not a folder. Choose another {flag}.")


def update_folder(
    folder: Path, cells: Sequence[Cell], cache: Path, declared: Sequence[Key] | None = None
) -> None:
    with FileLock(cache / "guards" / f"results-{digest_of(str(folder.resolve()))[:16]}"):
        old = store.read_cells(folder)
        held = with_causes(store.updated(old, cells, declared), folder, cache)
        store.write_cells(folder, held, old, cache)
        del old  # The reports need the room.
        outputs.refresh(folder, held)


def where_reported(folder: Path) -> str:
    table, index = folder / markdown.FILE, folder / page.RESULTS
    if outputs.is_ours(index):
        return f"{index} for a browser, and {table}"
    return f"{table}. There is no page, since {index} is not trtmatrix's and was left as it is."
