import ast
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from disks import small_disk
from driving import ROOT, Trtmatrix, wait_for


class Probe:
    def __init__(self, folder):
        self.folder = folder
        self.processes = Trtmatrix(folder, folder).probes
        command = [sys.executable, Path(__file__).with_name("misbehaving.py")]
        self.server = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        assert json.loads(self.server.stdout.readline())["versions"]["tool"] == "1"

    def send(self, deed, text="", disk=None, **limits):
        self.scratch = Path(tempfile.mkdtemp(dir=disk or self.folder))
        request = {
            "action": "measure",
            "model": "",
            "external": [],
            "data": None,
            "scratch": str(self.scratch),
        }
        request |= {
            "options": {"deed": deed, "text": text},
            "timeout": 60,
            "memory": 1 << 40,
            "isolated": False,
        }
        self.server.stdin.write(json.dumps(request | limits).encode() + b"\n")

    def __call__(self, *arguments, **limits):
        self.send(*arguments, **limits)
        return json.loads(self.server.stdout.readline())


@pytest.fixture
def probe(tmp_path):
    probe = Probe(tmp_path)
    with probe.server:
        yield probe


@pytest.mark.parametrize(
    ("deed", "limits", "status", "words"),
    [
        ("crash", {}, "crash", "SIGSEGV"),
        ("hang", {"timeout": 0.5}, "timeout", "--timeout"),
        ("eat", {"memory": 200 << 20}, "out-of-memory", "--memory"),
        ("daemon eats", {"memory": 120 << 20, "timeout": 20}, "out-of-memory", "--memory"),
        ("flood", {}, "error", "stopped after printing"),
        ("helper killed", {}, "error", "SIGKILL"),
        *(("signal", {"text": name}, "error", "from outside") for name in ("SIGKILL", "SIGINT", "SIGQUIT")),
        ("bug", {}, "error", "KeyError"),
    ],
)
def test_a_bad_job_has_a_status_and_a_stage_and_the_next_one_runs(probe, deed, limits, status, words):
    reply = probe(deed, **limits)
    assert (reply["status"], reply["stage"]) == (status, "build")
    assert words in reply["message"]
    wait_for(lambda: len(probe.processes()) == 1)
    assert probe("nothing")["status"] == "pass"


@pytest.mark.parametrize(
    ("text", "status"),
    [("unsupported", "fail"), ("std::bad_alloc", "out-of-memory"), ("No space left on device", "error")],
)
def test_only_the_tools_own_refusal_is_a_fail(probe, text, status):
    assert probe("raise", text)["status"] == status


def test_what_a_tool_prints_goes_to_its_log_and_not_the_channel(probe):
    assert probe("print")["status"] == "pass"
    assert (probe.scratch / "log.txt").read_text() == '{"status": "fail"}\n'


def test_small_jobs_share_a_child_and_an_isolated_one_does_not(probe):
    children = [probe("nothing", isolated=isolated)["notes"][0] for isolated in (False, False, True, False)]
    assert children[0] == children[1]
    assert len(set(children)) == 3


def test_a_crash_that_an_earlier_job_caused_is_not_this_ones(probe):
    probe("poison")
    reply = probe("nothing")
    assert (reply["status"], reply.get("unsteady")) == ("pass", None)


def test_memory_that_earlier_jobs_kept_is_not_this_ones(probe):
    assert [probe("hoard", memory=120 << 20)["status"] for _ in range(2)] == ["pass", "pass"]


def test_a_daemon_ends_with_a_job_that_passed(probe):
    assert probe("daemon", isolated=True)["status"] == "pass"
    assert len(probe.processes()) == 1


def test_a_fork_that_returns_does_not_answer_for_the_next_job(probe):
    assert [probe(deed)["status"] for deed in ("fork", "raise", "nothing")] == ["pass", "fail", "pass"]


def test_a_flooded_log_keeps_its_two_ends(probe):
    probe("flood")
    log = (probe.scratch / "log.txt").read_bytes()
    assert (log[:6], log[-5:], len(log) >> 20) == (b"first\n", b"last\n", 16)


@pytest.mark.parametrize("deed", ["fill", "fill and raise", "fill and abort", "fill and tidy"])
def test_what_a_tool_does_on_a_full_disk_is_no_verdict(probe, tmp_path, deed):
    with small_disk(tmp_path / "disk", 4 << 20) as disk:
        reply = probe(deed, "the model is damaged", disk=disk.outside)
    assert (reply["status"], "disk" in reply["message"]) == ("error", True)


def test_a_long_job_gives_signs_of_life_where_asked(probe):
    assert probe("hang", beat=0.1) == {}


def test_nothing_outlives_the_channel(probe):
    probe.send("hang")
    wait_for(lambda: len(probe.processes()) == 4)
    probe.server.stdin.close()
    assert wait_for(lambda: not probe.processes())


@pytest.mark.parametrize(
    "file", sorted((ROOT / "harness/trtmatrix/probe").rglob("*.py")), ids=lambda file: file.name
)
def test_the_probe_is_python_36_and_stands_alone(file):
    tree = ast.parse(file.read_text(), feature_version=(3, 6))
    names = [
        node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and not node.level
    ]
    names += [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    assert not {name.split(".")[0] for name in names} & {"trtmatrix", "dataclasses", "__future__"}
