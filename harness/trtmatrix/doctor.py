"""What this host has, and what in it does not fit together. Only `observe_host` reads the host."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Literal

from trtmatrix.errors import BadInput, HostFault
from trtmatrix.execution.host import read_board, this_machine
from trtmatrix.execution.runners.docker.engine import DockerEngine
from trtmatrix.execution.runners.interpreter import Inventory, list_interpreters, take_inventory
from trtmatrix.facts.gpus import DiscreteGpu, find_device, format_sm
from trtmatrix.facts.releases import JetsonModule, match_jetpacks
from trtmatrix.facts.rules import RANK, Reason, Stack, StackStatus, is_compatible, worst_status
from trtmatrix.facts.rules.jetson import judge_tensorrt_on_any_jetson
from trtmatrix.facts.rules.judge import judge_stack
from trtmatrix.facts.rules.tools import find_driver_need, list_oldest_cudas
from trtmatrix.facts.versions import cut, major, numbers
from trtmatrix.knowledge.lookup.keys import KEYS
from trtmatrix.knowledge.lookup.nearest import NearbyStack, find_nearest

_SECONDS = 60
_LIBRARY_FOLDERS = (
    "usr/local/cuda*/lib64",
    "usr/local/cuda*/targets/*/lib",
    "usr/lib/*-linux-gnu",
    "usr/lib64",
)


@dataclass(frozen=True, kw_only=True)
class DockerStatus:
    """What the host's Docker engine said of itself, or why it did not answer."""

    version: str | None = None
    runtimes: tuple[str, ...] = ()
    fault: str | None = None
    """Why it does not answer."""
    gpu_obstacle: str | None = None
    """Why its containers get no GPU. It is asked only where the host has one."""


@dataclass(frozen=True, kw_only=True)
class ObservedHost:
    """A host as `doctor` saw it. These fields are the `host` of its JSON."""

    os: str
    machine: str
    board: str | None = None
    soc: str | None = None
    l4t: str | None = None
    gpu: str | None = None
    capability: str | None = None
    driver: str | None = None
    driver_cuda: str | None = None
    """The newest CUDA that the driver takes."""
    cuda: tuple[str, ...] = ()
    """Every runtime in sight: the interpreter's wheels, then the system's."""
    cudnn: tuple[str, ...] = ()
    interpreter: str | None = None
    python: str | None = None
    tools: Mapping[str, str] = field(default_factory=dict)
    faults: Mapping[str, str] = field(default_factory=dict)
    """Tools that are installed and do not load."""
    providers: tuple[str, ...] = ()
    docker: DockerStatus = DockerStatus()


def observe_host(python: str | None, root: Path = Path("/")) -> ObservedHost:
    """Return this host's board, GPU, libraries, tools and Docker. `python` names the interpreter to ask."""
    machine, board = this_machine(), read_board(root)
    interpreter, inventory = _find_inventory(python)
    folders = [
        *(_read_import_path(interpreter) if interpreter else ()),
        *(Path(path) for path in os.environ.get("LD_LIBRARY_PATH", "").split(":") if path),
        *(folder for pattern in _LIBRARY_FOLDERS for folder in sorted(root.glob(pattern))),
    ]
    return ObservedHost(
        os=machine.os,
        machine=machine.machine,
        board=board.name,
        soc=board.soc,
        l4t=machine.l4t,
        gpu=machine.gpu,
        capability=machine.capability,
        driver=machine.driver,
        driver_cuda=machine.cuda,
        cuda=_find_library_versions(folders, r"nvidia_cuda_runtime(?:_cu[0-9]+)?-|libcudart\.so\.", 2),
        cudnn=_find_library_versions(folders, r"nvidia_cudnn(?:_cu[0-9]+)?-|libcudnn\.so\.", 3),
        interpreter=str(interpreter) if interpreter else None,
        python=inventory.python,
        tools=inventory.versions,
        faults=inventory.faults,
        providers=tuple(inventory.providers),
        docker=_ask_docker(bool(machine.gpu or machine.l4t)),
    )


def _find_inventory(chosen: str | None) -> tuple[Path | None, Inventory]:
    """Return the interpreter that `--on host` would take, or else the first that works, with its tools."""
    working = []
    for python in list_interpreters(chosen):
        try:
            found = take_inventory(python)
        except BadInput:
            if chosen:
                raise
            continue
        if found.tools or found.faults:
            return python, found
        working.append((python, found))
    return working[0] if working else (None, Inventory())


