"""The release facts in `releases.yaml`, under a closed schema.

These are plain dataclasses because importing pydantic would take a third of `lookup`'s time. They refuse an
unknown or missing key; a test checks the types. Each fact is made once, so it is equal only to itself.
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml

from trtmatrix.facts.versions import agree, numbers, within


@dataclass(frozen=True, kw_only=True, eq=False)
class Fact:
    sources: tuple[str, ...]
    verified: bool = True


@dataclass(frozen=True, kw_only=True, eq=False)
class Span(Fact):
    since: str


@dataclass(frozen=True, kw_only=True, eq=False)
class JetPack(Fact):
    version: str
    l4t: tuple[str, ...]
    ubuntu: str
    python: str
    cuda: str
    cudnn: str
    tensorrt: str
    families: tuple[str, ...]
    image: str | None = None
    earlier_tensorrt: str | None = None
    """What its first L4T releases had."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Line(Fact):
    jetpack: int
    oldest_cuda: str | None = None
    newest_cuda: str | None = None
    cuda_upgrades: tuple[str, str] | None = None
    oldest_tensorrt: str | None = None
    newest_tensorrt: str | None = None
    no_tensorrt: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Upgrade(Span):
    tensorrt: str
    package: str
    cuda: str | None = None
    modules: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class KnownFailure(Fact):
    tensorrt: str
    family: str
    report: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Module(Fact):
    name: str
    family: str
    capability: str
    names: str
    since: str = "0"


@dataclass(frozen=True, kw_only=True, eq=False)
class JetsonBuilds(Fact):
    jetpack: int
    versions: tuple[str, ...]
    cuda: tuple[str, str]


@dataclass(frozen=True, kw_only=True, eq=False)
class Architecture(Span):
    name: str
    first_cuda: str
    last_cuda: int | None = None
    names: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Driver(Fact):
    cuda: int
    driver: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Series(Fact):
    key: str
    versions: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class GpuFloor(Span):
    oldest_gpu: str
    reported: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Cudnn(Span):
    cudnn: int | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Patch:
    version: str
    cuda: tuple[int, ...] = ()
    jetson: bool | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class TensorRT(Fact):
    version: str
    date: str | None = None
    cuda: tuple[int, ...]
    oldest_gpu: str
    newest_gpu: str | None = None
    max_opset: int | None = None
    jetson: bool = True
    python: tuple[str, str] | None = None
    patches: tuple[Patch, ...] = ()

    def cuda_of(self, version: str) -> tuple[int, ...]:
        return self._patch(version).cuda or self.cuda

    def takes_gpu(self, capability: str) -> bool:
        return within(capability, self.oldest_gpu, self.newest_gpu)

    def on_jetson(self, version: str) -> bool:
        """False where NVIDIA says that it supports no JetPack."""
        patched = self._patch(version).jetson
        return self.jetson if patched is None else patched

    def _patch(self, version: str) -> Patch:
        named = (each for each in self.patches if numbers(each.version) == numbers(version)[:3])
        return next(named, Patch(version=version))


@dataclass(frozen=True, kw_only=True, eq=False)
class OnnxRuntime(Fact):
    version: str
    max_opset: int
    max_ir: int
    measured: bool = False
    python: str | None = None
    tensorrt: str | None = None
    cuda: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Onnx(Fact):
    version: str
    opset: int
    ir: int


@dataclass(frozen=True, kw_only=True, eq=False)
class OnnxRuntimeGpu(Span):
    cuda: int
    cudnn: int | None = None
    tensorrt: int


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelOpt(Span):
    python: str
    oldest_cuda: int = 0
    oldest_tensorrt: int = 0


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelOptRelease(Fact):
    version: str
    date: str | None = None
    onnx: str
    onnxruntime: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Base(Fact):
    image: str
    tensorrt: str
    cuda: str
    python: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Releases:
    jetpack: tuple[JetPack, ...]
    other_jetpacks: tuple[JetPack, ...]
    lines: tuple[Line, ...]
    upgrades: tuple[Upgrade, ...]
    failures: tuple[KnownFailure, ...]
    modules: tuple[Module, ...]
    onnxruntime_jetson: tuple[JetsonBuilds, ...]
    architectures: tuple[Architecture, ...]
    drivers: tuple[Driver, ...]
    series: tuple[Series, ...]
    gpu_floors: tuple[GpuFloor, ...]
    gpu_ceilings: tuple[Fact, ...]
    tensorrt_cudnn: tuple[Cudnn, ...]
    tensorrt: tuple[TensorRT, ...]
    onnxruntime: tuple[OnnxRuntime, ...]
    onnx: tuple[Onnx, ...]
    onnxruntime_gpu: tuple[OnnxRuntimeGpu, ...]
    modelopt: tuple[ModelOpt, ...]
    modelopt_releases: tuple[ModelOptRelease, ...]
    bases: tuple[Base, ...]


@cache
def releases() -> Releases:
    found: Releases = _built(
        Releases, yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    )
    return found


def _built(kind: Any, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_built(get_args(kind)[0] if get_origin(kind) is tuple else None, each) for each in value)
    if isinstance(kind, type) and is_dataclass(kind):
        kinds = {field.name: field.type for field in fields(kind)}
        return kind(**{key: _built(kinds.get(key), each) for key, each in value.items()})
    return value


def jetpack(version: str) -> JetPack | None:
    return next(
        (each for each in releases().jetpack if numbers(each.version, 3) == numbers(version, 3)), None
    )


@cache
def tensorrt(version: str) -> TensorRT | None:
    return next((each for each in releases().tensorrt if agree(each.version, version)), None)


@cache
def onnxruntime(version: str) -> OnnxRuntime | None:
    return next((each for each in releases().onnxruntime if agree(each.version, version)), None)


def modelopt(version: str) -> ModelOptRelease | None:
    return next((each for each in releases().modelopt_releases if agree(each.version, version)), None)


def driver_for(cuda: int) -> Driver | None:
    return next((each for each in releases().drivers if each.cuda == cuda), None)


Spanning = TypeVar("Spanning", bound=Span)


def covering(spans: Iterable[Spanning], version: str) -> Spanning | None:
    return next((each for each in reversed(list(spans)) if numbers(each.since) <= numbers(version)), None)


def l4t_line(l4t: str) -> str:
    """An image made for one L4T release runs on the others of its line (after jetson-containers)."""
    major, minor = numbers(l4t, 2)
    if major == 36:
        return "36.4 or later" if minor >= 4 else "36.2 or 36.3"
    return f"32.{minor}" if major == 32 else str(major)
