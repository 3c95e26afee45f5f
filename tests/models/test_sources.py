import os

import pytest

from trtmatrix.errors import BadInput
from trtmatrix.models.read import read_model
from trtmatrix.models.sources import locate, name_models


def test_names_are_stems_with_folders_where_they_collide(tmp_path):
    for name in ("a/model.onnx", "b/model.onnx", "b/Other.ONNX", "b/._model.onnx", "b/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    arguments = [str(tmp_path), str(tmp_path / "a/model.onnx"), "hf:owner/repo/onnx/net.onnx"]
    assert sorted(name_models(arguments)) == ["Other", "a/model", "b/model", "net"]


def test_a_misspelt_file_gets_a_suggestion(tmp_path):
    (tmp_path / "resnet.onnx").touch()
    with pytest.raises(BadInput, match=r'no such file. Did you mean "resnet\.onnx"'):
        name_models([str(tmp_path / "resent.onnx")])


@pytest.mark.parametrize("source", ["hf:owner/repo", "hf:owner/repo/../x.onnx", "builtin:convent"])
def test_a_malformed_source_is_refused(tmp_path, source):
    with pytest.raises(BadInput):
        locate(source, tmp_path, print)


def test_a_second_use_of_a_built_in_model_does_not_disturb_the_first(tmp_path):
    path = locate("builtin:nonzero", tmp_path, print)
    os.utime(path, (0, 0))
    model = read_model(path, tmp_path)
    locate("builtin:nonzero", tmp_path, print)
    assert not model.changed()
