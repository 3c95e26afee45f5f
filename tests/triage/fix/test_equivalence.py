"""Every rewrite keeps a model's outputs, on seeded random models and data. ONNX Runtime runs the result."""

# A graph in ONNX's text form reads best unbroken.
# ruff: noqa: E501

import math

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx import helper
from onnx.reference import ReferenceEvaluator

from making import parsed
from trtmatrix.knowledge.rewrites import known_rewrites
from trtmatrix.models.outputs import outputs_of
from trtmatrix.triage.fix import rewrites
from trtmatrix.triage.fix.editing import RewriteRefused, RewriteRequest
from trtmatrix.triage.fix.rewrites import REWRITES, apply_rewrite

pytestmark = pytest.mark.xdist_group("fix")

PROPERTIES = {}


def holds_for(rewrite, seeds):
    def register(function):
        PROPERTIES.setdefault(rewrite, []).append((function, seeds))
        return function

    return register


def rewritten(name, model, **need):
    edited = ir.from_proto(onnx.ModelProto.FromString(model.SerializeToString()))
    assert apply_rewrite(name, edited, RewriteRequest(**need))
    made = ir.to_proto(edited)
    onnx.checker.check_model(made, full_check=True)
    for kind in ("input", "output"):
        old, new = (getattr(each.graph, kind) for each in (model, made))
        assert [(each.name, each.type.tensor_type.shape) for each in old] == [
            (each.name, each.type.tensor_type.shape) for each in new
        ]
    return made


def operators(model):
    return {node.op_type for node in ir.from_proto(model).graph.all_nodes()}


def agree(got, expected, tolerance=0.0):
    for ours, theirs in zip(got, expected, strict=True):
        if tolerance:
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
            np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True)


def same(bench, model, made, inputs, tolerance=0.0):
    agree(bench.run(made, inputs), bench.run(model, inputs), tolerance)


def floats(random, *shape, dtype=np.float32):
    return random.standard_normal(shape).astype(dtype)


def dims(shape):
    return ",".join(map(str, shape))


def type_name(dtype):
    return onnx.TensorProto.DataType.Name(helper.np_dtype_to_tensor_dtype(np.dtype(dtype))).lower()


def in_a_branch(nodes, result):
    """As the body of an If whose condition is an input."""
    kind = result.rpartition(" ")[0]
    return f"y = If(go) <then_branch = t () => ({result}) {{ {nodes} }}, else_branch = e () => ({kind} no) {{ no = Identity(x) }}>"


def tied(random, shape, dtype):
    """Few distinct values, among them the type's two ends."""
    ends = (
        (-math.inf, math.inf) if np.dtype(dtype).kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    )
    return random.choice(np.array([*ends, *range(-2, random.integers(1, 40))], dtype), shape)


def ranked(x, k, axis, largest):
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    indices = np.argsort(-ranks if largest else ranks, axis, kind="stable").take(range(k), axis)
    return [np.take_along_axis(x, indices, axis), indices]


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(rewrites.topk, "LARGEST_K", 4)


@holds_for("split-topk", 24)
def any_axis_type_and_direction(bench, random, seed):
    dtype, largest = (np.float32, np.int32, np.int64, np.float64, np.float16)[seed % 5], seed % 2
    shape = random.integers(1, 4, random.integers(1, 4))
    axis = int(random.integers(-len(shape), len(shape)))
    shape[axis] = random.integers(5, 70)
    k = int(random.choice([shape[axis], random.integers(5, shape[axis] + 1)]))
    declared = [size if each == axis % len(shape) else f"n{each}" for each, size in enumerate(shape)]
    kind, unknown = type_name(dtype), dims("?" * len(shape))
    model = parsed(
        f"({kind}[{dims(declared)}] x) => ({kind}[{unknown}] y, int64[{unknown}] i) <int64[1] k = {{{k}}}>"
        f"{{ y, i = TopK <axis = {axis}, largest = {largest}> (x, k) }}",
        opset=(11, 13, 20)[seed % 3],
    )
    x = tied(random, shape, dtype)
    agree(bench.run(rewritten("split-topk", model), {"x": x}), ranked(x, k, axis, largest))


