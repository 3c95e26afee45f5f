"""Holds an environment's entry against the release facts."""

from collections.abc import Iterator, Mapping

from packaging.specifiers import SpecifierSet

from trtmatrix.errors import unknown
from trtmatrix.facts import releases
from trtmatrix.facts.versions import agree, major
from trtmatrix.matrix.environment import Environment

# The key that is at fault, and what is wrong.
Contradiction = tuple[str, str]


def completed(spec: Environment) -> Environment:
    """With the base, Python and CUDA that its JetPack or its base implies, where it names none."""
    implied: dict[str, str | None] = {}
    if spec.jetpack and (stock := releases.jetpack(spec.jetpack)):
        implied = {"python": stock.python, "cuda": stock.cuda, "base": None if spec.image else stock.image}
    elif base := _known_base(spec):
        implied = {"python": base.python, "cuda": base.cuda}
    return spec.model_copy(update={key: value for key, value in implied.items() if not getattr(spec, key)})


def contradictions(spec: Environment) -> Iterator[Contradiction]:
    """What the facts do not cover is let through: the probe still checks the versions that it finds."""
    if spec.jetpack:
        yield from _against_jetpack(spec, spec.jetpack)
    elif base := _known_base(spec):
        held = {"tensorrt": None if spec.apt else base.tensorrt, "cuda": base.cuda, "python": base.python}
        yield from _differences(spec, held, base.image, "Correct the pin or the base.")
    if spec.platform != "cpu" and not spec.image:
        if not spec.base:
            yield "tools", "this environment needs a `base` image that has its CUDA, or a finished `image`."
        elif not spec.python:
            yield "base", f"say which `python` {spec.base} has, so that wheels can be chosen for it."
    yield from (("tools", text) for text in _among_tools(spec))


def _known_base(spec: Environment) -> releases.Base | None:
    if spec.platform == "cpu":
        return None
    return next(
        (each for each in releases.releases().bases if each.image == (spec.base or "").partition("@")[0]),
        None,
    )


def _against_jetpack(spec: Environment, version: str) -> Iterator[Contradiction]:
    stock = releases.jetpack(version)
    if "tensorrt-rtx" in spec.tools:
        yield "tools", "TensorRT-RTX does not run on a Jetson. Pin tensorrt."
    if stock is None:
        if not (spec.base or spec.image):
            known = (each.version for each in releases.releases().jetpack)
            yield "jetpack", f"{unknown('JetPack', version, known)} For another, name a `base`."
    elif spec.base == stock.image and not spec.image:
        held = {"python": stock.python} | (
            {} if spec.apt else {"tensorrt": stock.tensorrt, "cuda": stock.cuda}
        )
        yield from _differences(
            spec, held, f"JetPack {version}", "For another, name a `base` or `apt` packages."
        )
    if (
        (pinned := spec.tools.get("tensorrt"))
        and (release := releases.tensorrt(pinned))
        and not release.jetson
    ):
        yield "tools", f"TensorRT {release.version} is not made for any JetPack."


def _differences(
    spec: Environment, held: Mapping[str, str | None], holder: str, advice: str
) -> Iterator[Contradiction]:
    pins = {"tensorrt": spec.tools.get("tensorrt"), "cuda": spec.cuda, "python": spec.python}
    for name, version in held.items():
        if version and (pin := pins[name]) and not agree(pin, version):
            yield (
                "tools" if name == "tensorrt" else name,
                f"{holder} has {name} {version}, not {pin}. {advice}",
            )


def _among_tools(spec: Environment) -> Iterator[str]:
    tensorrt, cuda = spec.tools.get("tensorrt"), major(spec.cuda or "")
    if tensorrt and cuda and (release := releases.tensorrt(tensorrt)) and cuda not in release.cuda:
        made_for = " and ".join(map(str, release.cuda))
        yield f"TensorRT {release.version} is made for CUDA {made_for}, not {cuda}."

    from_pypi = spec.platform == "cuda" and not spec.own_wheel("onnxruntime-gpu")
    runtime = spec.wheel_tools.get("onnxruntime") if from_pypi else None
    if runtime and (links := releases.covering(releases.releases().onnxruntime_gpu, runtime)):
        needs = {
            "CUDA": (links.cuda, cuda),
            "cuDNN": (links.cudnn, major(spec.cudnn or "")),
            "TensorRT": (
                links.tensorrt,
                major(tensorrt or "") if "tensorrt" in spec.default_providers else 0,
            ),
        }
        for name, (needed, has) in needs.items():
            if needed and has and needed != has:
                way = "Set `providers: cuda`, or pin" if name == "TensorRT" else "Pin"
                yield f"onnxruntime-gpu {runtime} needs {name} {needed}, not {has}. {way} another release."

    modelopt = spec.tools.get("modelopt")
    if modelopt and (wants := releases.covering(releases.releases().modelopt, modelopt)):
        if spec.python and spec.python not in SpecifierSet(wants.python):
            yield f"ModelOpt {modelopt} needs Python {wants.python}, not {spec.python}."
        if 0 < cuda < wants.oldest_cuda or 0 < major(tensorrt or "") < wants.oldest_tensorrt:
            floor = f"CUDA {wants.oldest_cuda} and TensorRT {wants.oldest_tensorrt}"
            yield f"ModelOpt {modelopt} needs {floor}, or later."
