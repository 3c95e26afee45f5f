"""Whether a step held, by its cell."""

from dataclasses import dataclass
from typing import Literal

from hardware.steps import Step
from trtmatrix.facts.versions import before
from trtmatrix.probe.nvinfer.errors import DLA_UNCONFIRMED, NO_SUCH_TARGET
from trtmatrix.results.cell import Cell
from trtmatrix.results.speed import latency_of

Result = Literal["held", "built only", "skipped", "DID NOT HOLD"]


@dataclass(frozen=True)
class Finding:
    """What came of one step on one target."""

    target: str
    step: str
    result: Result
    reason: str = ""


def judge(step: Step, cell: Cell) -> tuple[Result, str]:
    """Return whether the cell is what the step expects, and otherwise why not."""
    version = cell.versions.get("tensorrt")
    if version and before(version, step.oldest_tensorrt):
        return "skipped", f"it needs TensorRT {step.oldest_tensorrt} or later"
    if cell.status == "skipped" and (cell.needs_hardware or cell.message.startswith(NO_SUCH_TARGET)):
        return "skipped", cell.message
    got = f"{cell.stage}:{cell.status}" if cell.stage else cell.status
    # TensorRT-RTX is given a device wherever there is a GPU that it could use.
    if (got, cell.tool, cell.device) == ("build:pass", "tensorrt-rtx", None) and step.expected.startswith(
        "run:"
    ):
        return "built only", "there is no GPU that it runs on"
    if got != step.expected:
        return "DID NOT HOLD", f"expected {step.expected}, got {got}. {cell.message}".strip()
    if cell.stage == "run" and cell.accuracy is None:
        if cell.status == "pass" and step.example is None:
            return "skipped", "it ran, but this host has no ONNX Runtime to compare with"
        return "DID NOT HOLD", f"its numbers were not compared. {cell.message}".strip()
    if cell.status == "pass" and cell.warning:
        return "DID NOT HOLD", cell.warning
    if DLA_UNCONFIRMED in cell.notes:
        return "DID NOT HOLD", DLA_UNCONFIRMED
    if step.timed and not latency_of(cell):
        return "DID NOT HOLD", "it ran, but has no latency"
    return "held", ""
