"""Replaces a sequence whose members are known from the graph by those tensors."""

import numpy as np
import onnx_ir as ir

from trtmatrix.text import counted
from trtmatrix.triage.fix.editing import Editor, constant_of, label, nodes_of, operand, required
from trtmatrix.triage.fix.rewrites.folding import fold
from trtmatrix.triage.fix.terms import Change, Need, Refused


def unroll_sequences(model: ir.Model, need: Need) -> Change | None:
    if not (names := _sequence_nodes(model)):
        return None
    # onnxscript takes a SequenceConstruct or SplitToSequence apart, but does not follow insertions.
    for node in nodes_of(model, "SequenceInsert"):
        maker, at = required(node, 0).producer(), operand(node, 2)
        if maker and maker.op_type in ("SequenceEmpty", "SequenceConstruct"):
            members = [required(maker, index) for index in range(len(maker.inputs))]
            position = np.array(len(members)) if at is None else constant_of(at)
            if position is not None:
                members.insert(position.item(), required(node, 1))
                add = Editor(node)
                add.replace(add("SequenceConstruct", *members))
    fold(model)
    if left := _sequence_nodes(model):
        raise Refused(f"what the sequence at {left[0]} holds is known only at run time")
    return Change(f"replaced {counted(len(names), 'sequence node')} by plain tensors", names)


def _sequence_nodes(model: ir.Model) -> list[str]:
    return [
        label(node) for node in nodes_of(model) if "Sequence" in node.op_type.replace("ReverseSequence", "")
    ]
