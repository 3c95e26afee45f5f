"""Holds each UINT8 tensor inside a model as INT32, and wraps around where UINT8 would have."""

import numpy as np
import onnx_ir as ir

from trtmatrix.text import counted
from trtmatrix.triage.fix.editing import Editor, Type, label, required
from trtmatrix.triage.fix.retyping import nodes_with, retype
from trtmatrix.triage.fix.terms import Change, Need, Refused

_WRAPPING = {"Add", "Sub", "Mul", "Cast", "CastLike"}
# They take no INT32, and only pick among their input's values.
_PICKING = {"MaxPool", "Resize", "DepthToSpace", "SpaceToDepth"}
# Their results cannot leave the range of their inputs.
_UNCHANGED = {
    "Abs", "ArgMax", "ArgMin", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Clip", "Concat", "Constant",
    "ConstantOfShape", "Div", "Equal", "Expand", "Flatten", "Gather", "GatherElements", "GatherND",
    "Greater", "GreaterOrEqual", "Identity", "If", "Less", "LessOrEqual", "Loop", "Max", "Min", "Mod",
    "NonZero", "Pad", "ReduceMax", "ReduceMin", "Reshape", "Scan", "ScatterElements", "ScatterND", "Shape",
    "Sign", "Size", "Slice", "Split", "Squeeze", "Tile", "TopK", "Transpose", "Unsqueeze", "Where",
}  # fmt: skip


def widen_uint8(model: ir.Model, need: Need) -> Change | None:
    if not (nodes := nodes_with(model, Type.UINT8)):
        return None
    for node in nodes:
        if not _has_int32_form(node):
            raise Refused(f"{label(node)} is a {node.op_type} of UINT8, which has no equal in INT32")
    makers = [
        node
        for node in model.graph.all_nodes()
        if node.op_type in _WRAPPING | _PICKING and node.outputs[0].dtype == Type.UINT8
    ]
    retype(model, Type.UINT8, Type.INT32, lambda values: values.astype(np.int32))
    for node in makers:
        add = Editor(node)
        if node.op_type in _PICKING:
            node.replace_input_with(0, add.cast(required(node, 0), Type.FLOAT))
            picked, *others = add.copy()
            add.replace(add.cast(picked, Type.INT32), *others)
        elif node.outputs[0].dtype == Type.INT32 and required(node, 0).dtype != Type.BOOL:
            add.replace(_wrapped(add, add.copy()[0]))
    summary = f"widened UINT8 to INT32 at {counted(len(nodes), 'node')}"
    return Change(summary, list(map(label, nodes)), exact=True)


def _has_int32_form(node: ir.Node) -> bool:
    if node.op_type == "Resize":
        return node.attributes.get_string("mode", "nearest") == "nearest"
    reduces = node.attributes.get_string("reduction", "none") in ("add", "mul")
    return node.op_type in _WRAPPING | _PICKING | _UNCHANGED and not reduces


def _wrapped(add: Editor, value: ir.Value) -> ir.Value:
    """Modulo 256, without Mod, which TensorRT has from 8.5, and whichever way Div rounds."""
    modulus = add.constant(256, Type.INT32)
    rest = add("Sub", value, add("Mul", add("Div", value, modulus), modulus))
    return add("Where", add("Less", rest, add.constant(0, Type.INT32)), add("Add", rest, modulus), rest)
