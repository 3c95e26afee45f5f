"""Disks that are full or read-only."""

import json
from dataclasses import replace

import pytest

from disks import small_disk
from driving import verdict
from making import adder, save

ON = "--on=trt-rtx-1.7"


@pytest.fixture
def disk(trtmatrix):
    with small_disk(trtmatrix.folder / "disk", 4 << 20) as disk:
        trtmatrix.program = (*disk.enter, *trtmatrix.program)
        yield disk


def test_a_full_or_read_only_cache_gives_no_verdict_and_leaves_none(trtmatrix, disk):
    (disk.outside / "environments").symlink_to(trtmatrix.cache / "environments")
    trtmatrix.cache = disk.path
    model = save(adder(), trtmatrix.folder / "net.onnx")
    # With nothing left the probe cannot start. With a little, its job has no room.
    for left in (0, 256 << 10):
        disk.fill(leaving=left)
        cell = trtmatrix.cell(model, ON, code=3)
        assert (cell["status"], "space" in cell["message"]) == ("error", True)
    disk.free()
    cell = trtmatrix.cell(model, ON)
    assert (verdict(cell), cell["cached"], trtmatrix.probes()) == ("build:pass", False, [])
    disk.make_read_only()
    assert f"{disk.path}, cannot be written: Read-only" in trtmatrix("run", model, ON, code=3).stderr


def test_full_results_and_keep_folders_stay_as_they_were(trtmatrix, disk):
    one, two = (save(adder(), trtmatrix.folder / f"{name}.onnx") for name in ("one", "two"))
    places = f"--out={disk.path}/out", f"--keep={disk.path}/kept"

    def held():
        return {file: file.read_bytes() for file in disk.outside.glob("*/**/*") if file.is_file()}

    trtmatrix.cell(one, ON, *places)
    before = held()
    disk.fill()
    done = trtmatrix("run", one, two, ON, *places, "--json", code=3)
    assert f"{disk.path}/out/results.json: No space left on device." in done.stderr
    assert ["No space left" in cell["message"] for cell in json.loads(done.stdout)["cells"]] == [True] * 2
    assert held() == before


def test_full_standard_streams_lose_no_results(trtmatrix, disk):
    def redirected(how):
        script = f'exec "$@" {how}'
        return replace(trtmatrix, program=(*disk.enter, "sh", "-c", script, "sh", *trtmatrix.program[-3:]))

    disk.fill()
    trtmatrix.variables["PYTHONUNBUFFERED"] = ""
    model, full = save(adder(), trtmatrix.folder / "net.onnx"), disk.path / "log"
    assert "standard output could not be written" in redirected(f">{full}")("run", model, ON, code=3).stderr
    assert [cell["status"] for cell in trtmatrix.stored()] == ["pass"]
    assert redirected(f"2>{full}").cell(model, ON)["status"] == "pass"
    assert "No space left" in redirected(f">{full}")("lookup", "jetpack=6.2", code=3).stderr
    redirected(">&- 2>&-")("lookup", "jetpack=6.2")
