"""Types and shapes, worked out from the inputs alone."""

import onnx
import onnx_ir as ir
from onnx_ir.passes import common as passes

from trtmatrix.triage.fix.editing import nodes_of


def infer(model: ir.Model) -> None:
    passes.NameFixPass()(model)  # The results come back by name.
    passes.ShapeInferencePass(check_type=False, strict_mode=False)(model)


def infer_afresh(model: ir.Model) -> None:
    """A model whose batch was made dynamic by hand still records the old sizes, which must not be trusted."""
    if any(value.shape is None or value.shape.is_dynamic() for value in model.graph.inputs):
        for node in nodes_of(model):
            if onnx.defs.has(node.op_type):
                for value in node.outputs:
                    value.shape = value.shape and ir.Shape([None] * len(value.shape))
    infer(model)
