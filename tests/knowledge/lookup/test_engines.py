"""Tests look-ups about engines. TensorRT's headers are made here, as NVIDIA's readers describe them."""

import json
import os
import shlex
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

import trtmatrix
from trtmatrix.errors import BadInput
from trtmatrix.facts.engines import engines, find_tag, find_tag_of
from trtmatrix.knowledge.lookup import engine_header
from trtmatrix.knowledge.lookup.engine_header import read_header
from trtmatrix.knowledge.lookup.engines import answer_engine

# The start of a real engine: TensorRT-RTX 1.7.1.116 built a ReLU for compute capabilities 7.5 and 8.9.
RTX_START = bytes.fromhex(
    "76747274000000000200000000000000640b020000000000010701747674727409000000000000000000000000000000"
    "000000000000000000000000000000004e474e45000000007000000000000000ee0a0200000000005448475700000000"
    "600b02000000000000000000000000007074727464000000da0a02000000000000000000028001000102800100070280"
    "01000102800100744e8001000780010000000000118001000f8001000980010000000000000000000880010000000000"
    "000000000880010000000000000000000780010000000000078001000000000007800100000000000780010000000000"
    "078001000000000007800100000000000780010000000000078001000000000007800100000000000780010008000000"
    "07800100000000000780010000020000"
)
RTX = RTX_START.ljust(133_988, b"\0")


def classic(version=(10, 16, 0, 72), capability=(8, 9), level=0, sections=(b"NGNE", b"THGW"), tag=240):
    """Return the real engine's first section behind TensorRT's header, by the cookbook's offsets."""
    archive = bytearray(RTX_START[0x70:])
    archive[4:8], archive[24:40:5], archive[48] = struct.pack("<I", tag), bytes(version), level
    archive[172], archive[180] = capability
    start = 32 + 24 * len(sections)
    head = struct.pack("<4sIQQ4B4s", b"ftrt", 0, len(sections), start + len(archive), *version, b"rtrt")
    return head + b"".join(struct.pack("<4s4xQQ", kind, start, len(archive)) for kind in sections) + archive


def old(safe_tag, tag):
    return struct.pack("<4sIIIQ", b"ptrt", safe_tag, tag, 0, 100) + bytes(100)


def wrap(engine):
    metadata = json.dumps({"version": "8.3.68", "names": {"0": "person"}}).encode()
    return len(metadata).to_bytes(4, "little", signed=True) + metadata + engine