@pytest.mark.parametrize("axis", [0, 1])
def test_a_split_topks_outputs_are_compared_as_the_originals(small_limit, axis):
    """Or near ties that swap in FP16 would fail the fixed model."""
    shape = "9,20" if axis == 0 else "20,9"
    model = parsed(
        f"(float[20,20] x, float[20,20] boxes) => (float[{shape}] y, int64[{shape}] i, float[{shape}] rows) <int64[1] k = {{9}}>"
        f"{{ s = Sigmoid(x) y, i = TopK <axis = {axis}> (s, k) rows = GatherElements <axis = {axis}> (boxes, i) }}"
    )
    assert [output.scores for output in outputs_of(model)] == [None, "s", None]
    assert outputs_of(rewritten("split-topk", model)) == outputs_of(model)


@holds_for("split-topk", 2)
def nan_ranks_with_infinity_and_no_index_is_lost(bench, random, seed):
    model = parsed(
        f"(float[37] x) => (float[37] y, int64[37] i) <int64[1] k = {{37}}> {{ y, i = TopK <largest = {seed}> (x, k) }}"
    )
    x = np.where(random.random(37) < 0.3, np.float32("nan"), tied(random, 37, np.float32))
    _, indices = ranked(np.where(np.isnan(x), np.inf, x), 37, 0, seed)
    agree(bench.run(rewritten("split-topk", model), {"x": x}), [x[indices], indices])


@holds_for("split-topk", 2)
def a_dynamic_length_up_to_its_maximum(bench, random, seed):
    model = parsed(
        "(float[b,n] x) => (float[b,n] y, int64[b,n] i) <int64[1] last = {1}>"
        f"{{ s = Shape(x) k = Gather(s, last) y, i = TopK <largest = {seed}> (x, k) }}"
    )
    made = rewritten("split-topk", model, largest={"x": (3, 24)})
    for length in (1, int(random.integers(2, 24)), 24):
        x = tied(random, (2, length), np.float32)
        agree(bench.run(made, {"x": x}), ranked(x, length, 1, seed))
    assert bench.outcome(made, {"x": floats(random, 2, 25)}).status == "fail"


@holds_for("split-topk", 2)
def a_sort_in_a_branch_or_of_an_old_opset(bench, random, seed):
    nodes = "k = Constant <value = int64[1] {19}> () v, i = TopK(x, k)"
    model = (
        parsed(f"(float[19] x, bool go) => (float[19] y) {{ {in_a_branch(nodes, 'float[19] v')} }}"),
        parsed("(float[19] x, bool go) => (float[19] y) { y, i = TopK <k = 19> (x) }", 9),
    )[seed]
    same(bench, model, rewritten("split-topk", model), {"x": floats(random, 19), "go": np.array(True)})


@holds_for("fold-constants", 4)
def static_sizes_fold_and_dynamic_ones_stay(bench, random, seed):
    width = int(random.integers(3, 9))
    nodes = (
        "s = Shape(x) one = Constant <value_ints = [1]> () w = Gather(s, one) k = Sub(w, one)"
        " v, i = TopK(x, k) axes = Mul(one, one) m = ReduceSum(v, axes) z = Expand(m, s)"
    )
    body = in_a_branch(nodes, f"float[b,{width}] z") if seed % 2 else f"{nodes} y = Identity(z)"
    model = parsed(f"(float[b,{width}] x, bool go) => (float[b,{width}] y) {{ t = Relu(x) {body} }}")
    made = rewritten("fold-constants", model)
    assert operators(made) & {"Gather", "Sub", "Mul", "Shape"} == {"Shape"}
    for batch in (1, 3):
        same(bench, model, made, {"x": floats(random, batch, width), "go": np.array(True)})


