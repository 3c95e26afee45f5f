"""Drops ScatterND's `reduction` where it is the default: parsers before 10.9 refuse it with any value."""

import onnx_ir as ir

from trtmatrix.text import counted
from trtmatrix.triage.fix.editing import label, nodes_of
from trtmatrix.triage.fix.terms import Change, Need


def plain_scatter(model: ir.Model, need: Need) -> Change | None:
    nodes = [
        node for node in nodes_of(model, "ScatterND") if node.attributes.get_string("reduction") == "none"
    ]
    for node in nodes:
        del node.attributes["reduction"]
    summary = f"dropped the default reduction of {counted(len(nodes), 'ScatterND node')}"
    return Change(summary, list(map(label, nodes)), exact=True) if nodes else None
