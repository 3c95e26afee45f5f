"""Reads a model once into what the rules noticed, and judges that for any number of targets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import onnx

from trtmatrix.knowledge.predict.rules import hardware, limits, opsets, plugins, support, types
from trtmatrix.knowledge.predict.rules.terms import Observation, Ruling
from trtmatrix.knowledge.predict.site import Site
from trtmatrix.knowledge.predict.targets import Target
from trtmatrix.knowledge.predict.walk import opset_of, walk
from trtmatrix.knowledge.rewrites import Obstacle, offered
from trtmatrix.results.prediction import Finding, Prediction

Judge = Callable[[Observation, Target], Ruling | None]

_MOST_NODES = 20
_RULES: tuple[tuple[Callable[[Site], Iterator[Observation]], Judge], ...] = (
    (support.observe, support.judge),
    (plugins.observe, plugins.judge),
    (limits.observe, limits.judge),
    (types.observe, types.judge),
    (hardware.observe, hardware.judge),
)


@dataclass
class Group:
    """An observation, with every node at which it was made."""

    seen: Observation
    judge: Judge
    operator: str | None = None
    nodes: list[str] = field(default_factory=list)
    count: int = 0
    only_in_functions: bool = False


@dataclass(frozen=True)
class Survey:
    opset: int | None
    ir_version: int
    groups: tuple[Group, ...]


def survey(model: onnx.ModelProto) -> Survey:
    groups: dict[Observation, Group] = {}

    def visit(site: Site) -> None:
        for observe, judge in _RULES:
            for seen in observe(site):
                key = seen._replace(detail="")
                if key not in groups:
                    groups[key] = Group(seen, judge, site.operator or None, only_in_functions=True)
                group = groups[key]
                group.only_in_functions &= site.in_function
                if site.operator:
                    group.count += 1
                    if group.count <= _MOST_NODES:
                        group.nodes.append(site.name)

    walk(model, visit)
    return Survey(opset_of(model.opset_import), model.ir_version, tuple(groups.values()))


def converted_to(surveyed: Survey, type_name: str) -> Survey:
    """The model as it would be if it were built in that type."""
    if any(group.seen[:2] == ("type", type_name) for group in surveyed.groups):
        return surveyed
    added = (
        Group(Observation("type", type_name), types.judge),
        Group(Observation("gpu", type_name), hardware.judge),
    )
    return Survey(surveyed.opset, surveyed.ir_version, (*surveyed.groups, *added))


def predict(surveyed: Survey, target: Target) -> Prediction:
    findings = sorted(
        map(_with_rewrite, _findings(surveyed, target)), key=lambda finding: finding.verdict != "fails"
    )
    return Prediction(
        environment=target.name,
        tool=target.tool,
        version=target.version,
        verdict=findings[0].verdict if findings else "no-known-obstacle",
        findings=tuple(findings),
    )


def obstacle_of(finding: Finding) -> Obstacle:
    return Obstacle("rules", finding.rule, finding.message, [finding.operator] if finding.operator else ())


def _with_rewrite(finding: Finding) -> Finding:
    rewrite = offered(obstacle_of(finding))
    return finding.model_copy(update={"rewrite": rewrite.id}) if rewrite else finding


def _findings(surveyed: Survey, target: Target) -> Iterator[Finding]:
    if target.tool == "onnxruntime":
        for rule, limit in opsets.on_onnxruntime(surveyed.opset, surveyed.ir_version, target):
            yield Finding(rule=rule, **limit._asdict())
        return
    for group in surveyed.groups:
        if ruling := group.judge(group.seen, target):
            if target.plugins and group.only_in_functions and ruling.verdict == "fails":
                ruling = ruling.doubted("Your plugin may stand in for the function that holds it.")
            yield Finding(
                rule=group.seen.rule,
                operator=group.operator,
                node=next(iter(group.nodes), None),
                nodes=tuple(group.nodes),
                count=group.count,
                **ruling._asdict(),
            )
    for rule, ruling in (*opsets.on_tensorrt(surveyed.opset, target), *hardware.of_release(target)):
        if ruling:
            yield Finding(rule=rule, **ruling._asdict())
