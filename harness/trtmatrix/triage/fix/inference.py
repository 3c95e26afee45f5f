"""Types and shapes, worked out from the inputs alone."""

from collections.abc import Iterable

import onnx
import onnx_ir as ir
from onnx_ir.passes import common as passes

from trtmatrix.triage.fix.editing import nodes_of


def infer(model: ir.Model) -> None:
    passes.NameFixPass()(model)  # The results come back by name.
    passes.ShapeInferencePass(check_type=False, strict_mode=False)(model)


def infer_afresh(model: ir.Model) -> None:
    """Recorded sizes may be those of one run: before a batch was made dynamic, or of a loop's first turn."""
    dynamic = any(value.shape is None or value.shape.is_dynamic() for value in model.graph.inputs)
    if dynamic or nodes_of(model, "Loop"):
        for graph in model.graph.subgraphs():
            _forget(each for each in graph.inputs if not each.is_initializer())
        for node in model.graph.all_nodes():
            if not node.domain and onnx.defs.has(node.op_type):
                _forget(node.outputs)
            elif dynamic:
                # Nothing else tells a plugin's sizes, so a record that knows of dynamic ones is kept.
                _forget(each for each in node.outputs if each.shape is not None and each.shape.is_static())
    infer(model)


def _forget(values: Iterable[ir.Value]) -> None:
    for value in values:
        value.shape = value.shape and ir.Shape([None] * len(value.shape))
