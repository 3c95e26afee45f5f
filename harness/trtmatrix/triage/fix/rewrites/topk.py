"""A TopK whose K is over TensorRT's limit, as a merge sort.

The axis is padded at its end and cut into a power of two of runs, which one TopK sorts. Neighbouring runs
are then merged, all pairs at once, until one is left. Each place of a merged run finds its element by a
binary search for how many of those before it come from the left run. The left run wins ties, so equal
elements stay in the order of their indices and the padding comes last. For a length n the graph has
O(log² n) nodes, and no tensor is larger than the padded input.
"""

import math

import numpy as np
import onnx_ir as ir

from trtmatrix.graph.ir import constant_of, name_of, nodes_of, opset_of, optional_input, reinfer_shapes
from trtmatrix.graph.visit import NodeInfo, visit_nodes
from trtmatrix.knowledge.predict.limits import LARGEST_K, k_too_large
from trtmatrix.models.outputs import topk_mark
from trtmatrix.text import counted
from trtmatrix.triage.fix.editing import ModelEdit, NodeEditor, RewriteRefused, RewriteRequest, Type, input_of
from trtmatrix.triage.fix.rewrites.opsets import convert_opset
from trtmatrix.triage.fix.rewrites.simplify import SHAPE_ARITHMETIC, fold

_WITH_GATHER_ELEMENTS = 11
_LONGEST = 1 << 29  # Places are INT32, and sums of two are taken.


def split_topk(model: ir.Model, request: RewriteRequest) -> ModelEdit | None:
    """Replace each TopK whose K may be over TensorRT's limit with smaller ones and merges."""
    if not nodes_of(model, "TopK"):
        return None
    raised = opset_of(model) < _WITH_GATHER_ELEMENTS
    if raised:
        convert_opset(model, _WITH_GATHER_ELEMENTS)
    at_most, bounded = _at_largest_shapes(model, request), _within_limit(model)
    make_topk_sorted(model)
    names, notes = [], []
    for node in nodes_of(model, "TopK"):
        twin = at_most.get(node.outputs[0].name, node)
        length, k = _axis_length(twin), constant_of(optional_input(twin, 1))
        known = [int(size) for size in (length, None if k is None else k.item()) if size is not None]
        if node.outputs[0].name in bounded or (known and min(known) <= LARGEST_K):
            continue
        if length is None:
            raise RewriteRefused(
                f"the length that {name_of(node)} sorts is dynamic, with no bound that the input shapes"
                " give. If they decide it, give --max-shapes"
            )
        if length > _LONGEST:
            raise RewriteRefused(f"{name_of(node)} sorts {length:,} elements, and the most is {_LONGEST:,}")
        if _axis_length(node) is None:
            notes.append(
                f"{name_of(node)} now takes a length of at most {length:,}, as the maximum shapes give."
                " A longer one is an error."
            )
        names.append(name_of(node))
        fixed = constant_of(optional_input(node, 1))
        wanted = length if fixed is None else fixed.item()
        _replace_with_merge_sort(NodeEditor(node), input_of(twin, 0), length, wanted)
    summary = f"turned {counted(len(names), 'TopK node')} into sorts of at most {LARGEST_K:,} and merges"
    return ModelEdit(summary, names, not raised, notes, bounded=bool(notes), sorts=True) if names else None


def make_topk_sorted(model: ir.Model) -> bool:
    """Make every TopK sort its results, so that they can be compared. Return whether any changed."""
    nodes = [node for node in nodes_of(model, "TopK") if not node.attributes.get_int("sorted", 1)]
    for node in nodes:
        del node.attributes["sorted"]
    return bool(nodes)


def _within_limit(model: ir.Model) -> set[str | None]:
    """Return the first output of each TopK that `check` sees no risk in, such as one of min(300, n)."""
    twin = model.clone()
    outputs = {}
    for index, node in enumerate(nodes_of(twin, "TopK")):
        node.name = str(index)
        outputs[node.name] = node.outputs[0].name
    visited: list[NodeInfo] = []
    visit_nodes(ir.to_proto(twin), visited.append)
    small = (node for node in visited if node.operator == "TopK" and not k_too_large(node, LARGEST_K))
    return {outputs.get(node.name.rpartition(" > ")[2]) for node in small} - {None}


def _at_largest_shapes(model: ir.Model, request: RewriteRequest) -> dict[str | None, ir.Node]:
    """Map each TopK's first output to that node in a copy whose inputs have their maximum shapes."""
    twin = model.clone()
    for value in twin.graph.inputs:
        if value.name and value.name in request.largest:
            value.shape = ir.Shape(request.largest[value.name])
    reinfer_shapes(twin)
    # Folding may rename an output, but leaves the node.
    nodes = {node.outputs[0].name: node for node in nodes_of(twin, "TopK")}
    fold(twin, SHAPE_ARITHMETIC)
    return {name: node for name, node in nodes.items() if node.graph is not None}


def _axis_length(node: ir.Node) -> int | None:
    """Return the length of the axis that a TopK sorts, or None if it is dynamic."""
    shape = input_of(node, 0).shape
    size = None if shape is None else shape[node.attributes.get_int("axis", -1)]
    return size if isinstance(size, int) else None


