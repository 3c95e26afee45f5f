"""The probe with real ONNX Runtimes: under old Pythons, and on providers that do not do the work."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from making import adder, save
from probing import PLUGINS, ask, feed, install_into, lacking, library
from trtmatrix.environments.locks import uv_command
from trtmatrix.execution.host import this_machine
from trtmatrix.models.read import read_model
from trtmatrix.probe.adapters import onnxruntime as adapter
from trtmatrix.probe.arrays import made_up
from trtmatrix.probe.job import JobEnded
from trtmatrix.scenarios.builder import GraphBuilder

INPUTS = [feed("x", [2, 8])]
OPTIONS = {"provider": "cpu", "optimize": True, "extra_outputs": "", "inputs": INPUTS, "keys": {}}
CPU, CUDA, TENSORRT = adapter.NAMES.values()
RELEASES = {
    "3.6": ("1.10.0", "numpy==1.19.5"),
    "3.8": ("1.16.3", "numpy==1.24.4"),
    "3.10": ("1.18.1", "numpy==1.26.4"),
    "3.12": ("1.32.0", "numpy==2.4.6"),
}


def find_python(version):
    found = subprocess.run(uv_command("python", "find", "--system", version), capture_output=True, text=True)
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    installs = pyenv.glob(f"versions/{version}.*/bin/python")
    for python in filter(None, [found.stdout.strip(), shutil.which(f"python{version}"), *installs]):
        with suppress(subprocess.CalledProcessError):  # A shim of pyenv's is on PATH even where it fails.
            script = "import sys; print(sys.executable)"
            return subprocess.check_output(
                [python, "-c", script], text=True, stderr=subprocess.DEVNULL
            ).strip()
    return lacking(f"Python {version} is not installed")


def old_enough(operator, *constants):
    graph = GraphBuilder(opset=13, ir_version=7)
    inputs = [graph.constant(each, np.float32) for each in constants]
    return graph.finish(graph.node(operator, graph.input("x", [2, 8]), *inputs), [2, 8])


@pytest.fixture(scope="module", params=RELEASES)
def runtime(request, tmp_path_factory):
    python, (release, numpy) = find_python(request.param), RELEASES[request.param]
    folder = tmp_path_factory.mktemp("packages")
    install_into(folder, python, "--no-deps", f"onnxruntime=={release}", numpy)
    return request.param, python, {"PYTHONPATH": str(folder)}


def test_the_probe_runs_under_each_python(runtime, tmp_path):
    version, python, variables = runtime

    def measure(model, **options):
        path = save(model, tmp_path / "model.onnx")
        return ask(python, "onnxruntime", tmp_path, path, OPTIONS | options, variables)

    reply = measure(old_enough("Add", [1]))
    assert reply.versions["python"].startswith(version + ".")
    assert reply.versions["onnxruntime"] == RELEASES[version][0]
    assert reply.verdict == "run:pass"
    assert np.array_equal(reply.outputs()["y"], [made_up(INPUTS, seed)["x"] + 1 for seed in range(4)])
    metrics = measure(old_enough("Relu"), time=True)["metrics"]
    assert all(
        metrics[name] > 0 for name in ("build_seconds", "peak_memory_bytes", "latency_ms", "control_ms")
    )
    assert measure(old_enough("custom::Rotate")).verdict == "parse:fail"
    assert measure(old_enough("Relu"), provider="tensorrt").verdict == "None:skipped"


_UNDER_EACH_PYTHON = """
import importlib, pkgutil, sys, types, numpy, onnxruntime, trtmatrix_probe as probe
from unittest import mock
sys.modules["onnx"] = mock.MagicMock()  # Only simulating and converting need it.
for module in pkgutil.walk_packages(probe.__path__, "trtmatrix_probe."):
    importlib.import_module(module.name)
options = onnxruntime.SessionOptions()
options.enable_profiling = True
session = onnxruntime.InferenceSession(sys.argv[1], options, providers=["CPUExecutionProvider"])
for _ in range(2):
    session.run(None, {"x": probe.nvinfer.running._host_array((2, 8), numpy.dtype("float32"))})
