"""Reads --for, and finds the environments that a device can have."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from trtmatrix.errors import BadInput, Failure
from trtmatrix.execution.host import Machine, this_machine
from trtmatrix.execution.runners.interpreter import find_host, list_interpreters
from trtmatrix.facts import gpus, releases
from trtmatrix.facts.rules.precisions import has_dla
from trtmatrix.facts.versions import agree, numbers
from trtmatrix.knowledge.predict.rules import judge_hardware
from trtmatrix.knowledge.predict.targets import (
    Target,
    TargetGpu,
    documented,
    is_documented,
    match_names,
    minor_release,
    parse_gpu,
)
from trtmatrix.knowledge.trtexec import is_read
from trtmatrix.matrix.load import Matrix, NamedEnvironment
from trtmatrix.matrix.names import is_glob, split_names
from trtmatrix.matrix.plan import Selection, select_environments
from trtmatrix.results.cell import Host
from trtmatrix.tools import Tool
from trtmatrix.types import HOST

_ENGINE_BUILDERS: tuple[Tool, ...] = ("tensorrt", "tensorrt-rtx")


@dataclass(frozen=True)
class Candidate:
    """A release that a device can have, with what its documents say and where it can be measured."""

    name: str
    tool: Tool
    version: str
    target: Target | None
    """None where no documents cover it."""
    environment: NamedEnvironment | None
    """None for a release that only the documents know."""


@dataclass(frozen=True)
class Device:
    """A device that --for names, with its candidates. Among equally good ones, the first is the best."""

    name: str
    gpu: TargetGpu
    candidates: tuple[Candidate, ...]
    chosen: bool
    """Whether the user named its environments."""

    @property
    def architecture(self) -> str:
        """Its GPU as TensorRT-RTX names it, such as sm89."""
        return gpus.format_sm(self.gpu.capability)

    @property
    def may_have_dla(self) -> bool:
        """Whether it is a Jetson with a DLA, or a family of which some modules have one."""
        return self.gpu.module is not None and has_dla(self.gpu.module) is not False

    def is_like(self, host: Host | Machine | None) -> bool:
        """Return whether a host has a GPU of this architecture, for which TensorRT builds the same."""
        return host is not None and host.capability == self.gpu.capability

    def is_same(self, host: Host | None) -> bool:
        """Return whether a host has this very card or module, and so its memory and its DLA too."""
        if host is None or not self.is_like(host):
            return False
        if not gpus.name_model(self.name):  # Any GPU of the architecture.
            return True
        if not (module := self.gpu.module):
            return gpus.names_card(self.name, host.gpu or "")
        if gpus.find_memory(self.name) not in (None, gpus.find_memory(host.module or "")):
            return False
        return not gpus.name_model(module.name) or module == gpus.find_device(host.module or "")


def read_devices(texts: Sequence[str], matrix: Matrix | None, selection: Selection) -> list[Device]:
    """Return the devices that each DEVICE[@ENVIRONMENT] names. Raises BadInput.

    --on stands for the environments of those that name none. With no matrix, only the documents count.
    """
    asked: dict[str, tuple[str, list[str]]] = {}
    for text in split_names(texts):
        name, at, environment = (" ".join(part.split()) for part in text.partition("@"))
        if not name or (at and not environment):
            raise BadInput(
                f'--for takes DEVICE or DEVICE@ENVIRONMENT, as in "Orin NX@jetpack-6.2", not "{text}".'
            )
        asked.setdefault(name.lower(), (name, []))[1].extend([environment] if at else [])
    return [_read_device(name, patterns, matrix, selection) for name, patterns in asked.values()]


def _read_device(name: str, own: Sequence[str], matrix: Matrix | None, selection: Selection) -> Device:
    gpu, patterns = parse_gpu(name), own or split_names(selection.targets)
    patterns = [each for pattern in patterns for each in _jetpacks_with(pattern, gpu) or [pattern]]
    found = [each for pattern in patterns for each in _named_candidates(gpu, pattern, matrix, selection)]
    if patterns and not found:
        kind, example = ("a Jetson", "jetpack-6.2") if gpu.module else ("a card", "x86-trt-10.9")
        raise BadInput(
            f'"{name}" is {kind}, and {" or ".join(patterns)} is no TensorRT that it can have.'
            f' Write "{name}@{example}", or leave the environment out.'
        )
    candidates = {each.name: each for each in found or _default_candidates(name, gpu, matrix)}
    return Device(
        name, gpu, tuple(sorted(candidates.values(), key=_preference, reverse=True)), bool(patterns)
    )


def _preference(candidate: Candidate) -> tuple[object, ...]:
    """Return a sort key that is greatest for the newest TensorRT that can be measured and built as we say."""
    jetpack = candidate.target and candidate.target.jetpack
    return (
        candidate.tool == "tensorrt",
        candidate.name == HOST,
        is_read(candidate.version),
        candidate.environment is not None,
        numbers(jetpack or candidate.version),
    )


def _default_candidates(name: str, gpu: TargetGpu, matrix: Matrix | None) -> Iterator[Candidate]:
    """Yield the documented releases that take the device, this host's own, and the newest TensorRT-RTX."""
    declared = matrix.targets if matrix else {}
    known = list(_documented_for(gpu))
    for target in [each for each in known if not any(judge_hardware(each))] or known:
        own = target.name in declared and _as_candidate(gpu, declared[target.name])
        yield own or Candidate(target.name, target.tool, target.version, target, None)
    if matrix and this_machine().capability == gpu.capability:
        hosts = (_as_candidate(gpu, host) for host in _hosts_with_tensorrt())
        yield from filter(None, [next(hosts, None)])
    if re.search(r"(?i)rtx|^[2-9]0[5-9]0", name):
        rtx = (
            each for each in declared.values() if "tensorrt-rtx" in each.spec.tools and not each.spec.heavy
        )
        found = filter(None, (_as_candidate(gpu, environment) for environment in rtx))
        yield from sorted(found, key=_preference)[-1:]


