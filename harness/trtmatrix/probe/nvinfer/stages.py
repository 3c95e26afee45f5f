"""Parses a model, configures the builder, builds an engine and, where there is a GPU, runs it."""

import re
from itertools import chain
from typing import Any, Container, Optional, Set

from .. import cuda, plugins
from ..failures import calling_tool, describe_error, one_line
from ..job import ENGINE, Job, JobEnded, NeedsHardware
from .errors import (
    DLA_UNCONFIRMED,
    NO_SUCH_TARGET,
    UNSOUND_PROFILE,
    build_failure,
    logger_of,
    parse_failure,
    start_failure,
)

_OLDEST_DEFAULT_TARGET = 80  # Of TensorRT-RTX.
_FLAGS = {"HALF": "FP16", "BF16": "BF16"}
# With flags alone, TensorRT may ignore or reject these (10.2 never picks an FP8 convolution).
_NEED_STRONG_TYPING = {"FP8", "INT4", "FP4"}
_ASKS_FOR_STRONG_TYPING = re.compile(r"(?i)strong(ly)?[ _-]?typ")
# 8.2's own default is 0 and its trtexec's 16 MiB. Later releases may take all of the GPU's memory.
_OLD_WORKSPACE = 1 << 30


def measure(trt: Any, job: Job) -> None:
    """Parse the model and build an engine, then keep it and run it if the job asks."""
    del logger_of(trt).errors[:]
    builder = _start(trt, job, trt.Builder, "builder")
    _load_plugins(trt, job)
    engine = _build(trt, job, builder)
    if job.options.get("keep"):
        with open(ENGINE, "wb") as file:
            file.write(engine)
    if job.options.get("run") or (job.options["gpu"] and not hasattr(trt, "ComputeCapability")):
        _run(trt, job, engine)


def _start(trt: Any, job: Job, maker: Any, what: str) -> Any:
    """Return a new builder or runtime, or end the job with the reason why there is none."""
    try:
        return maker(logger_of(trt))
    except (TypeError, RuntimeError) as error:  # For a null pointer, pybind11 raises a TypeError.
        # TensorRT 8 logs CUDA's reason as a mere warning.
        said = [line for line in job.log().splitlines() if line.startswith("[TRT]")]
        raise start_failure(what, " ".join(said) or describe_error(error)) from error


def _load_plugins(trt: Any, job: Job) -> None:
    trt.init_libnvinfer_plugins(logger_of(trt), "")
    for path, library in plugins.load(job.plugins).items():
        # Such a library does not register its plugins as it loads, but waits to be asked for them.
        if hasattr(library, "getCreators") or hasattr(library, "getPluginCreators"):
            registry = trt.get_plugin_registry()
            if hasattr(registry, "load_library"):
                registry.load_library(path)


def _build(trt: Any, job: Job, builder: Any) -> Any:
    """Build an engine: weakly typed where the release can, as trtexec does, unless the graph forbids it."""
    asked = asked_flags(trt, job)
    as_typed = "fp32_layers" in job.options and _can_type_strongly(trt, job)
    if has_precision_flags(trt) and not as_typed:
        try:
            return _parse_and_build(trt, job, builder, asked)
        except JobEnded as verdict:
            if not strong_typing_would_help(trt, job, verdict):
                raise
            job.notes[:] = [f"Built strongly typed, so with no precision flag: {verdict}"]
    return _parse_and_build(trt, job, builder, None)


def _parse_and_build(trt: Any, job: Job, builder: Any, flags: Optional[Set[str]]) -> Any:
    """Parse the model and return its engine. With None for `flags`, the network is strongly typed."""
    logger = logger_of(trt)
    config = make_config(trt, job, builder)
    network = builder.create_network(network_flags(trt, strong=flags is None))
    parser = trt.OnnxParser(network, logger)

    job.begin("parse")
    del logger.errors[:]
    with calling_tool():
        parsed = parser.parse_from_file(job.model)
    if not parsed:
        raise parse_failure(parser, logger.errors)

    job.begin("build")
    del logger.errors[:], logger.remarks[:]
    if flags is not None:
        set_precision_flags(trt, job, config, network, flags)
        _keep_layers_in_fp32(trt, config, network, set(job.options.get("fp32_layers", ())))
    add_profile(job, builder, network, config)
    with job.building():
        with calling_tool():
            engine = builder.build_serialized_network(network, config)
        if engine is None:
            raise build_failure(logger.errors, logger.remarks, limited=bool(job.options.get("workspace")))
    job.metrics["engine_bytes"] = memoryview(engine).nbytes
    for remark in filter(None, map(UNSOUND_PROFILE.search, logger.remarks)):
        point = {"MIN": "minimum", "MAX": "maximum"}[remark.group(1)]
        job.fields.setdefault("unsound_points", {}).setdefault(point, one_line(remark.string))
    if job.options.get("dla") is not None:
        _check_dla_took_part(job, "\n".join(logger.remarks))
    return engine


