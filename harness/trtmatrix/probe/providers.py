"""ONNX Runtime's execution providers: their options, and whether the one asked for really did the work."""

import mmap
import os
import re
from typing import Any, Dict, List, Tuple

from . import plugins
from .failures import calling_tool, one_line
from .job import Job, Verdict

NAMES = {
    "cpu": "CPUExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "tensorrt": "TensorrtExecutionProvider",
}
Chosen = List[Tuple[str, Dict[str, str]]]

_UNUSABLE = re.compile(
    r"Failed to load (shared )?library|Please install TensorRT libraries|wasn't able to be loaded"
    r"|Invalid TensorRT EP option|Unknown provider option"
)
_WHY_DROPPED = re.compile(r"Failed to load (shared )?library.*|Failed to create \w+ExecutionProvider.*")
_DLA_REFUSED = re.compile(r"Try to use DLA core[^\x1b\n]*")
# NodeProto.op_type as protobuf writes it. The environment need not have onnx.
_DEQUANTIZER = b"\x22\x10DequantizeLinear"


def choose(job: Job, available: List[str]) -> Chosen:
    provider = NAMES[job.options["provider"]]
    if provider not in available:
        raise Verdict("skipped", f"this environment's ONNX Runtime has no {provider}")
    if job.options["provider"] != "tensorrt":
        return [(provider, {})]
    chosen = [(provider, _tensorrt_options(job))]
    if NAMES["cuda"] in available:  # As ONNX Runtime advises, for the nodes that TensorRT leaves.
        chosen.append((NAMES["cuda"], {}))
    return chosen


def _tensorrt_options(job: Job) -> Dict[str, str]:
    options = {}
    if job.options.get("precision") == "fp16":
        options["trt_fp16_enable"] = "True"
    if _is_quantized(job.model):  # TensorRT 8 refuses Q/DQ nodes without it.
        options["trt_int8_enable"] = "True"
    if job.options.get("dla") is not None:
        if not options:
            raise Verdict("skipped", "ONNX Runtime uses DLA for FP16 and INT8 only; ask for precision fp16")
        options.update(trt_dla_enable="True", trt_dla_core=str(job.options["dla"]))
    if job.options.get("workspace") is not None:
        options["trt_max_workspace_size"] = str(job.options["workspace"])
    libraries = plugins.load(job.plugins)
    if libraries:
        options["trt_extra_plugin_lib_paths"] = ";".join(libraries)
    return options


def _is_quantized(model: str) -> bool:
    with open(model, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(_DEQUANTIZER) >= 0


def open_session(job: Job, model: Any, options: Any, chosen: Chosen) -> Any:
    import onnxruntime

    class Session(onnxruntime.InferenceSession):  # type: ignore[misc]
        # When a provider fails, the constructor tries others, and their error or success hides the first.
        # disable_fallback() comes too late for that, and older releases have no argument for it.
        _enable_fallback = property(lambda _: False, lambda *_: None)

    provider = chosen[0][0]
    try:
        with calling_tool():
            session = Session(model, options, providers=chosen)
    except Verdict as verdict:
        if _UNUSABLE.search(str(verdict)):
            raise Verdict("skipped", f"{provider} cannot be used here: {verdict}") from verdict
        raise
    first = session.get_providers()[0]
    if first != provider:
        why = _WHY_DROPPED.search(job.log())
        reason = ": " + one_line(why.group().replace("\x1b[m", "")) if why else ""
        raise Verdict("skipped", f"ONNX Runtime fell back from {provider} to {first}{reason}")
    return session


def check_who_ran(job: Job, profile: str) -> None:
    """A provider that is in the session may still have left any or all of the nodes to the others."""
    provider = NAMES[job.options["provider"]]
    nodes = _nodes_run(profile)
    others: Dict[str, List[str]] = {}
    for name, operator in nodes:
        if name != provider:
            others.setdefault(name, []).append(operator)
    elsewhere = "; ".join(
        f"{len(operators)} on {name} ({', '.join(sorted(set(operators)))})"
        for name, operators in sorted(others.items())
    )
    if all(name != provider for name, _ in nodes):
        if not nodes:
            raise Verdict("skipped", f"ONNX Runtime's optimizer left no node for {provider} to run")
        raise Verdict("fail", f"{provider} took none of the nodes. They ran elsewhere: {elsewhere}")
    refused = _DLA_REFUSED.search(job.log())
    if refused:
        raise Verdict("skipped", f"ONNX Runtime did not use DLA core {job.options['dla']}: {refused.group()}")
    if others:
        job.notes.append(f"Some nodes fell back from {provider}: {elsewhere}.")


def _nodes_run(profile: str) -> List[Tuple[str, str]]:
    """The provider and operator of each node, without the copies between devices that ONNX Runtime adds."""
    with open(profile, encoding="utf-8", errors="replace") as file:
        text = file.read()
    os.remove(profile)
    nodes = {}
    # It has an event a line. Names are not escaped, so the whole is not always JSON.
    for line in text.splitlines():
        found = [re.search(f'"{key}" *: *"(.*?)"', line) for key in ("name", "provider", "op_name")]
        name, provider, operator = (each.group(1) if each else "" for each in found)
        if provider and not operator.startswith("Memcpy"):
            nodes[name, provider, operator] = (provider, operator)
    return list(nodes.values())