def _hosts_with_tensorrt() -> Iterator[NamedEnvironment]:
    for python in list_interpreters(None):
        with suppress(Failure):
            if "tensorrt" in (host := find_host(str(python))).spec.tools:
                yield host


def _documented_for(gpu: TargetGpu) -> Iterator[Target]:
    """Yield the JetPack releases for a Jetson, or the TensorRT releases for a card."""
    for target in documented():
        if target.tool == "tensorrt" and bool(target.jetpack) == bool(gpu.module):
            yield replace(target, gpus=(gpu,))


def _named_candidates(
    gpu: TargetGpu, text: str, matrix: Matrix | None, selection: Selection
) -> Iterator[Candidate]:
    """Yield what a name, glob or pin means for the device. Raises BadInput if it means nothing at all."""
    pattern, environments, unknown = _spell_out(text, gpu), list[NamedEnvironment](), None
    if matrix:
        host = selection.host or (find_host(None) if pattern == HOST else None)
        for spelling in (text, pattern):
            try:
                environments = environments or select_environments(
                    "target", matrix, Selection([spelling], host=host)
                )
            except BadInput as failure:
                unknown = unknown or failure
    names: list[str] = []
    if not environments or is_glob(pattern):
        try:
            names = match_names(pattern, documented())
        except BadInput as failure:
            if not environments:
                raise unknown or failure from None
    for target in _documented_for(gpu):
        if target.name in names:
            yield Candidate(target.name, target.tool, target.version, target, None)
    yield from filter(None, (_as_candidate(gpu, environment) for environment in environments))


def _jetpacks_with(text: str, gpu: TargetGpu) -> list[str]:
    """Return the board's JetPack releases that ship the TensorRT that words such as "TensorRT 10.3" name."""
    words = re.fullmatch(r"(?:(?:tensorrt|trt)[ _=-]*)?v?([0-9][0-9.]*)", text.lower())
    shipping = (
        each for each in _documented_for(gpu) if gpu.module and words and agree(each.version, words[1])
    )
    return [target.name for target in shipping if not any(judge_hardware(target))]


def _spell_out(text: str, gpu: TargetGpu) -> str:
    """Return the environment's name, or a glob, for words such as "JetPack 6.2", "TensorRT 10" or "6.2"."""
    words = re.fullmatch(r"(jetpack|jp|(?:x86-)?(?:tensorrt|trt))?[ _-]?v?([0-9][0-9.]*)", text.lower())
    if not words:
        return text.lower()
    on_board = words[1] in ("jetpack", "jp") if words[1] else bool(gpu.module)
    version = words[2] if "." in words[2] else f"{words[2]}.*"
    if on_board:
        return f"jetpack-{version}"
    return f"x86-trt-{version if is_glob(version) else minor_release(version)}"


def _as_candidate(gpu: TargetGpu, environment: NamedEnvironment) -> Candidate | None:
    """Return an environment as a candidate, or None if it builds no engine for that kind of device."""
    spec, l4t = environment.spec, this_machine().l4t
    tool = next((tool for tool in _ENGINE_BUILDERS if tool in spec.tools), None)
    on_board = bool(l4t if environment.interpreter else spec.jetpack)
    if tool is None or on_board != bool(gpu.module):
        return None
    jetpack, version = spec.jetpack, spec.tools[tool]
    if environment.interpreter and l4t:
        jetpack = next((release.version for release in releases.match_jetpacks(l4t=l4t)), None)
    target = Target(environment.name, tool, version, jetpack, (gpu,))
    return Candidate(
        environment.name, tool, version, target if is_documented(tool, version) else None, environment
    )
