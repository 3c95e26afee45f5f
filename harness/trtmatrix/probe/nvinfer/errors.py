"""TensorRT returns None or False and tells its logger why. This makes verdicts of that."""

import functools
import re
import sys
from typing import Any, List

from .. import cuda
from ..failures import BROKEN_STACK, LOST_DEVICE, NO_MEMORY, OLD_DRIVER, classify_error, one_line
from ..job import JobEnded, NeedsHardware

# With no GPU, TensorRT-RTX follows every real error with this one.
_AFTERTHOUGHT = "catchCudaError"
_CUDA = re.compile(r"Error Code \d+: Cuda (Runtime|Driver)")
_SHORT_OF_MEMORY = re.compile(
    r"[Dd]evice memory is insufficient|due to (insufficient memory|oom error)"
    r"|-byte buffer: out of memory|GPU memory \(\d+ bytes\) could not be allocated"
)
# The builder goes on after this warning, and the engine fails when it is given those shapes.
UNSOUND_PROFILE = re.compile(r"Profile k(MIN|MAX) values are not self-consistent")
_REMARKABLE = re.compile(f"{_SHORT_OF_MEMORY.pattern}|{UNSOUND_PROFILE.pattern}")
# Older releases log these as information, and later ones as verbose.
_PLACEMENT = re.compile(r"\[(Dla|Gpu)Layer\]")
# How a message starts where TensorRT-RTX has no such GPU among its targets, as for an H100.
NO_SUCH_TARGET = "this release cannot build for"
DLA_UNCONFIRMED = "The tool did not log where it placed the layers, so all may have fallen back to the GPU."


@functools.lru_cache(maxsize=None)
def logger_of(trt: Any) -> Any:
    """Return the one logger for all jobs, since TensorRT keeps the first that a process gives it."""

    class Logger(trt.ILogger):  # type: ignore[misc]
        def __init__(self) -> None:
            trt.ILogger.__init__(self)
            self.errors: List[str] = []
            self.remarks: List[str] = []

        def log(self, severity: Any, text: str) -> None:
            if int(severity) <= int(trt.ILogger.WARNING):
                sys.stderr.write(f"[TRT] [{severity.name[0]}] {text}\n")
            if int(severity) <= int(trt.ILogger.ERROR):
                self.errors.append(text)
            verbose = int(severity) > int(trt.ILogger.WARNING) + 1
            if _PLACEMENT.search(text) or (not verbose and _REMARKABLE.search(text)):
                self.remarks.append(text)

    return Logger()


def parse_failure(parser: Any, logged: List[str]) -> JobEnded:
    """Return the result for a model that the parser refused, with the node that it names."""
    if not parser.num_errors:
        return logged_failure(logged)
    error = parser.get_error(0)
    named = hasattr(error, "node_name")  # From 9.1.
    node, operator = (error.node_name(), error.node_operator()) if named else ("", "")
    lines = [line for line in error.desc().splitlines() if _AFTERTHOUGHT not in line]
    if len(lines) > 1 and lines[0].startswith("Invalid Node"):
        del lines[0]
    text = " ".join(lines)
    if text in ("", "false"):  # All that the parser says of an operator that it lacks.
        text = f"{error.code().name}: {operator} (in {error.func()})"
    verdict = _failure(text, node, operator)
    if not named and error.node() >= 0:
        verdict.fields["node_index"] = error.node()
    return verdict


def build_failure(errors: List[str], remarks: List[str], limited: bool) -> JobEnded:
    """Return the result for a build that gave no engine.

    `limited` says that the user set the workspace, so that a build that needs more has failed.
    """
    verdict = logged_failure(errors)
    # Tactics that lack memory are passed over with a warning, and the error only says that none is left.
    short = next(filter(_SHORT_OF_MEMORY.search, remarks), None)
    no_tactic = verdict.fields["status"] == "fail" and "find any implementation" in str(verdict)
    if short and no_tactic and not limited:
        return JobEnded("out-of-memory", one_line(f"{verdict} Before that: {short}"))
    return verdict


def logged_failure(logged: List[str]) -> JobEnded:
    """Return the result for the most telling of the errors that TensorRT logged."""
    for line in logged:
        if _CUDA.search(line) and (LOST_DEVICE.search(line) or NO_MEMORY.search(line)) and cuda.gpu_present():
            return classify_error(line)  # The other errors follow from this one.
        if OLD_DRIVER.search(line) or BROKEN_STACK.search(line):
            return classify_error(line)
    decisive = [line for line in logged if _AFTERTHOUGHT not in line] or logged or ["failed, with no message"]
    return _failure(next((line for line in decisive if "Skipping tactic" not in line), decisive[0]))


def _failure(text: str, node: str = "", operator: str = "") -> JobEnded:
    if _CUDA.search(text) and not cuda.gpu_present():
        return NeedsHardware(
            f"this release needs a GPU for this model, and this host has none: {one_line(text)}"
        )
    return classify_error(text, node, operator)


def start_failure(what: str, said: str) -> JobEnded:
    """Return the result for a builder or runtime that could not be made, which is not the model's fault."""
    status = classify_error(said).fields["status"]
    if not cuda.gpu_present():
        return NeedsHardware(f"TensorRT's {what} needs a GPU, and none is usable here: {one_line(said)}")
    status = "error" if status == "fail" else status
    return JobEnded(status, f"TensorRT could not make a {what}: {one_line(said)}")
