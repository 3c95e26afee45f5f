"""Gives every tensor of one type inside a model another type. Inputs and outputs are cast."""

from collections.abc import Callable
from typing import Any

import onnx_ir as ir
from numpy.typing import NDArray

from trtmatrix.triage.fix.editing import Editor, Type, cast_output, label, values_of
from trtmatrix.triage.fix.terms import Refused

_TYPE_ATTRIBUTES = ("to", "dtype", "stash_type", "output_datatype")


def nodes_with(model: ir.Model, dtype: Type) -> list[ir.Node]:
    """Those that compute with it. A cast between FLOAT and an input or output of the model does not."""
    ends = {*model.graph.inputs, *model.graph.outputs}

    def computes(node: ir.Node) -> bool:
        values = [each for each in (*node.inputs, *node.outputs) if each is not None]
        typed = [each for each in values if each.dtype == dtype]
        at_end = node.op_type == "Cast" and Type.FLOAT in {each.dtype for each in values}
        return bool(typed) and not (at_end and ends.issuperset(typed))

    return list(filter(computes, model.graph.all_nodes()))


def retype(model: ir.Model, old: Type, new: Type, convert: Callable[[NDArray[Any]], NDArray[Any]]) -> None:
    """Casts at the ends go through FLOAT, the one type that TensorRT converts UINT8 to and from."""
    graph, nodes = model.graph, nodes_with(model, old)
    if foreign := next((node for node in nodes if node.domain), None):
        raise Refused(f"{label(foreign)} is a custom operator that takes or gives {old.name}")
    # A cast to an output that other nodes read too has to change with them.
    nodes += [
        maker
        for value in graph.outputs
        if value.dtype == old and value.uses() and (maker := value.producer()) and maker not in nodes
    ]
    inner = set(nodes)
    outputs = [
        index for index, value in enumerate(graph.outputs) if value.dtype == old and value.producer() in inner
    ]
    ends = {*graph.inputs, *graph.outputs} - {graph.outputs[index] for index in outputs}
    for value in values_of(model):
        if value.dtype == old and value not in ends:
            value.dtype = new
            if value.const_value is not None:
                value.const_value = ir.tensor(convert(value.const_value.numpy()), name=value.name)
    for node in nodes:
        for name, attribute in list(node.attributes.items()):
            if name in _TYPE_ATTRIBUTES and attribute.value == old:
                node.attributes[name] = ir.AttrInt64(name, int(new))
            elif attribute.type == ir.AttributeType.TENSOR and attribute.as_tensor().dtype == old:
                node.attributes[name] = ir.AttrTensor(name, ir.tensor(convert(attribute.as_tensor().numpy())))
    for value in graph.inputs:
        if value.dtype == old and (uses := [use for use in value.uses() if use.node in inner]):
            add = Editor(graph[0])
            cast = add.cast(add.cast(value, Type.FLOAT), new)
            for use in uses:
                use.node.replace_input_with(use.idx, cast)
    for index in outputs:
        cast_output(graph, index, *([old] if new == Type.FLOAT else [Type.FLOAT, old]))
