"""Tells the tensors that give a graph its structure (shapes, axes, indices, limits) from its weights."""

import re
from functools import cache

from trtmatrix.models.proto import pb
from trtmatrix.probe.graphs import all_nodes, subgraphs
from trtmatrix.triage.reduce.inference import ONNX, is_known

_INTEGERS = {"tensor(int32)", "tensor(int64)"}
# Inputs that are settings although their type is not an index's.
_SETTINGS = {
    "Clip": (1, 2),
    "Compress": (1,),
    "Dropout": (1, 2),
    "If": (0,),
    "Loop": (1,),
    "NonMaxSuppression": (3, 4),
    "OneHot": (0, 1),
    "Pow": (1,),
    "Range": (0, 1, 2),
    "Resize": (1, 2),
    "Tile": (1, 2),
    "Upsample": (1,),
}
_INTEGER_WEIGHTS = {("QLinearConv", 8)}
# What exporters compute shapes and indices with.
_ARITHMETIC = re.compile(
    "Abs|Add|And|Cast|CastLike|Ceil|Clip|Concat|ConstantOfShape|Div|Equal|Expand|Flatten|Floor|Gather"
    "|(Greater|Less)(OrEqual)?|Identity|Max|Min|Mod|Mul|Neg|Not|Or|Range|ReduceProd|Reshape|ScatterND"
    "|Slice|Split|Squeeze|Sub|Tile|Transpose|Unsqueeze|Where"
)


def structural(model: pb.ModelProto) -> set[str]:
    """The tensors that are read as such, or from which such a one is worked out."""
    nodes = list(all_nodes(model))
    sources = {
        name: list(node.input)
        for node in nodes
        if _ARITHMETIC.fullmatch(node.op_type)
        for name in node.output
    }
    functions = {(each.domain, each.name): each for each in model.functions}
    waiting: list[str] = []
    for node in nodes:
        places = (*_index_inputs(node.op_type, node.domain), *_SETTINGS.get(node.op_type, ()))
        waiting += [node.input[place] for place in places if place < len(node.input)]
        passed: list[tuple[str, str]] = []
        if function := functions.get((node.domain, node.op_type)):
            passed += (
                *zip(function.input, node.input, strict=False),
                *zip(node.output, function.output, strict=False),
            )
        for body in subgraphs(node):
            results = [each.name for each in body.output]
            waiting += results[:1] if node.op_type == "Loop" else ()
            passed += zip(node.output, results[node.op_type == "Loop" :], strict=False)
            passed += zip((each.name for each in body.input), node.input, strict=False)
        for name, source in passed:
            sources.setdefault(name, []).append(source)
    found: set[str] = set()
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += sources.get(name, ())
    return found


def read_by_plugins(model: pb.ModelProto) -> set[str]:
    """Nothing says what these mean."""
    return {name for node in all_nodes(model) if not is_known(node, model) for name in node.input}


@cache
def _index_inputs(operator: str, domain: str) -> tuple[int, ...]:
    if domain not in ("", "ai.onnx") or not ONNX.defs.has_schema(operator):
        return ()
    return tuple(
        place
        for place, formal in enumerate(ONNX.defs.get_schema(operator).inputs)
        if _INTEGERS.issuperset(formal.types) and (operator, place) not in _INTEGER_WEIGHTS
    )
