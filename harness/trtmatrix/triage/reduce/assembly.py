"""Makes a model of some of another's nodes, with just the weights and functions that they use."""

from collections.abc import Iterable, Sequence

from trtmatrix.models.proto import pb
from trtmatrix.probe.graphs import nested
from trtmatrix.triage.reduce.protos import tensor_value
from trtmatrix.triage.reduce.wiring import reads_of


def assembled(
    source: pb.ModelProto,
    nodes: Sequence[pb.NodeProto],
    inputs: Iterable[pb.ValueInfoProto],
    outputs: Sequence[pb.ValueInfoProto],
    constants: Sequence[pb.TensorProto] = (),
) -> pb.ModelProto:
    """`inputs` and `constants` are added to the source's. Those that nothing reads are left out."""
    made = {name for node in nodes for name in node.output}
    given = {each.name for each in outputs}
    read = ({name for node in nodes for name in reads_of(node)} | given) - made
    model = pb.ModelProto(
        ir_version=source.ir_version,
        opset_import=source.opset_import,
        producer_name=source.producer_name or None,
        producer_version=source.producer_version or None,
        metadata_props=source.metadata_props,
        functions=_called(nodes, source),
    )
    old, graph = source.graph, model.graph
    graph.name = old.name or "main"
    graph.node.extend(nodes)
    values = {each.name: each for each in (*old.input, *inputs)}
    graph.input.extend(each for name, each in values.items() if name in read)
    graph.output.extend(outputs)
    graph.initializer.extend(each for each in (*old.initializer, *constants) if each.name in read)
    graph.sparse_initializer.extend(each for each in old.sparse_initializer if each.values.name in read)
    graph.value_info.extend(each for each in old.value_info if each.name in made and each.name not in given)
    if source.ir_version < 4:  # Until then, an initializer had to be an input too.
        graph.input.extend(
            tensor_value(each.name, each.data_type, each.dims) for each in constants if each.name in read
        )
    return model


def _called(nodes: Sequence[pb.NodeProto], source: pb.ModelProto) -> list[pb.FunctionProto]:
    functions = {(each.domain, each.name, each.overload): each for each in source.functions}
    called, waiting = set(), list(nodes) if functions else []
    while waiting:
        for node in nested([waiting.pop()]):
            key = node.domain, node.op_type, node.overload
            if key in functions and key not in called:
                called.add(key)
                waiting += functions[key].node
    return [each for key, each in functions.items() if key in called]