assert probe.adapters.onnxruntime._nodes_run(session.end_profiling()) == [("CPUExecutionProvider", "Relu")]
"""


def test_every_module_imports_and_each_releases_profile_is_read(runtime, tmp_path):
    _, python, variables = runtime
    (tmp_path / "trtmatrix_probe").symlink_to(Path(adapter.__file__).parents[1])
    command = [python, "-B", "-c", _UNDER_EACH_PYTHON, save(old_enough("Relu"), tmp_path / "model.onnx")]
    subprocess.run(command, cwd=tmp_path, env=os.environ | variables, check=True)


def test_a_provider_that_takes_no_node_does_not_pass(installed, tmp_path):
    """The Azure provider is in every CPU wheel, loads anywhere and runs nothing."""
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        f"sys.path.append({str(tmp_path / 'probe.zip')!r})\n"
        "from trtmatrix_probe.adapters import onnxruntime as adapter\n"
        "adapter.NAMES['cuda'] = 'AzureExecutionProvider'\n"
    )
    model, options = save(adder(), tmp_path / "model.onnx"), OPTIONS | {"provider": "cuda"}
    reply = ask(installed("ort-1.32"), "onnxruntime", tmp_path, model, options, {"PYTHONPATH": str(tmp_path)})
    assert reply.verdict == "run:fail"
    assert f"1 on {CPU} (Add)" in reply.said
    assert not (reply.scratch / "outputs.npz").exists()


@pytest.mark.heavy
@pytest.mark.skipif(this_machine().gpu is not None, reason="this host has a GPU")
@pytest.mark.parametrize(("version", "release"), [("3.8", "1.11.1"), ("3.10", "1.22.0")])
def test_a_gpu_wheel_with_no_gpu_is_skipped(tmp_path, version, release):
    python, packages = find_python(version), tmp_path / "packages"
    install_into(packages, python, "--no-deps", f"onnxruntime-gpu=={release}", RELEASES[version][1])
    model = save(old_enough("Relu"), tmp_path / "model.onnx")
    for provider in ("cuda", "tensorrt"):
        options = OPTIONS | {"provider": provider}
        reply = ask(python, "onnxruntime", tmp_path, model, options, {"PYTHONPATH": str(packages)})
        assert reply.verdict == "parse:skipped"


def job(model=None, plugins=(), log="", **options):
    options = {"provider": "tensorrt"} | options
    return SimpleNamespace(model=model, plugins=plugins, options=options, notes=[], log=lambda: log)


def test_the_tensorrt_providers_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain, quantized = save(adder(), tmp_path / "a.onnx"), save("qdq-symmetric-conv", tmp_path / "q.onnx")
    libraries = [str(library(PLUGINS / "announcing.c", tmp_path / name)) for name in ("a.so", "b.so")]

    def options(*arguments, **asked):
        (_, first), second = adapter.choose_providers(job(*arguments, **asked), [TENSORRT, CUDA, CPU])
        assert second == (CUDA, {})
        return first

    assert options(plain, precision="fp32", workspace=None, dla=None) == {}
    assert options(quantized) == {}
    assert "trt_int8_enable" in options(quantized, dla=0)
    assert options(plain, libraries, precision="fp16", workspace=4096, dla=0) == {
        "trt_fp16_enable": "True",
        "trt_dla_enable": "True",
        "trt_dla_core": "0",
        "trt_max_workspace_size": "4096",
        "trt_extra_plugin_lib_paths": ";".join(libraries),
    }
    with pytest.raises(JobEnded, match="DLA for FP16 and INT8 only"):
        options(plain, dla=0)


def profile(folder, *nodes):
    events = [
        json.dumps({"cat": "Node", "name": f"{index}_kernel_time", "args": {"op_name": op, "provider": by}})
        for index, (by, op) in enumerate(nodes)
    ]
    (folder / "profile.json").write_text("[\n" + ",\n".join(events * 4) + "\n]")
    return folder / "profile.json"


def test_nodes_that_fall_back_are_noted(tmp_path):
    asked = job()
    adapter.check_provider_ran(asked, profile(tmp_path, (TENSORRT, "TRTKernel"), (CUDA, "MemcpyToHost")))
    assert asked.notes == []
    adapter.check_provider_ran(asked, profile(tmp_path, (TENSORRT, "TRTKernel"), (CUDA, "NonZero")))
    assert asked.notes == [f"Some nodes fell back from {TENSORRT}: 1 on {CUDA} (NonZero)."]
    with pytest.raises(JobEnded, match="took none"):
        adapter.check_provider_ran(asked, profile(tmp_path, (TENSORRT, "MemcpyToHost"), (CPU, "Det")))
    with pytest.raises(JobEnded, match="did not use DLA"):
        adapter.check_provider_ran(
            job(dla=0, log="Try to use DLA core, but"), profile(tmp_path, (TENSORRT, "K"))
        )


@pytest.mark.parametrize(("core", "doubts"), [(0, 1), (1, 2)])
def test_a_pass_on_the_dla_says_what_onnx_runtime_leaves_open(tmp_path, core, doubts):
    asked = job(dla=core)
    adapter.check_provider_ran(asked, profile(tmp_path, (TENSORRT, "TRTKernel")))
    assert ("fallen back to the GPU" in asked.notes[0], len(asked.notes)) == (True, doubts)


def tensorrt_said(severity, text):
    """A line as in microsoft/onnxruntime#21001."""
    source = f"[{severity[0]}:onnxruntime:Default, tensorrt_execution_provider.h:84 log]"
    return f"\x1b[0;93m2024-06-14 11:34:30.389 {source} [2024-06-14 15:34:30 {severity:>7}] {text}\x1b[m\n"


