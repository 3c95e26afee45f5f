"""A cell's cause. It is worked out on reading, so that a better catalogue improves old results."""

from functools import lru_cache
from typing import cast

from trtmatrix.knowledge.explain import explain
from trtmatrix.knowledge.logs.names import Place
from trtmatrix.results.cell import Accuracy, Cause, Cell
from trtmatrix.words import Tool


def cause_of(cell: Cell, log: str) -> Cause | None:
    """None for a cell that did not fail, and for a failure that the catalogue does not know."""
    if not cell.failed:
        return None
    tools = {"modelopt"} if cell.stage == "quantize" else {cell.tool}
    if cell.provider == "tensorrt" and cell.stage != "quantize":
        tools.add("tensorrt")
    # The catalogue's signs for crashes, limits and wrong numbers rely on the words that are added here.
    line = f"ERROR: {cell.status} at {cell.stage}: {cell.message}{_blame(cell.accuracy)}"
    place = Place(cell.node, cell.operator)
    return _cause(line, log, cast(frozenset[Tool], frozenset(tools)), place, cell.status, cell.operators)


def _blame(accuracy: Accuracy | None) -> str:
    if accuracy is None or accuracy.quantizer_error is None or accuracy.runtime_error is None:
        return ""
    if accuracy.quantizer_error <= accuracy.fail_above:
        return "; the runtime is to blame" if accuracy.runtime_error > accuracy.quantizer_error else ""
    return "; the quantizer is to blame" if accuracy.runtime_error <= accuracy.fail_above else ""


@lru_cache(maxsize=256)
def _cause(
    line: str, log: str, tools: frozenset[Tool], place: Place, status: str, present: tuple[str, ...]
) -> Cause | None:
    own = next(iter(explain(line, tools, place, present).causes), None)
    if own and status in ("timeout", "out-of-memory"):
        return own.cause
    # With no GPU, TensorRT-RTX follows every real error with this one.
    log = "\n".join(each for each in log.split("\n") if "catchCudaError" not in each or "driver" not in each)
    whole = explain(f"{log}\n\n{line}", tools, place, present).causes
    # A tool may get over an early error, so the message stands unless the log shows it to be an effect.
    if own and own.rank == "specific" and all(each.role != "consequence" for each in whole):
        return own.cause
    return whole[0].cause if whole else None
