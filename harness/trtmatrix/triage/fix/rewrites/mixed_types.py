"""Casts the inputs of a node to one type where ONNX wants one: the widest, so that no value changes."""

from collections import defaultdict
from collections.abc import Sequence

import onnx
import onnx_ir as ir
from onnx.defs import OpSchema

from trtmatrix.text import counted
from trtmatrix.triage.fix.editing import Editor, Type, cast_output, constant_of, label, nodes_of, opset_of
from trtmatrix.triage.fix.terms import Change, Need, Refused

# Each type holds every value of those before it.
_LADDERS = (
    (Type.INT8, Type.INT16, Type.INT32, Type.INT64),
    (Type.UINT8, Type.INT16, Type.INT32, Type.INT64),
    (Type.FLOAT16, Type.FLOAT, Type.DOUBLE),
    (Type.BFLOAT16, Type.FLOAT, Type.DOUBLE),
)


def match_types(model: ir.Model, need: Need) -> Change | None:
    declared = {graph: [value.dtype for value in graph.outputs] for graph in model.graphs()}
    matched = [label(node) for node in nodes_of(model) if _match(node, opset_of(model))]
    for graph, types in declared.items():
        for index, dtype in enumerate(types):
            if dtype and graph.outputs[index].dtype != dtype:
                cast_output(graph, index, dtype)
    return (
        Change(f"cast the inputs of {counted(len(matched), 'node')} to one type", matched)
        if matched
        else None
    )


def _match(node: ir.Node, opset: int) -> bool:
    """Also hands each type on to the outputs, since inference goes by the first input alone."""
    if not onnx.defs.has(node.op_type, opset):
        return False
    schema, add, changed = onnx.defs.get_schema(node.op_type, opset), Editor(node), False
    groups: dict[str, dict[int, ir.Value]] = defaultdict(dict)
    for index, value in enumerate(node.inputs):
        if value is not None and value.dtype and (name := _parameter(schema.inputs, index)):
            groups[name][index] = value
    for name, values in groups.items():
        widest = _widest(node, {value.dtype for value in values.values() if value.dtype})
        for index, value in values.items():
            if value.dtype != widest:
                stored = constant_of(value)
                cast = add.cast(value, widest) if stored is None else add.constant(stored, widest)
                node.replace_input_with(index, cast)
                changed = True
        for index, value in enumerate(node.outputs):
            if _parameter(schema.outputs, index) == name:
                value.dtype = widest
    return changed


def _parameter(formal: Sequence[OpSchema.FormalParameter], index: int) -> str | None:
    """The name of the type at that place. None where each may have its own, as a loop's values do."""
    parameter = formal[min(index, len(formal) - 1)]
    variadic = parameter.option == OpSchema.FormalParameterOption.Variadic
    fixed = parameter.type_str.startswith("tensor(")
    return None if fixed or (variadic and not parameter.is_homogeneous) else str(parameter.type_str)


def _widest(node: ir.Node, types: set[Type]) -> Type:
    if len(types) == 1:
        return next(iter(types))
    for ladder in _LADDERS:
        if types <= set(ladder):
            return max(types, key=ladder.index)
    names = " and ".join(sorted(each.name for each in types))
    raise Refused(f"{label(node)} mixes {names}, and neither holds every value of the other")