def _read_import_path(python: Path) -> list[Path]:
    """Return an interpreter's `sys.path`."""
    with suppress(subprocess.TimeoutExpired):
        command = [str(python), "-c", "import sys; print(*sys.path, sep=chr(10))"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
        return [Path(line) for line in os.fsdecode(done.stdout).splitlines() if line]
    return []


def _ask_docker(has_gpu: bool) -> DockerStatus:
    """Return the Docker engine's version and runtimes, and whether its containers get the GPU."""
    try:
        engine = DockerEngine(None)
    except HostFault as fault:
        return DockerStatus(fault=str(fault))
    try:
        # This makes and removes an empty container, so a host with no GPU is spared it.
        obstacle = engine.gpu_obstacle if has_gpu else None
    except HostFault as fault:
        obstacle = f"could not be asked: {fault}"
    runtimes = tuple(engine.info.get("Runtimes") or ())
    return DockerStatus(version=engine.info.get("ServerVersion"), runtimes=runtimes, gpu_obstacle=obstacle)


def _find_library_versions(folders: Iterable[Path], prefix: str, count: int) -> tuple[str, ...]:
    """Return the versions in the names of wheels' metadata and of shared libraries. Nothing is loaded."""
    found: list[str] = []
    for folder in folders:
        with suppress(OSError):
            names = (re.match(rf"(?:{prefix})([0-9]+(\.[0-9]+)*)", file.name) for file in folder.iterdir())
            here = sorted((match[1] for match in names if match), key=numbers, reverse=True)
            found += [version for version in here if not any(_is_link_to(version, own) for own in here)]
    return tuple(dict.fromkeys(cut(version, count) for version in found))


def _is_link_to(short: str, full: str) -> bool:
    """Return whether `short` is only a link's version: libcudart.so.11.0 beside libcudart.so.11.8.89."""
    return major(short) == major(full) and len(numbers(short)) < len(numbers(full))


@dataclass(frozen=True)
class HostFinding:
    """A problem with the host, or a note on it."""

    text: str
    sources: tuple[str, ...] = ()
    basis: Literal["observed", "documented", "reported", "measured"] = "observed"


@dataclass(frozen=True)
class Diagnosis:
    """A host with its problems and the nearest stacks that work. These fields are `doctor`'s JSON."""

    host: ObservedHost
    jetpack: str | None
    stack: Stack
    """What was put to `lookup`'s rules."""
    status: StackStatus | None
    problems: tuple[HostFinding, ...]
    notes: tuple[HostFinding, ...]
    nearest: tuple[NearbyStack, ...]


def diagnose(host: ObservedHost) -> Diagnosis:
    """Return what does and does not fit together on a host. It reads nothing, so any host can be given."""
    stack = min(_list_stacks(host), key=_rank_stack)
    reasons = _judge_installed(stack)
    nearby = find_nearest(stack) if is_compatible(worst_status(reasons)) is False else ()
    if "onnxruntime" not in stack and {"onnxruntime", "modelopt"} <= set(host.tools):
        reasons += judge_stack({tool: cut(host.tools[tool], 4) for tool in ("onnxruntime", "modelopt")})
    cited = {reason: HostFinding(reason.text, reason.sources, reason.basis) for reason in reasons}
    problems = [cited[reason] for reason in cited if is_compatible(reason.status) is False]
    notes = [cited[reason] for reason in cited if reason.status in ("unknown", "upgraded")]
    owners = match_jetpacks(l4t=host.l4t) if host.l4t else []
    return Diagnosis(
        host,
        owners[0].version if owners else None,
        stack,
        worst_status(reasons) if reasons else None,
        (*problems, *_find_problems(host)),
        (*notes, *map(HostFinding, _list_notes(host))),
        nearby,
    )


def _list_stacks(host: ObservedHost) -> Iterator[Stack]:
    """Yield a stack for each CUDA and cuDNN in sight, since a tool loads the one that it was built for."""
    known = {"device": _identify_device(host), "l4t": host.l4t, "python": host.python}
    for tool in ("tensorrt", "modelopt", *(["onnxruntime"] if _has_gpu_runtime(host) else [])):
        known[tool] = cut(host.tools.get(tool, ""), 4)
    # With no GPU the tools work on the CPU, whichever CUDA lies about.
    cudas, cudnns = (host.cuda, host.cudnn) if host.gpu or host.l4t else ((), ())
    for cuda, cudnn in product(cudas or [None], cudnns or [None]):
        whole = known | {"cuda": cuda, "cudnn": cudnn}
        yield {key: value for key in KEYS if (value := whole.get(key))}


def _judge_installed(stack: Stack) -> list[Reason]:
    """Return the rules' findings, except on Python, which the tools have settled by loading.

    Where only another build than the usual one fits, the installed one may be that build.
    """
    found = (reason for reason in judge_stack(stack) if reason.keys and "python" not in reason.keys)
    return [
        replace(reason, status="unknown") if reason.install and reason.status == "unsupported" else reason
        for reason in found
    ]


def _rank_stack(stack: Stack) -> list[int]:
    """Return a sort key that puts the stack with the mildest objections first."""
    statuses = (reason.status for reason in _judge_installed(stack))
    return sorted((RANK[status] for status in statuses if not is_compatible(status)), reverse=True)


def _identify_device(host: ObservedHost) -> str | None:
    """Return the host's Jetson or GPU. A carrier board may have any name, but its chip tells the family."""
    for name in (host.board, host.soc):
        if name and isinstance(module := find_device(name), JetsonModule):
            return module.name
    if not host.capability:
        return None
    by_name = find_device(host.gpu or "")
    if isinstance(by_name, DiscreteGpu) and by_name.capability == host.capability:
        return by_name.name
    sm = format_sm(host.capability)
    return found.name if (found := find_device(sm)) else sm


def _has_gpu_runtime(host: ObservedHost) -> bool:
    """Return whether the host's ONNX Runtime is a build for the GPU."""
    return "CUDAExecutionProvider" in host.providers


def _find_problems(host: ObservedHost) -> Iterator[HostFinding]:
    """Yield what is broken on the host, apart from its versions' fit."""
    for tool, fault in host.faults.items():
        yield HostFinding(f"{tool} is installed in {host.interpreter} but does not load: {fault}")
    if host.l4t and not host.gpu:
        yield HostFinding("CUDA cannot open this Jetson's GPU. Is the user in the groups video and render?")
    elif "tensorrt" in host.tools and not host.gpu:
        text = "TensorRT needs a GPU even to build, and CUDA can open none. Check the NVIDIA driver."
        yield HostFinding(text)
    if host.l4t and "tensorrt-rtx" in host.tools:
        rtx = {"tensorrt-rtx": host.tools["tensorrt-rtx"]}
        yield from (HostFinding(reason.text) for reason in judge_tensorrt_on_any_jetson(rtx))
    if host.driver_cuda and not host.l4t:
        yield from _check_driver(host, host.driver_cuda)
    if host.docker.gpu_obstacle:
        yield HostFinding(f"Docker {host.docker.gpu_obstacle}.")


def _check_driver(host: ObservedHost, driver_cuda: str) -> Iterator[HostFinding]:
    """Yield a problem for each installed part that needs a newer driver."""
    on_gpu = ("tensorrt", "onnxruntime") if _has_gpu_runtime(host) else ("tensorrt",)
    stack = {tool: host.tools[tool] for tool in on_gpu if tool in host.tools}
    for part, cuda in list_oldest_cudas(stack | {"cuda": min(host.cuda, key=major, default="")}):
        if need := find_driver_need(cuda, driver_cuda):
            text = f"{part} needs {need.text}; this one takes CUDA up to {driver_cuda}. Update the driver."
            yield HostFinding(text, need.sources, need.basis)


def _list_notes(host: ObservedHost) -> Iterator[str]:
    """Yield what is worth knowing of the host, though it is not wrong."""
    if not host.tools and not host.faults:
        where = host.interpreter or "any Python on PATH"
        yield f"No tool is installed in {where}. --python names another; `trtmatrix run` installs its own."
    if host.l4t and "tensorrt" not in (*host.tools, *host.faults):
        yield "JetPack's TensorRT is in /usr/bin/python3; a venv sees it only with --system-site-packages."
    if not host.gpu and not host.l4t:
        yield "With no GPU, TensorRT-RTX builds engines but cannot run them, and TensorRT is skipped."
    if host.gpu and "onnxruntime" in host.tools and not _has_gpu_runtime(host):
        yield "This ONNX Runtime is a build for the CPU, so it does not use the GPU."
    if _has_gpu_runtime(host) and not host.cuda:
        yield "No CUDA runtime was seen, and ONNX Runtime's GPU providers need one."
    if host.docker.fault:
        yield f"Environments with a base image need Docker, and {host.docker.fault}."
