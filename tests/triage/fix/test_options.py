"""`--log`, `--rewrite`, `--cut-tail`, the quantizer's options, and rewrites that change the interface."""

# A graph in ONNX's text form reads best unbroken.
# ruff: noqa: E501

import json
import shlex

import numpy as np
import pytest

from making import parsed
from trtmatrix.commands.fix import describe_fix, read_fix_options
from trtmatrix.errors import BadInput
from trtmatrix.execution.host import this_machine
from trtmatrix.triage.fix.search import FixOptions

pytestmark = pytest.mark.xdist_group("fix")
no_gpu = pytest.mark.skipif(this_machine().gpu is not None, reason="with a GPU these are measured")

BATCHES = {"min_shapes": "x:1x6", "opt_shapes": "x:1x6", "max_shapes": "x:4x6"}
DETECTOR = parsed(
    "(float[1,8,4] x) => (int64[?,3] kept, float[1,8,4] features)"
    " <float[4,4] w = {1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2}, float[4,1] v = {1, -1, 2, -2}, int64[1] most = {5}>"
    "{ features = Relu(x) raw = MatMul(features, w) logits = MatMul(features, v) boxes = Sin(raw) odds = Sigmoid(logits)"
    " scores = Transpose <perm = [0, 2, 1]> (odds) kept = NonMaxSuppression(boxes, scores, most) }"
)
EINSUM = parsed('(float[2,3] x) => (float[2,2] y) { y = Einsum <equation = "ij,kj->ik"> (x, x) }')


def told(answer):
    return " ".join(" ".join(describe_fix(answer, 100)).split())


def with_log(tmp_path, text):
    (tmp_path / "build.log").write_text(text)
    return read_fix_options(str(tmp_path / "build.log"), (), cut_tail=False)


@pytest.mark.parametrize("shape", ["1, 2, 3", "1, -1, 3"])
def test_a_baked_batch_is_freed(bench, shape):
    model = parsed(
        f"(float[b,6] x) => (float[1,6] y) <int64[3] s = {{{shape}}}, int64[2] t = {{1, 6}}> {{ a = Reshape(x, s) e = Softmax(a) y = Reshape(e, t) }}"
    )
    answer, fixed = bench.fix(model, "ort-1.32", **BATCHES)
    assert (answer.outcome, [each.id for each in answer.rewrites]) == ("fixed", ["free-batch"]), answer
    assert answer.equivalence.shapes == ("x:1x6", "x:2x6")
    x = np.random.default_rng(0).standard_normal((3, 6)).astype(np.float32)
    one_by_one = np.concatenate([bench.run(model, {"x": row[None]})[0] for row in x])
    np.testing.assert_allclose(bench.run(fixed, {"x": x})[0], one_by_one, rtol=1e-6)


def test_a_freed_batch_whose_samples_would_mix_is_not_written(bench):
    model = parsed(
        "(float[b,6] x) => (float[?,2,3] y) <int64[3] s = {1, 2, 3}> { a = Reshape(x, s) m = ReduceMean(a) y = Sub(a, m) }"
    )
    answer, _ = bench.fix(model, "ort-1.32", **BATCHES)
    assert (answer.outcome, answer.after.status) == ("no-fix", "pass")
    assert "at x:2x6" in answer.reason


@no_gpu
def test_shapes_are_fixed_only_where_the_user_gave_one(bench):
    model = parsed("(float[h,w] x) => (float[h,w] y) { e = EyeLike(x) y = Add(x, e) }")
    answer, fixed = bench.fix(model, "jetpack-6.2", shapes="x:3x5")
    assert [each.id for each in answer.rewrites] == ["fix-shapes"]
    assert [dim.dim_value for dim in fixed.graph.input[0].type.tensor_type.shape.dim] == [3, 5]
    assert "The model now takes only x:3x5." in answer.notes
    for shapes in (
        {},
        {"max_shapes": "x:3x5"},
        {"min_shapes": "x:2x2", "opt_shapes": "x:3x5", "max_shapes": "x:9x9"},
    ):
        assert bench.fix(model, "jetpack-6.2", **shapes)[0].outcome == "no-fix"


