"""Puts the nodes of a model's local functions in place of their calls."""

import onnx_ir as ir
from onnx_ir.passes import common as passes

from trtmatrix.text import counted
from trtmatrix.triage.fix.editing import label
from trtmatrix.triage.fix.terms import Change, Need


def inline_functions(model: ir.Model, need: Need) -> Change | None:
    calls = [label(node) for node in model.graph.all_nodes() if node.op_identifier() in model.functions]
    if not calls:
        return None
    passes.InlinePass()(model)
    passes.RemoveUnusedOpsetsPass()(model)
    return Change(f"inlined {counted(len(calls), 'call')} of local functions", calls, exact=True)
