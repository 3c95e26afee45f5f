"""What the tools ask of each other, of Python and CUDA, and of a discrete GPU."""

from collections.abc import Iterator
from functools import cache

from trtmatrix.facts import releases
from trtmatrix.facts.releases import OnnxRuntime, TensorRT
from trtmatrix.facts.versions import agree, before, cut, major, within
from trtmatrix.knowledge.lookup.answer import Reason, Stack, Status
from trtmatrix.knowledge.lookup.devices import Gpu
from trtmatrix.knowledge.lookup.query import named


def off_jetson(stack: Stack, gpu: Gpu | None) -> Iterator[Reason]:
    if gpu and "cuda" in stack:
        yield _gpu_with_cuda(gpu, stack["cuda"])
    if "tensorrt" in stack and (release := releases.tensorrt(stack["tensorrt"])):
        yield from _tensorrt(stack, release, gpu)
    if "onnxruntime" in stack and (runtime := releases.onnxruntime(stack["onnxruntime"])):
        yield from _onnxruntime_gpu(stack, runtime)


def onnxruntime_python(stack: Stack) -> Iterator[Reason]:
    if "onnxruntime" in stack and "python" in stack:
        runtime = releases.onnxruntime(stack["onnxruntime"])
        if runtime and runtime.python:
            yield _python(stack, "onnxruntime", runtime.python, runtime.sources)


def modelopt_needs(stack: Stack) -> Iterator[Reason]:
    version = stack.get("modelopt")
    if not version or before(releases.releases().modelopt_releases[-1].version, version):
        return
    if wants := releases.covering(releases.releases().modelopt, version):
        if "python" in stack:
            yield _python(stack, "modelopt", wants.python, wants.sources)
        for key, oldest in (("cuda", wants.oldest_cuda), ("tensorrt", wants.oldest_tensorrt)):
            if oldest and key in stack:
                text = f"ModelOpt {version} needs {named(key, str(oldest))} or later"
                fits = major(stack[key]) >= oldest
                yield _need(fits, stack, ("modelopt", key), text, wants.sources)
    if "onnxruntime" in stack and (release := releases.modelopt(version)):
        fits = cut(stack["onnxruntime"], 2) in release.onnxruntime
        text = f"ModelOpt {version} installs with ONNX Runtime {' or '.join(release.onnxruntime)}"
        yield _need(fits, stack, ("modelopt", "onnxruntime"), text, release.sources)


@cache
def takes_python(wanted: str, python: str) -> bool:
    from packaging.specifiers import SpecifierSet  # A tenth of a look-up's time, which few need.

    return python in SpecifierSet(wanted)


def _need(fits: bool, stack: Stack, keys: tuple[str, str], text: str, sources: tuple[str, ...]) -> Reason:
    """`text` says what the first key needs of the second."""
    if fits:
        return Reason("supported", keys, f"{text}.", sources)
    return Reason("unsupported", keys, f"{text}, not {stack[keys[1]]}.", sources)


def _python(stack: Stack, tool: str, wanted: str, sources: tuple[str, ...]) -> Reason:
    text = f"{named(tool, stack[tool])} needs Python {wanted}"
    return _need(takes_python(wanted, stack["python"]), stack, (tool, "python"), text, sources)


def _gpu_with_cuda(gpu: Gpu, cuda: str) -> Reason:
    kind = gpu.architecture
    last = f"to {kind.last_cuda}" if kind.last_cuda else "and later"
    text = f"{gpu.name} is of the {kind.name} architecture, which has CUDA {kind.first_cuda} {last}."
    status: Status = "supported"
    if kind.last_cuda and major(cuda) > kind.last_cuda:
        status = "unsupported"
    elif before(cuda, kind.first_cuda):
        status, text = "unknown", f"{text} A program for CUDA {cuda} runs only if it holds code that suits."
    return Reason(status, ("device", "cuda"), text, kind.sources)


def _tensorrt(stack: Stack, release: TensorRT, gpu: Gpu | None) -> Iterator[Reason]:
    it = named("tensorrt", stack["tensorrt"])
    if gpu:
        yield tensorrt_on_gpu(release, gpu.name, gpu.capability)
    if "cuda" in stack:
        majors = release.cuda_of(stack["tensorrt"])
        text = f"{it} is built for CUDA {' or '.join(map(str, majors))}"
        yield _need(major(stack["cuda"]) in majors, stack, ("tensorrt", "cuda"), text, release.sources)
    if "cudnn" in stack and (uses := releases.covering(releases.releases().tensorrt_cudnn, release.version)):
        text = f"{it} is built with cuDNN {uses.cudnn}." if uses.cudnn else f"{it} needs no cuDNN."
        fits = uses.cudnn in (None, major(stack["cudnn"]))
        yield Reason("supported" if fits else "unknown", ("tensorrt", "cudnn"), text, uses.sources)
    if "python" in stack:
        yield from _tensorrt_python(it, stack["python"], release)


