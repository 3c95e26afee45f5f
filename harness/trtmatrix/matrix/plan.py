"""Which cells a run measures. Pure: a matrix and a selection in, cells out."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from trtmatrix.errors import BadInput, unknown
from trtmatrix.matrix import gpus
from trtmatrix.matrix.environment import Environment, checked_version, tool_named
from trtmatrix.matrix.load import Declared, Matrix, matches, no_such
from trtmatrix.matrix.schema import Combination, Exclusion, Scenario
from trtmatrix.results.cell import Key
from trtmatrix.words import HOST, Tool


@dataclass(frozen=True)
class Selection:
    """What the command line narrows or adds. An empty field leaves the choice to the matrix."""

    targets: Sequence[str] = ()
    quantizers: Sequence[str] = ()
    gpus: Sequence[str] = ()
    providers: Sequence[str] = ()
    tools: Sequence[Tool] = ()
    heavy: bool = False
    host: Declared | None = None
    """What `host` stands for, where it is named."""


@dataclass(frozen=True)
class Planned:
    scenario: str
    target: Declared
    tool: Tool
    provider: str | None
    device: str | None
    quantizer: Declared | None

    @property
    def key(self) -> Key:
        quantizer = self.quantizer.name if self.quantizer else None
        return Key(self.scenario, self.target.name, self.tool, self.provider, self.device, quantizer)


def pick_scenarios(
    scenarios: Mapping[str, Scenario], patterns: Sequence[str], names: Sequence[str]
) -> dict[str, Scenario]:
    """Those with one of the names, or that a pattern fits, as a glob or as a part of the name."""
    if not patterns and not names:
        return dict(scenarios)
    chosen: set[str] = set()
    for text, exact in [*((name, True) for name in names), *((pattern, False) for pattern in patterns)]:
        wanted = text.strip().lower()
        found = {
            name
            for name in scenarios
            if wanted == name.lower() or (not exact and (wanted in name.lower() or matches(name, [wanted])))
        }
        if not found:
            raise BadInput(unknown("scenario", text, scenarios))
        chosen |= found
    return {name: scenario for name, scenario in scenarios.items() if name in chosen}


def plan(
    matrix: Matrix, scenarios: Mapping[str, Scenario], selection: Selection, *, given: bool = False
) -> list[Planned]:
    """The cells, scenario by scenario. `given` says that the scenarios are models from the command line."""
    targets = pick("target", matrix, selection)
    quantizers = pick("quantizer", matrix, selection)
    exclusions = tuple(rule for combination in matrix.combinations for rule in combination.exclude)
    # What was asked for by name runs even where no combination lists it.
    asked = Combination(targets=("*",), exclude=exclusions)

    def cells(name: str, combination: Combination) -> Iterator[Planned]:
        specific = combination.scenarios != ("*",)
        if specific and not given and not matches(name, combination.scenarios):
            return
        devices = selection.gpus or (() if specific and given else combination.gpus) or (gpus.DEFAULT,)
        quantizing: Sequence[Declared | None] = [None]
        if scenarios[name].quantize:
            quantizing = [each for each in quantizers if matches(each.name, combination.quantizers)]
        # A given model is none of the matrix's scenarios, whatever its file is called.
        rules = [rule for rule in combination.exclude if not (given and rule.scenario)]
        for quantizer, target in product(quantizing, targets):
            if matches(target.name, combination.targets) and not _excluded(rules, name, quantizer, target):
                for tool, provider, device in _variants(
                    target, devices, selection.providers, scenarios[name].dla
                ):
                    if tool in (combination.tools or [tool]) and tool in (selection.tools or [tool]):
                        yield Planned(name, target, tool, provider, device, quantizer)

    declared = [
        cell for name in scenarios for combination in matrix.combinations for cell in cells(name, combination)
    ]
    unused_targets = set(targets if selection.targets else ()) - {cell.target for cell in declared}
    unused_quantizers = set(quantizers if selection.quantizers else ()) - {
        cell.quantizer for cell in declared
    }
    added = [
        cell
        for name in (scenarios if unused_targets or unused_quantizers else ())
        for cell in cells(name, asked)
        if cell.target in unused_targets or cell.quantizer in unused_quantizers
    ]
    order = {name: index for index, name in enumerate(scenarios)}
    return sorted(dict.fromkeys(declared + added), key=lambda cell: order[cell.scenario])


def _variants(
    target: Declared, devices: Sequence[str], providers: Sequence[str], dla: int | None
) -> Iterator[tuple[Tool, str | None, str | None]]:
    core = None if dla is None else f"dla{dla}"
    for tool in target.target_tools:
        if tool == "tensorrt-rtx":
            yield from ((tool, None, None if device == gpus.DEFAULT else device) for device in devices)
        elif tool == "onnxruntime":
            for provider in providers or target.spec.default_providers:
                yield tool, provider, core if provider == "tensorrt" else None
        else:
            yield tool, None, core if tool == "tensorrt" else None


def _excluded(
    rules: Iterable[Exclusion], scenario: str, quantizer: Declared | None, target: Declared
) -> bool:
    return any(
        (not rule.scenario or matches(scenario, rule.scenario))
        and (not rule.target or matches(target.name, rule.target))
        and (not rule.quantizer or (quantizer is not None and matches(quantizer.name, rule.quantizer)))
        for rule in rules
    )


def names_in(patterns: Iterable[str]) -> list[str]:
    return [part.strip() for text in patterns for part in text.split(",")]


def pick(kind: Literal["target", "quantizer"], matrix: Matrix, selection: Selection) -> list[Declared]:
    patterns = selection.targets if kind == "target" else selection.quantizers
    able = matrix.targets if kind == "target" else matrix.quantizers
    if not patterns:
        return [each for each in able.values() if selection.heavy or not each.spec.heavy]
    chosen: list[Declared] = []
    for pattern in names_in(patterns):
        if (host := selection.host) and pattern.lower() == HOST:
            if not (host.target_tools if kind == "target" else "modelopt" in host.spec.tools):
                raise BadInput(
                    f"{host.interpreter} has no tool that makes it a {kind}. Name another with --python."
                )
            chosen.append(host)
        elif re.search(r"[=<>]", pattern):
            chosen.append(_pinned(kind, pattern, matrix))
        elif found := [each for each in able.values() if matches(each.name, [pattern])]:
            chosen += found
        else:
            raise BadInput(no_such(kind, pattern, matrix))
    return list(dict.fromkeys(chosen))


def _pinned(kind: str, text: str, matrix: Matrix) -> Declared:
    pin = re.fullmatch(r"([\w .-]+?)\s*==?\s*([^=\s]+)", text)
    if not pin:
        raise BadInput(f'"{text}" is not a pin. Name one release, as in onnxruntime==1.20.1.')
    try:
        tool, version = tool_named(pin[1]), checked_version(pin[2])
    except ValueError as error:
        raise BadInput(f"{text}: {error}") from error
    if tool == "tensorrt":
        names = ", ".join(name for name, each in matrix.targets.items() if tool in each.spec.tools)
        raise BadInput(
            f"TensorRT needs an image, not a pin. Declare an environment, or choose from: {names or HOST}."
        )
    if (tool == "modelopt") != (kind == "quantizer"):
        raise BadInput(
            f"{tool} cannot be a {kind}. Use {'--quantize-on' if tool == 'modelopt' else '--on'} {text}."
        )
    return pinned_environment(tool, version)


def pinned_environment(tool: Tool, version: str) -> Declared:
    return Declared(f"{tool}=={version}", Environment.model_validate({"tools": {tool: version}}), None)
