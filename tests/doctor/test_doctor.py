import json
import sys
from dataclasses import replace

import pytest

from trtmatrix.doctor import DockerStatus, ObservedHost, diagnose, observe_host
from trtmatrix.report.doctor import print_diagnosis

GPU_PROVIDERS = ("TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider")
DOCKER = DockerStatus(version="27.5.1", runtimes=("nvidia", "runc"))
ORIN = ObservedHost(
    os="Ubuntu 22.04",
    machine="aarch64",
    board="NVIDIA Jetson Orin NX Engineering Reference Developer Kit",
    l4t="36.4.3",
    gpu="Orin",
    capability="8.7",
    driver_cuda="12.6",
    cuda=("12.6",),
    cudnn=("9.3.0",),
    python="3.10.12",
    tools={"tensorrt": "10.3.0"},
    docker=DOCKER,
)
WORKSTATION = ObservedHost(
    os="Ubuntu 24.04",
    machine="x86_64",
    gpu="NVIDIA GeForce RTX 3090",
    capability="8.6",
    driver="570.124.06",
    driver_cuda="12.8",
    cuda=("12.8",),
    cudnn=("9.8.0",),
    python="3.12.3",
    tools={"tensorrt": "10.9.0.34", "onnxruntime": "1.22.0", "modelopt": "0.33.1"},
    providers=GPU_PROVIDERS,
    docker=DOCKER,
)


@pytest.fixture(autouse=True)
def no_docker(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/docker.sock")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        (ORIN, "stock"),
        (replace(ORIN, tools={"tensorrt": "10.7.0"}), "upgraded"),
        (replace(ORIN, l4t="36.9.0"), "unknown"),
        (replace(ORIN, python="3.12.3", tools={"tensorrt": "10.3.0", "onnxruntime": "1.32.0"}), "stock"),
        (WORKSTATION, "supported"),
        (replace(WORKSTATION, cuda=("11.8", "12.8", "13.0"), cudnn=("8.9.7", "9.8.0")), "supported"),
        (replace(WORKSTATION, driver="535.54", driver_cuda="12.2"), "supported"),
        (replace(WORKSTATION, gpu="NVIDIA Future", capability="15.0"), "unknown"),
        (replace(WORKSTATION, tools={"onnxruntime": "1.32.0"}, providers=GPU_PROVIDERS[2:]), "supported"),
        (ObservedHost(os="Debian", machine="x86_64", cuda=("11.8",), tools={"modelopt": "0.33.1"}), None),
    ],
)
def test_sound_hosts_and_unknown_ones_have_no_problem(host, status):
    found = diagnose(host)
    assert (found.status, found.problems) == (status, ())


@pytest.mark.parametrize("board", [ORIN.board, "A carrier of our own"])
def test_the_orin_that_had_no_kernel_image(board, capsys):
    tools = {"tensorrt": "10.0.0b6"}
    found = diagnose(replace(ORIN, board=board, l4t="36.2.0", cuda=("12.4",), cudnn=("9.1.0",), tools=tools))
    (problem,) = found.problems
    assert (found.jetpack, found.status, problem.basis) == ("6.0 DP", "known-to-fail", "reported")
    assert "stock" in {each.status for each in found.nearest}
    print_diagnosis(found, as_json=False)
    assert "tensorrt=10.3.0" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("host", "words"),
    [
        (replace(WORKSTATION, cuda=("11.8",)), "ModelOpt 0.33.1 needs CUDA 12"),
        (replace(WORKSTATION, cudnn=("8.9.7",)), "needs cuDNN 9"),
        (replace(WORKSTATION, driver_cuda="11.4"), "needs driver 525"),
        (replace(WORKSTATION, gpu="Tesla V100", capability="7.0"), "compute capability 7.5 or later"),
        (replace(WORKSTATION, gpu=None, capability=None, driver_cuda=None), "needs a GPU"),
        (
            replace(WORKSTATION, tools={"onnxruntime": "1.18.1", "modelopt": "0.33.1"}, providers=()),
            "1.22, not",
        ),
        (replace(ORIN, tools={}, faults={"tensorrt": "libnvdla_compiler.so is missing"}), "libnvdla"),
        (replace(ORIN, gpu=None, capability=None), "video and render"),
        (replace(ORIN, l4t="35.4.1"), "not built for JetPack 5"),
        (replace(ORIN, docker=replace(DOCKER, gpu_obstacle="has no nvidia runtime")), "no nvidia runtime"),
    ],
)
def test_what_does_not_fit_is_a_problem(host, words):
    assert any(words in each.text for each in diagnose(host).problems)


def test_a_boards_files_are_read(tmp_path, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    files = {
        "proc/device-tree/model": "NVIDIA Orin NX Developer Kit\0",
        "proc/device-tree/compatible": "nvidia,p3767-0000\0nvidia,tegra234\0",
        "usr/local/cuda-11.4/lib64/libcudart.so.11.0": "",
        "usr/local/cuda-11.4/lib64/libcudart.so.11.4.298": "",
        "usr/lib/aarch64-linux-gnu/libcudnn.so.8": "",
        "usr/lib/aarch64-linux-gnu/libcudnn.so.8.6.0": "",
        "wheels/nvidia_cuda_runtime_cu12-12.6.77.dist-info/METADATA": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "wheels"))
    host = observe_host(sys.executable, tmp_path)
    assert (host.board, host.soc) == ("NVIDIA Orin NX Developer Kit", "tegra234")
    assert (host.cuda, host.cudnn) == (("12.6", "11.4"), ("8.6.0",))
    (tmp_path / "proc/device-tree/model").write_text("A carrier of our own\0")
    assert diagnose(observe_host(sys.executable, tmp_path)).stack["device"] == "Orin NX"


def test_a_host_with_nothing_and_no_docker(bare_trtmatrix):
    found = json.loads(bare_trtmatrix("doctor", "--python", sys.executable, "--json").stdout)
    assert (found["host"]["tools"], found["problems"]) == ({}, [])
    assert "does not answer" in found["host"]["docker"]["fault"]
    assert "No tool is installed" in bare_trtmatrix("doctor", "--python", sys.executable).stdout
    assert "not a program" in bare_trtmatrix("doctor", "--python", "absent/python", code=2).stderr


def test_a_real_tool_is_found(bare_trtmatrix, installed):
    found = json.loads(bare_trtmatrix("doctor", "--python", installed("ort-1.22"), "--json").stdout)
    assert (found["host"]["tools"], found["problems"]) == ({"onnxruntime": "1.22.1"}, [])
