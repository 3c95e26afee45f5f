"""What does not fit together on a host. It reads nothing, so any host can be given as data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

from trtmatrix.doctor.observed import Observed
from trtmatrix.facts import releases
from trtmatrix.facts.releases import Module
from trtmatrix.facts.versions import cut, major
from trtmatrix.knowledge.lookup.answer import RANK, Nearby, Reason, Stack, Status, compatible, worst
from trtmatrix.knowledge.lookup.devices import Gpu, device_named
from trtmatrix.knowledge.lookup.jetpacks import jetpacks_named
from trtmatrix.knowledge.lookup.nearest import nearest
from trtmatrix.knowledge.lookup.query import KEYS
from trtmatrix.knowledge.lookup.verdict import judge


@dataclass(frozen=True)
class Finding:
    text: str
    sources: tuple[str, ...] = ()
    basis: Literal["observed", "documented", "reported", "measured"] = "observed"


@dataclass(frozen=True)
class Diagnosis:
    host: Observed
    jetpack: str | None
    stack: Stack
    """What was put to `lookup`'s rules."""
    status: Status | None
    problems: tuple[Finding, ...]
    notes: tuple[Finding, ...]
    nearest: tuple[Nearby, ...]


def diagnose(host: Observed) -> Diagnosis:
    stack, reasons = min(
        ((each, _judged(each)) for each in _stacks(host)), key=lambda pair: _badness(pair[1])
    )
    nearby = nearest(stack) if compatible(worst(reasons)) is False else ()
    if "onnxruntime" not in stack and {"onnxruntime", "modelopt"} <= set(host.tools):
        reasons += judge({tool: cut(host.tools[tool], 4) for tool in ("onnxruntime", "modelopt")})
    cited = [(each, Finding(each.text, each.sources, each.basis)) for each in dict.fromkeys(reasons)]
    problems = [finding for each, finding in cited if compatible(each.status) is False]
    notes = [finding for each, finding in cited if each.status in ("unknown", "upgraded")]
    owners = jetpacks_named({"l4t": host.l4t}) if host.l4t else []
    return Diagnosis(
        host,
        owners[0].version if owners else None,
        stack,
        worst(reasons) if reasons else None,
        (*problems, *_problems(host)),
        (*notes, *_notes(host)),
        nearby,
    )


def _stacks(host: Observed) -> Iterator[Stack]:
    """One for each CUDA and cuDNN in sight, since a tool loads the one that it was built for."""
    known = {"device": _device(host), "l4t": host.l4t, "python": host.python}
    for tool in ("tensorrt", "modelopt", *(["onnxruntime"] if _on_gpu(host) else [])):
        known[tool] = cut(host.tools.get(tool, ""), 4)
    # With no GPU the tools work on the CPU, whichever CUDA lies about.
    cudas, cudnns = (host.cuda, host.cudnn) if host.gpu or host.l4t else ((), ())
    for cuda, cudnn in product(cudas or [None], cudnns or [None]):
        whole = known | {"cuda": cuda, "cudnn": cudnn}
        yield {key: value for key in KEYS if (value := whole.get(key))}


def _judged(stack: Stack) -> list[Reason]:
    """The tools have loaded, which settles what the documents say of Python."""
    return [each for each in judge(stack) if each.keys and "python" not in each.keys]


def _badness(reasons: list[Reason]) -> list[int]:
    return sorted((RANK[each.status] for each in reasons if not compatible(each.status)), reverse=True)


def _device(host: Observed) -> str | None:
    """A carrier board may give itself any name; its chip still tells the family."""
    for name in (host.board, host.soc):
        if name and isinstance(module := device_named(name), Module):
            return module.name
    if not host.capability:
        return None
    by_name = device_named(host.gpu or "")
    if isinstance(by_name, Gpu) and by_name.capability == host.capability:
        return by_name.name
    sm = f"sm{host.capability.replace('.', '')}"
    return found.name if (found := device_named(sm)) else sm


def _on_gpu(host: Observed) -> bool:
    return "CUDAExecutionProvider" in host.providers


def _problems(host: Observed) -> Iterator[Finding]:
    for tool, fault in host.faults.items():
        yield Finding(f"{tool} is installed in {host.interpreter} but does not load: {fault}")
    if host.l4t and not host.gpu:
        yield Finding("CUDA cannot open this Jetson's GPU. Is the user in the groups video and render?")
    elif "tensorrt" in host.tools and not host.gpu:
        yield Finding("TensorRT needs a GPU even to build, and CUDA can open none. Check the NVIDIA driver.")
    if host.l4t and "tensorrt-rtx" in host.tools:
        yield Finding("TensorRT-RTX does not run on a Jetson. Use the TensorRT of its JetPack.")
    if host.driver_cuda and not host.l4t:
        yield from _driver(host, major(host.driver_cuda))
    if host.docker.gpu_obstacle:
        yield Finding(f"Docker {host.docker.gpu_obstacle}.")


def _driver(host: Observed, takes: int) -> Iterator[Finding]:
    """Within a major release, an older driver runs a newer CUDA."""
    needs = {}
    if (version := host.tools.get("tensorrt")) and (release := releases.tensorrt(version)):
        needs[f"TensorRT {version}"] = min(release.cuda_of(version))
    if host.cuda:
        oldest = min(host.cuda, key=major)
        needs[f"CUDA {oldest}"] = major(oldest)
    if _on_gpu(host):
        version = host.tools["onnxruntime"]
        runtime = releases.onnxruntime(version)
        if runtime and (links := releases.covering(releases.releases().onnxruntime_gpu, version)):
            needs[f"ONNX Runtime {version}"] = min([links.cuda, *map(major, runtime.cuda)])
    for name, cuda in needs.items():
        if cuda > takes:
            floor = releases.driver_for(cuda)
            wanted = f"driver {floor.driver} or later" if floor else "a newer driver"
            text = f"{name} needs {wanted}; this one takes CUDA up to {host.driver_cuda}. Update the driver."
            yield Finding(text, floor.sources if floor else (), "documented")


def _notes(host: Observed) -> Iterator[Finding]:
    if not host.tools and not host.faults:
        where = host.interpreter or "any Python on PATH"
        yield Finding(
            f"No tool is installed in {where}. --python names another; `trtmatrix run` installs its own."
        )
    if host.l4t and "tensorrt" not in (*host.tools, *host.faults):
        yield Finding(
            "JetPack's TensorRT is in /usr/bin/python3; a venv sees it only with --system-site-packages."
        )
    if not host.gpu and not host.l4t:
        yield Finding(
            "With no GPU, TensorRT-RTX builds engines but cannot run them, and TensorRT is skipped."
        )
    if host.gpu and "onnxruntime" in host.tools and not _on_gpu(host):
        yield Finding("This ONNX Runtime is a build for the CPU, so it does not use the GPU.")
    if _on_gpu(host) and not host.cuda:
        yield Finding("No CUDA runtime was seen, and ONNX Runtime's GPU providers need one.")
    if host.docker.fault:
        yield Finding(f"Environments with a base image need Docker, and {host.docker.fault}.")
