"""A results folder: `results.json` and the logs that its cells name."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from trtmatrix.errors import BadInput
from trtmatrix.files import remove_abandoned_drafts, replacing, write_atomically
from trtmatrix.results.cell import Cell
from trtmatrix.results.compare import repeats
from trtmatrix.text import shortened
from trtmatrix.words import Key

FORMAT = 1
FILE = "results.json"

_HEAD, _FOOT = f'{{"format": {FORMAT}, "cells": [\n', "]}\n"
_OWN_LOG = re.compile(r"logs/[0-9a-f]{16}\.log")


class _Document(BaseModel):
    format: Literal[1]
    cells: list[Cell]


def log_name(digest: str) -> str:
    """Logs are named for their content, so cells that share one share the file."""
    return f"logs/{digest[:16]}.log"


def is_own_log(name: str) -> bool:
    return bool(_OWN_LOG.fullmatch(name))


def document(cells: Iterable[Cell]) -> str:
    return "".join(_lines(cells))


def _lines(cells: Iterable[Cell]) -> Iterator[str]:
    """One cell a line, so that a change shows as such in a diff."""
    yield _HEAD
    for index, cell in enumerate(cells):
        yield (",\n" if index else "") + cell.model_dump_json()
    yield f"\n{_FOOT}"


def read_cells(folder: Path) -> list[Cell]:
    """The folder's cells, or none where it has no results."""
    path = folder / FILE
    if not path.exists():
        return []
    try:
        if cells := _read_by_line(path):
            return cells
        content = path.read_bytes()
        # Not json.loads: its dictionaries take more room than the cells, and deep nesting overflows it.
        return _Document.model_validate_json(content.decode(json.detect_encoding(content))).cells
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from error
    except ValueError as error:
        first = error.errors()[0] if isinstance(error, ValidationError) else None
        if first and first["type"] == "literal_error" and first["loc"] == ("format",):
            raise BadInput(
                f"{path} has format {first['input']}; this trtmatrix reads {FORMAT}. Upgrade it."
            ) from error
        raise BadInput(
            f"{path} is damaged, or not trtmatrix's: {_fault(error)}. Mend it, or move it away."
        ) from error


def _read_by_line(path: Path) -> list[Cell]:
    """For a file laid out as we write it, in a third of the memory. No cells for any other."""
    with suppress(ValueError), path.open(encoding="utf-8") as file:
        if file.readline(len(_HEAD)) == _HEAD:
            cells = []
            while (line := file.readline()).endswith(",\n"):
                cells.append(Cell.model_validate_json(line[:-2]))
            if file.read(len(_FOOT) + 1) == _FOOT:
                return [*cells, Cell.model_validate_json(line)]
    return []


def _fault(error: ValueError) -> str:
    """Such as "cells[3].status: Input should be 'pass', ..."."""
    if not isinstance(error, ValidationError):
        return "it is not text"
    first = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
    return shortened(": ".join(filter(None, (place.removeprefix("."), first["msg"]))), 300)


def read_results(path: Path) -> tuple[Path, list[Cell]]:
    """The folder and cells of results that a user named, by the folder or by its file."""
    folder = path.parent if path.name == FILE and not path.is_dir() else path
    if not (folder / FILE).is_file():
        problem = (
            f"has no {FILE}" if folder.is_dir() else "is not a folder" if path.exists() else "does not exist"
        )
        raise BadInput(f"{folder} {problem}. Name a folder that `trtmatrix run --out` wrote.")
    return folder, read_cells(folder)


def updated(old: Iterable[Cell], new: Iterable[Cell], declared: Sequence[Key] | None = None) -> list[Cell]:
    """The old cells with the new ones put in.

    `declared` is for the matrix's own folder: which cells belong, and in what order. That folder is
    committed, so a cell that was only found again stays as it is.
    """
    cells = by_key(old)
    for key, fresh in by_key(new).items():
        before = cells.get(key, [])
        cells[key] = _joined(before, fresh if declared is None else sparing(before, fresh))
    return [cell for key in (cells if declared is None else declared) for cell in cells.get(key, ())]


def sparing(old: Iterable[Cell], new: Iterable[Cell]) -> list[Cell]:
    """The new cells, but with the old one in place of each that only repeats it."""
    known = {cell.identity: cell for cell in old}
    return [
        before.model_copy(update={"missed": cell.missed})
        if (before := known.get(cell.identity)) and repeats(before, cell)
        else cell
        for cell in new
    ]


def by_key(cells: Iterable[Cell]) -> dict[Key, list[Cell]]:
    groups: dict[Key, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(cell.key, []).append(cell)
    return groups


def _joined(old: Sequence[Cell], new: Sequence[Cell]) -> list[Cell]:
    """The cells of one key, one for each GPU. Another GPU's outlives a run only while its inputs do."""
    inputs = {cell.inputs for cell in new} - {None}
    if not any(cell.inputs or cell.measured for cell in new):
        inputs = {cell.inputs for cell in old}  # A model that cannot be read is not known to have changed.
    unquantized = any(cell.measured and cell.for_any_gpu for cell in new)
    reached = any(not cell.for_any_gpu for cell in new)
    cells = {
        cell.gpu: cell
        for cell in old
        if cell.inputs in inputs and not (reached if cell.for_any_gpu else unquantized)
    }
    for cell in new:
        rivals = [each for each in cells.values() if cell.for_any_gpu or each.gpu == cell.gpu]
        kept = [] if cell.measured else [each for each in rivals if each.measured]
        missed = {"missed": f"{cell.status}: {cell.message}"}
        cells |= {each.gpu: each.model_copy(update=missed) for each in kept} or {cell.gpu: cell}
    return sorted(cells.values(), key=lambda cell: cell.gpu or "")


def copy_logs(cells: Iterable[Cell], source: Path, folder: Path) -> None:
    """Those that `source` has. Results come from elsewhere, so a link, which could name any file, is left."""
    for log in filter(_OWN_LOG.fullmatch, {log for cell in cells for log in cell.logs}):
        if not (folder / log).exists() and (source / log).is_file() and not (source / log).is_symlink():
            write_atomically(folder / log, (source / log).read_bytes())


def write_cells(folder: Path, cells: Collection[Cell], old: Iterable[Cell], log_source: Path) -> None:
    """Copies in the logs that `log_source` has, and removes those that only the old cells named."""
    logs = {log for cell in cells for log in cell.logs}
    copy_logs(cells, log_source, folder)
    with replacing(folder / FILE) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(_lines(cells))
    for each in (folder, folder / "logs"):
        remove_abandoned_drafts(each)
    for log in filter(_OWN_LOG.fullmatch, {log for cell in old for log in cell.logs} - logs):
        (folder / log).unlink(missing_ok=True)
