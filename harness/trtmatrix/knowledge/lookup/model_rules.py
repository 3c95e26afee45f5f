"""Which releases take an operator or an opset."""

import re
from collections.abc import Iterator
from functools import cache

from trtmatrix.facts import operators, releases
from trtmatrix.facts.operators import Bundled, Limit, Operator
from trtmatrix.facts.releases import TensorRT
from trtmatrix.facts.versions import before
from trtmatrix.knowledge.lookup.answer import Reason, Stack, Status

# Below these, the parser's tables and ONNX Runtime promise nothing.
OLDEST_OPSET = {"tensorrt": 9, "onnxruntime": 7}


def model_needs(stack: Stack) -> Iterator[Reason]:
    tensorrt = stack.get("tensorrt")
    if tensorrt and "op" in stack and (op := operators.operator(stack["op"])).status != "unknown":
        yield _operator(op, tensorrt)
    if tensorrt and (own := operators.bundled().get(stack.get("op", ""))):
        yield _bundled(stack["op"], own, tensorrt)
    if "opset" in stack:
        opset = int(stack["opset"])
        if "op" in stack:
            yield from _outside_opset(stack["op"], opset)
        if tensorrt and (release := releases.tensorrt(tensorrt)):
            yield tensorrt_opset(opset, release)
        if "onnxruntime" in stack and (runtime := releases.onnxruntime(stack["onnxruntime"])):
            status: Status = "supported" if opset <= runtime.max_opset else "unsupported"
            yield Reason(
                "unknown" if opset < OLDEST_OPSET["onnxruntime"] else status,
                ("onnxruntime", "opset"),
                f"ONNX Runtime {runtime.version} loads opsets from 7 to {runtime.max_opset}.",
                runtime.sources[:1],
                "measured" if runtime.measured else "documented",
            )


def _outside_opset(name: str, opset: int) -> Iterator[Reason]:
    keys, known = ("op", "opset"), operators.facts().opsets
    if (first := operators.first_opset(name)) and opset < first:
        text = f"{name} came in opset {first}, so opset {opset} has no such operator."
        yield Reason("unsupported", keys, text, known.sources)
    elif (deprecated := known.deprecated.get(name)) and opset >= deprecated:
        text = f"{name} is deprecated from opset {deprecated}. A tool may still take it."
        yield Reason("unknown", keys, text, known.sources)


def _bundled(name: str, own: Bundled, tensorrt: str) -> Reason:
    keys = ("tensorrt", "op")
    if operators.before(tensorrt, own.since):
        text = f"{name} comes with TensorRT from {own.since}; before that it needs a plugin."
        return Reason("unsupported", keys, text, own.sources)
    if own.removed_in and not operators.before(tensorrt, own.removed_in):
        text = f"NVIDIA's {name} plugin is gone from TensorRT {own.removed_in} on."
        return Reason("unsupported", keys, text, own.sources)
    return Reason("supported", keys, f"{name} comes with TensorRT {tensorrt}.", own.sources)


@cache
def tensorrt_opset(opset: int, release: TensorRT) -> Reason:
    keys, it = ("tensorrt", "opset"), f"TensorRT {release.version}"
    floor, ceiling = opset_bounds(release)
    if opset < OLDEST_OPSET["tensorrt"]:
        return Reason("unknown", keys, f"Nothing is known of an opset as old as {opset} on {it}.")
    if floor.max_opset and opset <= floor.max_opset:
        later = "" if floor is release else f", and {release.version} is later"
        text = f"TensorRT {floor.version} is documented up to opset {floor.max_opset}{later}."
        return Reason("supported", keys, text, floor.sources[-1:])
    if ceiling and ceiling.max_opset and opset > ceiling.max_opset:
        who = it if ceiling is release else f"Even TensorRT {ceiling.version}"
        text = (
            f"{who} is documented only up to opset {ceiling.max_opset}. A model may still build if its "
            "operators have not changed since; `trtmatrix check` looks at them."
        )
        return Reason("unknown", keys, text, ceiling.sources[-1:])
    return Reason("unknown", keys, f"The highest opset of {it} is {highest_opset(release)}.")


def opset_bounds(release: TensorRT) -> tuple[TensorRT, TensorRT | None]:
    """The nearest releases on each side, itself included, whose highest opset is documented."""
    stated = [each for each in releases.releases().tensorrt if each.max_opset]
    floor = next(each for each in reversed(stated) if not before(release.version, each.version))
    return floor, next((each for each in stated if not before(each.version, release.version)), None)


def highest_opset(release: TensorRT) -> str:
    floor, ceiling = opset_bounds(release)
    if floor is release:
        return str(release.max_opset)
    if ceiling and ceiling.max_opset == floor.max_opset:
        return f"{floor.max_opset}, going by the releases around it"
    return f"{floor.max_opset} {f'to {ceiling.max_opset}' if ceiling else 'or more'}, going by other releases"


def described(limit: Limit) -> str:
    marks = (
        ("holds from", limit.since),
        ("documented from", limit.documented_from),
        ("before", limit.lifted_in),
    )
    span = ", ".join(f"{words} {release}" for words, release in marks if release)
    when = f" ({'documented ' * span.startswith('before')}{span})" if span else ""
    # A rule may start with the name of an attribute, which keeps its case.
    rule = re.sub(r"^(the|there|only|every)\b", lambda word: word[0].title(), limit.rule)
    return f"{rule}{when}. {limit.note or ''}".strip()


@cache
def _operator(op: Operator, tensorrt: str) -> Reason:
    keys, it = ("tensorrt", "op"), f"TensorRT {tensorrt}"
    if op.first_release is None:
        read_to = operators.facts().read_to
        status: Status = "unknown" if operators.before(read_to, tensorrt) else "unsupported"
        text = f"No TensorRT up to {read_to} supports {op.name}. It needs a plugin or a rewrite."
        return Reason(status, keys, text, op.sources)
    if operators.before(tensorrt, op.first_release):
        text = f"{op.name} came in TensorRT {op.first_release}, which is later than {tensorrt}."
        if op.disputed_from and not operators.before(tensorrt, op.disputed_from):
            return Reason(
                "unknown", keys, f"{text} The sources differ from {op.disputed_from} on.", op.sources
            )
        return Reason("unsupported", keys, text, op.sources)
    limits = [each for each in op.limits if each.holds_in(tensorrt)]
    text = f"{it} has {op.name}" + (", within limits: " if limits else ".") + " ".join(map(described, limits))
    sources = (*op.sources, *(source for each in limits for source in each.sources))
    return Reason("supported", keys, text, tuple(dict.fromkeys(sources)))
