from types import SimpleNamespace

import pytest

from trtmatrix.environments.images import ImageRecipe, apply_mirror
from trtmatrix.environments.locks import written_lock
from trtmatrix.execution.host import Machine
from trtmatrix.execution.runners.base import HostUnsupported, check_gpu
from trtmatrix.execution.runners.docker import hosts
from trtmatrix.execution.runners.docker.hosts import check_board, check_gpu_before_pull
from trtmatrix.facts.containers import find_container, find_system
from trtmatrix.facts.versions import agree
from trtmatrix.probe.hardware import l4t_in


def fitting(bundled, prefix, check):
    names = []
    for name, environment in bundled.environments.items():
        try:
            check(environment.spec)
        except HostUnsupported:
            continue
        names += [name.removeprefix(prefix)] * name.startswith(prefix)
    return names


@pytest.mark.parametrize(
    ("release", "jetpacks"),
    [
        ("# R32 (release), REVISION: 7.4, GCID: 1", ["4.6.1"]),
        ("# R32 (release), REVISION: 6.1, GCID: 1", []),
        ("# R35 (release), REVISION: 6.0, GCID: 1", ["5.1.2"]),
        ("# R36 (release), REVISION: 3.0, GCID: 1\n# KERNEL_VARIANT: oot", ["6.0"]),
        ("# R36 (release), REVISION: 5.0, GCID: 1", ["6.2"]),
        ("# R39 (release), REVISION: 2.1, GCID: 1", ["7.2"]),
        ("", []),
    ],
)
def test_a_board_runs_the_jetpack_of_its_own_line(bundled, release, jetpacks):
    assert (
        fitting(bundled, "jetpack-", lambda spec: check_board(spec, "it", "aarch64", l4t_in(release)))
        == jetpacks
    )


@pytest.mark.parametrize(
    ("capability", "cuda", "releases"),
    [
        ("6.1", "12.2", ["8.4", "8.5", "8.6"]),
        ("8.6", "11.4", ["8.4", "8.5", "8.6", "10.0"]),
        ("8.9", "12.2", ["8.5", "8.6", "10.0", "10.3", "10.9"]),
        ("12.0", "13.0", ["10.9", "10.16", "11.4"]),
    ],
)
def test_the_gpu_and_driver_decide_which_tensorrt_runs(bundled, capability, cuda, releases):
    machine = Machine(
        os="", machine="x86_64", cpu="", features=None, memory=1, gpu="G", capability=capability, cuda=cuda
    )
    assert fitting(bundled, "x86-trt-", lambda spec: check_gpu(spec, "it", machine)) == releases


def test_mirrors_stand_in_for_registries():
    mirrors = {"nvcr.io": "lan:5000/nvcr", "docker.io": "lan:5000"}
    references = ["nvcr.io/nvidia/tensorrt:1", "ubuntu:24.04", "nvidia/cuda:1", "ghcr.io/a/b"]
    assert [apply_mirror(each, mirrors) for each in references] == [
        "lan:5000/nvcr/nvidia/tensorrt:1",
        "lan:5000/library/ubuntu:24.04",
        "lan:5000/nvidia/cuda:1",
        "ghcr.io/a/b",
    ]


def test_an_old_driver_is_named_with_the_one_that_is_needed(bundled):
    machine = Machine(
        os="",
        machine="",
        cpu="",
        features=None,
        memory=1,
        gpu="G",
        capability="8.6",
        cuda="12.2",
        driver="535.54",
    )
    with pytest.raises(HostUnsupported, match=r"needs driver 580 or later for CUDA 13; it has 535\.54"):
        check_gpu(bundled.environments["x86-trt-10.16"].spec, "it", machine)


def server(gpu, driver, cuda):
    return Machine(
        os="",
        machine="",
        cpu="",
        features=None,
        memory=1,
        gpu=gpu,
        capability="8.0",
        cuda=cuda,
        driver=driver,
    )


