"""The real ModelOpt chooses its calibration providers. Only ONNX Runtime's CUDA provider is feigned."""

import pytest

from making import save
from probing import PLUGINS, ask, feed, library
from trtmatrix.execution.stack_check import tiny_model
from trtmatrix.probe.failures import classify_error

# As in NVIDIA's images, the provider loads, and brings in a cuDNN that is not on LD_LIBRARY_PATH.
_AS_IF_WITH_CUDA = """
import ctypes, os, onnxruntime
CUDA, Session = "CUDAExecutionProvider", onnxruntime.InferenceSession
start, real_providers = Session.__init__, Session.get_providers

def __init__(self, *arguments, providers=(), **options):
    self.on_cuda = CUDA in str(providers)
    if self.on_cuda and "CUDNN" in os.environ:
        ctypes.CDLL(os.environ["CUDNN"])
    start(self, *arguments, providers=["CPUExecutionProvider"], **options)

Session.__init__ = __init__
Session.get_providers = lambda self: [CUDA] * self.on_cuda + real_providers(self)
onnxruntime.get_available_providers = lambda: [CUDA, "CPUExecutionProvider"]
"""


@pytest.fixture(params=["0.33", pytest.param("0.29", marks=pytest.mark.heavy)])
def quantize(request, installed, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(_AS_IF_WITH_CUDA)
    python, model = installed(f"modelopt-{request.param}"), save(tiny_model(), tmp_path / "model.onnx")

    def quantize(*providers, **variables):
        arguments = {"quantize_mode": "int8", "calibration_eps": providers}
        options = {"arguments": arguments, "inputs": [feed("x", [1, 16, 10, 10])], "keys": {}}
        variables |= {"PYTHONPATH": str(tmp_path), "LD_LIBRARY_PATH": ""}
        return ask(python, "modelopt", tmp_path, model, options, variables, action="quantize")

    return quantize


def test_a_dropped_provider_is_reported(quantize):
    reply = quantize("cuda:0", "cpu")
    assert reply.verdict == "quantize:pass"
    assert reply["notes"] == [
        "ModelOpt dropped cuda:0 (libcudnn_adv*.so* is not accessible in LD_LIBRARY_PATH),"
        " which left cpu to calibrate on."
    ]


@pytest.mark.heavy
def test_calibrating_on_a_cpu_that_was_not_asked_for_is_no_pass(quantize):
    reply = quantize("cuda")
    assert (reply.verdict, "ModelOpt dropped cuda" in reply.said) == ("quantize:skipped", True)


def test_modelopt_finds_the_cudnn_that_the_provider_loads(quantize, tmp_path):
    cudnn = library(PLUGINS / "announcing.c", tmp_path / "system" / "libcudnn_adv.so.9")
    reply = quantize("cuda", CUDNN=str(cudnn))
    assert (reply.verdict, reply["notes"]) == ("quantize:pass", [])


# What ModelOpt does once TensorRT's parser has made a plugin layer. Its session then fails on the operator.
_AS_IF_WITH_A_PLUGIN = """
import os, modelopt.onnx.quantization
from modelopt.onnx.quantization import ort_utils

def quantize(model, quantize_mode, calibration_eps, **options):
    ort_utils.update_trt_ep_support(calibration_eps, "DATA_DEPENDENT" in os.environ, True, None)
    raise RuntimeError(f"It got {ort_utils._prepare_ep_list(calibration_eps)[0]}")

modelopt.onnx.quantization.quantize = quantize
"""


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("cudnn", "verdict", "words"),
    [(True, "quantize:fail", "It got TensorrtExecutionProvider"), (False, "quantize:skipped", "dropped trt")],
)
def test_the_provider_that_modelopt_adds_for_nvidias_plugins(quantize, tmp_path, cudnn, verdict, words):
    (tmp_path / "tensorrt.py").write_text('__version__ = "10.9.0"')
    (tmp_path / "sitecustomize.py").write_text(_AS_IF_WITH_A_PLUGIN)
    found = library(PLUGINS / "announcing.c", tmp_path / "system" / "libcudnn_adv.so.9")
    reply = quantize("cpu", **({"LD_PRELOAD": str(found)} if cudnn else {}))
    assert (reply.verdict, words in reply.said) == (verdict, True)


@pytest.mark.heavy
def test_it_does_not_add_that_beside_a_data_dependent_shape(quantize, tmp_path):
    (tmp_path / "tensorrt.py").write_text('__version__ = "10.9.0"')
    (tmp_path / "sitecustomize.py").write_text(_AS_IF_WITH_A_PLUGIN)
    reply = quantize("cpu", DATA_DEPENDENT="1")
    assert (reply.verdict, "add trt to the calibration" in reply.said) == ("quantize:skipped", True)


# CUDA serves only the process that started it. This leaves a mark in that one's folder.
_CUPY = """
class cuda:
    def is_available():
        open("cuda-started", "w").close()
        return False
"""


@pytest.mark.heavy
def test_cuda_is_started_by_the_job_and_not_before_its_fork(quantize, tmp_path):
    (tmp_path / "cupy.py").write_text(_CUPY)
    reply = quantize("cpu")
    assert reply.verdict == "quantize:pass"
    assert list(tmp_path.rglob("cuda-started")) == [reply.scratch / "cuda-started"]


_TENSORRT_WITH_NO_GPU = """
__version__ = "10.9.0"
class Logger:
    WARNING = 2
    def __init__(self, severity): pass
def init_libnvinfer_plugins(logger, namespace): pass
def Builder(logger):
    raise TypeError("pybind11::init(): factory function returned nullptr")
"""


@pytest.mark.heavy
def test_a_tensorrt_that_cannot_start_is_not_the_models_fault(quantize, tmp_path):
    """ModelOpt parses the model with any TensorRT that it finds, even to calibrate on the CPU."""
    (tmp_path / "tensorrt.py").write_text(_TENSORRT_WITH_NO_GPU)
    reply = quantize("cpu")
    assert (reply.verdict, "factory function" in reply.said) == ("quantize:error", True)


@pytest.mark.parametrize(
    "said",
    [
        "TensorRT custom-layer inspection requires a usable CUDA device and TensorRT runtime.",
        "Cannot inspect custom ONNX operators without a usable TensorRT runtime and CUDA device",
    ],
)
def test_modelopt_0_49s_own_words_for_that_are_no_fail_either(said):
    assert classify_error(said).fields["status"] == "error"