def _replace_with_merge_sort(add: NodeEditor, like: ir.Value, length: int, wanted: int) -> None:
    """Replace a TopK with a merge sort.

    `like` has the input's rank. `length` and `wanted` are the most that the axis and K can be.
    """
    node, dtype = add.node, add.dtype
    largest, rank = node.attributes.get_int("largest", 1), len(like.shape or ())
    axis = node.attributes.get_int("axis", -1) % rank
    order = [other for other in range(rank) if other != axis] + [axis]
    moved = input_of(node, 0) if axis == rank - 1 else add("Transpose", input_of(node, 0), perm=order)
    shape = add("Shape", moved)

    count = 1 << math.ceil(math.log2(length / LARGEST_K))
    run = math.ceil(length / count)
    rows = add("Flatten", moved, axis=rank - 1) if rank > 1 else _reshape(add, moved, 1, -1)
    keys = rows
    if dtype.is_floating_point():  # A merge that compared NaN would repeat indices, and give the padding's.
        keys = add("Where", add("Equal", rows, rows), rows, add.constant(math.inf, dtype))
    if _axis_length(node) != count * run:
        keys = _pad_rows(add, keys, count * run, add.constant(_padding_value(dtype, bool(largest)), dtype))
    runs = _reshape(add, keys, -1, run)
    values, places = add.several("TopK", 2, runs, add.constant([run]), largest=largest)
    starts = add.constant(np.arange(count).reshape(count, 1) * run, Type.INT32)
    places = add("Add", _reshape(add, add.cast(places, Type.INT32), -1, count, run), starts)

    for _ in range(count.bit_length() - 1):
        values, places = (_reshape(add, part, -1, 2 * run) for part in (values, places))
        kept = min(2 * run, wanted)
        chosen = _merge_positions(add, values, places, run, kept, "Greater" if largest else "Less")
        values, places = (add("GatherElements", part, chosen, axis=1) for part in (values, places))
        run = kept

    k = add("Reshape", input_of(node, 1), add.constant([1]))
    if rank > 1:
        k_shape = add("Concat", add("Gather", shape, add.constant(range(rank - 1))), k, axis=0)
    results, restored = [], np.argsort(order).tolist()
    places = add("Slice", places, add.constant([0]), k, add.constant([1]))
    for result in (add("GatherElements", rows, places, axis=1), add.cast(places, Type.INT64)):
        result = add("Reshape", result, k_shape if rank > 1 else k)
        results.append(result if axis == rank - 1 else add("Transpose", result, perm=restored))
    _mark_as_topk(node, results, axis)
    add.replace(*results)


def _mark_as_topk(node: ir.Node, results: list[ir.Value], axis: int) -> None:
    """Say in the graph which TopK the results stand for, so that a later run lets near ties swap."""
    k, scores = constant_of(optional_input(node, 1)), input_of(node, 0).name or ""
    for kind, result in zip(("values", "indices"), results, strict=True):
        if producer := result.producer():
            producer.doc_string = topk_mark(kind, scores, axis, 0 if k is None else k.item())


def _reshape(add: NodeEditor, value: ir.Value, *shape: int) -> ir.Value:
    return add("Reshape", value, add.constant(shape))


def _padding_value(dtype: Type, largest: bool) -> float | int:
    """Return the value that sorts after all others."""
    if dtype.is_floating_point():
        return -math.inf if largest else math.inf
    return int(dtype.min if largest else dtype.max)


def _pad_rows(add: NodeEditor, rows: ir.Value, length: int, filler: ir.Value) -> ir.Value:
    """Pad rows to a length. Old releases take Pad only for floats, and it would cut a longer input."""
    missing = add("Add", add("Mul", add("Shape", rows), add.constant([1, -1])), add.constant([0, length]))
    return add("Concat", rows, add("Expand", filler, missing), axis=1)


def _merge_positions(
    add: NodeEditor, pairs: ir.Value, places: ir.Value, run: int, kept: int, better: str
) -> ir.Value:
    """For rows of two sorted runs, return where in its row each of the first `kept` in order is."""

    def number(value: int) -> ir.Value:
        return add.constant(value, Type.INT32)

    def least(one: ir.Value, other: ir.Value) -> ir.Value:  # Min takes integers only from opset 12.
        return add("Where", add("Less", one, other), one, other)

    def right_wins(left: ir.Value, right: ir.Value) -> ir.Value:
        return add(better, *(add("GatherElements", pairs, side, axis=1) for side in (right, left)))

    zero, one, middle, end = number(0), number(1), number(run), number(2 * run - 1)
    place = add("Range", zero, number(kept), one)
    beyond = add("Add", place, middle)
    # At place 0 the search has nothing to find, but must not read outside the row.
    most = least(add("Where", add("Less", place, one), one, place), middle)
    zeros = add("Mul", add("Slice", places, *(add.constant([bound]) for bound in (0, kept, 1))), zero)
    taken = add("Add", zeros, add("Sub", place, least(place, middle)))
    for bit in reversed(range(run.bit_length())):
        tried = least(add("Add", taken, number(1 << bit)), most)
        too_many = right_wins(add("Sub", tried, one), add("Sub", beyond, tried))
        taken = add("Where", too_many, taken, tried)

    left = least(taken, place)
    right = add("Sub", beyond, left)
    inside = least(right, end)
    right_is_next = add("And", add("Equal", right, inside), right_wins(left, inside))
    return add("Where", add("Or", add("Equal", left, middle), right_is_next), inside, left)
