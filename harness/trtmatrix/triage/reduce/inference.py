"""Types and shapes by ONNX's inference, on a copy of the graph without its weights."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress

from trtmatrix.matrix.shapes import Dims
from trtmatrix.models.graph import dims_of
from trtmatrix.models.proto import alone, pb
from trtmatrix.probe.graphs import nested, subgraphs
from trtmatrix.triage.reduce.protos import tensor_value
from trtmatrix.triage.reduce.wiring import Wiring

Types = dict[str, pb.TypeProto]

ONNX = alone("onnx_cpp2py_export")
"""The compiled part of onnx, which loads in a tenth of the time of the whole."""

_MOST_VALUES = 1024


def inferred(model: pb.ModelProto, wiring: Wiring, shapes: Mapping[str, Dims]) -> Types:
    """Of every tensor that has a type, those in subgraphs too, given the shapes of some inputs."""
    light = pb.ModelProto(
        ir_version=max(model.ir_version, 4), opset_import=model.opset_import, functions=model.functions
    )
    graph = light.graph
    graph.node.extend(wiring.nodes[index] for index in wiring.order)
    named: dict[str, int] = {}
    for value in wiring.inputs.values():
        graph.input.append(value)
        if value.name in shapes and value.type.HasField("tensor_type"):
            named |= dict(zip(map(str, dims_of(value.type) or ()), shapes[value.name], strict=False))
            element = value.type.tensor_type.elem_type
            graph.input[-1].CopyFrom(tensor_value(value.name, element, shapes[value.name]))
    for tensor in model.graph.initializer:
        if math.prod(tensor.dims) <= _MOST_VALUES and tensor.data_location != tensor.EXTERNAL:
            graph.initializer.append(tensor)
        else:
            graph.input.append(tensor_value(tensor.name, tensor.data_type, tensor.dims))
    declared = {each.name: _sized(each, named) for each in (*model.graph.value_info, *model.graph.output)}
    # What a file declares may be stale, so it is believed only where there is no other word.
    graph.value_info.extend(
        declared[name]
        for node in wiring.nodes
        if not is_known(node, model)
        for name in node.output
        if name in declared
    )
    # A broken model is what this command is for. The reference may still tell.
    with suppress(ONNX.shape_inference.InferenceError, ONNX.checker.ValidationError, ValueError):
        check_types, strict, follow_values = False, False, True
        done = ONNX.shape_inference.infer_shapes(
            light.SerializeToString(), check_types, strict, follow_values
        )
        graph = pb.ModelProto.FromString(done).graph
    types = {name: each.type for name, each in declared.items() if each.type.WhichOneof("value")}
    for value in _values(graph):
        if is_typed(value.type) and (dims_of(value.type) is not None or value.name not in types):
            types[value.name] = value.type
    return types


def is_local(node: pb.NodeProto, model: pb.ModelProto) -> bool:
    """Whether it calls one of the model's own functions."""
    return any((each.domain, each.name) == (node.domain, node.op_type) for each in model.functions)


def is_known(node: pb.NodeProto, model: pb.ModelProto) -> bool:
    """Whether ONNX or the model itself defines its operator."""
    domain = "" if node.domain == "ai.onnx" else node.domain
    return is_local(node, model) or bool(ONNX.defs.has_schema(node.op_type, domain))


def is_typed(kind: pb.TypeProto) -> bool:
    return bool(kind.tensor_type.elem_type) or kind.WhichOneof("value") not in (None, "tensor_type")


def _sized(value: pb.ValueInfoProto, sizes: Mapping[str, int]) -> pb.ValueInfoProto:
    copy = pb.ValueInfoProto(name=value.name, type=value.type)
    for dim in copy.type.tensor_type.shape.dim:
        if dim.dim_param and dim.dim_param in sizes:
            dim.dim_value = sizes[dim.dim_param]
    return copy


def _values(graph: pb.GraphProto) -> Iterator[pb.ValueInfoProto]:
    bodies = [body for node in nested(graph.node) for body in subgraphs(node)]
    for each in (*bodies, graph):
        yield from (*each.output, *each.value_info, *each.input)
        for tensor in each.initializer:
            yield tensor_value(tensor.name, tensor.data_type, tensor.dims)
