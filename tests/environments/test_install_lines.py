"""How docs/gpu.md and nox install trtmatrix on a Jetson, for each board's Python and glibc."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from unittest.mock import Mock

import pytest

from driving import ROOT
from emulated_boards import NANO, aarch64_prefix, emulated_python
from trtmatrix.environments.locks import uv_command

# Each JetPack's Python, and the newest platform of uv's that its Ubuntu's glibc serves: 18.04 has 2.27.
BOARDS = {"4": ("3.6", "2_17"), "5": ("3.8", "2_31"), "6": ("3.10", "2_35"), "7": ("3.12", "2_39")}
JETPACKS = ["4", *(pytest.param(each, marks=pytest.mark.heavy) for each in "567")]


def install_line(jetpack):
    rows = re.findall(
        r"(?m)^\| JetPack ([\d, and]+) \| `(.* install .*)` \|$", (ROOT / "docs/gpu.md").read_text()
    )
    (line,) = (line for releases, line in rows if jetpack in releases)
    return shlex.split(line.rpartition("&&")[2])


def resolve(source, *options):
    command = uv_command("pip", "compile", "--quiet", "--no-header", source, *options)
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def assert_only_wheels(tmp_path, python, glibc, *options):
    board = f"--python-version={python}", f"--python-platform=aarch64-manylinux_{glibc}"
    (tmp_path / "chosen.txt").write_text(resolve("pyproject.toml", *board, *options))
    assert "onnx==" in resolve(tmp_path / "chosen.txt", "--no-deps", "--only-binary=:all:", *board)


@pytest.fixture(scope="module")
def nox_install():
    return runpy.run_path(ROOT / "noxfile.py")["_install"]


@pytest.mark.parametrize("jetpack", JETPACKS)
def test_an_install_line_takes_only_packages_with_wheels_for_the_board(tmp_path, jetpack):
    words, (python, glibc) = install_line(jetpack), BOARDS[jetpack]
    python = words[words.index("--python") + 1] if "--python" in words else python
    assert_only_wheels(
        tmp_path, python, glibc, "--extra=cluster", *["--only-binary=:all:"] * ("--no-build" in words)
    )


@pytest.mark.parametrize("jetpack", JETPACKS)
def test_nox_takes_only_packages_with_wheels_for_the_board(tmp_path, monkeypatch, nox_install, jetpack):
    (python, glibc), session = BOARDS[jetpack], Mock()
    monkeypatch.setattr(
        "platform.libc_ver", lambda: ("glibc", "2.27" if jetpack == "4" else glibc.replace("_", "."))
    )
    monkeypatch.chdir(ROOT)
    nox_install(session)
    options = [word for word in session.install.call_args.args if word != "--editable=."]
    assert ("--constraint=constraints.txt" in options) == (jetpack != "4")
    # docs/hardware.md has uv fetch Python 3.11 for JetPack 4 and 5.
    assert_only_wheels(tmp_path, "3.11" if jetpack in "45" else python, glibc, *options)


@pytest.mark.heavy
def test_what_jetpack_4_gets_reads_a_model_from_the_hub_and_explains_a_log(tmp_path):
    """Its glibc holds onnx, numpy, RE2 and the hub's client to older releases than any other test has."""
    words = install_line("4")[1:]
    version = words[words.index("--python") + 1]
    if version != "{}.{}".format(*sys.version_info):
        pytest.skip(f"uv needs a Python {version} here to install for one")
    words[words.index("--python") + 1] = sys.executable
    tools = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    command = uv_command(*words, "--python-platform=aarch64-manylinux_2_17")
    subprocess.run(command, cwd=ROOT, env=os.environ | tools, check=True)
    (packages,) = (tmp_path / "tools/trtmatrix").glob("lib/*/site-packages")
    python = emulated_python(tmp_path, aarch64_prefix([version], "2.17")[1], NANO, NANO.cores, packages)

    def trtmatrix(*arguments, typed=""):
        variables = os.environ | {"TRTMATRIX_CACHE": str(tmp_path / "cache")}
        command = [python, "-m", "trtmatrix", *arguments]
        done = subprocess.run(
            command, input=typed, cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    model = "hf:Xenova/all-MiniLM-L6-v2/onnx/model_quantized.onnx"
    assert "DynamicQuantizeLinear" in trtmatrix("check", model, "--on=jetpack-4.6.1")
    assert "topk-k-limit" in trtmatrix(
        "explain", "-", typed="[E] K exceeds the maximum value allowed (3840)."
    )
