"""One module a rewrite. `knowledge/rewrites.yaml` says which causes and findings call for each."""

from trtmatrix.triage.fix.rewrites import (
    bias,
    expansion,
    float64,
    folding,
    functions,
    interface,
    ir_version,
    mixed_types,
    opsets,
    scales,
    scatter,
    sequences,
    topk,
    uint8,
)
from trtmatrix.triage.fix.terms import Rewrite

REWRITES: dict[str, Rewrite] = {
    "fold-constants": folding.fold_constants,
    "split-topk": topk.split_topk,
    "expand-operator": expansion.expand_operator,
    "lower-opset": opsets.lower_opset,
    "raise-opset": opsets.raise_opset,
    "lower-ir-version": ir_version.lower_ir_version,
    "widen-uint8": uint8.widen_uint8,
    "match-types": mixed_types.match_types,
    "narrow-float64": float64.narrow_float64,
    "float-interface": interface.float_interface,
    "scalar-scales": scales.scalar_scales,
    "float-bias": bias.float_bias,
    "inline-functions": functions.inline_functions,
    "unroll-sequences": sequences.unroll_sequences,
    "plain-scatter": scatter.plain_scatter,
}
