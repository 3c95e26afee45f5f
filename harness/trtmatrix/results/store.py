"""A results folder: `results.json` and the logs that its cells name."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from trtmatrix.errors import BadInput
from trtmatrix.files import write_atomically
from trtmatrix.results.cell import Cell, Key

FORMAT = 1
FILE = "results.json"

_OWN_LOG = re.compile(r"logs/[0-9a-f]{16}\.log")


def log_name(digest: str) -> str:
    """Logs are named for their content, so cells that share one share the file."""
    return f"logs/{digest[:16]}.log"


def is_own_log(name: str) -> bool:
    return bool(_OWN_LOG.fullmatch(name))


def document(cells: Iterable[Cell]) -> str:
    """One cell a line, so that a change shows as such in a diff."""
    lines = ",\n".join(cell.model_dump_json() for cell in cells)
    return f'{{"format": {FORMAT}, "cells": [\n{lines}\n]}}\n'


def read_cells(folder: Path) -> list[Cell]:
    """The folder's cells, or none where it has no results."""
    path = folder / FILE
    if not path.exists():
        return []
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise BadInput(
                f"{path} has format {stored['format']}; this trtmatrix reads {FORMAT}. Upgrade it."
            )
        return [Cell.model_validate(cell) for cell in stored["cells"]]
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, ValidationError) as error:
        raise BadInput(
            f"{path} is damaged, or not trtmatrix's. Move it away, or choose another --out."
        ) from error


def updated(old: Iterable[Cell], new: Iterable[Cell], declared: Sequence[Key] | None = None) -> list[Cell]:
    """The old cells with the new ones put in. `declared` says which belong, and in what order."""
    cells = by_key(old)
    for key, fresh in by_key(new).items():
        cells[key] = _joined(cells.get(key, []), fresh)
    return [cell for key in (cells if declared is None else declared) for cell in cells.get(key, ())]


def by_key(cells: Iterable[Cell]) -> dict[Key, list[Cell]]:
    groups: dict[Key, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(cell.key, []).append(cell)
    return groups


def _joined(old: Sequence[Cell], new: Sequence[Cell]) -> list[Cell]:
    """The cells of one key, one for each GPU. Another GPU's outlives a run only while its inputs do."""
    inputs = {cell.inputs for cell in new} - {None}
    unquantized = any(cell.measured and cell.for_any_gpu for cell in new)
    reached = any(not cell.for_any_gpu for cell in new)
    cells = {
        cell.gpu: cell
        for cell in old
        if cell.inputs in inputs and not (reached if cell.for_any_gpu else unquantized)
    }
    for cell in new:
        rivals = [each for each in cells.values() if cell.for_any_gpu or each.gpu == cell.gpu]
        if cell.measured or not any(each.measured for each in rivals):
            cells[cell.gpu] = cell
    return sorted(cells.values(), key=lambda cell: cell.gpu or "")


def write_cells(folder: Path, cells: Collection[Cell], old: Iterable[Cell], log_source: Path) -> None:
    """Copies in the logs that `log_source` has, and removes those that only the old cells named."""
    logs = {log for cell in cells for log in cell.logs}
    for log in filter(_OWN_LOG.fullmatch, logs):
        if not (folder / log).exists() and (log_source / log).exists():
            write_atomically(folder / log, (log_source / log).read_bytes())
    write_atomically(folder / FILE, document(cells))
    for log in filter(_OWN_LOG.fullmatch, {log for cell in old for log in cell.logs} - logs):
        (folder / log).unlink(missing_ok=True)