def tensorrt_on_gpu(release: TensorRT, name: str, capability: str) -> Reason:
    """`check` goes by this too, so that the two agree."""
    facts, keys = releases.releases(), ("tensorrt", "device")
    it, has = f"TensorRT {release.version}", f"{name} is {capability}"
    if release.newest_gpu and before(release.newest_gpu, capability):
        text = f"{it} predates GPUs after compute capability {release.newest_gpu}, and {has}."
        sources = tuple(source for each in facts.gpu_ceilings for source in each.sources)
        return Reason("unsupported", keys, f"{text} Users report that such pairs fail.", sources, "reported")
    if release.takes_gpu(capability):
        text = f"{it} takes compute capability {capabilities(release)}; {has}."
        return Reason("supported", keys, text, release.sources)
    floor = releases.covering(facts.gpu_floors, release.version)
    if floor and before(capability, floor.oldest_gpu):
        text = f"{it} needs a GPU of compute capability {floor.oldest_gpu} or later; {has}."
        return Reason(
            "unsupported", keys, text, floor.sources, "reported" if floor.reported else "documented"
        )
    text = f"{it} is thought to need compute capability {release.oldest_gpu} or later, and {has}."
    sources = tuple(source for each in facts.gpu_floors for source in each.sources)
    return Reason("unknown", keys, f"{text} Which release dropped it is not known.", sources, "reported")


def capabilities(release: TensorRT) -> str:
    return f"{release.oldest_gpu} {f'to {release.newest_gpu}' if release.newest_gpu else 'or later'}"


def _tensorrt_python(it: str, python: str, release: TensorRT) -> Iterator[Reason]:
    keys = ("tensorrt", "python")
    for base in releases.releases().bases:
        if base.python and agree(base.tensorrt, release.version) and agree(base.python, python):
            yield Reason("supported", keys, f"{base.image} has {it} on Python {base.python}.", base.sources)
            return
    if release.python:
        text = f"NVIDIA names Python {' to '.join(release.python)} for {it}."
        yield Reason(
            "supported" if within(python, *release.python) else "unknown", keys, text, release.sources
        )


def _onnxruntime_gpu(stack: Stack, runtime: OnnxRuntime) -> Iterator[Reason]:
    version = stack["onnxruntime"]
    links = releases.covering(releases.releases().onnxruntime_gpu, version)
    if links is None:
        return
    wheel, cuda = f"PyPI's onnxruntime-gpu {version}", major(stack.get("cuda", ""))
    other_build = cuda != links.cuda and cuda in map(major, runtime.cuda)
    if other_build:
        text = f"ONNX Runtime {version} has a build for CUDA {cuda}, but {wheel} is for CUDA {links.cuda}."
        yield Reason("supported", ("onnxruntime", "cuda"), text, (*runtime.sources[-1:], *links.sources))
    elif cuda:
        text = f"{wheel} needs CUDA {links.cuda}"
        yield _need(cuda == links.cuda, stack, ("onnxruntime", "cuda"), text, links.sources)
    if "cudnn" in stack:
        keys = ("onnxruntime", "cudnn")
        if other_build:
            yield Reason("unknown", keys, "Which cuDNN that build needs is not known.")
        elif links.cudnn:
            text = f"{wheel} needs cuDNN {links.cudnn}"
            yield _need(major(stack["cudnn"]) == links.cudnn, stack, keys, text, links.sources)
        else:
            yield Reason("supported", keys, f"{wheel} loads without cuDNN.", links.sources)
    if tensorrt := stack.get("tensorrt"):
        keys, fits = ("onnxruntime", "tensorrt"), major(tensorrt) == links.tensorrt
        if fits and runtime.tensorrt and before(tensorrt, runtime.tensorrt):
            text = f"ONNX Runtime {version} was built with TensorRT {runtime.tensorrt}, which is later."
            yield Reason("unknown", keys, text, runtime.sources[-1:])
        else:
            text = f"The TensorRT provider of {wheel} needs TensorRT {links.tensorrt}"
            yield _need(fits, stack, keys, text, links.sources)
