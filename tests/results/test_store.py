import pytest

from making import cell
from trtmatrix.errors import BadInput
from trtmatrix.results import store
from trtmatrix.results.require import meets


@pytest.mark.parametrize("status", ["skipped", "error"])
def test_a_measured_cell_outlives_a_skip_only_while_its_inputs_are_unchanged(status):
    measured, same, other = cell(inputs="a"), cell(status=status, inputs="a"), cell(status=status, inputs="b")
    (kept,) = store.updated([measured], [same])
    assert kept == cell(inputs="a", missed=f"{status}: ")
    assert store.updated([kept], [measured]) == [measured]
    assert store.updated([measured], [other]) == [other]
    assert store.updated([same], [measured]) == [measured]


def test_cells_that_the_matrix_no_longer_has_are_dropped():
    assert store.updated([cell("old"), cell("kept")], [cell("new")], [cell("new").key, cell("kept").key]) == [
        cell("new"),
        cell("kept"),
    ]


def test_fields_of_a_later_release_survive(tmp_path):
    store.write_cells(tmp_path, [cell(later={"x": 1})], [], tmp_path)
    assert store.read_cells(tmp_path)[0].model_dump()["later"] == {"x": 1}


def test_only_our_own_unused_logs_are_removed(tmp_path):
    ours, theirs = tmp_path / store.log_name("0" * 64), tmp_path / "notes.txt"
    ours.parent.mkdir()
    ours.touch()
    theirs.touch()
    store.write_cells(tmp_path, [], [cell(log=store.log_name("0" * 64)), cell(log="notes.txt")], tmp_path)
    assert (ours.exists(), theirs.exists()) == (False, True)


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 1, "cells": [{}]}', '{"format": 2, "cells": []}'])
def test_a_file_that_cannot_be_read_is_refused(tmp_path, text):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(BadInput, match=r"results\.json"):
        store.read_cells(tmp_path)


@pytest.mark.parametrize(
    ("found", "stage", "expect", "met"),
    [
        (cell(), "build", {}, True),
        (cell(), "run", {}, False),
        (cell(status="fail"), "parse", {}, True),
        (cell(status="fail"), "build", {}, False),
        (cell(status="skipped", stage=None), "parse", {}, False),
        (cell(environment="ort-1.18", status="fail", stage="run"), "build", {}, True),
        (cell(environment="ort-1.18", status="fail", stage="parse"), "build", {}, False),
        (cell(status="fail"), "build", {"trt-*": "build:fail"}, True),
        (cell(status="fail"), "build", {"*": "fail", "trt-rtx-1.7": "pass"}, False),
        (cell(status="crash"), "build", {"*": "fail"}, False),
    ],
)
def test_require(found, stage, expect, met):
    assert meets(found, stage, expect) is met
