"""ONNX Runtime: load (`parse`) and run on one execution provider.

As the reference it also tries shapes, simulates half precision and serves the search for a mixed precision.
It converts graphs to FP16.
"""

import base64
import mmap
import os
import re
from contextlib import contextmanager
from typing import Any, Dict, Iterator, List, Tuple

import numpy as np

from .. import arrays, plugins, timing
from ..conversion import convert_with, place_casts
from ..failures import calling_tool, describe_error, one_line
from ..graphs import subgraphs
from ..job import LOG, Job, JobEnded
from ..nvinfer.errors import DLA_UNCONFIRMED, build_failure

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
_TENSORRT_LOG = re.compile(r" log\] \[[\d :-]+(BUG|ERROR|WARNING)\] ([^\x1b\n]*)")
_LACKS_FLAG = re.compile(r"(?i)but (fp16|int8) is not configured in the builder")
# NodeProto.op_type as protobuf writes it. The environment need not have onnx.
_DEQUANTIZER = b"\x22\x10DequantizeLinear"


def load() -> Dict[str, str]:
    """Import ONNX Runtime, and return its version and numpy's."""
    import onnxruntime

    return {"onnxruntime": onnxruntime.__version__, "numpy": np.__version__}


def providers() -> List[str]:
    """Return the execution providers that this wheel was built with."""
    import onnxruntime

    return list(onnxruntime.get_available_providers())


def measure(job: Job) -> None:
    """Load the model on the job's provider, run it on the samples, and save its outputs.

    The TensorRT provider gets a precision flag only once TensorRT asks for it. On TensorRT 10, any flag
    turns off the strong typing of 1.18 to 1.22, and INT8's fails each part of the graph that has no Q/DQ.
    """
    chosen = choose_providers(job, providers())
    while True:
        try:
            return _measure_on(job, chosen)
        except JobEnded as verdict:
            if not _add_lacking_flag(job, verdict, chosen):
                raise


def _add_lacking_flag(job: Job, verdict: JobEnded, chosen: Chosen) -> bool:
    """Add the provider option for lack of which TensorRT refused the model, and return whether it did."""
    provider, options = chosen[0]
    refused = provider == NAMES["tensorrt"] and verdict.fields["status"] == "fail"
    lacking = _LACKS_FLAG.search(job.log()) if refused else None
    if not lacking:
        return False
    option = f"trt_{lacking.group(1).lower()}_enable"
    if option in options:
        return False
    options[option] = "True"
    job.notes.append(f"The provider option {option} was set, since TensorRT refuses the graph without it.")
    os.truncate(LOG, 0)  # Or that error would be taken for the cause of a later one.
    return True


def _measure_on(job: Job, chosen: Chosen) -> None:
    import onnxruntime

    on_gpu = job.options["provider"] != "cpu"
    options = onnxruntime.SessionOptions()
    options.enable_profiling = on_gpu
    if not job.options["optimize"]:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    added = base64.b64decode(job.options["extra_outputs"])
    model = _with_outputs(job, options, added) if added else job.model

    job.begin("parse")
    with job.building():
        session = open_session(job, model, options, chosen)

    _run_samples(job, session, check_provider=on_gpu)
    if not job.options.get("time"):
        return
    job.record_peak_memory()
    if not on_gpu:
        # With several threads, a run can take four times as long once another process takes one core.
        del session
        options.intra_op_num_threads = 1
        job.begin("run")
        session = open_session(job, model, options, chosen)
    _measure_latency(job, session, on_gpu)


def _measure_latency(job: Job, session: Any, on_gpu: bool) -> None:
    """Time the session on the first sample. On a GPU that includes copying the inputs and outputs."""
    sample = next(arrays.samples(job))

    def run() -> None:
        with calling_provider(job):
            session.run(None, sample)

    measure_latency = timing.measure_latency if on_gpu else timing.measure_cpu_latency
    with timing.stopwatch_of(run, less_waiting=not on_gpu) as stopwatch:
        measure_latency(job, stopwatch)


