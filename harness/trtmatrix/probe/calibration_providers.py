"""Which execution providers ModelOpt can calibrate on, and which of them it then did use."""

import ctypes
import os
import re
import traceback
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any, Dict, Iterator, List, Optional, Set

from .failures import one_line
from .job import Job, JobEnded

NAMES = {
    "cpu": "CPUExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "trt": "TensorrtExecutionProvider",
}
_REFUSED = re.compile(r"Failed to enable ORT with (CUDA|TensorRT) EP: '?([^!\n]*)")
_CUDNN = re.compile(r"(?m) (/.*)/libcudnn[^/]*$")


def provider_loads(provider: str) -> bool:
    """Return whether a provider works here. A wheel lists one even if its libraries are absent."""
    import onnx.parser
    import onnxruntime

    if provider == NAMES["cpu"] or provider not in onnxruntime.get_available_providers():
        return provider == NAMES["cpu"]
    model = onnx.parser.parse_model(
        '<ir_version: 7, opset_import: ["": 13]> g (float[1] x) => (float[1] y) {y = Relu(x)}'
    )
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), providers=[provider])
    except Exception:
        traceback.print_exc()
        return False
    return provider in session.get_providers()


def usable_providers(job: Job, wanted: List[str]) -> List[str]:
    """Return those of the wanted providers that load, or skip the job if none does."""
    present = [name for name in wanted if provider_loads(_full_name(name))]
    absent = ", ".join(name for name in wanted if name not in present)
    if not present:
        raise JobEnded(
            "skipped", f"this environment cannot calibrate on {absent}; add cpu to the calibration providers"
        )
    if absent:
        job.notes.append(f"Not calibrated on {absent}, which this environment lacks.")
    # ModelOpt adds `trt` unasked where TensorRT's parser finds a plugin, such as EfficientNMS_TRT.
    if present != ["cpu"] or job.plugins or find_spec("tensorrt"):
        _show_cudnn_to_modelopt()
    return present


def _show_cudnn_to_modelopt() -> None:
    """Add the folder of the loader's own cuDNN to LD_LIBRARY_PATH.

    ModelOpt 0.29 and 0.33 look for it only there, and drop `cuda` and `trt` if they do not find it.
    NVIDIA's images have it in a system folder.
    """
    folder = _loaded_cudnn_folder()
    if folder is None:  # ONNX Runtime 1.30 loads it only when a node needs it.
        with suppress(OSError):
            ctypes.CDLL("libcudnn.so.9")
        folder = _loaded_cudnn_folder()
    if folder:
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, [os.getenv("LD_LIBRARY_PATH"), folder]))


def _loaded_cudnn_folder() -> Optional[str]:
    with open("/proc/self/maps", encoding="utf-8", errors="surrogateescape") as maps:
        found = _CUDNN.search(maps.read())
    return found.group(1) if found else None


@contextmanager
def reporting_dropped(job: Job, given: List[str]) -> Iterator[None]:
    """Note the given providers on which no model ran in this block, and skip the job if it needed one."""
    used = _record_runs()
    try:
        yield
    except JobEnded as verdict:
        if verdict.fields["status"] == "fail":
            _report_dropped(job, given, set())  # It may have failed before it got to calibrate.
            if "trt" not in given:
                _skip_if_plugins_lacked_tensorrt(job, verdict)
        raise
    _report_dropped(job, given, used)


def _skip_if_plugins_lacked_tensorrt(job: Job, verdict: JobEnded) -> None:
    """Skip a failed job if ModelOpt found plugins in the model, and could not add `trt` by itself."""
    why = _refusals(job).get("trt")
    if why is not None:
        raise JobEnded("skipped", f"ModelOpt dropped trt ({one_line(why)}), which the model's plugins need")
    if "DDS and custom ops" in str(verdict):  # 0.29 to 0.49 then advise an upgrade, which does not help.
        raise JobEnded(
            "skipped",
            "ModelOpt does not add trt by itself for a model with both plugins and data-dependent shapes;"
            " add trt to the calibration providers",
        )


def _record_runs() -> Set[str]:
    """Return a set that gains the providers of each session that runs. The job has a process of its own."""
    import onnxruntime

    used: Set[str] = set()
    run = onnxruntime.InferenceSession.run

    def recording(session: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return run(session, *arguments, **options)
        finally:  # Only now, since a session that fails falls back to other providers.
            used.update(session.get_providers())

    onnxruntime.InferenceSession.run = recording
    return used


def _refusals(job: Job) -> Dict[str, str]:
    """Return each provider that ModelOpt could not enable, with its reason."""
    return {{"CUDA": "cuda", "TensorRT": "trt"}[name]: why for name, why in _REFUSED.findall(job.log())}


def _report_dropped(job: Job, given: List[str], used: Set[str]) -> None:
    refusals = _refusals(job)
    # Where no model ran, as for some INT4 methods, only the log tells.
    lost = [name for name in given if _full_name(name) not in used and (used or _kind(name) in refusals)]
    if not lost:
        return
    reasons = [refusals[_kind(name)] for name in lost if _kind(name) in refusals]
    dropped = f"ModelOpt dropped {', '.join(lost)}" + (f" ({one_line(reasons[0])})" if reasons else "")
    kept = [name for name in given if name not in lost]
    if not kept:
        raise JobEnded("skipped", f"{dropped}, and no other calibration provider was asked for")
    if job.plugins and "trt" in lost:
        raise JobEnded("skipped", f"{dropped}, which the plugins need")
    job.notes.append(f"{dropped}, which left {', '.join(kept)} to calibrate on.")


def _kind(name: str) -> str:
    """Return "cuda" for "cuda:0"."""
    return name.split(":")[0]


def _full_name(name: str) -> str:
    return NAMES[_kind(name)]
