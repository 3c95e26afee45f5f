from types import SimpleNamespace

import pytest

from trtmatrix.commands.check import CheckArgs, predict_scenarios
from trtmatrix.deployment.devices import read_devices
from trtmatrix.errors import BadInput
from trtmatrix.execution import host
from trtmatrix.execution.host import name_module, read_board
from trtmatrix.execution.runners.docker import hosts
from trtmatrix.facts.gpus import format_sm, parse_build_target
from trtmatrix.knowledge.lookup.terms import list_terms
from trtmatrix.knowledge.predict.targets import parse_gpu
from trtmatrix.matrix.plan import Selection
from trtmatrix.results.cell import Host


def names(matrix, text, *on):
    (device,) = read_devices([text], matrix, Selection(on))
    return [candidate.name for candidate in device.candidates]


def test_a_jetson_has_only_its_own_jetpacks_and_never_tensorrt_rtx(bundled):
    assert {name[:9] for name in names(bundled, "Xavier NX")} == {"jetpack-4", "jetpack-5"}
    orin = names(bundled, "Jetson Orin Nano")
    assert (orin[0], "jetpack-5.1" in orin, "jetpack-7.1" in orin) == ("jetpack-7.2", False, False)


def test_a_card_has_the_releases_that_take_it_and_an_rtx_card_one_tensorrt_rtx(bundled):
    blackwell = names(bundled, "RTX 5090")
    assert (blackwell[0], blackwell[-1], "x86-trt-10.7" in blackwell) == (
        "x86-trt-10.16",
        "trt-rtx-1.7",
        False,
    )
    assert [name for name in blackwell + names(bundled, "H100") if "rtx" in name] == ["trt-rtx-1.7"]
    assert "x86-trt-10.5" not in names(bundled, "V100")


@pytest.mark.parametrize("spelling", ["jetpack-6.2", "JetPack 6.2", " jp6.2 ", "6.2", "JETPACK_6.2"])
def test_an_environment_is_taken_as_people_write_it(bundled, spelling):
    assert names(bundled, f"orin  nx @{spelling}") == ["jetpack-6.2"]


def test_a_series_a_pin_and_on_choose_environments_too(bundled):
    assert names(bundled, "Orin@JetPack 6")[:2] == ["jetpack-6.2", "jetpack-6.0"]
    assert names(bundled, "Orin@TensorRT 8.6") == names(bundled, "Orin@8.6.2") == ["jetpack-6.0"]
    assert names(bundled, "T4@TensorRT 8.6.1") == ["x86-trt-8.6"]
    assert names(bundled, "T4@tensorrt-rtx==1.5.0.114") == ["tensorrt-rtx==1.5.0.114"]
    assert names(bundled, "T4", "jetpack-6.1,x86-trt-10.3") == ["x86-trt-10.3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Orin NX@trt-rtx-1.7", "is a Jetson, and trt-rtx-1.7 is no TensorRT that it can have"),
        ("RTX 4090@jetpack-6.2", "is a card"),
        ("RTX 4090@ort-1.32", "is no TensorRT"),
        ("Orin@jetpak-6.2", 'Did you mean "jetpack-6.2"'),
        ("Orin@", "takes DEVICE or DEVICE@ENVIRONMENT"),
        ("Voodoo 2", "unknown GPU"),
    ],
)
def test_a_device_that_cannot_have_the_environment_is_refused(bundled, text, message):
    with pytest.raises(BadInput, match=message):
        names(bundled, text)


def test_every_name_that_lookup_has_for_a_device_is_the_same_device_in_the_other_commands():
    words = [(term, word) for term in list_terms() if term.key == "device" for word in term.words]
    assert len(words) > 100
    for term, word in words:
        (device,) = read_devices([word], None, Selection())
        assert device.gpu.capability == parse_gpu(term.value).capability, word
        if not device.gpu.module:
            assert parse_build_target(word) == format_sm(device.gpu.capability), word


@pytest.mark.parametrize(
    ("asked", "gpu", "capability", "same"),
    [
        ("4090", "NVIDIA GeForce RTX 4090", "8.9", True),
        ("A100", "NVIDIA A100-SXM4-80GB", "8.0", True),
        ("sm89", "NVIDIA L4", "8.9", True),
        ("Orin", "Orin", "8.7", True),
        ("RTX 4090", "NVIDIA GeForce RTX 4090 Laptop GPU", "8.9", False),
        ("RTX 3060", "NVIDIA GeForce RTX 3060 Ti", "8.6", False),
        ("T4", "NVIDIA GeForce RTX 2080", "7.5", False),
        ("Orin Nano", "Orin", "8.7", False),
        ("sm86", "NVIDIA L4", "8.9", False),
        ("Orin 64GB", "Orin", "8.7", False),
        ("RTX 3060 8GB", "NVIDIA GeForce RTX 3060", "8.6", False),
        ("RTX 4060 Ti 16GB", "NVIDIA GeForce RTX 4060 Ti", "8.9", False),
        ("RTX 4090 Laptop", "NVIDIA GeForce RTX 4090", "8.9", False),
        ("RTX 4090 Laptop", "NVIDIA GeForce RTX 4090 Laptop GPU", "8.9", True),
        ("RTX 2080", "GeForce RTX 2080 with Max-Q Design", "7.5", False),
        ("A100 80GB", "NVIDIA A100-SXM4-80GB", "8.0", True),
        ("A100 40GB", "NVIDIA A100-SXM4-80GB", "8.0", False),
        ("A100", "NVIDIA A100-SXM4-40GB MIG 1g.5gb", "8.0", False),
        ("A10", "NVIDIA A10-4Q", "8.6", False),
        ("H100", "NVIDIA H100 80GB HBM3", "9.0", True),
        ("H100 PCIe", "NVIDIA H100 80GB HBM3", "9.0", False),
        ("GTX 970", "GeForce GTX 970", "5.2", True),
        ("GTX 970", "Tesla M40", "5.2", False),
        ("TX2", "NVIDIA Tegra X2", "6.2", False),  # It may be a TX2 NX.
    ],
)
def test_only_that_very_card_is_the_same_device(asked, gpu, capability, same):
    (device,) = read_devices([asked], None, Selection())
    assert device.is_same(Host(gpu=gpu, capability=capability)) is same