@pytest.mark.parametrize(
    ("gpu", "driver", "cuda", "pulled"),
    [
        ("NVIDIA A100-SXM4-40GB", "535.183.01", "12.2", ["10.16", "11.4"]),
        ("NVIDIA A100-SXM4-40GB", "560.35.03", "12.6", []),
        ("NVIDIA GeForce RTX 3090", "535.183.01", "12.2", []),
    ],
)
def test_cuda_13_is_pulled_where_forward_compatibility_may_serve(bundled, gpu, driver, cuda, pulled):
    machine = server(gpu, driver, cuda)
    found = fitting(bundled, "x86-trt-", lambda spec: check_gpu_before_pull(spec, "it", machine))
    assert found == ["8.4", "8.5", "8.6", "10.0", "10.3", "10.9", *pulled]


@pytest.mark.parametrize("serves", [True, False])
def test_forward_compatibility_counts_only_if_a_container_shows_it(bundled, monkeypatch, serves):
    old, started = server("NVIDIA A100", "535.183.01", "12.2"), []
    new = old.model_copy(update={"cuda": "13.2"} if serves else {"gpu": None})
    engine = type(
        "Engine", (), {"where": "it", "image": lambda *_: {"Config": {"Env": ["LD_LIBRARY_PATH=/a"]}}}
    )()
    docker = hosts.DockerHosts({}, None, required=True)
    docker.engine_for = lambda spec: engine
    docker.builder = lambda spec: SimpleNamespace(provide=lambda image: ("built", "base"))
    docker._inspect_machine = lambda engine, built, image, variables: new if variables else old
    monkeypatch.setattr(hosts, "ContainerConnection", lambda *arguments: started.append(arguments[-1]))
    environment = bundled.environments["x86-trt-10.16"]
    image = ImageRecipe(environment.name, environment.spec, written_lock(environment))
    if serves:
        docker.runner(image).connect("tensorrt", 1)
        assert started == [{"LD_LIBRARY_PATH": "/usr/local/cuda/compat/lib.real:/usr/local/cuda/compat:/a"}]
    else:
        with pytest.raises(HostUnsupported, match="needs driver 580 or later"):
            docker.runner(image)


def test_an_image_that_cannot_open_the_gpu_does_not_speak_for_the_others(bundled):
    card = server("NVIDIA GeForce RTX 3090", "470.256.02", "11.4")
    views = {"x86-trt-8.6": card.model_copy(update={"gpu": None}), "x86-trt-8.4": card}
    engine = type("Engine", (), {"where": "it", "here": False})()
    docker = hosts.DockerHosts({}, None, required=True)
    docker.engine_for = lambda spec: engine
    docker.builder = lambda spec: SimpleNamespace(provide=lambda image: ("built", "base"))
    docker._inspect_machine = lambda engine, built, image, variables: views[image.name]
    blind, other = (
        ImageRecipe(each.name, each.spec, written_lock(each)) for each in map(bundled.environments.get, views)
    )
    with pytest.raises(HostUnsupported, match="none that CUDA can open"):
        docker.runner(blind)
    assert docker.runner(other).machine == card


def test_an_error_is_read_from_either_key_of_dockers_events():
    events = [{"error": "old"}, {"errorDetail": {"message": "new"}}, {"status": "Downloading"}]
    assert list(map(hosts._error_in, events)) == ["old", "new", None]


def test_each_ngc_base_holds_what_its_environment_says(bundled):
    prefix = "nvcr.io/nvidia/tensorrt:"
    specs = [each.spec for each in bundled.environments.values() if (each.spec.base or "").startswith(prefix)]
    assert specs
    for spec in specs:
        month = spec.base.removeprefix(prefix).removesuffix("-py3")
        container = find_container(month)
        assert agree(container.tensorrt, spec.tools["tensorrt"]), month
        assert agree(container.cuda, spec.cuda), month
        assert agree(container.cudnn or spec.cudnn, spec.cudnn), month
        assert find_system(container).python == spec.python, month


@pytest.mark.parametrize(
    ("error", "advised"),
    [
        ("failed to export image: NotFound: content digest sha256:0a1b: not found", True),
        ("failed to export image: no match for platform in manifest sha256:0a1b: not found", True),
        ("failed to export image: no space left on device", False),
    ],
)
def test_a_multi_platform_base_that_the_legacy_builder_cannot_copy_onto_gets_advice(error, advised):
    said = hosts._explain_build_failure("Step 3/5 : COPY packages /opt/trtmatrix\n", error)
    assert (said.startswith(error), "give --base the digest" in said) == (True, advised)
