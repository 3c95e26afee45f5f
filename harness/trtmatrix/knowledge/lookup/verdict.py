"""Whether a stack's parts go together, by the documents. Where a key leaves a choice, the best counts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from trtmatrix.errors import unknown
from trtmatrix.facts import operators, releases
from trtmatrix.facts.releases import JetPack, Module
from trtmatrix.facts.versions import agree, before, cut, major, numbers
from trtmatrix.knowledge.lookup import jetson_rules, model_rules, tool_rules
from trtmatrix.knowledge.lookup.answer import RANK, Reason, Stack, compatible, worst
from trtmatrix.knowledge.lookup.devices import Gpu, device_named
from trtmatrix.knowledge.lookup.jetpacks import jetpacks_named, runs_on, upgrades_of
from trtmatrix.knowledge.lookup.query import named


@dataclass(frozen=True)
class Choice:
    jetpack: JetPack | None
    stack: Stack

    @property
    def verified(self) -> bool:
        return self.jetpack is None or self.jetpack.verified


def judge(stack: Stack) -> list[Reason]:
    return _judged(stack, _best)


def fits(stack: Stack) -> bool:
    """Whether `judge` would find it compatible, without gathering every reason."""
    return compatible(worst(_judged(stack, _any))) is True


def _any(choices: Sequence[Choice], module: Module | None, gpu: Gpu | None) -> list[Reason]:
    judged = (_reasons(each.stack, each.jetpack, module, gpu) for each in choices)
    found = any(all(compatible(reason.status) for reason in reasons) for reasons in judged)
    return [] if found else [Reason("unknown", (), "")]


def _judged(
    stack: Stack, choose: Callable[[Sequence[Choice], Module | None, Gpu | None], list[Reason]]
) -> list[Reason]:
    """A value that the facts lack is set aside, so it can make the answer unknown but never wrong."""
    strange = list(strangers(stack))
    known = {key: value for key, value in stack.items() if not any(key in each.keys for each in strange)}
    device = device_named(known["device"]) if "device" in known else None
    module = device if isinstance(device, Module) else None
    gpu = device if isinstance(device, Gpu) else None
    if not on_jetson(stack):
        return strange + choose([Choice(None, each) for each in _variants(known)], None, gpu)
    if gpu and ("jetpack" in known or "l4t" in known):
        return [
            Reason("unsupported", ("device", "jetpack"), f"JetPack is for Jetsons, and {gpu.name} is none.")
        ]
    failures = list(jetson_rules.known_failures(known, (module.family,))) if module else []
    if failures or any(key in stack and key not in known for key in ("jetpack", "l4t")):
        return strange + failures
    jetpacks = jetpacks_named(known)
    if not jetpacks:
        owners = jetpacks_named({"l4t": known["l4t"]})
        text = f"L4T {known['l4t']} belongs to JetPack {_span(owners)}, not {known['jetpack']}."
        return [*strange, Reason("unsupported", ("jetpack", "l4t"), text, owners[0].sources)]
    jetpacks = [each for each in jetpacks if not module or runs_on(each, module)] or jetpacks
    if "tensorrt" not in known:  # A release whose contents are not known would leave every answer open.
        jetpacks = [each for each in jetpacks if each.tensorrt] or jetpacks
    choices = [Choice(jetpack, each) for jetpack in jetpacks for each in _variants(known, jetpack)]
    return strange + choose(choices, module, None)


def on_jetson(stack: Stack) -> bool:
    return "jetpack" in stack or "l4t" in stack or isinstance(device_named(stack.get("device", "")), Module)


def strangers(stack: Stack) -> Iterator[Reason]:
    """The values of which nothing is known."""
    for key, value in stack.items():
        if key == "device" and device_named(value) is None:
            names = (each.name for each in releases.releases().modules)
            text = f"{unknown('device', value, names)} A compute capability, such as sm86, names any GPU."
            yield Reason("unknown", (key,), sentence(text))
        elif key == "op" and not _is_known(key, value):
            hint = unknown("operator", value, [*operators.operators(), *_surely_bundled()]).partition(
                " Choose"
            )[0]
            yield Reason(
                "unknown", (key,), f"{sentence(hint)} An operator that is not ONNX's needs a plugin."
            )
        elif not _is_known(key, value):
            yield Reason("unknown", (key,), f"Nothing is known of {named(key, value)}.")


@cache
def _is_known(key: str, value: str) -> bool:
    facts = releases.releases()
    if key == "op":
        return operators.operator(value).status != "unknown" or value in _surely_bundled()
    if key in ("jetpack", "l4t"):
        return bool(jetpacks_named({key: value}))
    if key == "tensorrt":
        return bool(releases.tensorrt(value)) or any(agree(value, each.tensorrt) for each in facts.jetpack)
    if key == "onnxruntime":
        built = (version for each in facts.onnxruntime_jetson for version in each.versions)
        return bool(releases.onnxruntime(value)) or any(agree(value, each) for each in built)
    if key == "modelopt":
        return not before(value, facts.modelopt[0].since) and not before(
            facts.modelopt_releases[-1].version, value
        )
    series = next((each for each in facts.series if each.key == key), None)
    return series is None or any(agree(value, each) for each in series.versions)


def _surely_bundled() -> list[str]:
    """Whoever asks for LayerNorm hardly means the plugin that some builds of 8.5 had."""
    return [name for name, each in operators.bundled().items() if each.verified]


def _variants(stack: Stack, jetpack: JetPack | None = None) -> list[Stack]:
    """`tensorrt=10` is any 10.x; on a JetPack that has some, those. Its ends stand for one that has none."""
    version = stack.get("tensorrt", "")
    if len(numbers(version)) != 1:
        return [stack]
    found = [each.version for each in releases.releases().tensorrt if agree(each.version, version)]
    if jetpack:
        own = [jetpack.tensorrt, *(each.tensorrt for each in upgrades_of(jetpack))]
        found = [cut(each, 3) for each in own if major(each) == major(version)] or [found[-1], found[0]]
    return [{**stack, "tensorrt": each} for each in found]


def _best(choices: Sequence[Choice], module: Module | None, gpu: Gpu | None) -> list[Reason]:
    judged = [list(_reasons(each.stack, each.jetpack, module, gpu)) for each in choices]
    if len(choices) == 1:
        return judged[0]
    scores = [(RANK[worst(found)], sum(not compatible(each.status) for each in found)) for found in judged]
    lowest = min(scores)
    best = [index for index, score in enumerate(scores) if score == lowest]
    # The newest of the best, but one with full facts where there is one.
    reasons = judged[max(best, key=lambda index: (choices[index].verified, index))]
    status = worst(reasons)
    if len({each.jetpack for each in choices}) > 1:
        kind, names = "JetPack", [each.jetpack.version for each in choices if each.jetpack]
    else:
        kind, names = "TensorRT", [each.stack["tensorrt"] for each in choices]
    if compatible(status):
        text = f"That holds for {kind} {', '.join(dict.fromkeys(names[index] for index in best))}."
    else:
        fits = "is known to fit" if status == "unknown" else "fits"
        text = f"No other {kind} from {names[0]} to {names[-1]} {fits} either."
    return [*reasons, Reason(status, (), text)] if reasons else []


def _reasons(
    stack: Stack, jetpack: JetPack | None, module: Module | None, gpu: Gpu | None
) -> Iterator[Reason]:
    if jetpack is None:
        yield from tool_rules.off_jetson(stack, gpu)
        yield from tool_rules.onnxruntime_python(stack)
        yield from tool_rules.modelopt_needs(stack)
        yield from model_rules.model_needs(stack)
        return
    if failures := list(jetson_rules.known_failures(stack, jetpack.families)):
        yield from failures
        return
    own = list(jetson_rules.on_jetpack(stack, jetpack, module))
    yield from own
    whole = jetson_rules.held(stack, jetpack)
    # Asked with ONNX Runtime alone, an operator or an opset is no question for the JetPack's TensorRT.
    runtime_alone = "onnxruntime" in stack and "tensorrt" not in stack
    implied = [*tool_rules.modelopt_needs(whole), *model_rules.model_needs(stack if runtime_alone else whole)]
    for key in ("modelopt",) if runtime_alone else ("modelopt", "op", "opset"):
        if key in stack and not any(key in each.keys for each in implied):
            text = f"Nothing is known of {named(key, stack[key])} on JetPack {jetpack.version}."
            yield Reason("unknown", (key, "jetpack"), text)
    # An unofficial build is for the JetPack's Python, whatever PyPI's wheel asks for.
    if not any("onnxruntime" in each.keys and compatible(each.status) for each in own):
        implied += tool_rules.onnxruntime_python(whole)
    for each in implied:
        given = [named(key, whole[key]) for key in each.keys if key not in stack]
        prefix = f"JetPack {jetpack.version} has {given[0]}. " if given else ""
        yield replace(each, keys=(*each.keys, "jetpack"), text=prefix + each.text) if given else each
    if any("modelopt" in each.keys and each.status == "unsupported" for each in implied):
        text = (
            "ModelOpt need not run on the board: quantize elsewhere, and give its model to `trtmatrix check`."
        )
        yield Reason("unsupported", (), text)


def _span(jetpacks: list[JetPack]) -> str:
    return " to ".join(dict.fromkeys((jetpacks[0].version, jetpacks[-1].version)))


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]
