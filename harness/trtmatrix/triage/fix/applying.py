"""Runs one rewrite on a model: what every rewrite needs done before it and after it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import onnx_ir as ir
from onnx_ir.passes import common as passes

from trtmatrix.text import listed
from trtmatrix.triage.fix.editing import values_of
from trtmatrix.triage.fix.inference import infer_afresh
from trtmatrix.triage.fix.rewrites import REWRITES
from trtmatrix.triage.fix.terms import Change, Need

_SMALL = 1024
# From it on, an initializer need not be an input too.
_FREE_INITIALIZERS = 4


def apply(name: str, model: ir.Model, need: Need) -> Change | None:
    """Raises Refused. Unless it returns a change, the model is fit only to be thrown away."""
    for library in ("onnx_ir", "onnxscript"):  # They warn of each node that they pass over.
        logging.getLogger(library).setLevel(logging.CRITICAL)
    for value in values_of(model):  # Shape inference reads no external data.
        if isinstance(value.const_value, ir.ExternalTensor) and value.const_value.nbytes < _SMALL:
            value.const_value = ir.tensor(value.const_value.numpy().copy(), name=value.name)
    model.ir_version = max(model.ir_version, _FREE_INITIALIZERS)
    inputs = [str(value.name) for value in model.graph.inputs]
    with _interface_kept(model):
        infer_afresh(model)
        change = REWRITES[name](model, need)
        if change:
            passes.RemoveUnusedNodesPass()(model)
            passes.NameFixPass()(model)
    left = {value.name for value in model.graph.inputs}
    if change and (gone := [name for name in inputs if name not in left]):
        note = f"Weights that were also inputs are now constants, and cannot be fed: {listed(gone, 6)}."
        return replace(change, notes=[*change.notes, note])
    return change


@contextmanager
def _interface_kept(model: ir.Model) -> Iterator[None]:
    """Meanwhile a weight that is listed as an input is a constant, and a size of -1 or "?" is unknown.

    Such a weight is an input again unless it changed type or lost a use, which feeding it would not reach.
    """
    inputs = [value.name for value in model.graph.inputs]
    shapes = {
        value.name: None if value.shape is None else value.shape.copy()
        for value in (*model.graph.inputs, *model.graph.outputs)
    }
    weights = {
        each.name: (each.dtype, len(each.uses())) for each in model.graph.inputs if each.is_initializer()
    }
    fed = [value for value in model.graph.inputs if value.name not in weights]
    model.graph.inputs.clear()
    model.graph.inputs.extend(fed)
    for value in values_of(model):
        if value.shape is not None and any(map(_means_unknown, value.shape)):
            value.shape = ir.Shape([None if _means_unknown(dim) else dim for dim in value.shape])
    yield
    graph = model.graph
    left = {value.name: value for value in graph.inputs}
    for name, (dtype, uses) in weights.items():
        weight = graph.initializers.get(str(name))
        if weight is not None and weight.dtype == dtype and len(weight.uses()) >= uses:
            left[name] = weight
    graph.inputs.clear()
    graph.inputs.extend(left[name] for name in inputs if name in left)
    for value in (*graph.inputs, *graph.outputs):
        if not value.is_initializer():
            value.shape = shapes[value.name]


def _means_unknown(dim: int | ir.SymbolicDim) -> bool:
    """Exporters give one such name to sizes that differ, which folding would take for equal."""
    return dim < 0 if isinstance(dim, int) else dim.value in ("?", "-1", "None", "")