def _run_samples(job: Job, session: Any, check_provider: bool = False) -> None:
    job.begin("run")
    for output in session.get_outputs():
        if any(kind in output.type for kind in ("bfloat16", "float8", "float4", "int4", "int2")):
            raise JobEnded("skipped", f'output "{output.name}" is {output.type}, which trtmatrix cannot read')
    with arrays.saving_outputs([output.name for output in session.get_outputs()]) as save:
        for number, sample in enumerate(arrays.samples(job)):
            with calling_provider(job):
                outputs = session.run(None, sample)
            save(number, outputs)
            del outputs  # Or they would stay in memory during the next run.
        if check_provider:
            check_provider_ran(job, session.end_profiling())


def try_inputs(job: Job) -> None:
    """Run the model once on each of the job's trials, and report for each how it failed, or None."""
    job.begin("parse")
    session = _reference_session(job, job.model)
    results = job.fields["trials"] = []
    job.begin("run")
    for inputs in job.options["trials"]:
        sample = next(arrays.samples(job)) if inputs is None else arrays.sample_at(job, inputs)
        try:
            with calling_tool():
                session.run(None, sample)
            results.append(None)
        except JobEnded as verdict:
            if verdict.fields["status"] not in ("fail", "out-of-memory"):
                raise
            results.append({key: verdict.fields[key] for key in ("message", "node", "operator")})
        if job.options["until_one_works"] and results[-1] is None:
            break


def simulate(job: Job) -> None:
    """Run the model with each result rounded to half precision. If asked, find where an error begins."""
    from ..tracing import Tracer

    job.begin("parse")
    half = _half_graph(job)
    if not job.options["trace"]:
        half.insert_rounding(clip_computed=job.options.get("clip_computed", True))
        _run_samples(job, _reference_session(job, half.save()))
        return
    tracer = Tracer(half)
    tracer.add_summaries(half)
    exact = _summaries(job, half.save())
    half.insert_rounding()  # It keeps the tensors' names, and does not take the summaries for data.
    rounded = _summaries(job, half.save())
    job.fields["first_wrong"] = tracer.first_wrong(half, exact, rounded, *job.options["trace"])


def find_ranges(job: Job) -> None:
    """Run the model, and report the least and the greatest value of each FP32 input and computed tensor."""
    from ..tracing import Tracer

    job.begin("parse")
    half = _half_graph(job)
    tracer = Tracer(half)
    tracer.add_summaries(half)
    ranges = job.fields["ranges"] = tracer.ranges(_summaries(job, half.save(), every_sample=True))
    for sample in arrays.samples(job):
        for name in half.tensors.intersection(sample):
            low, high = ranges.get(name, (0.0, 0.0))
            finite = sample[name][np.isfinite(sample[name])]
            ranges[name] = [float(finite.min(initial=low)), float(finite.max(initial=high))]


def run_variants(job: Job) -> None:
    """Run a model whose further inputs are switches on all samples, once for each setting of those.

    A run that fails gives empty outputs: an overflow can well end in a bad index.
    """
    job.begin("parse")
    session, switches = _reference_session(job, job.model), job.options["switches"]
    names, samples = [output.name for output in session.get_outputs()], list(arrays.samples(job))
    with arrays.saving_outputs(names) as save:
        for variant, turned_on in enumerate(map(set, job.options["variants"])):
            job.begin("run")
            setting = {name: np.array(index in turned_on) for index, name in enumerate(switches)}
            for number, sample in enumerate(samples, variant * len(samples)):
                try:
                    with calling_tool():
                        outputs = session.run(None, dict(sample, **setting))
                except JobEnded as verdict:
                    if verdict.fields["status"] != "fail":
                        raise
                    outputs = [np.zeros(0, np.float32)] * len(names)
                save(number, outputs)


