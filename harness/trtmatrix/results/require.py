"""--require: whether a cell got as far as was asked."""

from collections.abc import Mapping

from trtmatrix.matrix.names import matches
from trtmatrix.results.cell import Cell
from trtmatrix.words import STAGES, TARGET_STAGES, Stage


def meets(cell: Cell, stage: Stage, expect: Mapping[str, str]) -> bool:
    """Whether it passed that stage, or did what its scenario expects on its environment."""
    fitting = [pattern for pattern in expect if matches(cell.environment, [pattern])]
    # An environment's own name goes before a glob, and a longer glob before a shorter one.
    best = max(
        fitting, key=lambda pattern: (pattern.lower() == cell.environment.lower(), len(pattern)), default=None
    )
    if best and expect[best] in (cell.status, f"{cell.stage}:{cell.status}"):
        return True
    if cell.stage is None:
        return False
    # Loading a model in ONNX Runtime is all the building that it does.
    own = next((stages for tool, stages in TARGET_STAGES.items() if tool == cell.tool), STAGES)
    needed = "parse" if stage == "build" and "build" not in own else stage
    return STAGES.index(cell.stage) + (cell.status == "pass") > STAGES.index(needed)
