# /// script
# dependencies = ["nox>=2025.2.9", "pyyaml"]
# ///
"""Thin sessions over the command line. `nox --list` shows them."""

import os
import platform
from pathlib import Path

import nox
import yaml

nox.needs_version = ">=2025.2.9"
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_venv = "yes"
nox.options.sessions = ["lint", "tests"]


def _install(session: nox.Session, *groups: str) -> None:
    project = nox.project.load_toml("pyproject.toml")
    packages = [package for group in groups for package in project["dependency-groups"][group]]
    session.install(*_choose_releases(), "--editable=.", *packages, env={"UV_COMPILE_BYTECODE": "1"})


def _choose_releases() -> list[str]:
    """Return the options, for uv and pip alike, that say which releases to install."""
    libc, version = platform.libc_ver()
    # JetPack 4 has glibc 2.27, for which several pinned releases have no wheel and would be compiled.
    if libc == "glibc" and [int(number) for number in version.split(".")[:2]] < [2, 28]:
        return ["--only-binary=:all:", "--no-binary=trtmatrix"]
    return ["--constraint=constraints.txt"]


def _run(session: nox.Session, *arguments: str, command: str = "run") -> None:
    _install(session)
    session.chdir(session.invoked_from)
    # After Ctrl-C, trtmatrix needs a moment to save the cells that are finished.
    session.run("trtmatrix", command, *arguments, *session.posargs, interrupt_timeout=30)


@nox.session
def matrix(session: nox.Session) -> None:
    """Measure and print the compatibility table. Arguments after -- go to `trtmatrix run`."""
    _run(session)


@nox.session
def nightly(session: nox.Session) -> None:
    """Measure afresh and report what changed. Arguments after -- go to `trtmatrix nightly`."""
    _run(session, command="nightly")


@nox.session
def operators(session: nox.Session) -> None:
    """Measure and print the operator table. Arguments after -- go to `trtmatrix operators`."""
    _run(session, command="operators")


@nox.session
def zoo(session: nox.Session) -> None:
    """Get the real models and measure them. Arguments after -- go to `trtmatrix run`."""
    _install(session)
    # The exporters get an environment of their own, so that neither lock moves the other's packages.
    exporters = session.cache_dir / "zoo-exporters"
    session.run("uv", "venv", "--quiet", "--allow-existing", "--python=3.11", exporters)
    session.run("uv", "pip", "sync", f"--python={exporters}", "--require-hashes", "zoo/requirements.txt")
    session.run(exporters / "bin" / "python", "-m", "zoo", "inputs", external=True)
    options = "--matrix=zoo/matrix.yaml", "--out=results/zoo", "--all"
    session.run("trtmatrix", "run", *options, *session.posargs, interrupt_timeout=30)


@nox.session
def hardware(session: nox.Session) -> None:
    """Check trtmatrix on this GPU or Jetson with known answers, and write a folder to contribute."""
    _install(session)
    clone = str(Path(__file__).resolve().parent)
    session.chdir(session.invoked_from)
    # An existing PYTHONPATH may be what leads to the host's TensorRT.
    path = os.pathsep.join(filter(None, (clone, os.environ.get("PYTHONPATH"))))
    session.run("python", "-m", "hardware", *session.posargs, env={"PYTHONPATH": path}, interrupt_timeout=30)


@nox.session
def site(session: nox.Session) -> None:
    """Write the project's site to public/: the zoo in front, and results/ or the given folder behind it."""
    _install(session)
    (scenarios,) = session.posargs or ["results"]
    session.run(
        "trtmatrix", "report", "results/zoo", "--out=public", "--link=Built-in scenarios=scenarios/index.html"
    )
    session.run(
        "trtmatrix", "report", scenarios, "--out=public/scenarios", "--link=Real models=../index.html"
    )


def _add_session(name: str, tools: dict[str, str]) -> None:
    def measure(session: nox.Session) -> None:
        _run(session, "--quantize-on" if list(tools) == ["modelopt"] else "--on", name)

    measure.__doc__ = f"Measure on {', '.join(map(' '.join, tools.items()))} alone."
    nox.session(name=name)(measure)


# The base loader keeps versions as they were typed.
for _name, _entry in yaml.load(Path(__file__).with_name("matrix.yaml").read_bytes(), yaml.BaseLoader)[
    "environments"
].items():
    _add_session(_name, _entry["tools"])


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests, all but the heavy ones."""
    _install(session, "test")
    # The command starts hundreds of times, so it is worth its byte code. A third worker fills the waits.
    options = "-m", "not heavy", "--numprocesses=3", "--dist=loadgroup"
    session.run("pytest", *options, *session.posargs, env={"PYTHONDONTWRITEBYTECODE": None})


@nox.session
def unit(session: nox.Session) -> None:
    """Run the quick tests that need no network, tool, engine or browser."""
    _install(session, "test")
    session.run(
        "pytest", "-m", "unit", "--numprocesses=2", *session.posargs, env={"PYTHONDONTWRITEBYTECODE": None}
    )


@nox.session
def heavy(session: nox.Session) -> None:
    """Run the slowest tests, and those that need a heavy environment or gigabytes of disk."""
    _install(session, "test")
    session.run("pytest", "-m", "heavy", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code, strict mypy and import-linter on the source, and hadolint on the Dockerfiles."""
    _install(session, "lint")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports", "--no-cache", "--no-logo")
    session.run("hadolint", *sorted(Path("images").glob("*/Dockerfile")))


@nox.session
def bench(session: nox.Session) -> None:
    """Run the benchmarks. After --, name one of those in benchmarks/__main__.py, such as zoo."""
    _install(session, "test")
    session.run("python", "-m", "benchmarks", *session.posargs)


@nox.session
def constraints(session: nox.Session) -> None:
    """Pin anew the packages that these sessions install."""
    session.install("uv")
    options = "--universal", "--python-version=3.10", "--upgrade", "--no-annotate", "--no-header", "--quiet"
    groups = "--group=test", "--group=lint"
    session.run("uv", "pip", "compile", "pyproject.toml", *groups, *options, "--output-file=constraints.txt")