def test_the_tail_is_cut_only_on_request(bench):
    answer, _ = bench.fix(DETECTOR, "trt-rtx-1.7")
    assert answer.outcome == "no-fix"
    assert "With --cut-tail it would have ended the model before NonMaxSuppression" in told(answer)

    answer, fixed = bench.fix(DETECTOR, "trt-rtx-1.7", FixOptions(cut_tail=True))
    assert (answer.outcome, answer.after.status, answer.equivalence.identical) == ("fixed", "pass", True)
    assert [each.name for each in fixed.graph.output] == ["features", "boxes", "scores"]
    assert 'must compute them: "kept"' in told(answer)
    assert 'New output "scores" is FLOAT 1x1x8, from a Transpose.' in answer.notes


def test_nothing_is_cut_before_layers_with_weights(bench):
    model = parsed(
        "(float[8] x) => (float[?,2] y) <float[1,2] w = {1, 2}> { n = NonZero(x) t = Transpose(n) f = Cast <to = 1> (t) y = MatMul(f, w) }"
    )
    assert bench.fix(model, "trt-rtx-1.7", FixOptions(cut_tail=True))[0].outcome == "no-fix"


@no_gpu
def test_a_log_calls_for_a_rewrite_that_check_does_not(bench, tmp_path):
    assert bench.fix(EINSUM, "jetpack-6.2")[0].outcome == "already-passes"
    log = with_log(tmp_path, "[E] [TRT] No importer registered for op: Einsum. Plugin not found\r\n")
    answer, fixed = bench.fix(EINSUM, "jetpack-6.2", log)
    assert "Einsum" not in {node.op_type for node in fixed.graph.node}
    assert answer.logged == ("standard-operator-missing",)
    assert "Only a build on your jetpack-6.2 can show" in told(answer)


@no_gpu
def test_a_log_whose_cause_no_rewrite_removes_is_no_fix(bench, tmp_path):
    log = with_log(
        tmp_path, "ImportError: libnvinfer.so.10: cannot open shared object file: No such file or directory"
    )
    dynamic = parsed("(float[b,3] x) => (float[b,3] y) { y = Mish(x) }", 18)
    assert bench.fix(dynamic, "jetpack-5.1.2", log, shapes="x:2x3")[0].outcome == "no-fix"
    answer, _ = bench.fix(dynamic, "jetpack-6.2", log, shapes="x:2x3")
    assert (answer.outcome, answer.nearest) == ("no-fix", None)
    assert "The remedy for the log's failure" in told(answer)
    assert answer.reason == "No rewrite removes the obstacle [tensorrt-library-missing]."


@pytest.mark.parametrize(
    ("text", "words"), [("&&&& PASSED TensorRT.trtexec", "no failure"), ("[E] Quite new", "no known cause")]
)
def test_a_log_with_no_cause_is_refused(tmp_path, text, words):
    with pytest.raises(BadInput, match=words):
        with_log(tmp_path, text)


def test_a_named_rewrite_is_applied_or_the_reason_is_given(bench):
    asked = read_fix_options(None, [" Expand_Operator = einsum"], cut_tail=False)
    answer, _ = bench.fix(EINSUM, "ort-1.32", asked)
    assert (answer.outcome, answer.rewrites[0].obstacle) == ("fixed", "--rewrite")
    answer, _ = bench.fix(EINSUM, "ort-1.32", read_fix_options(None, ["name-axes"], cut_tail=False))
    assert answer.outcome == "no-fix"
    assert answer.reason == "name-axes finds nothing to change. To try others, leave it out."


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("fold-constant", "fold-constants"),
        ("cast-operands", "needs an operator"),
        ("name-axes=Squeeze", "takes no"),
        ("expand-operator=Einsum,Triu", "Triu"),
    ],
)
def test_a_mistaken_rewrite_is_refused(text, words):
    with pytest.raises(BadInput, match=words):
        read_fix_options(None, [text], cut_tail=False)