def _check_dla_took_part(job: Job, placements: str) -> None:
    on_dla, on_gpu = placements.count("[DlaLayer]"), placements.count("[GpuLayer]")
    if on_gpu and not on_dla:
        raise JobEnded("fail", "no layer was placed on the DLA; all fell back to the GPU")
    if on_gpu:
        job.notes.append(f"{on_gpu} layers fell back from the DLA to the GPU.")
    elif not on_dla:
        job.notes.append(DLA_UNCONFIRMED)


def _run(trt: Any, job: Job, engine: Any) -> None:
    try:
        gpu = cuda.CudaDevice()
        mismatch = _why_not_run(trt, job.options["gpu"], gpu.capability())
    except JobEnded:
        job.begin("run")  # The build did pass.
        raise
    if mismatch:
        job.notes.append(mismatch)
    elif job.options.get("run"):
        # Only this stage needs numpy. Its import would slow the start and every fork of a probe that builds.
        from .running import run

        job.begin("run")
        del logger_of(trt).errors[:]
        with gpu:
            run(trt, job, _start(trt, job, trt.Runtime, "runtime"), engine, gpu)


def _why_not_run(trt: Any, asked: Optional[str], capability: int) -> Optional[str]:
    """Return why the engine is not to be run on this GPU, or None."""
    here = f"sm{capability}"
    if asked == here:
        return None
    if not hasattr(trt, "ComputeCapability"):
        return asked and f"Not run, and built for {here}, not {asked}: TensorRT builds for the GPU at hand."
    if asked:
        return f"Not run: the engine is for {asked}, and this GPU is {here}."
    offered = [int(name[2:]) for name in trt.ComputeCapability.__members__ if name[2:].isdigit()]
    if capability >= _OLDEST_DEFAULT_TARGET and (capability in offered or capability > max(offered)):
        return None
    return f"Not run: this release's default targets leave out this GPU, {here}."


def has_precision_flags(trt: Any) -> bool:
    """Return whether the release has builder flags for precision.

    TensorRT 11 has none. TensorRT-RTX 1.4 still names them, but is always strongly typed.
    """
    return hasattr(trt.BuilderFlag, "FP16") and not hasattr(trt, "ComputeCapability")


def network_flags(trt: Any, strong: bool) -> int:
    """Return the flags to create a network with, whose bits move from release to release."""
    flags = trt.NetworkDefinitionCreationFlag
    bits = 1 << int(flags.STRONGLY_TYPED) if strong else 0
    if has_precision_flags(trt) and hasattr(flags, "EXPLICIT_BATCH"):
        bits |= 1 << int(flags.EXPLICIT_BATCH)
    return bits


def asked_flags(trt: Any, job: Job) -> Set[str]:
    """Return the builder flags for the job's precision, or skip the job if the release lacks them."""
    flag = (job.options.get("precision") or "fp32").upper()
    if flag == "FP32":
        return set()
    if not (has_precision_flags(trt) and hasattr(trt.BuilderFlag, flag)):
        raise JobEnded("skipped", f"this release has no {flag} builder flag")
    return {flag}


def _graph_flags(trt: Any, network: Any) -> Set[str]:
    """Return the flags for the reduced precisions that a weakly typed network holds."""
    flags = set()
    tensors = [network.get_input(index) for index in range(network.num_inputs)]
    for layer in map(network.get_layer, range(network.num_layers)):
        tensors += map(layer.get_output, range(layer.num_outputs))
        if layer.type in (trt.LayerType.QUANTIZE, trt.LayerType.DEQUANTIZE):
            narrow = layer.get_output(0) if layer.type == trt.LayerType.QUANTIZE else layer.get_input(0)
            # TensorRT 8 calls both sides of a Q or DQ layer FLOAT.
            flags.add(narrow.dtype.name if narrow.dtype.name in _NEED_STRONG_TYPING else "INT8")
    types = {tensor.dtype.name for tensor in tensors if tensor is not None}
    return flags | {_FLAGS[name] for name in types if name in _FLAGS}


def strong_typing_would_help(trt: Any, job: Job, verdict: JobEnded) -> bool:
    """Return whether a failed build asked for a strongly typed network, and one can be tried."""
    return _can_type_strongly(trt, job) and bool(_ASKS_FOR_STRONG_TYPING.search(str(verdict)))


