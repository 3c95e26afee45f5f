"""Reads from a graph how each of its outputs is to be compared: by position, as indices, or as rows."""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from trtmatrix.graph.index import (
    consumed_names,
    local_functions,
    nested,
    producers,
    subgraphs,
    topological_order,
)
from trtmatrix.graph.proto import pb
from trtmatrix.models.graph import QUANTIZED, RESHAPING, constants_of, describe_value, int_attribute
from trtmatrix.models.model import ModelOutput

_RANDOM = {
    "RandomNormal",
    "RandomNormalLike",
    "RandomUniform",
    "RandomUniformLike",
    "Multinomial",
    "Bernoulli",
}
_CHOOSING = {"ArgMax", "ArgMin", "Hardmax"}
_FILTERING = {"NonZero", "Unique", "Compress"}
_SELECTING = {"TopK", "NonMaxSuppression"}
# These put each value at the place that its index names, so the order of the indices is lost.
_PLACING = {"Scatter": 1, "ScatterElements": 1, "ScatterND": 1, "OneHot": 0}
_KEEPING_INDICES = RESHAPING | {"Transpose", "Expand", "Concat", "Slice", "Split", "Tile"}
_SIZED_BY_VALUES = (
    _FILTERING | _SELECTING | {"Range", "ConstantOfShape", "Slice", "Tile", "Expand", "Reshape"}
)
_SIZED_BY_VALUES |= {"Pad", "Resize", "Loop", "If"}
_ELEMENTWISE = {"Add", "Sub", "Mul", "Div", "Cast", "Identity", "Relu", "Sigmoid", "Tanh", "Softmax"}
_ELEMENTWISE |= {"LogSoftmax", "LayerNormalization"}
_NOTABLE = {*_RANDOM, *_CHOOSING, *_FILTERING, *_SELECTING, *_PLACING, "Dropout", "Shape", "Size"}
_TOPK_MARK = re.compile(
    r"trtmatrix: the (values|indices) of TopK\(k=(\d{1,10}), axis=(\d\d?)\) of (.+)", re.DOTALL
)


class _Origin(NamedTuple):
    """What lies upstream of a tensor, as far as it decides how the tensor is compared."""

    varies: bool = False
    random: bool = False
    chosen: bool = False
    filtered: bool = False
    counts: frozenset[int | None] = frozenset()
    """How many rows each selection before it takes. None where that is not fixed."""
    drawn_shape: bool = False
    features_last: bool = False
    """Whether its last axis comes from a layer's weights, and so does not list what was selected."""
    indices: bool = False
    """Whether it still holds the very indices that a selection or a filter gave."""


_PLAIN = {_Origin(), _Origin(varies=True)}


def outputs_of(model: pb.ModelProto) -> tuple[ModelOutput, ...]:
    """Return the model's outputs, each marked if it is random, an index, a selection or rounded."""
    graph, nodes = model.graph, _with_topk_restored(model.graph)
    origins, makers = _origins(model, nodes), _output_producers(graph, nodes)

    def output(value: pb.ValueInfoProto) -> ModelOutput:
        name, typed, origin = value.name, describe_value(value), origins.get(value.name, _Origin())
        found = ModelOutput(name, dtype=typed.dtype, dims=typed.dims, varies=origin.varies)
        if origin.random:
            return replace(found, kind="random", drawn_shape=origin.drawn_shape)
        producer, cast = makers[name]
        if origin.counts:
            counts = None if None in origin.counts else frozenset(filter(None, origin.counts))
            if counts and origin.features_last and typed.dims:
                counts -= {typed.dims[-1]} - {*typed.dims[:-1]}
            found = replace(found, kind="selected", counts=counts)
        elif origin.filtered or origin.chosen:
            found = replace(found, kind="filtered" if origin.filtered else "chosen")
        elif (producer and QUANTIZED.fullmatch(producer.op_type)) or (
            cast and typed.dtype in ("uint8", "int8", "uint16", "int16")
        ):
            return replace(found, kind="rounded")
        ranks = found.kind != "plain" and "float" not in (typed.dtype or "")
        if ranks and producer and producer.op_type in ("TopK", "ArgMax", "ArgMin") and producer.input:
            scores = origins.get(producer.input[0], _Origin())
            if not (scores.counts or scores.chosen or scores.filtered):
                axis = int_attribute(producer, "axis", -1 if producer.op_type == "TopK" else 0)
                return replace(found, scores=producer.input[0], axis=axis)
        return found

    return tuple(map(output, graph.output))


def topk_mark(result: str, scores: str, axis: int, k: int) -> str:
    """Return the doc string for a node that gives a replaced TopK's "values" or "indices".

    `k` is 0 where it is computed.
    """
    return f"trtmatrix: the {result} of TopK(k={k}, axis={axis}) of {scores}"


def _with_topk_restored(graph: pb.GraphProto) -> Sequence[pb.NodeProto]:
    """Return the graph's nodes, with a TopK for each that `topk_mark` says stands for one."""
    nodes = list(graph.node)
    # Protobuf gives bytes for a text that is not UTF-8, such as a Windows path in an exporter's stack trace.
    texts = (str(node.doc_string) for node in nodes)
    marks = {at: mark for at, text in enumerate(texts) if (mark := _TOPK_MARK.fullmatch(text))}
    tensors = {*producers(nodes), *(value.name for value in graph.input)} if marks else ()
    for at, mark in marks.items():
        result, k, axis, scores = mark.groups()
        if scores in tensors and scores not in nodes[at].output:  # Another tool may have renamed it.
            sizes = [pb.AttributeProto(name="k", i=int(k)), pb.AttributeProto(name="axis", i=int(axis))]
            outputs = [""] * (result == "indices") + [*nodes[at].output]
            nodes[at] = pb.NodeProto(op_type="TopK", input=[scores], output=outputs, attribute=sizes)
    return nodes


