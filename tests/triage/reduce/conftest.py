import json
from typing import NamedTuple

import onnx
import pytest
from typer.testing import CliRunner

from making import save
from trtmatrix.cli.app import app_for


class Reduced(NamedTuple):
    told: dict
    model: onnx.ModelProto | None

    @property
    def operators(self):
        return self.told["operators"]

    @property
    def cause(self):
        return self.told["reduced"]["cause"]["id"]


@pytest.fixture(scope="module")
def shared(new_trtmatrix):
    return new_trtmatrix()


@pytest.fixture
def invoke(shared, tmp_path, monkeypatch):
    """The command in this process, which spares importing onnx for each test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRTMATRIX_CACHE", str(shared.cache))

    def call(*arguments, code=0):
        result = CliRunner().invoke(app_for(arguments[:1]), list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return call


@pytest.fixture
def reduce(invoke, tmp_path):
    def call(model, *arguments, on="trt-rtx-1.7", code=0, valid=True):
        path = model if isinstance(model, type(tmp_path)) else save(model, tmp_path / "private-net.onnx")
        result = invoke("reduce", path, "--on", on, "-o", "out/small.onnx", "--json", *arguments, code=code)
        told = json.loads(result.stdout)
        assert not [note for note in told["notes"] if "could not be measured" in note]
        if told["output"] and valid:
            onnx.checker.check_model(told["output"], full_check=True)
        return Reduced(told, onnx.load(told["output"]) if told["output"] else None)

    return call