@holds_for("fold-constants", 2)
def a_batch_made_dynamic_by_hand_is_not_frozen(bench, random, seed):
    model = parsed(
        "(float[1,4] x) => (int64[2] y) <int64 a = {2}, float[1,4] t>"
        "{ t = Relu(x) s = Shape(t) c = Add(a, a) y = Mul(s, c) }"
    )
    batch = model.graph.input[0].type.tensor_type.shape.dim[0]
    setattr(batch, *[("dim_param", "b"), ("dim_value", -1)][seed])
    size = int(random.integers(2, 9))
    agree(
        bench.run(rewritten("fold-constants", model), {"x": floats(random, size, 4)}),
        [np.array([4 * size, 16])],
    )


@holds_for("fold-constants", 1)
def what_grows_in_a_loop_is_not_frozen(bench, random, seed):
    model = parsed(
        "(float[2] x, int64 n) => (float[?] y, int64[?,1] z) <bool yes = {1}> { more = Identity(yes) y, z = Loop(n, more, x)"
        " <body = g (int64 i, bool go, float[2] a) => (bool on, float[?] b, int64[1] s)"
        " { on = Identity(go) s = Shape(a) b = Concat <axis = 0> (a, x) }> }"
    )
    got = bench.run(rewritten("fold-constants", model), {"x": floats(random, 2), "n": np.array(3)})
    assert got[1].tolist() == [[2], [4], [6]]


@holds_for("fold-constants", 1)
def sizes_named_by_a_question_mark_are_not_equal(bench, random, seed):
    model = parsed(
        "(float[n] x, float[n] z) => (float[?] y) <float c = {2}> { s = Shape(z) e = Expand(x, s) d = Neg(c) y = Mul(e, d) }"
    )
    for each in model.graph.input:
        each.type.tensor_type.shape.dim[0].dim_param = "?"
    same(bench, model, rewritten("fold-constants", model), {"x": floats(random, 1), "z": floats(random, 5)})


@pytest.mark.parametrize(("recorded", "left"), [("1,4", True), ("b,4", False)])
def test_a_plugins_recorded_sizes_are_folded_only_if_they_know_of_the_batch(recorded, left):
    model = parsed(
        f"(float[b,4] x) => (int64 y) <int64 at = {{{int(not left)}}}, float[{recorded}] t>"
        "{ t = own.Plugin(x) s = Shape(t) i = Abs(at) y = Gather(s, i) }",
        functions=" ",
    )
    assert ("Shape" in operators(rewritten("fold-constants", model))) == left


def test_a_weight_that_can_no_longer_be_fed_leaves_the_inputs_and_is_named():
    model = ir.from_proto(
        parsed(
            "(float[2] x, float[2] w = {1, 2}, float[2] v = {3, 4}) => (float[2] y)"
            "{ a = Neg(w) b = Add(x, a) c = Mul(b, w) y = Add(c, v) }"
        )
    )
    (note,) = apply_rewrite("fold-constants", model, RewriteRequest()).notes
    assert [each.name for each in model.graph.inputs] == ["x", "v"]
    assert note.endswith("cannot be fed: w.")


