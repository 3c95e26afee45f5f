"""Whether an engine loads somewhere: in that TensorRT, on that GPU and under that operating system."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from trtmatrix.facts.engines import engines
from trtmatrix.facts.gpus import DiscreteGpu, name_model
from trtmatrix.facts.releases import JetsonModule
from trtmatrix.facts.rules import Reason, StackStatus
from trtmatrix.facts.versions import agree, before, major, numbers

Device = JetsonModule | DiscreteGpu
BuildOption = Literal["version-compatible", "ampere+", "same-capability", "for-windows"]

_REBUILD = "Build it again there."


class Runtime(NamedTuple):
    """A release of TensorRT or TensorRT-RTX, with as many numbers as are known."""

    version: str
    rtx: bool = False
    holder: str = ""
    """What has it, such as "JetPack 6.2"."""

    @property
    def title(self) -> str:
        """Its name in a sentence."""
        return f"TensorRT{'-RTX' * self.rtx} {self.version}"


@dataclass(frozen=True)
class Origin:
    """How an engine was built, as far as is known."""

    runtime: Runtime | None = None
    device: Device | None = None
    on_jetson: bool | None = None
    system: str | None = None
    options: frozenset[BuildOption] = frozenset()
    may_hold_runtime: bool = False
    """Whether its file has a section that could be the lean runtime."""
    rtx_targets: tuple[str, ...] = ()
    more_rtx_targets: bool = False


def judge_runtime(origin: Origin, built: Runtime, loader: Runtime, keys: tuple[str, ...]) -> Reason:
    """Return whether one release loads what another one built."""
    facts = engines()
    has = f"{loader.holder} has {loader.title}. " if loader.holder else ""
    sources = facts.rtx.sources if built.rtx or loader.rtx else facts.exact_build.sources
    if built.rtx != loader.rtx:
        text = f"{has}TensorRT and TensorRT-RTX have different formats, and the engine is from {built.title}."
        return Reason("unsupported", keys, f"{text} {_REBUILD}", sources)
    if agree(built.version, loader.version):
        compared = 3 if not built.rtx and before(built.version, facts.exact_build.since) else 4
        known = min(len(numbers(built.version)), len(numbers(loader.version))) >= compared
        if known or (built.holder and built.holder == loader.holder):
            return Reason(
                "supported", keys, f"{has}The engine is from the same build, {built.title}.", sources
            )
        text = f"{has}The engine is from {built.title}, and loads if all {compared} numbers are the same."
        # Whoever writes one version twice means the same one.
        return Reason("supported" if built == loader else "unknown", keys, text, sources)
    text = f"{has}The engine is from {built.title}"
    if built.rtx:
        return Reason("unsupported", keys, f"{text}, and loads in no other release. {_REBUILD}", sources)
    status, rule = _judge_version_compatible(built.version, loader.version)
    if "version-compatible" in origin.options:
        return Reason(status, keys, f"{text}. {rule}", facts.version_compatible.sources)
    text += f", and loads in no other build, so not in {loader.version}."
    if status != "supported":
        return Reason("unsupported", keys, f"{text} {_REBUILD}", sources)
    if origin.may_hold_runtime:
        text += " But its file has a further section, which may be the lean runtime of --versionCompatible."
        return Reason("unknown", keys, f"{text} If so, add built-as=version-compatible.", sources)
    text += f" {_REBUILD} If it was built with --versionCompatible, add built-as=version-compatible."
    return Reason("unsupported", keys, text, sources)


def _judge_version_compatible(built: str, loader: str) -> tuple[StackStatus, str]:
    """Return whether a version-compatible engine loads in another release, and a sentence on why."""
    facts, majors = engines().version_compatible, (major(built), major(loader))
    if before(built, facts.since) or before(loader, facts.since):
        return "unsupported", f"Version compatibility needs TensorRT {facts.since} or later on both sides."
    if before(loader, built):
        if majors[0] == majors[1]:
            return (
                "unknown",
                f"Version compatibility is promised for later releases, and {loader} is earlier.",
            )
        return "unsupported", f"Even a version-compatible engine does not load in the earlier {loader}."
    if majors[0] == majors[1] or majors in facts.across:
        return "supported", (
            f"As version-compatible, it loads in {loader} if the program allows its host code "
            "(engine_host_code_allowed), or loads the lean runtime of the build."
        )
    if majors[1] - majors[0] == 1:
        return "unknown", f"NVIDIA's pages disagree on version compatibility from {majors[0]} to {majors[1]}."
    return "unsupported", f"Version compatibility does not reach from TensorRT {majors[0]} to {majors[1]}."


def judge_options(origin: Origin) -> Iterator[Reason]:
    """Yield an objection for each option that the engine's TensorRT or GPU did not have."""
    facts, keys = engines(), ("built-as",)
    levels = {"ampere+": facts.ampere_plus, "same-capability": facts.same_capability}
    firsts = {**levels, "version-compatible": facts.version_compatible, "for-windows": facts.for_windows}
    for option in sorted(origin.options):
        first, level, built = firsts[option], levels.get(option), origin.runtime
        if built and not built.rtx and before(built.version, first.since):
            text = f"{built.title} cannot build as {option}, which came with {first.since}."
            yield Reason("unsupported", keys, text, first.sources)
        elif level and origin.on_jetson:
            yield Reason("unsupported", keys, "JetPack has no hardware compatibility.", level.sources)
        elif level and origin.device and before(origin.device.capability, level.oldest_gpu):
            text = f"Building as {option} needs compute capability {level.oldest_gpu} or later."
            yield Reason("unsupported", keys, text, level.sources)