def _summaries(job: Job, model: str, every_sample: bool = False) -> List[Any]:
    """Run a traced model, and return each sample's summaries."""
    from ..tracing import SUMMARIES

    session = _reference_session(job, model)
    job.begin("run")
    samples = list(arrays.samples(job))[-1 if job.options.get("points") and not every_sample else 0 :]
    with calling_tool():
        return [session.run([SUMMARIES], sample)[0] for sample in samples]


def _half_graph(job: Job) -> Any:
    """Return the job's model as a HalfGraph, or skip the job if onnx cannot take the model."""
    import onnx

    from ..half import HalfGraph, element_types, load_inlined
    from ..normalization import rescale_batch_norms

    precision = job.options["precision"]
    try:
        # Casts to BF16 came with opset 13, and tracing needs opset 9's Where.
        model = load_inlined(job.model, 13 if precision == "bf16" else 9 if job.options["trace"] else 0)
        if job.options["everything"] and precision == "fp16" and job.options.get("rescale", True):
            rescale_batch_norms(model)
        types = element_types(model)
    except (RuntimeError, onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        raise JobEnded("skipped", one_line(describe_error(error))) from error
    # ONNX has no types for ONNX Runtime's own operators, or for what follows them.
    unknown = [name for node in model.graph.node for name in node.output if name and name not in types]
    if unknown:
        added = onnx.ModelProto(
            graph=onnx.GraphProto(output=[onnx.ValueInfoProto(name=name) for name in unknown])
        )
        codes = {f"tensor({name.lower()})": code for name, code in onnx.TensorProto.DataType.items()}
        for output in _reference_session(job, job.model, added.SerializeToString()).get_outputs():
            types.setdefault(output.name, codes.get(output.type, 0))
    return HalfGraph(model, types, precision, job.options["everything"])


def _reference_session(job: Job, model: Any, extra_outputs: bytes = b"") -> Any:
    """Return a session on the CPU with no optimizations."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if "switches" in job.options:  # Over hundreds of runs, threads that spin starve a busy host.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    model = _with_outputs(job, options, extra_outputs) if extra_outputs else model
    return open_session(job, model, options, [(NAMES["cpu"], {})])


def _with_outputs(job: Job, options: Any, added: bytes) -> bytes:
    """Return the job's model with another's outputs. Protobuf merges messages that follow one another."""
    folder = os.path.dirname(job.model)
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", folder)
    with open(job.model, "rb") as file:
        return file.read() + added


def convert(job: Job) -> None:
    """Convert the graph to FP16."""
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    from ..half import clipped_constants
    from ..normalization import rescale_batch_norms

    def to_fp16(model: Any) -> Any:
        rescaled = rescale_batch_norms(model)
        if rescaled:
            job.notes.append(
                f"FP16 cannot hold the statistics of BatchNormalization {_first_of(rescaled)},"
                " so they were folded into the weights first."
            )
        clipped = clipped_constants(model)
        if clipped:
            job.notes.append(
                f"Converting clipped the constant {_first_of(list(clipped))} to 65504, which is FP16's limit."
                f" The largest was {max(clipped.values()):.2g}."
            )
        original = {node.name for node in model.graph.node}
        converted = OnnxModel(convert_float_to_float16(model, keep_io_types=True, disable_shape_infer=True))
        if any(any(subgraphs(node)) for node in converted.model.graph.node):
            place_casts(converted.model, original)
        else:
            converted.topological_sort()
        return converted.model

    convert_with(job, to_fp16)


def _first_of(names: List[str]) -> str:
    return f'"{names[0]}"' + (f" and {len(names) - 1} more" if names[1:] else "")


def choose_providers(job: Job, available: List[str]) -> Chosen:
    """Return the providers for the session with their options, or skip the job if its own is absent."""
    provider = NAMES[job.options["provider"]]
    if provider not in available:
        raise JobEnded("skipped", f"this environment's ONNX Runtime has no {provider}")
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
    if job.options.get("dla") is not None:
        if _is_quantized(job.model):
            options["trt_int8_enable"] = "True"
        if not options:
            raise JobEnded("skipped", "ONNX Runtime uses DLA for FP16 and INT8 only; ask for precision fp16")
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
    """Return a session on the chosen providers, or skip the job if ONNX Runtime fell back to another."""
    import onnxruntime

    class Session(onnxruntime.InferenceSession):  # type: ignore[misc]
        # When a provider fails, the constructor tries others, and their error or success hides the first.
        # disable_fallback() comes too late for that, and older releases have no argument for it.
        _enable_fallback = property(lambda _: False, lambda *_: None)

    provider = chosen[0][0]
    try:
        with calling_provider(job):
            session = Session(model, options, providers=chosen)
    except JobEnded as verdict:
        if _UNUSABLE.search(str(verdict)):
            raise JobEnded("skipped", f"{provider} cannot be used here: {verdict}") from verdict
        raise
    first = session.get_providers()[0]
    if first != provider:
        why = _WHY_DROPPED.search(job.log())
        reason = ": " + one_line(why.group().replace("\x1b[m", "")) if why else ""
        raise JobEnded("skipped", f"ONNX Runtime fell back from {provider} to {first}{reason}")
    return session


@contextmanager
def calling_provider(job: Job) -> Iterator[None]:
    """Treat an exception in this block as ONNX Runtime's failure, unless TensorRT logged a machine's fault.

    The TensorRT provider says only that it got no engine, also where the GPU's memory ran out.
    """
    try:
        with calling_tool():
            yield
    except JobEnded as verdict:
        if verdict.fields["status"] == "fail" and "TensorRT EP" in str(verdict):
            logged = _TENSORRT_LOG.findall(job.log())
            errors = [text for severity, text in logged if severity != "WARNING"]
            remarks = [text for _, text in logged]
            cause = build_failure(errors, remarks, limited=bool(job.options.get("workspace")))
            if cause.fields["status"] != "fail":
                raise cause from verdict
        raise


def check_provider_ran(job: Job, profile: str) -> None:
    """Fail the job if its provider ran none of the nodes, and note those that other providers ran."""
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
            raise JobEnded("skipped", f"ONNX Runtime's optimizer left no node for {provider} to run")
        raise JobEnded("fail", f"{provider} took none of the nodes. They ran elsewhere: {elsewhere}")
    refused = _DLA_REFUSED.search(job.log())
    if refused:
        raise JobEnded(
            "skipped", f"ONNX Runtime did not use DLA core {job.options['dla']}: {refused.group()}"
        )
    if job.options.get("dla") is not None:
        job.notes.append(DLA_UNCONFIRMED)  # Of TensorRT's log, ONNX Runtime passes on no more than warnings.
    if job.options.get("dla"):  # microsoft/onnxruntime#26680
        job.notes.append("ONNX Runtime may have run it on DLA core 0: 1.24 does so whichever is asked for.")
    if others:
        job.notes.append(f"Some nodes fell back from {provider}: {elsewhere}.")


def _nodes_run(profile: str) -> List[Tuple[str, str]]:
    """Return the provider and operator of each node in a profile, except copies between devices."""
    with open(profile, encoding="utf-8", errors="replace") as file:
        text = file.read()
    os.remove(profile)
    nodes = {}
    # It has an event a line. Names are not escaped, so the whole is not always JSON.
    for line in text.splitlines():
        found = [re.search(f'"{key}" *: *"(.*?)"', line) for key in ("name", "provider", "op_name")]
        name, provider, operator = (match.group(1) if match else "" for match in found)
        if provider and not operator.startswith("Memcpy"):
            nodes[name, provider, operator] = (provider, operator)
    return list(nodes.values())
