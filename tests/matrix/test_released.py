"""`released/` is the matrix and a lock of each platform, as commit ed4d70e has them. Never edit it."""

import json

import pytest
import yaml

from driving import ROOT
from trtmatrix.environments.locks import written_lock
from trtmatrix.matrix.load import load_matrix

RELEASED = ROOT / "tests/matrix/released"


@pytest.fixture(scope="module")
def matrix():
    return load_matrix(RELEASED / "matrix.yaml")


def test_a_released_matrix_opens_whole(matrix):
    typed = yaml.load((RELEASED / "matrix.yaml").read_bytes(), yaml.BaseLoader)
    assert {name: each.spec.tools for name, each in matrix.environments.items()} == {
        name: each["tools"] for name, each in typed["environments"].items()
    }
    assert list(matrix.scenarios) == list(typed["scenarios"])
    assert len(matrix.combinations) == len(typed["combinations"])
    assert matrix.scenarios["vit-int8"].quantize.exclude_ops == ("Resize",)


@pytest.mark.parametrize("name", ["trt-rtx-1.7", "x86-trt-8.4", "jetpack-5.1.2"])
def test_a_released_lock_is_still_current_and_whole(matrix, name):
    _, header, *requirements = (RELEASED / "images/locks" / f"{name}.txt").read_text().splitlines()
    lock = written_lock(matrix.environments[name])
    assert json.loads(header.partition(":")[2]).items() <= lock.header.model_dump(mode="json").items()
    assert lock.requirements.splitlines() == requirements
