"""Stamps an older IR version on a model that uses nothing of the newer ones."""

import onnx
import onnx_ir as ir

from trtmatrix.triage.fix.editing import Type, opset_of, values_of
from trtmatrix.triage.fix.terms import Change, Need, Refused

# Types are numbered in the order in which they came. By IR version, the last that it has.
_LAST_TYPE = {
    8: Type.BFLOAT16,
    9: Type.FLOAT8E5M2FNUZ,
    10: Type.INT4,
    11: Type.FLOAT4E2M1,
    12: Type.FLOAT8E8M0,
}


def lower_ir_version(model: ir.Model, need: Need) -> Change | None:
    old = model.ir_version
    new = need.ir_version or onnx.helper.find_min_ir_version_for(
        [onnx.helper.make_opsetid("", opset_of(model))]
    )
    if old <= new:
        return None
    last = _LAST_TYPE.get(max(new, min(_LAST_TYPE)))
    for value in values_of(model):
        if last and value.dtype and value.dtype > last:
            raise Refused(f'"{value.name}" is {value.dtype.name}, which IR version {new} does not have')
    model.ir_version = new
    return Change(f"set the IR version from {old} to {new}", exact=True)
