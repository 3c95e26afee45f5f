"""Stores a scale and zero point of one element as scalars, which no tool takes for one a channel."""

import onnx_ir as ir

from trtmatrix.text import counted
from trtmatrix.triage.fix.editing import Editor, constant_of, label, nodes_of
from trtmatrix.triage.fix.terms import Change, Need


def scalar_scales(model: ir.Model, need: Need) -> Change | None:
    changed = []
    for node in nodes_of(model, "QuantizeLinear", "DequantizeLinear"):
        given = {index: value for index, value in enumerate(node.inputs) if index and value is not None}
        single = {index: value for index, value in given.items() if value.shape == ir.Shape([1])}
        if not single or node.attributes.get_int("block_size"):
            continue
        add = Editor(node)
        for index, value in single.items():
            stored = constant_of(value)
            if stored is None or value.dtype is None:
                node.replace_input_with(index, add("Reshape", value, add.constant([])))
            else:
                node.replace_input_with(index, add.constant(stored.reshape(()), value.dtype))
        node.attributes.pop("axis", None)
        changed.append(label(node))
    summary = f"made the one-element scale of {counted(len(changed), 'node')} a scalar"
    return Change(summary, changed, exact=True) if changed else None
