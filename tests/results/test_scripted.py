"""Results that a user's script wrote, with few fields."""

import json

import pytest

from trtmatrix.errors import BadInput
from trtmatrix.knowledge.cell_causes import with_fresh_causes
from trtmatrix.results import store
from trtmatrix.results.diff import diff


@pytest.fixture
def read(tmp_path):
    def read(**fields):
        cell = {"scenario": "net", "environment": "orin", "tool": "tensorrt", "status": "pass"} | fields
        (tmp_path / store.FILE).write_text(json.dumps({"format": 1, "cells": [cell]}))
        return with_fresh_causes(store.read_cells(tmp_path), tmp_path)

    return read


def test_what_does_not_apply_may_be_null_or_left_out(read):
    (change,) = diff(read(message=None, host={"gpu": "Orin"}), read(status="fail", host={"gpu": "Orin"}))
    assert (change.kind, change.gpu) == ("regressed", "Orin")


def test_a_scripts_own_cause_stands_and_a_measured_cells_is_worked_out(read):
    def failing(cause, **fields):
        return read(status="fail", stage="build", cause={"id": cause, "group": "dtype"}, **fields)

    assert [change.kind for change in diff(failing("one"), failing("two"))] == ["changed"]
    assert diff(failing("one", inputs="a"), failing("two", inputs="a")) == []


def test_a_wrong_field_is_named(read):
    with pytest.raises(BadInput, match=r"cells\[0\]\.status: Input should be 'pass'"):
        read(status="failed")