def _origins(model: pb.ModelProto, nodes: Sequence[pb.NodeProto]) -> dict[str, _Origin]:
    """Return the origin of each tensor of the main graph that does not come from constants alone."""
    graph, constants, functions = model.graph, constants_of(model.graph), local_functions(model)
    origins = {value.name: _Origin(varies=True) for value in graph.input if value.name not in constants}
    for node in map(nodes.__getitem__, topological_order(nodes)):
        read = [origins[name] for name in consumed_names(node) if name in origins]
        if node.op_type not in _NOTABLE and not (functions or any(subgraphs(node))) and set(read) <= _PLAIN:
            # Nearly every node of a real model ends here, which halves the time that reading it takes.
            origins |= dict.fromkeys(node.output, max(read, key=attrgetter("varies"), default=_Origin()))
            continue
        within = list(_nodes_within(node, functions))
        operators = {inner.op_type for inner in within}
        origin = _Origin(
            varies=any(each.varies for each in read) and node.op_type not in ("Shape", "Size"),
            random=any(each.random for each in read) or any(_is_random(inner, constants) for inner in within),
            chosen=any(each.chosen for each in read),
            filtered=any(each.filtered for each in read),
            counts=frozenset().union(*(each.counts for each in read)),
            drawn_shape=any(each.drawn_shape for each in read)
            or (bool(operators & _SIZED_BY_VALUES) and any(each.random for each in read)),
            features_last=_has_features_last(node, origins),
            indices=node.op_type in _KEEPING_INDICES and any(each.indices for each in read),
        )
        position = _PLACING.get(node.op_type, len(node.input))
        placed = position < len(node.input) and origins.get(node.input[position], _Origin()).indices
        if placed or node.op_type in ("Shape", "Size"):
            # Which elements were taken still matters, but no longer their order.
            base = origins.get(node.input[0], _Origin()) if placed and position else _Origin()
            chosen = origin.chosen or origin.filtered or bool(origin.counts)
            origin = origin._replace(chosen=chosen, filtered=base.filtered, counts=base.counts)
        before = origin
        if origin.varies and operators & _CHOOSING:
            origin = origin._replace(chosen=True)
        if origin.varies and operators & _FILTERING:
            origin = origin._replace(filtered=True, indices=not origin.counts)
        if origin.varies and operators & _SELECTING:
            origin = origin._replace(counts=origin.counts | {_fixed_k(node, constants)}, indices=True)
        origins |= dict.fromkeys(node.output, origin)
        if node.op_type == "TopK" and node.output:
            # Sorted values are the same whichever of two equal elements it takes.
            values = before if int_attribute(node, "sorted", 1) else origin
            origins[node.output[0]] = values._replace(indices=False)
    origins.pop("", None)
    return origins


def _has_features_last(node: pb.NodeProto, origins: Mapping[str, _Origin]) -> bool:
    """Return whether a node after a selection multiplies by weights, or keeps such a product's last axis."""
    selected = [origins[name] for name in node.input if name in origins and origins[name].counts]
    if node.op_type in ("MatMul", "Gemm") and len(node.input) > 1:
        return bool(selected) and not origins.get(node.input[1], _Origin()).varies
    return node.op_type in _ELEMENTWISE and any(each.features_last for each in selected)


def _nodes_within(
    node: pb.NodeProto, functions: Mapping[tuple[str, str, str], pb.FunctionProto]
) -> Iterator[pb.NodeProto]:
    """Yield a node, and those in its subgraphs and in the local functions that any of them calls."""
    waiting, called = [node], set()
    while waiting:
        for inner in nested([waiting.pop()]):
            yield inner
            key = inner.domain, inner.op_type, inner.overload
            if key in functions and key not in called:
                called.add(key)
                waiting += functions[key].node


def _fixed_k(node: pb.NodeProto, constants: Mapping[str, pb.TensorProto]) -> int | None:
    """Return how many elements a TopK takes. None for any other node, or if that is computed."""
    if node.op_type != "TopK" or len(node.input) < 2:
        return int_attribute(node, "k", 0) or None
    k = constants.get(node.input[1], pb.TensorProto())
    return next(iter(struct.unpack("<q", k.raw_data) if len(k.raw_data) == 8 else k.int64_data), None)


def _output_producers(
    graph: pb.GraphProto, nodes: Sequence[pb.NodeProto]
) -> dict[str, tuple[pb.NodeProto | None, bool]]:
    """Map each output to its producer, seen through Identity and Cast, and to whether it is cast."""
    direct = {name: nodes[index] for name, index in producers(nodes).items()}
    found: dict[str, tuple[pb.NodeProto | None, bool]] = {}
    for name in (value.name for value in graph.output):
        chain: dict[str, bool] = {}  # A malformed graph may hold a cycle.
        while name not in found and name not in chain and (node := direct.get(name)):
            if node.op_type not in ("Cast", "Identity") or not node.input:
                break
            chain[name], name = node.op_type == "Cast", node.input[0]
        producer, cast = found.setdefault(name, (direct.get(name), False))
        for link in reversed(chain):
            cast = cast or chain[link]
            found[link] = producer, cast
    return found


def _is_random(node: pb.NodeProto, constants: dict[str, pb.TensorProto]) -> bool:
    if node.op_type == "Dropout" and any(node.input[2:]):
        training = constants.get(node.input[2])
        return training is None or any(training.raw_data) or any(training.int32_data)
    return node.op_type in _RANDOM