@no_gpu
def test_a_risk_is_never_called_a_pass(bench):
    random = "r = RandomNormalLike <seed = 1.0> (x)"
    answer, _ = bench.fix(parsed(f"(float[4] x) => (float[4] r) {{ {random} }}", 13), "jetpack-6.2")
    assert (answer.outcome, answer.reason) == (
        "no-fix",
        "No rewrite removes the obstacle at RandomNormalLike [random-seed].",
    )
    both = parsed(f"(float[4] x) => (float[4] r, float[4] y) {{ {random} y = Mish(x) }}", 18)
    answer, _ = bench.fix(both, "jetpack-5.1.2")
    assert answer.outcome == "fixed"
    assert "may still fail on jetpack-5.1.2" in told(answer)


@no_gpu
def test_a_jetpack_that_some_boards_cannot_run_is_no_recommendation(bench):
    answer, _ = bench.fix("nonzero", "jetpack-4.6.1")
    assert answer.nearest.tool == "onnxruntime"
    assert "On Xavier only, jetpack-5.1 has no known obstacle" in told(answer)
    assert "It does not run on TX2" in told(answer)


@no_gpu
def test_a_log_of_nan_folds_a_batch_normalization(bench, tmp_path):
    model = parsed(
        "(float[1,2,3] x) => (float[1,2,3] y) <float[2] s = {1, 2}, float[2] v = {3e7, 1}> { y = BatchNormalization(x, s, s, s, v) }"
    )
    log = with_log(tmp_path, "[E] NaN Detected | One or more NaNs were encountered in this output")
    answer, fixed = bench.fix(model, "jetpack-6.2", log)
    assert [each.id for each in answer.rewrites] == ["fold-batch-norm"]
    assert [node.op_type for node in fixed.graph.node] == ["Mul", "Add"]


@pytest.mark.heavy
def test_the_option_that_helps_is_found_and_its_command_passes(trtmatrix):
    command = "fix", "builtin:vit", "--quantize=int8", "--quantize-on=modelopt-0.33", "--on=trt-rtx-1.7"
    answer = json.loads(trtmatrix(*command, "-o", "my vit.onnx", "--json").stdout)
    assert (answer["before"]["stage"], answer["outcome"]) == ("quantize", "fixed")
    assert all(each["id"].startswith("--") for each in answer["rewrites"])
    assert trtmatrix.cell(*shlex.split(answer["command"])[2:])["status"] == "pass"


@no_gpu
def test_a_jetpack_that_every_board_can_run_is_recommended(bench):
    model = parsed(
        '(float[4,2] x, float[4,2] u) => (float[4,2] y) <int64[4,2] i = {0, 1, 2, 3, 0, 1, 2, 3}> { y = ScatterElements <reduction = "add"> (x, i, u) }'
    )
    assert bench.fix(model, "jetpack-6.0")[0].nearest.environment == "jetpack-6.1"


def test_a_size_that_is_no_batch_is_not_freed_as_one(bench):
    model = parsed(
        "(float[b,6] x, float[k,4] z) => (float[?,6] y) <int64[2] s = {1, 6}, int64[2] t = {1, -1}>"
        "{ a = Reshape(x, s) f = Reshape(z, t) m = ReduceMax <axes = [1]> (f) y = Add(a, m) }"
    )
    answer, _ = bench.fix(model, "ort-1.32", dims={"b": "1:1:4"})
    assert answer.outcome == "no-fix"
    assert "at x:1x6,z:2x4" in answer.reason


@no_gpu
def test_a_cut_may_drop_a_plugin_but_no_quantized_layer(bench):
    head = "(float[2,2] x) => (float[2,2] y) <float[2,2] w = {1, 2, 3, 4}, int8[2,2] k = {1, 2, 3, 4}> { a = MatMul(x, w)"
    plugin = parsed(f"{head} y = own.Nms(a) }}", functions=" ")
    answer, fixed = bench.fix(plugin, "jetpack-6.2", FixOptions(cut_tail=True))
    assert [each.name for each in fixed.graph.output] == ["a"]
    assert "has other outputs" in told(answer)
    quantized = parsed(
        f"{head} q, s, z = DynamicQuantizeLinear(a) p = MatMulInteger(q, k, z) y = Cast <to = 1> (p) }}"
    )
    assert bench.fix(quantized, "jetpack-6.2", FixOptions(cut_tail=True))[0].outcome == "no-fix"