NO_TACTIC = tensorrt_said(
    "ERROR", "Error Code 10: Internal Error (Could not find any implementation for node)"
)
NO_BUFFER = tensorrt_said("WARNING", "CUDA error 2 allocating 6370102777-byte buffer: out of memory")


@pytest.mark.parametrize(
    ("log", "status", "words"),
    [
        ("", "fail", "failed to create engine"),
        (NO_TACTIC, "fail", "failed to create engine"),
        (NO_BUFFER + NO_TACTIC, "out-of-memory", "allocating"),
        (
            tensorrt_said("ERROR", "Error Code 2: OutOfMemory (no further information)"),
            "out-of-memory",
            "Code 2",
        ),
        (
            NO_TACTIC + tensorrt_said("ERROR", "Cuda Runtime (no kernel image is available)"),
            "error",
            "kernel",
        ),
    ],
)
def test_the_machines_fault_is_read_from_tensorrts_log(log, status, words):
    with pytest.raises(JobEnded, match=words) as ended, adapter.calling_provider(job(log=log)):
        raise RuntimeError(
            "[ONNXRuntimeError] : 11 : EP_FAIL : TensorRT EP failed to create engine from network."
        )
    assert ended.value.fields["status"] == status


# Refuses as in microsoft/onnxruntime#13381, and otherwise runs on the CPU under the provider's name.
_AS_IF_WITH_TENSORRT = """
import os, sys, onnxruntime
TENSORRT, Session = "TensorrtExecutionProvider", onnxruntime.InferenceSession
start, end_profiling = Session.__init__, Session.end_profiling

def __init__(self, *arguments, providers):
    for flag in os.environ["NEEDED"].split():
        if f"trt_{flag}_enable" not in providers[0][1]:
            print(f"{flag} precision has been set for a layer or layer output, but {flag} is not configured"
                  " in the builder", file=sys.stderr, flush=True)
            raise RuntimeError("TensorRT EP could not build engine")
    if "trt_int8_enable" in providers[0][1] and "int8" not in os.environ["NEEDED"]:
        raise RuntimeError("Calibration failure occurred with no scaling factors detected")
    start(self, *arguments, providers=["CPUExecutionProvider"])

def renamed_profile(self):
    text = open(path := end_profiling(self)).read()
    open(path, "w").write(text.replace("CPUExecutionProvider", TENSORRT))
    return path

Session.__init__, Session.end_profiling = __init__, renamed_profile
Session.get_providers = lambda self: [TENSORRT]
onnxruntime.get_available_providers = lambda: [TENSORRT, "CPUExecutionProvider"]
"""


@pytest.mark.parametrize(
    ("needed", "verdict", "flags"),
    [
        ("", "run:pass", []),
        ("int8", "run:pass", ["int8"]),
        ("fp16 int8", "run:pass", ["fp16", "int8"]),
        ("int8 fp8", "parse:fail", ["int8"]),
    ],
)
def test_a_precision_flag_is_set_only_where_tensorrt_asks(installed, tmp_path, needed, verdict, flags):
    (tmp_path / "sitecustomize.py").write_text(_AS_IF_WITH_TENSORRT)
    model = save("qdq-symmetric-conv", tmp_path / "q.onnx")
    (given,) = read_model(model, tmp_path).inputs
    options = OPTIONS | {"provider": "tensorrt", "inputs": [feed(given.name, given.dims)]}
    variables = {"PYTHONPATH": str(tmp_path), "NEEDED": needed}
    reply = ask(installed("ort-1.32"), "onnxruntime", tmp_path, model, options, variables)
    assert reply.verdict == verdict
    assert [note.split()[3] for note in reply["notes"]] == [f"trt_{flag}_enable" for flag in flags]
    assert "int8 is not configured" not in (reply.scratch / "log.txt").read_text()