def judge_hardware(
    origin: Origin, device: Device | None, *, on_jetson: bool, keys: tuple[str, ...]
) -> Reason:
    """Return whether the engine loads on a GPU, or on any Jetson where `device` is None."""
    sources, built = engines().same_platform.sources, origin.device
    if origin.runtime and origin.runtime.rtx:
        return _judge_rtx_hardware(origin, device, keys)
    if origin.on_jetson is not None and origin.on_jetson != on_jetson:
        kinds = ("a Jetson", "a discrete GPU")[:: 1 if origin.on_jetson else -1]
        text = f"An engine that was built on {kinds[0]} does not load on {kinds[1]}, with any option."
        return Reason("unsupported", keys, f"{text} {_REBUILD}", sources)
    if built is None or device is None:
        missing = (
            "Which GPU built it is not known: add built-on=." if device else "Name the board with device=."
        )
        return Reason("unknown", keys, f"An engine is tied to its GPU's compute capability. {missing}")
    if built.capability == device.capability:
        return _judge_same_capability(origin, built, device, keys)
    text = (
        f"It was built for compute capability {built.capability}, and {device.name} has {device.capability}."
    )
    level = engines().ampere_plus
    reaches = not on_jetson and not any(before(gpu.capability, level.oldest_gpu) for gpu in (built, device))
    if reaches and "ampere+" in origin.options:
        return Reason("supported", keys, f"{text} As ampere+, it loads on both.", level.sources)
    hint = " With --hardwareCompatibilityLevel=ampere+, one engine would do for both (built-as=ampere+)."
    return Reason("unsupported", keys, f"{text} {_REBUILD}{hint * reaches}", (*sources, *level.sources[1:]))


def _judge_same_capability(origin: Origin, built: Device, device: Device, keys: tuple[str, ...]) -> Reason:
    """Return whether the engine suits a GPU that has the compute capability of the one that built it."""
    level, models = engines().same_capability, [name_model(gpu.name) for gpu in (built, device)]
    text = f"It was built for compute capability {built.capability}, which {device.name} has."
    if origin.options & {"ampere+", "same-capability"} or (models[0] and models[0] == models[1]):
        return Reason("supported", keys, text, level.sources)
    text += (
        " On another model than the one that built it, it loads with a warning, and TensorRT says that it may"
        " be slow, fail or hang."
    )
    if all(models):
        return Reason("unknown", keys, text, level.sources, caveat="other-model")
    return Reason("supported", keys, text, level.sources)


def _judge_rtx_hardware(origin: Origin, device: Device | None, keys: tuple[str, ...]) -> Reason:
    """Return whether a GPU is one of those that TensorRT-RTX built for."""
    facts = engines().rtx
    if not origin.rtx_targets or device is None:
        text = "A TensorRT-RTX engine loads on the GPUs that it was built for, which engine=FILE reads."
        return Reason("unknown", keys, text, facts.sources)
    text = f"It was built for compute capability {', '.join(origin.rtx_targets)}"
    text += " and one more that is not known" * origin.more_rtx_targets
    status: StackStatus = "supported" if device.capability in origin.rtx_targets else "unsupported"
    if origin.more_rtx_targets and device.capability not in facts.capabilities:
        status = "unsupported" if before(device.capability, origin.rtx_targets[0]) else "unknown"
    return Reason(status, keys, f"{text}; {device.name} has {device.capability}.", facts.sources)


def judge_system(origin: Origin, system: str, keys: tuple[str, ...]) -> Reason:
    """Return whether the engine loads under an operating system, "Linux" or "Windows"."""
    facts = engines()
    made_for = "Windows" if "for-windows" in origin.options else origin.system
    if made_for is None:
        text = 'An engine is tied to its operating system. Name that of the build, as in built-on="T4 Linux".'
        return Reason("unknown", keys, text, facts.same_platform.sources)
    if made_for == system:
        return Reason("supported", keys, f"It was built for {system}.", facts.same_platform.sources)
    if origin.runtime and origin.runtime.rtx:
        return Reason("unknown", keys, f"Whether TensorRT-RTX's engines move to {system} is not known.")
    text = f"An engine for {made_for} does not load on {system}. {_REBUILD}"
    if system == "Windows":
        text += (
            f" From TensorRT {facts.for_windows.since}, Linux on x86 can build one (built-as=for-windows)."
        )
    return Reason("unsupported", keys, text, (*facts.same_platform.sources, *facts.for_windows.sources))
