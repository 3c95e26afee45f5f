"""Computes in FLOAT what was computed in DOUBLE."""

from typing import Any

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray

from trtmatrix.text import counted
from trtmatrix.triage.fix.editing import Type, label
from trtmatrix.triage.fix.retyping import nodes_with, retype
from trtmatrix.triage.fix.terms import Change, Need

_NOTE = "What was FLOAT64 now has FLOAT32's precision and range: whole numbers are exact up to 16,777,216."


def narrow_float64(model: ir.Model, need: Need) -> Change | None:
    nodes = nodes_with(model, Type.DOUBLE)
    unused = any(value.dtype == Type.DOUBLE for value in model.graph.initializers.values())
    if not nodes and not unused:
        return None
    retype(model, Type.DOUBLE, Type.FLOAT, _narrowed)
    summary = f"narrowed FLOAT64 to FLOAT32 at {counted(len(nodes), 'node')}"
    return Change(summary, list(map(label, nodes)), notes=[_NOTE])


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    """A finite value stays finite: a mask of -1e300 times 0 must not become NaN.

    Nor may a tiny one become 0, since it may be there to keep a divisor or a logarithm's argument from it.
    """
    limits = np.finfo(np.float32)
    clipped = np.sign(values) * np.abs(values).clip(limits.smallest_normal, limits.max)
    return np.where(np.isfinite(values) & (values != 0), clipped, values).astype(np.float32)
