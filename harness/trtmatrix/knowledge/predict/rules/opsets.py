"""A model's opset and IR version."""

from collections.abc import Iterator

from trtmatrix.facts.operators import before
from trtmatrix.knowledge.predict.abilities import abilities
from trtmatrix.knowledge.predict.rules.terms import Ruling
from trtmatrix.knowledge.predict.targets import Target, release_of


def on_tensorrt(opset: int | None, target: Target) -> Iterator[tuple[str, Ruling]]:
    """The parser refuses no model for its opset or IR version alone, so neither ever `fails`."""
    span = [each for each in abilities().tensorrt_opsets if not before(target.version, each.since)][-1]
    if opset is not None and opset > span.newest:
        first = next((each for each in abilities().tensorrt_opsets if opset <= each.newest), None)
        known = f"from TensorRT {first.since}" if first else "for no release"
        message = f"Opset {opset} is documented {known}. The parser still tries it, and may misread a node."
        yield "opset", Ruling("risky", message, (first or abilities().tensorrt_opsets[-1]).sources[:1])
    if opset is not None and opset < span.oldest:
        message = f"Opset {opset} is older than {span.oldest}, the oldest that is documented."
        yield "opset", Ruling("risky", message, span.sources[-1:])


def on_onnxruntime(opset: int | None, ir_version: int, target: Target) -> Iterator[tuple[str, Ruling]]:
    limits = next(each for each in abilities().onnxruntime if release_of(target.version) in each.releases)
    for rule, name, given, newest in (
        ("opset", "opset", opset or 0, limits.opset),
        ("ir-version", "IR version", ir_version, limits.ir),
    ):
        if given > newest:
            message = f"The model has {name} {given}, and this release loads up to {newest}."
            yield rule, Ruling("fails", message, limits.sources)
    oldest = abilities().onnxruntime_oldest_opset
    if opset is not None and opset < oldest.value:
        message = f"Opset {opset} is older than {oldest.value}, the oldest that is documented."
        yield "opset", Ruling("risky", message, oldest.sources)