def _can_type_strongly(trt: Any, job: Job) -> bool:
    return hasattr(trt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED") and job.options.get("dla") is None


def _keep_layers_in_fp32(trt: Any, config: Any, network: Any, names: Set[str]) -> None:
    """Forbid the builder to lower the layers with these names, as trtexec's --layerPrecisions does."""
    for layer in map(network.get_layer, range(network.num_layers if names else 0)):
        if layer.name in names:
            config.set_flag(trt.BuilderFlag.OBEY_PRECISION_CONSTRAINTS)
            layer.precision = trt.DataType.FLOAT
            if layer.num_outputs == 1:
                layer.set_output_type(0, trt.DataType.FLOAT)


def set_precision_flags(trt: Any, job: Job, config: Any, network: Any, asked: Set[str]) -> None:
    """Set the builder flags that were asked for, and those that the graph or DLA needs."""
    held = _graph_flags(trt, network)
    narrow = " and ".join(sorted(held & _NEED_STRONG_TYPING))
    if narrow:  # Where it can, the caller tries again on these words.
        where = "" if job.options.get("dla") is None else " It is not tried on DLA."
        raise JobEnded("skipped", f"{narrow} needs a strongly typed network.{where}")
    flags = asked | held
    for flag in sorted(held - asked - {"INT8"}):
        job.notes.append(f"The {flag} builder flag was set, since the graph has {flag} tensors.")
    if job.options.get("dla") is not None and not flags & {"FP16", "INT8"}:
        job.notes.append("The FP16 builder flag was set, since DLA has no FP32.")
        flags.add("FP16")
    for flag in sorted(flags):
        config.set_flag(getattr(trt.BuilderFlag, flag))


def make_config(trt: Any, job: Job, builder: Any) -> Any:
    """Return a builder configuration with the job's target GPU, workspace and DLA core."""
    config = builder.create_builder_config()
    if job.options["gpu"] and hasattr(trt, "ComputeCapability"):
        _choose_gpu(trt, config, job.options["gpu"])
    workspace = job.options.get("workspace")
    if not hasattr(config, "set_memory_pool_limit"):
        config.max_workspace_size = _OLD_WORKSPACE if workspace is None else workspace
    elif workspace is not None:
        config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, workspace)
    if job.options.get("dla") is not None:
        _choose_dla(trt, job, builder, config)
    return config


def _choose_gpu(trt: Any, config: Any, gpu: str) -> None:
    known = trt.ComputeCapability.__members__
    if gpu.upper() not in known:
        offered = ", ".join(name.lower() for name in known if name.startswith("SM"))
        raise JobEnded("skipped", f"{NO_SUCH_TARGET} {gpu}; it offers {offered}")
    config.num_compute_capabilities = 1
    if config.set_compute_capability(known[gpu.upper()], 0) is False:
        raise JobEnded("skipped", f"this release refused {gpu} as a target")


def _choose_dla(trt: Any, job: Job, builder: Any, config: Any) -> None:
    core, cores = job.options["dla"], builder.num_DLA_cores
    if cores <= 0:
        raise NeedsHardware("this release finds no DLA on this device")
    if core >= cores:
        raise NeedsHardware(f"this device has no DLA core {core}; its last is {cores - 1}")
    config.default_device_type = trt.DeviceType.DLA
    config.DLA_core = core
    config.set_flag(trt.BuilderFlag.GPU_FALLBACK)
    job.notes.append(f"Built for DLA core {core} with GPU fallback: layers that DLA lacks run on the GPU.")


def add_profile(job: Job, builder: Any, network: Any, config: Any) -> None:
    """Add an optimization profile for the network's dynamic inputs and shape tensors."""
    inputs = [network.get_input(index) for index in range(network.num_inputs)]
    inputs = [tensor for tensor in inputs if tensor.is_shape_tensor or -1 in tuple(tensor.shape)]
    if not inputs:
        return
    profile = builder.create_optimization_profile()
    for tensor in inputs:
        given = job.options["profile"].get(name_in_model(tensor.name, job.options["profile"]))
        if given is None or (tensor.is_shape_tensor and given["values"] is None):
            raise JobEnded("skipped", f'no optimization profile can be made for input "{tensor.name}"')
        if tensor.is_shape_tensor and given["guessed"]:
            job.notes.append(
                f'Input "{tensor.name}" is a shape tensor; its values default to 1. Set them with --shapes.'
            )
        setter = profile.set_shape_input if tensor.is_shape_tensor else profile.set_shape
        _set_range(setter, tensor.name, given["values" if tensor.is_shape_tensor else "shapes"])
    config.add_optimization_profile(profile)


def name_in_model(name: str, inputs: Container[str]) -> str:
    """Return the model's name for a network's input. The parser writes "__" before one that is an output."""
    return name[2:] if name not in inputs and name.startswith("__") else name


def _set_range(setter: Any, name: str, points: Any) -> None:
    """Set an input's range in a profile. Sizes have 32 bits before 10.0, and values before 10.11."""
    try:
        with calling_tool():
            setter(name, *points)
    except JobEnded as verdict:
        if isinstance(verdict.__cause__, TypeError) and any(abs(each) >> 31 for each in chain(*points)):
            message = f'this release holds the profile of input "{name}" in 32 bits, which is too few for it'
            raise JobEnded("fail", message) from verdict
        raise
