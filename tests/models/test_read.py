import gzip
import pickle
import zipfile

import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from making import adder, save, save_external, written
from trtmatrix.errors import BadInput
from trtmatrix.models.read import read_model

LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


def with_metadata(size, content):
    """As Ultralytics saves an engine."""
    return size.to_bytes(4, "little") + b'{"names": "%s"}' % (b"x" * (size - 13)) + content


@pytest.fixture
def read(tmp_path):
    return lambda path: read_model(path, tmp_path / "cache")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (LFS, "Git LFS pointer"),
        (b"", "is empty"),
        (pickle.dumps({"weight": 1}, protocol=2), "PyTorch checkpoint"),
        (gzip.compress(b"x", mtime=0), "gzip archive"),
        (b"\n<!DOCTYPE html>", "web page"),
        (b"ftrt" + bytes(20), "is a TensorRT engine"),
        (b"vtrt" + bytes(20), "is a TensorRT engine"),
        # A length of 0x208 starts as an ONNX file does.
        *((with_metadata(size, b"ftrt"), "is a TensorRT engine") for size in (20, 0x208, 70_000)),
        (with_metadata(20, b"vtrt"), "is a TensorRT engine"),
        (with_metadata(20, b"text"), "not an ONNX model"),
        (b"just text", "not an ONNX model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_model_is_named(read, tmp_path, content, words):
    (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(BadInput, match=words):
        read(tmp_path / "model.onnx")


def test_a_zipped_checkpoint_is_named(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "model.onnx", "w") as archive:
        archive.writestr("archive/data.pkl", b"")
    with pytest.raises(BadInput, match="is a PyTorch checkpoint"):
        read(tmp_path / "model.onnx")


@given(st.data())
def test_a_file_cut_anywhere_is_truncated(tmp_path_factory, data):
    whole, path = adder().SerializeToString(), tmp_path_factory.mktemp("cut") / "model.onnx"
    path.write_bytes(whole[: data.draw(st.integers(1, len(whole) - 1))])
    with pytest.raises(BadInput, match="truncated"):
        read_model(path, path.parent)


def test_the_digest_covers_external_data(read, tmp_path):
    path = save_external("convnet", tmp_path / "net.onnx")
    before, weights = read(path), tmp_path / "weights.bin"
    weights.write_bytes(b"\1" + weights.read_bytes()[1:-1] + b"\1")
    assert before.external == ("weights.bin",)
    assert read(path).digest != before.digest


@pytest.mark.parametrize(
    ("content", "words"), [(None, "is missing"), (b"1234", "is truncated"), (LFS, "LFS pointer")]
)
def test_faulty_external_data_is_named(read, tmp_path, content, words):
    path = save_external("convnet", tmp_path / "net.onnx")
    (tmp_path / "weights.bin").unlink()
    if content:
        (tmp_path / "weights.bin").write_bytes(content)
    with pytest.raises(BadInput, match=words):
        read(path)


@pytest.mark.parametrize("location", ["../weights.bin", "{folder}/weights.bin", "link.bin"])
def test_external_data_outside_the_folder_is_refused(read, tmp_path, location):
    model = onnx.load(save_external("convnet", tmp_path / "net.onnx"), load_external_data=False)
    for entry in (entry for tensor in model.graph.initializer for entry in tensor.external_data):
        if entry.key == "location":
            entry.value = location.format(folder=tmp_path)
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/link.bin").symlink_to(tmp_path / "weights.bin")
    (tmp_path / "inner/net.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(BadInput, match="outside the model's folder"):
        read(tmp_path / "inner/net.onnx")


def test_outputs_are_told_by_how_they_can_be_compared(read, tmp_path):
    kinds = {
        output.name: output.kind
        for name in ("detection-head", "nonzero")
        for output in read(save(name, tmp_path / "model.onnx")).outputs
    }
    assert kinds == {"boxes": "plain", "scores": "plain", "cells": "selected", "y": "filtered"}


@pytest.mark.parametrize(
    ("body", "output", "kind"),
    [
        ("a = ArgMax(x) y = Squeeze(a)", "int64[4]", "chosen"),
        ("y = Cast<to=2>(x)", "uint8[3,4]", "rounded"),
        (
            "r = Constant<value=float{0.5}>() t = Constant<value=bool{1}>() y = Dropout(x, r, t)",
            "float[3,4]",
            "random",
        ),
        (
            "r = Constant<value=float{0.5}>() t = Constant<value=bool{0}>() y = Dropout(x, r, t)",
            "float[3,4]",
            "plain",
        ),
    ],
)
def test_an_outputs_kind_follows_from_what_makes_it(read, tmp_path, body, output, kind):
    assert (
        read(save(written(f"(float[3,4] x) => ({output} y) {{ {body} }}"), tmp_path / "m.onnx"))
        .outputs[0]
        .kind
        == kind
    )


def test_a_nodes_doc_string_need_not_be_utf8(tmp_path):
    model, file = adder(), tmp_path / "net.onnx"
    model.graph.node[0].doc_string = "C:/Users/Jos?/net.py"
    file.write_bytes(model.SerializeToString().replace(b"Jos?", b"Jos\xe9"))
    assert [output.kind for output in read_model(file, tmp_path).outputs] == ["plain"]