@pytest.fixture
def save(tmp_path):
    def write(content, name="model.engine"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


def ask(text, file=None):
    answer = answer_engine([*([f"engine={file}"] if file else []), *shlex.split(text)])
    return answer.compatible, " ".join(reason.text for reason in answer.reasons)


def test_a_real_header_of_tensorrt_rtx_is_read(save):
    header = read_header(save(RTX))
    assert (header.rtx, header.version, header.capabilities) == (True, "1.7.1.116", ("7.5", "8.9"))


def test_a_header_of_tensorrt_is_read_also_behind_ultralytics_metadata(save):
    for content, wrapper in ((classic(level=1), None), (wrap(classic(level=1)), "8.3.68")):
        header = read_header(save(content))
        assert (header.version, header.tag, header.capabilities) == ("10.16.0.72", 240, ("8.9",))
        assert (header.hardware_level, header.ultralytics) == (1, wrapper)


def test_nothing_is_taken_from_a_section_with_another_layout(save):
    content = bytearray(classic())
    content[80 + 24] = 9
    header = read_header(save(content))
    assert (header.version, header.capabilities, header.hardware_level) == ("10.16.0.72", (), None)


@pytest.mark.parametrize(("content", "built"), [(old(0, 205), "TensorRT 8.2"), (old(43, 0), "TensorRT 8.0")])
def test_an_old_engine_is_known_by_its_tag(save, content, built):
    assert trtmatrix.lookup(engine=str(save(content))).facts[0].values["built_with"] == built


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"),
        (b"\x08\x08\x12\x07pytorch", "an ONNX model"),
        (b"PK\x03\x04" + bytes(40), "zip archive"),
        (b"\n<!DOCTYPE html>", "web page"),
        (b"hello", "it starts with 68 65 6c 6c 6f"),
        (b"ftrt", "truncated"),
        (RTX[:-1], "it has 133,987 bytes, and needs 133,988"),
        (wrap(RTX)[:-1], "truncated"),
        (wrap(b""), "truncated"),
        (old(0, 232)[:50], "truncated"),
        (b"ftrt" + b"\xff" * 100, "damaged"),
        (b"\x05\0\0\0{abcd" + RTX, "not JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_whole_engine_is_refused_with_its_kind(save, content, words):
    with pytest.raises(BadInput, match=words):
        read_header(save(content))


def test_a_folder_a_pipe_and_a_missing_file_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, words in (
        (".", "not a file"),
        ("pipe", "not a file"),
        ("none", "no such file"),
        ("a" * 300, ""),
    ):
        with pytest.raises(BadInput, match=words or None):
            read_header(tmp_path / name)


def test_a_large_engine_is_read_only_at_its_start(save, monkeypatch):
    path = save(classic())
    os.truncate(path, 1 << 30)
    reached = []
    real = engine_header._read
    monkeypatch.setattr(
        engine_header, "_read", lambda file, size: (real(file, size), reached.append(file.tell()))[0]
    )
    assert read_header(path).version == "10.16.0.72"
    assert reached[0] < 2 * engine_header.WINDOW_BYTES


@given(st.sampled_from([RTX_START, classic(), wrap(classic()), old(0, 205)]), st.data())
def test_a_damaged_header_gives_an_answer_or_a_message(tmp_path_factory, content, data):
    damaged = bytearray(content.ljust(140_000, b"\0"))
    for place, value in data.draw(st.lists(st.tuples(st.integers(0, 299), st.integers(0, 255)), max_size=4)):
        damaged[place] = value
    path = tmp_path_factory.getbasetemp() / "damaged.engine"
    path.write_bytes(damaged)
    try:
        assert ask("tensorrt=10.16 device=T4", path)[1]
    except BadInput as error:
        assert str(path) in str(error)  # noqa: PT017 (either outcome is right)


@pytest.mark.parametrize(
    ("question", "loads", "words"),
    [
        ("built-with=8.6.1.6 tensorrt=8.6.1.2", False, "not in 8.6.1.2"),
        ("built-with=8.6.1.6 tensorrt=8.6.1.6", True, "the same build"),
        ("built-with=8.6.1.6 tensorrt=8.6", None, "if all 4 numbers"),
        ("built-with=10.3 tensorrt=10.3", True, "if all 4 numbers"),
        ("built-with=8.2.1.8 jetpack=4.6.1", True, "the same build"),
        ("built-with=8.6.1.6 container=23.05", False, "NGC 23.05 has TensorRT 8.6.1.2"),
        ("built-with=10.4.0 triton=24.01", False, "8.6.1.6"),
        ("built-with=24.08 triton=2.49", True, "10.3.0.26"),
        ("built-with=10.3.0.26 deepstream=7.1", True, "DeepStream 7.1"),
        ("built-with=10.3.0.26 deepstream=7.1 device=OrinNX", False, "10.3.0.30"),
        ("built-with=10.3.0.26 container=24.08-igpu", None, "Name it with tensorrt="),
        ("built-with='JetPack 6.1' jetpack=6.2", True, "10.3.0.30"),
        ("built-with='JetPack 6.0' jetpack=6.2", False, "8.6.2.3"),
        ("built-with=10.7.0.23 jetpack=6.2 tensorrt=10.7.0.23", True, "the same build"),
        ("built-with=10.3 tensorrt=10.9", False, "built-as=version-compatible"),
        ("built-with=10.3 built-as=version-compatible tensorrt=10.9", True, "host code"),
        ("built-with=10.3 built-as=version-compatible tensorrt=11.1", True, "host code"),
        ("built-with=8.6.1 built-as=versionCompatible tensorrt=11.1", False, "from TensorRT 8 to 11"),
        ("built-with=10.3 built-as=version-compatible tensorrt=8.6", False, "the earlier 8.6"),
        ("built-with=10.9 built-as=version-compatible tensorrt=10.3", None, "is earlier"),
        ("built-with=8.5.3 built-as=version-compatible tensorrt=8.6", False, "came with 8.6"),
        ("built-on=T4 device=T4", True, "7.5"),
        ("built-on=RTX3090 device=RTX4090", False, "built-as=ampere+"),
        ("built-on=RTX3090 built-as=ampere+ device=RTX4090", True, "loads on both"),
        ("built-on=RTX3090 built-as=ampere+ device=T4", False, "T4 has 7.5"),
        ("built-on=T4 built-as=ampere+ device=A100", False, "8.0 or later"),
        ("built-with=8.6.1.6 built-on=A100 built-as=ampere+ device=RTX5090", False, "TensorRT 8.6"),
        ("built-on=RTX3090 device=RTX3060", None, "with a warning"),
        ("built-on=GTX970 device=GTX980", None, "with a warning"),
        ("built-on=RTX3090 built-as=same-capability device=RTX3060", True, "8.6"),
        ("built-with=10.3 built-on=RTX3090 built-as=same-capability device=RTX3060", False, "came with 10.9"),
        ("built-on=RTX4090 built-as=ampere+ device=OrinNX", False, "does not load on a Jetson"),
        ("built-on=RTX4090 jetpack=6.2", False, "does not load on a Jetson"),
        ("built-on=XavierNX device=OrinNX", False, "7.2"),
        ("built-on='Orin NX JetPack 6.1' jetpack=6.2 device=OrinNX", True, "the same build"),
        ("built-with=10.3.0.26 container=24.08 device=T4", None, "add built-on="),
        ("built-on='T4 Windows' device=T4 os=linux", False, "for Windows does not load on Linux"),
        ("built-with=10.3.0.26 built-on='T4 Windows' container=24.08", False, "on Linux"),
        ("built-on='T4 Ubuntu' device=T4 os=windows", False, "built-as=for-windows"),
        ("built-on='T4 Linux' built-as=for-windows device=T4 os=windows", True, "built for Windows"),
        ("built-with='RTX 1.6' tensorrt=10.16", False, "different formats"),
        ("built-with=10.16 tensorrt='RTX 1.6'", False, "different formats"),
        (
            "built-with=10.3.0.26 container=24.08 built-on=RTX3090 device=RTX3090 driver=470",
            False,
            "driver 560",
        ),
    ],
)
def test_an_engine_loads_or_not_by_how_it_was_built(question, loads, words):
    compatible, text = ask(question)
    assert (compatible, words in text) == (loads, True), text


@pytest.mark.parametrize(
    ("content", "question", "loads", "words"),
    [
        (classic(), "container=26.03 device=L4", True, "the same build"),
        (classic(), "container=26.03 device=A100", False, "A100 has 8.0"),
        (classic(level=1), "container=26.03 device=A100", True, "loads on both"),
        (classic(), "built-as=ampere+ device=A100", False, "A100 has 8.0"),
        (classic(), "tensorrt=11.0", False, "10.16.0.72"),
        (classic(sections=(b"NGNE", b"THGW", b"????")), "tensorrt=11.0", None, "lean runtime"),
        (classic(capability=(8, 7)), "device=T4", False, "built on a Jetson"),
        (wrap(classic()), "container=26.03", True, "tail -c +"),
        (wrap(classic()), "triton=26.03", False, "only Ultralytics skips it"),
        (old(0, 205), "jetpack=6.2", False, "TensorRT 8.2"),
        (old(0, 199), "jetpack=6.2", None, "Add built-with="),
        (RTX, "tensorrt='RTX 1.7.1.116' device=RTX4090", True, "7.5, 8.9"),
        (RTX, "tensorrt-rtx=1.6", False, "no other release"),
        (RTX, "device=RTX3090", False, "RTX3090 has 8.6"),
        (RTX, "jetpack=6.2", False, "different formats"),
    ],
    ids=lambda value: "" if isinstance(value, bytes | bytearray) else None,
)
def test_an_engine_loads_or_not_by_its_header(save, content, question, loads, words):
    compatible, text = ask(question, save(content))
    assert (compatible, words in text) == (loads, True), text


def test_the_command_that_cuts_off_the_metadata_leaves_the_engine(save):
    content = wrap(classic())
    first_byte = int(ask("triton=26.03", save(content))[1].partition("tail -c +")[2].split()[0])
    assert content[first_byte - 1 :] == classic()


@pytest.mark.parametrize("name", ["my  model.engine", "batch=1 fp16=yes.plan", "\ufb01le.trt"])
def test_a_files_name_is_taken_as_it_is(save, name):
    assert ask("device=L4", save(classic(), name))[0] is True


def test_the_ways_to_write_a_question_give_one_answer(save):
    path = save(classic())
    ways = [
        [f"engine={path}", "device=A100"],
        [str(path), "A100"],
        ["Engine", "=", str(path), "gpu", "=", "A100"],
    ]
    ways.append([f"engine='{path}' device=A100"])
    assert [answer_engine(way) for way in ways] == [trtmatrix.lookup(engine=str(path), device="A100")] * 4
    assert trtmatrix.lookup(built_with="v8.6.1.6-1+cuda12.0", tensorrt="8.6.1.2").compatible is False


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("built-with=", "has no value"),
        ("built-with=new", "is not one version"),
        ("built-with='JetPack 6'", "several builds"),
        ("built-with=10.3 built-with=10.4", "both 10.3 and 10.4"),
        ("built-on=4090 orin nx", "needs device="),
        ("built-with=10.3 orin nx", "needs a key"),
        ("built-on=Radeon", "unknown GPU"),
        ("built-with=10.3 built-as=ampere", 'Did you mean "ampere\\+"'),
        ("built-with=10.3 op=Relu", "does not go with an engine"),
        ("FILE built-with=10.3", "is from TensorRT 10.16.0.72"),
        ("FILE built-on=T4", "which T4 lacks"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(save, question, words):
    with pytest.raises(BadInput, match=words):
        ask(question.replace("FILE", f"engine={save(classic())}"))


def test_a_tag_and_its_releases_lead_to_each_other():
    assert (find_tag(236).releases, find_tag(239).releases, find_tag(1)) == ("8.6", "10.3 to 10.9", None)
    assert (find_tag_of("8.6.1.6").tag, find_tag_of("10.7").tag, find_tag_of("10")) == (236, 239, None)
    assert all(tag.sources or not tag.verified for tag in engines().tags)