@pytest.fixture
def is_this_board(tmp_path):
    """Whether a name means this host, which has that device tree and so many GiB for Linux."""

    def ask(name, model, compatible="", memory=7.4):
        tree = tmp_path / "proc/device-tree"
        tree.mkdir(parents=True, exist_ok=True)
        (tree / "model").write_text(f"{model}\0")
        (tree / "compatible").write_text("".join(f"nvidia,{each}\0" for each in compatible.split()))
        (device,) = read_devices([name], None, Selection())
        module = name_module(read_board(tmp_path), int(memory * 2**30))
        return device.is_same(Host(gpu="Tegra", capability=device.gpu.capability, module=module))

    return ask


@pytest.mark.parametrize(
    ("model", "compatible", "module", "sibling"),
    [
        ("Jetson-AGX", "jetson-xavier tegra194", "AGX Xavier", "Xavier NX"),
        ("A carrier", "p3509-0000-a00+p3668-0000-a01 tegra194", "Xavier NX", "AGX Xavier"),
        ("A carrier", "p3737-0000+p3701-0005 p3701-0005 tegra234 tegra23x", "AGX Orin", "Orin NX"),
        ("A carrier", "p3768-0000+p3767-0005-super p3767-0005 tegra234", "Orin Nano", "Orin NX"),
        ("NVIDIA Orin Nano Developer Kit", "p3768-0000+p3767-0000 tegra234", "Orin NX", "Orin Nano"),
        ("NVIDIA Orin NX Developer Kit", "tegra234", "Orin NX", "Orin Nano"),
        ("NVIDIA Jetson AGX Thor Developer Kit", "p4071-0000+p3834-0000 tegra264", "T4000", "AGX Thor"),
        ("quill", "quill tegra186", "TX2", "TX2 NX"),
        ("lanai", "p3509-0000+p3636-0001 tegra186", "TX2 NX", "TX2"),
        ("A carrier", "jetson-cv tegra210", "TX1", "Nano"),
    ],
)
def test_a_module_is_known_whatever_the_board_is_called(is_this_board, model, compatible, module, sibling):
    assert is_this_board(module, model, compatible)
    assert not is_this_board(sibling, model, compatible)


@pytest.mark.parametrize(
    ("model", "memory", "same", "other"),
    [
        ("NVIDIA Orin Nano Developer Kit", 6.3, "Orin Nano 8GB", "Orin Nano 4GB"),
        ("NVIDIA Orin Nano Developer Kit", 3.4, "orin_nano_4gb", "OrinNano8GB"),
        ("NVIDIA Orin NX Developer Kit", 15.3, "Orin NX 16 GB", "Orin NX 8G"),
        ("NVIDIA Jetson AGX Orin Developer Kit", 61.4, "AGX Orin", "AGX Orin 32GB"),
        ("NVIDIA Jetson AGX Orin Developer Kit", 29.9, "Orin 32GB", "Orin 64GB"),
        ("NVIDIA Jetson Nano Developer Kit", 3.9, "Jetson Nano 4GB", "Jetson Nano 2GB"),
        ("Jetson TX2", 7.7, "TX2 8GB", "TX2 4GB"),
    ],
)
def test_a_size_in_the_name_must_be_the_boards(is_this_board, model, memory, same, other):
    assert is_this_board(same, model, memory=memory)
    assert not is_this_board(other, model, memory=memory)


@pytest.mark.parametrize("here", [True, False])
def test_a_board_that_drives_another_does_not_take_it_for_itself(tmp_path, monkeypatch, here):
    seen = {"os": "", "machine": "aarch64", "cpu": "", "features": None, "memory": 7 << 30, "l4t": "36.4.3"}
    seen |= {"gpu": "Orin", "capability": "8.7"}
    monkeypatch.setattr(host.hardware, "describe", lambda: seen)
    monkeypatch.setattr(host, "read_board", lambda: host.Board("NVIDIA Orin Nano Developer Kit", "tegra234"))
    monkeypatch.setattr(hosts, "this_machine", host.this_machine.__wrapped__)
    engine = SimpleNamespace(here=here, l4t="36.4.3", info={"OperatingSystem": ""})
    measured_on = host.Machine.model_validate(seen | hosts._host_details(engine, seen)).host
    (device,) = read_devices(["Orin Nano 8GB"], None, Selection())
    assert device.is_same(measured_on) is here


def test_a_chip_alone_names_no_module(is_this_board):
    assert not is_this_board("Nano", "A carrier", "tegra210")


def test_check_for_two_cards_fails_where_either_fails():
    def verdicts(*devices):
        args = CheckArgs(["builtin:convnet"], precisions=["fp8"], devices=devices)
        return {each.environment: each.verdict for each in predict_scenarios(args, print)[0]["convnet"]}

    assert verdicts("RTX 4090@10.9") == {"x86-trt-10.9": "no-known-obstacle"}
    assert verdicts("RTX 4090@10.9", "RTX 3090@10.9", "Orin@6.2") == {
        "x86-trt-10.9": "fails",
        "jetpack-6.2": "fails",
    }
