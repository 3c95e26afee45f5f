"""Runs one rewrite on a model: what every rewrite needs done before it and after it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import onnx_ir as ir
from onnx_ir.passes import common as passes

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
    with _interface_kept(model):
        infer_afresh(model)
        change = REWRITES[name](model, need)
        if change:
            passes.RemoveUnusedNodesPass()(model)
            passes.NameFixPass()(model)
    return change


@contextmanager
def _interface_kept(model: ir.Model) -> Iterator[None]:
    """Meanwhile a weight that is listed as an input is a constant, and a size of -1 is unknown."""
    inputs = [value.name for value in model.graph.inputs]
    shapes = {
        value.name: None if value.shape is None else value.shape.copy()
        for value in (*model.graph.inputs, *model.graph.outputs)
    }
    for value in list(model.graph.inputs):
        if value.is_initializer():
            model.graph.inputs.remove(value)
    for value in values_of(model):
        if value.shape is not None and any(isinstance(dim, int) and dim < 0 for dim in value.shape):
            value.shape = ir.Shape([None if isinstance(dim, int) and dim < 0 else dim for dim in value.shape])
    yield
    graph = model.graph
    left = {value.name: value for value in (*graph.initializers.values(), *graph.inputs)}
    graph.inputs.clear()
    graph.inputs.extend(left[name] for name in inputs if name in left)
    for value in (*graph.inputs, *graph.outputs):
        if not value.is_initializer():
            value.shape = shapes[value.name]