@holds_for("expand-operator", 12)
def the_four_formulas(bench, random, seed):
    dtype, tolerance = ((np.float32, 2e-5), (np.float16, 8e-3), (np.float32, 2e-5))[seed // 4]
    axis = int(random.integers(-3, 3))
    shape, kind = (2, 3, 5), type_name(dtype)
    node, opset = (
        (f"y = LayerNormalization <axis = {axis}, epsilon = 0.01> (x, s, s)", (17, 18, 23)[seed // 4]),
        (f"y = RMSNormalization <axis = {axis}, epsilon = 0.01> (x, s)", 23),
        (f'y = Gelu <approximate = "{("none", "tanh", "tanh")[seed // 4]}"> (x)', 20),
        (f"y = Swish <alpha = {(1.0, 1.702, 0.5)[seed // 4]}> (x)", 24),
    )[seed % 4]
    model = parsed(
        f"({kind}[2,3,5] x, {kind}[{dims(shape[axis:])}] s) => ({kind}[2,3,5] y) {{ {node} }}", opset
    )
    operator = model.graph.node[0].op_type
    made = rewritten("expand-operator", model, operators=(operator,))
    assert operator not in operators(made)
    inputs = {"x": floats(random, *shape, dtype=dtype) * 3, "s": floats(random, *shape[axis:], dtype=dtype)}
    same(bench, model, made, inputs, tolerance)


@holds_for("expand-operator", 1)
def layer_normalization_with_a_large_mean_and_its_statistics(bench, random, seed):
    model = parsed(
        "(float[2,64] x, float[64] s) => (float[2,64] y, float[2,1] m, float[2,1] d)"
        "{ y, m, d = LayerNormalization(x, s) }"
    )
    x, s = floats(random, 2, 64) + 3000, floats(random, 64)
    mean, inverse = x.mean(1, float, keepdims=True), (x.var(1, float, keepdims=True) + 1e-5) ** -0.5
    expected = [each.astype(np.float32) for each in ((x - mean) * inverse * s, mean, inverse)]
    made = rewritten("expand-operator", model, operators=("LayerNormalization",))
    agree(bench.run(made, {"x": x, "s": s}), expected, 5e-3)


BODIES = {
    "Attention": ("y = Attention <is_causal = 1> (x, x, x)", 23),
    "RotaryEmbedding": (
        "c = Constant <value = float[1,3,2] {1,0,0.5,0.2,0.3,0.9}> () y = RotaryEmbedding(x, c, c)",
        23,
    ),
    "GroupNormalization": (
        "c = Constant <value = float[2] {2,3}> () y = GroupNormalization <num_groups = 2> (x, c, c)",
        21,
    ),
    "MeanVarianceNormalization": ("y = MeanVarianceNormalization(x)", 13),
    "Mish": ("y = Mish(x)", 18),
    "HardSwish": ("y = HardSwish(x)", 14),
    "Shrink": ("y = Shrink <bias = 0.25> (x)", 13),
    "CastLike": ("c = Cast <to = 6> (x) y = CastLike(c, x)", 15),
    "CenterCropPad": ("c = Constant <value = int64[4] {1,2,6,2}> () y = CenterCropPad(x, c)", 18),
    "AffineGrid": (
        "s = Constant <value = int64[3] {4,2,3}> () t = Reshape(x, s) c = Constant <value = int64[4] {4,1,3,2}> ()"
        " y = AffineGrid(t, c)",
        20,
    ),
    "SwiGLU": ("y = SwiGLU(x, x)", 28),
}


@holds_for("expand-operator", len(BODIES))
def function_bodies(bench, random, seed):
    operator, (nodes, opset) = list(BODIES.items())[seed]
    model = parsed(f"(float[1,2,3,4] x) => (float[?,?,?,?] y) {{ {nodes} }}", opset)
    made, inputs = (
        rewritten("expand-operator", model, operators=(operator,)),
        {"x": floats(random, 1, 2, 3, 4)},
    )
    assert operators(made).isdisjoint({operator, "CastLike"})
    if "Swish" in operators(made):  # ONNX Runtime has no kernel for it at opset 28.
        made = rewritten("expand-operator", made, operators=("Swish",))
        expected = ReferenceEvaluator(model).run(None, inputs)
    else:
        expected = bench.run(model, inputs)
    agree(bench.run(made, inputs), expected, 2e-5)


def test_every_operator_that_is_offered_has_a_formula_or_a_tested_body():
    links = known_rewrites()["expand-operator"].links
    named = {name for link in links for name in link.operators}
    assert named - rewrites.expand.STANDARD_FORMULAS.keys() == set(BODIES)


@holds_for("lower-opset", 6)
def a_lower_opset(bench, random, seed):
    opset, length = (13, 15, 17, 18, 21, 22)[seed], "n" if seed % 2 else 8
    model = parsed(
        f"(float[2,{length}] x) => (float[2,?] y, float[2,?] z, int64[1] s)"
        "<int64[1] axes = {1}, float[1] w = {1.5}> {"
        " a = Swish(x) b = RMSNormalization(a, w) c = Gelu(b) m = ReduceMean(c, axes) d = Sub(c, m)"
        " p, q, r = Split <axis = 1, num_outputs = 3> (d) e = Add(p, q) y = Identity(e) z = Pow(r, w) s = Shape <start = -1> (r) }",
        24,
    )
    made = rewritten("lower-opset", model, opset=opset)
    assert [each.version for each in made.opset_import] == [opset]
    same(bench, model, made, {"x": floats(random, 2, 8)}, 2e-5)


@holds_for("lower-opset", 2)
def a_lower_opset_in_a_branch(bench, random, seed):
    nodes = "a = Gelu(x) axes = Constant <value_ints = [0]> () m = ReduceMax(a, axes) z = Sub(a, m)"
    model = parsed(f"(float[6] x, bool go) => (float[6] y) {{ {in_a_branch(nodes, 'float[6] z')} }}", 21)
    made = rewritten("lower-opset", model, opset=(17, 16)[seed])
    same(bench, model, made, {"x": floats(random, 6), "go": np.array(True)}, 2e-5)


@holds_for("raise-opset", 3)
def a_higher_opset(bench, random, seed):
    opset, quantize, expected = ((8, None, 9), (11, "fp8", 19), (12, "int4", 21))[seed]
    model = parsed(
        "(float[2,3,4] x) => (float[2,1,1,4] y)"
        "{ a = Softmax <axis = 1> (x) b = ReduceMax <axes = [1]> (a) y = Unsqueeze <axes = [1]> (b) }",
        opset,
    )
    made = rewritten("raise-opset", model, quantize=quantize)
    assert [each.version for each in made.opset_import] == [expected]
    same(bench, model, made, {"x": floats(random, 2, 3, 4)}, 1e-6)


@holds_for("lower-ir-version", 3)
def a_lower_ir_version(bench, random, seed):
    model = parsed("(float[5] x) => (float[5] y) { y = Tanh(x) }", ir_version=int(random.integers(11, 14)))
    made = rewritten("lower-ir-version", model, ir_version=(None, 9, 10)[seed])
    assert made.ir_version == 8 + seed
    same(bench, model, made, {"x": floats(random, 5)})


@holds_for("widen-uint8", 10)
def bytes_wrap_around(bench, random, seed):
    steps = [
        "{1} = Add({0}, x)",
        "{1} = Sub({0}, c)",
        "{1} = Mul({0}, {0})",
        "{1} = Div({0}, c)",
        "{1} = Max({0}, x)",
        "{1} = Transpose <perm = [0,1,3,2]> ({0})",
        "{1} = MaxPool <kernel_shape = [3,3], pads = [1,1,1,1]> ({0})",
        "{1}_less = Less({0}, c) {1}_on = Cast <to = 2> ({1}_less) {1} = Sub({1}_on, {0})",
        "{1}_wide = Cast <to = 7> ({0}) {1}_big = Mul({1}_wide, big) {1} = Cast <to = 2> ({1}_big)",
    ]
    chosen = [steps[seed % len(steps)], *random.choice(steps, 3)]
    nodes = " ".join(step.format(f"t{at - 1}" if at else "x", f"t{at}") for at, step in enumerate(chosen))
    body = in_a_branch(nodes, "uint8[1,1,6,6] t3") if seed % 3 == 0 else f"{nodes} y = Identity(t3)"
    model = parsed(
        "(uint8[1,1,6,6] x, bool go) => (uint8[1,1,6,6] y, float[1,1,6,6] f)"
        f"<uint8 c = {{{random.integers(1, 256)}}}, int64 big = {{-70000000001}}> {{ {body} f = Cast <to = 1> (y) }}"
    )
    made = rewritten("widen-uint8", model)
    typed = ir.from_proto(onnx.shape_inference.infer_shapes(made)).graph.all_nodes()
    assert [each.name for node in typed for each in node.outputs if each.dtype == ir.DataType.UINT8] == ["y"]
    same(bench, model, made, {"x": random.integers(0, 256, (1, 1, 6, 6), np.uint8), "go": np.array(True)})


@holds_for("widen-uint8", 2)
def bytes_that_a_loop_or_scan_carries(bench, random, seed):
    step = "t = Mul(a, a) b = Add(t, x)"
    node = (
        f"y = Loop(n, yes, x) <body = g (int64 i, bool go, uint8[5] a) => (bool on, uint8[5] b) {{ on = Identity(go) {step} }}>",
        f"y = Scan(x, rows) <num_scan_inputs = 1, body = g (uint8[5] a, float r) => (uint8[5] b) {{ {step} }}>",
    )[seed]
    model = parsed(
        f"(uint8[5] x) => (uint8[5] y) <int64 n = {{3}}, bool yes = {{1}}, float[2] rows = {{1, 2}}> {{ {node} }}"
    )
    same(bench, model, rewritten("widen-uint8", model), {"x": random.integers(0, 256, 5, np.uint8)})


@holds_for("float-interface", 2)
def the_same_values_as_floats(bench, random, seed):
    kind, to, obstacle = (("uint8", 2, "type"), ("double", 11, "float64-tensor"))[seed]
    model = parsed(
        f"({kind}[9] x) => ({kind}[9] y) <float c = {{0.3}}> {{ a = Cast <to = 1> (x) b = Mul(a, c) y = Cast <to = {to}> (b) }}"
    )
    model.graph.node[2].input[0] = "d"  # Down to -0.3, which a cast rounds up.
    model.graph.node.insert(2, helper.make_node("Sub", ["b", "c"], ["d"]))
    inputs = {"x": np.append(random.integers(0, 256, 8, np.uint8), np.uint8(0))}
    made = rewritten("float-interface", model, obstacle=obstacle)
    assert made.graph.input[0].type.tensor_type.elem_type == onnx.TensorProto.FLOAT
    agree(bench.run(made, inputs), [bench.run(model, inputs)[0].astype(np.float32)])


@holds_for("match-types", 4)
def no_value_is_cut(bench, random, seed):
    big = int(random.integers(2**33, 2**40))
    pair = ("x, big", "big, x")[seed % 2]
    nodes = f"a = Add({pair}) b = Concat <axis = 0> (x, a) g = Greater(b, small) z = Where(g, b, small)"
    branch = f"y = If(go) <then_branch = t () => (int64[8] z) {{ {nodes} }}, else_branch = e () => (int64[8] o) {{ o = Constant <value = int64[8] {{0,0,0,0,0,0,0,0}}> () }}>"
    model = parsed(
        f"(int32[4] x, bool go) => (int64[8] y, int32[4] low) <int64 big = {{{big}}}, int32 small = {{3}}>"
        f"{{ {branch if seed > 1 else nodes + ' y = Identity(z)'} low = Min({pair}) }}"
    )
    x = random.integers(-50, 50, 4, np.int32)
    expected = np.maximum(np.concatenate([x, x.astype(np.int64) + big]), 3)
    agree(bench.run(rewritten("match-types", model), {"x": x, "go": np.array(True)}), [expected, x])


@holds_for("narrow-float64", 3)
def floats_for_doubles(bench, random, seed):
    nodes = (
        f"c = Constant <value = double {{{random.random()}}}> () s = Shape(x)"
        " o = ConstantOfShape <value = double[1] {0.0}> (s) m = Mul(o, mask) a = Mul(x, c) f = Cast <to = 1> (a)"
        " d = Cast <to = 11> (f) z = Add(d, m)"
    )
    body = in_a_branch(nodes, "double[7] z") if seed % 2 else f"{nodes} y = Identity(z)"
    model = parsed(f"(double[7] x, bool go) => (double[7] y) <double mask = {{-1e300}}> {{ {body} }}")
    made = rewritten("narrow-float64", model)
    assert onnx.TensorProto.DOUBLE not in {each.data_type for each in made.graph.initializer}
    same(bench, model, made, {"x": floats(random, 7, dtype=np.float64), "go": np.array(True)}, 1e-6)


@holds_for("narrow-float64", 1)
def a_tiny_guard_does_not_become_zero(bench, random, seed):
    model = parsed(
        "(double[3] x) => (double[3] y) <double tiny = {1e-300}> { a = Abs(x) b = Add(a, tiny) y = Div(x, b) }"
    )
    same(bench, model, rewritten("narrow-float64", model), {"x": np.array([0, -2, random.random()])}, 1e-6)


@holds_for("scalar-scales", 3)
def scalars_for_single_elements(bench, random, seed):
    scale = "t" if seed == 2 else "s"
    model = parsed(
        f"(float[4,3] x) => (float[4,3] y) <float[1] s = {{{random.random() / 9}}}, int8[1] z = {{{seed}}}>"
        f"{{ t = Abs(s) q = QuantizeLinear <axis = 0> (x, {scale}, z) d = DequantizeLinear(q, {scale}, z) y = Add(d, s) }}"
    )
    same(bench, model, rewritten("scalar-scales", model), {"x": floats(random, 4, 3)})


@holds_for("float-bias", 6)
def a_bias_as_floats(bench, random, seed):
    scales = random.random(3 if seed % 3 else 1) / 1000
    declared = f"float{'[3]' if seed % 3 else ''} s = {{{dims(f'{each:.9f}' for each in scales)}}}"
    stored = f"int32[3,3] b = {{{dims(random.integers(-(2**30), 2**30, 9))}}}"
    model = parsed(
        f"(float[3,3] x) => (float[3,3] y) <{declared}, {stored}> {{ t = Abs(s)"
        f" d = DequantizeLinear <axis = {(1, 0, -1)[seed % 3]}> (b, {'st'[seed // 3]}) y = Add(x, d) }}"
    )
    made = rewritten("float-bias", model)
    assert "DequantizeLinear" not in operators(made)
    same(bench, model, made, {"x": floats(random, 3, 3)})


@holds_for("inline-functions", 2)
def calls_with_their_attributes(bench, random, seed):
    model = parsed(
        f"(float[6] x) => (float[6] y) {{ a = own.F <slope = {random.random()}> (x) y = own.F <slope = 2.0> (a) }}",
        functions='<domain: "own", opset_import: ["": 17]> F <slope> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) }',
    )
    made = rewritten("inline-functions", model)
    assert operators(made) == {"LeakyRelu"}
    same(bench, model, made, {"x": floats(random, 6)})


@holds_for("unroll-sequences", 4)
def members_keep_their_order(bench, random, seed):
    model = parsed(
        f"(float[2,3] x) => (float[?,?,?] y, float[2,3] z) <int64 at = {{{random.integers(-2, 3)}}}, int64 i = {{{seed - 2}}}>"
        "{ a = Neg(x) b = Exp(x) e = SequenceEmpty() f = SequenceInsert(e, x) g = SequenceInsert(f, a)"
        f" h = SequenceInsert(g, b, at) y = ConcatFromSequence <axis = {seed % 3}, new_axis = 1> (h) z = SequenceAt(h, i) }}"
    )
    same(bench, model, rewritten("unroll-sequences", model), {"x": floats(random, 2, 3)})


@holds_for("plain-scatter", 2)
def only_the_default_reduction_goes(bench, random, seed):
    model = parsed(
        f"(float[6] x, float[2] u) => (float[6] y) <int64[2,1] i = {{{dims(random.permutation(6)[:2])}}}>"
        '{ a = ScatterND <reduction = "none"> (x, i, u) y = ScatterND <reduction = "add"> (a, i, u) }'
    )
    same(bench, model, rewritten("plain-scatter", model), {"x": floats(random, 6), "u": floats(random, 2)})


@holds_for("unname-dimensions", 1)
def only_placeholders_lose_their_names(bench, random, seed):
    model = parsed('(float[b,3,"?","?"] x) => (float[b,3,"?","?"] y) { y = Relu(x) }')
    edited = ir.from_proto(onnx.ModelProto.FromString(model.SerializeToString()))
    assert apply_rewrite("unname-dimensions", edited, RewriteRequest())
    assert not apply_rewrite("unname-dimensions", edited, RewriteRequest())
    made = ir.to_proto(edited)
    for value in (*made.graph.input, *made.graph.output):
        assert [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim] == ["b", 3, 0, 0]
    same(bench, model, made, {"x": floats(random, 2, 3, 4, 5)})


@pytest.mark.parametrize(
    ("check", "seed"),
    [
        pytest.param(check, seed, id=f"{name}-{check.__name__}-{seed}")
        for name, checks in PROPERTIES.items()
        for check, seeds in checks
        for seed in range(seeds)
    ],
)
def test_outputs_are_kept(bench, small_limit, check, seed):
    check(bench, np.random.default_rng(seed), seed)


def test_no_rewrite_lacks_a_property():
    in_test_formulas = {
        "plain-resize", "explicit-form", "cast-operands", "name-axes", "integer-range",
        "flatten-shape-arithmetic", "unmask-assignment", "fold-batch-norm",
    }  # fmt: skip
    # These change what a model takes or gives, and test_options.py follows them through `fix`.
    of_the_interface = {"free-batch", "fix-shapes", "cut-tail"}
    assert {*PROPERTIES, *in_test_formulas, *of_the_interface} == REWRITES.keys()


def test_the_graph_of_a_long_sort_stays_small():
    model = parsed("(float[1000000] x) => (float[?] y, int64[?] i) { k = Shape(x) y, i = TopK(x, k) }")
    made = rewritten("split-topk", model)
    assert len(made.graph.node) < 2000
    assert made.ByteSize() < 1 << 20


@pytest.mark.parametrize(
    ("name", "text", "opset", "reason"),
    [
        ("split-topk", "(float[n] x) => (float[n] y) { k = Shape(x) y, i = TopK(x, k) }", 17, "--max-shapes"),
        ("match-types", "(int64[2] x, float[2] z) => (float[2] y) { y = Add(x, z) }", 17, "FLOAT and INT64"),
        (
            "widen-uint8",
            "(uint8[2] x) => (float[2] y) <float s = {1}> { y = DequantizeLinear(x, s) }",
            17,
            "no equal in INT32",
        ),
        ("lower-opset", "(string[2] x) => (string[2] y) { y = StringConcat(x, x) }", 20, "no StringConcat"),
        ("lower-ir-version", "(int4[2] x) => (int4[2] y) { y = Identity(x) }", 21, "INT4"),
        (
            "unroll-sequences",
            "(float[2] x, int64 i) => (float[2] y) { s = SequenceConstruct(x, x) y = SequenceAt(s, i) }",
            17,
            "only at run time",
        ),
    ],
)
def test_what_would_be_unsound_is_refused(name, text, opset, reason):
    with pytest.raises(RewriteRefused, match=reason):
        apply_rewrite(name, ir.from_proto(parsed(text, opset, 10)), RewriteRequest(opset=17, ir_version=9))
