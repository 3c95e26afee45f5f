"""Makes UINT8 or FLOAT64 inputs and outputs FLOAT, for a release that has no such type at all."""

import onnx_ir as ir

from trtmatrix.text import counted
from trtmatrix.triage.fix.editing import Editor, Type, required
from trtmatrix.triage.fix.retyping import nodes_with
from trtmatrix.triage.fix.rewrites.uint8 import widen_uint8
from trtmatrix.triage.fix.terms import Change, Need


def float_interface(model: ir.Model, need: Need) -> Change | None:
    """Each such tensor must be next to a cast: UINT8 inside is widened here, and FLOAT64 narrowed before."""
    dtype = Type.DOUBLE if need.obstacle == "float64-tensor" else Type.UINT8
    if all(each.dtype != dtype for each in (*model.graph.inputs, *model.graph.outputs)):
        return None
    # Widening alone may leave the finding as it was, as for a mask that is cast from integers.
    widened = widen_uint8(model, need) if dtype == Type.UINT8 else None
    if nodes_with(model, dtype):
        return None
    notes = []
    for kind, values in (("Input", model.graph.inputs), ("Output", model.graph.outputs)):
        for value in [each for each in values if each.dtype == dtype]:
            notes.append(f'{kind} "{value.name}" is now FLOAT, not {dtype.name}, with the same values.')
            value.dtype = Type.FLOAT
            if cast := value.producer():
                add = Editor(cast)
                whole = dtype == Type.UINT8  # A cast rounds towards zero, from below too.
                x = required(cast, 0)
                add.replace(add("Floor", add("Relu", x)) if whole else add("Identity", x))
    summary = f"made {counted(len(notes), 'tensor')} of the model's interface FLOAT"
    if widened:
        return Change(f"{widened.summary} and {summary}", widened.nodes, notes=notes)
    return Change(summary, notes=notes)
